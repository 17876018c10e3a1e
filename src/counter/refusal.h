/* From an errno of perf_event_open to its cause and remedy. */
#pragma once

#include "plan/planned_event.h"

/* What a refusal is explained from. */
struct dc_refusals {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    dc_providers providers; /* to suggest */
};

/* Whether this process may count its own tasks at a privilege. */
bool dc_may_count(enum dc_privilege privilege);
/* False where a seccomp filter, a policy or the kernel forbids counting at any paranoid level. */
bool dc_paranoid_decides(const struct dc_machine *machine);
/* Why the kernel's share may not be counted. */
struct dc_reason dc_kernel_ban(const struct dc_refusals *context);
/* Why a whole CPU, or a cgroup on it, may not be counted. */
struct dc_reason dc_cpu_ban(const struct dc_refusals *context);

enum dc_status dc_explain_refusal(const struct dc_refusals *context,
                                  const struct dc_planned_event *planned, int cause,
                                  struct dc_reason *why);
