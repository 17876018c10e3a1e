/*
 * A way to measure a run. The runner starts, watches and ends the workload; a back end gives it
 * descriptors and a timer, and is called back. Each is a folder here and a row in table.c.
 */
#pragma once

#include "backend/host.h"
#include "counter/task_set.h"
#include "plan/plan.h"
#include "plan/rotation.h"
#include "record/run.h"
#include "symbol/function_search.h"
#include "workload/process.h"

/* One run. It must stay at one address while it is made. */
struct dc_job {
    /* The caller sets these. Without a back end and a pass, the workload just runs. */
    const struct dc_backend *backend;
    const struct dc_pass *pass;
    struct dc_launch *launch;
    struct dc_random random;
    void *request;        /* what the back end's ability asks for, such as backend/samples.h */
    const char *activity; /* for the progress bar, or NULL */
    bool may_fail;        /* the caller judges how the workload ended */
    struct dc_run run;    /* comes with its pass and round, and is filled in */

    /* The runner sets these. */
    struct dc_pool *pool; /* lasts until the next run */
    const struct dc_machine *machine;
    struct dc_object_cache *objects; /* lasts for all runs */
    void *state;                     /* the back end's own, zeroed */
    struct dc_process process;
    struct dc_task_set
        *tasks; /* to declare counters in, if they can't just be inherited; or NULL */
    struct dc_rotation *rotation;     /* in its first turn; NULL unless detcount multiplexes */
    struct dc_marker_server *markers; /* NULL without --regions */
    bool is_due;                      /* the timer is what woke the runner */
    bool is_paused;                   /* counting is off, under --delay or --control */
    uint64_t paused_ns;               /* for how much of the wall time it was */

    /* The back end sets these. */
    dc_pollfds polled;
    uint64_t timer_ns;     /* a period, from the exec on; or 0 */
    bool is_time_critical; /* the runner must wake on time, even on a busy CPU */
    dc_fds *leaders;       /* for each group of the rotation: what to switch */
    bool may_overlap;      /* two turns' events fit at once */
};

typedef int dc_job_step(struct dc_job *job, struct dc_error *error);

/* The runner calls the steps in this order. Any but `check` may be NULL. */
struct dc_backend {
    struct dc_provider provider;
    struct dc_reason caveat; /* a clause to go with each of its rows, if one is needed */
    size_t state_size;
    const struct dc_region_counter *regions; /* see backend/markers.h; or NULL */

    /* OK if the events all count together, all the time. Only otherwise it sets why not. */
    enum dc_status (*check)(const struct dc_host *host, const dc_planned_events *events,
                            struct dc_reason *why);
    /* Of the program that does the counting, once for each experiment; NULL if unknown. */
    const char *(*version)(struct dc_pool *pool);
    /* Before there is a process. It may point `launch` at a command that wraps the workload. */
    dc_job_step *open;
    /* The process exists, and waits to exec. */
    dc_job_step *attach;
    /* Whenever the runner wakes: for `polled`, the timer or a child, and at the workload's end. */
    dc_job_step *serve;
    /* Only a back end with a clock is multiplexed. It reads 0 until the exec has enabled it. */
    uint64_t (*clock)(const struct dc_job *job);
    /* The runner has switched `leaders` for a new turn. */
    dc_job_step *turn;
    /* `is_paused` has changed. */
    void (*pause)(struct dc_job *job);
    /* The workload has exited. Gives `run` an entry for each place of each recorded event. */
    dc_job_step *read;
    /* A part for each entry, as if `tasks` had counted this much on each summed descriptor. */
    struct dc_part *(*read_parts)(const struct dc_job *job, const struct dc_count *counts);
    /* Its whole tree has ended, in any way. Fails if the counts can't be trusted. */
    dc_job_step *verify;
    /* Always, even if `open` failed. */
    void (*close)(struct dc_job *job);

    /* How far a slow run has got, such as "120,000 steps". */
    const char *(*describe)(const struct dc_job *job, struct dc_pool *pool);
};

/* table.c. Ends with NULL. */
extern const struct dc_backend *const dc_backends[];

dc_providers dc_backend_providers(struct dc_pool *pool);
/* These two give NULL if there is none. */
const struct dc_backend *dc_backend_named(const char *name);
const struct dc_backend *dc_backend_with(enum dc_ability ability);
/* The back end that measures an event, where `kernel` has those without a prefix. */
const struct dc_backend *dc_backend_for(const struct dc_event *event,
                                        const struct dc_backend *kernel);

/* In `read`: fails if a name of --function was in none of the run's files. */
int dc_job_check_functions(const struct dc_job *job, const struct dc_function_search *search,
                           struct dc_error *error);
