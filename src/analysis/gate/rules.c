#include "analysis/gate/rules.h"

#include <math.h>

#include "analysis/compare/change.h"
#include "base/number.h"

enum { MOST_RUNS = 1000000 };

/* Gives true, so that a check which has settled the matter can return it. */
static DC_PRINTF(3) bool rule(struct dc_hearing *hearing, enum dc_outcome outcome,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hearing->ruling.outcome = outcome;
    hearing->ruling.reason = dc_vformat(hearing->pool, format, arguments);
    va_end(arguments);
    return true;
}

static bool excuse(struct dc_hearing *hearing, enum dc_excuse kind, const char *reason)
{
    hearing->excuse = kind;
    return rule(hearing, DC_UNDECIDED, "%s", reason);
}

/* 110 against 100 is within 10%, whatever binary fractions make of the two. */
static bool exceeds(double value, double limit)
{
    return value > limit * (1 + 1e-12);
}

/* With more digits where the usual ones would make a figure look equal to its limit. */
static const char *percent(const struct dc_hearing *hearing, double share, bool sign)
{
    struct dc_pool *pool = hearing->pool;
    double size = fabs(share), limit = hearing->ruling.gate->limit, gap = fabs(size - limit);
    if (gap <= limit * 1e-12 || gap > limit * 0.05)
        return dc_share_text(pool, share, sign);
    int decimals = DC_MAX(1, 1 - (int)floor(log10(gap * 100)));
    return dc_format(pool, sign ? "%+.*f%%" : "%.*f%%", decimals, share * 100);
}

static const char *over_runs(const struct dc_hearing *hearing, size_t runs)
{
    size_t failed = hearing->ruling.row->series->failed;
    return dc_format(hearing->pool, "%zu run%s%s", runs, dc_plural(runs),
                     failed ? dc_format(hearing->pool, " (%zu more failed)", failed) : "");
}

static bool is_zero(const struct dc_row *row)
{
    return !dc_row_flaw(row) && row->min == 0 && row->max == 0;
}

static bool is_unavailable(const struct dc_row *row)
{
    return row->status == DC_STATUS_NOT_SUPPORTED || row->status == DC_STATUS_NOT_PERMITTED;
}

static bool too_few(struct dc_hearing *hearing, size_t runs, size_t fewest, const char *where)
{
    size_t needed = DC_MAX(fewest, hearing->min_runs);
    if (runs >= needed)
        return false;
    hearing->ruling.runs_needed = needed;
    return rule(hearing, DC_UNDECIDED, "too few runs%s: %zu, and it needs %zu%s", where, runs,
                needed, needed == hearing->min_runs ? " (--min-runs)" : "");
}

static bool hides_runs(struct dc_hearing *hearing, const struct dc_series *series,
                       const char *where)
{
    return series->is_summary &&
           rule(hearing, DC_UNDECIDED, "perf stat -r hides its runs%s; save each run on its own",
                where);
}

/* For gates on counts, which have to be whole ones. */
static bool not_whole(struct dc_hearing *hearing, const struct dc_row *row, const char *where)
{
    if (dc_row_flaw(row))
        return rule(hearing, DC_UNDECIDED, "%s%s", dc_row_flaw(row), where);
    if (row->uncounted)
        return rule(hearing, DC_UNDECIDED, "no value in %zu of %zu runs%s", row->uncounted,
                    row->runs + row->uncounted, where);
    if (row->running < 1)
        return rule(hearing, DC_UNDECIDED, "only an estimate%s: counted for %s of the time", where,
                    dc_share_text(hearing->pool, row->running, false));
    return hides_runs(hearing, row->series, where);
}

static bool shows_nothing(struct dc_hearing *hearing)
{
    const struct dc_row *row = hearing->ruling.row;
    return not_whole(hearing, row, "") ||
           (is_zero(row) && excuse(hearing, DC_EXCUSE_ZERO, "zero in every run"));
}

static bool hear_determinism(struct dc_hearing *hearing)
{
    const struct dc_row *row = hearing->ruling.row;
    struct dc_pool *pool = hearing->pool;
    if (shows_nothing(hearing))
        return true;
    /* Two runs that differ settle it, however few there are. */
    if (row->min != row->max)
        return rule(hearing, DC_FAILED, "%zu different counts in %s, from %s to %s", row->distinct,
                    over_runs(hearing, row->runs), dc_count_text(pool, row->min),
                    dc_count_text(pool, row->max));
    if (!hearing->min_runs)
        hearing->min_runs = DC_DETERMINISM_RUNS;
    return too_few(hearing, row->runs, 3, "") ||
           rule(hearing, DC_PASSED, "%s in all %s", dc_count_text(pool, row->min),
                over_runs(hearing, row->runs));
}

static bool rule_on_figure(struct dc_hearing *hearing, const char *what, double value, size_t runs)
{
    const struct dc_gate *gate = hearing->ruling.gate;
    bool fails =
        gate->kind == DC_GATE_RUNNING ? exceeds(gate->limit, value) : exceeds(value, gate->limit);
    hearing->ruling.value = value;
    if (!isfinite(value))
        return rule(hearing, DC_UNDECIDED, "it has no %s", what);
    return rule(hearing, fails ? DC_FAILED : DC_PASSED, "%s %s over %s", what,
                percent(hearing, value, false), over_runs(hearing, runs));
}

static bool hear_cv(struct dc_hearing *hearing)
{
    const struct dc_row *row = hearing->ruling.row;
    return shows_nothing(hearing) || too_few(hearing, row->runs, 2, "") ||
           rule_on_figure(hearing, "cv", row->cv, row->runs);
}

/* Standard deviations of single runs, as shares. The second is 0 without a second sample. */
struct spreads {
    double ours, theirs;
};

static double margin_at(struct spreads spreads, size_t runs)
{
    return dc_difference_margin((struct dc_moments){runs, 0, spreads.ours},
                                (struct dc_moments){runs, 0, spreads.theirs});
}

/* The fewest runs on each side whose margin is below the gap; 0 past MOST_RUNS. */
static size_t runs_to_decide(struct spreads spreads, size_t runs, double gap)
{
    size_t low = runs + 1, high = MOST_RUNS;
    if (low > high || !(margin_at(spreads, high) < gap))
        return 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (margin_at(spreads, middle) < gap)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The ruling has its value and interval. `runs` is that of the smaller sample. */
static bool rule_on_interval(struct dc_hearing *hearing, const char *figure, struct spreads spreads,
                             size_t runs)
{
    struct dc_ruling *ruling = &hearing->ruling;
    double limit = ruling->gate->limit, low = ruling->low, high = ruling->high;
    if (!isfinite(low) || !isfinite(high))
        return rule(hearing, DC_UNDECIDED, "%s, with too much noise for an interval", figure);
    if (low != high)
        figure = dc_format(hearing->pool, "%s, 95%% interval %s to %s", figure,
                           percent(hearing, low, true), percent(hearing, high, true));
    if (exceeds(low, limit) || exceeds(-high, limit))
        return rule(hearing, DC_FAILED, "%s", figure);
    if (!exceeds(high, limit) && !exceeds(-low, limit))
        return rule(hearing, DC_PASSED, "%s", figure);
    ruling->runs_needed = runs_to_decide(spreads, runs, fabs(fabs(ruling->value) - limit));
    if (!ruling->runs_needed)
        return rule(hearing, DC_UNDECIDED,
                    "%s: it lies so near the limit that a million runs would not decide", figure);
    return rule(hearing, DC_UNDECIDED, "%s: about %s runs%s would decide", figure,
                dc_count_text(hearing->pool, ruling->runs_needed),
                spreads.theirs > 0 ? " on each side" : "");
}

static bool rule_on_change(struct dc_hearing *hearing, const struct dc_change *change)
{
    struct dc_pool *pool = hearing->pool;
    struct dc_ruling *ruling = &hearing->ruling;
    ruling->value = change->share;
    ruling->low = change->low;
    ruling->high = change->high;
    const char *figure = dc_format(pool, "from %s to %s", dc_count_text(pool, change->from.mean),
                                   dc_count_text(pool, change->to.mean));
    if (isfinite(change->share))
        figure = dc_format(pool, "change %s%s (%s)", percent(hearing, change->share, true),
                           change->exact ? " exactly" : "", figure);
    /* A baseline at or near 0 bounds no percentage, yet a change can still be past the limit. */
    double size = fabs((double)change->from.mean);
    double allowed = ruling->gate->limit * (size + dc_mean_margin(change->from));
    if (isnan(change->low) && fabsl(change->difference) - change->margin > allowed)
        return rule(hearing, DC_FAILED, "%s", figure);
    struct spreads spreads = {change->to.stddev / size,
                              change->from.stddev * fabs((double)change->to.mean) / size / size};
    return rule_on_interval(hearing, figure, spreads, DC_MIN(change->from.n, change->to.n));
}

static bool hear_change(struct dc_hearing *hearing)
{
    static const char there[] = " in the baseline";
    const struct dc_row *row = hearing->ruling.row, *base = hearing->baseline;
    if (!base)
        return excuse(hearing, DC_EXCUSE_ABSENT, "not in the baseline");
    if (is_unavailable(base))
        return excuse(hearing, DC_EXCUSE_ABSENT,
                      dc_format(hearing->pool, "%s%s", dc_row_flaw(base), there));
    if (not_whole(hearing, row, "") || not_whole(hearing, base, there))
        return true;
    if (is_zero(row) && is_zero(base))
        return excuse(hearing, DC_EXCUSE_ZERO, "zero in every run of both sides");
    size_t fewest = row->min == row->max && base->min == base->max ? 3 : 2;
    if (too_few(hearing, row->runs, fewest, "") || too_few(hearing, base->runs, fewest, there))
        return true;
    struct dc_change change = dc_change_of_count(hearing->pool, base, row);
    if (change.why)
        return rule(hearing, DC_UNDECIDED, "%s", change.why);
    return rule_on_change(hearing, &change);
}

static bool not_multiplexed(struct dc_hearing *hearing)
{
    const struct dc_row *row = hearing->ruling.row;
    if (!row->runs && !row->uncounted)
        return rule(hearing, DC_UNDECIDED, "not counted in any run");
    return !row->multiplexed && !row->uncounted &&
           excuse(hearing, DC_EXCUSE_ABSENT, "not multiplexed: it was counted all the time");
}

/* For gates on the error, which has to be known. */
static bool lacks_error(struct dc_hearing *hearing, size_t fewest)
{
    const struct dc_row *row = hearing->ruling.row;
    const struct dc_scaling_error *error = &row->error;
    if (not_multiplexed(hearing))
        return true;
    if (row->uncounted)
        return rule(hearing, DC_FAILED, "no turn in %zu of %s", row->uncounted,
                    over_runs(hearing, row->runs + row->uncounted));
    if (dc_row_flaw(row))
        return rule(hearing, DC_UNDECIDED, "%s", dc_row_flaw(row));
    if (!error->runs && is_zero(row))
        return excuse(hearing, DC_EXCUSE_ZERO, "zero in every run");
    if (!error->runs)
        return rule(hearing, DC_UNDECIDED,
                    "no error is known: it needs a twin or --mux off runs, with a count above 0");
    return hides_runs(hearing, row->series, "") || too_few(hearing, error->runs, fewest, "") ||
           (error->truth_series && (hides_runs(hearing, error->truth_series, " behind the truth") ||
                                    too_few(hearing, error->truth_runs, 2, " behind the truth")));
}

static bool below_noise(struct dc_hearing *hearing, const char *what, double value, double noise)
{
    if (!exceeds(noise, hearing->ruling.gate->limit))
        return false;
    hearing->ruling.value = value;
    return rule(hearing, DC_UNDECIDED,
                "%s %s, but the limit is below the noise floor of %s; use --truth twin or "
                "--stabilize",
                what, percent(hearing, value, false), percent(hearing, noise, false));
}

static bool hear_error(struct dc_hearing *hearing)
{
    const struct dc_scaling_error *error = &hearing->ruling.row->error;
    return lacks_error(hearing, 1) ||
           below_noise(hearing, "mean error", error->mean_abs, error->noise_floor) ||
           rule_on_figure(hearing, "mean error", error->mean_abs, error->runs);
}

/* The worst of many runs lies well above the noise floor, which is a mean. */
static bool worst_may_be_noise(struct dc_hearing *hearing)
{
    const struct dc_scaling_error *error = &hearing->ruling.row->error;
    double limit = hearing->ruling.gate->limit;
    if (!error->truth_series || !exceeds(error->max_abs, limit))
        return false;
    struct dc_row truth = dc_describe(error->truth_series);
    double noise =
        (double)(DC_MAX(truth.max - truth.mean, truth.mean - truth.min) / fabsl(truth.mean));
    return error->max_abs <= noise + limit &&
           below_noise(hearing, "worst error", error->max_abs, noise);
}

static bool hear_worst_error(struct dc_hearing *hearing)
{
    const struct dc_scaling_error *error = &hearing->ruling.row->error;
    return lacks_error(hearing, 1) ||
           below_noise(hearing, "worst error", error->max_abs, error->noise_floor) ||
           worst_may_be_noise(hearing) ||
           rule_on_figure(hearing, "worst error", error->max_abs, error->runs);
}

static bool hear_bias(struct dc_hearing *hearing)
{
    const struct dc_row *row = hearing->ruling.row;
    const struct dc_scaling_error *error = &row->error;
    if (lacks_error(hearing, 2))
        return true;
    hearing->ruling.value = error->bias;
    hearing->ruling.low = error->bias_low;
    hearing->ruling.high = error->bias_high;
    double runs = (double)error->runs, margin = (error->bias_high - error->bias_low) / 2;
    struct spreads spreads = {margin * sqrt(runs) / dc_t95(runs - 1), 0};
    size_t fewest = error->runs;
    if (error->truth_series) {
        struct dc_row truth = dc_describe(error->truth_series);
        spreads.ours = (double)(row->stddev / fabsl(truth.mean));
        spreads.theirs = truth.cv * fabs(1 + error->bias);
        fewest = DC_MIN(fewest, error->truth_runs);
    }
    return rule_on_interval(hearing,
                            dc_format(hearing->pool, "bias %s over %s",
                                      percent(hearing, error->bias, true),
                                      over_runs(hearing, error->runs)),
                            spreads, fewest);
}

static bool hear_running(struct dc_hearing *hearing)
{
    const struct dc_row *row = hearing->ruling.row;
    size_t runs = row->runs + row->uncounted;
    return not_multiplexed(hearing) || too_few(hearing, runs, 1, "") ||
           rule_on_figure(hearing, "running time", row->running, runs);
}

void dc_hear(struct dc_hearing *hearing)
{
    static bool (*const hear[])(struct dc_hearing *) = {
        [DC_GATE_DETERMINISTIC] = hear_determinism,
        [DC_GATE_CV] = hear_cv,
        [DC_GATE_CHANGE] = hear_change,
        [DC_GATE_ERROR] = hear_error,
        [DC_GATE_WORST_ERROR] = hear_worst_error,
        [DC_GATE_BIAS] = hear_bias,
        [DC_GATE_RUNNING] = hear_running,
    };
    if (!hearing->ruling.row)
        excuse(hearing, DC_EXCUSE_ABSENT, "only in the baseline");
    else if (is_unavailable(hearing->ruling.row))
        excuse(hearing, DC_EXCUSE_ABSENT, dc_row_flaw(hearing->ruling.row));
    else
        hear[hearing->ruling.gate->kind](hearing);
}
