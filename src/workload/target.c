#include "workload/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counter/refusal.h"
#include "workload/cgroup.h"
#include "workload/proc.h"

static const char *noun_of(const struct dc_target *target)
{
    return target->wanted->kind == DC_ATTACH_THREADS ? "thread" : "process";
}

/* Whether its real, effective and saved ids are all ours. */
static bool has_only(struct dc_pool *pool, pid_t tid, const char *key, unsigned ours)
{
    return dc_starts_with(dc_task_status(pool, tid, key),
                          dc_format(pool, "%u\t%u\t%u\t", ours, ours, ours));
}

static uint64_t capabilities_of(struct dc_pool *pool, pid_t tid)
{
    return strtoull(dc_task_status(pool, tid, "CapPrm"), NULL, 16);
}

/* The kernel's test for reading a task with ptrace, in its order. */
static const char *why_denied(struct dc_pool *pool, pid_t tid)
{
    struct stat file;
    if (stat(dc_format(pool, "/proc/%d/status", tid), &file))
        return "/proc hides it, as it may other users' processes";
    if (!has_only(pool, tid, "Uid", getuid()))
        return "it runs as another user";
    if (!has_only(pool, tid, "Gid", getgid()))
        return "it runs as another group";
    if (file.st_uid != getuid())
        return "it is not dumpable, as after changing its user or asking not to be traced";
    if (capabilities_of(pool, tid) & ~capabilities_of(pool, getpid()))
        return "it has capabilities that detcount lacks";
    return "a security policy (SELinux, AppArmor, Landlock) or a user namespace forbids it";
}

int dc_target_blame(const struct dc_target *target, pid_t tid, int cause, struct dc_error *error)
{
    struct dc_pool *pool = target->pool;
    pid_t owner = target->wanted->kind == DC_ATTACH_PROCESSES ? dc_process_of(tid) : 0;
    const char *what =
        tid ? dc_format(pool, "%s %d", noun_of(target), owner ? owner : tid) : "the cgroup";
    if (tid && (cause == EACCES || cause == EPERM)) {
        dc_fail(error, DC_CANNOT, "not permitted to count %s: %s", what, why_denied(pool, tid));
        return dc_remedy(error, "Run detcount as root or with CAP_PERFMON%s.",
                         has_only(pool, tid, "Uid", getuid()) ? "" : ", or as that user");
    }
    dc_fail(error, DC_CANNOT, "can't open counters on %s: %s", what, strerror(cause));
    if (cause == EMFILE || cause == ENFILE)
        return dc_remedy(error, "Each event takes a file for every thread, or with -G for every "
                                "CPU. Count fewer events, or raise 'ulimit -Hn'.");
    if (cause == ENOMEM)
        return dc_remedy(error, "--per-thread locks two pages for each thread: raise 'ulimit -l'.");
    return dc_remedy(error, "Another program may be counting or debugging it. Try fewer events.");
}

/* 0, or the errno. Where nothing may be counted at all, the rows say why. */
static int try_counting(pid_t tid)
{
    struct perf_event_attr attr = dc_counter_attr(&dc_dummy_encoding, DC_USER);
    attr.disabled = 1;
    int fd = dc_may_count(DC_USER) ? dc_counter_open(&attr, tid, -1, -1) : -ESRCH;
    if (fd >= 0)
        close(fd);
    return fd >= 0 || fd == -ESRCH ? 0 : -fd;
}

/* A process lives on after its first thread has ended. */
static bool lives(const struct dc_target *target, int folder)
{
    struct dc_task_stat stat = dc_task_stat_at(folder);
    return stat.is_alive || (target->wanted->kind == DC_ATTACH_PROCESSES && stat.threads > 1);
}

static int open_task(struct dc_target *target, const char *name, struct dc_error *error)
{
    struct dc_pool *pool = target->pool;
    pid_t id = (pid_t)strtol(name, NULL, 10);
    int folder =
        open(dc_format(pool, "/proc/%d/task/%d", id, id), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        dc_append(pool, &target->folders, folder);
    int cause = try_counting(id);
    if (cause)
        return dc_target_blame(target, id, cause, error);
    if (folder < 0 || !lives(target, folder)) {
        dc_fail(error, DC_USAGE, "no %s %d is running", noun_of(target), id);
        return dc_remedy(error, "'ps -eL' lists processes and their threads.");
    }
    pid_t process = dc_process_of(id);
    if (target->wanted->kind == DC_ATTACH_PROCESSES && process != id) {
        dc_fail(error, DC_USAGE, "%d is a thread of process %d", id, process);
        return dc_remedy(error, "Give -t %d for the thread, or -p %d for them all.", id, process);
    }
    dc_append(pool, &target->ids, id);
    dc_append(pool, &target->start_times,
              dc_format(pool, "%" PRIu64, dc_task_stat_at(folder).start_ticks));
    if (!target->executable)
        target->executable = dc_format(pool, "/proc/%d/exe", id);
    return 0;
}

int dc_target_open(struct dc_target *target, struct dc_error *error)
{
    if (target->folders.len)
        return 0;
    if (target->wanted->kind == DC_ATTACH_CGROUP)
        return dc_cgroup_open(target, error);
    dc_each (name, &target->wanted->names)
        if (open_task(target, *name, error))
            return -1;
    return 0;
}

void dc_target_close(struct dc_target *target)
{
    while (target && target->folders.len)
        close(target->folders.at[--target->folders.len]);
}

int dc_target_check(const struct dc_target *target, struct dc_error *error)
{
    for (size_t i = 0; i < target->ids.len; i++) {
        if (lives(target, target->folders.at[i]))
            continue;
        dc_fail(error, DC_FAILURE, "%s %d has exited", noun_of(target), target->ids.at[i]);
        return dc_remedy(error, "Only the runs that ended before that are kept. To count a "
                                "program to its end, give it after -- without -p or -t.");
    }
    if (target->ids.len || !faccessat(*target->folders.at, "cgroup.procs", F_OK, 0))
        return 0;
    dc_fail(error, DC_FAILURE, "the cgroup %s has been removed", *target->wanted->names.at);
    return dc_remedy(error, "Only the runs that ended before that are kept.");
}
