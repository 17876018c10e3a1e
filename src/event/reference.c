/* NAME::EVENT, where NAME is a back end that needs no PMU. */
#include <string.h>

#include "event/catalog.h"

static void list_events(struct dc_pool *pool, const struct dc_provider *provider,
                        dc_known_events *known)
{
    for (const struct dc_pair *event = provider->events; event->name; event++)
        dc_append(
            pool, known,
            {dc_format(pool, "%s::%s", provider->name, event->name), event->value, provider->name});
}

void dc_reference_list(const struct dc_catalog *catalog, dc_known_events *known)
{
    dc_each (provider, &catalog->providers)
        list_events(catalog->pool, *provider, known);
}

dc_providers dc_catalog_providers(const struct dc_catalog *catalog)
{
    return catalog->providers;
}

static int find_provided(struct dc_lookup *lookup, const struct dc_provider *provider,
                         const char *name, const char *provided)
{
    struct dc_nearest nearest = {.word = name};
    dc_known_events known = {0};
    dc_strings choices = {0};
    list_events(lookup->pool, provider, &known);
    dc_each (choice, &known) {
        dc_append(lookup->pool, &choices, choice->name);
        dc_nearest_offer(&nearest, choice->name);
    }
    if (!dc_contains(&choices, name)) {
        /* The shared prefix makes any two of these look near. */
        nearest.best = dc_is_typo(&nearest) ? nearest.best : NULL;
        const char *all = dc_join_prose(lookup->pool, &choices, choices.len);
        return dc_lookup_unknown(lookup, "event", &nearest,
                                 dc_format(lookup->pool, "There are %s.", all));
    }
    struct dc_event *event = &lookup->event;
    if (*lookup->modifiers || (event->has_privilege && event->privilege != DC_USER)) {
        lookup->quoted = name;
        dc_fail(lookup->error, DC_USAGE, "'%s' sees user mode only and takes no other modifier",
                name);
        return dc_remedy(lookup->error, "Leave the modifier out.");
    }
    event->kind = DC_EVENT_REFERENCE;
    event->provider = provider;
    event->provided = provided;
    event->has_privilege = true;
    event->privilege = DC_USER;
    return 1;
}

int dc_reference_find(struct dc_lookup *lookup, const char *name)
{
    dc_each (provider, &lookup->catalog->providers) {
        size_t length = strlen((*provider)->name);
        if (dc_starts_with(name, (*provider)->name) && dc_starts_with(name + length, "::"))
            return find_provided(lookup, *provider, name, name + length + 2);
    }
    return 0;
}
