/* What a rotation did to a count, and what to do instead. */
#include <math.h>

#include "analysis/summary/findings.h"
#include "plan/rotation.h"

#define LARGE_ERROR 0.10
#define MANY_ROTATIONS 3

static const char *exact_way(struct dc_pool *pool, const struct dc_series *series)
{
    if (!series->method.passes)
        return "--mux off is exact";
    return dc_format(pool, "--mux off is exact and takes %u pass%s", series->method.passes,
                     series->method.passes == 1 ? "" : "es");
}

const char *dc_advise_on_turns(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    const struct dc_key *key = &series->key;
    if (key->mux == DC_MUX_OFF || dc_same(series->method.source, DC_SOURCE_DERIVED) ||
        !series->readings.len)
        return NULL;
    if (row->uncounted && dc_same(series->method.source, DC_SOURCE_IMPORT))
        return "got no turn in some runs, which are uncounted, not 0. Measure fewer events at "
               "once, or a longer run.";
    if (key->mux == DC_MUX_KERNEL && dc_same(series->method.source, DC_SOURCE_PERF_EVENT) &&
        !series->method.order && series->method.group < 0 && !series->why.text &&
        (row->multiplexed || row->uncounted))
        return "fitted when the runs were planned, but counted only part of the time: another "
               "program has taken a counter since. Stop it, or measure again.";
    if (row->uncounted) {
        const char *round =
            key->slots && key->slice_ns
                ? dc_format(pool, " (%u places, %s a turn)", key->slots,
                            dc_slice_text(pool, series->method.first_slice_ns, key->slice_ns))
                : "";
        return dc_format(pool,
                         "the run was too short for every event to get a turn in the %s "
                         "rotation%s. Such runs are uncounted, not 0. Use a longer workload%s; %s.",
                         dc_mux_names[key->mux], round,
                         key->mux == DC_MUX_SHUFFLED ? " or a shorter --slice"
                                                     : " or --mux shuffled",
                         exact_way(pool, series));
    }
    if (row->multiplexed || key->counters >= key->slots || !series->method.order)
        return NULL;
    return dc_format(pool,
                     "the run ended before its first turn in the %s rotation did, so it was not "
                     "multiplexed and has no error. Use a longer workload or %s.",
                     dc_mux_names[key->mux],
                     key->mux == DC_MUX_KERNEL ? "--mux shuffled" : "a shorter --slice");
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

const char *dc_advise_on_order(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    const struct dc_key *key = &series->key;
    const struct dc_scaling_error *error = &row->error;
    if ((key->mux != DC_MUX_KERNEL && key->mux != DC_MUX_EMULATED) || !error->runs ||
        !key->slice_ns || !key->slots || error->mean_abs < LARGE_ERROR ||
        error->mean_abs < 2 * error->noise_floor || dc_starts_with(key->event, "mem:"))
        return NULL;
    uint64_t period_ns =
        key->slice_ns * (series->method.round_turns ? series->method.round_turns : key->slots);
    double rotations = row->seconds * 1e9 / (double)period_ns;
    const char *period = dc_time_text(pool, period_ns);
    if (rotations >= MANY_ROTATIONS && !starts_with_a_burst(row, rotations))
        return dc_format(
            pool,
            "the error stays large over many rotations. The workload may be in step with the %s "
            "rotation, which repeats every %s, or do most of its work in a few bursts, which fall "
            "to the same events every time. --mux shuffled helps with both; %s.",
            dc_mux_names[key->mux], period, exact_way(pool, series));
    if (error->bias_low > 0 || error->bias_high < 0)
        return dc_format(pool,
                         "biased by open order. The %s rotation always starts with the events "
                         "listed first, so each sees the same part of every run, and more runs "
                         "don't help. --mux shuffled has no such bias; %s.",
                         dc_mux_names[key->mux], exact_way(pool, series));
    return NULL;
}

const char *dc_advise_on_run_intervals(struct dc_pool *pool, const struct dc_row *row)
{
    size_t states[DC_RUN_INTERVAL_ONE_BURST + 1] = {0};
    (void)pool;
    dc_each (bar, &row->series->run_intervals)
        states[bar->state]++;
    if (row->max == 0 && !row->error.runs)
        return NULL;
    if (states[DC_RUN_INTERVAL_FEW_TURNS] &&
        states[DC_RUN_INTERVAL_FEW_TURNS] >= states[DC_RUN_INTERVAL_ONE_BURST])
        return "the error bar is withheld in runs that gave it too few turns. Use a longer "
               "workload or a shorter --slice.";
    if (states[DC_RUN_INTERVAL_ONE_BURST])
        return "the error bar is withheld in runs where one turn held most of the count, or none "
               "saw any: such bursts are as easily missed. Use a shorter --slice, or --mux off.";
    return NULL;
}
