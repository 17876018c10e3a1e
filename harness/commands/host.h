/* The frame of a command that examines this machine and takes no workload. */
#pragma once

#include "backend/host.h"
#include "experiment/configuration.h"
#include "io/output.h"
#include "options/command.h"

typedef int host_command(struct invocation *invocation, struct dc_host *host, struct output *output,
                         struct dc_error *error);

static inline int run_on_host(struct invocation *invocation, const struct dc_machine *machine,
                              host_command *print, struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    struct output *output = output_open(pool, &invocation->settings, error);
    if (!output)
        return -1;
    struct dc_host host = dc_host_open(pool, machine, DC_COUNTS_KERNEL_EVENTS);
    int status = dc_catalog_use_tables(host.catalog,
                                       option_text(&invocation->settings, "event-tables"), error);
    if (!status)
        status = print(invocation, &host, output, error);
    output_close(output);
    dc_host_close(&host);
    return status;
}
