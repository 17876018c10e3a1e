/* `explain` and --derive on a PMU. */
#include "support/guest.h"
#include "workloads/known.h"

#define EXPLAIN "detcount explain --format json -r10 "

static const char *const every_pass_is_searched_commands[] = {
    EXPLAIN "-e $(repeat 8 instructions) -- known-short", NULL};

static void every_pass_is_searched(void **state)
{
    json_t *report = guest_json(state, 0), *row;
    size_t index;
    assert_int_equal(json_array_size(field(report, "rows")), 8);
    json_array_foreach (field(report, "rows"), index, row) {
        assert_string_equal(text_at(row, "finding"), "deterministic");
        assert_near(number_at(row, "median"), KNOWN_SHORT_INSTRUCTIONS, 0);
    }
}

/* The seed follows the clock. Five runs do equal work once in 50^4 seeds. */
#define RESTLESS " -- sh -c 'exec touch-pages $((RANDOM % 50))0'"

static const char *const more_instructions_are_traced_to_more_work_commands[] = {
    EXPLAIN "-e instructions --stabilize no-aslr" RESTLESS, NULL};

static void more_instructions_are_traced_to_more_work(void **state)
{
    json_t *report = guest_json(state, 0);
    find_row(report, "event=instructions privilege=user cause=work witness=page-faults");
    assert_contains(notes_of(report), "No covariate for interrupts");
}

static const char *const an_ordinary_user_is_told_what_is_missing_commands[] = {
    "sysctl -qw kernel.perf_event_paranoid=2; su user -c \"" EXPLAIN
    "-e page-faults,context-switches --stabilize pin -- sh -c "
    "'exec touch-pages \\$((RANDOM % 50))'\"",
    "su user -c '" EXPLAIN "-e page-faults --stabilize all,fifo known-short'", NULL};

static void an_ordinary_user_is_told_what_is_missing(void **state)
{
    json_t *report = guest_json(state, 0);
    find_row(report, "event=page-faults finding=unexplained");
    find_row(report, "event=context-switches status=not-permitted");
    assert_contains(notes_of(report), "No covariate for system calls");
    assert_contains(notes_of(report), "No covariate for context switches");
    assert_fails(guest_outcome(state, 1), 4, "fifo can't be applied");
}

/* Listed in this order without the formula, the last event would fall into a second pass. */
static const char *const operands_share_a_pass_commands[] = {
    "detcount run --format json -r5 --mux off --privilege user -e $(repeat 7 instructions),r8 "
    "--derive 'gap = instructions - r8'" RESTLESS,
    NULL};

static void operands_share_a_pass(void **state)
{
    json_t *report = guest_json(state, 0);
    find_row(report, "event=r8 verdict=variable");
    find_row(report, "event=gap runs=5 verdict=zero");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(every_pass_is_searched),
        guest_test(more_instructions_are_traced_to_more_work),
        guest_test(an_ordinary_user_is_told_what_is_missing),
        guest_test(operands_share_a_pass),
    };
    guest_prepare(tests, DC_LENGTH(tests), "");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
