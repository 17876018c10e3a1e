/* perf's counts, line by line, gathered into runs. */
#pragma once

#include "import/names.h"
#include "import/perf/line.h"
#include "import/reader.h"

/* An event at a place, as perf spelt it. */
struct dc_perf_label {
    const char *event, *unit, *place;
    enum dc_privilege privilege;
    size_t listing; /* the same for labels that would make one row, as cycles and cycles:uk do */
};

/* One count, or the sum of one event's intervals. */
struct dc_perf_entry {
    struct dc_reading reading;
    dc_intervals intervals;
    double share; /* as printed, or NaN */
    size_t line;
    uint32_t label;
    enum dc_perf_state state;
    bool repeated, is_total;
    bool after_foreign; /* other text stands between it and the entry before */
};
typedef DC_ARRAY(struct dc_perf_entry) dc_perf_entries;

/* Counts how often each listing has come in one run or interval. */
struct dc_perf_tick {
    size_t round;
    unsigned copies;
    size_t first; /* the index of its first entry */
};

struct dc_perf_runs {
    struct dc_reader *reader;
    struct dc_names label_names, listing_names;
    DC_ARRAY(struct dc_perf_label) labels;
    DC_ARRAY(struct dc_perf_tick) ticks; /* by listing */
    size_t round;

    dc_perf_entries entries; /* counts without a time, not yet stored */
    const char *command;     /* from their heading, or NULL */
    bool repeated;           /* their heading says (N runs) */
    bool marked;             /* "# started on" stands before them, so one perf printed them */
    struct dc_perf_trace *trace;
    size_t stored;
};

/* perf_runs.c */

/* The entry for a count. It keeps nothing of the line's text. */
int dc_perf_make_entry(struct dc_perf_runs *runs, const struct dc_perf_count *count,
                       struct dc_perf_entry *entry);
/* `time` is the count's. */
int dc_perf_add(struct dc_perf_runs *runs, const struct dc_perf_entry *entry, double time);
/* Stores all that is waiting, as where another perf's output starts. */
int dc_perf_flush(struct dc_perf_runs *runs);
/* Notes one more entry in the current round; `copies` then includes it. */
struct dc_perf_tick *dc_perf_tick(struct dc_perf_runs *runs, const struct dc_perf_entry *entry,
                                  size_t index);

/* perf_trace.c: the intervals of one run. */

int dc_perf_trace_add(struct dc_perf_runs *runs, const struct dc_perf_entry *entry, double time);
/* The time of the latest interval, or NaN if there is no trace. */
double dc_perf_trace_time(const struct dc_perf_runs *runs);
/* Stores the sums as one run. If the waiting entries are its --summary, they are dropped. */
int dc_perf_trace_finish(struct dc_perf_runs *runs);

/* perf_store.c */

/* Adds the entries to the dataset as one run. `command` may be NULL. */
int dc_perf_store(struct dc_perf_runs *runs, struct dc_perf_entry *entries, size_t count,
                  const char *command, bool repeated);
