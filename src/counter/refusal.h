/* From an errno of perf_event_open to its cause and remedy. */
#pragma once

#include "plan/planned_event.h"

/* Whether this process may count its own tasks at a privilege. */
bool dc_may_count(enum dc_privilege privilege);
/* Why the kernel's share may not be counted, with the remedy. */
const char *dc_kernel_ban(struct dc_pool *pool, const struct dc_machine *machine);

enum dc_status dc_explain_refusal(struct dc_pool *pool, const struct dc_machine *machine,
                                  const struct dc_planned_event *planned, int cause,
                                  const char **why);
