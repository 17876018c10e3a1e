/* run --regions on a PMU. tests/fixtures/marked.c says what each region holds. */
#include "support/guest.h"

#define RUN "detcount run --regions -r 3 -w 0 --privilege user --format json "
#define EXACT RUN "--mux off -e instructions "
#define MANY "-e instructions,instructions,instructions,instructions,instructions,instructions "

static void assert_count(json_t *report, const char *row, double count)
{
    assert_near(number_at(find_row(report, row), "min"), count, 0);
    assert_near(number_at(find_row(report, row), "max"), count, 0);
}

static void assert_nested(json_t *report, double calls)
{
    assert_count(report, "region=outer", 231 * calls);
    assert_count(report, "region=inner", 201 * calls);
    assert_count(report, "region=empty", 0);
    assert_near(number_at(find_row(report, "region=outer"), "calls"), calls, 0);
}

static const char *const a_region_reads_its_instructions_commands[] = {
    EXACT "-e page-faults -- marked threads 2",
    EXACT "-- /work/marked children",
    "sysctl -q -w kernel.perf_event_paranoid=2; su user -c '" EXACT "-- marked nest'",
    RUN "-r 1 -e dbi::instructions -- marked nest",
    RUN "-r 1 -e step::instructions -- marked nest",
    NULL};
static void a_region_reads_its_instructions(void **state)
{
    assert_nested(guest_json(state, 0), 24);
    assert_count(guest_json(state, 0), "region=empty event=page-faults", 0);
    assert_nested(guest_json(state, 1), 15);
    for (size_t i = 2; a_region_reads_its_instructions_commands[i]; i++)
        assert_nested(guest_json(state, i), 3);
}

/* They would fit at once, but for the counters of the whole run. */
static const char *const passes_leave_room_for_the_threads_commands[] = {
    RUN MANY "--mux off -- marked nest", NULL};
static void passes_leave_room_for_the_threads(void **state)
{
    for (int copy = 0; copy < 6; copy++)
        assert_count(guest_json(state, 0), dc_format(test_pool(), "region=outer copy=%d", copy),
                     693);
}

/* A call is far shorter than a turn, so most are not counted at all. */
static const char *const multiplexed_calls_are_scaled_once_commands[] = {
    RUN MANY "-r 1 --mux kernel,emulated,shuffled --truth twin -- marked steady 1000", NULL};
static void multiplexed_calls_are_scaled_once(void **state)
{
    const char *const modes[] = {"kernel", "emulated", "shuffled"};
    for (size_t i = 0; i < DC_LENGTH(modes); i++) {
        json_t *row = find_row(guest_json(state, 0),
                               dc_format(test_pool(), "region=steady copy=0 mux=%s", modes[i]));
        double mean = number_at(row, "mean");
        assert_true(number_at(row, "running") < 0.7);
        assert_near(mean, 40001000, 0.02 * 40001000);
        /* So the twin read exactly that. */
        assert_near(mean / (1 + number_at(row, "error.bias")), 40001000, 0.5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {guest_test(a_region_reads_its_instructions),
                                       guest_test(passes_leave_room_for_the_threads),
                                       guest_test(multiplexed_calls_are_scaled_once)};
    guest_prepare(tests, DC_LENGTH(tests), "--shift 3 --with \"$top/tests/fixtures/marked.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
