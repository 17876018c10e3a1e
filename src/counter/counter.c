#include "counter/counter.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "counter/task_set.h"

const struct dc_encoding dc_dummy_encoding = {
    .attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY}};

struct perf_event_attr dc_counter_attr(const struct dc_encoding *encoding,
                                       enum dc_privilege privilege)
{
    struct perf_event_attr attr = encoding->attr;
    attr.size = sizeof(attr);
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.exclude_user = privilege == DC_KERNEL;
    attr.exclude_kernel = privilege == DC_USER;
    attr.exclude_hv = privilege != DC_ALL;
    return attr;
}

static int open_with(struct perf_event_attr *attr, int pid, int cpu, int leader,
                     unsigned long flags)
{
    long fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags);
    /* Apple's cores can't count a guest, and insist on being told not to. */
    if (fd < 0 && errno == EOPNOTSUPP && !attr->exclude_guest && !attr->exclude_host) {
        attr->exclude_guest = 1;
        fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags);
        attr->exclude_guest = fd >= 0;
        errno = EOPNOTSUPP;
    }
    return fd < 0 ? -errno : (int)fd;
}

int dc_counter_open(struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
    return open_with(attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

int dc_counter_open_cgroup(struct perf_event_attr *attr, int cgroup, int cpu, int leader)
{
    return open_with(attr, cgroup, cpu, leader, PERF_FLAG_FD_CLOEXEC | PERF_FLAG_PID_CGROUP);
}

static bool are_summed(const dc_fds *fds)
{
    return fds->len && *fds->at >= DC_FIRST_SUMMED_FD;
}

struct dc_count dc_counter_read(int fd)
{
    if (fd >= DC_FIRST_SUMMED_FD)
        return dc_summed_read(fd);
    struct dc_count count;
    return read(fd, &count, sizeof(count)) == sizeof(count) ? count : (struct dc_count){0};
}

void dc_work_a_moment(void)
{
    for (uint64_t until = dc_now() + 20 * DC_US; dc_now() < until;)
        continue;
}

void dc_counters_enable(const dc_fds *fds)
{
    if (are_summed(fds))
        dc_summed_switch(&(dc_fds){0}, fds, NULL);
    else
        dc_each (fd, fds)
            ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0);
}

void dc_counters_disable(const dc_fds *fds)
{
    if (are_summed(fds))
        dc_summed_switch(fds, &(dc_fds){0}, NULL);
    else
        dc_each (fd, fds)
            ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
}

void dc_counters_switch(const dc_fds *off, const dc_fds *on, struct dc_random *random)
{
    if (are_summed(off) || are_summed(on)) {
        dc_summed_switch(off, on, random);
        return;
    }
    if (random && dc_random_below(random, 2)) {
        dc_counters_enable(on);
        dc_counters_disable(off);
    } else {
        dc_counters_disable(off);
        dc_counters_enable(on);
    }
    /* A task that forked meanwhile has the old state. Otherwise these change nothing, cheaply. */
    dc_counters_disable(off);
    dc_counters_enable(on);
}

int dc_breakpoint_move(int fd, struct perf_event_attr attr)
{
    if (fd >= DC_FIRST_SUMMED_FD)
        return dc_summed_move(fd, attr);
    attr.disabled = 1;
    /* The kernel compares the rest with its own copy, in which exec has cleared this. */
    attr.enable_on_exec = 0;
    /* Twice, for a task that forks meanwhile. */
    for (int i = 0; i < 2; i++)
        if (ioctl(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr))
            return -errno;
    return 0;
}
