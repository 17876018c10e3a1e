#include "backend/backend.h"

struct dc_host dc_host_open(struct dc_pool *pool, const struct dc_machine *machine,
                            enum dc_ability ability)
{
    dc_providers providers = dc_backend_providers(pool);
    struct dc_probe *probe = dc_probe_open(pool, machine, providers);
    return (struct dc_host){
        .pool = pool,
        .machine = machine,
        .catalog = dc_catalog_open(pool, machine, providers),
        .probe = probe,
        .no_kernel = dc_probe_no_kernel(probe),
        .kernel = dc_backend_with(ability),
    };
}

void dc_host_close(struct dc_host *host)
{
    dc_probe_close(host->probe);
    if (host->catalog)
        dc_catalog_close(host->catalog);
}

enum dc_status dc_host_check(const struct dc_host *host, const dc_planned_events *events,
                             struct dc_reason *why)
{
    /* One that samples has to refuse the other back ends' events itself. */
    bool samples = host->kernel->provider.abilities & DC_SAMPLES_KERNEL_EVENTS;
    if (!samples && dc_is_time(events->at[0]))
        return DC_STATUS_OK;
    const struct dc_backend *backend =
        samples ? host->kernel : dc_backend_for(events->at[0]->event, host->kernel);
    return backend->check(host, events, why);
}

bool dc_host_try(const struct dc_host *host, struct dc_planned_event *planned)
{
    if (planned->status == DC_STATUS_OK)
        planned->status = dc_host_check(host, &(dc_planned_events){&planned, 1, 1}, &planned->why);
    return planned->status == DC_STATUS_OK;
}
