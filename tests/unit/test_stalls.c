#include <math.h>

#include "base/number.h"
#include "measure/stalls.h"
#include "record/estimate.h"
#include "record/shuffled.h"
#include "support/support.h"

#define GROUPS 4
#define TURNS 400
#define MICROSECONDS 1000 /* in a turn */

/* What a workload does in one microsecond of wall time. */
struct work {
    uint64_t count, ns;
};

struct scenario {
    struct work (*workload)(uint64_t us, bool is_stalled);
    unsigned first_stall, stall_every; /* in turns; 0 for no more */
    uint64_t stall_us;
    bool is_in_switch; /* after the old group has gone off, and the new one on */
};

struct estimate {
    double plain, value, truth;
    struct dc_run_interval interval;
    bool was_late;
};

static void pass_time(const struct scenario *scenario, uint64_t us, bool is_stalled,
                      struct dc_rotation_time *time, struct work *group, struct work *all)
{
    for (uint64_t i = 0; i < us; i++, time->elapsed_ns += DC_US) {
        struct work work = scenario->workload(time->elapsed_ns / DC_US, is_stalled);
        *group = (struct work){group->count + work.count, group->ns + work.ns};
        *all = (struct work){all->count + work.count, all->ns + work.ns};
    }
    time->stalled_ns += is_stalled ? us * DC_US : 0;
}

static void rotate(const struct scenario *scenario, struct estimate estimates[GROUPS])
{
    struct dc_turn_log logs[GROUPS] = {0};
    struct work groups[GROUPS] = {0}, all = {0};
    struct dc_rotation_time time = {0}, began = {0};
    for (unsigned turn = 0, next_stall = scenario->first_stall; turn < TURNS; turn++) {
        struct work *own = &groups[turn % GROUPS];
        pass_time(scenario, MICROSECONDS, false, &time, own, &all);
        struct work ended = *own;
        uint64_t stall = turn == next_stall ? scenario->stall_us : 0;
        next_stall += stall ? scenario->stall_every : 0;
        pass_time(scenario, stall, true, &time,
                  scenario->is_in_switch ? &groups[(turn + 1) % GROUPS] : own, &all);
        time.in_switch_ns = scenario->is_in_switch ? stall * DC_US : 0;
        ended = scenario->is_in_switch ? ended : *own;
        dc_turn_log_end(&logs[turn % GROUPS], ended.count, ended.ns, began, time);
        began = time;
    }
    for (size_t i = 0; i < GROUPS; i++) {
        struct dc_count count = {logs[i].count, logs[i].length, logs[i].length};
        struct dc_reading reading = dc_estimate(&count, 1, DC_COMBINE_RAW, all.ns);
        struct dc_turn_sums sums = dc_turn_log_sums(&logs[i], time);
        estimates[i] = (struct estimate){.plain = (double)reading.value,
                                         .truth = (double)all.count,
                                         .was_late = dc_was_late(time, &sums.stalls)};
        estimates[i].interval = dc_estimate_shuffled(&reading, &sums, 0);
        estimates[i].value = (double)reading.value;
    }
}

static void assert_holds(const struct estimate *estimate)
{
    assert_int_equal(estimate->interval.state, DC_RUN_INTERVAL_GIVEN);
    assert_true(estimate->interval.low <= estimate->truth);
    assert_true(estimate->interval.high >= estimate->truth);
}

static struct work busy_then_calm(uint64_t us, bool is_stalled)
{
    (void)is_stalled;
    return (struct work){us < 120000 ? 20 : 1, DC_US};
}

static void one_stretched_turn_does_little_harm(void **state)
{
    (void)state;
    for (int in_switch = 0; in_switch < 2; in_switch++) {
        struct estimate estimates[GROUPS];
        rotate(&(struct scenario){busy_then_calm, 41, 0, 40000, in_switch}, estimates);
        for (const struct estimate *each = estimates; each < estimates + GROUPS; each++) {
            assert_true(fabs(each->plain / each->truth - 1) > 0.2);
            assert_near(each->value / each->truth, 1, 0.001);
            assert_holds(each);
            assert_true(each->was_late);
        }
    }
}

static void a_punctual_run_keeps_the_plain_ratio(void **state)
{
    (void)state;
    struct estimate estimates[GROUPS];
    rotate(&(struct scenario){.workload = busy_then_calm}, estimates);
    for (const struct estimate *each = estimates; each < estimates + GROUPS; each++)
        assert_true(each->value == each->plain && !each->was_late);
}

static struct work steady(uint64_t us, bool is_stalled)
{
    (void)us, (void)is_stalled;
    return (struct work){5, DC_US};
}

static void a_stall_that_an_event_missed_widens_its_interval(void **state)
{
    (void)state;
    struct estimate quiet[GROUPS], stalled[GROUPS];
    rotate(&(struct scenario){.workload = steady}, quiet);
    rotate(&(struct scenario){steady, 41, 0, 100000, false}, stalled);
    assert_near(quiet[0].interval.high - quiet[0].interval.low, 0, 2);
    assert_near(stalled[0].value, stalled[0].truth, 1);
    assert_near(stalled[0].interval.low, stalled[0].truth - 0.5 * 5 * 100000, 2);
}

/* Four threads, and then one that wakes for a moment in each turn, at a far higher rate. */
static struct work parallel_then_asleep(uint64_t us, bool is_stalled)
{
    (void)is_stalled;
    return us < 240000 ? (struct work){4, 4 * DC_US}
           : us % 1000 ? (struct work){0}
                       : (struct work){1000, DC_US};
}

static void threads_and_sleep_bring_no_bias(void **state)
{
    (void)state;
    struct estimate estimates[GROUPS];
    rotate(&(struct scenario){parallel_then_asleep, 5, 27, 3000, false}, estimates);
    for (const struct estimate *each = estimates; each < estimates + GROUPS; each++) {
        assert_near(each->value / each->truth, 1, 0.005);
        assert_holds(each);
    }
}

static struct work frozen_too(uint64_t us, bool is_stalled)
{
    (void)us;
    return (struct work){is_stalled ? 0 : 5, DC_US};
}

static void no_events_are_invented_for_a_frozen_workload(void **state)
{
    (void)state;
    struct estimate estimates[GROUPS];
    rotate(&(struct scenario){frozen_too, 5, 25, 3000, false}, estimates);
    for (const struct estimate *each = estimates; each < estimates + GROUPS; each++)
        assert_near(each->value / each->truth, 1, 0.001);
}

/* Times are in microseconds. The turn should end at `due`. */
static struct dc_rotation_time timed(uint64_t due, uint64_t woke, uint64_t switch_wall,
                                     uint64_t switch_cpu)
{
    struct dc_stall_watch watch = {0};
    struct dc_rotation_time time = {0};
    dc_stall_watch_turn(&watch, DC_MS, due * DC_US, (struct dc_moment){woke * DC_US, 0}, &time);
    dc_stall_watch_switch(&watch, DC_MS, (struct dc_moment){woke * DC_US, 0},
                          (struct dc_moment){(woke + switch_wall) * DC_US, switch_cpu * DC_US},
                          &time);
    assert_int_equal(time.elapsed_ns, (woke + switch_wall) * DC_US);
    return time;
}

static void a_stall_is_time_in_which_detcount_did_not_run(void **state)
{
    (void)state;
    assert_int_equal(timed(1000, 1080, 20, 20).stalled_ns, 0);
    assert_int_equal(timed(1000, 4000, 20, 20).stalled_ns, 3 * DC_MS);
    assert_int_equal(timed(1000, 4000, 20, 20).in_switch_ns, 0);
    assert_int_equal(timed(4000, 4000, 20, 20).stalled_ns, 0);
    assert_int_equal(timed(1000, 1000, 3020, 20).in_switch_ns, 3 * DC_MS);
    assert_int_equal(timed(1000, 1000, 3020, 3020).stalled_ns, 0);

    /* One that comes before the turn's end is set moves that, and must not pass for punctual. */
    struct dc_stall_watch watch = {0};
    struct dc_rotation_time time = {0};
    dc_stall_watch_ready(&watch, DC_MS, (struct dc_moment){3 * DC_MS, 0});
    dc_stall_watch_turn(&watch, DC_MS, 4 * DC_MS, (struct dc_moment){4 * DC_MS, 0}, &time);
    assert_int_equal(time.stalled_ns, 3 * DC_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_stretched_turn_does_little_harm),
        cmocka_unit_test(a_punctual_run_keeps_the_plain_ratio),
        cmocka_unit_test(a_stall_that_an_event_missed_widens_its_interval),
        cmocka_unit_test(threads_and_sleep_bring_no_bias),
        cmocka_unit_test(no_events_are_invented_for_a_frozen_workload),
        cmocka_unit_test(a_stall_is_time_in_which_detcount_did_not_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
