/* Event lists, on made-up machines. The first byte picks the machine. */
#include "backend/backend.h"
#include "event/event.h"
#include "fuzz.h"
#include "support/machines.h"

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*)
int __real_pfm_get_event_next(int index);
int __wrap_pfm_get_event_next(int index);

/* Hints and globs would go through all of libpfm4's events for every input: a few will do. */
int __wrap_pfm_get_event_next(int index)
{
    return index % 2 ? -1 : __real_pfm_get_event_next(index);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)

static const struct dc_machine *pick_machine(uint8_t byte)
{
    static const char *const names[] = {"xeon", "alder-lake", "zen", "big-little"};
    static const struct dc_machine *machines[DC_LENGTH(names)];
    size_t index = byte % DC_LENGTH(names);
    if (!machines[index])
        machines[index] = made_up_machine(names[index]);
    return machines[index];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct dc_pool *pool = dc_pool_new();
    const char *list = dc_strndup(pool, (const char *)data + 1, size - 1), *name;
    enum dc_privilege privilege;
    dc_event_split_privilege(pool, list, &name, &privilege);
    dc_event_filter(name);

    struct dc_catalog *catalog =
        dc_catalog_open(pool, pick_machine(data[0]), dc_backend_providers(pool));
    struct dc_error error = {0};
    dc_events events = {0};
    if (dc_events_parse(catalog, list, &events, &error) < 0)
        require(error.fault && *error.cause, "a refusal has a status and a cause");
    dc_each (event, &events)
        require(event->name, "an event has a name");
    dc_catalog_close(catalog);
    dc_pool_free(pool);
    return 0;
}
