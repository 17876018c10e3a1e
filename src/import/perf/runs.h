/* perf's counts, line by line, gathered into runs. */
#pragma once

#include "base/map.h"
#include "import/perf/line.h"
#include "import/reader.h"

/* What labels share that would make one row, as cycles and cpu-cycles:uk do. */
struct dc_perf_listing {
    size_t round;    /* the run or interval in which it came last */
    unsigned copies; /* how often it came there */
    size_t first;    /* the index of its first entry there */
    size_t waiting;  /* 1 more than the runs that were stored when it was last added */
};

/* An event at a place, as perf spelt it. */
struct dc_perf_label {
    const char *event, *unit, *place;
    enum dc_privilege privilege;
    bool may_idle; /* its place is a thread or a cgroup, which need not have run at all */
    struct dc_perf_listing *listing;
};

/* One count, or the sum of one event's intervals. */
struct dc_perf_entry {
    struct dc_reading reading;
    dc_intervals intervals;
    double share; /* as printed, or NaN */
    size_t line;
    const struct dc_perf_label *label;
    struct dc_finding *finding; /* one that is about its row, or NULL */
    enum dc_perf_state state;
    bool repeated, is_total;
    bool after_foreign; /* other text stands between it and the entry before */
};
typedef DC_ARRAY(struct dc_perf_entry) dc_perf_entries;

/* The name of a metric that perf printed on a line. */
struct dc_perf_printed {
    size_t line;
    char *name;
};

struct dc_perf_runs {
    struct dc_reader *reader;
    struct dc_map labels, listings;
    size_t round;

    dc_perf_entries entries; /* counts without a time, not yet stored */
    const char *command;     /* from their heading, or NULL */
    bool repeated;           /* their heading says (N runs) */
    bool marked;             /* "# started on" stands before them, so one perf printed them */
    double elapsed;          /* the seconds printed after them, or 0 */
    DC_ARRAY(struct dc_perf_printed) printed; /* beside and below them */
    size_t printed_stored;
    struct dc_perf_trace *trace;
    size_t stored;
};

/* runs.c */

/* The entry for a count. It keeps nothing of the line's text. */
int dc_perf_make_entry(struct dc_perf_runs *runs, const struct dc_perf_count *count,
                       struct dc_perf_entry *entry);
/* `time` is the count's. */
int dc_perf_add(struct dc_perf_runs *runs, const struct dc_perf_entry *entry, double time);
/* Whether the entry's listing is among those without a time that are not yet stored. */
bool dc_perf_is_waiting(const struct dc_perf_runs *runs, const struct dc_perf_entry *entry);
/* Stores all that is waiting, as where another perf's output starts. */
int dc_perf_flush(struct dc_perf_runs *runs);
/* Counts the entry in the current round, and gives which copy of its listing it is, from 0. */
unsigned dc_perf_count_copy(const struct dc_perf_runs *runs, const struct dc_perf_entry *entry);

/* trace.c: the intervals of one run. */

int dc_perf_trace_add(struct dc_perf_runs *runs, const struct dc_perf_entry *entry, double time);
/* The time of the latest interval, or NaN if there is no trace. */
double dc_perf_trace_time(const struct dc_perf_runs *runs);
/* Whether there is a trace, whose first interval does not end at that time. */
bool dc_perf_trace_has_passed(const struct dc_perf_runs *runs, double time);
/* Stores the sums as one run. If the waiting entries are its --summary, they are dropped. */
int dc_perf_trace_finish(struct dc_perf_runs *runs);

/* store.c */

/* Keeps the name of the metric on the reader's line, if it has one. */
void dc_perf_note_metric(struct dc_perf_runs *runs);
/* Adds the entries to the dataset as one run. `command` may be NULL. */
int dc_perf_store(struct dc_perf_runs *runs, struct dc_perf_entry *entries, size_t count,
                  const char *command, bool repeated);
