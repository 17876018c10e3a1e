/* The limits of the watch for lost counters. tests/cli/test_processes.c has what it notices. */
#include <sys/resource.h>

#include "base/clock.h"
#include "support/support.h"
#include "workload/exec_watch.h"

static const struct dc_workload one = {.argv = (const char *const[]){"one", NULL}};
static const struct dc_workload other = {.argv = (const char *const[]){"other", NULL}};

static const struct dc_machine *this_machine(void)
{
    need_event("page-faults:u");
    return dc_machine_read(test_pool(), "");
}

/* Its CPUs are all the first of this one. */
static const struct dc_machine *machine_with(size_t cpus)
{
    const struct dc_machine *real = this_machine();
    struct dc_machine *machine = dc_new(test_pool(), struct dc_machine, 1);
    while (machine->cpus.len < cpus)
        dc_append(test_pool(), &machine->cpus, real->cpus.at[0]);
    return machine;
}

/* Gives how many rings watched it. */
static size_t pass_a_run(struct dc_exec_watch *watch, const struct dc_workload *workload,
                         const char *command, struct dc_run_outcome *outcome)
{
    dc_pollfds polled = {0};
    *outcome = (struct dc_run_outcome){.wall_ns = DC_SECOND};
    dc_exec_watch_begin(watch, workload);
    dc_exec_watch_poll(watch, test_pool(), &polled);
    if (command)
        shell_ok("%s", command);
    dc_exec_watch_end(watch, outcome);
    return polled.len;
}

static void lost_records_are_told_and_raise_no_alarm(void **state)
{
    (void)state;
    need_program("taskset");
    const struct dc_machine *machine = machine_with(1);
    struct dc_exec_watch *watch = dc_exec_watch_new(machine);
    struct dc_run_outcome outcome;
    /* A long path fills the ring in few execs. */
    const char *flood = dc_format(test_pool(),
                                  "d=$(printf '%%0250d/' $(seq 12)); mkdir -p $d; cp /bin/true $d; "
                                  "taskset -c %d sh -c \"for i in \\$(seq 100); do $d/true; done\"",
                                  machine->cpus.at->id);
    pass_a_run(watch, &one, flood, &outcome);
    assert_true(outcome.unwatched);
    assert_int_equal(outcome.lost_at_exec, 0);
    pass_a_run(watch, &one, "true", &outcome);
    assert_false(outcome.unwatched);
    dc_exec_watch_free(watch);
}

static void events_that_will_not_open_are_told(void **state)
{
    (void)state;
    const struct dc_machine *machine = this_machine();
    struct dc_run_outcome outcome;
    struct rlimit files;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &files), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, files.rlim_max}), 0);
    struct dc_exec_watch *watch = dc_exec_watch_new(machine);
    pass_a_run(watch, &one, NULL, &outcome);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &files), 0);
    assert_true(outcome.unwatched);
    dc_exec_watch_free(watch);
}

static void a_large_machine_watches_the_first_run_of_each_command(void **state)
{
    (void)state;
    for (size_t cpus = DC_MAX_WATCHED_CPUS; cpus <= DC_MAX_WATCHED_CPUS + 1; cpus++) {
        struct dc_exec_watch *watch = dc_exec_watch_new(machine_with(cpus));
        struct dc_run_outcome outcome;
        assert_int_equal(pass_a_run(watch, &one, NULL, &outcome), cpus);
        assert_int_equal(pass_a_run(watch, &one, NULL, &outcome),
                         cpus > DC_MAX_WATCHED_CPUS ? 0 : cpus);
        assert_int_equal(pass_a_run(watch, &other, NULL, &outcome), cpus);
        dc_exec_watch_free(watch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lost_records_are_told_and_raise_no_alarm),
        cmocka_unit_test(events_that_will_not_open_are_told),
        cmocka_unit_test(a_large_machine_watches_the_first_run_of_each_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
