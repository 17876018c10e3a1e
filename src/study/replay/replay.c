#include "study/replay/replay.h"

#include <math.h>

#include "analysis/metric/derive.h"
#include "plan/experiment.h"
#include "plan/grouping.h"
#include "record/estimate.h"
#include "record/run_index.h"
#include "record/shuffled.h"
#include "study/replay/placement.h"

/* How far a --slice may be from a whole number of intervals, and still be taken as it is. */
#define SLICE_SLACK 0.05
/* By default there is a slot for each event, so trying all for each would take quadratic time. */
#define MAX_SLOTS_TRIED 200U
#define MAX_COUNTS 100000000

struct replayer {
    const struct dc_replay *replay;
    struct dc_pool *pool;
    const struct dc_dataset *recorded;
    struct dc_trace trace;
    dc_formulas formulas;
    struct dc_dataset *result;
    struct dc_error *error;
};

/* One combination of the lists. */
struct setup {
    enum dc_mux mux;
    struct dc_sharing sharing;
    uint64_t slice_ns;
    size_t stride; /* intervals in a turn */
    size_t runs;
    struct dc_placement placement;
    size_t groups, groups_used; /* of the rotation, and those up to the last that has a track */
    /* Where the first track can stand: in each slot, or pack. Those tried are spread evenly. */
    size_t starts, starts_tried;
    struct dc_turn_log **all_turns; /* for each track that is a check: a log for each recording */
};
typedef DC_ARRAY(struct setup) setup_list;

/* For each group of the placement, the turns in which it is on in this run. */
static dc_index_lists schedule(struct dc_pool *pool, const struct replayer *replayer,
                               const struct setup *setup, size_t run)
{
    struct dc_rotation rotation =
        dc_placement_rotation(pool, &setup->placement, dc_random_seed(replayer->replay->seed, run));
    size_t count = rotation.groups.len,
           start = run % setup->starts_tried * setup->starts / setup->starts_tried;
    size_t shift =
        setup->mux == DC_MUX_SHUFFLED
            ? (size_t)(dc_rotation_group_of(&rotation, (unsigned)start) - rotation.groups.at)
            : start;
    dc_index_lists turns = {dc_new(pool, dc_indexes, count), count, count};
    for (size_t turn = 0; turn * setup->stride < replayer->trace.max_intervals; turn++) {
        dc_rotation_turn(&rotation);
        for (size_t i = 0; i < setup->groups_used; i++)
            if (rotation.groups.at[(i + shift) % count].on)
                dc_append(pool, &turns.at[i], turn);
    }
    return turns;
}

/* A counter on one recording. */
struct simulated_counter {
    const struct dc_track *track;
    size_t recording;
    struct dc_turn_log log;
    struct dc_turn_log *checks; /* in its turns; NULL unless it is shuffled */
};

static void log_turn(struct dc_turn_log *log, const dc_recording *recording, size_t turn,
                     size_t stride)
{
    size_t last = recording->len - 1;
    const struct dc_trace_point *from = &recording->at[DC_MIN(turn * stride, last)],
                                *to = &recording->at[DC_MIN((turn + 1) * stride, last)];
    dc_turn_log_add(log, to->count - from->count, to->ns - from->ns);
}

static void count_turn(struct simulated_counter *counter, size_t turn, size_t stride)
{
    const struct dc_track *track = counter->track;
    log_turn(&counter->log, &track->recordings.at[counter->recording], turn, stride);
    for (size_t i = 0; counter->checks && i < DC_CHECKS; i++) {
        if (!track->checks[i])
            continue;
        log_turn(&counter->checks[i], &track->checks[i]->recordings.at[counter->recording], turn,
                 stride);
        dc_turn_log_multiply_check(&counter->log, i, &counter->checks[i]);
    }
}

/* It is the same in every replay, so it is made once. */
static const struct dc_turn_log *all_turns(const struct replayer *replayer,
                                           const struct setup *setup, const struct dc_track *track,
                                           size_t index)
{
    struct dc_turn_log **logs = &setup->all_turns[track - replayer->trace.tracks.at];
    *logs = *logs ? *logs : dc_new(replayer->pool, struct dc_turn_log, track->recordings.len);
    const dc_recording *recording = &track->recordings.at[index];
    bool is_made = (*logs)[index].length;
    for (size_t turn = 0; !is_made && turn * setup->stride < recording->len; turn++)
        log_turn(&(*logs)[index], recording, turn, setup->stride);
    return &(*logs)[index];
}

static void finish_checks(const struct replayer *replayer, const struct setup *setup,
                          struct simulated_counter *counter)
{
    for (size_t i = 0; counter->checks && i < DC_CHECKS; i++)
        if (counter->track->checks[i])
            dc_turn_log_finish_check(
                &counter->log, i, &counter->checks[i],
                all_turns(replayer, setup, counter->track->checks[i], counter->recording));
}

static void add_reading(struct dc_dataset *result, struct dc_series *series,
                        const struct simulated_counter *counter)
{
    const struct dc_track *track = counter->track;
    const dc_recording *recording = &track->recordings.at[counter->recording];
    struct dc_count seen = {counter->log.count, recording->at[recording->len - 1].ns,
                            counter->log.length};
    struct dc_reading reading = dc_estimate(&seen, 1, DC_COMBINE_RAW, 0);
    struct dc_run_interval interval = {.state = DC_RUN_INTERVAL_NONE};
    if (series->key.mux == DC_MUX_SHUFFLED && seen.running && seen.running < seen.enabled)
        interval = dc_estimate_shuffled(&reading, &counter->log.sums, 0);

    long double scale = track->scale;
    reading.value *= scale;
    reading.run = result->runs;
    reading.flags |= track->has_raw ? 0 : DC_READING_NO_RAW;
    dc_append(result->pool, &series->readings, reading);
    dc_series_set_truth(result, series, recording->at[recording->len - 1].count * scale);
    interval.low *= track->scale;
    interval.high *= track->scale;
    if (interval.state != DC_RUN_INTERVAL_NONE)
        dc_series_set_run_interval(result, series, interval);
}

static struct dc_key replayed_key(struct dc_key key, const struct setup *setup)
{
    key.mux = setup->mux;
    key.counters = setup->sharing.counters;
    key.slots = setup->sharing.slots;
    key.slice_ns = setup->slice_ns;
    return key;
}

/* NULL if the lists named this combination before. */
static struct dc_series *add_series(struct dc_dataset *result, const struct dc_track *track,
                                    const struct dc_placed_track *placed, const struct setup *setup)
{
    const struct dc_series *recorded = track->series;
    struct dc_key key = replayed_key(recorded->key, setup);
    if (dc_dataset_find(result, &key))
        return NULL;
    struct dc_series *series = dc_dataset_series(result, &key, DC_SOURCE_REPLAY);
    series->truth = DC_TRUTH_REPLAY;
    series->status = recorded->status;
    series->why = (struct dc_reason){dc_strdup(result->pool, recorded->why.text),
                                     dc_strdup(result->pool, recorded->why.remedy)};
    series->method.unit = dc_strdup(result->pool, recorded->method.unit);
    series->method.scale = track->scale;
    series->method.encodings = recorded->method.encodings;
    series->method.filter = recorded->method.filter;
    series->method.from_glob = recorded->method.from_glob;
    series->method.round_turns = (unsigned)setup->groups;
    series->method.turn_group = placed->turn_group;
    series->method.perf_command = dc_strdup(result->pool, placed->perf_command);
    return series;
}

static void settle_placement(const struct replayer *replayer, struct setup *setup)
{
    setup->placement = dc_place_tracks(replayer->pool, &replayer->trace, &replayer->formulas,
                                       setup->mux, setup->sharing);
    setup->groups =
        dc_placement_rotation(replayer->pool, &setup->placement, (struct dc_random){0}).groups.len;
    for (size_t i = 0; i < replayer->trace.tracks.len; i++)
        setup->groups_used = DC_MAX(setup->groups_used, setup->placement.tracks[i].group + 1);
}

static void settle_runs(const struct replayer *replayer, struct setup *setup)
{
    setup->starts = setup->mux == DC_MUX_SHUFFLED ? setup->sharing.slots : setup->groups;
    setup->starts_tried = setup->starts;
    if (replayer->replay->runs) {
        setup->runs = replayer->replay->runs;
    } else if (setup->mux == DC_MUX_SHUFFLED) {
        setup->runs = DC_SHUFFLED_REPLAYS;
    } else {
        setup->starts_tried = DC_MIN(setup->starts, MAX_SLOTS_TRIED);
        setup->runs = setup->starts_tried * replayer->trace.max_recordings;
    }
}

static int check_size(const struct replayer *replayer, size_t setups, double runs)
{
    double tracks = (double)replayer->trace.tracks.len;
    if (tracks * (double)setups > DC_MAX_SERIES)
        dc_fail(replayer->error, DC_USAGE, "the report would be over the limit of %d rows",
                DC_MAX_SERIES);
    else if (tracks * runs > MAX_COUNTS)
        dc_fail(replayer->error, DC_USAGE, "the replay would be over the limit of %d counts",
                MAX_COUNTS);
    else
        return 0;
    return dc_remedy(replayer->error, "Lower --runs, or list fewer --counters and --slice values.");
}

/* One run of the tracks that take their turns together. */
static void replay_group(struct dc_pool *pool, const struct replayer *replayer,
                         const struct setup *setup, const dc_indexes *tracks,
                         const dc_indexes *turns, size_t run, struct dc_series *const *series)
{
    struct simulated_counter *counters = dc_new(pool, struct simulated_counter, tracks->len);
    struct dc_turn_log **logs = dc_new(pool, struct dc_turn_log *, tracks->len);
    for (size_t i = 0, slots = setup->starts_tried; i < tracks->len; i++) {
        const struct dc_track *track = &replayer->trace.tracks.at[tracks->at[i]];
        /* In time, every recording meets every slot. */
        counters[i].recording = (run / slots + run % slots) % track->recordings.len;
        counters[i].track = track;
        if (setup->mux == DC_MUX_SHUFFLED && (track->checks[0] || track->checks[1]))
            counters[i].checks = dc_new(pool, struct dc_turn_log, DC_CHECKS);
        logs[i] = &counters[i].log;
    }
    dc_each (turn, turns) {
        for (size_t i = 0; i < tracks->len; i++)
            count_turn(&counters[i], *turn, setup->stride);
        dc_turn_logs_multiply(logs, tracks->len);
    }
    dc_turn_logs_correlate(logs, tracks->len);
    for (size_t i = 0; i < tracks->len; i++) {
        finish_checks(replayer, setup, &counters[i]);
        if (series[tracks->at[i]])
            add_reading(replayer->result, series[tracks->at[i]], &counters[i]);
    }
}

static void replay_setup(struct replayer *replayer, const struct setup *setup)
{
    const struct dc_trace *trace = &replayer->trace;
    struct dc_series **series = dc_new(replayer->pool, struct dc_series *, trace->tracks.len);
    for (size_t i = 0; i < trace->tracks.len; i++)
        series[i] =
            add_series(replayer->result, &trace->tracks.at[i], &setup->placement.tracks[i], setup);
    for (size_t run = 0; run < setup->runs; run++) {
        struct dc_pool *pool = dc_pool_new();
        dc_index_lists turns = schedule(pool, replayer, setup, run);
        dc_each (tracks, &setup->placement.together)
            replay_group(pool, replayer, setup, tracks,
                         &turns.at[setup->placement.tracks[tracks->at[0]].group], run, series);
        replayer->result->runs++;
        dc_pool_free(pool);
    }
}

static struct dc_sharing settle_sharing(struct replayer *replayer, struct dc_sharing sharing)
{
    if (!sharing.slots)
        sharing.slots = (unsigned)DC_MIN(DC_MAX(replayer->trace.events, 2), DC_MAX_SLOTS);
    if (!sharing.counters)
        sharing.counters = dc_default_counters(sharing.slots);
    if (sharing.counters >= sharing.slots)
        dc_finding_add(
            replayer->result->pool, &replayer->result->findings, DC_CODE_NOT_MULTIPLEXED,
            dc_format(replayer->pool,
                      "%u counters for %u slot%s multiplex nothing, so there is no error to give.",
                      sharing.counters, sharing.slots, dc_plural(sharing.slots)),
            dc_format(replayer->pool, "Give more slots than counters: --counters %u/%u.",
                      sharing.counters, 2 * sharing.counters));
    return sharing;
}

/* Nothing is known of what happened within an interval, so a turn takes whole ones. */
static int settle_slice(struct replayer *replayer, uint64_t asked, struct setup *setup)
{
    uint64_t interval = replayer->trace.interval_ns;
    const char *interval_text = dc_time_text(replayer->pool, interval);
    double intervals = (double)asked / (double)interval;
    if (intervals < 1 - SLICE_SLACK) {
        dc_fail(replayer->error, DC_USAGE,
                "a turn of %s is shorter than the trace's intervals of %s",
                dc_time_text(replayer->pool, asked), interval_text);
        return dc_remedy(replayer->error,
                         "Give a --slice of %s or more, or record with a shorter -I.",
                         interval_text);
    }
    setup->stride = (size_t)fmin(round(intervals), 1e15);
    setup->slice_ns = asked;
    if (fabs(intervals / (double)setup->stride - 1) <= SLICE_SLACK)
        return 0;
    setup->slice_ns = setup->stride * interval;
    const char *text = dc_format(
        replayer->pool,
        "A turn is a whole number of the trace's intervals of %s, so --slice %s became %s.",
        interval_text, dc_time_text(replayer->pool, asked),
        dc_time_text(replayer->pool, setup->slice_ns));
    dc_finding_add(replayer->result->pool, &replayer->result->findings, DC_CODE_SLICE_ROUNDED, text,
                   NULL);
    return 0;
}

/* What was known of a recorded row holds for each of its replays. */
static void carry_finding(struct dc_dataset *result, const struct dc_finding *finding,
                          const setup_list *setups)
{
    struct dc_finding carried = dc_finding_without_rows(finding);
    dc_each (row, &finding->rows) {
        dc_each (setup, setups) {
            struct dc_key key = replayed_key(**row, setup);
            const struct dc_series *replayed =
                (*row)->mux == DC_MUX_OFF ? dc_dataset_find(result, &key) : NULL;
            dc_finding_cover(result->pool, &carried, replayed ? &replayed->key : *row);
        }
    }
    dc_finding_merge(result->pool, &result->findings, &carried);
}

static int replay_all(struct replayer *replayer)
{
    struct dc_replay lists = *replayer->replay;
    if (!lists.muxes.len) {
        dc_append(replayer->pool, &lists.muxes, DC_MUX_EMULATED);
        dc_append(replayer->pool, &lists.muxes, DC_MUX_SHUFFLED);
    }
    if (!lists.sharings.len)
        dc_append(replayer->pool, &lists.sharings, {0});
    if (!lists.slices.len)
        dc_append(replayer->pool, &lists.slices, replayer->trace.interval_ns);
    setup_list setups = {0};
    double runs = 0;
    dc_each (mux, &lists.muxes)
        dc_each (sharing, &lists.sharings)
            dc_each (slice, &lists.slices) {
                struct setup setup = {.mux = *mux, .sharing = settle_sharing(replayer, *sharing)};
                if (settle_slice(replayer, *slice, &setup))
                    return -1;
                settle_placement(replayer, &setup);
                settle_runs(replayer, &setup);
                setup.all_turns =
                    dc_new(replayer->pool, struct dc_turn_log *, replayer->trace.tracks.len);
                dc_append(replayer->pool, &setups, setup);
                runs += (double)setup.runs;
                if (check_size(replayer, setups.len, runs))
                    return -1;
            }
    dc_each (setup, &setups)
        replay_setup(replayer, setup);
    struct dc_findings known = {0};
    dc_findings_merge(replayer->recorded->pool, &known, &replayer->recorded->findings);
    dc_run_index_findings(replayer->recorded, &known);
    dc_each (finding, &known)
        carry_finding(replayer->result, *finding, &setups);
    return 0;
}

int dc_replay_run(const struct dc_replay *replay, const struct dc_dataset *recorded,
                  struct dc_dataset *result, struct dc_error *error)
{
    struct replayer replayer = {.replay = replay,
                                .recorded = recorded,
                                .pool = dc_pool_new(),
                                .result = result,
                                .error = error};
    int status = dc_trace_from(replayer.pool, recorded, &replayer.trace, error);
    if (status == 0)
        status = dc_dataset_formulas(replayer.pool, recorded, &replayer.formulas,
                                     &(struct dc_left_out){0}, error);
    if (status == 0) {
        dc_dataset_share_formulas(result, recorded);
        dc_findings_merge(result->pool, &result->findings, &replayer.trace.findings);
        status = replay_all(&replayer);
    }
    dc_pool_free(replayer.pool);
    return status;
}
