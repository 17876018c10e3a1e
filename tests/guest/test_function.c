/* --function on a PMU, as an ordinary user. tests/fixtures/called.c gives the functions' lengths.
 */
#include "support/guest.h"

#define AS_USER(options)                                                                           \
    "sysctl -qw kernel.perf_event_paranoid=2; "                                                    \
    "su user -c 'detcount run -r 1 -w 0 --format json " options "'"
#define RUN(options) AS_USER("--mux off -e instructions:u " options)
#define LEAF 2001
#define FIVE_TIMES(event) event "," event "," event "," event "," event
#define TEN_TIMES(event) FIVE_TIMES(event) "," FIVE_TIMES(event)

static void assert_counts(json_t *report, const char *function, int calls, int instructions)
{
    json_t *row = find_row(report, dc_format(test_pool(), "region=%s", function));
    assert_near(number_at(row, "calls"), calls, 0);
    assert_near(number_at(row, "mean"), instructions, 0);
}

static const char *const n_instructions_read_n_commands[] = {
    RUN("--function leaf --function tail --function outer --function recur -- called"),
    RUN("--function leaf -- called threads"), RUN("--function leaf -- called children"), NULL};
static void n_instructions_read_n(void **state)
{
    json_t *report = guest_json(state, 0);
    assert_counts(report, "leaf", 9, 9 * LEAF);
    assert_counts(report, "tail", 3, 3 * (LEAF + 1));
    assert_counts(report, "outer", 3, 3 * (LEAF + 5));
    assert_counts(report, "recur", 3, 3 * 6003);
    assert_counts(guest_json(state, 1), "leaf", 100, 100 * LEAF);
    assert_counts(guest_json(state, 2), "leaf", 3, 3 * LEAF);
}

/* The first call of `odd` has the return address of those within it, which must be stepped over. */
static const char *const inner_probes_change_nothing_commands[] = {
    RUN("--function odd -- called mutual"),
    RUN("--function odd --function even --function leaf -- called mutual"),
    AS_USER("-e dbi::instructions,step::instructions --function odd -- called mutual"), NULL};
static void inner_probes_change_nothing(void **state)
{
    int instructions =
        (int)number_at(find_row(guest_json(state, 2), "region=odd source=dbi"), "mean");
    assert_near(number_at(find_row(guest_json(state, 2), "region=odd source=step"), "mean"),
                instructions, 0);
    assert_true(instructions > 5 * 201);
    assert_counts(guest_json(state, 0), "odd", 1, instructions);
    assert_counts(guest_json(state, 1), "odd", 1, instructions);
}

static const char *const a_longjmp_gives_no_number_commands[] = {
    RUN("--function jumps --function catches -- called jump"),
    AS_USER("-e dbi::instructions --function jumps --function catches -- called jump"), NULL};
static void a_longjmp_gives_no_number(void **state)
{
    for (size_t i = 0; i < 2; i++) {
        json_t *report = guest_json(state, i);
        assert_null(field(find_row(report, "region=jumps"), "mean"));
        assert_finding(report, "unbalanced", NULL);
        assert_true(number_at(find_row(report, "region=catches"), "mean") > 0);
    }
}

/* The events outnumber the counters, and the calls last for 50 turns. */
static const char *const the_kernel_may_rotate_them_commands[] = {
    AS_USER("--mux kernel --privilege user -e " TEN_TIMES(
        "instructions") " --function leaf -- called long"),
    NULL};
static void the_kernel_may_rotate_them(void **state)
{
    json_t *row = find_row(guest_json(state, 0), "region=leaf mux=kernel copy=9");
    assert_true(number_at(row, "running") < 0.9);
    assert_near(number_at(row, "mean") / (10 * 20000001.0), 1, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(n_instructions_read_n), guest_test(inner_probes_change_nothing),
        guest_test(a_longjmp_gives_no_number), guest_test(the_kernel_may_rotate_them)};
    guest_prepare(tests, DC_LENGTH(tests), "--with \"$top/tests/fixtures/called.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
