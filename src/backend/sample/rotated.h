/* The turns of a sampled run that detcount multiplexes, timed as those of a counted run are. */
#pragma once

#include "backend/sample/sampler.h"

struct dc_rotated_samples {
    struct dc_job *job;
    const struct dc_sampler *sampler;
    struct dc_sampled_turns *events;
    const dc_fds **clocks; /* for each group: descriptors that run in its turns */
};

/* Gives the job its leaders. */
int dc_rotated_samples_open(struct dc_rotated_samples *rotated, struct dc_job *job,
                            struct dc_sampler *sampler, struct dc_error *error);
/* After a switch. */
void dc_rotated_samples_follow(struct dc_rotated_samples *rotated);
/* Completes each event's totals. */
void dc_rotated_samples_finish(struct dc_rotated_samples *rotated, struct dc_event_samples *events);
