#include "record/estimate.h"

#include <math.h>

const char *const dc_combine_names[] = {"scaled", "raw", "unscaled", "on-type", "window", NULL};

static struct dc_reading add_raw(const struct dc_count *counts, size_t count, uint64_t whole_ns)
{
    struct dc_reading sum = {.enabled = whole_ns};
    for (size_t i = 0; i < count; i++) {
        sum.raw += counts[i].raw;
        sum.running += counts[i].running;
        if (!whole_ns)
            sum.enabled = DC_MAX(sum.enabled, counts[i].enabled);
    }
    /* Clocks read one after another differ a little, and moving between core types takes time. */
    if (sum.running > sum.enabled || (count > 1 && sum.enabled - sum.running < sum.enabled / 1000))
        sum.enabled = sum.running;
    sum.value = dc_scale(sum.raw, sum.enabled, sum.running);
    return sum;
}

/* Scaled to the workload's time on the event's core type, which the last count holds. */
static struct dc_reading add_on_type(const struct dc_count *counts, size_t count, uint64_t whole_ns)
{
    struct dc_count clock = counts[count - 1];
    if (!clock.running)
        return (struct dc_reading){.value = NAN};
    /* The time that switching took is taken to be spread evenly over the types. */
    if (whole_ns && clock.enabled > clock.running)
        whole_ns = (uint64_t)dc_scale(whole_ns, clock.running, clock.enabled);
    return add_raw(counts, count - 1, whole_ns ? whole_ns : clock.running);
}

struct dc_reading dc_estimate(const struct dc_count *counts, size_t count, enum dc_combine combine,
                              uint64_t whole_ns)
{
    if (combine == DC_COMBINE_ON_TYPE && count)
        return add_on_type(counts, count, whole_ns);
    if (combine == DC_COMBINE_WINDOW && count && !whole_ns) {
        whole_ns = counts->enabled;
        for (size_t i = 1; i < count; i++)
            whole_ns = DC_MIN(whole_ns, counts[i].enabled);
    }
    if (combine != DC_COMBINE_SCALED) {
        struct dc_reading sum = add_raw(counts, count, whole_ns);
        if (combine == DC_COMBINE_UNSCALED && !whole_ns && sum.running)
            sum.value = sum.raw;
        return sum;
    }
    /* One descriptor without a turn makes the sum NaN: a part is not the whole. */
    struct dc_reading sum = {.value = count ? 0 : NAN};
    for (size_t i = 0; i < count; i++) {
        struct dc_reading part = add_raw(&counts[i], 1, whole_ns);
        sum.value += part.value;
        sum.raw += part.raw;
        sum.enabled += part.enabled;
        sum.running += part.running;
    }
    return sum;
}

/* Between two turns the workload is partly at work and partly interrupted by the switch. */
uint64_t dc_whole_time(uint64_t clock_ns, uint64_t turns_ns)
{
    uint64_t turns = turns_ns ? turns_ns : clock_ns;
    return turns + (DC_MAX(clock_ns, turns) - turns) / 2;
}

/* Clocks that are started and stopped one after another differ by about this much. */
#define CLOCK_SKEW_NS 50e3

/* Twice the way to the clock, so that `task-clock`, which equals that, is not at the very end. */
double dc_whole_time_doubt(uint64_t clock_ns, uint64_t turns_ns)
{
    double whole = (double)dc_whole_time(clock_ns, turns_ns);
    return whole > 0 ? (2 * fabs((double)clock_ns - whole) + CLOCK_SKEW_NS) / whole : 0;
}

/* The shares of a run's time, and of a count, beyond which stalls are worth a finding. */
#define LATE_TIME 0.05
#define LATE_COUNT 0.2

/* A short stall is enough, if it falls where much of the count does. */
bool dc_was_late(struct dc_rotation_time time, const struct dc_stall_sums *stalls)
{
    return (double)time.stalled_ns > LATE_TIME * (double)time.elapsed_ns ||
           sqrt(stalls->squares) > LATE_COUNT * stalls->count;
}

/*
 * Where a hypervisor stops the workload along with detcount, stalls hold time but no events, and
 * interpolating would invent some. The event's own stalls then all fall short. The plain ratio is
 * unbiased for any kind of stall, so it stays.
 */
double dc_stall_correction(uint64_t raw, uint64_t running, const struct dc_stall_sums *stalls)
{
    bool was_frozen = stalls->shortfall > sqrt(2 * stalls->shortfall_squares);
    double correction = stalls->count / stalls->length * (double)running / (double)raw;
    return was_frozen || !isnormal(correction) ? 1 : correction;
}
