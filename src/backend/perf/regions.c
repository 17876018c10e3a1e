#include "backend/perf/regions.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "counter/core_type.h"
#include "plan/top_down.h"

#define TRIALS 15
/* Of core types that nothing rotates. The whole run's counters show a smaller loss. */
#define LEAST_WHOLE_SHARE 0.9

/*
 * A read of a kernel group gives its size, the times, and each member's value and id. That of an
 * event alone gives its value, the times and its id.
 */
enum { ENABLED = 1, RUNNING, FIRST_MEMBER, ALONE_WORDS = 4 };

/* Where a descriptor's count and its group's times are in a reading. */
struct counter_words {
    int fd;
    uint64_t value, group;
};

struct thread_counters {
    struct dc_fd_set set;
    struct dc_event_fds *events; /* for each of the pass's */
    struct dc_fd_group steady;   /* the twins, or else a clock */
    dc_fds *turns;               /* the leaders of each group of the rotation */
    DC_ARRAY(struct counter_words) words;
};

/* An event alone is quicker to read as that. A top-down metric brings its leader. */
static void choose_format(struct dc_fd_set *set, const dc_planned_events *events)
{
    bool is_group = events->len > 1;
    dc_each (planned, events)
        dc_each (target, &(*planned)->targets)
            is_group |= dc_top_down_role(target->encoding) == DC_TOP_DOWN_METRIC;
    set->read_format = PERF_FORMAT_ID | (is_group ? PERF_FORMAT_GROUP : 0);
}

/* As few kernel groups as can be, since each costs the markers a read. */
static int open_events(struct thread_counters *own, const struct dc_pass *pass, size_t first,
                       size_t end, bool as_one, dc_fds *leaders)
{
    dc_planned_events events = {0};
    for (size_t i = first; i < end && i < pass->events.len; i++)
        if (pass->events.at[i]->has_regions)
            dc_append(own->set.pool, &events, pass->events.at[i]);
    struct dc_fd_group group = {0};
    choose_format(&own->set, &events);
    int status = !events.len ? 0
                 : as_one    ? dc_fd_group_open(&own->set, &events, -1, 0, &group)
                             : dc_fd_groups_open(&own->set, &events, &group);
    for (size_t i = first, next = 0; next < group.events.len; i++)
        if (pass->events.at[i]->has_regions)
            own->events[i] = group.events.at[next++];
    *leaders = group.leaders;
    return status;
}

static int open_steady(const struct dc_job *job, struct thread_counters *own)
{
    const struct dc_event_fds *const *twins = dc_perf_regions_of(job)->twins;
    dc_planned_events events = {0};
    for (size_t i = 0; i < job->pass->events.len; i++)
        if (twins[i] && twins[i]->planned == job->pass->events.at[i])
            dc_append(own->set.pool, &events, job->pass->events.at[i]);
    if (!events.len && !job->rotation)
        return 0;
    choose_format(&own->set, &events);
    return dc_fd_group_open(&own->set, &events, -1,
                            dc_competitors(own->set.pool, &events).len ? DC_GROUP_PINNED : 0,
                            &own->steady);
}

static int open_counters(const struct dc_job *job, struct thread_counters *own)
{
    const struct dc_pass *pass = job->pass;
    int status = open_steady(job, own);
    if (status || !job->rotation)
        return status ? status
                      : open_events(own, pass, 0, pass->events.len,
                                    !dc_kernel_rotates(pass->cell->mux), &(dc_fds){0});
    own->turns = dc_new(own->set.pool, dc_fds, job->rotation->groups.len);
    for (size_t i = 0; !status && i < job->rotation->groups.len; i++) {
        const struct dc_rotation_group *group = &job->rotation->groups.at[i];
        status =
            open_events(own, pass, group->first, group->first + group->size, true, &own->turns[i]);
    }
    return status;
}

/* The kernel decides the order within a group, so each descriptor is found by its id. */
static int find_words(struct dc_marked_thread *thread, struct thread_counters *own)
{
    const dc_fds *all = &own->set.all;
    size_t most = FIRST_MEMBER + 2 * all->len;
    uint64_t *ids = dc_new(thread->pool, uint64_t, all->len);
    uint64_t *reading = dc_new(thread->pool, uint64_t, most);
    for (size_t i = 0; i < all->len; i++)
        if (ioctl(all->at[i], PERF_EVENT_IOC_ID, &ids[i]))
            return -errno;
    dc_each (leader, &own->set.leaders) {
        ssize_t size = read(*leader, reading, most * sizeof(*reading));
        if (size <= 0)
            return -EIO;
        uint64_t words = (size_t)size / sizeof(*reading);
        uint64_t first_id = words == ALONE_WORDS ? ALONE_WORDS - 1 : FIRST_MEMBER + 1;
        uint64_t first = dc_marked_thread_add(
            thread, (struct detcount_source_){0, words, first_id, reading[first_id]});
        dc_append(thread->pool, &thread->fds, *leader);
        for (uint64_t id = first_id; id < words; id += 2)
            for (size_t i = 0; i < all->len; i++)
                if (ids[i] == reading[id])
                    dc_append(thread->pool, &own->words,
                              {all->at[i], first + (words == ALONE_WORDS ? 0 : id - 1), first});
    }
    return own->words.len != all->len ? -EIO : thread->fds.len > DETCOUNT_MAX_READS_ ? -EMFILE : 0;
}

/* They are all off. 1 if the thread has ended. */
static int open_for(const struct dc_job *job, struct dc_marked_thread *thread,
                    struct dc_error *error)
{
    struct thread_counters *own = thread->counters =
        dc_new(thread->pool, struct thread_counters, 1);
    own->set = (struct dc_fd_set){
        .pool = thread->pool, .pid = thread->tid, .hybrid = job->machine->core_pmus > 1};
    own->events = dc_new(thread->pool, struct dc_event_fds, job->pass->events.len);
    int status = open_counters(job, own);
    status = status ? status : find_words(thread, own);
    if (!status || status == -ESRCH)
        return status != 0;
    dc_fail(error, DC_CANNOT, "can't open a thread's counters for its regions: %s",
            strerror(-status));
    return dc_remedy(error, status == -EACCES || status == -EPERM
                                ? "A program that changes its user or hides its memory needs "
                                  "detcount to run as root. dbi:: events don't."
                                : "Measure fewer events at once, or raise 'ulimit -Hn'.");
}

static bool has_fd(const dc_fds *fds, int fd)
{
    dc_each (each, fds)
        if (*each == fd)
            return true;
    return false;
}

static int join(struct dc_job *job, struct dc_marked_thread *thread, struct dc_error *error)
{
    int status = open_for(job, thread, error);
    if (status)
        return status;
    const struct thread_counters *own = thread->counters;
    dc_counters_enable(job->rotation ? &own->steady.leaders : &own->set.leaders);
    for (size_t i = 0; job->rotation && i < job->rotation->groups.len; i++) {
        if (job->rotation->groups.at[i].on)
            dc_counters_enable(&own->turns[i]);
        dc_each (leader, &own->turns[i])
            dc_append(job->pool, &job->leaders[i], *leader);
    }
    return 0;
}

static void leave(struct dc_job *job, struct dc_marked_thread *thread)
{
    struct thread_counters *own = thread->counters;
    if (!own)
        return;
    for (size_t i = 0; own->turns && i < job->rotation->groups.len; i++) {
        size_t kept = 0;
        dc_each (leader, &job->leaders[i])
            if (!has_fd(&own->turns[i], *leader))
                job->leaders[i].at[kept++] = *leader;
        job->leaders[i].len = kept;
    }
    /* The workload may still have them open. */
    dc_counters_disable(&own->set.leaders);
    dc_fd_set_close(&own->set);
}

#ifdef DETCOUNT_WORKS_
/* Lowers each cost to the least of some empty segments in which these groups counted throughout. */
static void try_segments(const struct dc_marked_thread *self, struct detcount_thread_ *markers,
                         const dc_fds *leaders, uint64_t *costs)
{
    const struct thread_counters *own = self->counters;
    uint64_t *sums = (uint64_t *)(detcount_region_at_(markers->block, self->words, 0) + 1);
    dc_counters_enable(leaders);
    for (int trial = 0; trial < TRIALS; trial++) {
        memset(sums, 0, self->words * sizeof(*sums));
        detcount_try_(markers);
        dc_each (at, &own->words)
            if (sums[at->group + RUNNING] && sums[at->group + RUNNING] == sums[at->group + ENABLED])
                costs[at->value] = DC_MIN(costs[at->value], sums[at->value]);
    }
    dc_counters_disable(leaders);
}

static void try_groups(const struct dc_job *job, const struct dc_marked_thread *self,
                       struct detcount_thread_ *markers, uint64_t *costs)
{
    if (!dc_competitors(self->pool, &job->pass->events).len)
        try_segments(self, markers, &self->fds, costs);
    else
        dc_each (leader, &self->fds)
            try_segments(self, markers, &(dc_fds){leader, 1, 1}, costs);
}

/*
 * On our own thread, which runs the same instructions as the workload's markers will. There each
 * group can have the counters to itself, as it can't in a rotation.
 */
static void measure_costs(const struct dc_job *job, const struct dc_marked_thread *self,
                          uint64_t *costs)
{
    struct detcount_block_ *block =
        dc_alloc(self->pool, 1, sizeof(*block) + detcount_region_size_(self->words));
    struct detcount_thread_ *markers = dc_alloc(self->pool, 1, detcount_thread_size_(self->words));
    dc_marked_thread_describe(self, block);
    detcount_lay_out_(markers, block, self->fds.at);
    if (!detcount_table_1_)
        detcount_table_1_ = detcount_map_unshared_(DETCOUNT_TABLE_SIZE_);
    *detcount_slot_() = markers;
    try_groups(job, self, markers, costs);
    dc_each (pmu, &job->machine->pmus) {
        cpu_set_t allowed;
        if (job->machine->core_pmus < 2 || pmu->kind != DC_PMU_CORE ||
            !dc_move_to_type(pmu, &allowed))
            continue;
        try_groups(job, self, markers, costs);
        dc_move_back(&allowed);
    }
    *detcount_slot_() = NULL;
}
#else
#define measure_costs(job, self, costs) ((void)0)
#endif

static int calibrate(struct dc_job *job, struct dc_error *error)
{
    struct dc_marked_thread self = {.pool = job->pool};
    int status = open_for(job, &self, error);
    if (!status && self.fds.at) {
        uint64_t *costs = dc_perf_regions_of(job)->costs = dc_new(job->pool, uint64_t, self.words);
        memset(costs, -1, self.words * sizeof(*costs));
        measure_costs(job, &self, costs);
    }
    leave(job, &self);
    return status;
}

static const struct counter_words *words_of(const struct thread_counters *own, int fd)
{
    const struct counter_words *at = own->words.at;
    while (at->fd != fd)
        at++;
    return at;
}

/*
 * Each core type has a descriptor, and they are read one after another. In a short region their
 * times differ by enough to pass for multiplexing, so their shares of the time are added instead.
 */
static void add_times(const struct thread_counters *own, const struct dc_region_sums *region,
                      const struct dc_event_fds *event, bool may_wait, struct dc_count *count)
{
    long double share = 0;
    for (size_t target = 0; target < event->planned->targets.len; target++) {
        const uint64_t *sums = &region->sums[words_of(own, event->fds[target])->group];
        share += sums[ENABLED] ? (long double)sums[RUNNING] / sums[ENABLED] : 0;
    }
    if (event->planned->targets.len > 1 && share > (may_wait ? 1 : LEAST_WHOLE_SHARE))
        share = 1;
    uint64_t enabled = region->sums[words_of(own, event->fds[0])->group + ENABLED];
    count->enabled += enabled;
    count->running += (uint64_t)roundl(share * enabled);
}

/* Gives the overhead: an empty segment's cost, for each segment in which a descriptor counted. */
static uint64_t add_count(const struct dc_job *job, const struct thread_counters *own,
                          const struct dc_region_sums *region, const struct dc_event_fds *event,
                          dc_counts *counts, struct dc_part *part)
{
    struct dc_count *count = counts->len ? counts->at : dc_push(job->pool, counts);
    add_times(own, region, event,
              dc_kernel_rotates(job->pass->cell->mux) && counts != &part->entry.twin, count);
    uint64_t overhead = 0;
    for (size_t target = 0; target < event->planned->targets.len; target++) {
        const struct counter_words *at = words_of(own, event->fds[target]);
        uint64_t cost = dc_perf_regions_of(job)->costs[at->value];
        uint64_t segments =
            DC_MAX(region->changes[at->value], region->changes[at->group + RUNNING]);
        count->raw += region->sums[at->value];
        if (cost == UINT64_MAX)
            part->lost += segments;
        else
            overhead += cost * segments;
    }
    return overhead;
}

static void add(struct dc_job *job, const struct dc_marked_thread *thread,
                const struct dc_region_sums *region, size_t index, struct dc_part *part)
{
    const struct thread_counters *own = thread->counters;
    const struct dc_event_fds *event = &own->events[index];
    const struct dc_event_fds *twin = dc_perf_regions_of(job)->twins[index];
    if (!event->planned)
        return;
    part->overhead += add_count(job, own, region, event, &part->entry.counts, part);
    dc_each (steady, &own->steady.events)
        if (twin && steady->planned == twin->planned)
            part->twin_overhead += add_count(job, own, region, steady, &part->entry.twin, part);
    if (!job->rotation)
        return;
    /* The clock is read a moment apart from the event, which must not pass for a missed turn. */
    uint64_t time = words_of(own, event->fds[0])->group + ENABLED;
    if (region->changes[0] || region->changes[time] != region->segments)
        time = words_of(own, own->steady.leaders.at[0])->group + ENABLED;
    part->clock_ns += region->sums[time];
}

const struct dc_region_counter dc_perf_region_counter = {calibrate, join, add, leave};
