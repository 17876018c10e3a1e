/* Plans an experiment on this machine and carries it out. */
#pragma once

#include "counter/dead.h"
#include "measure/runner.h"
#include "record/run_index.h"

struct dc_session {
    struct dc_pool *pool;
    const struct dc_experiment *experiment;
    struct dc_host host;
    struct dc_dead_counters dead;
    struct dc_plan plan;
    struct dc_header header;
    struct dc_launch *launches; /* for each configuration */
    struct dc_runner runner;    /* its progress is the caller's to set */
    bool only_cleanup_failed;   /* so the runs before it are worth a report */
};

/*
 * Finds the programs, tries the controls and the events, and makes the plan and its header.
 * `ability` says whether the kernel's events are counted or sampled. The pool and the experiment
 * must last as long as any dataset that gets the runs. Close the session even if this fails.
 */
int dc_session_open(struct dc_pool *pool, const struct dc_experiment *experiment,
                    enum dc_ability ability, struct dc_session *session, struct dc_error *error);

/*
 * Puts what will be measured in the header. What --setup may make is left for the first run to
 * bring. So is what --prepare may make, unless this `prepares` it now.
 */
int dc_session_identify(struct dc_session *session, bool prepares, struct dc_error *error);

/* For a variant of one of its workloads. Call dc_supervise first. */
int dc_session_launch(const struct dc_session *session, const struct dc_workload *workload,
                      struct dc_launch *launch, struct dc_error *error);
/* A job for the runner, with the pass's back end and its configuration's launch. */
struct dc_job dc_session_job(const struct dc_session *session, const struct dc_pass *pass);

/*
 * Does the work between the --setup and --cleanup of a configuration, and under dc_supervise. The
 * configurations that have the same --setup share it, and each --cleanup of theirs runs once.
 */
typedef int dc_session_work(void *context, struct dc_error *error);
int dc_session_with_setup(struct dc_session *session, const struct dc_configuration *config,
                          dc_session_work *work, void *context, struct dc_error *error);

/* Gets each run before it goes into the dataset. */
struct dc_run_sink {
    int (*keep)(void *context, const struct dc_run *run, struct dc_error *error);
    void *context;
};

/*
 * Makes the runs that the result set lacks, for one --setup after another, since each may undo the
 * last. On failure, as on a signal (DC_SIGNAL), the dataset has the runs that finished. The sink
 * may be NULL.
 */
int dc_session_run(struct dc_session *session, struct dc_dataset *dataset,
                   struct dc_result_set *results, const struct dc_run_sink *sink,
                   struct dc_error *error);

/* Slow after tracepoints, so print the report first. */
void dc_session_close(struct dc_session *session);

/* Opens, runs and closes, in the dataset's pool. With nothing countable, the rows say why. */
int dc_measure(const struct dc_experiment *experiment, struct dc_dataset *dataset,
               struct dc_error *error);
