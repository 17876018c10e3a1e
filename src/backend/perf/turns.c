#include "backend/perf/turns.h"

#include "plan/checks.h"

/* Breakpoints take these in turn, since even a disabled one keeps its register. */
struct debug_register {
    struct dc_fd_group fds;
    bool taken;
};

struct rotated_event {
    struct dc_event_fds fds;
    struct debug_register *held;
    struct dc_turn_log *logs; /* for each place */
    size_t as_check;          /* which of them it is, or DC_CHECKS */
};

struct group_turns {
    struct dc_rotation_time began; /* when its latest did */
    /* Its recorded events, and then the checks that it lacked. */
    DC_ARRAY(struct rotated_event *) logged;
    struct rotated_event *checks[DC_CHECKS];
};

struct dc_turns {
    struct dc_job *job;
    struct dc_fd_set *set;
    struct rotated_event *events;
    struct group_turns *groups;
    struct dc_turn_log *all_turns[DC_CHECKS]; /* for each place of a check */
    DC_ARRAY(struct debug_register *) registers;
};

static bool shares_register(const struct dc_turns *turns, size_t index)
{
    const struct dc_pass *pass = turns->job->pass;
    return pass->cell->shares_breakpoints &&
           pass->events.at[index]->event->kind == DC_EVENT_BREAKPOINT;
}

static bool is_on(const struct dc_turns *turns, size_t index)
{
    return dc_rotation_group_of(turns->job->rotation, (unsigned)index)->on;
}

/* One past the group's last event; its slots from there on are idle. */
static size_t end_of(const struct dc_turns *turns, const struct dc_rotation_group *group)
{
    return DC_MIN(group->first + group->size, turns->job->pass->events.len);
}

static struct group_turns *turns_of(const struct dc_turns *turns,
                                    const struct dc_rotation_group *group)
{
    return &turns->groups[group - turns->job->rotation->groups.at];
}

static void hold(struct rotated_event *event, struct debug_register *debug_register)
{
    debug_register->taken = true;
    event->held = debug_register;
    event->fds.fds = debug_register->fds.events.at->fds;
}

/* First for the breakpoints that start, then spare ones up to the number of counters. */
static int open_registers(struct dc_turns *turns)
{
    const struct dc_job *job = turns->job;
    for (int starts = 1; starts >= 0; starts--) {
        for (size_t i = 0; i < job->pass->events.len; i++) {
            if (!shares_register(turns, i) || is_on(turns, i) != starts ||
                turns->registers.len >= job->rotation->counters)
                continue;
            struct debug_register *added = dc_new(job->pool, struct debug_register, 1);
            const dc_planned_events alone = {&job->pass->events.at[i], 1, 1};
            int status =
                dc_fd_group_open(turns->set, &alone, -1, starts ? DC_GROUP_STARTS : 0, &added->fds);
            if (status)
                return status;
            dc_append(job->pool, &turns->registers, added);
            if (starts)
                hold(&turns->events[i], added);
        }
    }
    return 0;
}

static void add_logs(const struct dc_turns *turns, struct group_turns *group,
                     struct rotated_event *event, const dc_planned_events *members)
{
    const struct dc_job *job = turns->job;
    const struct dc_planned_event *planned = event->fds.planned;
    event->logs = dc_new(job->pool, struct dc_turn_log, planned->places.len);
    event->as_check = dc_check_named(planned->event->name);
    if (planned->recorded && job->rotation->mux == DC_MUX_SHUFFLED)
        dc_append(job->pool, &group->logged, event);
    if (event->as_check < DC_CHECKS &&
        dc_check_among(job->pass->cell, event->as_check, members) == planned)
        group->checks[event->as_check] = event;
}

static int open_group(struct dc_turns *turns, const struct dc_rotation_group *group,
                      dc_fds *leaders)
{
    struct dc_pool *pool = turns->job->pool;
    const dc_planned_events *all = &turns->job->pass->events;
    dc_planned_events own = {0};
    for (size_t i = group->first; i < end_of(turns, group); i++)
        if (!shares_register(turns, i))
            dc_append(pool, &own, all->at[i]);
    dc_add_checks(pool, turns->job->pass->cell, &own);
    struct dc_fd_group opened = {0};
    int status = dc_fd_group_open(turns->set, &own, all->at[0]->targets.at->cpu,
                                  group->on ? DC_GROUP_STARTS : 0, &opened);
    *leaders = opened.leaders;

    const struct dc_event_fds *next = opened.events.at;
    for (size_t i = group->first; i < end_of(turns, group) && !status; i++) {
        const struct dc_planned_event *planned = all->at[i];
        struct rotated_event *event = &turns->events[i];
        if (shares_register(turns, i))
            event->fds = (struct dc_event_fds){
                .planned = planned, .carried = dc_new(pool, struct dc_count, planned->targets.len)};
        else
            event->fds = *next++;
        add_logs(turns, turns_of(turns, group), event, &own);
    }
    while (!status && own.len && next < opened.events.at + opened.events.len) {
        struct rotated_event *check = dc_new(pool, struct rotated_event, 1);
        check->fds = *next++;
        add_logs(turns, turns_of(turns, group), check, &own);
    }
    return status;
}

int dc_turns_open(struct dc_job *job, struct dc_fd_set *set, struct dc_turns **opened)
{
    struct dc_turns *turns = *opened = dc_new(job->pool, struct dc_turns, 1);
    turns->job = job;
    turns->set = set;
    turns->events = dc_new(job->pool, struct rotated_event, job->pass->events.len);
    turns->groups = dc_new(job->pool, struct group_turns, job->rotation->groups.len);
    for (size_t i = 0; i < DC_CHECKS; i++)
        if (job->pass->cell->checks[i])
            turns->all_turns[i] =
                dc_new(job->pool, struct dc_turn_log, job->pass->cell->checks[i]->places.len);
    job->may_overlap = !dc_competitors(job->pool, &job->pass->events).len;
    for (size_t i = 0; i < job->rotation->groups.len; i++) {
        int status = open_group(turns, &job->rotation->groups.at[i], &job->leaders[i]);
        if (status)
            return status;
    }
    return open_registers(turns);
}

static void release_register(struct rotated_event *event)
{
    /* Twice, for a task that forks meanwhile. */
    dc_counters_disable(&event->held->fds.leaders);
    dc_counters_disable(&event->held->fds.leaders);
    for (size_t target = 0; target < event->fds.planned->targets.len; target++)
        event->fds.carried[target] = dc_event_fds_read(&event->fds, target);
    event->held->taken = false;
    event->held = NULL;
    event->fds.fds = NULL;
}

static int take_register(struct dc_turns *turns, struct rotated_event *event)
{
    const struct dc_planned_event *planned = event->fds.planned;
    struct debug_register **spare = turns->registers.at;
    while ((*spare)->taken)
        spare++;
    hold(event, *spare);
    for (size_t target = 0; target < planned->targets.len; target++) {
        int fd = event->fds.fds[target];
        int status = dc_breakpoint_move(
            fd, dc_fd_set_attr(turns->set, planned, &planned->targets.at[target]));
        if (status)
            return status;
        /* What the register has counted so far belongs to other breakpoints. */
        struct dc_count others = dc_counter_read(fd), *carried = &event->fds.carried[target];
        carried->raw -= others.raw;
        carried->enabled -= others.enabled;
        carried->running -= others.running;
    }
    dc_counters_enable(&event->held->fds.leaders);
    dc_counters_enable(&event->held->fds.leaders);
    return 0;
}

/* The next event from `from` on that must give up its register or, if `starting`, get one. */
static size_t next_to_move(const struct dc_turns *turns, size_t from, bool starting)
{
    while (from < turns->job->pass->events.len &&
           !(shares_register(turns, from) && !turns->events[from].held == starting &&
             is_on(turns, from) == starting))
        from++;
    return from;
}

/* One register at a time, since a workload that nothing watches races ahead. */
static int move_breakpoints(struct dc_turns *turns)
{
    size_t count = turns->job->pass->events.len;
    int status = 0;
    for (size_t ending = 0, starting = 0; !status && (ending < count || starting < count);) {
        ending = next_to_move(turns, ending, false);
        starting = next_to_move(turns, starting, true);
        if (ending < count)
            release_register(&turns->events[ending]);
        if (starting < count)
            status = take_register(turns, &turns->events[starting]);
    }
    return status;
}

/* Calls `relate` with the logs of a group's events, place by place. */
static void relate_logs(const struct dc_turns *turns, const struct dc_rotation_group *group,
                        void (*relate)(struct dc_turn_log *const *, size_t))
{
    struct dc_turn_log *logs[DC_MAX_CORRELATED + 1];
    for (size_t place = 0, count = 2; count > 1; place++) {
        count = 0;
        for (size_t i = group->first; i < end_of(turns, group) && count < DC_LENGTH(logs); i++) {
            const struct dc_planned_event *planned = turns->events[i].fds.planned;
            if (planned->recorded && place < planned->places.len)
                logs[count++] = &turns->events[i].logs[place];
        }
        relate(logs, count);
    }
}

/* Multiplies each event's log with those of its checks or, after the last turn, finishes them. */
static void relate_checks(const struct dc_turns *turns, const struct group_turns *group,
                          bool is_last)
{
    dc_each (each, &group->logged) {
        const struct rotated_event *event = *each;
        const struct dc_planned_event *planned = event->fds.planned;
        for (size_t i = 0; i < DC_CHECKS; i++) {
            const struct rotated_event *check = group->checks[i];
            if (!check || i == event->as_check ||
                planned->places.len != check->fds.planned->places.len)
                continue;
            for (size_t place = 0; place < planned->places.len; place++)
                if (is_last)
                    dc_turn_log_finish_check(&event->logs[place], i, &check->logs[place],
                                             &turns->all_turns[i][place]);
                else
                    dc_turn_log_multiply_check(&event->logs[place], i, &check->logs[place]);
        }
    }
}

static struct dc_count read_place(const struct dc_event_fds *event, size_t place)
{
    struct dc_count sum = {0};
    for (size_t target = 0; target < event->planned->targets.len; target++) {
        if (event->planned->targets.at[target].place != place)
            continue;
        struct dc_count count = dc_event_fds_read(event, target);
        sum.raw += count.raw;
        sum.running += count.running;
    }
    return sum;
}

/* Reading a counter that is off does not disturb the workload. */
static void log_turn(struct dc_turns *turns, const struct dc_rotation_group *group)
{
    const struct group_turns *own = turns_of(turns, group);
    dc_each (each, &own->logged) {
        const struct rotated_event *event = *each;
        bool is_check = event->as_check < DC_CHECKS && own->checks[event->as_check] == event;
        for (size_t place = 0; place < event->fds.planned->places.len; place++) {
            struct dc_turn_log *log = &event->logs[place];
            struct dc_count count = read_place(&event->fds, place);
            if (is_check)
                dc_turn_log_add(&turns->all_turns[event->as_check][place], count.raw - log->count,
                                count.running - log->length);
            dc_turn_log_end(log, count.raw, count.running, own->began, turns->job->run.time);
        }
    }
    relate_logs(turns, group, dc_turn_logs_multiply);
    relate_checks(turns, own, false);
}

static uint64_t time_of(const struct dc_turns *turns, const struct dc_rotation_group *group)
{
    const struct dc_job *job = turns->job;
    return dc_counter_read(job->leaders[group - job->rotation->groups.at].at[0]).enabled;
}

int dc_turns_follow(struct dc_turns *turns)
{
    struct dc_rotation *rotation = turns->job->rotation;
    int status = turns->registers.len ? move_breakpoints(turns) : 0;
    dc_each (group, &rotation->groups) {
        if (group->on && !group->was_on)
            turns_of(turns, group)->began = turns->job->run.time;
        if (!group->was_on || group->on)
            continue;
        log_turn(turns, group);
        group->had_ns = dc_rotation_evens_out(rotation) ? time_of(turns, group) : 0;
    }
    return status;
}

void dc_turns_add_leaders_on(const struct dc_turns *turns, dc_fds *leaders)
{
    const struct dc_job *job = turns->job;
    for (size_t i = 0; i < job->rotation->groups.len; i++)
        if (job->rotation->groups.at[i].on)
            dc_each (fd, &job->leaders[i])
                dc_append(job->pool, leaders, *fd);
    dc_each (held, &turns->registers)
        if ((*held)->taken)
            dc_each (fd, &(*held)->fds.leaders)
                dc_append(job->pool, leaders, *fd);
}

void dc_turns_finish(struct dc_turns *turns)
{
    dc_each (group, &turns->job->rotation->groups)
        if (group->on)
            log_turn(turns, group);
    dc_each (group, &turns->job->rotation->groups) {
        relate_logs(turns, group, dc_turn_logs_correlate);
        relate_checks(turns, turns_of(turns, group), true);
    }
}

uint64_t dc_turns_time(const struct dc_turns *turns)
{
    const struct dc_rotation *rotation = turns->job->rotation;
    uint64_t total = 0;
    dc_each (group, &rotation->groups)
        total += time_of(turns, group);
    return rotation->groups_on && !turns->registers.len ? total / rotation->groups_on : 0;
}

const struct dc_event_fds *dc_turns_event(const struct dc_turns *turns, size_t index)
{
    return &turns->events[index].fds;
}

struct dc_turn_sums dc_turns_sums(const struct dc_turns *turns, size_t index, size_t place)
{
    return dc_turn_log_sums(&turns->events[index].logs[place], turns->job->run.time);
}
