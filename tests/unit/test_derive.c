#include <math.h>

#include "analysis/metric/derive.h"
#include "base/number.h"
#include "support/datasets.h"
#include "support/support.h"

/* Each row that the formula adds, as "name:u=1 2 -". */
static const char *derived(struct dc_dataset *dataset, const char *formula)
{
    struct dc_pool *pool = test_pool();
    size_t first = dataset->series.len;
    struct dc_error error;
    dataset->derive = (dc_strings){&formula, 1, 1};
    int status = dc_derive(dataset, &error);
    dataset->derive = (dc_strings){0};
    if (status)
        return dc_format(pool, "%d: %s. %s", error.fault, error.cause, error.remedy);
    dc_strings rows = {0};
    for (size_t i = first; i < dataset->series.len; i++) {
        const struct dc_series *series = dataset->series.at[i];
        assert_string_equal(series->method.source, DC_SOURCE_DERIVED);
        dc_strings values = {0};
        dc_each (reading, &series->readings)
            dc_append(pool, &values, dc_count_text(pool, reading->value));
        dc_append(pool, &rows,
                  dc_format(pool, "%s=%s", dc_key_label(pool, &series->key),
                            dc_join(pool, &values, " ")));
    }
    return dc_join(pool, &rows, "; ");
}

/* The text of the last finding of that code, which must be there. */
static const char *text_of(const struct dc_dataset *dataset, enum dc_code code)
{
    const char *text = NULL;
    dc_each (finding, &dataset->findings)
        text = dc_finding_is(*finding, code) ? (*finding)->text : text;
    assert_non_null(text);
    return text;
}

static struct dc_dataset *two_events(enum dc_mux mux, const char *a, const char *b)
{
    struct dc_dataset *dataset = made_up_dataset();
    add_series(dataset, "a", mux, a);
    add_series(dataset, "b", mux, b);
    return dataset;
}

static void a_bad_formula_says_what_is_wrong(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"x = a-b", "'a-b' (column 5)"}, {"x = 2 * a+b", "space on each side"},
        {"b = a - a", "that name"},      {"x = a - bb", "Did you mean 'b'?"},
        {"x = a - b:k", "privilege"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        const char *message = derived(two_events(DC_MUX_OFF, "1", "1"), cases[i][0]);
        assert_contains(message, "2: ");
        assert_contains(message, cases[i][1]);
    }
}

static void readings_pair_by_run_and_not_by_position(void **state)
{
    (void)state;
    assert_string_equal(derived(two_events(DC_MUX_OFF, "10 20 . 40", ". 2 3 4"), "x = a - b"),
                        "x=18 36");
    assert_contains(derived(two_events(DC_MUX_OFF, "10 20 . .", ". . 3 4"), "x = a - b"),
                    "never counted in one run");
}

static void a_difference_of_huge_counts_is_exact(void **state)
{
    (void)state;
    assert_string_equal(
        derived(two_events(DC_MUX_OFF, "18446744073709551615", "18446744073709551612"),
                "x = a - b"),
        "x=3");
}

static void no_turn_and_division_by_zero_give_no_value(void **state)
{
    (void)state;
    struct dc_dataset *dataset = two_events(DC_MUX_KERNEL, "6 - 6 6 0", "4 4 - 0 4");
    assert_string_equal(derived(dataset, "x = a / b"), "x=1.5 - - - 0");
    assert_contains(text_of(dataset, DC_CODE_DIVIDED_BY_ZERO), "1 of 5");
}

static void privileges_stay_apart_unless_named(void **state)
{
    (void)state;
    struct dc_dataset *dataset = two_events(DC_MUX_OFF, "100", "30");
    add_series(dataset, "a:u", DC_MUX_OFF, "60");
    add_series(dataset, "b:u", DC_MUX_OFF, "5");
    assert_string_equal(derived(dataset, "x = a - b"), "x=70; x:u=55");
    assert_string_equal(derived(dataset, "y = a:u - b:u"), "y:u=55");
    assert_string_equal(derived(dataset, "z = a:uk - b:u"), "z=95");
    assert_string_equal(derived(dataset, "chained = x - b"), "chained=40; chained:u=50");
}

static void an_event_less_its_user_part_takes_whichever_copy_shares_the_run(void **state)
{
    (void)state;
    struct dc_dataset *dataset = made_up_dataset();
    add_series(dataset, "a:u", DC_MUX_OFF, "61 .");
    add_series(dataset, "a", DC_MUX_OFF, ". 100");
    add_keyed_series(dataset, (struct dc_key){.event = "a:u", .copy = 1}, "61 60");
    assert_string_equal(derived(dataset, "x = a - a:u"), "x=40");
    add_series(dataset, "a:k", DC_MUX_OFF, ". 40");
    assert_string_equal(derived(dataset, "y = a:u - a"), "y=-40");
}

static void places_stay_apart(void **state)
{
    (void)state;
    struct dc_dataset *dataset = made_up_dataset();
    add_keyed_series(dataset, (struct dc_key){.event = "a", .place = "S0"}, "10");
    add_keyed_series(dataset, (struct dc_key){.event = "a", .place = "S1"}, "20");
    add_keyed_series(dataset, (struct dc_key){.event = "b", .place = "S1"}, "2");
    add_keyed_series(dataset, (struct dc_key){.event = "b", .place = "S0"}, "1");
    assert_string_equal(derived(dataset, "x = a - b"), "x on S0=9; x on S1=18");
}

static void twins_give_the_result_a_truth(void **state)
{
    (void)state;
    struct dc_dataset *dataset = two_events(DC_MUX_EMULATED, "110/100 90/100 7", "50/50 50/50 1/1");
    dc_append(dataset->pool, &dataset->derive, "x = a - b");
    const struct dc_row *row = &summary_of(dataset)->rows.at[2];
    assert_int_equal(row->error.runs, 2);
    assert_int_equal(row->error.truth, DC_TRUTH_TWIN);
    assert_near(row->error.mean_abs, 0.2, 1e-12);
    assert_near(row->running, 0.5, 0);
}

static void an_event_that_cannot_be_counted_passes_its_status_on(void **state)
{
    (void)state;
    struct dc_dataset *dataset = two_events(DC_MUX_OFF, "1 2", "");
    dataset->series.at[1]->status = DC_STATUS_NOT_SUPPORTED;
    assert_string_equal(derived(dataset, "x = a / b"), "x=");
    assert_int_equal(dataset->series.at[2]->status, DC_STATUS_NOT_SUPPORTED);
}

static void a_finding_says_what_a_subtraction_did_to_the_spread(void **state)
{
    (void)state;
    struct dc_dataset *dataset = two_events(DC_MUX_OFF, "1010 1030 1020 1060", "10 29 20 59");
    derived(dataset, "x = a - b");
    assert_contains(text_of(dataset, DC_CODE_SPREAD_CHANGED), "narrowed");
    assert_contains(text_of(dataset, DC_CODE_SPREAD_CHANGED), "21.6 to 0.5774");
    assert_contains(text_of(dataset, DC_CODE_SPREAD_CHANGED), "50 to 1.");
    derived(dataset, "y = x - b");
    assert_contains(text_of(dataset, DC_CODE_SPREAD_CHANGED), "widened");
}

static void a_negative_estimate_is_kept_and_flagged(void **state)
{
    (void)state;
    struct dc_dataset *estimates = two_events(DC_MUX_KERNEL, "90 110", "100 100");
    assert_string_equal(derived(estimates, "x = a - b"), "x=-10 10");
    assert_contains(text_of(estimates, DC_CODE_NEGATIVE_ESTIMATE), "1 of 2");
    struct dc_dataset *whole = two_events(DC_MUX_OFF, "90 110", "100 100");
    derived(whole, "x = a - b");
    assert_null(dc_findings_find(&whole->findings, DC_CODE_NEGATIVE_ESTIMATE));
}

static void unlike_units_are_noted(void **state)
{
    (void)state;
    struct dc_dataset *dataset = two_events(DC_MUX_OFF, "9", "3");
    dataset->series.at[1]->method.unit = "ns";
    derived(dataset, "x = a - b");
    assert_contains(text_of(dataset, DC_CODE_UNITS_DIFFER), "in ns");
    derived(dataset, "rate = a / b");
    assert_string_equal(dataset->series.at[3]->method.unit, "1/ns");
}

static void a_formula_given_twice_counts_once_but_two_of_one_name_clash(void **state)
{
    (void)state;
    struct dc_dataset *dataset = two_events(DC_MUX_OFF, "9", "3");
    dc_append(dataset->pool, &dataset->derive, "x = a - b");
    dc_append(dataset->pool, &dataset->derive, "x=a - b");
    assert_int_equal(summary_of(dataset)->rows.len, 3);
    assert_contains(derived(dataset, "x = a / b"), "that name already");
    assert_string_equal(derived(dataset, "x = a - b"), "");
}

static void a_whole_expression_has_no_value_where_an_operand_has_none(void **state)
{
    (void)state;
    struct dc_dataset *dataset = two_events(DC_MUX_KERNEL, "6 - 6", "4 4 0");
    add_series(dataset, "c", DC_MUX_KERNEL, "100 100 100");
    assert_string_equal(derived(dataset, "x = 1000 * (a + b) / c"), "x=100 - 60");
    assert_string_equal(derived(dataset, "y = max(a, b) + d_ratio(c, b)"), "y=31 - 6");
    assert_string_equal(derived(dataset, "z = max(c / b, 1)"), "z=25 25 -");
}

/* One shuffled run of an event that counted for a quarter of it, 1,000 give or take 100. */
static void add_estimate(struct dc_dataset *dataset, const char *event, unsigned turn_group,
                         const float *correlation)
{
    struct dc_series *series = add_series(dataset, event, DC_MUX_SHUFFLED, "1000");
    series->readings.at->enabled = 4 * series->readings.at->running;
    series->method.turn_group = turn_group;
    dc_series_set_run_interval(dataset, series,
                               (struct dc_run_interval){DC_RUN_INTERVAL_GIVEN, 900, 1100,
                                                        correlation, correlation != NULL});
}

static double half_width(const char *formula, unsigned group_of_b, float correlation)
{
    struct dc_dataset *dataset = made_up_dataset();
    add_estimate(dataset, "a", 1, NULL);
    add_estimate(dataset, "b", group_of_b, group_of_b == 1 ? &correlation : NULL);
    dc_append(dataset->pool, &dataset->derive, "twice = 2 * a");
    dc_append(dataset->pool, &dataset->derive, formula);
    const struct dc_row *row = &summary_of(dataset)->rows.at[3];
    assert_true(row->low <= row->mean && row->mean <= row->high);
    return (row->high - row->low) / 2;
}

static void an_interval_allows_for_operands_counted_together(void **state)
{
    (void)state;
    assert_near(half_width("x = 3 * a", 2, 0), 300, 1e-6);
    assert_near(half_width("x = a - b", 1, 0), 100 * sqrt(2), 1e-6);
    assert_true(half_width("x = a - b", 1, 1) < 50);
    assert_true(half_width("x = a + b", 1, 1) > 190);
    /* Apart, among four groups, their errors may correlate by a third. */
    assert_near(half_width("x = a - b", 2, 0), 100 * sqrt(2 + 2 / 3.0), 1e-6);
    /* Through another formula, a count is still the same count. */
    assert_near(half_width("x = twice - a", 2, 0), 100, 1e-6);
    assert_true(half_width("x = max(a - 1050, 0)", 2, 0) > 0);
}

static void turns_that_move_together_correlate(void **state)
{
    (void)state;
    struct dc_turn_log a = {0}, b = {0}, c = {0}, *logs[] = {&a, &b, &c};
    for (int turn = 0; turn < 40; turn++) {
        uint64_t length = 100 + turn % 7, burst = turn % 4 ? 0 : 50;
        dc_turn_log_add(&a, 2 * length + burst, length);
        dc_turn_log_add(&b, 9 * length + 3 * burst, length);
        dc_turn_log_add(&c, 5 * length - burst, length);
        dc_turn_logs_multiply(logs, DC_LENGTH(logs));
    }
    dc_turn_logs_correlate(logs, DC_LENGTH(logs));
    assert_int_equal(c.sums.earlier, 2);
    assert_near(b.sums.correlations[0], 1, 1e-5);
    assert_near(c.sums.correlations[1], -1, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_formula_says_what_is_wrong),
        cmocka_unit_test(readings_pair_by_run_and_not_by_position),
        cmocka_unit_test(a_difference_of_huge_counts_is_exact),
        cmocka_unit_test(no_turn_and_division_by_zero_give_no_value),
        cmocka_unit_test(privileges_stay_apart_unless_named),
        cmocka_unit_test(an_event_less_its_user_part_takes_whichever_copy_shares_the_run),
        cmocka_unit_test(places_stay_apart),
        cmocka_unit_test(twins_give_the_result_a_truth),
        cmocka_unit_test(an_event_that_cannot_be_counted_passes_its_status_on),
        cmocka_unit_test(a_finding_says_what_a_subtraction_did_to_the_spread),
        cmocka_unit_test(a_negative_estimate_is_kept_and_flagged),
        cmocka_unit_test(unlike_units_are_noted),
        cmocka_unit_test(a_formula_given_twice_counts_once_but_two_of_one_name_clash),
        cmocka_unit_test(a_whole_expression_has_no_value_where_an_operand_has_none),
        cmocka_unit_test(an_interval_allows_for_operands_counted_together),
        cmocka_unit_test(turns_that_move_together_correlate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
