#include "plan/regions.h"

static const char *option_of(const struct dc_configuration *config)
{
    return config->functions.len ? "--function" : "--regions";
}

static const char *conflicting_option(const struct dc_configuration *config)
{
    if (config->workload.has_control)
        return "--control";
    if (config->workload.delay_ns)
        return "--delay";
    if (config->scope.system_wide)
        return "-a or -C";
    if (config->workload.attach.kind)
        return "-p, -t or -G";
    if (config->per_thread)
        return "--per-thread";
    if (config->by_function)
        return "--by-function";
    return config->functions.len && config->has_regions ? "--regions" : NULL;
}

static int refuse(const struct dc_planner *planner, const struct dc_configuration *config,
                  const struct dc_planned_event *planned, const char *why, const char *remedy)
{
    dc_fail(planner->error, DC_USAGE, "%s can't count %s, since %s", option_of(config),
            planned->event->name, why);
    return dc_remedy(planner->error, "%s", remedy);
}

static const char *why_not(const struct dc_configuration *config,
                           const struct dc_planned_event *planned)
{
    const struct dc_provider *provider = planned->event->provider;
    if (provider)
        return provider->abilities & DC_COUNTS_REGIONS ? NULL : "its back end gives only totals";
    if (config->functions.len && planned->event->kind == DC_EVENT_BREAKPOINT)
        return "the probes need the debug registers";
    dc_each (target, &planned->targets)
        if (target->cpu >= 0 && planned->status == DC_STATUS_OK)
            return "it counts a CPU or a socket and not a thread";
    return NULL;
}

int dc_plan_regions(const struct dc_planner *planner, const struct dc_configuration *config,
                    const dc_planned_events *events)
{
    if (!config->has_regions && !config->functions.len)
        return 0;
    if (conflicting_option(config)) {
        dc_fail(planner->error, DC_USAGE, "%s does not go with %s", option_of(config),
                conflicting_option(config));
        return dc_remedy(planner->error, "Give only one of the two.");
    }
    if (config->has_regions)
        dc_plan_finding(
            planner, DC_CODE_MARKERS_COUNTED,
            "The markers' own work is taken out of regions, but not out of the whole run.", NULL);
    else
        dc_plan_finding(
            planner, DC_CODE_INLINED_CALLS,
            "--function sees only real calls. Where the compiler has inlined the function "
            "into a caller, that work is not in its count.",
            NULL);
    dc_each (each, events) {
        struct dc_planned_event *planned = *each;
        if (why_not(config, planned))
            return refuse(
                planner, config, planned, why_not(config, planned),
                "Count a thread's own events, or dbi:: events such as dbi::instructions.");
        planned->has_regions = config->has_regions && !dc_is_time(planned);
        if (dc_is_time(planned))
            dc_plan_finding(planner, DC_CODE_OPTION_UNUSED,
                            "duration_time, user_time and system_time are only of the whole run.",
                            "task-clock gives a region's time.");
        else if (planned->has_regions && planned->status == DC_STATUS_OK &&
                 dc_takes_counter(planned))
            planned->status = planner->prober->attempt(
                planner->prober->context, &(dc_planned_events){each, 1, 1}, &planned->why);
    }
    return 0;
}

int dc_check_rotated_regions(const struct dc_planner *planner, const struct dc_plan_cell *cell)
{
    dc_each (planned, &cell->events) {
        if (!(*planned)->has_regions || (*planned)->status != DC_STATUS_OK)
            continue;
        if (cell->shares_breakpoints && (*planned)->event->kind == DC_EVENT_BREAKPOINT)
            return refuse(planner, cell->config, *planned, "it would share a debug register",
                          "Use --mux off.");
        if (dc_needs_type_clock(*planned))
            return refuse(planner, cell->config, *planned,
                          "it is rotated and only one core type has it", "Use --mux off.");
    }
    return 0;
}
