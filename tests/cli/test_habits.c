/* What users of perf stat and hyperfine type. */
#include "support/support.h"

static void perfs_options_work(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report =
        shell_json("detcount stat --repeat=3 --all-user --event page-faults -Bji --mux off false");
    assert_int_equal(json_array_size(field(report, "rows")), 1);
    find_row(report, "event=page-faults privilege=user runs=3");
    const char *csv = shell_ok("detcount stat -r1 -x, -e page-faults:u true -x --repeat").out;
    assert_true(dc_starts_with(csv, "workload,"));
    assert_contains(csv, "\ntrue -x --repeat,");
    assert_int_equal(shell("detcount stat -x ';' true").status, 2);
}

static void hyperfines_options_work(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *text =
        shell_ok("detcount run -N -r1 -e page-faults:u --mux off -P n 9 10 -L m a,b --command-name "
                 "named --export-json a.json --export-markdown a.md true {n}{m}")
            .out;
    assert_contains(text, "n=10, m=b");
    assert_contains(read_file("a.md"), "| n=9, m=a ");
    json_t *report = parse_json(read_file("a.json"));
    assert_int_equal(json_array_size(field(report, "rows")), 4);
    find_row(report, "workload=named");
    assert_int_equal(shell("detcount run --export-csv x --save x true").status, 2);
    assert_int_equal(shell("detcount run -P n 2 1 true {n}").status, 2);
    assert_int_equal(shell("detcount run -P n 1").status, 2);
}

/* With --help, nothing runs. */
static void none_of_their_options_is_unknown(const char *help)
{
    const char *found = shell_ok("%s 2>&1 | grep -oE '^ {4,8}(-[A-Za-z]\\b|-[A-Za-z], --[a-z-]+|"
                                 "--[a-z-]+)' | tr -d '\\n' | tr ' ' ,",
                                 help)
                            .out;
    dc_strings options = dc_split(test_pool(), found, ',');
    size_t tried = 0;
    dc_each (option, &options) {
        if (!**option)
            continue;
        assert_lacks(shell("detcount run %s --help", *option).err, "unknown option");
        tried++;
    }
    assert_true(tried > 20);
}

static void every_option_of_perf_stat_gets_an_answer(void **state)
{
    (void)state;
    need_program("perf");
    none_of_their_options_is_unknown("perf stat -h");
}

static void every_option_of_hyperfine_gets_an_answer(void **state)
{
    (void)state;
    need_program("hyperfine");
    none_of_their_options_is_unknown("hyperfine --help");
}

static void our_abbreviations_come_first(void **state)
{
    (void)state;
    shell_ok("detcount run --all --exp a=1 --help");
    assert_fails(shell("detcount run --repaet 3 true"), 2, "--repeat");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perfs_options_work),
        cmocka_unit_test(hyperfines_options_work),
        cmocka_unit_test(every_option_of_perf_stat_gets_an_answer),
        cmocka_unit_test(every_option_of_hyperfine_gets_an_answer),
        cmocka_unit_test(our_abbreviations_come_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
