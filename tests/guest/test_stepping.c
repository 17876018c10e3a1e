/* Stepping on arm64, against the emulated PMU. A step is slow here, so the programs are short. */
#include "support/guest.h"
#include "workloads/known.h"

#define RUN "detcount run -r 1 -w 0 --stabilize no-aslr --format json "
#define JUDGE RUN "-e instructions:u --mux off --truth step -- "

static const char *const the_overcount_is_zero_commands[] = {
    JUDGE "known-tiny", JUDGE "fork-tree 1",
    /* The emulated CPU has no LSE, so its atomics are loops of exclusive loads and stores. */
    JUDGE "awkward alone", NULL};
static void the_overcount_is_zero(void **state)
{
    for (size_t i = 0; the_overcount_is_zero_commands[i]; i++) {
        json_t *row = find_row(guest_json(state, i), "event=instructions source=perf_event");
        assert_true(number_at(row, "mean") >= KNOWN_TINY_INSTRUCTIONS);
        assert_near(number_at(row, "overcount"), 0, 0);
    }
    json_t *stepped = find_row(guest_json(state, 0), "event=step::instructions source=step");
    assert_near(number_at(stepped, "mean"), KNOWN_TINY_INSTRUCTIONS, 0);
}

static const char *const kinds_are_refused_commands[] = {RUN "-e step::loads -- known-tiny", NULL};
static void kinds_are_refused(void **state)
{
    assert_fails(guest_outcome(state, 0), 4, "needs x86-64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {guest_test(the_overcount_is_zero),
                                       guest_test(kinds_are_refused)};
    guest_prepare(tests, DC_LENGTH(tests), "--with \"$top/tests/guest/awkward.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
