#include "analysis/metric/derive.h"
#include "base/number.h"
#include "plan/formula.h"
#include "support/datasets.h"
#include "support/support.h"

/* Each row that the formula adds, as "name:u=1 2 -". */
static const char *derived(struct dc_dataset *dataset, const char *formula)
{
    struct dc_pool *pool = test_pool();
    size_t first = dataset->series.len;
    struct dc_error error;
    if (dc_derive(dataset, &formula, 1, &error))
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

static void an_operator_is_one_that_stands_between_spaces(void **state)
{
    (void)state;
    struct dc_formula formula;
    struct dc_error error;
    assert_int_equal(dc_formula_parse(test_pool(), "a/b=cpu/event=1,umask=2/u\t/  page-faults ",
                                      &formula, &error),
                     0);
    assert_string_equal(formula.name, "a/b");
    assert_string_equal(formula.left, "cpu/event=1,umask=2/u");
    assert_string_equal(formula.right, "page-faults");
    assert_int_equal(formula.operation, '/');
}

static void a_bad_formula_says_what_is_wrong(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"a - b", "no name"},         {" = a - b", "no name"},
        {"x = a-b", "no operator"},   {"x = a - b - c", "more than one"},
        {"x = a + b", "neither"},     {"x = a -", "lacks an event"},
        {"x =- b", "lacks an event"}, {"x:u = a - b", "privilege in its name"},
        {"a = a - b", "that name"},   {"x = a - bb", "Did you mean 'b'?"},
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
    assert_contains(text_of(dataset, DC_CODE_UNITS_DIFFER), "b in ns");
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
    dc_append(dataset->pool, &dataset->derive, "x = a / b");
    assert_contains(derived(dataset, "x = a / b"), "that name already");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_operator_is_one_that_stands_between_spaces),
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
