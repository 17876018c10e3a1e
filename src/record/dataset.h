/* Readings in memory, whatever they came from: one series for each row of a report. */
#pragma once

#include <stdint.h>

#include "base/finding.h"
#include "base/terms.h"
#include "event/event.h"
#include "formula/metric.h"
#include "record/fields.h"
#include "record/functions.h"

/* What identifies a row. Each member has a line in record/fields.c. */
struct dc_key {
    const char *workload, *set; /* the set is "default" unless it was named */
    dc_pairs parameters;
    const char *event; /* less its privilege modifier */
    unsigned copy;     /* 0 for an event's first listing, 1 for the next */
    enum dc_privilege privilege;
    enum dc_mux mux;
    unsigned counters, slots; /* 0 where unknown */
    uint64_t slice_ns;        /* 0 where unknown */
    const char *place;        /* "S0", "CPU1" or NULL */
    const char *region;       /* NULL for the whole run */
    const char *thread;       /* a name that threads have, under --per-thread; or NULL */
};

enum {
    DC_READING_NO_RAW = 1 << 0,    /* the file gave only the scaled value */
    DC_READING_NO_TIMES = 1 << 1,  /* only the ratio of running to enabled means anything */
    DC_READING_PARTIAL = 1 << 2,   /* a sum of intervals, some of which had no turn */
    DC_READING_CORE_TYPE = 1 << 3, /* it may have missed time because it counts on one core type */
    DC_READING_LATE = 1 << 4,      /* detcount was badly late in switching its counters */
};

/* With DC_READING_NO_TIMES, the time enabled is the wall time, or this where none is known. */
#define DC_NOMINAL_TIME UINT64_C(1000000)

/* One event in one run. */
struct dc_reading {
    /* Scaled, and in the series' unit. NaN if it got no turn. Holds any 64-bit count exactly. */
    long double value;
    uint64_t raw, enabled, running;
    uint32_t run; /* unique in the dataset: readings with one number come from one process */
    uint16_t flags;
    uint16_t position; /* among the counts that perf printed for its run, from 1; or 0 */
};

/* The 95% per-run interval of a shuffled reading. */
enum dc_run_interval_state {
    DC_RUN_INTERVAL_NONE,
    DC_RUN_INTERVAL_GIVEN,
    DC_RUN_INTERVAL_FEW_TURNS,
    DC_RUN_INTERVAL_ONE_BURST
};
struct dc_run_interval {
    enum dc_run_interval_state state;
    double low, high;
    /* How its turns correlate with those of each earlier event of its turn group. */
    const float *correlations;
    unsigned earlier;
};

/* How often a run entered a region, and the markers' or probes' own count that was taken out. */
struct dc_calls {
    double calls, overhead; /* NaN where unknown; the overhead is scaled as the value is */
};

/* What one event counted between two moments of a run: differences, not totals. */
struct dc_interval {
    struct dc_reading reading; /* value 0 and no length if the task slept; NaN if it had no turn */
    double time;               /* seconds from the start of the run to the interval's end */
};

/* What the workload was, as found on disk and in its environment. NULL or 0 where unknown. */
struct dc_identity {
    const char *executable, *interpreter, *input; /* digests; the input's may be DC_VARIES */
    const char *libc;
    unsigned environment_size;
};

/* How a row was measured. Each member that a result file keeps has a line in record/fields.c. */
struct dc_method {
    const char *source; /* see base/terms.h */
    const char *unit;   /* or NULL */
    double scale;       /* units per raw count */
    int group;          /* -1 outside any */
    enum dc_filter filter;
    dc_encoding_labels encodings;   /* where known */
    const char *command, *controls; /* where known; controls as --stabilize takes them, or "none" */
    const char *reference;          /* the event that is its truth, under --truth step */
    struct dc_identity identity;
    const char *input_name, *setup, *prepare; /* where known; each may be "none" */
    const char *scope;                        /* where known */
    const char *window;             /* --delay and --control as given, or NULL for the whole run */
    const char *probed;             /* the names of --function, or NULL */
    const char *backend_version;    /* where another program counts */
    const char *formula, *parent;   /* of a derived row; the second in a top-down tree */
    const struct dc_metric *metric; /* where -M asked for it */
    bool from_glob, system_wide;
    bool partly_unfiltered;    /* some of its operands ignore the privilege filter */
    bool derived_from_time;    /* one of its operands depends on time or load */
    bool has_intervals;        /* measured with -I */
    bool by_function;          /* its runs have counts by function */
    bool by_region, by_thread; /* its runs have parts of that kind: see struct dc_part */
    bool attached;             /* to something that was running, so each run is a window */
    bool is_summary;      /* perf stat -r: each reading stands for several runs that we can't see */
    unsigned passes;      /* that its set takes under --mux off; 0 if unknown */
    unsigned order;       /* its slot in a rotation, from 1; 0 if unknown */
    unsigned round_turns; /* after which Linux's rule repeats; 0 if unknown */
    /* Rows of one run with the same number were always on together. 0 if alone or unknown. */
    unsigned turn_group;
    const char *perf_command; /* that counts in the same groups; on a packed rotation's first row */
    uint64_t first_slice_ns;  /* where turns lengthen to the key's slice; else 0 */
    double slowdown_asked;    /* where turns are paced for it, and the key has no slice; else 0 */
};

struct dc_series {
    struct dc_key key;
    struct dc_method method;
    enum dc_status status; /* as known before any reading; the summary may refine it */
    struct dc_reason why;  /* of a status other than OK, or of counting on one core type only */
    enum dc_truth truth;   /* where `truths` come from: twin, step or replay */
    /* Twins' counts after the first round of their runs and at the end, added up, where known. */
    double opening_count, closing_count;

    size_t failed;    /* runs left out */
    size_t not_whole; /* of those, `off` runs in which it did not count all the time */
    bool is_spoilt;   /* a part that was unbalanced or lost in some run, so all are left out */

    DC_ARRAY(struct dc_reading) readings;
    /* These three follow `readings` by index and may stop short; use the functions below. */
    DC_ARRAY(long double) truths;
    DC_ARRAY(struct dc_run_interval) run_intervals;
    DC_ARRAY(struct dc_calls) calls;
    /* Each run's intervals stand together, in order. Empty unless the dataset keeps them. */
    DC_ARRAY(struct dc_interval) intervals;
    struct dc_function_profile functions;       /* of the readings that have a value */
    DC_ARRAY(const struct dc_series *) derived; /* the rows that have it as an operand */
    DC_ARRAY(struct dc_series *) parts;         /* the rows of its regions and threads */
};

struct dc_dataset {
    struct dc_pool *pool; /* owns everything here */
    bool keep_intervals;
    DC_ARRAY(struct dc_series *) series;
    uint32_t runs;               /* the next free run number */
    dc_pairs machine;            /* the fingerprint; empty for imported files */
    struct dc_findings findings; /* from planning and reading */

    dc_strings derive; /* --derive and --expect, as given to `run` */
    dc_strings expect;
    struct dc_metrics metrics;
    /* What metrics ask about the machine: as files and --constant say, and else as this one is. */
    dc_pairs constants, assumed;
    bool is_of_this_processor;
    struct dc_map printed;          /* see dc_dataset_note_printed */
    struct dc_run_index *run_index; /* of the result files read, or NULL */
    struct dc_map index;            /* `series` by key */
    struct dc_map function_names;
    struct dc_map aliases;  /* the first series with an alias for its event, by canonical key */
    struct dc_map imported; /* the names of imported files, by what identifies each */
};

struct dc_dataset *dc_dataset_new(void);
void dc_dataset_free(struct dc_dataset *dataset);

/* A row with no readings, and the default for every field that the key does not give. */
struct dc_series dc_series_of(struct dc_key key, const char *source);

struct dc_series *dc_dataset_find(const struct dc_dataset *dataset, const struct dc_key *key);
/* The same, or else a series whose event is another name for the key's. */
struct dc_series *dc_dataset_find_alias(const struct dc_dataset *dataset, const struct dc_key *key);
/* Finds the series, or adds it with a deep copy of the key. Its address never changes. */
struct dc_series *dc_dataset_series(struct dc_dataset *dataset, const struct dc_key *key,
                                    const char *source);

#define DC_ENVIRONMENT_REMEDY                                                                      \
    "Measure all of them with --stabilize fixed-env, and with the same libc and Valgrind."

/*
 * Readies the series for more runs, measured as `other` was. Says how they differ in a field with
 * one of the `refused` roles, or gives NULL; other differences may become findings.
 */
const char *dc_series_pool_method(struct dc_dataset *dataset, struct dc_series *series,
                                  const struct dc_series *other, unsigned refused);

/*
 * Leaves the finding with the dataset's own keys, each once, and adds their parts and the rows
 * derived from them.
 */
void dc_finding_cover_derived(struct dc_pool *pool, const struct dc_dataset *dataset,
                              struct dc_finding *finding);

/* From the key of each row whose counts are known to be wrong, to the finding that says so. */
struct dc_map dc_invalid_rows(const struct dc_dataset *dataset, const struct dc_findings *findings);

/* That perf printed a metric of this name beside the reading. */
void dc_dataset_note_printed(struct dc_dataset *dataset, const char *metric,
                             const struct dc_reading *reading);
bool dc_dataset_was_printed(const struct dc_dataset *dataset, const char *metric,
                            const struct dc_reading *reading);

/* These three are about the reading added last. */
void dc_series_set_calls(struct dc_dataset *dataset, struct dc_series *series,
                         struct dc_calls calls);
void dc_series_set_truth(struct dc_dataset *dataset, struct dc_series *series, long double truth);
void dc_series_set_run_interval(struct dc_dataset *dataset, struct dc_series *series,
                                struct dc_run_interval interval);
/* The count that an always-on copy gave in the same run, or NaN. */
long double dc_series_truth(const struct dc_series *series, size_t reading);
struct dc_run_interval dc_series_run_interval(const struct dc_series *series, size_t reading);
struct dc_calls dc_series_calls(const struct dc_series *series, size_t reading);

/* For maps whose keys are struct dc_key. */
extern const struct dc_map_type dc_key_map;
bool dc_key_equal(const struct dc_key *a, const struct dc_key *b);
/* The same workload at the same point of a sweep. */
bool dc_key_same_configuration(const struct dc_key *a, const struct dc_key *b);
/* A shallow copy, with the fields that have any of the roles set to none. */
struct dc_key dc_key_without(const struct dc_key *key, unsigned roles);
/* The event for people: "cycles:u", "cycles #2", "cycles on S0", "cycles in parse". */
char *dc_key_label(struct dc_pool *pool, const struct dc_key *key);
/*
 * "cycles", "cpu-cycles:u" or a glob. Without a modifier it matches every privilege. "cycles@parse"
 * matches only the region or thread of that name or glob, and "cycles@" only the whole run.
 */
bool dc_key_matches(const struct dc_key *key, const char *pattern);

/* raw x enabled / running to the nearest integer, without overflow. NaN if it never ran. */
long double dc_scale(uint64_t raw, uint64_t enabled, uint64_t running);
