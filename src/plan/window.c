#include "plan/window.h"

static int refuse(const struct dc_planner *planner, const struct dc_workload *workload,
                  const char *what, const char *remedy)
{
    dc_fail(planner->error, DC_USAGE, "%s can't be switched on and off, as %s needs", what,
            workload->has_control ? "--control" : "--delay");
    return dc_remedy(planner->error, "%s", remedy);
}

int dc_check_window(const struct dc_planner *planner, const struct dc_configuration *config,
                    const dc_planned_events *events)
{
    const struct dc_workload *workload = &config->workload;
    if (!dc_has_window(workload))
        return 0;
    if (config->by_function)
        return refuse(planner, workload, "--by-function", "Give only one of the two.");
    dc_each (planned, events) {
        const struct dc_event *event = (*planned)->event;
        if (event->provider)
            return refuse(planner, workload, event->name,
                          "Count the kernel's events, or choose the part with --function.");
        if (dc_is_time(*planned) && event->time != DC_TIME_ELAPSED)
            return refuse(planner, workload, event->name, "Count task-clock instead.");
    }
    dc_plan_finding(planner, DC_CODE_INEXACT_WINDOW,
                    dc_format(planner->pool,
                              "Under %s, detcount switches the counters from outside the workload, "
                              "so where they start and stop is not exact to the instruction.",
                              workload->has_control ? "--control" : "--delay"),
                    "--function and --regions are exact.");
    return 0;
}
