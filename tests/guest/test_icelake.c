/* The Ice Lake model: top-down metrics behind slots. */
#include "support/models.h"

#define METRICS "topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound"
#define CROWD ",$(repeat 10 branches)"

static const char *const metrics_count_however_they_are_named_commands[] = {
    RUN "--mux off -e '{slots," METRICS "}'" KNOWN,
    RUN "--mux off -e topdown-retiring,instructions,slots,topdown-be-bound" KNOWN,
    RUN "--mux off -e '{branches,topdown-retiring,slots},topdown-retiring,topdown-retiring'" KNOWN,
    RUN "--mux off -e '{slots:k,topdown-retiring:u}'" KNOWN,
    PERF("-e '{slots,topdown-retiring}:u' known-loop"),
    NULL,
};

static void metrics_count_however_they_are_named(void **state)
{
    assert_known_rows(guest_json(state, 0), "off", 5);
    json_t *singly = guest_json(state, 1);
    assert_known_rows(singly, "off", 4);
    assert_near(number_at(find_row(singly, "event=slots"), "group"),
                number_at(find_row(singly, "event=topdown-be-bound"), "group"), 0);
    assert_known_rows(guest_json(state, 2), "off", 5);
    /* A metric would count in its leader's mode, whatever its own says. */
    assert_contains(guest_outcome(state, 3).out, "not-supported");
    assert_contains(guest_ok(state, 4).out, "topdown-retiring=1000006\n");
}

static const char *const metrics_are_multiplexed_commands[] = {
    RUN "--mux kernel,emulated,shuffled -e slots,topdown-retiring,topdown-fe-bound" CROWD STEADY,
    RUN "--mux kernel,shuffled --truth twin -e '{slots,topdown-retiring}'" CROWD STEADY,
    NULL,
};

static void metrics_are_multiplexed(void **state)
{
    json_t *report = guest_json(state, 0), *twins = guest_json(state, 1);
    /* An event counts for over 50 ms, of which exec, exit and switches take 2 at most. */
    assert_scaled_rows(report, "kernel", 13, 0.05);
    assert_scaled_rows(report, "emulated", 13, 0.1);
    assert_scaled_rows(report, "shuffled", 13, 0.1);
    assert_no_finding(report, "counter-shared", NULL);
    assert_scaled_rows(twins, "kernel", 12, 0.05);
    assert_scaled_rows(twins, "shuffled", 12, 0.1);
    assert_string_equal(text_at(find_row(twins, "event=slots mux=kernel"), "error.truth"),
                        "separate");
    assert_string_equal(text_at(find_row(twins, "event=branches mux=kernel"), "error.truth"),
                        "twin");
}

static const char *const doctor_tells_fixed_counters_from_general_commands[] = {
    "detcount doctor --runs 3 --format json", NULL};

static void doctor_tells_fixed_counters_from_general(void **state)
{
    json_t *core = json_array_get(field(guest_json(state, 0), "cores"), 0);
    assert_near(number_at(core, "counters"), 8, 0);
    assert_int_equal(json_array_size(field(core, "dedicated")), 3);
}

static const char *const packed_groups_count_under_perf_too_commands[] = {
    PACKED("-e branches," METRICS ",slots,cycles,instructions,$(repeat 15 r11)" STEADY),
    PACKED_PERF,
    /* Only four of the eight counters take r48, and nobody asked for slots. */
    PACKED("-e $(repeat 8 r11),$(repeat 8 r48),topdown-retiring" STEADY),
    PACKED_PERF,
    PACKED("--truth twin -r 3 -e r11,$(repeat 4 r48),$(repeat 4 r12)" STEADY),
    NULL,
};

static void packed_groups_count_under_perf_too(void **state)
{
    json_t *report = guest_json(state, 0);
    assert_scaled_rows(report, "kernel-packed", 23, 0.05);
    assert_near(number_at(find_row(report, "event=slots mux=kernel-packed"), "running"), 0.5, 0.05);
    assert_perf_counted(guest_ok(state, 1), 23);
    assert_scaled_rows(guest_json(state, 2), "kernel-packed", 17, 0.05);
    assert_turn_groups(guest_json(state, 2), "kernel-packed", "1 1 1 1 2 2 2 2 1 1 1 1 2 2 2 2 1");
    assert_perf_counted(guest_ok(state, 3), 18);
    /* In the second run the twin holds one of those four. */
    assert_turn_groups(guest_json(state, 4), "kernel-packed", "1 1 1 1 2 1 1 1 2");
    assert_no_finding(guest_json(state, 4), "no-turn", NULL);
}

/* Each share has the form of Ice Lake's own formulas, and a quarter of the model's slots. */
#define SHARE(name, event)                                                                         \
    "{\"MetricName\": \"" name "\", \"MetricGroup\": \"TopdownL1\", \"ScaleUnit\": \"100%\", "     \
    "\"MetricExpr\": \"topdown\\\\-" event " / (4 * slots) * r11 / r12\"}"
#define TOP_DOWN "-M TopdownL1 --metric-file icl.json "

static const char *const top_down_metrics_count_in_every_mode_commands[] = {
    "printf %s '[" SHARE("retiring", "retiring") "," SHARE("back", "be\\\\-bound") "]' >icl.json",
    /* A switch is so slow here that paced turns would be too few for an interval. */
    RUN TOP_DOWN "--mux off,on,shuffled --slice 2ms -e $(repeat 10 branches)" STEADY,
    PACKED(TOP_DOWN "-e r11,$(repeat 10 branches)" STEADY),
    PACKED_PERF,
    NULL,
};

static void top_down_metrics_count_in_every_mode(void **state)
{
    json_t *report = guest_json(state, 1);
    assert_near(number_at(find_row(report, "event=back mux=off unit=%"), "mean"), 25, 0);
    /* Each of its two ratios is of counts that are within 5%, as above. */
    assert_near(number_at(find_row(report, "event=back mux=kernel"), "mean"), 25, 25 * 0.11);
    json_t *shuffled = find_row(report, "event=retiring mux=shuffled error.truth=separate");
    assert_true(number_at(shuffled, "low") <= 25 && number_at(shuffled, "high") >= 25);
    /* In one group, the errors of its operands cancel. */
    json_t *packed = find_row(guest_json(state, 2), "event=retiring mux=kernel-packed");
    assert_true(number_at(packed, "running") < 0.7);
    assert_near(number_at(packed, "mean"), 25, 0.01);
    assert_perf_counted(guest_ok(state, 3), 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(metrics_count_however_they_are_named),
        guest_test(metrics_are_multiplexed),
        guest_test(doctor_tells_fixed_counters_from_general),
        guest_test(packed_groups_count_under_perf_too),
        guest_test(top_down_metrics_count_in_every_mode),
    };
    guest_prepare(tests, DC_LENGTH(tests), "--pmu icelake --perf --shift 3");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
