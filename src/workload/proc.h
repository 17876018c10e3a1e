/* What /proc says about tasks. Any of them may end at any moment. */
#pragma once

#include "workload/supervise.h"

struct dc_task_stat {
    bool is_alive; /* if not, the rest is zeroed unless it is a zombie */
    char name[64];
    char state; /* R, S, D and so on */
    pid_t parent;
    uint64_t user_ticks, system_ticks, threads, start_ticks;
};

/* False once descriptors have run out. Every task then seems to have ended. */
bool dc_can_see_tasks(void);

/* Of one thread. */
struct dc_task_stat dc_task_stat(pid_t tid);
/* Of the task whose folder is open, which stays that task's even if its number is used again. */
struct dc_task_stat dc_task_stat_at(int folder);

/* A value of its status file, or "". */
const char *dc_task_status(struct dc_pool *pool, pid_t tid, const char *key);
/* The process that has the thread, or 0. */
pid_t dc_process_of(pid_t tid);

dc_pids dc_threads_of(struct dc_pool *pool, pid_t pid);
/* Dead or alive. */
dc_pids dc_children_of(struct dc_pool *pool, pid_t pid);
/* The threads of these processes and of their descendants, less detcount's own. */
dc_pids dc_tasks_below(struct dc_pool *pool, const dc_pids *processes);
