/* From an experiment to the runs that carry it out. It asks what fits and opens nothing itself. */
#pragma once

#include "plan/planned_event.h"
#include "plan/rotation.h"

/* One set of one configuration, at one privilege and in one mode. */
struct dc_plan_cell {
    const struct dc_configuration *config;
    const char *set;
    enum dc_privilege privilege;
    enum dc_mux mux; /* never `on` or `packed` */
    dc_planned_events events;
    dc_planned_events opened; /* where multiplexed: those that count, in the order of opening */
    unsigned counters, slots; /* 0 unless something rotates */
    uint64_t slice_ns;
    uint64_t first_slice_ns; /* where turns lengthen to `slice_ns`; else 0 */
    double slowdown;         /* to pace the turns for, in place of those two; else 0 */
    bool shares_breakpoints; /* they outnumber the debug registers, which are moved among them */
    struct dc_planned_event *checks[DC_CHECKS]; /* that count in every turn; or NULL */
    unsigned off_passes;                        /* what the same events take unmultiplexed */
};

/* Events that are measured together, once in each round. */
struct dc_pass {
    const struct dc_plan_cell *cell;
    const struct dc_provider *provider; /* NULL for the kernel's events */
    dc_planned_events events;
    unsigned rounds;
    /* Round r is in shard (first_shard + r) mod shards: alike for a truth and what it judges. */
    uint64_t first_shard;
};

struct dc_plan {
    DC_ARRAY(struct dc_plan_cell *) cells;
    DC_ARRAY(struct dc_pass) passes;
    struct dc_findings findings;
    struct dc_metrics metrics;
    dc_pairs constants;
};

struct dc_prober {
    void *context;
    /* OK if the events all count together, all the time. Only otherwise it sets why not. */
    enum dc_status (*attempt)(void *context, const dc_planned_events *events,
                              struct dc_reason *why);
    size_t descriptors;         /* that one pass may take */
    struct dc_reason no_kernel; /* why only user mode may be counted, where that is so */
    /* How many of a PMU's counters stay at 0; `attempt` fails what would get one. May be NULL. */
    unsigned (*dead_counters)(void *context, const struct dc_pmu *pmu);
};

int dc_plan_make(struct dc_pool *pool, const struct dc_experiment *experiment,
                 const struct dc_machine *machine, struct dc_catalog *catalog,
                 const struct dc_prober *prober, struct dc_plan *plan, struct dc_error *error);

/* The passes in the order that one round runs them: seeded, so that drift favours none. */
void dc_round_order(uint64_t seed, uint64_t round, size_t *order, size_t passes);

/* `text`, with who is likely to hold a counter that isn't free. */
struct dc_reason dc_busy_counters(struct dc_pool *pool, const struct dc_machine *machine,
                                  const char *text);

/* Marks as invalid the row of an event that meets a dead counter in the kernel's rotation. */
void dc_add_dead_rotation(struct dc_pool *pool, struct dc_findings *findings,
                          const struct dc_key *row);

/* The schedule of a cell that detcount rotates, before its first turn. */
struct dc_rotation dc_cell_rotation(struct dc_pool *pool, const struct dc_plan_cell *cell,
                                    struct dc_random random);

/* The size of each pack or else {group} in order, with 1 for an event outside any. */
dc_indexes dc_group_sizes(struct dc_pool *pool, const dc_planned_events *events);
