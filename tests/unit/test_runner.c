/* The runner's rules, through the scripted back end. No test here depends on how long it takes. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/scripted.h"
#include "base/number.h"
#include "measure/session.h"
#include "support/support.h"

/* A workload that lasts until let_it_end. */
#define WAITS "read line <fifo"

static int fifo;
static struct dc_dataset *dataset;
static struct dc_error error;

static int set_up(void **state)
{
    (void)state;
    script = (struct script){0};
    dataset = dc_dataset_new();
    write_file("log", "");
    unlink(scratch_path("fifo"));
    if (mkfifo(scratch_path("fifo"), 0600))
        return -1;
    fifo = open(scratch_path("fifo"), O_RDWR | O_CLOEXEC);
    return fifo < 0 ? -1 : 0;
}

static int tear_down(void **state)
{
    (void)state;
    dc_dataset_free(dataset);
    return close(fifo);
}

static void let_it_end(void)
{
    assert_int_equal(write(fifo, "\n", 1), 1);
    script.on_serve = NULL;
}

static struct dc_configuration config_of(const char *events, const char *command)
{
    struct dc_pool *pool = test_pool();
    const char **argv = dc_new(pool, const char *, 4);
    argv[0] = "sh";
    argv[1] = "-c";
    argv[2] = command;
    struct dc_configuration config = {
        .name = "workload", .workload = {.argv = argv, .directory = scratch_folder()}, .runs = 1};
    dc_append(pool, &config.sets, {"default", events});
    dc_append(pool, &config.privileges, DC_USER);
    dc_append(pool, &config.muxes, DC_MUX_OFF);
    return config;
}

static int measure(struct dc_configuration config)
{
    struct dc_experiment *experiment = dc_new(test_pool(), struct dc_experiment, 1);
    dc_append(test_pool(), &experiment->configs, config);
    return dc_measure(experiment, dataset, &error) ? error.fault : DC_OK;
}

static const char *steps(void)
{
    return dc_join(test_pool(), &script.steps, " ");
}

static void assert_gone(pid_t pid)
{
    assert_int_equal(kill(pid, 0), -1);
    assert_int_equal(errno, ESRCH);
}

static void a_back_end_is_one_row_of_the_table(void **state)
{
    (void)state;
    struct dc_configuration config = config_of("scripted::ticks", "true");
    config.runs = 2;
    assert_int_equal(measure(config), DC_OK);
    assert_string_equal(steps(), "open attach read verify close open attach read verify close");
    const struct dc_series *series = dataset->series.at[0];
    assert_string_equal(series->method.source, "scripted");
    assert_int_equal(series->readings.len, 2);
    assert_int_equal(series->readings.at[0].value, 1000);
    assert_int_equal(series->readings.at[1].value, 1001);
}

static void an_event_that_is_refused_has_a_row_and_no_count(void **state)
{
    (void)state;
    assert_int_equal(measure(config_of("major-faults,page-faults", "true")), DC_OK);
    assert_int_equal(dataset->series.at[0]->status, DC_STATUS_NOT_SUPPORTED);
    assert_int_equal(dataset->series.at[0]->readings.len, 0);
    assert_int_equal(dataset->series.at[1]->readings.at->value, 1000);
}

static void prepare_precedes_every_run_and_warm_ups_are_not_measured(void **state)
{
    (void)state;
    struct dc_configuration config = config_of("page-faults", "printf w >>log");
    config.workload.prepare = "printf p >>log";
    config.warmup = 2;
    assert_int_equal(measure(config), DC_OK);
    assert_string_equal(read_file("log"), "pwpwpw");
    assert_string_equal(steps(), "open attach read verify close");
}

static void a_failed_prepare_stops_the_run_even_if_failure_is_ignored(void **state)
{
    (void)state;
    struct dc_configuration config = config_of("page-faults", "printf w >>log");
    config.workload.prepare = "exit 7";
    config.workload.ignore_failure = true;
    assert_int_equal(measure(config), DC_FAILURE);
    assert_string_equal(read_file("log"), "");
    assert_string_equal(steps(), "");
}

static void a_failed_step_ends_the_workload_and_keeps_no_count(void **state)
{
    static const struct {
        const char *step, *command, *steps;
    } cases[] = {
        {"open", WAITS, "open close"},
        {"attach", WAITS, "open attach close"},
        {"serve", WAITS, "open attach close"},
        {"read", "true", "open attach read close"},
        {"verify", "true", "open attach read verify close"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        assert_int_equal(tear_down(state) || set_up(state), 0);
        script.failing_step = cases[i].step;
        script.timer_ns = DC_MS;
        assert_int_equal(measure(config_of("page-faults", cases[i].command)), DC_CANNOT);
        assert_string_equal(error.cause, cases[i].step);
        assert_string_equal(steps(), cases[i].steps);
        assert_int_equal(dataset->series.at[0]->readings.len, 0);
        if (script.pid)
            assert_gone(script.pid);
    }
}

static void a_failed_workload_is_an_error(void **state)
{
    (void)state;
    assert_int_equal(measure(config_of("page-faults", "exit 3")), DC_FAILURE);
    assert_int_equal(dataset->series.at[0]->readings.len, 0);
}

static void a_run_that_times_out_is_never_read(void **state)
{
    (void)state;
    struct dc_configuration config = config_of("page-faults", WAITS);
    config.workload.timeout_ns = 20 * DC_MS;
    config.workload.ignore_failure = true;
    assert_int_equal(measure(config), DC_OK);
    assert_string_equal(steps(), "open attach verify close");
    assert_int_equal(dataset->series.at[0]->readings.len, 0);
    assert_int_equal(dataset->series.at[0]->failed, 1);
    assert_gone(script.pid);
}

static void children_that_outlive_the_command_are_ended(void **state)
{
    (void)state;
    assert_int_equal(measure(config_of("page-faults", "(" WAITS ") & echo $! >log")), DC_OK);
    uint64_t child;
    assert_true(dc_parse_count(dc_trim(read_file("log")), &child));
    assert_gone((pid_t)child);
}

static void end_after_three_wakes(struct dc_job *job)
{
    (void)job;
    if (script.timer_wakes == 3)
        let_it_end();
}

static void the_timer_wakes_the_back_end_again_and_again(void **state)
{
    (void)state;
    script.timer_ns = DC_MS;
    script.on_serve = end_after_three_wakes;
    assert_int_equal(measure(config_of("page-faults", WAITS)), DC_OK);
    assert_true(script.timer_wakes >= 3);
}

static void what_is_written_just_before_the_end_is_served(void **state)
{
    (void)state;
    script.polled = fifo;
    struct dc_configuration config = config_of("page-faults", "printf x >fifo");
    config.runs = 20;
    assert_int_equal(measure(config), DC_OK);
    assert_string_equal(script.received, "xxxxxxxxxxxxxxxxxxxx");
    assert_int_equal(script.timer_wakes, 0);
}

static void interrupt_second_run(struct dc_job *job)
{
    if (job->run.round == 1)
        raise(SIGTERM);
}

static void a_signal_ends_the_run_and_keeps_those_before(void **state)
{
    (void)state;
    struct dc_configuration config =
        config_of("page-faults", "if [ -s log ]; then " WAITS "; else echo >log; fi");
    config.runs = 3;
    script.timer_ns = DC_MS;
    script.on_serve = interrupt_second_run;
    assert_int_equal(measure(config), DC_SIGNAL + SIGTERM);
    assert_int_equal(dataset->series.at[0]->readings.len, 1);
    assert_gone(script.pid);
}

static void end_after_twelve_turns(struct dc_job *job)
{
    (void)job;
    if (script.turns == 12)
        let_it_end();
}

static void rotate(enum dc_mux mux)
{
    struct dc_configuration config = config_of("page-faults,minor-faults", WAITS);
    config.muxes.at[0] = mux;
    config.counters = 1;
    config.slots = 4;
    config.slice_ns = 200 * DC_US;
    script.on_serve = end_after_twelve_turns;
    assert_int_equal(measure(config), DC_OK);
}

static void no_switch_comes_before_the_exec(void **state)
{
    (void)state;
    script.clock_delay = 3;
    rotate(DC_MUX_EMULATED);
    assert_int_equal(script.clock_reads_at_first_turn, 4);
    for (size_t turn = 0; turn < 12; turn++)
        assert_int_equal(script.slots_on.at[turn], (turn + 1) % 4);
}

static void a_shuffled_round_gives_every_slot_one_turn(void **state)
{
    (void)state;
    rotate(DC_MUX_SHUFFLED);
    /* The first round's first turn begins with the exec, and is no switch. */
    for (size_t first = 3; first < 11; first += 4) {
        unsigned seen = 0;
        for (size_t turn = first; turn < first + 4; turn++)
            seen |= 1U << script.slots_on.at[turn];
        assert_int_equal(seen, 0xf);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_back_end_is_one_row_of_the_table),
        TEST(an_event_that_is_refused_has_a_row_and_no_count),
        TEST(prepare_precedes_every_run_and_warm_ups_are_not_measured),
        TEST(a_failed_prepare_stops_the_run_even_if_failure_is_ignored),
        TEST(a_failed_step_ends_the_workload_and_keeps_no_count),
        TEST(a_failed_workload_is_an_error),
        TEST(a_run_that_times_out_is_never_read),
        TEST(children_that_outlive_the_command_are_ended),
        TEST(the_timer_wakes_the_back_end_again_and_again),
        TEST(what_is_written_just_before_the_end_is_served),
        TEST(a_signal_ends_the_run_and_keeps_those_before),
        TEST(no_switch_comes_before_the_exec),
        TEST(a_shuffled_round_gives_every_slot_one_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
