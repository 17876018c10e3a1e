/* --derive through `run` and `report`. */
#include "support/support.h"

#define RUN "detcount run --mux off -r10 --format json "
/* It touches another number of pages in each run, so only counts of one run cancel. */
#define RESTLESS " -- sh -c 'echo >>tally; exec touch-pages $(wc -c <tally)00'"

static void a_difference_is_taken_run_by_run(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(RUN "--privilege user -e page-faults,minor-faults,major-faults "
                                    "--derive 'rest = page-faults - major-faults' "
                                    "--derive 'share = rest / minor-faults' --save runs" RESTLESS);
    assert_string_equal(text_at(find_row(report, "event=rest"), "verdict"), "variable");
    json_t *share = find_row(report, "event=share source=derived runs=10");
    assert_near(number_at(share, "mean"), 1, 0.02);
    assert_true(number_at(share, "cv") < 0.02);
    json_t *again = shell_json("detcount report runs --format json");
    assert_true(json_equal(share, find_row(again, "event=share")));
}

static void the_report_says_whether_subtracting_helped(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *notes =
        notes_of(shell_json(RUN "--privilege user -e page-faults,minor-faults,alignment-faults "
                                "--derive 'better = page-faults - minor-faults' "
                                "--derive 'worse = alignment-faults - page-faults'" RESTLESS));
    assert_contains(notes, "better:u: subtracting minor-faults:u narrowed the spread");
    assert_contains(notes, "worse:u: subtracting page-faults:u widened the spread");
}

static void operands_share_a_pass(void **state)
{
    (void)state;
    need_event("mem:0x10000000/8:w:u");
    /* More variables than there are debug registers on x86, and the operands far apart. */
    dc_strings events = {0};
    for (int i = 0; i < 8; i++)
        dc_append(test_pool(), &events, dc_format(test_pool(), "mem:0x100000%02x/8:w:u", 8 * i));
    json_t *report = shell_json(RUN "-e %s --derive 'gap = %s - %s' -- store-loop 10",
                                dc_join(test_pool(), &events, ","), events.at[7], events.at[0]);
    find_row(report, "event=gap runs=10 mean=70 verdict=deterministic");
}

static void privileges_can_be_set_against_each_other(void **state)
{
    (void)state;
    need_event("page-faults:k");
    static const char *const wholes[] = {"page-faults", "page-faults:uk"};
    for (size_t i = 0; i < DC_LENGTH(wholes); i++) {
        json_t *report = shell_json(RUN "-e %s,page-faults:u,page-faults:k "
                                        "--derive 'rest = %s - page-faults:u'" RESTLESS,
                                    wholes[i], wholes[i]);
        assert_near(number_at(find_row(report, "event=rest runs=10"), "mean"),
                    number_at(find_row(report, "event=page-faults privilege=kernel"), "mean"), 0);
    }
}

static void a_hopeless_formula_is_refused_before_any_run(void **state)
{
    (void)state;
    need_event("page-faults:u");
    static const char *const cases[][2] = {
        {"-e page-faults --derive 'x = page-faults - cycles'", "not measured"},
        {"-e page-faults:u --derive 'x = page-faults:u - page-faults:k'", "at that privilege"},
        {"-e page-faults,cs --derive 'cs = page-faults - cs'", "has that name already"},
        {"--set a=page-faults --set b=cs --derive 'x = page-faults / cs'", "in one run"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_fails(shell(RUN "%s --save refused -- touch ran", cases[i][0]), 2, cases[i][1]);
    shell_ok("test ! -e ran && test ! -e refused");
}

static void expect_takes_the_whole_name_of_a_formula(void **state)
{
    (void)state;
    need_event("page-faults:u");
#define DIFF RUN "-e page-faults:u,minor-faults:u --derive 'diff = page-faults - minor-faults' "
    assert_fails(shell(DIFF "--expect d=5 -- true"), 2, "--expect");
    json_t *row = find_row(shell_json(DIFF "--expect diff=5 -- true"), "event=diff");
    assert_near(number_at(row, "overcount"), number_at(row, "mean") - 5, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_difference_is_taken_run_by_run),
        cmocka_unit_test(the_report_says_whether_subtracting_helped),
        cmocka_unit_test(expect_takes_the_whole_name_of_a_formula),
        cmocka_unit_test(operands_share_a_pass),
        cmocka_unit_test(privileges_can_be_set_against_each_other),
        cmocka_unit_test(a_hopeless_formula_is_refused_before_any_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
