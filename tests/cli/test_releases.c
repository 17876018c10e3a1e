/* Files of every release open in every later one. */
#include "support/support.h"

/* The fixtures of both versions hold the same runs. */
static void assert_counts(const char *fixture)
{
    shell_ok("detcount report '%s' --format csv --columns "
             "workload,event,mux,status,runs,min,max,verdict,"
             "overcount,error.truth,error.runs | diff - '%s' >&2",
             source_path(fixture), source_path("tests/fixtures/version-1.csv"));
}

static void a_result_file_of_version_1_gives_its_counts(void **state)
{
    (void)state;
    assert_counts("tests/fixtures/version-1.jsonl");
}

static void a_result_file_of_version_2_gives_its_counts(void **state)
{
    (void)state;
    assert_counts("tests/fixtures/version-2.jsonl");
}

/* Only a file from this machine can be resumed, so a new one is rewritten as version 1. */
static void a_result_file_of_version_1_is_resumed(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *run = "detcount run -e page-faults:u --runs 3 --mux off";
    shell_ok("%s --save new -- true", run);
    shell_ok("head -n 2 new | sed -E 's/\"version\":2/\"version\":1/; s/\"requires\":[^]]*],//; "
             "s/\"findings\":.*,(\"rows\":\\[\\{)/\"notes\":[],\"warnings\":[],\\1/; "
             "s/\"remedy\":null,//' >old");
    assert_string_equal(
        shell_ok("%s --save old --resume --format csv --columns runs -- true", run).out,
        "runs\n3\n");
    assert_string_equal(shell_ok("grep -c '\"version\":1' old; wc -l <old").out, "1\n4\n");
}

static void an_experiment_file_of_version_1_gives_its_plan(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *plan =
        shell_ok("detcount run --dry-run -f '%s'", source_path("tests/fixtures/version-1.yaml"))
            .out;
    assert_contains(plan, "18 runs");
    assert_contains(plan, "phased");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_file_of_version_1_gives_its_counts),
        cmocka_unit_test(a_result_file_of_version_2_gives_its_counts),
        cmocka_unit_test(a_result_file_of_version_1_is_resumed),
        cmocka_unit_test(an_experiment_file_of_version_1_gives_its_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
