/*
 * Gives each thread of a command counters of its own. ptrace holds a new thread until they are
 * open, and keeps the name of one that has ended. Inherited counters can't be read by thread.
 */
#pragma once

#include "counter/task_set.h"
#include "workload/process.h"

/* The process waits to exec. */
int dc_thread_trace_start(struct dc_process *process, struct dc_task_set *set,
                          struct dc_error *error);
/* Takes the statuses of its tasks, or only some of them if it sets `has_more`. */
int dc_thread_trace_serve(struct dc_process *process, struct dc_task_set *set, bool *has_more,
                          struct dc_error *error);
