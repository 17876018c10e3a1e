#include "study/doctor/availability.h"

/* A name that is refused gives a planned event with a status, and no event. */
static struct dc_planned_event *planned_named(struct dc_host *host, const char *name,
                                              enum dc_privilege privilege, bool system_wide)
{
    struct dc_planned_event *planned = dc_new(host->pool, struct dc_planned_event, 1);
    dc_events events = {0};
    struct dc_error error;
    if (dc_events_parse(host->catalog, name, &events, &error) == 0) {
        struct dc_scope scope = {.system_wide = system_wide || events.at->kind == DC_EVENT_UNCORE};
        if (!dc_planned_event_init(host->pool, planned, events.at, privilege, &scope, host->machine,
                                   &error))
            return planned;
    }
    *planned = (struct dc_planned_event){
        .status = DC_STATUS_NOT_SUPPORTED,
        .why = dc_error_reason(host->pool, &error),
    };
    return planned;
}

static struct dc_availability examine(struct dc_host *host, const char *name, bool system_wide,
                                      bool opens)
{
    struct dc_planned_event *planned =
        planned_named(host, name, host->no_kernel.text ? DC_USER : DC_ALL, system_wide);
    if (opens)
        dc_host_try(host, planned);
    const struct dc_event *event = planned->event;
    return (struct dc_availability){
        .status = planned->status,
        .why = planned->status == DC_STATUS_OK ? (struct dc_reason){0} : planned->why,
        .privilege = planned->privilege,
        .system_wide = system_wide || (event && event->kind == DC_EVENT_UNCORE),
        .stays_zero =
            event && event->filter == DC_FILTER_KERNEL_ONLY && planned->privilege == DC_USER,
        .unit = event ? event->unit : NULL,
        .provider = event ? event->provider : NULL,
        .event = event,
    };
}

struct dc_availability dc_try_event(struct dc_host *host, const char *name)
{
    return examine(host, name, false, true);
}

struct dc_availability dc_try_system_wide(struct dc_host *host, const char *name)
{
    return examine(host, name, true, true);
}

struct dc_availability dc_foresee_event(struct dc_host *host, const char *name)
{
    return examine(host, name, false, false);
}

bool dc_try_holding(struct dc_host *host, dc_planned_events *held, const char *name)
{
    struct dc_planned_event *planned = planned_named(host, name, DC_USER, false);
    struct dc_reason why;
    if (planned->status != DC_STATUS_OK)
        return false;
    dc_append(host->pool, held, planned);
    bool fits = dc_probe_attempt(host->probe, held, &why) == DC_STATUS_OK;
    held->len -= !fits;
    return fits;
}
