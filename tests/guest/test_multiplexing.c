/* Linux's own multiplexer. Guest time is simulated, so the host's load changes none of this. */
#include <math.h>
#include <stdlib.h>

#include "support/guest.h"

#define RUN "detcount run --format json -w 0 "
#define FIFTEEN "-e $(repeat 15 instructions:u) "

/* At 8 ns an instruction, 390 ms of user mode with no system call and no fault. */
#define STEADY " store-loop 300000"
/* Four rounds of the 60 ms rotation. At any phase, some event's 24 ms lie within a phase of 30. */
#define IN_STEP " lockstep-load 30 4"

enum { EVENTS = 15, COUNTERS = 6, TURN_MS = 4, STEADY_MS = 380 };

/* Kernel work that events may share unevenly: exec and exit take 0.5 ms, and a switch 0.3. */
#define UNEVEN_MS 1.0

static double most_steady_error(int counters)
{
    return UNEVEN_MS / (STEADY_MS * (double)counters / EVENTS);
}

/* Whole rounds are fair. The last, partial one may hold all of an event's turns, or none. */
static void assert_steady_share(json_t *row, int counters, int places)
{
    double share = (double)counters / places;
    assert_near(number_at(row, "running"), share,
                (counters * TURN_MS * (1 - share) + UNEVEN_MS) / STEADY_MS);
}

static json_t *row_of(json_t *report, const char *mux, int copy)
{
    return find_row(report, dc_format(test_pool(), "mux=%s copy=%d", mux, copy));
}

struct overall {
    double running, mean_error, worst_error;
};

static struct overall overall(json_t *report, const char *mux, const char *truth)
{
    struct overall all = {0};
    for (int copy = 0; copy < EVENTS; copy++) {
        json_t *row = row_of(report, mux, copy);
        assert_string_equal(text_at(row, "error.truth"), truth);
        assert_true(number_at(row, "running") < 1);
        all.running += number_at(row, "running") / EVENTS;
        all.mean_error += number_at(row, "error.mean_abs") / EVENTS;
        all.worst_error = fmax(all.worst_error, number_at(row, "error.max_abs"));
    }
    return all;
}

static const char *const error_by_separate_truth_commands[] = {
    RUN FIFTEEN "-r 2 --mux on --" STEADY,
    RUN FIFTEEN "-r 2 --mux kernel --truth separate --" IN_STEP,
    NULL,
};

static void error_by_separate_truth(void **state)
{
    struct overall steady = overall(guest_json(state, 0), "kernel", "separate");
    assert_near(steady.running, (double)COUNTERS / EVENTS, 0.005);
    assert_near(steady.worst_error, 0, most_steady_error(COUNTERS));

    json_t *in_step = guest_json(state, 1);
    assert_true(overall(in_step, "kernel", "separate").worst_error > 0.8);
    assert_contains(notes_of(in_step), "in step");
}

static const char *const error_by_twin_commands[] = {
    RUN FIFTEEN "-r 2 --mux kernel --truth twin --" STEADY,
    RUN FIFTEEN "-r 2 --mux kernel --truth twin --" IN_STEP,
    RUN "-e $(repeat 7 instructions:u),cycles:u -r 4 --mux kernel --truth twin -- steady-load 4",
    RUN "-e \"{$(repeat 6 instructions:u)},instructions:u\" --mux kernel --truth twin -- true",
    RUN "-e \"{$(repeat 6 instructions:u)},instructions:u\" --mux shuffled --truth twin -- true",
    NULL,
};

static void error_by_twin(void **state)
{
    json_t *report = guest_json(state, 0);
    struct overall steady = overall(report, "kernel", "twin");
    assert_near(steady.running, (COUNTERS - 1.0) / EVENTS, 0.005);
    assert_near(steady.worst_error, 0, most_steady_error(COUNTERS - 1));
    assert_contains(notes_of(report), "share");
    assert_true(overall(guest_json(state, 1), "kernel", "twin").worst_error > 0.8);

    /* Two different events take turns having the twin. A run outlasts the 32 ms round. */
    for (size_t i = 0; i < 8; i++)
        assert_near(number_at(json_array_get(field(guest_json(state, 2), "rows"), i), "error.runs"),
                    2, 0);
    for (size_t i = 3; i < 5; i++)
        assert_fails(guest_outcome(state, i), 4, "Use --truth separate, or split the group");
}

static const char *const agrees_with_perf_commands[] = {
    RUN FIFTEEN "-r 1 --mux kernel --" IN_STEP,
    "perf stat -x, " FIFTEEN IN_STEP " 2>&1 | cut -d, -f1",
    NULL,
};

/*
 * A count goes from 0 to twice the truth as the event's six turns slide from one phase to the
 * other. The two runs' turns are apart by up to a tick, and by what their execs differ.
 */
static void agrees_with_perf(void **state)
{
    json_t *report = guest_json(state, 0);
    double truth = number_at(row_of(report, "off", 0), "mean");
    char *line = guest_ok(state, 1).out;
    for (int copy = 0; copy < EVENTS; copy++)
        assert_near(number_at(row_of(report, "kernel", copy), "mean") / truth,
                    strtod(line, &line) / truth, 2 * (TURN_MS + UNEVEN_MS) / (COUNTERS * TURN_MS));
}

static const char *const emulated_predicts_kernel_commands[] = {
    RUN FIFTEEN "-r 2 --mux kernel,emulated --counters 6 --truth separate --" STEADY,
    RUN FIFTEEN "-r 2 --mux kernel,emulated --counters 6 --truth separate --" IN_STEP,
    RUN FIFTEEN "-r 2 --mux kernel,emulated --counters 6 --truth separate -- lockstep-load 10 12",
    NULL,
};

/*
 * Which event gets which error depends on the tick. Their mean does not: the events' turns are
 * spread evenly over the workload's cycle, which follows the clock and divides the round.
 */
static void emulated_predicts_kernel(void **state)
{
    for (size_t i = 0; i < 3; i++) {
        json_t *report = guest_json(state, i);
        struct overall kernel = overall(report, "kernel", "separate");
        struct overall emulated = overall(report, "emulated", "separate");
        assert_near(emulated.running, kernel.running, 0.01);
        assert_near(emulated.mean_error, kernel.mean_error,
                    i ? kernel.mean_error / 2 : most_steady_error(COUNTERS));
    }
}

static const char *const slow_switches_do_not_starve_the_workload_commands[] = {
    RUN FIFTEEN "-w 1 -r 1 --seed 1 --mux shuffled --slice 50us --timeout 2s -- store-loop 50000",
    NULL,
};

/* Here a switch takes longer than a turn lasts, and there is one CPU. */
static void slow_switches_do_not_starve_the_workload(void **state)
{
    json_t *report = guest_json(state, 0);
    /* An event counts for 25 ms, and may also get all of the run's 16 ticks, of 40 us each. */
    double limit = (UNEVEN_MS + 16 * 0.04) / 25;
    for (int copy = 0; copy < EVENTS; copy++)
        assert_near(number_at(row_of(report, "shuffled", copy), "error.max_abs"), 0, limit);
}

static const char *const short_run_leaves_events_uncounted_commands[] = {
    RUN FIFTEEN "-r 3 --mux kernel,emulated --counters 6 --truth separate -- known-loop",
    NULL,
};

/* The run takes 9 ms. The sixth event counts for the first 20 at least, and the last waits 32. */
static void short_run_leaves_events_uncounted(void **state)
{
    json_t *report = guest_json(state, 0);
    const char *modes[] = {"kernel", "emulated"};
    for (size_t i = 0; i < DC_LENGTH(modes); i++) {
        json_t *last = row_of(report, modes[i], EVENTS - 1);
        assert_string_equal(text_at(last, "status"), "not-counted");
        assert_near(number_at(last, "uncounted"), 3, 0);
        assert_null(field(last, "mean"));
        assert_near(number_at(row_of(report, modes[i], COUNTERS - 1), "running"), 1, 0);
    }
    assert_contains(notes_of(report), "too short");
    assert_contains(notes_of(report), "takes 3 passes");
}

static const char *const a_set_that_fits_has_no_kernel_error_commands[] = {
    RUN "-e instructions:u,cycles:u -r 2 --mux kernel -- known-loop",
    RUN "-e instructions:u,cycles:u -r 2 --mux on -- steady-load 4",
    "hold-counters 2 " RUN "-e $(repeat 6 instructions:u) -r 2 --mux on --" STEADY,
    NULL,
};

static void a_set_that_fits_has_no_kernel_error(void **state)
{
    json_t *whole = row_of(guest_json(state, 0), "kernel", 0);
    assert_near(number_at(whole, "running"), 1, 0);
    assert_null(field(whole, "error"));
    assert_non_null(field(row_of(guest_json(state, 1), "emulated", 0), "error"));
    /* It no longer fits once another program holds counters. */
    assert_steady_share(row_of(guest_json(state, 2), "kernel", 0), 4, 6);
    assert_contains(notes_of(guest_json(state, 2)), "Another program has pinned counters");
}

static const char *const pinned_events_stay_out_of_the_rotation_commands[] = {
    RUN "-e $(repeat 2 instructions:uD),$(repeat 8 instructions:u) -r 1 --mux kernel --" STEADY,
    RUN "-e instructions:u,$(repeat 7 instructions:uD) -r 1 --mux kernel -- known-loop",
    NULL,
};

static void pinned_events_stay_out_of_the_rotation(void **state)
{
    json_t *report = guest_json(state, 0);
    assert_near(number_at(find_row(report, "event=instructions:D mux=kernel"), "running"), 1, 0);
    json_t *rotated = find_row(report, "event=instructions mux=kernel counters=4 places=8");
    assert_steady_share(rotated, 4, 8);
    assert_lacks(notes_of(report), "instructions:D");

    report = guest_json(state, 1);
    assert_non_null(find_row(report, "event=instructions:D mux=kernel copy=5 status=ok"));
    assert_non_null(find_row(report, "event=instructions:D mux=kernel copy=6 status=not-counted"));
    assert_non_null(find_row(report, "event=instructions mux=kernel status=not-counted"));
    assert_contains(notes_of(report), "Pin fewer");
    assert_lacks(notes_of(report), "too short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(error_by_separate_truth),
        guest_test(error_by_twin),
        guest_test(agrees_with_perf),
        guest_test(emulated_predicts_kernel),
        guest_test(slow_switches_do_not_starve_the_workload),
        guest_test(short_run_leaves_events_uncounted),
        guest_test(a_set_that_fits_has_no_kernel_error),
        guest_test(pinned_events_stay_out_of_the_rotation),
    };
    guest_prepare(tests, DC_LENGTH(tests),
                  "--shift 3 --perf --with \"$top/tests/guest/hold-counters.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
