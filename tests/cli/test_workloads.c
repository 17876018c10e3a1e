/* The counts that experiments/workloads/README.md promises. */
#include "support/support.h"
#include "workloads/known.h"

static double exact_count(const char *event, const char *workload)
{
    json_t *report =
        shell_json("detcount run --format json -r 5 --mux off -e %s -- %s", event, workload);
    return number_at(find_row(report, "verdict=deterministic"), "mean");
}

static void assert_adds(const char *event, const char *less, const char *more, double count)
{
    assert_near(exact_count(event, more) - exact_count(event, less), count, 0);
}

static void page_faults_are_known(void **state)
{
    (void)state;
    const char *event = "page-faults:u";
    need_event(event);
    assert_adds(event, "touch-pages 0", "touch-pages 2000", 2000);
    assert_adds(event, "steady-load 0", "steady-load 3", 300);
    assert_adds(event, "phased-load 0 0", "phased-load 1 3", 300);
    assert_adds(event, "four-functions 0", "four-functions 100", 400);
}

static void system_calls_are_known(void **state)
{
    (void)state;
    const char *event = "syscalls:sys_enter_getppid --privilege all";
    need_event("syscalls:sys_enter_getppid");
    assert_near(exact_count(event, "fork-tree 25"), FORK_TREE_TASKS * 25, 0);
    assert_near(exact_count(event, "phased-load 1 3"), 300, 0);
}

static void stores_are_known(void **state)
{
    (void)state;
    for (int i = 0; i < STORE_LOOP_VARIABLES; i++) {
        const char *event = dc_format(test_pool(), "mem:%#x/8:w:u", STORE_LOOP_ADDRESS + 8 * i);
        need_event(event);
        assert_near(exact_count(event, "store-loop 10"), (i + 1) * 10, 0);
    }
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    assert_fails(shell("touch-pages"), 2, "usage: touch-pages PAGES");
    assert_fails(shell("steady-load 1s"), 2, "usage");
    assert_fails(shell("phased-load 1"), 2, "usage");
    assert_fails(shell("store-loop 99999999999999999999"), 2, "usage");
    assert_fails(shell("touch-pages 999999999999"), 1, "not enough memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(page_faults_are_known),
        cmocka_unit_test(system_calls_are_known),
        cmocka_unit_test(stores_are_known),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
