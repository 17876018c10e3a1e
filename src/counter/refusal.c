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

/* `cause` is why the dummy event does not open. */
static bool is_seccomp_ban(const struct dc_machine *machine, int cause)
{
    bool too_paranoid = cause == EACCES && machine->paranoid > 2;
    return !too_paranoid && prctl(PR_GET_SECCOMP) > 0;
}

bool dc_paranoid_decides(const struct dc_machine *machine)
{
    int cause = try_open(&dc_dummy_encoding, DC_USER);
    return !cause || (machine->paranoid > 2 && cause != ENOSYS && !is_seccomp_ban(machine, cause));
}

static struct dc_reason paranoid_ban(const struct dc_refusals *context, const char *what, int level)
{
    struct dc_pool *pool = context->pool;
    int paranoid = context->machine->paranoid;
    if (paranoid <= level)
        return (struct dc_reason){
            dc_format(pool,
                      "%s is not permitted, though kernel.perf_event_paranoid allows it. A "
                      "security policy (SELinux, AppArmor, lockdown) may forbid it.",
                      what),
            "Run as root or with CAP_PERFMON."};
    /* Debian's level 3 and Ubuntu's 4 forbid all counting, and CAP_PERFMON does not lift that. */
    bool bans_all = level == 2;
    return (struct dc_reason){
        dc_format(pool, "%s is not permitted while kernel.perf_event_paranoid is %d.", what,
                  paranoid),
        dc_format(pool,
                  "Run 'sudo sysctl kernel.perf_event_paranoid=%d', or run as root or with %s.",
                  level, bans_all ? "CAP_SYS_ADMIN" : "CAP_PERFMON")};
}

struct dc_reason dc_kernel_ban(const struct dc_refusals *context)
{
    return paranoid_ban(context, "counting in the kernel", 1);
}

struct dc_reason dc_cpu_ban(const struct dc_refusals *context)
{
    return paranoid_ban(context, "counting a whole CPU", 0);
}

/* The count of instructions that works anywhere: the first such back end's. */
static const char *substitute(const struct dc_refusals *context)
{
    dc_each (provider, &context->providers)
        if ((*provider)->abilities & DC_NEEDS_NO_PERMISSION)
            return dc_format(context->pool, "%s::instructions", (*provider)->name);
    return "instructions on another machine";
}

/* Not even the dummy event opens. */
static enum dc_status total_ban(const struct dc_refusals *context, int cause, struct dc_reason *why)
{
    const char *other = substitute(context);
    if (is_seccomp_ban(context->machine, cause)) {
        *why = (struct dc_reason){
            "a seccomp filter forbids perf_event_open, as containers' often do.",
            dc_format(context->pool, "With Docker, add --cap-add PERFMON. %s needs no permission.",
                      other)};
        return DC_STATUS_NOT_PERMITTED;
    }
    if (cause == ENOSYS) {
        *why = (struct dc_reason){
            "this kernel has no perf_event_open.",
            dc_format(context->pool, "Use one built with CONFIG_PERF_EVENTS, or count %s.", other)};
        return DC_STATUS_NOT_SUPPORTED;
    }
    *why = paranoid_ban(context, "counting", 2);
    return DC_STATUS_NOT_PERMITTED;
}

/* The event as it would be typed for each core type that has it, where some other type lacks it. */
static dc_strings on_other_core_types(struct dc_pool *pool, const struct dc_event *event)
{
    dc_strings names = {0};
    const char *modifiers = strchrnul(event->name, ':');
    if (event->kind != DC_EVENT_CORE || event->encodings.len < 2 || dc_same(event->from, "libpfm4"))
        return names;
    dc_each (encoding, &event->encodings)
        if (try_open(encoding, DC_USER) == 0)
            dc_add_once(pool, &names, "%s/%.*s/%s", encoding->pmu->name,
                        (int)(modifiers - event->name), event->name, modifiers + !!*modifiers);
    return names.len < event->encodings.len ? names : (dc_strings){0};
}

/* As precise events and IBS do. */
static bool opens_with_period(const struct dc_planned_event *planned)
{
    struct dc_encoding sampled = *planned->targets.at->encoding;
    sampled.attr.sample_period = DC_PROBE_PERIOD;
    return try_open(planned->targets.at->encoding, planned->privilege) &&
           !try_open(&sampled, planned->privilege);
}

static struct dc_reason unsupported(const struct dc_refusals *context,
                                    const struct dc_planned_event *planned, int cause)
{
    enum dc_event_kind kind = planned->event->kind;
    if (kind == DC_EVENT_CORE && !context->machine->core_pmus)
        return (struct dc_reason){
            "this machine has no PMU, as is usual in VMs, so hardware events don't count.",
            dc_format(context->pool,
                      "Count %s (also ::branches, ::loads and ::stores), or a software event such "
                      "as page-faults.",
                      substitute(context))};
    if (kind == DC_EVENT_BREAKPOINT && cause == ENOSPC)
        return (struct dc_reason){"no debug register is free.",
                                  "End the debugger or profiler that holds them."};
    if (kind == DC_EVENT_BREAKPOINT)
        return (struct dc_reason){"the CPU can't watch that.",
                                  "Give a length of 1, 2, 4 or 8 and an address that is a "
                                  "multiple of it; x86 has w, rw and x, but no r alone."};
    if (cause == EMFILE || cause == ENFILE)
        return (struct dc_reason){"too many files are open.", "Raise 'ulimit -n'."};
    if (cause == EBUSY)
        return (struct dc_reason){"another program has the PMU to itself.", "End it."};
    dc_strings partial = on_other_core_types(context->pool, planned->event);
    if (partial.len)
        return (struct dc_reason){
            "not every type of core has it.",
            dc_format(context->pool,
                      "Count %s, and keep the workload on that type with --stabilize pin=CPU.",
                      dc_join(context->pool, &partial, " or "))};
    if (cause == EINVAL && opens_with_period(planned))
        return (struct dc_reason){"it can only be sampled.",
                                  "Use 'detcount sample', or count an event that is not precise."};
    if (cause == EINVAL && planned->privilege != DC_ALL &&
        try_open(planned->targets.at->encoding, DC_ALL) == 0)
        return (struct dc_reason){"its PMU can't tell user from kernel.",
                                  "Count it with --privilege all."};
    return (struct dc_reason){
        dc_format(context->pool, "the kernel or CPU does not offer it (%s).", strerror(cause)),
        DC_SEE_LIST};
}

enum dc_status dc_explain_refusal(const struct dc_refusals *context,
                                  const struct dc_planned_event *planned, int cause,
                                  struct dc_reason *why)
{
    const struct dc_fd_target *target = planned->targets.at;
    int basic = try_open(&dc_dummy_encoding, DC_USER);
    if (basic && basic != EMFILE)
        return total_ban(context, basic, why);
    if (cause == EACCES || cause == EPERM) {
        /* Permission is checked first, so it can hide that there is no such event. */
        int as_user = try_open(target->encoding, DC_USER);
        if (as_user != ENOENT || planned->event->kind != DC_EVENT_CORE) {
            *why = target->cpu >= 0 ? dc_cpu_ban(context)
                   : planned->privilege != DC_USER && !dc_may_count(DC_ALL)
                       ? dc_kernel_ban(context)
                       : paranoid_ban(context, "counting this event", -1);
            return DC_STATUS_NOT_PERMITTED;
        }
        cause = as_user;
    }
    *why = unsupported(context, planned, cause);
    return DC_STATUS_NOT_SUPPORTED;
}
