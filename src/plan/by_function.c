#include "plan/by_function.h"

#define NOT_SPLIT "not split by function, "

/* The kernel can record each one of these, and takes no counter for it. */
static bool is_recordable(const struct dc_event *event)
{
    if (event->kind != DC_EVENT_SOFTWARE || !event->encodings.len)
        return event->kind == DC_EVENT_TRACEPOINT;
    const struct perf_event_attr *attr = &event->encodings.at->attr;
    return attr->type == PERF_TYPE_SOFTWARE && attr->config != PERF_COUNT_SW_CPU_CLOCK &&
           attr->config != PERF_COUNT_SW_TASK_CLOCK;
}

struct dc_reason dc_why_not_split(const struct dc_plan_cell *cell,
                                  const struct dc_planned_event *planned)
{
    const struct dc_provider *provider = planned->event->provider;
    if (provider && !(provider->abilities & DC_COUNTS_BY_FUNCTION))
        return (struct dc_reason){NOT_SPLIT "since its back end gives only totals.", NULL};
    if (!provider && !is_recordable(planned->event))
        return (struct dc_reason){
            NOT_SPLIT "since clocks, breakpoints and hardware events are not recorded one by one.",
            "'detcount sample' estimates each function's share."};
    if (cell->config->scope.system_wide)
        return (struct dc_reason){NOT_SPLIT "since it counts whole CPUs.", "Leave out -a and -C."};
    if (cell->mux != DC_MUX_OFF)
        return (struct dc_reason){"split by function only where it is not multiplexed.", NULL};
    return (struct dc_reason){0};
}

bool dc_is_split(const struct dc_plan_cell *cell, const struct dc_planned_event *planned)
{
    return cell->config->by_function && planned->recorded && !dc_why_not_split(cell, planned).text;
}

bool dc_pass_is_split(const struct dc_pass *pass)
{
    dc_each (planned, &pass->events)
        if (dc_is_split(pass->cell, *planned))
            return true;
    return false;
}
