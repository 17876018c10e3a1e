/*
 * Counters that are opened on many tasks, or on each CPU of a cgroup, and used as if they were one
 * inherited descriptor: counter.h reads a summed descriptor as the sum over the tasks, and switches
 * it on all of them. A process has one such set at a time.
 */
#pragma once

#include "base/map.h"
#include "counter/counter.h"

/* Above any real descriptor. */
#define DC_FIRST_SUMMED_FD (1 << 30)

enum dc_task_kind {
    DC_TASK_ALONE,
    DC_TASK_BEFORE_EXEC, /* alone too, and what exec enables waits for that */
    DC_TASK_INHERITING,  /* with the tasks that it starts from now on */
    DC_TASK_CGROUP_CPU,
};

struct dc_task {
    int id, cpu;   /* a thread and -1, or a cgroup's descriptor and a CPU */
    char name[80]; /* under which its counts are kept once it has finished */
    enum dc_task_kind kind;
    struct dc_task_fd *fds;   /* for each summed descriptor */
    struct dc_task_fd *clock; /* where its times enabled are wrong, a dummy that always runs */
};

struct dc_task_set {
    struct dc_pool *pool;
    DC_ARRAY(struct dc_summed_fd) summed;
    DC_ARRAY(struct dc_task *) tasks;
    bool is_stopped;
    struct dc_map names;         /* each with a count for every summed descriptor */
    const struct dc_count *only; /* one of those, to be read in place of the sums; or NULL */
    dc_fds idle, going_off, going_on;
};

struct dc_task_set *dc_task_set_open(struct dc_pool *pool);
/* Takes NULL. */
void dc_task_set_close(struct dc_task_set *set);

/* Like dc_counter_open, but gives a summed descriptor. Declare all before the first task. */
int dc_task_set_declare(struct dc_task_set *set, const struct perf_event_attr *attr, int cpu,
                        int leader);

/* Opens every counter on the task, on or off as it is now. 0, or minus the errno. */
int dc_task_set_add(struct dc_task_set *set, struct dc_task wanted, struct dc_task **added);
/* What one task has counted for the summed descriptor of that index. */
struct dc_count dc_task_read(const struct dc_task *task, size_t index);
/* Closes a task's counters, and keeps their counts or not. */
void dc_task_set_finish(struct dc_task_set *set, struct dc_task *task);
void dc_task_set_remove(struct dc_task_set *set, struct dc_task *task);

/*
 * Counts are from the start to the stop. Both only read, since enabling can miss a task that is
 * being born. A counter's time lies within that of those declared before it.
 */
void dc_task_set_start(struct dc_task_set *set);
void dc_task_set_stop(struct dc_task_set *set);
/* After the stop: adds the remaining tasks' counts to `names`. */
void dc_task_set_finish_all(struct dc_task_set *set);

/* For counter.c. */
struct dc_count dc_summed_read(int fd);
void dc_summed_switch(const dc_fds *off, const dc_fds *on, struct dc_random *random);
int dc_summed_move(int fd, struct perf_event_attr attr);
