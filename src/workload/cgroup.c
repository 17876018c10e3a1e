#include "workload/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "counter/refusal.h"
#include "machine/sysfs.h"

/* A version 1 hierarchy that has the controller takes it away from version 2. */
static const char *find_hierarchy(struct dc_pool *pool)
{
    const char *first = NULL, *second = NULL;
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
        if (!first && dc_same(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event"))
            first = dc_strdup(pool, mount->mnt_dir);
        if (!second && dc_same(mount->mnt_type, "cgroup2"))
            second = dc_strdup(pool, mount->mnt_dir);
    }
    if (mounts)
        endmntent(mounts);
    return first ? first : second;
}

static bool is_cgroup(const char *path)
{
    struct statfs system;
    return statfs(path, &system) == 0 &&
           (system.f_type == CGROUP2_SUPER_MAGIC || system.f_type == CGROUP_SUPER_MAGIC);
}

static int refuse(const struct dc_target *target, const char *path, const char *hierarchy,
                  int cause, struct dc_error *error)
{
    if (cause == EACCES || cause == EPERM) {
        struct dc_reason ban =
            dc_cpu_ban(&(struct dc_refusals){.pool = target->pool, .machine = target->machine});
        dc_fail(error, DC_CANNOT, "a cgroup is counted on each CPU, and %.*s",
                (int)strlen(ban.text) - 1, ban.text);
        return dc_remedy(error, "%s -p needs neither.", ban.remedy);
    }
    if (cause != ENOENT) {
        dc_fail(error, DC_CANNOT, "the kernel won't count the cgroup %s: %s", path,
                strerror(cause));
        return dc_remedy(error, "It needs CONFIG_CGROUP_PERF. Give its processes to -p instead.");
    }
    dc_fail(error, DC_CANNOT, "the cgroup %s lacks the perf_event controller", path);
    if (hierarchy && !dc_starts_with(path, hierarchy))
        return dc_remedy(error, "Name a cgroup under %s, which has it.", hierarchy);
    return dc_remedy(error, "A new cgroup2 mount gets it along with any other: as root, write "
                            "'+pids' to cgroup.subtree_control at its top.");
}

/* Whether the process is in the cgroup or one below it. */
static bool holds(struct dc_pool *pool, const char *path, const char *pid)
{
    const char *text = dc_sysfs_text(pool, "%s/cgroup.procs", path);
    dc_strings pids = dc_split(pool, text ? text : "", '\n');
    dc_strings below = dc_sysfs_list(pool, "%s", path);
    bool found = dc_contains(&pids, pid);
    dc_each (name, &below)
        found = found || holds(pool, dc_format(pool, "%s/%s", path, *name), pid);
    return found;
}

int dc_cgroup_open(struct dc_target *target, struct dc_error *error)
{
    struct dc_pool *pool = target->pool;
    const char *name = *target->wanted->names.at, *hierarchy = find_hierarchy(pool);
    const char *path = name;
    if (hierarchy && !(*name == '/' && is_cgroup(name)))
        path = dc_format(pool, "%s/%s", hierarchy, name + (*name == '/'));
    int folder = is_cgroup(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0 && !hierarchy) {
        dc_fail(error, DC_CANNOT, "no cgroup hierarchy with perf_event is mounted");
        return dc_remedy(error, "Mount cgroup2, or give the processes to -p.");
    }
    if (folder < 0) {
        dc_fail(error, DC_USAGE, "can't open the cgroup %s: %s", path, strerror(errno));
        return dc_remedy(error, "/proc/PID/cgroup names a process's cgroup. Give -G one.");
    }
    dc_append(pool, &target->folders, folder);
    struct perf_event_attr attr = dc_counter_attr(&dc_dummy_encoding, DC_USER);
    int fd = dc_counter_open_cgroup(&attr, folder, target->machine->cpus.at->id, -1);
    /* Where nothing may be counted at all, the rows say why. */
    if (fd >= 0)
        close(fd);
    else if (dc_may_count(DC_USER))
        return refuse(target, path, hierarchy, -fd, error);
    target->holds_detcount = holds(pool, path, dc_format(pool, "%d", getpid()));
    return 0;
}
