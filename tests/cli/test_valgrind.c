/* What only valgrind:: events have: Callgrind's client requests, options and simulators. */
#include "support/support.h"

#define RUN "detcount run -r 1 -w 0 --format json "
#define INSTRUCTIONS RUN "-e valgrind::instructions -- "

/* The lines of 64 bytes in what the program's `l` and `s` walk, and in what its `m` does. */
#define LARGE (16 << 14)
#define MEDIUM (1 << 14)

static void build(void)
{
    need_program("valgrind");
    need_program("cc");
    if (shell("echo '#include <valgrind/callgrind.h>' | cc -E -").status) {
        print_message("Valgrind's headers are not installed\n");
        skip();
    }
    shell_ok("test -e requests || cc -O1 -static -o requests '%s'",
             source_path("tests/fixtures/requests.c"));
}

static double mean_of(json_t *report, const char *event)
{
    return number_at(find_row(report, dc_format(test_pool(), "event=valgrind::%s", event)), "mean");
}

static double instructions(const char *letters)
{
    return mean_of(shell_json(INSTRUCTIONS "./requests %s", letters), "instructions");
}

static void dumps_lose_nothing_in_any_process(void **state)
{
    (void)state;
    build();
    /* The margin is for the requests' own instructions, of over 3 million. */
    assert_near(instructions("BlDlAfDlDxlD"), instructions(".l.l.f.l.xl."), 200);
}

static void requests_that_drop_counts_are_refused(void **state)
{
    (void)state;
    build();
    static const struct dc_pair cases[] = {
        {"mZ", "ZERO_STATS"},
        {"mM", "ZERO_STATS"},
        {"TmT", "TOGGLE_COLLECT"},
        {"fZx", "ZERO_STATS"},
        {"EmB", "STOP_INSTRUMENTATION"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_fails(shell(INSTRUCTIONS "./requests %s", cases[i].name), 4, cases[i].value);
}

static void a_dump_does_not_pass_for_the_count_of_a_killed_child(void **state)
{
    (void)state;
    build();
    assert_fails(shell("mkfifo ready; " INSTRUCTIONS
                       "sh -c './requests Dmp >ready & read x <ready; kill -9 $!; wait'"),
                 4, "SIGKILL");
}

static void the_users_options_reach_no_process(void **state)
{
    (void)state;
    build();
    const char *command = "export HOME=$PWD VALGRIND_OPTS=%s; " INSTRUCTIONS "./requests mfmxm";
    double plain = mean_of(shell_json(command, "--dump-every-bb=00"), "instructions");
    write_file(".valgrindrc", "--toggle-collect=none\n--zero-before=exit\n");
    assert_near(mean_of(shell_json(command, "--instr-atstart=no"), "instructions"), plain, 0);
    shell_ok("rm .valgrindrc");
}

static void misses_follow_the_stated_caches(void **state)
{
    (void)state;
    build();
    /* A megabyte fits the last level and not the first, and 16 fit neither. */
    json_t *report = shell_json(RUN "-e 'valgrind::*' -- ./requests mmmss");
    const double start_up = 1500;
    assert_near(mean_of(report, "L1-dcache-load-misses"), 3 * MEDIUM, start_up);
    assert_near(mean_of(report, "LLC-load-misses"), MEDIUM, start_up);
    assert_near(mean_of(report, "L1-dcache-store-misses"), 2 * LARGE, start_up);
    assert_near(mean_of(report, "LLC-store-misses"), 2 * LARGE - MEDIUM, start_up);
    assert_near(mean_of(report, "cache-misses"), 2 * LARGE, start_up);
    assert_in_range(mean_of(report, "L1-icache-load-misses"), 1, start_up);

    json_t *alone = shell_json(RUN "-e valgrind::LLC-load-misses -- ./requests mmmss");
    assert_near(mean_of(alone, "LLC-load-misses"), mean_of(report, "LLC-load-misses"), 0);
}

static void half_of_random_branches_are_mispredicted(void **state)
{
    (void)state;
    build();
    json_t *report = shell_json(RUN "-e valgrind::branch-misses -- ./requests cl");
    assert_near(mean_of(report, "branch-misses"), 50000, 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dumps_lose_nothing_in_any_process),
        cmocka_unit_test(requests_that_drop_counts_are_refused),
        cmocka_unit_test(a_dump_does_not_pass_for_the_count_of_a_killed_child),
        cmocka_unit_test(the_users_options_reach_no_process),
        cmocka_unit_test(misses_follow_the_stated_caches),
        cmocka_unit_test(half_of_random_branches_are_mispredicted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
