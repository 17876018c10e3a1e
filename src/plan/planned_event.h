/* One event at one privilege, and the descriptors that it takes. */
#pragma once

#include "event/event.h"
#include "plan/experiment.h"

/* Where one descriptor is opened. */
struct dc_fd_target {
    const struct dc_encoding *encoding;
    int cpu;      /* -1: wherever the workload runs */
    size_t place; /* the row that it adds to */
};

struct dc_planned_event {
    const struct dc_event *event;
    enum dc_privilege privilege;
    unsigned copy;
    /* False where another cell has its row, and it is here only to make the set whole. */
    bool recorded;
    enum dc_status status;
    struct dc_reason why;
    DC_ARRAY(struct dc_fd_target) targets;
    dc_strings places; /* a name for each of its rows; just NULL unless the scope is split */

    bool is_of_some_cores; /* a task's event that not all of a hybrid machine's core types have */

    bool has_regions; /* so each thread counts it once more, on a counter of its own */

    bool has_one_counter; /* so it can have no twin; known only where one is wanted */
    bool has_twin;
    bool meets_dead_counter; /* in the kernel's rotation */
    const char *reference;   /* the reference event that is its truth, or NULL */
    unsigned order;          /* its place in a rotation, from 1 */
    unsigned round_turns;    /* after which that rotation repeats */
    /* From 1 where it is packed: neighbours with one number are opened as one group. */
    unsigned pack;
    unsigned turn_group; /* as in struct dc_method */
    size_t row;          /* its first row in the result file */
};
typedef DC_ARRAY(struct dc_planned_event *) dc_planned_events;
typedef DC_ARRAY(const struct dc_pmu *) dc_pmus;

/* The event at `privilege`, unless it has its own, with its targets and places. */
int dc_planned_event_init(struct dc_pool *pool, struct dc_planned_event *planned,
                          const struct dc_event *event, enum dc_privilege privilege,
                          const struct dc_scope *scope, const struct dc_machine *machine,
                          struct dc_error *error);

/* Whether it is duration_time, user_time or system_time, which have no targets. */
bool dc_is_time(const struct dc_planned_event *planned);
/* Whether it competes for a hardware counter or a debug register. */
bool dc_takes_counter(const struct dc_planned_event *planned);
/* Whether its count is scaled to the time on its core types, and not to the whole run. */
bool dc_needs_type_clock(const struct dc_planned_event *planned);
const char *dc_planned_source(const struct dc_planned_event *planned);
/* One twin serves all events that count the same thing. */
bool dc_count_alike(const struct dc_planned_event *a, const struct dc_planned_event *b);
size_t dc_descriptors(const dc_planned_events *events);
/* The core and uncore PMUs that they count on, each once. */
dc_pmus dc_pmus_of(struct dc_pool *pool, const dc_planned_events *events);
/* Those that take a counter. */
dc_planned_events dc_competitors(struct dc_pool *pool, const dc_planned_events *events);
