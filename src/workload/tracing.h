/* What the back ends share that follow a workload's whole tree with ptrace. */
#pragma once

#include "workload/process.h"

/* What wait(2) said of a thread. */
struct dc_stop {
    pid_t tid;
    int status;
};

/* 0 if this process may trace a child of its own, else the errno. */
int dc_tracing_obstacle(void);
/* Traces the process, which is held, and all that it starts. False, with errno, if it can't. */
bool dc_trace(struct dc_process *process);
/* False if no thread has stopped or ended. Tells the process what becomes of the command. */
bool dc_next_stop(struct dc_process *process, struct dc_stop *stop);
bool dc_is_group_stop(int status);
