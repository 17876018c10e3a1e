/* detcount's own multiplexing: a back end's counters, switched while the workload runs. */
#pragma once

#include "measure/stalls.h"
#include "measure/switch_cost.h"

struct dc_multiplexer {
    struct dc_job *job;
    uint64_t turn_ends; /* DC_NEVER if nothing is multiplexed */
    bool has_begun, is_real_time;
    struct dc_random random;
    dc_fds going_off, going_on;
    struct dc_stall_watch stalls;

    const struct dc_switch_costs *costs; /* NULL unless the turns are paced */
    double switch_ns, lost_ns;           /* what the workload loses to one of late, and to all */
    bool is_local;                       /* the last one was made on its CPU */
    double busy_cpus;                    /* in the last round */
    uint64_t round_began, had_ns;
};

/* Whether its turns depend on what a switch costs. */
bool dc_job_is_paced(const struct dc_job *job);

/* Gives the job its rotation, if its pass needs one. Otherwise the others here do nothing. */
struct dc_multiplexer dc_multiplexer_new(struct dc_job *job, const struct dc_switch_costs *costs);
/* Just before the workload is released, and just after. */
void dc_multiplexer_prepare(struct dc_multiplexer *multiplexer);
void dc_multiplexer_start(struct dc_multiplexer *multiplexer);
/* Begins the next turn if it is time. */
int dc_multiplexer_advance(struct dc_multiplexer *multiplexer, uint64_t now,
                           struct dc_error *error);
/* Counting has been enabled after a pause, which is no part of the turn. */
void dc_multiplexer_postpone(struct dc_multiplexer *multiplexer, uint64_t pause_ns);
/* The workload has ended, and with it the last turn. */
void dc_multiplexer_finish(struct dc_multiplexer *multiplexer);
