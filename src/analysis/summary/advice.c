/* What a rotation did to a count, and what to do instead. */
#include <math.h>

#include "analysis/summary/findings.h"
#include "plan/rotation.h"

#define LARGE_ERROR 0.10
#define MANY_ROTATIONS 3

/* The remedy, followed by the one that always works. */
static const char *or_mux_off(const struct dc_observer *observer, const char *remedy)
{
    unsigned passes = observer->row->series->method.passes;
    if (!passes)
        return dc_format(observer->scratch, "%s; --mux off is exact.", remedy);
    return dc_format(observer->scratch, "%s; --mux off is exact and takes %u pass%s.", remedy,
                     passes, passes == 1 ? "" : "es");
}

static void observe_short_run(const struct dc_observer *observer, const struct dc_row *row)
{
    struct dc_pool *pool = observer->scratch;
    const struct dc_series *series = row->series;
    const struct dc_key *key = &series->key;
    const char *round =
        key->slots && row->slices.full_ns
            ? dc_format(pool, " (%u slots, %s)", key->slots, dc_turns_text(pool, row->slices, 0))
            : "";
    dc_observe(observer, DC_CODE_NO_TURN,
               dc_format(pool,
                         "the %s was too short for every event to get a turn in the %s "
                         "rotation%s. Such runs are uncounted, not 0.",
                         key->region   ? "region"
                         : key->thread ? "thread"
                                       : "run",
                         dc_mux_names[key->mux], round),
               or_mux_off(observer, key->mux == DC_MUX_SHUFFLED
                                        ? "Use a longer workload or a shorter --slice"
                                        : "Use a longer workload or --mux shuffled"));
}

void dc_observe_turns(const struct dc_observer *observer, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    const struct dc_key *key = &series->key;
    if (key->mux == DC_MUX_OFF || dc_same(series->method.source, DC_SOURCE_DERIVED) ||
        !series->readings.len)
        return;
    /* The workload was never on its core type, which has a finding of its own. */
    if (series->why.text && row->seconds == 0)
        return;
    if (row->uncounted && dc_same(series->method.source, DC_SOURCE_IMPORT))
        dc_observe(observer, DC_CODE_NO_TURN,
                   "got no turn in some runs, which are uncounted, not 0.",
                   "Measure fewer events at once, or a longer run.");
    else if (dc_kernel_rotates(key->mux) && dc_same(series->method.source, DC_SOURCE_PERF_EVENT) &&
             !series->method.order && series->method.group < 0 && !series->why.text &&
             (row->multiplexed || row->uncounted))
        dc_observe(observer, DC_CODE_COUNTER_TAKEN,
                   "fitted when the runs were planned, but counted only part of the time: another "
                   "program has taken a counter since.",
                   "Stop it, or measure again.");
    else if (row->uncounted)
        observe_short_run(observer, row);
    else if (!row->multiplexed && key->counters < key->slots && series->method.order &&
             !key->region && !key->thread)
        dc_observe(observer, DC_CODE_NOT_MULTIPLEXED,
                   dc_format(observer->scratch,
                             "the run ended before its first turn in the %s rotation did, so it "
                             "was not multiplexed and has no error.",
                             dc_mux_names[key->mux]),
                   dc_kernel_rotates(key->mux) ? "Use a longer workload or --mux shuffled."
                                               : "Use a longer workload or a shorter --slice.");
}

/* Whether the first round held far more than its share, and enough to explain half of the bias. */
static bool starts_with_a_burst(const struct dc_row *row, double rotations)
{
    const struct dc_series *series = row->series;
    if (series->closing_count == 0)
        return false;
    double share = series->opening_count / series->closing_count, bias = row->error.bias;
    double leverage = bias > 0 ? 1 / row->running - 1 : 1;
    return share * rotations > 1.5 && share * leverage > fabs(bias) / 2;
}

void dc_observe_order(const struct dc_observer *observer, const struct dc_row *row)
{
    struct dc_pool *pool = observer->scratch;
    const struct dc_series *series = row->series;
    const struct dc_key *key = &series->key;
    const struct dc_scaling_error *error = &row->error;
    /* An invalid row's error has a known cause, which is not the workload. */
    if (row->invalid || key->mux == DC_MUX_SHUFFLED || !error->runs || !key->slice_ns ||
        !key->slots || error->mean_abs < LARGE_ERROR || error->mean_abs < 2 * error->noise_floor ||
        dc_starts_with(key->event, "mem:"))
        return;
    uint64_t period_ns =
        key->slice_ns * (series->method.round_turns ? series->method.round_turns : key->slots);
    double rotations = row->seconds * 1e9 / (double)period_ns;
    if (rotations >= MANY_ROTATIONS && !starts_with_a_burst(row, rotations))
        dc_observe(observer, DC_CODE_IN_STEP,
                   dc_format(pool,
                             "the error stays large over many rotations. The workload may be in "
                             "step with the %s rotation, which repeats every %s, or do most of its "
                             "work in a few bursts, which fall to the same events every time.",
                             dc_mux_names[key->mux], dc_time_text(pool, period_ns)),
                   or_mux_off(observer, "--mux shuffled helps with both"));
    else if (error->bias_low > 0 || error->bias_high < 0)
        dc_observe(observer, DC_CODE_ORDER_BIAS,
                   dc_format(pool,
                             "biased by open order. The %s rotation always starts with the events "
                             "listed first, so each sees the same part of every run, and more runs "
                             "don't help.",
                             dc_mux_names[key->mux]),
                   or_mux_off(observer, "--mux shuffled has no such bias"));
}

void dc_observe_run_intervals(const struct dc_observer *observer, const struct dc_row *row)
{
    size_t few_turns = 0, one_burst = 0;
    dc_each (interval, &row->series->run_intervals) {
        few_turns += interval->state == DC_RUN_INTERVAL_FEW_TURNS;
        one_burst += interval->state == DC_RUN_INTERVAL_ONE_BURST;
    }
    if (row->max == 0 && !row->error.runs)
        return;
    if (few_turns && few_turns >= one_burst)
        dc_observe(observer, DC_CODE_INTERVAL_WITHHELD,
                   "the per-run interval is withheld in runs that gave it too few turns.",
                   "Use a longer workload or a shorter --slice.");
    else if (one_burst)
        dc_observe(
            observer, DC_CODE_INTERVAL_WITHHELD,
            "the per-run interval is withheld in runs where one turn held most of the count, "
            "or none saw any: such bursts are as easily missed.",
            "Use a shorter --slice, or --mux off.");
}
