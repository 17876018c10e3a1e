#include "analysis/gate/rules.h"

#include <math.h>

#include "analysis/compare/change.h"
#include "analysis/drift.h"
#include "base/number.h"

enum { MAX_RUNS = 1000000 };

/* Gives true, so that a check which has settled the matter can return it. */
static DC_PRINTF(3) bool decide(struct dc_gate_evaluation *evaluation, enum dc_outcome outcome,
                                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    evaluation->result.outcome = outcome;
    evaluation->result.reason = dc_vformat(evaluation->pool, format, arguments);
    va_end(arguments);
    return true;
}

static bool skip(struct dc_gate_evaluation *evaluation, enum dc_skip_reason kind,
                 const char *reason)
{
    evaluation->skip = kind;
    return decide(evaluation, DC_UNDECIDED, "%s", reason);
}

/* 110 against 100 is within 10%, whatever binary fractions make of the two. */
static bool exceeds(double value, double limit)
{
    return value > limit * (1 + 1e-12);
}

/* With more digits where the usual ones would make a figure look equal to its limit. */
static const char *percent(const struct dc_gate_evaluation *evaluation, double share, bool sign)
{
    struct dc_pool *pool = evaluation->pool;
    double size = fabs(share), limit = evaluation->result.gate->limit, gap = fabs(size - limit);
    if (gap <= limit * 1e-12 || gap > limit * 0.05)
        return dc_share_text(pool, share, sign);
    int decimals = DC_MAX(1, 1 - (int)floor(log10(gap * 100)));
    return dc_format(pool, sign ? "%+.*f%%" : "%.*f%%", decimals, share * 100);
}

static const char *over_runs(const struct dc_gate_evaluation *evaluation, size_t runs)
{
    size_t failed = evaluation->result.row->series->failed;
    return dc_format(evaluation->pool, "%zu run%s%s", runs, dc_plural(runs),
                     failed ? dc_format(evaluation->pool, " (%zu more failed)", failed) : "");
}

static bool is_zero(const struct dc_row *row)
{
    return !dc_row_flaw(row) && row->min == 0 && row->max == 0;
}

static bool is_unavailable(const struct dc_row *row)
{
    return row->status == DC_STATUS_NOT_SUPPORTED || row->status == DC_STATUS_NOT_PERMITTED;
}

static bool too_few(struct dc_gate_evaluation *evaluation, size_t runs, size_t fewest,
                    const char *where)
{
    size_t needed = DC_MAX(fewest, evaluation->min_runs);
    if (runs >= needed)
        return false;
    evaluation->result.runs_needed = needed;
    return decide(evaluation, DC_UNDECIDED, "too few runs%s: %zu, and it needs %zu%s", where, runs,
                  needed, needed == evaluation->min_runs ? " (--min-runs)" : "");
}

static bool hides_runs(struct dc_gate_evaluation *evaluation, const struct dc_series *series,
                       const char *where)
{
    return series->method.is_summary &&
           decide(evaluation, DC_UNDECIDED,
                  "perf stat -r hides its runs%s; save each run on its own", where);
}

/* For gates on counts, which have to be whole ones. */
static bool not_whole(struct dc_gate_evaluation *evaluation, const struct dc_row *row,
                      const char *where)
{
    if (dc_row_flaw(row))
        return decide(evaluation, DC_UNDECIDED, "%s%s", dc_row_flaw(row), where);
    if (row->uncounted)
        return decide(evaluation, DC_UNDECIDED, "no value in %zu of %zu runs%s", row->uncounted,
                      row->runs + row->uncounted, where);
    if (row->running < 1)
        return decide(evaluation, DC_UNDECIDED, "only an estimate%s: counted for %s of the time",
                      where, dc_share_text(evaluation->pool, row->running, false));
    return hides_runs(evaluation, row->series, where);
}

static bool shows_nothing(struct dc_gate_evaluation *evaluation)
{
    const struct dc_row *row = evaluation->result.row;
    return not_whole(evaluation, row, "") ||
           (is_zero(row) && skip(evaluation, DC_SKIP_ZERO, "zero in every run"));
}

static bool evaluate_determinism(struct dc_gate_evaluation *evaluation)
{
    const struct dc_row *row = evaluation->result.row;
    struct dc_pool *pool = evaluation->pool;
    if (shows_nothing(evaluation))
        return true;
    /* Two runs that differ settle it, however few there are. */
    if (row->min != row->max)
        return decide(evaluation, DC_FAILED, "%zu different counts in %s, from %s to %s",
                      row->distinct, over_runs(evaluation, row->runs),
                      dc_count_text(pool, row->min), dc_count_text(pool, row->max));
    if (!evaluation->min_runs)
        evaluation->min_runs = DC_DETERMINISM_RUNS;
    return too_few(evaluation, row->runs, 3, "") ||
           decide(evaluation, DC_PASSED, "%s in all %s", dc_count_text(pool, row->min),
                  over_runs(evaluation, row->runs));
}

static bool decide_on_figure(struct dc_gate_evaluation *evaluation, const char *what, double value,
                             size_t runs)
{
    const struct dc_gate *gate = evaluation->result.gate;
    bool fails =
        gate->kind == DC_GATE_RUNNING ? exceeds(gate->limit, value) : exceeds(value, gate->limit);
    evaluation->result.value = value;
    if (!isfinite(value))
        return decide(evaluation, DC_UNDECIDED, "it has no %s", what);
    return decide(evaluation, fails ? DC_FAILED : DC_PASSED, "%s %s over %s", what,
                  percent(evaluation, value, false), over_runs(evaluation, runs));
}

static bool evaluate_cv(struct dc_gate_evaluation *evaluation)
{
    const struct dc_row *row = evaluation->result.row;
    return shows_nothing(evaluation) || too_few(evaluation, row->runs, 2, "") ||
           decide_on_figure(evaluation, "cv", row->cv, row->runs);
}

/* Standard deviations of single runs, as shares. The second is 0 without a second sample. */
struct spreads {
    double ours, theirs;
};

/* For the interval of one sample's mean. */
static struct spreads spreads_of_interval(double low, double high, size_t runs)
{
    return (struct spreads){(high - low) / 2 * sqrt((double)runs) / dc_t95((double)runs - 1), 0};
}

static double margin_at(struct spreads spreads, size_t runs)
{
    return dc_difference_margin((struct dc_moments){runs, 0, spreads.ours},
                                (struct dc_moments){runs, 0, spreads.theirs});
}

/* The fewest runs on each side whose margin is below the gap; 0 past MAX_RUNS. */
static size_t runs_to_decide(struct spreads spreads, size_t runs, double gap)
{
    size_t low = runs + 1, high = MAX_RUNS;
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

/* How far a signed figure goes in the direction that the gate limits. */
static double toward_limit(const struct dc_gate *gate, double figure)
{
    return gate->kind == DC_GATE_INCREASE   ? figure
           : gate->kind == DC_GATE_DECREASE ? -figure
                                            : fabs(figure);
}

/* The result has its value and interval. `runs` is that of the smaller sample. */
static bool decide_on_interval(struct dc_gate_evaluation *evaluation, const char *figure,
                               struct spreads spreads, size_t runs)
{
    struct dc_gate_result *result = &evaluation->result;
    double limit = result->gate->limit, low = result->low, high = result->high;
    if (!isfinite(low) || !isfinite(high))
        return decide(evaluation, DC_UNDECIDED, "%s, with too much noise for an interval", figure);
    if (low != high)
        figure = dc_format(evaluation->pool, "%s, 95%% interval %s to %s", figure,
                           percent(evaluation, low, true), percent(evaluation, high, true));
    bool low_is_past = exceeds(toward_limit(result->gate, low), limit);
    bool high_is_past = exceeds(toward_limit(result->gate, high), limit);
    if (low_is_past && high_is_past && (low > 0 || high < 0))
        return decide(evaluation, DC_FAILED, "%s", figure);
    if (!low_is_past && !high_is_past)
        return decide(evaluation, DC_PASSED, "%s", figure);
    if (evaluation->drifts)
        return decide(evaluation, DC_UNDECIDED, "%s", figure);
    result->runs_needed =
        runs_to_decide(spreads, runs, fabs(toward_limit(result->gate, result->value) - limit));
    if (!result->runs_needed)
        return decide(evaluation, DC_UNDECIDED,
                      "%s: it lies so near the limit that a million runs would not decide", figure);
    return decide(evaluation, DC_UNDECIDED, "%s: about %s runs%s would decide", figure,
                  dc_count_text(evaluation->pool, result->runs_needed),
                  spreads.theirs > 0 ? " on each side" : "");
}

static bool decide_on_change(struct dc_gate_evaluation *evaluation, const struct dc_change *change)
{
    struct dc_pool *pool = evaluation->pool;
    struct dc_gate_result *result = &evaluation->result;
    result->value = change->share;
    result->low = change->low;
    result->high = change->high;
    const char *figure = dc_format(pool, "from %s to %s", dc_count_text(pool, change->from.mean),
                                   dc_count_text(pool, change->to.mean));
    if (isfinite(change->share))
        figure = dc_format(pool, "change %s%s (%s)", percent(evaluation, change->share, true),
                           change->exact ? " exactly" : "", figure);
    /* A baseline at or near 0 bounds no percentage, yet a change can still be past the limit. */
    double size = fabs((double)change->from.mean);
    double allowed = result->gate->limit * (size + dc_mean_margin(change->from));
    double toward = toward_limit(result->gate, (double)change->difference);
    if (isnan(change->low) && toward - change->margin > allowed)
        return decide(evaluation, DC_FAILED, "%s", figure);
    if (isnan(change->low) && toward + change->margin < 0)
        return decide(evaluation, DC_PASSED, "%s", figure);
    struct spreads spreads = {change->to.stddev / size,
                              change->from.stddev * fabs((double)change->to.mean) / size / size};
    if (change->pairs)
        spreads = spreads_of_interval(change->low, change->high, change->pairs);
    return decide_on_interval(evaluation, figure, spreads, DC_MIN(change->from.n, change->to.n));
}

static bool evaluate_change(struct dc_gate_evaluation *evaluation)
{
    static const char there[] = " in the baseline";
    const struct dc_row *row = evaluation->result.row, *base = evaluation->baseline;
    if (!base)
        return skip(evaluation, DC_SKIP_ABSENT, "not in the baseline");
    if (is_unavailable(base))
        return skip(evaluation, DC_SKIP_ABSENT,
                    dc_format(evaluation->pool, "%s%s", dc_row_flaw(base), there));
    if (not_whole(evaluation, row, "") || not_whole(evaluation, base, there))
        return true;
    if (is_zero(row) && is_zero(base))
        return skip(evaluation, DC_SKIP_ZERO, "zero in every run of both sides");
    size_t fewest = row->min == row->max && base->min == base->max ? 3 : 2;
    if (too_few(evaluation, row->runs, fewest, "") ||
        too_few(evaluation, base->runs, fewest, there))
        return true;
    struct dc_change change = dc_change_of_count(evaluation->pool, base, row);
    if (change.why)
        return decide(evaluation, DC_UNDECIDED, "%s", change.why);
    evaluation->drifts = change.drifts;
    decide_on_change(evaluation, &change);
    enum dc_outcome outcome = evaluation->result.outcome;
    if (change.drifts &&
        (outcome == DC_UNDECIDED ||
         (outcome == DC_FAILED && dc_within_drift(change.from.mean, change.to.mean))))
        decide(evaluation, DC_UNDECIDED,
               "%s: drift between separate measurements can't be told from a change; measure both "
               "with --command",
               evaluation->result.reason);
    return true;
}

static bool not_multiplexed(struct dc_gate_evaluation *evaluation)
{
    const struct dc_row *row = evaluation->result.row;
    if (!row->runs && !row->uncounted)
        return decide(evaluation, DC_UNDECIDED, "not counted in any run");
    return !row->multiplexed && !row->uncounted &&
           skip(evaluation, DC_SKIP_ABSENT, "not multiplexed: it was counted all the time");
}

/* For gates on the error, which has to be known. */
static bool lacks_error(struct dc_gate_evaluation *evaluation, size_t fewest)
{
    const struct dc_row *row = evaluation->result.row;
    const struct dc_scaling_error *error = &row->error;
    if (not_multiplexed(evaluation))
        return true;
    if (row->uncounted)
        return decide(evaluation, DC_FAILED, "no turn in %zu of %s", row->uncounted,
                      over_runs(evaluation, row->runs + row->uncounted));
    if (dc_row_flaw(row))
        return decide(evaluation, DC_UNDECIDED, "%s", dc_row_flaw(row));
    if (!error->runs && is_zero(row))
        return skip(evaluation, DC_SKIP_ZERO, "zero in every run");
    if (!error->runs)
        return decide(evaluation, DC_UNDECIDED,
                      "no error is known: it needs a twin or --mux off runs, with a count above 0");
    return hides_runs(evaluation, row->series, "") ||
           too_few(evaluation, error->runs, fewest, "") ||
           (error->truth_series &&
            (hides_runs(evaluation, error->truth_series, " behind the truth") ||
             too_few(evaluation, error->truth_runs, 2, " behind the truth")));
}

static bool below_noise(struct dc_gate_evaluation *evaluation, const char *what, double value,
                        double noise)
{
    if (!exceeds(noise, evaluation->result.gate->limit))
        return false;
    evaluation->result.value = value;
    return decide(evaluation, DC_UNDECIDED,
                  "%s %s, but the limit is below the noise floor of %s; use --truth twin or "
                  "--stabilize",
                  what, percent(evaluation, value, false), percent(evaluation, noise, false));
}

static bool evaluate_error(struct dc_gate_evaluation *evaluation)
{
    const struct dc_scaling_error *error = &evaluation->result.row->error;
    return lacks_error(evaluation, 1) ||
           below_noise(evaluation, "mean error", error->mean_abs, error->noise_floor) ||
           decide_on_figure(evaluation, "mean error", error->mean_abs, error->runs);
}

/* The worst of many runs lies well above the noise floor, which is a mean. */
static bool worst_may_be_noise(struct dc_gate_evaluation *evaluation)
{
    const struct dc_scaling_error *error = &evaluation->result.row->error;
    double limit = evaluation->result.gate->limit;
    if (!error->truth_series || !exceeds(error->max_abs, limit))
        return false;
    struct dc_row truth = dc_describe(error->truth_series);
    double noise =
        (double)(DC_MAX(truth.max - truth.mean, truth.mean - truth.min) / fabsl(truth.mean));
    return error->max_abs <= noise + limit &&
           below_noise(evaluation, "worst error", error->max_abs, noise);
}

static bool evaluate_worst_error(struct dc_gate_evaluation *evaluation)
{
    const struct dc_scaling_error *error = &evaluation->result.row->error;
    return lacks_error(evaluation, 1) ||
           below_noise(evaluation, "worst error", error->max_abs, error->noise_floor) ||
           worst_may_be_noise(evaluation) ||
           decide_on_figure(evaluation, "worst error", error->max_abs, error->runs);
}

static bool evaluate_bias(struct dc_gate_evaluation *evaluation)
{
    const struct dc_row *row = evaluation->result.row;
    const struct dc_scaling_error *error = &row->error;
    if (lacks_error(evaluation, 2))
        return true;
    evaluation->result.value = error->bias;
    evaluation->result.low = error->bias_low;
    evaluation->result.high = error->bias_high;
    struct spreads spreads = spreads_of_interval(error->bias_low, error->bias_high, error->runs);
    size_t fewest = error->runs;
    if (error->truth_series) {
        struct dc_row truth = dc_describe(error->truth_series);
        spreads.ours = (double)(row->stddev / fabsl(truth.mean));
        spreads.theirs = truth.cv * fabs(1 + error->bias);
        fewest = DC_MIN(fewest, error->truth_runs);
    }
    return decide_on_interval(evaluation,
                              dc_format(evaluation->pool, "bias %s over %s",
                                        percent(evaluation, error->bias, true),
                                        over_runs(evaluation, error->runs)),
                              spreads, fewest);
}

static bool evaluate_running(struct dc_gate_evaluation *evaluation)
{
    const struct dc_row *row = evaluation->result.row;
    size_t runs = row->runs + row->uncounted;
    return not_multiplexed(evaluation) || too_few(evaluation, runs, 1, "") ||
           decide_on_figure(evaluation, "running time", row->running, runs);
}

/* A twin hides the disturbance, so a pass on the error alone is not yet a pass. */
static void add_disturbance(struct dc_gate_evaluation *evaluation)
{
    struct dc_gate_result *result = &evaluation->result;
    const struct dc_disturbance *disturbance = &result->row->error.disturbance;
    enum dc_gate_kind kind = result->gate->kind;
    if (kind < DC_GATE_ERROR || kind > DC_GATE_BIAS ||
        disturbance->evidence == DC_DISTURBANCE_NO_SIGN || isnan(disturbance->share))
        return;
    double error = kind == DC_GATE_BIAS ? fmax(-result->low, result->high) : result->value;
    double limit = result->gate->limit, together = (1 + error) * (1 + fabs(disturbance->share)) - 1;
    /* At its least, a bias works against the disturbance. */
    double least =
        fmax(disturbance->low, -disturbance->high) + (kind == DC_GATE_BIAS ? -error : error);
    bool is_shown = disturbance->evidence == DC_DISTURBANCE_SHOWN;
    const char *size = isfinite(together) ? dc_format(evaluation->pool, "of %s, together %s",
                                                      percent(evaluation, disturbance->share, true),
                                                      percent(evaluation, together, false))
                                          : "from 0 in the unmultiplexed runs";
    if (!exceeds(together, limit))
        decide(evaluation, DC_PASSED, "%s, and a disturbance %s", result->reason, size);
    else if (is_shown && exceeds(least, limit))
        decide(evaluation, DC_FAILED, "%s, but a disturbance %s", result->reason, size);
    else
        decide(evaluation, DC_UNDECIDED, "%s, but a disturbance %s; more runs may decide",
               result->reason, size);
}

/* A number that is known to be wrong can still fail a gate, but nothing else. */
static void obey_severity(struct dc_gate_evaluation *evaluation)
{
    struct dc_gate_result *result = &evaluation->result;
    const char *invalid =
        dc_why_invalid(evaluation->pool, evaluation->baseline, "baseline", result->row, true);
    if (!invalid)
        return;
    evaluation->skip = DC_SKIP_NONE;
    result->runs_needed = 0;
    decide(evaluation, DC_MAX(result->outcome, DC_UNDECIDED), "%s; as measured, %s", invalid,
           result->reason);
}

void dc_gate_evaluate(struct dc_gate_evaluation *evaluation)
{
    static bool (*const evaluate[])(struct dc_gate_evaluation *) = {
        [DC_GATE_DETERMINISTIC] = evaluate_determinism,
        [DC_GATE_CV] = evaluate_cv,
        [DC_GATE_CHANGE] = evaluate_change,
        [DC_GATE_INCREASE] = evaluate_change,
        [DC_GATE_DECREASE] = evaluate_change,
        [DC_GATE_ERROR] = evaluate_error,
        [DC_GATE_WORST_ERROR] = evaluate_worst_error,
        [DC_GATE_BIAS] = evaluate_bias,
        [DC_GATE_RUNNING] = evaluate_running,
    };
    if (!evaluation->result.row)
        skip(evaluation, DC_SKIP_ABSENT, "only in the baseline");
    else if (is_unavailable(evaluation->result.row))
        skip(evaluation, DC_SKIP_ABSENT, dc_row_flaw(evaluation->result.row));
    else
        evaluate[evaluation->result.gate->kind](evaluation);
    if (evaluation->result.outcome == DC_PASSED)
        add_disturbance(evaluation);
    obey_severity(evaluation);
}
