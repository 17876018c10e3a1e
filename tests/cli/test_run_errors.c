/* Bad input and bad luck: each has its cause, remedy and exit status. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/support.h"

#define RUN "detcount run -e page-faults:u --mux off -r 2 "

/* As a container's default filter does. */
static int exec_without_perf_event(char **argv)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {DC_LENGTH(code), code};
    if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
        !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        execvp(argv[0], argv);
    return 127;
}

static void bad_usage_exits_2_with_the_remedy(void **state)
{
    (void)state;
    const struct dc_pair cases[] = {
        {"run -e page-fault -- true", "Did you mean 'page-faults'?"},
        {"run --rns 3 -- true", "Did you mean '--runs'?"},
        {"rn", "Did you mean 'run'?"},
        {"run --mux shufled -- true", "shuffled"},
        {"run -e page-faults", "no command to measure"},
        {"run -r", "needs a value"},
        {"run -r 0 -- true", "from 1 to"},
        {"run -r 99999999999999999999 -- true", "from 1 to"},
        {"run --timeout 5 -- true", "its unit"},
        {"run --counters 0 -- true", "--counters"},
        {"run --shard 3/2 -- true", "I from 1 to N"},
        {"run --resume -- true", "--save"},
        {"run --show-intervals -- true", "-I TIME"},
        {"run --per-socket -- true", "-a"},
        {"run -e '{cs,faults' -- true", "{"},
        {"run -e cs --input nowhere -- true", "nowhere"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_fails(shell("detcount %s", cases[i].name), 2, cases[i].value);
}

static void a_program_that_cannot_start_is_named(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(RUN "-- no-such-program"), 1, "program not found");
    assert_fails(shell(RUN "-- 'ls -l'"), 1, "No shell is involved");
    assert_fails(shell("echo true >plain; " RUN "-- ./plain"), 1, "chmod +x");
    assert_fails(shell("chmod +x plain; " RUN "-- ./plain"), 1, "#! line");
}

static void a_failed_workload_ends_the_experiment(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(RUN "-- sh -c 'exit 7'"), 1, "exited with status 7");
    assert_fails(shell(RUN "-- sh -c 'kill -9 $$'"), 1, "killed by signal 9");
    assert_fails(shell(RUN "--timeout 50ms -- sleep 60"), 1, "timed out after 50ms");
    assert_fails(shell(RUN "--prepare false -- true"), 1, "--prepare command");
}

static void ignored_failures_count_unless_they_were_killed(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *row = find_row(shell_json(RUN "--ignore-failure -w 0 -r 3 --format json -- "
                                          "sh -c 'mkdir once && kill -9 $$; exit 3'"),
                           "mux=off");
    assert_near(number_at(row, "runs"), 2, 0);
    assert_near(number_at(row, "failed"), 1, 0);
    assert_fails(shell(RUN "--ignore-failure -- sh -c 'kill -9 $$'"), 1, "every run was killed");
}

static void an_unwritable_file_is_found_before_measuring(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(RUN "--save no/file -- touch ran"), 1, "can't write no/file");
    assert_fails(shell(RUN "-o no/file -- touch ran"), 1, "can't write no/file");
    assert_fails(shell("echo mine >kept; " RUN "--save kept -- touch ran"), 2, "--force");
    assert_fails(shell(RUN "--save kept --force -o kept -- touch ran"), 2, "would replace");
    assert_fails(shell(RUN "--save kept --force -- false"), 1, "status 1");
    assert_string_equal(shell_ok("test ! -e ran && cat kept").out, "mine\n");
}

static void events_that_cannot_count_do_not_stop_the_others(void **state)
{
    (void)state;
    need_event("page-faults:u");
    /* No kernel has this software event. */
    const char *absent = "software/config=999/u";
    assert_fails(shell("detcount run -e %s -- true", absent), 4, "none of the events");
    struct outcome outcome = shell_ok(RUN "-e %s --format json -- true", absent);
    assert_contains(outcome.err, "not counted");
    json_t *row = find_row(parse_json(outcome.out), "status=not-supported");
    assert_null(field(row, "mean"));
    assert_null(field(row, "verdict"));
}

static void a_seccomp_ban_is_named(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *self = source_path("/proc/self/exe");
    assert_fails(shell("'%s' " RUN "-- true", self), 4, "seccomp");
    assert_fails(shell("'%s' detcount run -- true", self), 4, "seccomp");
}

static void work_that_escapes_the_count_gets_a_warning(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_contains(shell_ok(RUN "-- sh -c 'sleep 60 &'").err, "detcount: invalid: ");
    assert_contains(shell_ok("cp /bin/true own; chmod u+s own; " RUN "-- ./own").err, "set-uid");
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return exec_without_perf_event(argv + 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_usage_exits_2_with_the_remedy),
        cmocka_unit_test(a_program_that_cannot_start_is_named),
        cmocka_unit_test(a_failed_workload_ends_the_experiment),
        cmocka_unit_test(ignored_failures_count_unless_they_were_killed),
        cmocka_unit_test(an_unwritable_file_is_found_before_measuring),
        cmocka_unit_test(events_that_cannot_count_do_not_stop_the_others),
        cmocka_unit_test(a_seccomp_ban_is_named),
        cmocka_unit_test(work_that_escapes_the_count_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
