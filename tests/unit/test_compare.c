/* The intervals' expected ends come from SciPy 1.10: Welch's test, and Fieller's by root-finding.
 */
#include <math.h>

#include "analysis/compare/change.h"
#include "analysis/compare/compare.h"
#include "analysis/compare/findings.h"
#include "support/datasets.h"
#include "support/support.h"

static struct dc_row row_of(const char *values)
{
    return dc_describe(add_series(made_up_dataset(), "e", DC_MUX_OFF, values));
}

static struct dc_change change_of(const char *before, const char *after)
{
    struct dc_row from = row_of(before), to = row_of(after);
    return dc_change_of_count(test_pool(), &from, &to);
}

static struct dc_comparison compared(struct dc_dataset *a, struct dc_dataset *b)
{
    dc_sides sides = {0};
    dc_append(test_pool(), &sides, {"A", summary_of(a)});
    dc_append(test_pool(), &sides, {"B", summary_of(b)});
    return dc_compare(test_pool(), sides);
}

static size_t count_of(const struct dc_comparison *comparison, enum dc_code code)
{
    struct dc_findings findings = dc_comparison_findings(test_pool(), comparison);
    size_t count = 0;
    dc_each (finding, &findings)
        count += dc_finding_is(*finding, code);
    return count;
}

static void a_change_has_welchs_interval(void **state)
{
    (void)state;
    struct dc_change change = change_of("100 104 98 101 97", "111 108 115 109 112 117");
    assert_int_equal(change.kind, DC_CHANGE_HIGHER);
    assert_false(change.exact);
    assert_near(change.difference, 12, 1e-12);
    assert_near(change.margin, 4.23276691, 1e-7);
    assert_near(change.share, 0.12, 1e-12);
    assert_near(change.low, 0.0762597677, 1e-9);
    assert_near(change.high, 0.1654615202, 1e-9);
}

static void a_negative_reference_keeps_the_signs_meaning(void **state)
{
    (void)state;
    struct dc_change change = change_of("-100 -104 -98 -101 -97", "-111 -108 -115 -109 -112 -117");
    assert_int_equal(change.kind, DC_CHANGE_LOWER);
    assert_near(change.low, -0.1654615202, 1e-9);
    assert_near(change.high, -0.0762597677, 1e-9);
}

static void noise_is_no_detectable_difference(void **state)
{
    (void)state;
    struct dc_change change = change_of("100 104 98 101 97", "99 105 103 96");
    assert_int_equal(change.kind, DC_CHANGE_UNDETECTABLE);
    assert_near(change.margin, 6.02620738, 1e-7);
    assert_near(change.low, -0.0519343480, 1e-9);
    assert_near(change.high, 0.0689095429, 1e-9);
}

static void only_two_deterministic_sides_are_exact(void **state)
{
    (void)state;
    struct dc_change change = change_of("9007199254740993 9007199254740993 9007199254740993",
                                        "9007199254740992 9007199254740992 9007199254740992");
    assert_true(change.exact);
    assert_int_equal(change.kind, DC_CHANGE_LOWER);
    assert_near(change.difference, -1, 0);
    assert_int_equal(change_of("5 5 5", "5 5 5").kind, DC_CHANGE_IDENTICAL);

    change = change_of("100 100 100", "111 108 115 109 112 117");
    assert_false(change.exact);
    assert_near(change.low, 0.0836464830, 1e-9);
}

static void too_few_runs_give_no_interval_and_no_claim(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"100", "200 201 202"}, {"1 2 3", "50"}, {"5 5", "9 9 9"}};
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        struct dc_change change = change_of(cases[i][0], cases[i][1]);
        assert_int_equal(change.kind, DC_CHANGE_UNKNOWN);
        assert_true(isnan(change.margin) && isnan(change.low) && change.share > 0);
    }
    struct dc_series *series = add_series(made_up_dataset(), "e", DC_MUX_OFF, "1 2 3");
    series->method.is_summary = true;
    struct dc_row from = dc_describe(series), to = row_of("50 51 52");
    assert_int_equal(dc_change_of_count(test_pool(), &from, &to).kind, DC_CHANGE_UNKNOWN);
}

static void a_reference_at_or_near_zero_bounds_no_percentage(void **state)
{
    (void)state;
    struct dc_change change = change_of("0 0 0", "4 4 4");
    assert_int_equal(change.kind, DC_CHANGE_HIGHER);
    assert_true(isnan(change.share) && isnan(change.low));
    change = change_of("0 0 3 0", "50 52 51 53");
    assert_near(change.margin, 2.43436802, 1e-7);
    assert_true(isnan(change.low) && isnan(change.high));
}

static void units_of_time_are_converted_and_others_refused(void **state)
{
    (void)state;
    struct dc_series *ours = add_series(made_up_dataset(), "e", DC_MUX_OFF, "1000000 3000000");
    struct dc_series *perfs = add_series(made_up_dataset(), "e", DC_MUX_OFF, "2 4");
    ours->method.unit = "ns";
    perfs->method.unit = "msec";
    struct dc_row from = dc_describe(ours), to = dc_describe(perfs);
    assert_near(dc_change_of_count(test_pool(), &from, &to).share, 0.5, 1e-12);
    perfs->method.unit = "Joules";
    assert_int_equal(dc_change_of_count(test_pool(), &from, &to).kind, DC_CHANGE_NOT_COMPARABLE);
}

static void a_row_without_a_whole_count_is_not_comparable(void **state)
{
    (void)state;
    assert_int_equal(change_of("1 2 3", "- - -").kind, DC_CHANGE_NOT_COMPARABLE);
    struct dc_row partial = row_of("1 2 3"), whole = row_of("1 2 3");
    partial.status = DC_STATUS_PARTIAL;
    assert_true(isnan(dc_change_of_count(test_pool(), &partial, &whole).difference));
}

static void errors_are_compared_across_turn_lengths(void **state)
{
    (void)state;
    struct dc_dataset *a = made_up_dataset(), *b = made_up_dataset();
    add_keyed_series(a, (struct dc_key){.event = "e", .mux = DC_MUX_SHUFFLED, .slice_ns = 4000},
                     "110/100 88/100 108/100 90/100");
    add_keyed_series(b, (struct dc_key){.event = "e", .mux = DC_MUX_SHUFFLED, .slice_ns = 1000},
                     "102/100 99/100 97/100 102/100");
    struct dc_comparison comparison = compared(a, b);
    assert_int_equal(comparison.lines.len, 1);
    assert_int_equal(comparison.lines.at->key.slice_ns, 0);
    assert_string_equal(comparison.differences.at->what, "slice");
    const struct dc_row **rows = comparison.lines.at->rows;
    struct dc_change change = dc_change_of_error(rows[0], rows[1]);
    assert_near(change.difference, -0.08, 1e-12);
    assert_near(change.margin, 0.0244391393, 1e-9);
}

static void a_side_with_several_turn_lengths_pairs_only_equal_ones(void **state)
{
    (void)state;
    struct dc_dataset *a = made_up_dataset(), *b = made_up_dataset();
    struct dc_key key = {.event = "e", .mux = DC_MUX_SHUFFLED, .slice_ns = 4000};
    add_keyed_series(a, key, "1");
    key.slice_ns = 1000;
    add_keyed_series(a, key, "2");
    add_keyed_series(b, key, "3");
    struct dc_comparison comparison = compared(a, b);
    assert_int_equal(comparison.lines.len, 2);
    assert_null(comparison.lines.at[0].rows[1]);
    assert_near(comparison.lines.at[1].rows[0]->mean, 2, 0);
}

static void privileges_and_modes_never_pair(void **state)
{
    (void)state;
    struct dc_dataset *a = made_up_dataset(), *b = made_up_dataset();
    add_series(a, "e", DC_MUX_OFF, "1 2");
    add_series(b, "e:u", DC_MUX_OFF, "1 2");
    add_series(b, "e", DC_MUX_KERNEL, "1 2");
    struct dc_comparison comparison = compared(a, b);
    assert_int_equal(comparison.lines.len, 3);
    /* One for having nothing in common, one for the privileges and one for the modes. */
    assert_int_equal(count_of(&comparison, DC_CODE_NOT_PAIRED), 3);
}

static void names_may_differ_only_where_each_side_has_one_workload(void **state)
{
    (void)state;
    struct dc_dataset *a = made_up_dataset(), *b = made_up_dataset();
    add_keyed_series(a, (struct dc_key){.event = "e", .workload = "old"}, "1 2");
    add_keyed_series(b, (struct dc_key){.event = "e", .workload = "new"}, "1 2");
    struct dc_comparison comparison = compared(a, b);
    assert_int_equal(comparison.lines.len, 1);
    assert_string_equal(comparison.lines.at->key.workload, "old vs new");
    assert_int_equal(count_of(&comparison, DC_CODE_WORKLOAD_RENAMED), 1);
    add_keyed_series(b, (struct dc_key){.event = "e", .workload = "other"}, "1 2");
    assert_int_equal(compared(a, b).lines.len, 3);
}

static void differences_of_machine_and_controls_are_listed(void **state)
{
    (void)state;
    struct dc_dataset *a = made_up_dataset(), *b = made_up_dataset();
    add_series(a, "e", DC_MUX_OFF, "1 2")->method.controls = "none";
    add_series(b, "e", DC_MUX_OFF, "1 2")->method.controls = "no-aslr";
    dc_append(a->pool, &a->machine, {"arch", "x86_64"});
    dc_append(a->pool, &a->machine, {"cpu", "one"});
    assert_false(compared(a, b).other_machine);
    dc_append(b->pool, &b->machine, {"arch", "x86_64"});
    dc_append(b->pool, &b->machine, {"cpu", "two"});
    struct dc_comparison comparison = compared(a, b);
    assert_true(comparison.other_machine);
    assert_int_equal(comparison.differences.len, 2);
    assert_string_equal(lines_of(&comparison.differences.at[0].values), "one\ntwo");
    assert_string_equal(lines_of(&comparison.differences.at[1].values), "none\nno-aslr");
}

static void a_sides_finding_has_its_label_and_a_shared_one_has_both(void **state)
{
    (void)state;
    struct dc_dataset *a = made_up_dataset(), *b = made_up_dataset();
    add_series(a, "e", DC_MUX_OFF, "0 0 0");
    add_series(b, "e", DC_MUX_OFF, "0 0 0");
    dc_finding_add(b->pool, &b->findings, DC_CODE_COUNTERS_LOST, "Lost.", NULL);
    struct dc_comparison comparison = compared(a, b);
    struct dc_findings findings = dc_comparison_findings(test_pool(), &comparison);
    assert_string_equal(dc_findings_find(&findings, DC_CODE_COUNTERS_LOST)->text, "B: Lost.");
    assert_contains(dc_findings_find(&findings, DC_CODE_ALWAYS_ZERO)->text, "A and B: e: ");
    assert_int_equal(count_of(&comparison, DC_CODE_ALWAYS_ZERO), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_has_welchs_interval),
        cmocka_unit_test(a_negative_reference_keeps_the_signs_meaning),
        cmocka_unit_test(noise_is_no_detectable_difference),
        cmocka_unit_test(only_two_deterministic_sides_are_exact),
        cmocka_unit_test(too_few_runs_give_no_interval_and_no_claim),
        cmocka_unit_test(a_reference_at_or_near_zero_bounds_no_percentage),
        cmocka_unit_test(units_of_time_are_converted_and_others_refused),
        cmocka_unit_test(a_row_without_a_whole_count_is_not_comparable),
        cmocka_unit_test(errors_are_compared_across_turn_lengths),
        cmocka_unit_test(a_side_with_several_turn_lengths_pairs_only_equal_ones),
        cmocka_unit_test(privileges_and_modes_never_pair),
        cmocka_unit_test(a_sides_finding_has_its_label_and_a_shared_one_has_both),
        cmocka_unit_test(names_may_differ_only_where_each_side_has_one_workload),
        cmocka_unit_test(differences_of_machine_and_controls_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
