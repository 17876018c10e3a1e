#include "measure/multiplexer.h"

#include "backend/markers.h"
#include "base/clock.h"

/* Switching these one by one could take a whole CPU from them, so it gets at most a quarter. */
#define MANY_TASKS 32
#define REST_PER_SWITCH 3

/* How many switches the recent cost is a mean of. */
#define RECENT_SWITCHES 8

static bool rotates(const struct dc_job *job)
{
    const struct dc_plan_cell *cell =
        job->backend && job->backend->clock && job->pass ? job->pass->cell : NULL;
    return cell && !dc_kernel_rotates(cell->mux) && cell->counters < cell->slots;
}

bool dc_job_is_paced(const struct dc_job *job)
{
    return rotates(job) && job->pass->cell->slowdown > 0;
}

struct dc_multiplexer dc_multiplexer_new(struct dc_job *job, const struct dc_switch_costs *costs)
{
    struct dc_multiplexer multiplexer = {
        .job = job, .turn_ends = DC_NEVER, .has_begun = job->launch->target, .costs = costs};
    if (!rotates(job))
        return multiplexer;

    const struct dc_plan_cell *cell = job->pass->cell;
    multiplexer.random = dc_random_seed(dc_random_next(&job->random), 0);
    struct dc_rotation *rotation = job->rotation = dc_new(job->pool, struct dc_rotation, 1);
    *rotation = dc_cell_rotation(job->pool, cell, job->random);
    if (costs) {
        job->run.switch_ns = costs->remote.lost_ns;
        multiplexer.switch_ns = (double)job->run.switch_ns;
        dc_rotation_pace(rotation, cell->slowdown, multiplexer.switch_ns);
    }
    dc_rotation_turn(rotation);
    job->leaders = dc_new(job->pool, dc_fds, rotation->groups.len);
    return multiplexer;
}

void dc_multiplexer_prepare(struct dc_multiplexer *multiplexer)
{
    struct dc_job *job = multiplexer->job;
    /* A late switch does most harm at the start. */
    multiplexer->is_real_time = job->rotation && job->rotation->mux == DC_MUX_SHUFFLED;
    if (multiplexer->is_real_time)
        dc_process_set_real_time(&job->process, true);
}

void dc_multiplexer_start(struct dc_multiplexer *multiplexer)
{
    const struct dc_job *job = multiplexer->job;
    multiplexer->stalls.turn_began.wall = job->process.started;
    if (job->rotation)
        multiplexer->turn_ends = job->process.started + dc_rotation_slice(job->rotation);
}

void dc_multiplexer_postpone(struct dc_multiplexer *multiplexer, uint64_t pause_ns)
{
    if (!pause_ns || !multiplexer->job->rotation)
        return;
    multiplexer->has_begun = true;
    multiplexer->turn_ends += pause_ns;
    multiplexer->stalls.turn_began.wall += pause_ns;
}

/* The first turn began at the exec, which only the workload's clock tells. */
static bool has_begun(struct dc_multiplexer *multiplexer, uint64_t now)
{
    struct dc_job *job = multiplexer->job;
    uint64_t ran = multiplexer->has_begun ? 0 : job->backend->clock(job);
    if (ran)
        dc_stall_watch_begin(&multiplexer->stalls, job->rotation->slice_ns,
                             DC_MAX(job->process.exec_called, now - ran), &job->run.time);
    return multiplexer->has_begun |= ran > 0;
}

static void count_busy_cpus(struct dc_multiplexer *multiplexer, uint64_t now)
{
    uint64_t had = multiplexer->job->rotation->evened_had_ns;
    multiplexer->busy_cpus =
        (double)(had - multiplexer->had_ns) / (double)(now - multiplexer->round_began);
    multiplexer->had_ns = had;
    multiplexer->round_began = now;
}

/* The cost changes within a run, as the scheduler moves us and the workload's threads about. */
static void pace(struct dc_multiplexer *multiplexer, uint64_t spent_ns)
{
    struct dc_job *job = multiplexer->job;
    const struct dc_switch_costs *costs = multiplexer->costs;
    if (multiplexer->going_off.len)
        multiplexer->is_local = dc_switch_was_local(costs, spent_ns);
    /* Where the same groups stay on, only waking on the workload's CPU costs it anything. */
    double lost = multiplexer->is_local ? (double)costs->local.lost_ns
                  : multiplexer->going_off.len
                      ? dc_remote_loss(costs, spent_ns, multiplexer->busy_cpus)
                      : 0;
    multiplexer->switch_ns += (lost - multiplexer->switch_ns) / RECENT_SWITCHES;
    multiplexer->lost_ns += lost;
    job->run.switch_ns = (uint64_t)(multiplexer->lost_ns / (double)(job->rotation->turns - 1));
    dc_rotation_pace(job->rotation, job->pass->cell->slowdown, multiplexer->switch_ns);
}

static int next_turn(struct dc_multiplexer *multiplexer, uint64_t now, struct dc_error *error)
{
    struct dc_job *job = multiplexer->job;
    struct dc_rotation *rotation = job->rotation;
    uint64_t rounds = rotation->rounds, slice = rotation->slice_ns;
    struct dc_moment began = dc_moment_now();
    dc_stall_watch_turn(&multiplexer->stalls, slice, multiplexer->turn_ends, began, &job->run.time);
    dc_rotation_turn(rotation);

    multiplexer->going_off.len = multiplexer->going_on.len = 0;
    for (size_t i = 0; i < rotation->groups.len; i++) {
        const struct dc_rotation_group *group = &rotation->groups.at[i];
        dc_fds *changing = group->on ? &multiplexer->going_on : &multiplexer->going_off;
        if (group->on != group->was_on)
            dc_each (fd, &job->leaders[i])
                dc_append(job->pool, changing, *fd);
    }
    dc_marker_server_note_switch(job);
    dc_counters_switch(&multiplexer->going_off, &multiplexer->going_on,
                       job->may_overlap ? &multiplexer->random : NULL);
    dc_marker_server_note_switch(job);
    dc_stall_watch_switch(&multiplexer->stalls, slice, began, dc_moment_now(), &job->run.time);
    if (job->backend->turn && job->backend->turn(job, error))
        return -1;
    dc_stall_watch_ready(&multiplexer->stalls, slice, dc_moment_now());
    /* A group that stays on is not read, so then its time is not known. */
    if (dc_rotation_evens_out(rotation) && multiplexer->going_off.len &&
        rotation->rounds != rounds) {
        dc_rotation_even_out(rotation);
        count_busy_cpus(multiplexer, now);
    }
    if (multiplexer->costs)
        pace(multiplexer, dc_now() - now);
    return 0;
}

int dc_multiplexer_advance(struct dc_multiplexer *multiplexer, uint64_t now, struct dc_error *error)
{
    struct dc_job *job = multiplexer->job;
    if (now < multiplexer->turn_ends)
        return 0;
    /* Exec enables the first turn's counters, and would undo a switch made before it. */
    if (has_begun(multiplexer, now) && next_turn(multiplexer, now, error))
        return -1;

    /* A slow exec is asked less and less often, or asking could keep it from ending. */
    uint64_t elapsed = now - job->process.started - job->paused_ns;
    uint64_t slice = DC_MAX(dc_rotation_slice(job->rotation), multiplexer->has_begun ? 0 : elapsed);
    uint64_t switched = dc_now();
    multiplexer->turn_ends =
        dc_turn_end(job->rotation->mux, slice, multiplexer->turn_ends, now, switched);
    if (job->tasks && job->tasks->tasks.len >= MANY_TASKS)
        multiplexer->turn_ends =
            DC_MAX(multiplexer->turn_ends, switched + REST_PER_SWITCH * (switched - now));
    if (multiplexer->is_real_time && elapsed >= DC_LENGTHENING_TIME) {
        multiplexer->is_real_time = false;
        dc_process_set_real_time(&job->process, false);
    }
    return 0;
}

void dc_multiplexer_finish(struct dc_multiplexer *multiplexer)
{
    struct dc_job *job = multiplexer->job;
    if (!job->rotation)
        return;
    struct dc_moment now = dc_moment_now();
    /* How long the last turn ran before a pause is not known, so it is taken to be whole. */
    if (job->is_paused)
        now.wall = DC_MIN(now.wall, multiplexer->turn_ends);
    if (has_begun(multiplexer, now.wall))
        dc_stall_watch_turn(&multiplexer->stalls, job->rotation->slice_ns, multiplexer->turn_ends,
                            now, &job->run.time);
}
