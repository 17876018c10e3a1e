/* Hardware events with nothing multiplexed, on a PMU of 6 counters and a cycle counter. */
#include <stdlib.h>

#include "support/guest.h"
#include "workloads/known.h"

#define RUN "detcount run --format json -r 3 --mux off "

static void assert_exact(json_t *row, double count)
{
    assert_string_equal(text_at(row, "verdict"), "deterministic");
    assert_near(number_at(row, "min"), count, 0);
    assert_near(number_at(row, "running"), 1, 0);
    assert_null(field(row, "error"));
}

static void assert_copies_exact(json_t *report, int copies)
{
    for (int copy = 0; copy < copies; copy++)
        assert_exact(find_row(report, dc_format(test_pool(), "event=instructions copy=%d", copy)),
                     KNOWN_SHORT_INSTRUCTIONS);
}

static const char *const harness_adds_no_instruction_commands[] = {
    RUN "-r 30 -e instructions --privilege user,kernel,all -- known-loop",
    RUN "-e instructions:u -I 100us --prepare 'touch-pages 9' --stabilize all -- known-loop",
    RUN "-e INST_RETIRED:u,r8:u,armv8_pmuv3/inst_retired/u,cycles:u -- known-short",
    NULL,
};

static void harness_adds_no_instruction(void **state)
{
    json_t *report = guest_json(state, 0);
    assert_exact(find_row(report, "privilege=user runs=30"), KNOWN_LOOP_INSTRUCTIONS);
    /* A tick adds to one run in four, which leaves the medians alone. */
    double kernel = number_at(find_row(report, "privilege=kernel"), "median");
    assert_in_range(kernel, 10000, 200000);
    assert_near(number_at(find_row(report, "privilege=all"), "median"),
                KNOWN_LOOP_INSTRUCTIONS + kernel, kernel / 2);
    assert_exact(find_row(guest_json(state, 1), "privilege=user"), KNOWN_LOOP_INSTRUCTIONS);

    /* Every spelling is the same event, and an emulated instruction takes one cycle. */
    json_t *rows = field(guest_json(state, 2), "rows");
    assert_int_equal(json_array_size(rows), 4);
    for (size_t i = 0; i < 4; i++)
        assert_exact(json_array_get(rows, i), KNOWN_SHORT_INSTRUCTIONS);
}

static const char *const agrees_with_perf_commands[] = {
    RUN "-e instructions:u -- known-loop",
    "perf stat -x, -e instructions:u known-loop 2>&1",
    RUN "-e page-faults:u -- fork-tree 50",
    "perf stat -x, -e page-faults:u fork-tree 50 2>&1",
    NULL,
};

static void agrees_with_perf(void **state)
{
    for (size_t i = 0; i < 4; i += 2)
        assert_exact(find_row(guest_json(state, i), "privilege=user"),
                     strtod(guest_ok(state, i + 1).out, NULL));
}

/* Each run of a pass adds a line to a file. */
#define COUNT_PASSES(holder, events)                                                               \
    ": >passes;" holder "detcount run -r 1 -w 0 --mux off -e " events                              \
    " -- sh -c 'echo >>passes' >/dev/null && wc -l <passes"

static const char *const takes_the_fewest_passes_commands[] = {
    RUN "-e $(repeat 15 instructions:u) -- known-short",
    COUNT_PASSES("", "$(repeat 15 instructions:u)"),
    COUNT_PASSES("", "$(repeat 6 instructions:u),cycles:u,page-faults:u"),
    COUNT_PASSES("", "$(repeat 3 \"{$(repeat 4 instructions:u)}\")"),
    NULL,
};

static void takes_the_fewest_passes(void **state)
{
    assert_copies_exact(guest_json(state, 0), 15);
    assert_lacks(notes_of(guest_json(state, 0)), "free");
    assert_string_equal(guest_ok(state, 1).out, "3\n");
    assert_string_equal(guest_ok(state, 2).out, "1\n");
    assert_string_equal(guest_ok(state, 3).out, "3\n"); /* 2, if groups were split */
}

static const char *const works_around_a_held_counter_commands[] = {
    "hold-counters 1 " RUN "-e $(repeat 12 instructions:u) -- known-short",
    COUNT_PASSES("", "$(repeat 12 instructions:u)"),
    COUNT_PASSES("hold-counters 1 ", "$(repeat 12 instructions:u)"),
    "hold-counters 6 " RUN "-e instructions:u -- known-short",
    RUN "-e $(repeat 6 instructions:u) -- hold-counters 2 steady-load 10",
    NULL,
};

static void works_around_a_held_counter(void **state)
{
    assert_copies_exact(guest_json(state, 0), 12);
    assert_contains(notes_of(guest_json(state, 0)), "Not every counter is free");
    assert_string_equal(guest_ok(state, 1).out, "2\n");
    assert_string_equal(guest_ok(state, 2).out, "3\n");
    assert_fails(guest_outcome(state, 3), 4, "Another program has pinned counters");

    /* Taken after planning: a scaled count must not pass for an exact one. */
    json_t *late = parse_json(guest_outcome(state, 4).out);
    assert_null(field(find_row(late, "copy=5"), "mean"));
    assert_contains(notes_of(late), "held a counter");
}

static const char *const names_groups_that_cannot_count_commands[] = {
    RUN "-e \"{$(repeat 9 instructions:u)}\" -- known-short",
    RUN "-e \"{$(repeat 7 instructions:u)}\" -- known-short",
    "hold-counters 1 " RUN "-e \"{$(repeat 6 instructions:u)}\" -- known-short",
    RUN "-e \"{$(repeat 7 instructions:u)},cycles:u\" -- known-short",
    NULL,
};

/* The kernel refuses the first group. It opens the next two, and never runs them. */
static void names_groups_that_cannot_count(void **state)
{
    for (size_t i = 0; i < 3; i++) {
        assert_fails(guest_outcome(state, i), 4, "group");
        assert_contains(guest_outcome(state, i).err, "plit");
    }
    assert_lacks(guest_outcome(state, 1).err, "Another program");
    assert_contains(guest_outcome(state, 2).err, "Another program");
    json_t *report = guest_json(state, 3);
    assert_null(field(find_row(report, "event=instructions"), "mean"));
    assert_contains(notes_of(report), "group");
    assert_exact(find_row(report, "event=cycles"), KNOWN_SHORT_INSTRUCTIONS);
}

/* The setting is the guest's own, and goes with it. */
#define AS_USER(level, options)                                                                    \
    "sysctl -qw kernel.perf_event_paranoid=" level "; su user -c '" RUN "-e instructions " options \
    " -- known-short'"

static const char *const ordinary_user_at_each_level_commands[] = {
    AS_USER("-1", "-a"),
    AS_USER("0", "-a"),
    AS_USER("1", "-a"),
    AS_USER("1", ""),
    AS_USER("2", ""),
    AS_USER("2", "--privilege user,all"),
    AS_USER("2", "--privilege all"),
    AS_USER("3", ""),
    NULL,
};

static void ordinary_user_at_each_level(void **state)
{
    for (size_t i = 0; i < 2; i++)
        assert_true(number_at(find_row(guest_json(state, i), "privilege=user"), "min") >=
                    KNOWN_SHORT_INSTRUCTIONS);
    assert_fails(guest_outcome(state, 2), 4, "perf_event_paranoid");
    assert_non_null(find_row(guest_json(state, 3), "privilege=all status=ok"));

    json_t *report = guest_json(state, 4);
    assert_int_equal(json_array_size(field(report, "rows")), 1);
    assert_exact(find_row(report, "privilege=user"), KNOWN_SHORT_INSTRUCTIONS);
    assert_contains(notes_of(report), "perf_event_paranoid");

    assert_null(
        field(find_row(guest_json(state, 5), "privilege=all status=not-permitted"), "mean"));
    assert_fails(guest_outcome(state, 6), 4, "perf_event_paranoid");
    assert_fails(guest_outcome(state, 7), 4, "perf_event_paranoid");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(harness_adds_no_instruction),    guest_test(agrees_with_perf),
        guest_test(takes_the_fewest_passes),        guest_test(works_around_a_held_counter),
        guest_test(names_groups_that_cannot_count), guest_test(ordinary_user_at_each_level),
    };
    guest_prepare(tests, DC_LENGTH(tests), "--perf --with \"$top/tests/guest/hold-counters.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
