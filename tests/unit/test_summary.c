#include <math.h>

#include "analysis/summary/scaling.h"
#include "base/number.h"
#include "record/notes.h"
#include "support/datasets.h"
#include "support/support.h"

static struct dc_row row_of(const char *values)
{
    return dc_describe(add_series(made_up_dataset(), "e", DC_MUX_OFF, values));
}

static const struct dc_summary *judged(const char *off, const char *multiplexed)
{
    struct dc_dataset *dataset = made_up_dataset();
    add_series(dataset, "e", DC_MUX_EMULATED, multiplexed);
    if (off)
        add_series(dataset, "e", DC_MUX_OFF, off);
    return summary_of(dataset);
}

static void figures_match_those_worked_out_on_paper(void **state)
{
    (void)state;
    struct dc_row row = row_of("2 4 4 4 5 5 7 9 -");
    assert_int_equal(row.runs, 8);
    assert_int_equal(row.uncounted, 1);
    assert_int_equal(row.distinct, 5);
    assert_near(row.mean, 5, 0);
    assert_near(row.median, 4.5, 0);
    assert_near(row.min, 2, 0);
    assert_near(row.max, 9, 0);
    assert_near(row.stddev, sqrt(32.0 / 7), 1e-12);
    assert_near(row.cv, sqrt(32.0 / 7) / 5, 1e-12);
    assert_near(row.running, 8.0 / 9, 1e-12);
    assert_near(row.commonest[0].value, 4, 0);
    assert_int_equal(row.commonest[0].runs, 3);
}

static void verdicts_change_at_their_boundaries(void **state)
{
    (void)state;
    const struct dc_pair cases[] = {
        {"7", "unknown"},
        {"7 7", "unknown"},
        {"7 8", "variable"},
        {"7 7 7", "deterministic"},
        {"0 0 0", "zero"},
        {"0 0 1", "variable"},
        {"1000000 1000000 1000100", "near-deterministic"},
        {"1000000 1000000 1000101", "variable"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_string_equal(dc_verdict_names[row_of(cases[i].name).verdict], cases[i].value);
    assert_near(row_of("7 7 7").outlier_bound, 0.776393, 1e-6);
    assert_true(isnan(row_of("0 0 0").outlier_bound));
}

static void counts_above_2_to_the_53_differ_by_one(void **state)
{
    (void)state;
    struct dc_row row = row_of("18446744073709551613 18446744073709551614 18446744073709551615");
    assert_int_equal(row.verdict, DC_VERDICT_NEAR_DETERMINISTIC);
    assert_int_equal(row.distinct, 3);
    assert_near(row.mean, UINT64_MAX - 1, 0);
    assert_near(row.stddev, 1, 1e-12);
}

static void a_twin_judges_each_run(void **state)
{
    (void)state;
    /* Errors of +10%, -10%, +20% and +20%; t(3) is 3.182446. */
    struct dc_scaling_error error = judged(NULL, "110/100 180/200 60/50 120/100 -")->rows.at->error;
    assert_int_equal(error.runs, 4);
    assert_near(error.bias, 0.1, 1e-12);
    assert_near(error.bias_high, 0.1 + 3.182446 * sqrt(0.02) / 2, 1e-6);
    assert_near(error.mean_abs, 0.15, 1e-12);
    assert_near(error.max_abs, 0.2, 1e-12);
    assert_near(error.noise_floor, 0, 0);
}

static bool has(const struct dc_summary *summary, enum dc_code code)
{
    return dc_findings_find(&summary->findings, code);
}

static void separate_runs_bring_their_noise_with_them(void **state)
{
    (void)state;
    /* Both sides have variance 100 and mean 100, so Welch gives t(4), which is 2.776445. */
    const struct dc_summary *summary = judged("90 100 110", "110 90 100");
    struct dc_scaling_error error = summary->rows.at->error;
    assert_int_equal(error.truth, DC_TRUTH_SEPARATE);
    assert_near(error.noise_floor, 0.2 / 3, 1e-12);
    assert_near(error.bias_low, -2.776445 * sqrt(200.0 / 3) / 100, 1e-6);
    assert_true(has(judged("90 100 110", "101 99 100"), DC_CODE_ERROR_UNDETECTABLE));
    assert_false(has(judged("90 100 110", "150 160 170"), DC_CODE_ERROR_UNDETECTABLE));
}

static void there_is_no_error_without_multiplexing_or_a_truth(void **state)
{
    (void)state;
    assert_int_equal(judged("5 5 5", "5 5 5")->rows.at[1].error.runs, 0);
    assert_int_equal(judged("0 0 0", "0 2 0")->rows.at->error.runs, 0);
    assert_int_equal(judged(NULL, "1 2 3")->rows.at->error.runs, 0);
}

static void user_is_never_the_truth_for_all(void **state)
{
    (void)state;
    struct dc_dataset *dataset = made_up_dataset();
    add_series(dataset, "e", DC_MUX_KERNEL, "200 200");
    add_series(dataset, "e:u", DC_MUX_OFF, "100 100");
    assert_int_equal(summary_of(dataset)->rows.at->error.runs, 0);
}

static void per_run_intervals_are_checked_against_each_runs_truth(void **state)
{
    (void)state;
    struct dc_dataset *dataset = made_up_dataset();
    struct dc_series *series = add_series(dataset, "e", DC_MUX_SHUFFLED, "100/105 100/200 100/100");
    dc_append(dataset->pool, &series->run_intervals,
              {DC_RUN_INTERVAL_GIVEN, .low = 79, .high = 121});
    dc_append(dataset->pool, &series->run_intervals,
              {DC_RUN_INTERVAL_GIVEN, .low = 90, .high = 110});
    dc_append(dataset->pool, &series->run_intervals, {.state = DC_RUN_INTERVAL_FEW_TURNS});
    const struct dc_summary *summary = summary_of(dataset);
    assert_int_equal(summary->rows.at->error.run_intervals, 2);
    assert_int_equal(summary->rows.at->error.withheld, 1);
    assert_near(summary->rows.at->error.covered, 0.5, 0);
    assert_near(summary->rows.at->error.half_width, (0.2 + 0.05) / 2, 1e-12);
    assert_near(summary->rows.at->low, 84.5, 0);
    assert_true(has(summary, DC_CODE_INTERVAL_WITHHELD));
}

/* Four slots with turns of 4 ms, in runs of that length. */
static const struct dc_summary *advice_on(const char *values, uint64_t run_ms, double opening_share)
{
    struct dc_dataset *dataset = made_up_dataset();
    const struct dc_key key = {
        .event = "e", .mux = DC_MUX_KERNEL, .counters = 1, .slots = 4, .slice_ns = 4 * DC_MS};
    struct dc_series *series = add_keyed_series(dataset, key, values);
    series->method.passes = 4;
    series->method.order = 1;
    series->opening_count = opening_share;
    series->closing_count = 1;
    dc_each (reading, &series->readings)
        reading->enabled = run_ms * DC_MS;
    return summary_of(dataset);
}

static void advice_tells_open_order_from_being_in_step(void **state)
{
    (void)state;
    const char *high = "190/100 192/100 191/100";
    const struct dc_finding *bias =
        dc_findings_find(&advice_on(high, 20, 0)->findings, DC_CODE_ORDER_BIAS);
    assert_non_null(bias);
    assert_contains(bias->remedy, "4 passes");
    assert_true(has(advice_on(high, 480, 1.0 / 30), DC_CODE_IN_STEP));
    assert_true(has(advice_on(high, 480, 0.9), DC_CODE_ORDER_BIAS));
    assert_int_equal(advice_on("101/100 99/100 100/100", 500, 0)->findings.len, 0);
    assert_true(has(advice_on("- -", 2, 0), DC_CODE_NO_TURN));
}

static void a_note_names_a_workload_only_where_others_differ(void **state)
{
    (void)state;
    struct dc_dataset *dataset = made_up_dataset();
    add_keyed_series(dataset, (struct dc_key){.workload = "x", .event = "b"}, "0 0 0");
    add_keyed_series(dataset, (struct dc_key){.workload = "x", .event = "a"}, "1 1 1");
    add_keyed_series(dataset, (struct dc_key){.workload = "y", .event = "b"}, "0 0 0");
    add_keyed_series(dataset, (struct dc_key){.workload = "y", .event = "a"}, "0 0 0");
    dc_notes notes =
        dc_notes_of(test_pool(), &summary_of(dataset)->findings, dc_count_configurations(dataset));
    assert_contains(notes.at->text, "b and a in y: ");
}

static void the_docs_list_every_code_with_its_severity(void **state)
{
    (void)state;
    dc_strings wanted = {0};
    for (enum dc_code code = 0; code < DC_CODE_COUNT; code++) {
        struct dc_finding kind = dc_finding_of(code);
        dc_append(test_pool(), &wanted,
                  dc_format(test_pool(), "`%s` %s%s\n", kind.code, dc_severity_names[kind.severity],
                            kind.is_urgent ? ", urgent" : ""));
    }
    write_file("codes", dc_join(test_pool(), &wanted, ""));
    shell_ok("sed -nE '/^### Codes/,$ s/^\\| (`[^`]+`) \\| ([^|]+) \\| .+ \\|$/\\1 \\2/p' '%s' | "
             "sort >documented",
             source_path("docs/report.md"));
    assert_string_equal(shell("sort codes | diff - documented").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_match_those_worked_out_on_paper),
        cmocka_unit_test(verdicts_change_at_their_boundaries),
        cmocka_unit_test(counts_above_2_to_the_53_differ_by_one),
        cmocka_unit_test(a_twin_judges_each_run),
        cmocka_unit_test(separate_runs_bring_their_noise_with_them),
        cmocka_unit_test(there_is_no_error_without_multiplexing_or_a_truth),
        cmocka_unit_test(user_is_never_the_truth_for_all),
        cmocka_unit_test(per_run_intervals_are_checked_against_each_runs_truth),
        cmocka_unit_test(advice_tells_open_order_from_being_in_step),
        cmocka_unit_test(a_note_names_a_workload_only_where_others_differ),
        cmocka_unit_test(the_docs_list_every_code_with_its_severity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
