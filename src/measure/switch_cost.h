/* What one switch of detcount's rotation takes from a workload, as measured on this machine. */
#pragma once

#include "backend/backend.h"

struct dc_switch_cost {
    uint64_t lost_ns;  /* by the workload */
    uint64_t spent_ns; /* by detcount */
};

struct dc_switch_costs {
    struct dc_switch_cost local;  /* made on the workload's CPU, which it must leave meanwhile */
    struct dc_switch_cost remote; /* made from another; the same as `local` if there is none */
    unsigned cpus;                /* that detcount may use */
};

/*
 * For a job that has not begun. Each set of events is measured once, in about 30 ms, and kept in
 * `known` and the pool. NULL on failure.
 */
const struct dc_switch_costs *dc_switch_costs_of(struct dc_pool *pool, struct dc_map *known,
                                                 const struct dc_job *job, struct dc_error *error);

/* By how long it took. So it seems too if the workload slept, which errs towards fewer switches. */
bool dc_switch_was_local(const struct dc_switch_costs *costs, uint64_t spent_ns);
/* What each thread loses to a remote switch, on average, while so many CPUs are kept busy. */
double dc_remote_loss(const struct dc_switch_costs *costs, uint64_t spent_ns, double busy_cpus);
