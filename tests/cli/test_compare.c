#include "support/support.h"

static int write_readings(void **unused)
{
    (void)unused;
    write_file("a.csv", "run,event,mux,raw,enabled,running,truth\n"
                        "1,exact,off,500,9,9,\n2,exact,off,500,9,9,\n3,exact,off,500,9,9,\n"
                        "1,noisy,off,90,9,9,\n2,noisy,off,100,9,9,\n3,noisy,off,110,9,9,\n"
                        "1,tamed,off,70,9,9,\n2,tamed,off,71,9,9,\n3,tamed,off,72,9,9,\n"
                        "1,gone,off,5,9,9,\n"
                        "4,exact,kernel,275,8,4,500\n5,exact,kernel,274,8,4,500\n");
    write_file("b.csv", "run,event,mux,raw,enabled,running,truth\n"
                        "1,exact,off,501,9,9,\n2,exact,off,501,9,9,\n3,exact,off,501,9,9,\n"
                        "1,noisy,off,92,9,9,\n2,noisy,off,102,9,9,\n3,noisy,off,112,9,9,\n"
                        "1,tamed,off,35,9,9,\n2,tamed,off,35,9,9,\n3,tamed,off,35,9,9,\n"
                        "1,gone:u,off,5,9,9,\n"
                        "4,exact,kernel,255,8,4,500\n5,exact,kernel,254,8,4,500\n");
    return 0;
}

static void each_change_is_told_in_words(void **state)
{
    (void)state;
    const char *text = shell_ok("detcount compare old=a.csv new=b.csv").out;
    assert_contains(text, "higher: exactly +1 (+0.20%)");
    assert_contains(text, "no detectable difference (");
    assert_contains(text, "lower: -50.7% (");
    assert_contains(text, "variable (3 runs, cv 1.4%)  deterministic (3 runs)");
    assert_contains(text, "lower: -8.0 points");
    assert_contains(text, "Only on one side");
    assert_contains(text, "different privileges");
}

static void json_has_a_row_for_each_event_and_file(void **state)
{
    (void)state;
    json_t *document = shell_json("detcount compare old=a.csv new=b.csv --format json");
    assert_string_equal(text_at(document, "format"), "detcount-compare");
    assert_int_equal(json_array_size(field(document, "files")), 2);
    assert_null(field(find_row(document, "event=noisy file=old finding=reference"), "change"));
    json_t *noisy = find_row(document, "event=noisy file=new finding=no-detectable-difference");
    /* t(4) x sqrt(100/3 + 100/3) */
    assert_near(number_at(noisy, "difference_high"), 2 + 2.776445105 * 8.164965809, 1e-6);
    assert_near(number_at(noisy, "change"), 0.02, 1e-12);
    json_t *rotated = find_row(document, "event=exact mux=kernel file=new");
    assert_near(number_at(rotated, "error.difference"), -0.08, 1e-12);
    assert_null(field(find_row(document, "event=gone privilege=all finding=missing"), "mean"));
    assert_null(field(find_row(document, "privilege=user finding=no-reference"), "change"));
}

static void a_pivot_puts_the_files_across(void **state)
{
    (void)state;
    const char *csv =
        shell_ok("detcount compare zen=a.csv xeon=b.csv --pivot file --format csv").out;
    assert_contains(csv, "mean[zen],mean[xeon]");
    assert_contains(csv, "noisy,all,off,100,102");
}

static void labels_and_paths_may_hold_equals_signs(void **state)
{
    (void)state;
    json_t *document = shell_json("cp b.csv n=4.csv && "
                                  "detcount compare a.csv a.csv n=4.csv x=1=n=4.csv --format json");
    assert_near(number_at(find_row(document, "event=exact mux=off finding=identical"), "mean"), 500,
                0);
    const char *const labels[] = {"a.csv", "a.csv #2", "n=4.csv", "x=1"};
    for (size_t i = 0; i < DC_LENGTH(labels); i++)
        assert_string_equal(text_at(json_array_get(field(document, "files"), i), "file"),
                            labels[i]);
}

static void single_runs_make_no_claim_until_they_are_pooled(void **state)
{
    (void)state;
    shell_ok("for n in 100 101 200 202; do echo \"$n,,cycles,1000,100.00,,\" >$n.txt; done");
    assert_contains(shell_ok("detcount compare 100.txt 200.txt").out,
                    "no claim (+100%, no interval)");
    json_t *document =
        shell_json("detcount compare a=100.txt b=200.txt a=101.txt b=202.txt --format json");
    assert_near(number_at(find_row(document, "file=b runs=2 finding=higher"), "change"), 1, 1e-12);
}

static void bad_operands_are_named(void **state)
{
    (void)state;
    assert_fails(shell("detcount compare a.csv"), 2, "two or more");
    assert_fails(shell("detcount compare x=a.csv x=b.csv"), 2, "two or more");
    assert_fails(shell("detcount compare a.csv new=nowhere.csv"), 2, "nowhere.csv");
    assert_fails(shell("detcount compare a.csv =b.csv"), 2, "LABEL=FILE");
    assert_fails(shell("detcount compare a.csv new=b.csv --derive 'x = exact - gone:uk'"), 2,
                 "new: can't derive x");
    assert_fails(shell("detcount compare a.csv new=b.csv -o b.csv"), 2, "would replace");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_is_told_in_words),
        cmocka_unit_test(json_has_a_row_for_each_event_and_file),
        cmocka_unit_test(a_pivot_puts_the_files_across),
        cmocka_unit_test(labels_and_paths_may_hold_equals_signs),
        cmocka_unit_test(single_runs_make_no_claim_until_they_are_pooled),
        cmocka_unit_test(bad_operands_are_named),
    };
    return cmocka_run_group_tests(tests, write_readings, NULL);
}
