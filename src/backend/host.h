/* A machine, with the events that it knows and the means to try them. */
#pragma once

#include "counter/probe.h"

struct dc_host {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    struct dc_catalog *catalog;
    struct dc_probe *probe;
    struct dc_reason no_kernel;      /* why only user mode may be counted, where that is so */
    const struct dc_backend *kernel; /* for events without a prefix */
};

/* `ability` says whether the kernel's events are to be counted or sampled. */
struct dc_host dc_host_open(struct dc_pool *pool, const struct dc_machine *machine,
                            enum dc_ability ability);
/* Slow after tracepoints, so print any report first. Takes a zeroed one. */
void dc_host_close(struct dc_host *host);

/* Asks the events' back end whether they all count together, all the time. */
enum dc_status dc_host_check(const struct dc_host *host, const dc_planned_events *events,
                             struct dc_reason *why);
/* Sets the status of one event, unless it has been refused already. True if it counts. */
bool dc_host_try(const struct dc_host *host, struct dc_planned_event *planned);
