#include "report/summary_answer.h"

#include <math.h>

#include "analysis/summary/disturbance.h"
#include "analysis/summary/scaling.h"
#include "base/number.h"

enum { MAX_NAMES = 6 };

enum line { INVALID, REPEATS, NEARLY, VARIES, ZERO, UNKNOWN, UNCOUNTED, LINE_COUNT };
static const char *const labels[] = {"Invalid",  "Repeats",    "Nearly repeats", "Varies",
                                     "Always 0", "Can't tell", "Not counted"};

/* One event at one privilege, over all its workloads, places and copies. */
struct event_tally {
    size_t rows, on_line[LINE_COUNT];
    double least_cv, most_cv; /* where it varies */
};

/* The multiplexed rows of one mode. */
struct mode_tally {
    size_t rows, too_short, missed_turns, undetectable, no_truth, invalid;
    const struct dc_row *best, *worst, *disturbed;
    const struct dc_row *slowed; /* the most */
    bool has_several_slowed;     /* workloads or points */
};

static enum line line_of(const struct dc_row *row)
{
    static const enum line lines[] = {
        [DC_VERDICT_UNKNOWN] = UNKNOWN,
        [DC_VERDICT_DETERMINISTIC] = REPEATS,
        [DC_VERDICT_ZERO] = ZERO,
        [DC_VERDICT_VARIABLE] = VARIES,
        [DC_VERDICT_NEAR_DETERMINISTIC] = NEARLY,
    };
    if (row->invalid)
        return INVALID;
    if (row->status == DC_STATUS_PARTIAL)
        return UNKNOWN;
    return row->runs ? lines[row->verdict] : UNCOUNTED;
}

static const char *label_of(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_key *key = &row->series->key;
    return dc_key_label(pool, &(struct dc_key){.event = key->event,
                                               .privilege = key->privilege,
                                               .region = key->region,
                                               .thread = key->thread});
}

static void tally_event(struct dc_pool *pool, struct dc_map *events, const struct dc_row *row)
{
    struct dc_map_entry *entry = dc_map_add(pool, events, label_of(pool, row));
    struct event_tally *tally = entry->value;
    if (!tally) {
        entry->value = tally = dc_new(pool, struct event_tally, 1);
        tally->least_cv = tally->most_cv = NAN;
    }
    enum line line = line_of(row);
    tally->rows++;
    tally->on_line[line]++;
    if (line == VARIES) {
        tally->least_cv = fmin(tally->least_cv, row->cv);
        tally->most_cv = fmax(tally->most_cv, row->cv);
    }
}

static const char *event_text(struct dc_pool *pool, const struct dc_map_entry *event,
                              enum line line)
{
    const struct event_tally *tally = event->value;
    const char *text = event->key;
    if (line == VARIES && isfinite(tally->most_cv))
        text = dc_format(pool, "%s by %s%s", text, tally->least_cv < tally->most_cv ? "up to " : "",
                         dc_share_text(pool, tally->most_cv, false));
    if (line != INVALID && tally->on_line[line] < tally->rows)
        text = dc_format(pool, "%s (%zu of %zu rows)", text, tally->on_line[line], tally->rows);
    return text;
}

/* NULL if no event is on it. */
static const char *line_text(struct dc_pool *pool, const struct dc_map *events, enum line line)
{
    dc_strings names = {0};
    dc_each (event, &events->entries)
        if (((const struct event_tally *)event->value)->on_line[line])
            dc_append(pool, &names, event_text(pool, event, line));
    return names.len ? dc_join_prose(pool, &names, MAX_NAMES) : NULL;
}

static void tally_slowdown(struct mode_tally *mode, const struct dc_row *row)
{
    /* A workload's rows share their runs, so the largest would be of the quickest `off` pass. */
    if (mode->slowed && dc_key_same_configuration(&mode->slowed->series->key, &row->series->key))
        return;
    mode->has_several_slowed = mode->slowed;
    if (!mode->slowed || row->slowdown.share > mode->slowed->slowdown.share)
        mode->slowed = row;
}

static void tally_mode(struct mode_tally *mode, const struct dc_row *row, enum fold fold)
{
    const struct dc_scaling_error *error = &row->error;
    mode->too_short += fold == FOLD_TOO_SHORT;
    if (fold != FOLD_NONE || row->series->status != DC_STATUS_OK)
        return;
    mode->rows++;
    mode->missed_turns += row->uncounted > 0;
    if (row->invalid || row->invalid_truth) {
        mode->invalid++;
        return;
    }
    if (dc_is_disturbed(error) &&
        (!mode->disturbed ||
         fabs(error->disturbance.share) > fabs(mode->disturbed->error.disturbance.share)))
        mode->disturbed = row;
    if (!row->multiplexed || !row->runs)
        return;
    if (isfinite(row->slowdown.share))
        tally_slowdown(mode, row);
    if (!error->runs) {
        mode->no_truth++;
    } else if (dc_error_undetectable(error)) {
        mode->undetectable++;
    } else {
        if (!mode->best || error->mean_abs < mode->best->error.mean_abs)
            mode->best = row;
        if (!mode->worst || error->mean_abs > mode->worst->error.mean_abs)
            mode->worst = row;
    }
}

static const char *errors_text(struct dc_pool *pool, const struct mode_tally *mode)
{
    const char *least = dc_share_text(pool, mode->best->error.mean_abs, false),
               *most = dc_share_text(pool, mode->worst->error.mean_abs, false),
               *best = label_of(pool, mode->best), *worst = label_of(pool, mode->worst);
    if (mode->best == mode->worst)
        return dc_format(pool, "mean error %s (%s)", most, worst);
    if (dc_same(best, worst))
        return dc_format(pool, "mean error from %s to %s (%s)", least, most, worst);
    return dc_format(pool, "mean error from %s (%s) to %s (%s)", least, best, most, worst);
}

static const char *slowdown_text(struct dc_pool *pool, const struct mode_tally *mode)
{
    const struct dc_slowdown *slowdown = &mode->slowed->slowdown;
    const char *text = dc_format(pool, "slow-down %s%s", mode->has_several_slowed ? "up to " : "",
                                 dc_share_text(pool, slowdown->share, true));
    if (!isfinite(slowdown->low))
        return dc_format(pool, "%s (too few runs for an interval)", text);
    return dc_format(pool, "%s (%s to %s)", text, dc_share_text(pool, slowdown->low, true),
                     dc_share_text(pool, slowdown->high, true));
}

static void add_exception(struct dc_pool *pool, dc_strings *parts, const char *what, size_t count,
                          size_t all)
{
    if (count)
        dc_append(pool, parts,
                  count == all ? what : dc_format(pool, "%s in %zu of %zu rows", what, count, all));
}

static const char *mode_text(struct dc_pool *pool, const struct mode_tally *mode)
{
    dc_strings parts = {0};
    if (mode->best && mode->worst)
        dc_append(pool, &parts, errors_text(pool, mode));
    if (mode->slowed)
        dc_append(pool, &parts, slowdown_text(pool, mode));
    if (mode->disturbed) {
        double share = mode->disturbed->error.disturbance.share;
        dc_append(pool, &parts,
                  dc_format(pool, "it also moved the true count of %s %s%s",
                            label_of(pool, mode->disturbed), isfinite(share) ? "by " : "from 0",
                            isfinite(share) ? dc_share_text(pool, share, true) : ""));
    }
    size_t all = mode->rows + mode->too_short;
    add_exception(pool, &parts, "invalid counts", mode->invalid, all);
    add_exception(pool, &parts, "the workload ran for less than a turn", mode->too_short, all);
    add_exception(pool, &parts, "runs with no turn", mode->missed_turns, all);
    add_exception(pool, &parts, "no error is detectable", mode->undetectable, all);
    add_exception(pool, &parts, "the error is unknown", mode->no_truth, all);
    return parts.len ? dc_join(pool, &parts, "; ") : "every event counted all the time";
}

dc_pairs summary_answer(struct dc_pool *pool, const struct dc_summary *summary,
                        const enum fold *folds)
{
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map events = {0};
    struct mode_tally modes[DC_MUX_ON + 1] = {0};
    for (size_t i = 0; i < summary->rows.len; i++) {
        const struct dc_row *row = &summary->rows.at[i];
        enum dc_mux mux = row->series->key.mux;
        if (mux != DC_MUX_OFF)
            tally_mode(&modes[mux], row, folds[i]);
        if (mux == DC_MUX_OFF ? folds[i] == FOLD_NONE : row->invalid != NULL)
            tally_event(scratch, &events, row);
    }
    dc_pairs answer = {0};
    for (enum line line = 0; line < LINE_COUNT; line++) {
        const char *text = line_text(scratch, &events, line);
        if (text)
            dc_append(pool, &answer, {labels[line], dc_strdup(pool, text)});
    }
    for (enum dc_mux mux = DC_MUX_KERNEL; mux <= DC_MUX_ON; mux++)
        if (modes[mux].rows || modes[mux].too_short)
            dc_append(pool, &answer,
                      {"Multiplexed", dc_format(pool, "%s: %s", dc_mux_names[mux],
                                                mode_text(scratch, &modes[mux]))});
    dc_pool_free(scratch);
    return answer;
}
