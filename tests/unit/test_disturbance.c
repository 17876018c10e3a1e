#include <math.h>

#include "analysis/gate/gate.h"
#include "base/random.h"
#include "support/datasets.h"
#include "support/support.h"

#define HIGHER "121/120 118/119 122/121 119/120"
#define STEADY "100 101 99 100"

/* `off` may be NULL. The multiplexed row is the first. */
static struct dc_dataset *measured(const char *event, const char *off, const char *rotated)
{
    struct dc_dataset *dataset = made_up_dataset();
    add_series(dataset, event, DC_MUX_SHUFFLED, rotated);
    if (off)
        add_series(dataset, event, DC_MUX_OFF, off);
    return dataset;
}

static struct dc_disturbance disturbance_of(const char *off, const char *rotated)
{
    return summary_of(measured("e", off, rotated))->rows.at[0].error.disturbance;
}

static bool finds(struct dc_dataset *dataset, enum dc_code code)
{
    return dc_findings_find(&summary_of(dataset)->findings, code);
}

static enum dc_outcome outcome_of(struct dc_dataset *dataset, enum dc_gate_kind kind,
                                  const char *limit)
{
    struct dc_gates gates = {0};
    struct dc_error error;
    assert_int_equal(dc_gates_add(test_pool(), &gates, kind, limit, &error), 0);
    return dc_gates_evaluate(test_pool(), &gates, summary_of(dataset)).outcome;
}

/* The ends solve (120 - 100 r)^2 = t^2 (1 + r^2) / 6, with Student's t for 6 degrees of freedom. */
static void the_twin_is_compared_with_the_off_runs(void **state)
{
    (void)state;
    struct dc_disturbance found = disturbance_of(STEADY, HIGHER);
    assert_true(fabs(found.share - 0.2) < 1e-12);
    assert_true(fabs(found.low - 0.18451) < 1e-4 && fabs(found.high - 0.21572) < 1e-4);
    assert_true(finds(measured("e", STEADY, HIGHER), DC_CODE_DISTURBED));
    assert_true(finds(measured("e", "150 151 149", HIGHER), DC_CODE_DISTURBED));
    assert_true(isnan(disturbance_of(NULL, HIGHER).share));
    assert_true(isnan(disturbance_of(STEADY, "120 121").share));
}

static void the_off_mean_may_be_0_or_near_it(void **state)
{
    (void)state;
    struct dc_disturbance near = disturbance_of("0 1 0 1", HIGHER);
    assert_true(near.share == 239 && near.low > 50 && near.low < 239 && isinf(near.high));
    assert_true(isinf(disturbance_of("0 0 0", HIGHER).share));
    const char *const offs[] = {"0 1 0 1", "0 0 0"};
    for (size_t i = 0; i < DC_LENGTH(offs); i++) {
        assert_true(finds(measured("e", offs[i], HIGHER), DC_CODE_DISTURBED));
        assert_int_equal(outcome_of(measured("e", offs[i], HIGHER), DC_GATE_ERROR, "20%"),
                         DC_FAILED);
    }
}

static void noise_and_trifles_are_not_reported(void **state)
{
    (void)state;
    assert_false(finds(measured("e", "60 140 90 110", HIGHER), DC_CODE_DISTURBED));
    assert_false(finds(measured("e", "100 100 100", "130/101 70/101 90/101"), DC_CODE_DISTURBED));
}

static void gates_add_it_to_the_error(void **state)
{
    (void)state;
    for (enum dc_gate_kind kind = DC_GATE_ERROR; kind <= DC_GATE_BIAS; kind++) {
        assert_int_equal(outcome_of(measured("e", NULL, HIGHER), kind, "5%"), DC_PASSED);
        assert_int_equal(outcome_of(measured("e", STEADY, HIGHER), kind, "5%"), DC_FAILED);
        assert_int_equal(outcome_of(measured("e", STEADY, HIGHER), kind, "20.5%"), DC_UNDECIDED);
        assert_int_equal(outcome_of(measured("e", STEADY, HIGHER), kind, "25%"), DC_PASSED);
    }
    assert_int_equal(outcome_of(measured("e", STEADY, HIGHER), DC_GATE_RUNNING, "5%"), DC_PASSED);
}

static void too_few_runs_to_show_it_pass_no_gate(void **state)
{
    (void)state;
    assert_int_equal(outcome_of(measured("e", "1", "100/100"), DC_GATE_ERROR, "5%"), DC_UNDECIDED);
    struct dc_dataset *switches = measured("context-switches", "0 1", "100/100 131/130");
    assert_int_equal(outcome_of(switches, DC_GATE_ERROR, "5%"), DC_UNDECIDED);
    assert_true(finds(switches, DC_CODE_DISTURBANCE_UNKNOWN));
}

static void without_off_runs_the_known_cases_are_named(void **state)
{
    (void)state;
    assert_true(finds(measured("context-switches", NULL, HIGHER), DC_CODE_DISTURBANCE_UNKNOWN));
    assert_true(finds(measured("task-clock:u", NULL, HIGHER), DC_CODE_DISTURBANCE_UNKNOWN));
    assert_false(finds(measured("page-faults", NULL, HIGHER), DC_CODE_DISTURBANCE_UNKNOWN));
    assert_false(finds(measured("task-clock", "119 121", HIGHER), DC_CODE_DISTURBANCE_UNKNOWN));
}

static void formulas_are_disturbed_too(void **state)
{
    (void)state;
    for (int has_off = 0; has_off < 2; has_off++) {
        struct dc_dataset *dataset = measured("task-clock", has_off ? STEADY : NULL, HIGHER);
        add_series(dataset, "b", DC_MUX_SHUFFLED, "10/10 10/10 10/10 10/10");
        if (has_off)
            add_series(dataset, "b", DC_MUX_OFF, "10 10 10 10");
        dc_append(dataset->pool, &dataset->derive, "each = task-clock / b");
        const struct dc_finding *finding =
            dc_findings_find(&summary_of(dataset)->findings,
                             has_off ? DC_CODE_DISTURBED : DC_CODE_DISTURBANCE_UNKNOWN);
        assert_non_null(finding);
        assert_int_equal(finding->rows.len, 2);
        assert_string_equal(finding->rows.at[1]->event, "each");
    }
}

/* About 10 are expected; a test at 95% would give 50. */
static void false_alarms_are_rare(void **state)
{
    (void)state;
    struct dc_dataset *dataset = made_up_dataset();
    struct dc_random random = dc_random_seed(1, 0);
    for (int i = 0; i < 1000; i++) {
        const char *off = ".", *rotated = ".";
        for (int run = 0; run < 10; run++) {
            int alone = 1000 + (int)(dc_random_next(&random) % 500);
            int twin = 1000 + (int)(dc_random_next(&random) % 500);
            off = dc_format(dataset->pool, "%s %d", off, alone);
            rotated = dc_format(dataset->pool, "%s %d/%d", rotated, twin, twin);
        }
        const char *event = dc_format(dataset->pool, "e%d", i);
        add_series(dataset, event, DC_MUX_OFF, off);
        add_series(dataset, event, DC_MUX_SHUFFLED, rotated);
    }
    const struct dc_finding *finding =
        dc_findings_find(&summary_of(dataset)->findings, DC_CODE_DISTURBED);
    assert_true(!finding || finding->rows.len < 30);
}

static void the_mean_lies_within_the_per_run_interval(void **state)
{
    (void)state;
    struct dc_dataset *dataset = made_up_dataset();
    struct dc_series *series = add_series(dataset, "e", DC_MUX_SHUFFLED, "500 100");
    dc_series_set_run_interval(
        dataset, series, (struct dc_run_interval){DC_RUN_INTERVAL_GIVEN, .low = 90, .high = 120});
    struct dc_row row = dc_describe(series);
    assert_true(row.low == 270 && row.mean == 300 && row.high == 360);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_twin_is_compared_with_the_off_runs),
        cmocka_unit_test(the_off_mean_may_be_0_or_near_it),
        cmocka_unit_test(noise_and_trifles_are_not_reported),
        cmocka_unit_test(gates_add_it_to_the_error),
        cmocka_unit_test(too_few_runs_to_show_it_pass_no_gate),
        cmocka_unit_test(without_off_runs_the_known_cases_are_named),
        cmocka_unit_test(formulas_are_disturbed_too),
        cmocka_unit_test(false_alarms_are_rare),
        cmocka_unit_test(the_mean_lies_within_the_per_run_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
