/* Opens a run's counters on a target that goes on running, so that each task counts exactly once.
 */
#pragma once

#include "counter/task_set.h"
#include "workload/target.h"

struct dc_attachment;

/* With `names_threads`, the set's tasks get names in the end. Close it even if this fails. */
int dc_attach(const struct dc_target *target, struct dc_task_set *set, bool names_threads,
              struct dc_attachment **attached, struct dc_error *error);
/* Once the set has stopped. False if a task may have been missed. */
bool dc_attachment_end(struct dc_attachment *attachment);
/* Takes NULL. */
void dc_attachment_close(struct dc_attachment *attachment);
