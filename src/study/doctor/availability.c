#include "study/doctor/availability.h"

#include "backend/backend.h"

struct dc_tester dc_tester_open(struct dc_pool *pool, const struct dc_machine *machine)
{
    struct dc_probe *probe = dc_probe_open(pool, machine);
    return (struct dc_tester){pool, machine, dc_catalog_open(pool, machine), probe,
                              dc_probe_no_kernel(probe)};
}

void dc_tester_close(struct dc_tester *tester)
{
    dc_probe_close(tester->probe);
    dc_catalog_close(tester->catalog);
}

/* A name that is refused gives a member with a status, and no event. */
static struct dc_planned_event *planned_named(struct dc_tester *tester, const char *name,
                                              enum dc_privilege privilege, bool system_wide)
{
    struct dc_planned_event *planned = dc_new(tester->pool, struct dc_planned_event, 1);
    dc_events events = {0};
    struct dc_error error;
    if (dc_events_parse(tester->catalog, name, &events, &error) == 0) {
        struct dc_scope scope = {.system_wide = system_wide || events.at->kind == DC_EVENT_UNCORE};
        if (!dc_planned_event_init(tester->pool, planned, events.at, privilege, &scope,
                                   tester->machine, &error))
            return planned;
    }
    *planned = (struct dc_planned_event){
        .status = DC_STATUS_NOT_SUPPORTED,
        .why = dc_format(tester->pool, "%s. %s", error.cause, error.remedy),
    };
    return planned;
}

static enum dc_status attempt(struct dc_tester *tester, struct dc_planned_event *planned)
{
    const dc_planned_events alone = {&planned, 1, 1};
    enum dc_source source = dc_planned_source(planned);
    if (source == DC_SOURCE_PERF_EVENT)
        return dc_probe_attempt(tester->probe, &alone, &planned->why);
    const struct dc_backend *backend =
        source == DC_SOURCE_STEP ? &dc_step_backend : &dc_valgrind_backend;
    return backend->check(tester->pool, planned, &planned->why);
}

static struct dc_availability examine(struct dc_tester *tester, const char *name, bool system_wide,
                                      bool opens)
{
    struct dc_planned_event *planned =
        planned_named(tester, name, tester->no_kernel ? DC_USER : DC_ALL, system_wide);
    if (opens && planned->status == DC_STATUS_OK)
        planned->status = attempt(tester, planned);
    const struct dc_event *event = planned->event;
    return (struct dc_availability){
        .status = planned->status,
        .why = planned->status == DC_STATUS_OK ? NULL : planned->why,
        .privilege = planned->privilege,
        .system_wide = system_wide || (event && event->kind == DC_EVENT_UNCORE),
        .stays_zero =
            event && event->filter == DC_FILTER_KERNEL_ONLY && planned->privilege == DC_USER,
        .unit = event ? event->unit : NULL,
    };
}

struct dc_availability dc_try_event(struct dc_tester *tester, const char *name)
{
    return examine(tester, name, false, true);
}

struct dc_availability dc_try_system_wide(struct dc_tester *tester, const char *name)
{
    return examine(tester, name, true, true);
}

struct dc_availability dc_foresee_event(struct dc_tester *tester, const char *name)
{
    return examine(tester, name, false, false);
}

bool dc_try_holding(struct dc_tester *tester, dc_planned_events *held, const char *name)
{
    struct dc_planned_event *planned = planned_named(tester, name, DC_USER, false);
    const char *why;
    if (planned->status != DC_STATUS_OK)
        return false;
    dc_append(tester->pool, held, planned);
    bool fits = dc_probe_attempt(tester->probe, held, &why) == DC_STATUS_OK;
    held->len -= !fits;
    return fits;
}
