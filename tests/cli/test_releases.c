/* Files of every release open in every later one. */
#include "support/support.h"

static void a_result_file_of_version_1_gives_its_counts(void **state)
{
    (void)state;
    shell_ok("detcount report '%s' --format csv --columns "
             "workload,event,mux,status,runs,min,max,verdict,"
             "overcount,error.truth,error.runs | diff - '%s' >&2",
             source_path("tests/fixtures/version-1.jsonl"),
             source_path("tests/fixtures/version-1.csv"));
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
        cmocka_unit_test(an_experiment_file_of_version_1_gives_its_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
