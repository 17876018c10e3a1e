/* The Zen model: six general counters, and IBS. scripts/conformance runs here too. */
#include "support/models.h"

#define SAMPLE "detcount sample --format json -r 1 -w 0 --mux off "

/* The clock can run 70 us longer than the event, which must stay under 0.1% to leave a truth. */
static const char *const ibs_samples_commands[] = {
    SAMPLE "-c 1000000 -e ibs_op//" STEADY,
    SAMPLE "-c 1000003 -e cycles:pp" STEADY,
    "perf record -o /dev/null -c 1000000 -e cycles:pp known-loop",
    "perf record -o /dev/null -c 1000003 -e cycles:pp known-loop",
    RUN "--mux off -e cycles:pp,ibs_op//,cycles" KNOWN,
    NULL,
};

static void ibs_samples(void **state)
{
    for (size_t i = 0; i < 2; i++) {
        json_t *row = find_row(guest_json(state, i), "status=ok privilege=all");
        assert_true(number_at(row, "truth") > 16e6);
        assert_near(number_at(row, "samples"), number_at(row, "truth") / 1e6, 1);
        assert_finding(guest_json(state, i), "privilege-ignored", NULL);
    }
    assert_no_finding(guest_json(state, 0), "period-rounded", NULL);
    assert_finding(guest_json(state, 1), "period-rounded", NULL);
    assert_int_equal(guest_outcome(state, 2).status, 0);
    assert_int_not_equal(guest_outcome(state, 3).status, 0);
    json_t *counted = guest_json(state, 4);
    assert_contains(text_at(finding_in(counted, "not-counted", NULL), "remedy"), "detcount sample");
    find_row(counted, "event=ibs_op// status=not-supported");
}

static const char *const conformance_says_what_failed_commands[] = {
    WITH_DEAD("32", "hostname private-name; conformance results 100000"),
    "ls results/model-of-zen; ! grep -r -e private-name -e /work -e /usr -e /tmp results",
    "grep FAILED results/model-of-zen/README.md",
    NULL,
};

static void conformance_says_what_failed(void **state)
{
    assert_int_equal(guest_outcome(state, 0).status, 3);
    assert_contains(guest_ok(state, 1).out, "cpu-multiplexed.csv");
    char *failed = guest_ok(state, 2).out;
    assert_contains(failed, "every counter counts");
    assert_contains(failed, "--mux kernel");
    assert_int_equal(dc_split(test_pool(), dc_trim(failed), '\n').len, 2);
}

static const char *const perf_gets_codes_for_names_that_it_lacks_commands[] = {
    "mkdir t && echo '[{\"EventName\": \"SOME.EVENT\", \"EventCode\": \"0x1c4\"}]' >t/x.json "
    "&& " PACKED("--event-tables t -e some.event,PERF_COUNT_HW_INSTRUCTIONS,l1-dcache-loads,CYCLES,"
                 "$(repeat 8 branches)" STEADY),
    PACKED_PERF,
    NULL,
};

static void perf_gets_codes_for_names_that_it_lacks(void **state)
{
    assert_scaled_rows(guest_json(state, 0), "kernel-packed", 12, 0.05);
    assert_contains(text_at(guest_json(state, 0), "perf_command"), "config=0x1000000c4");
    assert_perf_counted(guest_ok(state, 1), 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(ibs_samples),
        guest_test(conformance_says_what_failed),
        guest_test(perf_gets_codes_for_names_that_it_lacks),
    };
    guest_prepare(tests, DC_LENGTH(tests),
                  "--pmu zen --perf --shift 3 --with \"$top/scripts/conformance\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
