#include "backend/sample/rotated.h"

#include <string.h>

#include "record/estimate.h"

struct dc_sampled_turns {
    const struct dc_rotation_group *group;
    struct dc_rotation_time began;
    struct dc_turn_log log;
};

int dc_rotated_samples_open(struct dc_rotated_samples *rotated, struct dc_job *job,
                            struct dc_sampler *sampler, struct dc_error *error)
{
    const struct dc_rotation *rotation = job->rotation;
    *rotated = (struct dc_rotated_samples){
        job, sampler, dc_new(job->pool, struct dc_sampled_turns, sampler->events.len),
        dc_new(job->pool, const dc_fds *, rotation->groups.len)};
    job->may_overlap = !dc_competitors(job->pool, &job->pass->events).len;
    for (unsigned i = 0; i < sampler->events.len; i++) {
        const struct dc_sampled_event *event = &sampler->events.at[i];
        rotated->events[i].group = dc_rotation_group_of(rotation, i);
        size_t group = rotated->events[i].group - rotation->groups.at;
        dc_each (fd, &event->leaders)
            dc_append(job->pool, &job->leaders[group], *fd);
        if (!rotated->clocks[group] && event->fds.len == job->machine->cpus.len)
            rotated->clocks[group] = &event->fds;
    }
    /* Idle slots are switched too, or only the events' own turns would hold a switch's time. */
    for (size_t i = 0; i < rotation->groups.len; i++) {
        if (job->leaders[i].len)
            continue;
        int status = dc_sampler_open_idle(sampler, rotation->groups.at[i].on, &job->leaders[i]);
        if (status) {
            dc_fail(error, DC_CANNOT, "can't open a clock for each idle slot on each CPU: %s",
                    strerror(-status));
            return dc_remedy(error, "Give --counters fewer slots, or raise 'ulimit -Hn'.");
        }
        rotated->clocks[i] = &job->leaders[i];
    }
    return 0;
}

static void log_turn(const struct dc_rotated_samples *rotated, size_t index)
{
    struct dc_sampled_turns *event = &rotated->events[index];
    if (rotated->job->rotation->mux != DC_MUX_SHUFFLED)
        return;
    struct dc_count count = dc_sampler_sum(&rotated->sampler->events.at[index].fds);
    dc_turn_log_end(&event->log, count.raw, count.running, event->began, rotated->job->run.time);
}

void dc_rotated_samples_follow(struct dc_rotated_samples *rotated)
{
    for (size_t i = 0; i < rotated->sampler->events.len; i++) {
        struct dc_sampled_turns *event = &rotated->events[i];
        if (event->group->on && !event->group->was_on)
            event->began = rotated->job->run.time;
        else if (event->group->was_on && !event->group->on)
            log_turn(rotated, i);
    }
}

/* The length of all turns together, or 0. */
static uint64_t time_of_turns(const struct dc_rotated_samples *rotated)
{
    const struct dc_rotation *rotation = rotated->job->rotation;
    uint64_t total = 0;
    for (size_t i = 0; i < rotation->groups.len; i++) {
        if (!rotated->clocks[i] || !rotation->groups_on)
            return 0;
        total += dc_sampler_sum(rotated->clocks[i]).running;
    }
    return total / DC_MAX(rotation->groups_on, 1);
}

void dc_rotated_samples_finish(struct dc_rotated_samples *rotated, struct dc_event_samples *events)
{
    const struct dc_job *job = rotated->job;
    uint64_t turns = time_of_turns(rotated);
    for (size_t i = 0; i < rotated->sampler->events.len; i++) {
        struct dc_sampled_run *totals = &events[i].totals;
        if (rotated->events[i].group->on)
            log_turn(rotated, i);
        totals->turns = turns;
        totals->stalls = dc_turn_log_sums(&rotated->events[i].log, job->run.time).stalls;
        totals->was_late =
            job->rotation->mux == DC_MUX_SHUFFLED && dc_was_late(job->run.time, &totals->stalls);
    }
}
