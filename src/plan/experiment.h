/* What the user asked for, with every parameter swept. */
#pragma once

#include <stdint.h>

#include "base/terms.h"
#include "base/text.h"
#include "formula/metric.h"
#include "plan/controls.h"

#define DC_MAX_CONFIGURATIONS 10000
#define DC_MAX_SLOTS 4096
#define DC_MAX_FUNCTIONS 256

enum dc_attach { DC_ATTACH_NONE, DC_ATTACH_PROCESSES, DC_ATTACH_THREADS, DC_ATTACH_CGROUP };
/* "pid", "tid" and "cgroup": the options. */
extern const char *const dc_attach_names[];

/* What is counted in place of the command, which may then have no words. */
struct dc_attach_to {
    enum dc_attach kind;
    dc_strings names;     /* numbers, or one cgroup */
    uint64_t duration_ns; /* of a run that has no command */
};

/* One workload, and how to start it. */
struct dc_workload {
    const char *const *argv;
    const char *directory;       /* to run it in, or NULL */
    const char *bundled;         /* a folder to look in after PATH, or NULL */
    const char *prepare;         /* a shell command for before each run, or NULL */
    const char *setup, *cleanup; /* the same for before and after all runs */
    const char *input;           /* its standard input, or NULL for none */
    bool show_output, ignore_failure;
    uint64_t timeout_ns; /* or 0 */
    uint64_t delay_ns;   /* before counting starts; DC_NEVER leaves that to the workload */
    bool has_control;    /* it gets pipes for perf's control protocol */
    struct dc_controls controls;
    struct dc_attach_to attach;
};

/* Whether only a part of each run's time is counted. */
static inline bool dc_has_window(const struct dc_workload *workload)
{
    return workload->delay_ns || workload->has_control;
}

enum dc_split { DC_SPLIT_NONE, DC_SPLIT_SOCKET, DC_SPLIT_CORE, DC_SPLIT_CPU };

/* Where events count. Zeroed: in the workload, with its threads and children. */
struct dc_scope {
    bool system_wide;
    const char *cpus; /* a list such as "0-3", or NULL for all */
    enum dc_split split;
};

/* One workload at one point of a sweep. A 0 or an empty list stands for the default. */
struct dc_configuration {
    const char *name;
    dc_pairs parameters;
    struct dc_workload workload;
    dc_pairs sets;            /* names and event lists */
    const char *event_tables; /* a pmu-events folder, or NULL to ask perf */
    unsigned runs, warmup;    /* these two have no default here */
    DC_ARRAY(enum dc_privilege) privileges;
    DC_ARRAY(enum dc_mux) muxes;
    unsigned counters, slots;
    uint64_t slice_ns, interval_ns;
    double slowdown;          /* --overhead, as a share */
    bool has_release_1_turns; /* it resumes a file from before shuffled turns were paced */
    enum dc_truth truth;
    struct dc_scope scope;
    uint64_t step_limit; /* instructions that one stepped run may take */
    bool by_function;
    bool per_thread;
    bool has_regions;     /* its markers are counted */
    dc_strings functions; /* each a region, from its entry to its return */
};

struct dc_experiment {
    DC_ARRAY(struct dc_configuration) configs;
    dc_strings derive, expect;
    struct dc_metrics metrics;
    dc_pairs constants;
    bool keeps_default_events; /* beside the metrics' own, where none are listed */
    uint64_t seed;
    uint64_t shard, shards;  /* from 1; 0 for the whole */
    bool uses_dead_counters; /* to show them, where others plan around them */
};

/* All that decides what a configuration measures, by option name, for the result file. */
dc_pairs dc_configuration_settings(struct dc_pool *pool, const struct dc_configuration *config);

/* "K" or "K/N". Leaves `slots` 0 for the first. */
int dc_counters_parse(const char *text, unsigned *counters, unsigned *slots,
                      struct dc_error *error);
