/* Paired intervals, drift and one-sided gates. The paired ends were found by bisection. */
#include <math.h>

#include "analysis/compare/change.h"
#include "analysis/drift.h"
#include "analysis/gate/gate.h"
#include "support/datasets.h"
#include "support/support.h"

#define THRICE(values) values " " values " " values
#define THIRTY(values) THRICE(values " " values)
#define NOISY THIRTY("800 900 1000 1100 1200")
#define QUIET THIRTY("998 999 1000 1001 1002")

static struct dc_dataset *one(const char *event, const char *values)
{
    struct dc_dataset *dataset = made_up_dataset();
    add_series(dataset, event, DC_MUX_OFF, values);
    return dataset;
}

static struct dc_gate_report gate(const char *event, const char *before, const char *after,
                                  enum dc_gate_kind kind, const char *limit)
{
    struct dc_gates gates = {.baseline = summary_of(one(event, before))};
    assert_int_equal(dc_gates_add(test_pool(), &gates, kind, limit, &(struct dc_error){0}), 0);
    return dc_gates_evaluate(test_pool(), &gates, summary_of(one(event, after)));
}

static void pairs_have_fiellers_interval(void **state)
{
    (void)state;
    long double from[] = {100, 140, 90, 180, 120, 150}, to[] = {111, 150, 102, 195, 131, 166};
    double low = NAN, high = NAN;
    assert_near(dc_paired_interval(from, to, 6, &low, &high), 2.549070313, 1e-8);
    assert_near(low, 0.078227711, 1e-8);
    assert_near(high, 0.122191213, 1e-8);

    for (size_t i = 0; i < 6; i++) {
        from[i] = -from[i];
        to[i] = -to[i];
    }
    dc_paired_interval(from, to, 6, &low, &high);
    assert_near(low, -0.122191213, 1e-8);
    assert_near(high, -0.078227711, 1e-8);

    low = NAN;
    dc_paired_interval((long double[]){-1, 0, 2}, to, 3, &low, &high);
    assert_true(isnan(low));
}

static void a_narrow_paired_interval_keeps_its_digits(void **state)
{
    (void)state;
    const long double from[] = {1e15L, 1e15L, 1e15L}, to[] = {2e15L - 1e3L, 2e15L, 2e15L + 1e3L};
    double low, high, margin = dc_paired_interval(from, to, 3, &low, &high);
    assert_near((high - low) / 2 * 1e15, margin, 1);
}

static void only_what_depends_on_time_or_load_drifts(void **state)
{
    (void)state;
    const char *const timed[] = {"task-clock", "duration_time", "cycles",
                                 "cs",         "cache-misses",  "CPU_CLK_UNHALTED:THREAD"};
    const char *const counted[] = {"instructions", "page-faults", "dbi::loads",
                                   "syscalls:sys_enter_time"};
    for (size_t i = 0; i < DC_LENGTH(timed); i++)
        assert_true(dc_may_drift(*one(timed[i], "1")->series.at));
    for (size_t i = 0; i < DC_LENGTH(counted); i++)
        assert_false(dc_may_drift(*one(counted[i], "1")->series.at));

    struct dc_dataset *dataset = one("cycles", "4");
    add_series(dataset, "instructions", DC_MUX_OFF, "2");
    add_series(dataset, "branches", DC_MUX_OFF, "1");
    dc_append(dataset->pool, &dataset->derive, "ipc = instructions / cycles");
    dc_append(dataset->pool, &dataset->derive, "block = instructions / branches");
    const struct dc_summary *summary = summary_of(dataset);
    assert_true(dc_may_drift(summary->rows.at[3].series));
    assert_false(dc_may_drift(summary->rows.at[4].series));
}

static void drift_is_not_taken_for_a_change(void **state)
{
    (void)state;
    static const struct {
        const char *before, *after;
        enum dc_outcome of_time, of_count;
    } cases[] = {
        {NOISY, THIRTY("1000 1125 1250 1375 1500"), DC_UNDECIDED, DC_FAILED},
        {QUIET, THIRTY("1198 1199 1200 1201 1202"), DC_UNDECIDED, DC_FAILED},
        {NOISY, THIRTY("1600 1800 2000 2200 2400"), DC_FAILED, DC_FAILED},
        {NOISY, THIRTY("400 450 500 550 600"), DC_FAILED, DC_FAILED},
        {QUIET, QUIET, DC_PASSED, DC_PASSED},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        struct dc_gate_report time =
            gate("task-clock", cases[i].before, cases[i].after, DC_GATE_CHANGE, "5%");
        struct dc_gate_report count =
            gate("page-faults", cases[i].before, cases[i].after, DC_GATE_CHANGE, "5%");
        assert_int_equal(time.outcome, cases[i].of_time);
        assert_int_equal(count.outcome, cases[i].of_count);
        assert_non_null(dc_findings_find(&time.findings, DC_CODE_DRIFT));
        assert_null(dc_findings_find(&count.findings, DC_CODE_DRIFT));
        assert_int_equal(time.results.at->runs_needed, 0);
    }
}

static void a_time_that_repeats_has_no_drift(void **state)
{
    (void)state;
    struct dc_gate_report exact =
        gate("cycles", "100 100 100", "101 101 101", DC_GATE_CHANGE, "0%");
    assert_int_equal(exact.outcome, DC_FAILED);
    assert_null(dc_findings_find(&exact.findings, DC_CODE_DRIFT));
    assert_int_equal(
        gate("cycles", "100000 100001 100002", "110000 110001 110002", DC_GATE_CHANGE, "5%")
            .outcome,
        DC_FAILED);
}

static void one_sided_gates_pass_the_other_direction(void **state)
{
    (void)state;
    static const struct {
        const char *before, *after;
        enum dc_outcome increase, decrease;
    } cases[] = {
        {"100 100 100", "50 50 50", DC_PASSED, DC_FAILED},
        {"100 100 100", "106 106 106", DC_FAILED, DC_PASSED},
        {"100 100 100", "105 105 105", DC_PASSED, DC_PASSED},
        {"100 100 100", "102 104 106", DC_UNDECIDED, DC_PASSED},
        {"100 100 100", "94 96 98", DC_PASSED, DC_UNDECIDED},
        {"0 0 0", "5 5 5", DC_FAILED, DC_PASSED},
        {"5 5 5", "0 0 0", DC_PASSED, DC_FAILED},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        const char *before = cases[i].before, *after = cases[i].after;
        assert_int_equal(gate("e", before, after, DC_GATE_INCREASE, "5%").outcome,
                         cases[i].increase);
        assert_int_equal(gate("e", before, after, DC_GATE_DECREASE, "5%").outcome,
                         cases[i].decrease);
    }
}

static void a_sign_leaves_max_change_two_sided(void **state)
{
    (void)state;
    struct dc_gate_report report = gate("e", "100 100 100", "50 50 50", DC_GATE_CHANGE, "+5%");
    assert_int_equal(report.outcome, DC_FAILED);
    assert_contains(findings_text(&report.findings), "--max-increase");
    struct dc_error error;
    assert_int_equal(
        dc_gates_add(test_pool(), &(struct dc_gates){0}, DC_GATE_CHANGE, "e=-5%", &error), -1);
    assert_contains(error.remedy, "--max-decrease");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_have_fiellers_interval),
        cmocka_unit_test(a_narrow_paired_interval_keeps_its_digits),
        cmocka_unit_test(only_what_depends_on_time_or_load_drifts),
        cmocka_unit_test(drift_is_not_taken_for_a_change),
        cmocka_unit_test(a_time_that_repeats_has_no_drift),
        cmocka_unit_test(one_sided_gates_pass_the_other_direction),
        cmocka_unit_test(a_sign_leaves_max_change_two_sided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
