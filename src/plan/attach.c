#include "plan/attach.h"

static int check_event(const struct dc_planner *planner, const struct dc_plan_cell *cell,
                       const struct dc_event *event)
{
    struct dc_error *error = planner->error;
    bool attaches = cell->config->workload.attach.kind;
    if (event->provider) {
        dc_fail(error, DC_USAGE,
                attaches ? "%s can only count a program that detcount starts"
                         : "%s can't be split by thread",
                event->name);
        return dc_remedy(error, "Count the kernel's events, such as task-clock, or leave out %s.",
                         attaches ? "-p, -t and -G" : "--per-thread");
    }
    if (attaches && event->kind == DC_EVENT_TIME && event->time != DC_TIME_ELAPSED) {
        dc_fail(error, DC_USAGE, "%s is known only for a program that detcount starts",
                event->name);
        return dc_remedy(error, "Count task-clock.");
    }
    if (cell->config->per_thread && cell->shares_breakpoints) {
        dc_fail(error, DC_USAGE,
                "--per-thread can't split breakpoints that share the debug registers");
        return dc_remedy(error, "Use --mux off, or fewer breakpoints.");
    }
    return 0;
}

int dc_plan_tasks(const struct dc_planner *planner, const struct dc_plan_cell *cell)
{
    const struct dc_configuration *config = cell->config;
    if (!config->workload.attach.kind && !config->per_thread)
        return 0;
    dc_each (planned, &cell->events)
        if (check_event(planner, cell, (*planned)->event))
            return -1;
    if (config->workload.attach.kind)
        dc_plan_finding(planner, DC_CODE_WINDOWS,
                        "Each run is a window on something that was already running. Windows are "
                        "not repeats of the same work, so a verdict also shows how steady the "
                        "load was.",
                        NULL);
    if (config->per_thread && config->workload.attach.kind)
        dc_plan_finding(planner, DC_CODE_WINDOWS,
                        "Threads that are born within a window count with the one that started "
                        "them, in a row of its name and '+ children'.",
                        "Give the program after --, without -p or -t, to have them apart.");
    else if (config->per_thread)
        dc_plan_finding(planner, DC_CODE_THREADS_TRACED,
                        "--per-thread stops a thread for a moment when it is born, forks, execs or "
                        "gets a signal. That adds context switches, and work in the kernel.",
                        NULL);
    return 0;
}
