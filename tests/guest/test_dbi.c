/* dbi::instructions on arm64. */
#include "support/guest.h"
#include "workloads/known.h"

#define RUN "detcount run -r 1 -w 0 --stabilize no-aslr --format json "
#define BOTH RUN "-e dbi::instructions,step::instructions -- "

static double mean_of(void **state, size_t command, const char *row)
{
    return number_at(find_row(guest_json(state, command), row), "mean");
}

static const char *const it_equals_stepping_commands[] = {BOTH "known-tiny", BOTH "fork-tree 1",
                                                          BOTH "faults-arm64", NULL};
static void it_equals_stepping(void **state)
{
    assert_near(mean_of(state, 0, "source=dbi"), KNOWN_TINY_INSTRUCTIONS, 0);
    for (size_t i = 0; it_equals_stepping_commands[i]; i++)
        assert_near(mean_of(state, i, "source=dbi"), mean_of(state, i, "source=step"), 0);
}

static const char *const a_libc_program_runs_commands[] = {
    RUN "-e dbi::instructions -- awkward alone", NULL};
static void a_libc_program_runs(void **state)
{
    assert_true(mean_of(state, 0, "source=dbi") > KNOWN_TINY_INSTRUCTIONS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {guest_test(it_equals_stepping),
                                       guest_test(a_libc_program_runs)};
    guest_prepare(
        tests, DC_LENGTH(tests),
        "--with \"$top/tests/guest/awkward.c\" --with \"$top/tests/guest/faults-arm64.S\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
