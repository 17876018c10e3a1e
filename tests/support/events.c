#include "support/events.h"
#include "backend/backend.h"

#include "support/machines.h"
#include "support/support.h"

static int parse(const char *machine, const char *list, dc_events *events, struct dc_error *error)
{
    struct dc_catalog *catalog =
        dc_catalog_open(test_pool(), made_up_machine(machine), dc_backend_providers(test_pool()));
    int result = dc_events_parse(catalog, list, events, error);
    dc_catalog_close(catalog);
    return result;
}

dc_events parse_events(const char *machine, const char *list)
{
    dc_events events = {0};
    struct dc_error error;
    if (parse(machine, list, &events, &error) < 0)
        fail_msg("%s: %s", list, error.cause);
    return events;
}

struct dc_event parse_event(const char *machine, const char *text)
{
    dc_events events = parse_events(machine, text);
    assert_int_equal(events.len, 1);
    return events.at ? events.at[0] : (struct dc_event){0};
}

const char *encodings_of(const char *machine, const char *text)
{
    struct dc_event event = parse_event(machine, text);
    dc_strings parts = {0};
    dc_each (it, &event.encodings)
        dc_append(test_pool(), &parts,
                  dc_format(test_pool(), "%u:%llx", it->attr.type, it->attr.config));
    return dc_join(test_pool(), &parts, " ");
}

const char *names_of(const char *machine, const char *list)
{
    dc_events events = parse_events(machine, list);
    dc_strings names = {0};
    dc_each (event, &events)
        dc_append(test_pool(), &names, event->name);
    return dc_join(test_pool(), &names, " ");
}

const char *refusal_of(const char *machine, const char *list)
{
    dc_events events = {0};
    struct dc_error error = {0};
    if (parse(machine, list, &events, &error) == 0)
        fail_msg("%s was accepted", list);
    assert_int_equal(error.fault, DC_USAGE);
    assert_true(error.remedy[0]);
    return dc_format(test_pool(), "%s. %s", error.cause, error.remedy);
}
