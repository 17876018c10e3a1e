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
static struct dc_member *member_named(struct dc_tester *tester, const char *name,
                                      enum dc_privilege privilege, bool system_wide)
{
    struct dc_member *member = dc_new(tester->pool, struct dc_member, 1);
    dc_events events = {0};
    struct dc_error error;
    if (dc_events_parse(tester->catalog, name, &events, &error) == 0) {
        struct dc_scope scope = {.system_wide = system_wide || events.at->kind == DC_EVENT_UNCORE};
        if (!dc_member_init(tester->pool, member, events.at, privilege, &scope, tester->machine,
                            &error))
            return member;
    }
    *member = (struct dc_member){
        .status = DC_STATUS_NOT_SUPPORTED,
        .why = dc_format(tester->pool, "%s. %s", error.cause, error.remedy),
    };
    return member;
}

static enum dc_status attempt(struct dc_tester *tester, struct dc_member *member)
{
    const dc_members alone = {&member, 1, 1};
    enum dc_source source = dc_member_source(member);
    if (source == DC_SOURCE_PERF_EVENT)
        return dc_probe_attempt(tester->probe, &alone, &member->why);
    const struct dc_backend *backend =
        source == DC_SOURCE_STEP ? &dc_step_backend : &dc_valgrind_backend;
    return backend->check(tester->pool, member, &member->why);
}

static struct dc_availability examine(struct dc_tester *tester, const char *name, bool system_wide,
                                      bool opens)
{
    struct dc_member *member =
        member_named(tester, name, tester->no_kernel ? DC_USER : DC_ALL, system_wide);
    if (opens && member->status == DC_STATUS_OK)
        member->status = attempt(tester, member);
    const struct dc_event *event = member->event;
    return (struct dc_availability){
        .status = member->status,
        .why = member->status == DC_STATUS_OK ? NULL : member->why,
        .privilege = member->privilege,
        .system_wide = system_wide || (event && event->kind == DC_EVENT_UNCORE),
        .stays_zero =
            event && event->filter == DC_FILTER_KERNEL_ONLY && member->privilege == DC_USER,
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

bool dc_try_holding(struct dc_tester *tester, dc_members *held, const char *name)
{
    struct dc_member *member = member_named(tester, name, DC_USER, false);
    const char *why;
    if (member->status != DC_STATUS_OK)
        return false;
    dc_append(tester->pool, held, member);
    bool fits = dc_probe_attempt(tester->probe, held, &why) == DC_STATUS_OK;
    held->len -= !fits;
    return fits;
}
