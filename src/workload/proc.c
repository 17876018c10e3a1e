#include "workload/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "machine/sysfs.h"

/* As proc(5) numbers them. */
enum { STATE = 3, PARENT, USER_TIME = 14, SYSTEM_TIME, THREADS = 20, START_TIME = 22 };

/* The name may hold any byte, even a bracket. */
static struct dc_task_stat parse_stat(const char *text)
{
    struct dc_task_stat stat = {0};
    const char *open = text ? strchr(text, '(') : NULL, *close = open ? strrchr(open, ')') : NULL;
    if (!close || strlen(close) < 3)
        return stat;
    snprintf(stat.name, sizeof(stat.name), "%.*s", (int)(close - open - 1), open + 1);
    stat.state = close[2];
    stat.is_alive = stat.state != 'Z' && stat.state != 'X';
    uint64_t fields[START_TIME + 1];
    char *rest = (char *)close + 3;
    for (size_t i = STATE + 1; i <= START_TIME; i++)
        fields[i] = strtoull(rest, &rest, 10);
    stat.parent = (pid_t)fields[PARENT];
    stat.user_ticks = fields[USER_TIME];
    stat.system_ticks = fields[SYSTEM_TIME];
    stat.threads = fields[THREADS];
    stat.start_ticks = fields[START_TIME];
    return stat;
}

struct dc_task_stat dc_task_stat(pid_t tid)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_task_stat stat = parse_stat(dc_sysfs_text(pool, "/proc/%d/task/%d/stat", tid, tid));
    dc_pool_free(pool);
    return stat;
}

bool dc_can_see_tasks(void)
{
    int fd = open("/proc", O_PATH | O_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

struct dc_task_stat dc_task_stat_at(int folder)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_task_stat stat = parse_stat(dc_sysfs_text(pool, "/proc/self/fd/%d/stat", folder));
    dc_pool_free(pool);
    return stat;
}

const char *dc_task_status(struct dc_pool *pool, pid_t tid, const char *key)
{
    const char *status = dc_sysfs_text(pool, "/proc/%d/status", tid);
    const char *start = dc_format(pool, "\n%s:\t", key);
    const char *line = status ? strstr(status, start) : NULL;
    return line ? dc_strndup(pool, line + strlen(start), strcspn(line + strlen(start), "\n")) : "";
}

pid_t dc_process_of(pid_t tid)
{
    struct dc_pool *pool = dc_pool_new();
    pid_t pid = (pid_t)strtol(dc_task_status(pool, tid, "Tgid"), NULL, 10);
    dc_pool_free(pool);
    return pid;
}

static dc_pids numbers_among(struct dc_pool *pool, dc_strings names)
{
    dc_pids pids = {0};
    dc_each (name, &names)
        if (**name >= '1' && **name <= '9')
            dc_append(pool, &pids, (pid_t)strtol(*name, NULL, 10));
    return pids;
}

dc_pids dc_threads_of(struct dc_pool *pool, pid_t pid)
{
    return numbers_among(pool, dc_sysfs_list(pool, "/proc/%d/task", pid));
}

/* Not every kernel lists a thread's children. */
static dc_pids possible_children(struct dc_pool *pool, pid_t pid)
{
    if (!dc_sysfs_exists("/proc/thread-self/children"))
        return numbers_among(pool, dc_sysfs_list(pool, "/proc"));
    dc_pids threads = dc_threads_of(pool, pid);
    dc_strings lists = {0};
    dc_each (tid, &threads) {
        const char *list = dc_sysfs_text(pool, "/proc/%d/task/%d/children", pid, *tid);
        if (list)
            dc_append(pool, &lists, list);
    }
    return numbers_among(pool, dc_split(pool, dc_join(pool, &lists, " "), ' '));
}

dc_pids dc_children_of(struct dc_pool *pool, pid_t pid)
{
    dc_pids possible = possible_children(pool, pid), children = {0};
    /* A long list may come back cut, even within a number, so each is confirmed. */
    dc_each (child, &possible)
        if (dc_task_stat(*child).parent == pid)
            dc_append(pool, &children, *child);
    return children;
}

dc_pids dc_tasks_below(struct dc_pool *pool, const dc_pids *processes)
{
    dc_pids queue = {0}, tasks = {0};
    dc_each (pid, processes)
        dc_append(pool, &queue, *pid);
    for (size_t i = 0; i < queue.len; i++) {
        dc_pids threads = dc_threads_of(pool, queue.at[i]);
        dc_pids children = dc_children_of(pool, queue.at[i]);
        dc_each (tid, &threads)
            dc_append(pool, &tasks, *tid);
        /* Our parent is the guard, which is the rest of detcount. */
        dc_each (child, &children)
            if (*child != getpid() && *child != getppid())
                dc_append(pool, &queue, *child);
    }
    return tasks;
}
