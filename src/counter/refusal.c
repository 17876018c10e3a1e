#include "counter/refusal.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "counter/counter.h"

/* 0, or the errno. */
static int try_open(const struct dc_encoding *encoding, enum dc_privilege privilege)
{
    struct perf_event_attr attr = dc_counter_attr(encoding, privilege);
    attr.disabled = 1;
    int fd = dc_counter_open(&attr, 0, -1, -1);
    if (fd >= 0)
        close(fd);
    return fd < 0 ? -fd : 0;
}

bool dc_may_count(enum dc_privilege privilege)
{
    return try_open(&dc_dummy_encoding, privilege) == 0;
}

static const char *paranoid_ban(struct dc_pool *pool, const struct dc_machine *machine,
                                const char *what, int level)
{
    if (machine->paranoid <= level)
        return dc_format(pool,
                         "%s is not permitted, though kernel.perf_event_paranoid allows it. A "
                         "security policy (SELinux, AppArmor, lockdown) may forbid it; run as root "
                         "or with CAP_PERFMON.",
                         what);
    return dc_format(pool,
                     "%s is not permitted while kernel.perf_event_paranoid is %d. Run 'sudo sysctl "
                     "kernel.perf_event_paranoid=%d', or run as root or with CAP_PERFMON.",
                     what, machine->paranoid, level);
}

const char *dc_kernel_ban(struct dc_pool *pool, const struct dc_machine *machine)
{
    return paranoid_ban(pool, machine, "counting in the kernel", 1);
}

/* Not even the dummy event opens. */
static enum dc_status total_ban(struct dc_pool *pool, const struct dc_machine *machine, int cause,
                                const char **why)
{
    bool too_paranoid = cause == EACCES && machine->paranoid > 2;
    if (!too_paranoid && prctl(PR_GET_SECCOMP) > 0) {
        *why = "a seccomp filter forbids perf_event_open, as containers' often do. With Docker, "
               "add --cap-add PERFMON. valgrind::instructions needs no permission.";
        return DC_STATUS_NOT_PERMITTED;
    }
    if (cause == ENOSYS) {
        *why = "this kernel has no perf_event_open. Use one built with CONFIG_PERF_EVENTS, or "
               "count valgrind::instructions.";
        return DC_STATUS_NOT_SUPPORTED;
    }
    *why = paranoid_ban(pool, machine, "counting", 2);
    return DC_STATUS_NOT_PERMITTED;
}

static const char *unsupported(struct dc_pool *pool, const struct dc_machine *machine,
                               const struct dc_planned_event *planned, int cause)
{
    enum dc_event_kind kind = planned->event->kind;
    if (kind == DC_EVENT_CORE && !machine->core_pmus)
        return "this machine has no PMU, as is usual in VMs, so hardware events don't count. "
               "step::instructions and valgrind::instructions count without one (also ::branches, "
               "::loads and ::stores), and so do software events such as page-faults.";
    if (kind == DC_EVENT_BREAKPOINT && cause == ENOSPC)
        return "no debug register is free. End the debugger or profiler that holds them.";
    if (kind == DC_EVENT_BREAKPOINT)
        return "the CPU can't watch that. Give a length of 1, 2, 4 or 8 and an address that is a "
               "multiple of it; x86 has w, rw and x, but no r alone.";
    if (cause == EMFILE || cause == ENFILE)
        return "too many files are open. Raise 'ulimit -n'.";
    if (cause == EBUSY)
        return "another program has the PMU to itself. End it.";
    if (cause == EINVAL && planned->privilege != DC_ALL &&
        try_open(planned->targets.at->encoding, DC_ALL) == 0)
        return "its PMU can't tell user from kernel. Count it with --privilege all.";
    return dc_format(pool,
                     "the kernel or CPU does not offer it (%s). 'detcount list' shows what counts "
                     "here.",
                     strerror(cause));
}

enum dc_status dc_explain_refusal(struct dc_pool *pool, const struct dc_machine *machine,
                                  const struct dc_planned_event *planned, int cause,
                                  const char **why)
{
    const struct dc_fd_target *target = planned->targets.at;
    int basic = try_open(&dc_dummy_encoding, DC_USER);
    if (basic && basic != EMFILE)
        return total_ban(pool, machine, basic, why);
    if (cause == EACCES || cause == EPERM) {
        /* Permission is checked first, so it can hide that there is no such event. */
        int as_user = try_open(target->encoding, DC_USER);
        if (as_user != ENOENT || planned->event->kind != DC_EVENT_CORE) {
            *why = target->cpu >= 0 ? paranoid_ban(pool, machine, "counting a whole CPU", 0)
                   : planned->privilege != DC_USER && !dc_may_count(DC_ALL)
                       ? dc_kernel_ban(pool, machine)
                       : paranoid_ban(pool, machine, "counting this event", -1);
            return DC_STATUS_NOT_PERMITTED;
        }
        cause = as_user;
    }
    *why = unsupported(pool, machine, planned, cause);
    return DC_STATUS_NOT_SUPPORTED;
}
