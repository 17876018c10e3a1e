#include <glob.h>

#include "support/support.h"

static const char quick[] = "events: page-faults:u\nruns: 1\nwarmup: 0\nmux: off\n";

static json_t *run_file(const char *rest, const char *flags)
{
    need_event("page-faults:u");
    write_file("x.yaml", dc_format(test_pool(), "%s%s", quick, rest));
    return shell_json("detcount run -f x.yaml --format json %s", flags);
}

static void commands_split_as_in_a_shell(void **state)
{
    (void)state;
    write_file("args", "to=$1; shift; printf '<%s>' \"$@\" >\"$to\"");
    run_file("workloads:\n"
             "  - sh args line 'a  b' \"c\\\"\\d\" e\\ f '' x'|'y\n"
             "  - [sh, args, list, a | b, off, 010, '']\n",
             "");
    assert_string_equal(read_file("line"), "<a  b><c\"\\d><e f><><x|y>");
    assert_string_equal(read_file("list"), "<a | b><off><010><>");
}

static void workloads_have_names_and_options_of_their_own(void **state)
{
    (void)state;
    const char *file = "workloads:\n"
                       "  plain: touch-pages 1\n"
                       "  more: &more {command: touch-pages 2, runs: 3}\n"
                       "  other: {<<: *more, events: [minor-faults:u]}\n";
    json_t *report = run_file(file, "");
    assert_int_equal(json_array_size(field(report, "rows")), 3);
    assert_near(number_at(find_row(report, "workload=plain"), "runs"), 1, 0);
    assert_near(number_at(find_row(report, "workload=other event=minor-faults"), "runs"), 3, 0);
    assert_near(number_at(find_row(run_file(file, "-r 2"), "workload=more"), "runs"), 2, 0);
}

static void mappings_give_sets_formulas_and_parameters(void **state)
{
    (void)state;
    json_t *report = run_file("set: {pair: [minor-faults:u, major-faults:u]}\n"
                              "derive: {gap: minor-faults - major-faults}\n"
                              "parameters: {n: [0, 50]}\n"
                              "workloads: touch-pages {n}\n",
                              "--pivot n");
    json_t *gap = find_row(report, "event=gap");
    assert_near(number_at(gap, "mean[50]") - number_at(gap, "mean[0]"), 50, 0);
}

static void a_workload_can_turn_a_flag_off(void **state)
{
    (void)state;
    run_file("ignore-failure: yes\nworkloads:\n"
             "  - false\n  - {command: 'true', ignore-failure: false}\n",
             "");
    write_file("x.yaml", dc_format(test_pool(), "%signore-failure: yes\nworkloads:\n%s", quick,
                                   "  - {command: 'false', ignore-failure: false}\n"));
    assert_int_equal(shell("detcount run -f x.yaml").status, 1);
}

static void paths_are_relative_to_the_file(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("mkdir sub && echo words >sub/in");
    write_file("sub/x.yaml", dc_format(test_pool(), "%sinput: in\noutput: report\n%s", quick,
                                       "workloads: [tee copy]\n"));
    shell_ok("detcount run -f sub/x.yaml");
    assert_string_equal(read_file("sub/copy"), "words\n");
    assert_contains(read_file("sub/report"), "page-faults");
}

static void files_read_alike_however_they_were_saved(void **state)
{
    (void)state;
    need_event("page-faults:u");
    write_file("x.yaml", dc_format(test_pool(), "# é\n%s\t\nworkloads:\n  named: true\n", quick));
    const char *plan = shell_ok("detcount run --dry-run --seed 1 -f - <x.yaml").out;
    assert_contains(plan, "named");
    static const char *const savers[] = {
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "{ printf '\\357\\273\\277'; cat; }",
        "iconv -f UTF-8 -t UTF-16",
        "iconv -f UTF-8 -t UTF-16BE",
        "iconv -f UTF-8 -t LATIN1",
    };
    for (size_t i = 0; i < DC_LENGTH(savers); i++)
        assert_string_equal(
            shell_ok("%s <x.yaml | detcount run --dry-run --seed 1 -f -", savers[i]).out, plan);
}

static void a_mistake_names_its_line_and_remedy(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"mux: off\nrusn: 3", "x.yaml:2: unknown key 'rusn'", "Did you mean 'runs'?"},
        {"r: 3", "x.yaml:1", "Did you mean 'runs'?"},
        {"workload: [true]", "x.yaml:1", "Did you mean 'workloads'?"},
        {"command: true", "x.yaml:1", "under 'workloads'"},
        {"runs: 3\n\nruns: 4", "x.yaml:3: duplicate key 'runs'", "x.yaml:1"},
        {"runs: [1, 2]", "x.yaml:1: runs", "not a list"},
        {"runs:", "x.yaml:1: runs", "not nothing"},
        {"workloads: [true]\nruns: many", "x.yaml:2: runs", "whole number"},
        {"show-output: maybe", "x.yaml:1", "true or false"},
        {"runs: {n}", "x.yaml:1", "Put it in quotes: \"{n}\""},
        {"events:\n  - {a,b}", "x.yaml:2", "Put it in quotes: \"{a,b}\""},
        {"events: *faults", "x.yaml:1", "quotes"},
        {"workloads:\n  - {program} 1", "x.yaml:2", "quotes"},
        {"workloads:\n\t- true", "x.yaml:2", "not tabs"},
        {"workloads:\n\xc2\xa0\xc2\xa0- true", "x.yaml:2", "no-break space"},
        {"workloads:\n\xc2\xa0\xc2\xa0one: true", "x.yaml:2", "no-break space"},
        {"workloads:\n  - ls | wc", "x.yaml:2", "sh -c"},
        {"workloads:\n  - ls >x", "x.yaml:2", "sh -c"},
        {"workloads:\n  - |\n    ls\n    ls", "x.yaml:2", "sh -c"},
        {"workloads:\n  - A=1 ls", "x.yaml:2", "'env'"},
        {"workloads:\n  - echo 'a", "x.yaml:2", "never closed"},
        {"workloads:\n  - sh -c “ls”", "x.yaml:2", "curly quote"},
        {"workloads:\n  - name: a", "x.yaml:2", "no command"},
        {"mux: off\nname: \"open\nruns: 1", "x.yaml:2", "quotes"},
        {"mux: off\nname: a: b", "x.yaml:2", "quotes"},
        {"mux: off\nname: caf\xe9", "x.yaml:2", "UTF-8"},
        {"name: \"a\\0b\"", "x.yaml:1", "NUL"},
        {"mux: off\nprepare: \"grep \\d\"", "x.yaml:2", "backslash"},
        {"mux: off\nprepare: \"a\n  C:\\Users\"\nruns: 1", "x.yaml:3", "backslash"},
        {"parameters: [1]", "x.yaml:1", "NAME: [A, B]"},
        {"runs: 1\n---\nruns: 2", "x.yaml:2", "one experiment"},
        {"# nothing", "x.yaml:1", "empty"},
        {"events: &self [*self]", "x.yaml:1", "no anchor"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        write_file("x.yaml", cases[i][0]);
        struct outcome outcome = shell("detcount run -f x.yaml");
        assert_fails(outcome, 2, cases[i][1]);
        assert_contains(outcome.err, cases[i][2]);
    }
}

static void huge_files_are_refused(void **state)
{
    (void)state;
    assert_fails(shell("yes '# more' | detcount run -f -"), 2, "limit of 1 MiB");
    assert_fails(shell("yes [ | head -n 100000 | detcount run -f -"), 2, "nested too deeply");
    assert_fails(shell("seq -f 'k%%g: 1' 5000 | detcount run -f -"), 2, "1,000 keys");
    assert_fails(shell("{ echo 'a0: &a0 x'; for i in $(seq 60); do p=$((i - 1)); "
                       "echo \"a$i: &a$i [*a$p, *a$p]\"; done; } | detcount run -f -"),
                 2, "aliases");
}

static void every_shipped_experiment_plans_and_is_documented(void **state)
{
    (void)state;
    need_event("page-faults:u");
    glob_t files;
    assert_int_equal(
        glob(dc_format(test_pool(), "%s/*.yaml", source_path("experiments")), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        struct outcome plan = shell("detcount run --dry-run -f '%s'", path);
        /* Counting whole CPUs takes a permission that most users lack, and metrics take a PMU. */
        if (plan.status != 4 || shell("grep -Eq '^(all-cpus|metrics):' '%s'", path).status)
            assert_fails(plan, 0, "");
        shell_ok("grep -qF \"$(basename '%s')\" '%s'", path, source_path("docs/experiments.md"));
    }
    globfree(&files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_split_as_in_a_shell),
        cmocka_unit_test(workloads_have_names_and_options_of_their_own),
        cmocka_unit_test(mappings_give_sets_formulas_and_parameters),
        cmocka_unit_test(a_workload_can_turn_a_flag_off),
        cmocka_unit_test(paths_are_relative_to_the_file),
        cmocka_unit_test(files_read_alike_however_they_were_saved),
        cmocka_unit_test(a_mistake_names_its_line_and_remedy),
        cmocka_unit_test(huge_files_are_refused),
        cmocka_unit_test(every_shipped_experiment_plans_and_is_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
