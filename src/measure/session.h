/* Plans an experiment on this machine and carries it out. */
#pragma once

#include "backend/backend.h"
#include "counter/probe.h"
#include "record/run_index.h"

struct dc_session {
    struct dc_pool *pool;
    const struct dc_experiment *experiment;
    struct dc_machine *machine;
    struct dc_catalog *catalog;
    struct dc_probe *probe;
    struct dc_plan plan;
    struct dc_header header;
    struct dc_launch *launches; /* for each trial */
    /* By source. */
    const struct dc_backend *backends[DC_SOURCE_VALGRIND + 1];
};

/* Any of the functions may be NULL. */
struct dc_observer {
    void *context;
    /* Before each run; during a slow one too, with `detail`. Warm-up runs are not counted. */
    void (*progress)(void *context, uint64_t done, uint64_t total, const char *detail);
    /* Each run that is kept, before it goes into the dataset. */
    int (*keep)(void *context, const struct dc_run *run, struct dc_error *error);
};

/*
 * Finds the programs, tries the controls and the events, and makes the plan and its header. The
 * pool and the experiment must last as long as any dataset that gets the runs. Close the session
 * even if this fails.
 */
int dc_session_open(struct dc_pool *pool, const struct dc_experiment *experiment,
                    struct dc_session *session, struct dc_error *error);

/*
 * Makes the runs that the book lacks. On failure, as on a signal (DC_SIGNAL), the dataset has the
 * runs that finished. The observer may be NULL.
 */
int dc_session_run(struct dc_session *session, struct dc_dataset *dataset,
                   struct dc_result_set *results, const struct dc_observer *observer,
                   struct dc_error *error);

/* Slow after tracepoints, so print the report first. */
void dc_session_close(struct dc_session *session);

/* All three, in the dataset's pool. With nothing countable, the rows say why and it succeeds. */
int dc_measure(const struct dc_experiment *experiment, struct dc_dataset *dataset,
               const struct dc_observer *observer, struct dc_error *error);
