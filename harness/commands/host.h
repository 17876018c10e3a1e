/* The frame of a command that examines this machine and takes no workload. */
#pragma once

#include "backend/host.h"
#include "io/output.h"
#include "options/command.h"

typedef int host_command(struct invocation *invocation, struct dc_host *host, struct output *output,
                         struct dc_error *error);

static inline int run_on_host(struct invocation *invocation, host_command *print,
                              struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    struct output *output = output_open(pool, &invocation->settings, error);
    if (!output)
        return -1;
    struct dc_host host = dc_host_open(pool, dc_machine_read(pool, ""), DC_COUNTS_KERNEL_EVENTS);
    int status = print(invocation, &host, output, error);
    output_close(output);
    dc_host_close(&host);
    return status;
}
