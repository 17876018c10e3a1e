#include "counter/task_set.h"

#include <errno.h>
#include <unistd.h>

#include "base/number.h"

struct dc_summed_fd {
    struct perf_event_attr attr;
    int cpu, leader;
    bool is_on;
    bool has_hardware; /* in the group that it leads */
    struct dc_count finished;
};

struct dc_task_fd {
    int fd;
    enum { AS_READ, NEVER, ALWAYS } runs;
    struct dc_count at_start, at_stop;
};

static struct dc_task_set *current;

struct dc_task_set *dc_task_set_open(struct dc_pool *pool)
{
    current = dc_new(pool, struct dc_task_set, 1);
    current->pool = pool;
    return current;
}

void dc_task_set_close(struct dc_task_set *set)
{
    if (!set)
        return;
    while (set->tasks.len)
        dc_task_set_remove(set, set->tasks.at[set->tasks.len - 1]);
    dc_each (fd, &set->idle)
        close(*fd);
    current = NULL;
}

static size_t index_of(int fd)
{
    return (size_t)(fd - DC_FIRST_SUMMED_FD);
}

static bool is_hardware(const struct perf_event_attr *attr)
{
    return attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT &&
           attr->type != PERF_TYPE_BREAKPOINT;
}

int dc_task_set_declare(struct dc_task_set *set, const struct perf_event_attr *attr, int cpu,
                        int leader)
{
    int fd = DC_FIRST_SUMMED_FD + (int)set->summed.len;
    dc_append(set->pool, &set->summed,
              {*attr, cpu, leader, .is_on = !attr->disabled || attr->enable_on_exec});
    set->summed.at[index_of(leader < 0 ? fd : leader)].has_hardware |= is_hardware(attr);
    return fd;
}

static struct perf_event_attr attr_on(const struct dc_task *task, struct perf_event_attr attr,
                                      bool is_on)
{
    attr.inherit = task->kind == DC_TASK_INHERITING;
    attr.enable_on_exec &= task->kind == DC_TASK_BEFORE_EXEC;
    attr.disabled = !is_on || attr.enable_on_exec;
    return attr;
}

/*
 * Before Linux 6.2, a cgroup's hardware and software events leave the CPU one after the other, and
 * the kind that was opened later seems to miss the time between. Software events never miss any,
 * so this group, which takes no counter, makes the hardware the earlier kind.
 */
static void put_hardware_first(struct dc_task_set *set, const struct dc_task *task)
{
    dc_each (summed, &set->summed) {
        struct perf_event_attr off = attr_on(task, summed->attr, false);
        struct perf_event_attr on = dc_counter_attr(&dc_dummy_encoding, DC_USER);
        int leader = is_hardware(&off) ? dc_counter_open_cgroup(&off, task->id, task->cpu, -1) : -1;
        if (leader < 0)
            continue;
        dc_append(set->pool, &set->idle, leader);
        int member = dc_counter_open_cgroup(&on, task->id, task->cpu, leader);
        if (member >= 0)
            dc_append(set->pool, &set->idle, member);
        return;
    }
}

/* More than passes while an event is being scheduled. */
#define STALE_NS (50 * DC_US)

/*
 * If a CPU's last cgroup event is closed while the cgroup runs there, Linux leaves the cgroup's
 * clock going until it next leaves that CPU. Times enabled then hold wall time, and only times
 * running are right. Disabling an event brings the clock up to date, which shows this.
 */
static int replace_stale_clock(struct dc_task_set *set, struct dc_task *task)
{
    struct perf_event_attr attr = dc_counter_attr(&dc_dummy_encoding, DC_USER);
    int clock = dc_counter_open_cgroup(&attr, task->id, task->cpu, -1);
    if (clock < 0)
        return clock;
    dc_append(set->pool, &set->idle, clock);
    /* Only one that starts disabled activates the CPU's context, which an update needs. */
    attr.disabled = true;
    int probe = dc_counter_open_cgroup(&attr, task->id, task->cpu, -1);
    if (probe < 0)
        return probe;
    const dc_fds only = {.at = &probe, .len = 1};
    dc_counters_enable(&only);
    dc_counters_disable(&only);
    close(probe);

    struct dc_count count = dc_counter_read(clock);
    if (count.enabled > count.running + STALE_NS) {
        task->clock = dc_new(set->pool, struct dc_task_fd, 1);
        task->clock->fd = clock;
    }
    return 0;
}

static int open_on(const struct dc_task_set *set, const struct dc_task *task, size_t index)
{
    const struct dc_summed_fd *summed = &set->summed.at[index];
    size_t first = summed->leader < 0 ? index : index_of(summed->leader);
    struct perf_event_attr attr = attr_on(task, summed->attr, summed->is_on);
    int leader = first == index ? -1 : task->fds[first].fd;
    if (task->kind != DC_TASK_CGROUP_CPU)
        return dc_counter_open(&attr, task->id, summed->cpu, leader);
    bool is_here = summed->cpu < 0 || summed->cpu == task->cpu;
    int fd = is_here ? dc_counter_open_cgroup(&attr, task->id, task->cpu, leader) : -ENOENT;
    task->fds[index].runs = set->summed.at[first].has_hardware ? AS_READ : ALWAYS;
    if (fd != -ENOENT)
        return fd;
    /* On another core type a task's counter is enabled and does not run, and so is this. */
    task->fds[index].runs = NEVER;
    attr = attr_on(task, dc_counter_attr(&dc_dummy_encoding, DC_USER), summed->is_on);
    return dc_counter_open_cgroup(&attr, task->id, task->cpu, leader);
}

static void release(struct dc_task *task, size_t opened)
{
    while (opened)
        close(task->fds[--opened].fd);
    dc_release(task->fds);
    dc_release(task);
}

int dc_task_set_add(struct dc_task_set *set, struct dc_task wanted, struct dc_task **added)
{
    struct dc_task *task = dc_new(set->pool, struct dc_task, 1);
    *task = wanted;
    task->fds = dc_new(set->pool, struct dc_task_fd, set->summed.len);
    if (task->kind == DC_TASK_CGROUP_CPU) {
        put_hardware_first(set, task);
        int status = replace_stale_clock(set, task);
        if (status) {
            release(task, 0);
            return status;
        }
    }
    for (size_t i = 0; i < set->summed.len; i++) {
        int fd = task->fds[i].fd = open_on(set, task, i);
        if (fd < 0) {
            release(task, i);
            return fd;
        }
    }
    dc_append(set->pool, &set->tasks, task);
    *added = task;
    return 0;
}

void dc_task_set_remove(struct dc_task_set *set, struct dc_task *task)
{
    size_t at = set->tasks.len - 1;
    while (set->tasks.at[at] != task)
        at--;
    set->tasks.at[at] = set->tasks.at[--set->tasks.len];
    release(task, set->summed.len);
}

struct dc_count dc_task_read(const struct dc_task *task, size_t index)
{
    return dc_counter_read(task->fds[index].fd);
}

static struct dc_count since_start(const struct dc_task_set *set, const struct dc_task_fd *fd)
{
    struct dc_count now = set->is_stopped ? fd->at_stop : dc_counter_read(fd->fd);
    /* A pinned counter that has lost its place can't be read any more. */
    if (now.enabled < fd->at_start.enabled)
        return (struct dc_count){0};
    return dc_count_since(fd->at_start, now);
}

static void add_count(const struct dc_task_set *set, const struct dc_task *task, size_t index,
                      struct dc_count *sum)
{
    const struct dc_task_fd *fd = &task->fds[index];
    uint64_t ran = task->clock && fd->runs == AS_READ ? since_start(set, task->clock).running : 0;
    struct dc_count count = since_start(set, fd);
    if (task->clock)
        count.enabled = DC_MAX(count.running, DC_MIN(count.enabled, ran));
    sum->raw += count.raw;
    sum->enabled += count.enabled;
    if (fd->runs != NEVER)
        sum->running += fd->runs == ALWAYS ? count.enabled : count.running;
}

static struct dc_count *counts_named(struct dc_task_set *set, const char *name)
{
    struct dc_map_entry *entry = dc_map_add(set->pool, &set->names, name);
    if (!entry->value) {
        entry->key = dc_strdup(set->pool, name);
        entry->value = dc_new(set->pool, struct dc_count, set->summed.len);
    }
    return entry->value;
}

void dc_task_set_finish(struct dc_task_set *set, struct dc_task *task)
{
    struct dc_count *named = counts_named(set, *task->name ? task->name : "(no name)");
    for (size_t i = 0; i < set->summed.len; i++) {
        add_count(set, task, i, &set->summed.at[i].finished);
        add_count(set, task, i, &named[i]);
    }
    dc_task_set_remove(set, task);
}

void dc_task_set_finish_all(struct dc_task_set *set)
{
    while (set->tasks.len)
        dc_task_set_finish(set, set->tasks.at[set->tasks.len - 1]);
}

void dc_task_set_start(struct dc_task_set *set)
{
    dc_each (task, &set->tasks) {
        for (size_t i = 0; i < set->summed.len; i++)
            (*task)->fds[i].at_start = dc_counter_read((*task)->fds[i].fd);
        if ((*task)->clock)
            (*task)->clock->at_start = dc_counter_read((*task)->clock->fd);
    }
}

void dc_task_set_stop(struct dc_task_set *set)
{
    dc_each (task, &set->tasks) {
        if ((*task)->clock)
            (*task)->clock->at_stop = dc_counter_read((*task)->clock->fd);
        for (size_t i = set->summed.len; i--;)
            (*task)->fds[i].at_stop = dc_counter_read((*task)->fds[i].fd);
    }
    set->is_stopped = true;
}

struct dc_count dc_summed_read(int fd)
{
    size_t index = index_of(fd);
    if (current->only)
        return current->only[index];
    struct dc_count sum = current->summed.at[index].finished;
    dc_each (task, &current->tasks)
        add_count(current, *task, index, &sum);
    return sum;
}

static const dc_fds *fds_on(const struct dc_task *task, const dc_fds *summed, dc_fds *real)
{
    real->len = 0;
    dc_each (fd, summed)
        dc_append(current->pool, real, task->fds[index_of(*fd)].fd);
    return real;
}

/* One task after another, so that the gap between two turns does not grow with their number. */
void dc_summed_switch(const dc_fds *off, const dc_fds *on, struct dc_random *random)
{
    dc_each (fd, off)
        current->summed.at[index_of(*fd)].is_on = false;
    dc_each (fd, on)
        current->summed.at[index_of(*fd)].is_on = true;
    dc_each (task, &current->tasks)
        dc_counters_switch(fds_on(*task, off, &current->going_off),
                           fds_on(*task, on, &current->going_on), random);
}

int dc_summed_move(int fd, struct perf_event_attr attr)
{
    int status = 0;
    current->summed.at[index_of(fd)].attr = attr;
    for (size_t i = 0; i < current->tasks.len && !status; i++) {
        const struct dc_task *task = current->tasks.at[i];
        status = dc_breakpoint_move(task->fds[index_of(fd)].fd, attr_on(task, attr, false));
    }
    return status;
}
