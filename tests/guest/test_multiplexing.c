/* Linux's own multiplexer. Guest time is simulated, so the host's load changes none of this. */
#include <math.h>
#include <stdlib.h>

#include "support/guest.h"

#define RUN "detcount run --format json -w 0 "
#define FIFTEEN "-e $(repeat 15 instructions:u) "

/* With 8 ns to an instruction, both last about four rounds of the 60 ms rotation. */
#define STEADY " steady-load 26"
#define IN_STEP " lockstep-load 30 4"

enum { EVENTS = 15, COUNTERS = 6 };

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
    RUN FIFTEEN "-r 2 --mux on -- steady-load 40",
    RUN FIFTEEN "-r 2 --mux kernel --truth separate --" IN_STEP,
    NULL,
};

static void error_by_separate_truth(void **state)
{
    struct overall steady = overall(guest_json(state, 0), "kernel", "separate");
    assert_near(steady.running, (double)COUNTERS / EVENTS, 0.005);
    assert_true(steady.worst_error < 0.01);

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
    assert_true(steady.worst_error < 0.02);
    assert_contains(notes_of(report), "share");
    assert_true(overall(guest_json(state, 1), "kernel", "twin").worst_error > 0.8);

    /* Two different events take turns having the twin. */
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

/* The counts span 0 to twice the truth. The two differ by where in a 4 ms tick each run starts. */
static void agrees_with_perf(void **state)
{
    json_t *report = guest_json(state, 0);
    double truth = number_at(row_of(report, "off", 0), "mean");
    char *line = guest_ok(state, 1).out;
    for (int copy = 0; copy < EVENTS; copy++)
        assert_near(number_at(row_of(report, "kernel", copy), "mean") / truth,
                    strtod(line, &line) / truth, 2.0 / COUNTERS);
}

static const char *const emulated_predicts_kernel_commands[] = {
    RUN FIFTEEN "-r 2 --mux kernel,emulated --counters 6 --truth separate --" STEADY,
    RUN FIFTEEN "-r 2 --mux kernel,emulated --counters 6 --truth separate --" IN_STEP,
    RUN FIFTEEN "-r 2 --mux kernel,emulated --counters 6 --truth separate -- phased-load 2 6",
    NULL,
};

static void emulated_predicts_kernel(void **state)
{
    for (size_t i = 0; i < 3; i++) {
        json_t *report = guest_json(state, i);
        struct overall kernel = overall(report, "kernel", "separate");
        struct overall emulated = overall(report, "emulated", "separate");
        assert_near(emulated.running, kernel.running, 0.01);
        assert_near(emulated.mean_error, kernel.mean_error, 0.005 + kernel.mean_error / 2);
    }
}

static const char *const slow_switches_do_not_starve_the_workload_commands[] = {
    RUN FIFTEEN "-w 1 -r 1 --seed 1 --mux shuffled --timeout 2s -- known-loop",
    NULL,
};

/* Here a switch takes longer than the first turns last, and there is one CPU. */
static void slow_switches_do_not_starve_the_workload(void **state)
{
    json_t *report = guest_json(state, 0);
    for (int copy = 0; copy < 15; copy++)
        assert_near(number_at(row_of(report, "shuffled", copy), "error.max_abs"), 0, 0.15);
}

static const char *const short_run_leaves_events_uncounted_commands[] = {
    RUN FIFTEEN "-r 3 --mux kernel,emulated --counters 6 --truth separate -- known-loop",
    NULL,
};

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
    "hold-counters 2 " RUN "-e $(repeat 6 instructions:u) -r 2 --mux on -- steady-load 6",
    NULL,
};

static void a_set_that_fits_has_no_kernel_error(void **state)
{
    json_t *whole = row_of(guest_json(state, 0), "kernel", 0);
    assert_near(number_at(whole, "running"), 1, 0);
    assert_null(field(whole, "error"));
    assert_non_null(field(row_of(guest_json(state, 1), "emulated", 0), "error"));
    /* It no longer fits once another program holds counters. */
    assert_near(number_at(row_of(guest_json(state, 2), "kernel", 0), "running"), 4.0 / 6, 0.1);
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
    assert_near(number_at(rotated, "running"), 0.5, 0.05);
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
