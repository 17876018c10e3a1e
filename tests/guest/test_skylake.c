/* The Skylake model: four general counters and three fixed, constraints, and uncore boxes. */
#include <stdlib.h>
#include <string.h>

#include "support/models.h"

#define FIXED "instructions,cycles,ref-cycles"
/* Only counter 2 takes these. */
#define RIVALS "r148,r11,r12,r248,r13,r14,r15"
#define READS "uncore_imc/cas_count_read/"

/* The passes of a saved result. */
#define PASSES(arguments)                                                                          \
    RUN "--force --save runs.jsonl " arguments " >report.json && "                                 \
        "head -n 1 runs.jsonl | grep -o first_shard | wc -l >&2 && cat report.json"

static void assert_passes(void **state, size_t command, size_t rows, long passes)
{
    const char *said = guest_ok(state, command).err;
    const char *last_line = memrchr(said, '\n', strlen(said) - 1);
    assert_int_equal(strtol(last_line ? last_line : said, NULL, 10), passes);
    assert_known_rows(guest_json(state, command), "off", rows);
}

static const char *const passes_follow_the_counters_commands[] = {
    PASSES("--mux off -e r11,r12,r13,r14," FIXED KNOWN),
    WITH_WATCHDOG(PASSES("--mux off -e r11,r12,r13,r14," FIXED KNOWN)),
    PASSES("--mux off -e r148,r248" KNOWN),
    PERF("-e r11:u,r12:u,r13:u,r14:u,instructions:u,cycles:u,ref-cycles:u known-loop"),
    NULL,
};

static void passes_follow_the_counters(void **state)
{
    assert_passes(state, 0, 7, 1);
    assert_passes(state, 1, 7, 2);
    assert_finding(guest_json(state, 1), "counters-busy", NULL);
    assert_passes(state, 2, 2, 2);
    assert_contains(guest_ok(state, 3).out, "r14:u=1000006\n");
    assert_contains(guest_ok(state, 3).out, "ref-cycles:u=1000006\n");
}

/* The report, and on stderr the count in the first row's turns of each check, and in all. */
#define CHECKED(events)                                                                            \
    RUN "--mux shuffled --slice 1ms --force --save runs.jsonl -e " events STEADY " && "            \
        "sed -n 's/.*\"checks\":\\[\\[//p' runs.jsonl | tail -n 1 | cut -d, -f1,8,11,18 >&2"
#define EIGHT "r11,r12,r13,r14,r15,r16,r17,r18"

static const char *const fixed_counters_check_the_intervals_commands[] = {
    CHECKED(EIGHT),
    WITH_WATCHDOG(CHECKED(EIGHT)),
    NULL,
};

static void fixed_counters_check_the_intervals(void **state)
{
    for (size_t has_watchdog = 0; has_watchdog < 2; has_watchdog++) {
        json_t *report = guest_json(state, has_watchdog);
        assert_scaled_rows(report, "shuffled", 8, 0.1);
        json_t *row = find_row(report, "mux=shuffled event=r11 counters=4");
        double total = number_at(row, "mean");
        char *counts = guest_ok(state, has_watchdog).err;
        for (size_t check = 0; check < 2; check++) {
            /* The watchdog has the counter of cycles. */
            double whole = has_watchdog && check == 0 ? 0 : total;
            assert_near(strtod(counts, &counts), whole / 2, total / 20);
            assert_near(strtod(counts + 1, &counts), whole, total / 20);
            counts++;
        }
    }
}

static const char *const shuffling_keeps_rivals_apart_commands[] = {
    RUN "--mux shuffled --slice 1ms -e " RIVALS ",r16,r17" STEADY,
    RUN "--mux shuffled --slice 1ms --counters 2 -e r148,r11,r248,r12,r13 -- known-loop",
    PERF("-e '{r148:u,r248:u}' known-loop"),
    NULL,
};

static void shuffling_keeps_rivals_apart(void **state)
{
    json_t *apart = guest_json(state, 0), *row;
    size_t i;
    assert_no_finding(apart, "counter-shared", NULL);
    assert_scaled_rows(apart, "shuffled", 9, 0.1);
    json_array_foreach (field(apart, "rows"), i, row) {
        /* A partial round moves an event by one turn of over 130. */
        if (dc_same(text_at(row, "mux"), "shuffled"))
            assert_near(number_at(row, "running"), number_at(row, "counters") / 9, 0.02);
    }
    assert_finding(guest_json(state, 1), "counter-shared", NULL);
    assert_lacks(guest_outcome(state, 2).out, "r248:u=1000006");
}

static const char *const an_event_with_one_counter_has_no_twin_commands[] = {
    RUN "--mux emulated --counters 1 --truth twin -e ref-cycles,instructions" STEADY, NULL};

static void an_event_with_one_counter_has_no_twin(void **state)
{
    json_t *report = guest_json(state, 0);
    assert_string_equal(text_at(find_row(report, "event=ref-cycles mux=emulated"), "error.truth"),
                        "separate");
    assert_string_equal(text_at(find_row(report, "event=instructions mux=emulated"), "error.truth"),
                        "twin");
    assert_finding(report, "separate-truth", NULL);
}

static const char *const boxes_are_added_and_scaled_commands[] = {
    RUN "-a --mux off -e " READS STEADY, PERF("-a -e " READS " store-loop 100000"), NULL};

/* Each of the two boxes counts nanoseconds, and a count stands for 64 bytes. */
static void boxes_are_added_and_scaled(void **state)
{
    json_t *row = find_row(guest_json(state, 0), "unit=MiB privilege=all");
    double mean = number_at(row, "mean");
    assert_near(mean, number_at(row, "raw_mean") * 64 / (1 << 20), 1e-6);
    /* Each tool adds a few milliseconds of its own to the 130. */
    assert_near(strtod(strrchr(guest_ok(state, 1).out, '=') + 1, NULL), mean, mean / 10);
}

static const char *const each_pmu_rotates_by_itself_commands[] = {
    RUN "-a --mux kernel -e instructions,$(repeat 6 " READS ")" STEADY,
    "perf stat -x';' -a -e instructions:u,$(repeat 6 " READS ") store-loop 100000",
    NULL,
};

static void each_pmu_rotates_by_itself(void **state)
{
    json_t *report = guest_json(state, 0);
    assert_near(number_at(find_row(report, "event=instructions mux=kernel"), "running"), 1, 0);
    assert_no_finding(report, "not-multiplexed", NULL);
    assert_true(number_at(find_row(report, "event=" READS " mux=kernel counters=4"), "running") <
                1);
    assert_contains(guest_ok(state, 1).err, ";100.00;");
}

#define SIX "-e r11,r12,r13,r14,r15,r16"

static const char *const a_dead_counter_is_planned_around_commands[] = {
    WITH_DEAD("8", PASSES("--mux off " SIX "," FIXED KNOWN)),
    WITH_DEAD("2", PASSES("--mux off -e r11,r12,r13" KNOWN)),
    WITH_DEAD("8", RUN "--mux on,shuffled " SIX STEADY),
    WITH_DEAD("8", PERF("-e r11:u,r12:u,r13:u,r14:u known-loop")),
    RUN "--mux off " SIX KNOWN,
    NULL,
};

static void a_dead_counter_is_planned_around(void **state)
{
    assert_passes(state, 0, 9, 2);
    assert_passes(state, 1, 3, 3);
    assert_string_equal(text_at(finding_in(guest_json(state, 0), "dead-counter", NULL), "severity"),
                        "warning");
    assert_scaled_rows(guest_json(state, 2), "emulated", 6, 0.05);
    assert_scaled_rows(guest_json(state, 2), "shuffled", 6, 0.1);
    assert_contains(guest_ok(state, 3).out, "r14:u=0\n");
    assert_no_finding(guest_json(state, 4), "dead-counter", NULL);
}

static const char *const what_must_use_a_dead_counter_is_no_count_commands[] = {
    WITH_DEAD("8", RUN "--save dead.jsonl --mux kernel " SIX STEADY),
    "detcount check dead.jsonl --max-error 90%",
    "detcount check dead.jsonl --max-cv 1%",
    WITH_DEAD("4", RUN "--mux off -e r148,r11" KNOWN),
    NULL,
};

static void what_must_use_a_dead_counter_is_no_count(void **state)
{
    assert_int_equal(guest_outcome(state, 1).status, 4);
    assert_int_equal(guest_outcome(state, 2).status, 0);
    for (int code = 11; code <= 16; code++)
        find_row(guest_json(state, 0),
                 dc_format(test_pool(), "event=r%d mux=kernel invalid=dead-counter", code));
    assert_no_finding(guest_json(state, 0), "in-step", NULL);
    assert_no_finding(guest_json(state, 0), "order-bias", NULL);
    find_row(guest_json(state, 3), "event=r148 status=not-counted");
    find_row(guest_json(state, 3), "event=r11 min=1000006");
}

static const char *const packing_stays_within_what_fits_commands[] = {
    PACKED("-e " RIVALS ",page-faults," FIXED STEADY),
    PACKED_PERF,
    WITH_WATCHDOG(PACKED("-e cycles,$(repeat 7 r11)" STEADY)),
    WITH_WATCHDOG(PACKED_PERF),
    PACKED("-a -e instructions,$(repeat 6 " READS "),$(repeat 6 r11)" STEADY),
    PACKED_PERF,
    WITH_DEAD("8", PACKED("--counters 3 -e $(repeat 6 r11)" STEADY)),
    PACKED("-e r11:D,$(repeat 6 r12)" STEADY),
    PACKED_PERF,
    PACKED("-a -e $(repeat 3 cas_count_read,cas_count_write)" STEADY),
    PACKED_PERF,
    NULL,
};

static void packing_stays_within_what_fits(void **state)
{
    assert_turn_groups(guest_json(state, 0), "kernel-packed", "1 1 1 2 1 2 2 - 1 1 1");
    find_row(guest_json(state, 0), "event=page-faults mux=kernel-packed running=1");
    assert_perf_counted(guest_ok(state, 1), 11);
    /* The watchdog has the fixed counter for cycles. */
    assert_turn_groups(guest_json(state, 2), "kernel-packed", "1 1 1 1 2 2 2 2");
    assert_scaled_rows(guest_json(state, 2), "kernel-packed", 8, 0.05);
    assert_perf_counted(guest_ok(state, 3), 8);
    assert_turn_groups(guest_json(state, 4), "kernel-packed", "1 2 2 2 2 3 3 1 1 1 1 4 4");
    assert_perf_counted(guest_ok(state, 5), 7 + 6 * 2); /* a line for each box */
    assert_scaled_rows(guest_json(state, 6), "emulated-packed", 6, 0.1);
    assert_turn_groups(guest_json(state, 7), "kernel-packed", "- 1 1 1 2 2 2");
    assert_perf_counted(guest_ok(state, 8), 7);
    assert_perf_counted(guest_ok(state, 10), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(passes_follow_the_counters),
        guest_test(fixed_counters_check_the_intervals),
        guest_test(shuffling_keeps_rivals_apart),
        guest_test(an_event_with_one_counter_has_no_twin),
        guest_test(boxes_are_added_and_scaled),
        guest_test(each_pmu_rotates_by_itself),
        guest_test(a_dead_counter_is_planned_around),
        guest_test(what_must_use_a_dead_counter_is_no_count),
        guest_test(packing_stays_within_what_fits),
    };
    guest_prepare(tests, DC_LENGTH(tests), "--pmu skylake --perf --shift 3");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
