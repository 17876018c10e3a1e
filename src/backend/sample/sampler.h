/* The descriptors and rings of one sampled run. */
#pragma once

#include "backend/backend.h"
#include "backend/samples.h"
#include "base/clock.h"
#include "counter/counter.h"
#include "counter/decode.h"
#include "plan/planned_event.h"

/*
 * The longest that a mapped file, which may be about to be deleted, waits to be read. It is out of
 * step with the timer tick, since Linux skips a rotation if detcount has the workload's CPU then.
 */
#define DC_DRAIN_PERIOD (9700 * DC_US)

/* One event. The caller sets the first block. */
struct dc_sampled_event {
    const struct dc_planned_event *planned;
    struct dc_sample_rate rate;
    bool starts;     /* at exec; otherwise it waits for its turn */
    bool wants_twin; /* an always-on copy that only counts, where the event can do that */

    dc_fds fds;     /* one for each CPU: an inherited event can't be mapped otherwise */
    dc_fds leaders; /* to switch it by; none for the later members of a {group} */
    dc_fds twins;
    uint64_t overrun, dropped, throttles; /* as records have told */
};

struct dc_sampled_id {
    uint64_t id;
    size_t sampled;
};

/* The caller sets the first block and zeroes the rest. */
struct dc_sampler {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    pid_t pid;                                /* a child that has yet to exec */
    DC_ARRAY(struct dc_sampled_event) events; /* by period or by frequency, but all alike */
    bool wants_data;
    bool takes_all; /* every period is 1, and a sample weighs what its occurrence added */
    size_t pages;   /* of each CPU's ring of samples; 0 for as many as are useful and allowed */

    uint64_t fields;
    bool loss_is_rough;     /* the kernel lacks PERF_FORMAT_LOST */
    bool ring_filled;       /* samples can be lost without that, too */
    uint64_t lost_sideband; /* as records have told */
    struct dc_cpu_rings *cpus;
    DC_ARRAY(struct dc_sampled_id) ids; /* ascending */
    dc_fds ring_fds;                    /* each is readable when its ring is half full */
    dc_fds all, leaders;
    int clock;
    union dc_raw_record *raw;
};

/* Close it even if this fails. */
int dc_sampler_open(struct dc_sampler *sampler, struct dc_error *error);
/* Appends a descriptor for each CPU that only keeps time. 0, or minus the errno. */
int dc_sampler_open_idle(struct dc_sampler *sampler, bool starts, dc_fds *fds);
void dc_sampler_close(struct dc_sampler *sampler);

struct dc_listener {
    void *context;
    /* A mapping, fork or exec. It comes before any sample that depends on it, in no other order. */
    void (*sideband)(void *context, const struct dc_record *record);
    void (*sample)(void *context, size_t sampled, const struct dc_record *record);
};
/* Drains the rings, whenever the runner wakes. */
void dc_sampler_serve(struct dc_sampler *sampler, struct dc_job *job,
                      const struct dc_listener *listener);

/* The time that the workload's tasks have run. Per-CPU enabled times are wrong with children. */
uint64_t dc_sampler_clock(const struct dc_sampler *sampler);
/* The sum of an event's descriptors, or of idle ones. */
struct dc_count dc_sampler_sum(const dc_fds *fds);
/* Fills in what the descriptors tell of one event. Drain first. */
void dc_sampler_read(const struct dc_sampler *sampler, size_t index, struct dc_sampled_run *totals);
/* Whether a mapping, fork or exec may have been missed. */
bool dc_sampler_lost_sideband(const struct dc_sampler *sampler);

/* Up to three accounts of a loss overlap, so they are not added. `counted` is PERF_FORMAT_LOST. */
uint64_t dc_samples_lost(const struct dc_sampled_event *sampled, bool has_counted,
                         uint64_t counted);
