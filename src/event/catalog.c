#include "event/catalog.h"

#include <fnmatch.h>
#include <string.h>

#include "event/generic.h"
#include "event/spelling.h"

struct dc_catalog *dc_catalog_open(struct dc_pool *pool, const struct dc_machine *machine,
                                   dc_providers providers)
{
    struct dc_catalog *catalog = dc_new(pool, struct dc_catalog, 1);
    *catalog = (struct dc_catalog){
        .pool = pool, .machine = machine, .providers = providers, .tracefs.mount = -1};
    return catalog;
}

void dc_catalog_close(struct dc_catalog *catalog)
{
    if (!catalog)
        return;
    dc_tracefs_close(&catalog->tracefs);
    catalog->tried_tracefs = false;
}

const struct dc_tracefs *dc_catalog_tracefs(struct dc_catalog *catalog)
{
    if (!catalog->tried_tracefs)
        catalog->tracefs = dc_tracefs_open(catalog->pool, catalog->machine);
    catalog->tried_tracefs = true;
    return &catalog->tracefs;
}

/* Intel's manuals and perf write EVENT.MASK where libpfm4 writes EVENT:MASK. */
static const char *with_colons(struct dc_pool *pool, const char *glob)
{
    dc_strings parts = dc_split(pool, glob, '.');
    return dc_join(pool, &parts, ":");
}

static const char *identity_of(struct dc_pool *pool, const struct dc_known_event *known)
{
    if (dc_same(known->origin, "perf") || dc_same(known->origin, "libpfm4"))
        return dc_lower(pool, with_colons(pool, known->name));
    return known->name;
}

dc_known_events dc_catalog_list(struct dc_catalog *catalog, const char *glob)
{
    struct dc_pool *pool = catalog->pool;
    dc_known_events all = {0}, matches = {0};
    dc_generic_list(pool, false, &all);
    dc_time_list(pool, &all);
    dc_pmu_alias_list(catalog, &all);
    dc_vendor_list(catalog, glob, &all);
    if (!dc_is_known_system(glob))
        dc_pfm_list(catalog, glob, &all);
    dc_reference_list(catalog, &all);
    if (!dc_machine_is_borrowed(catalog->machine))
        dc_tracepoint_list(catalog, glob, &all);
    const char *other = with_colons(pool, glob);
    struct dc_map seen = {0}; /* where perf and libpfm4 both have an event, perf's comes first */
    dc_each (known, &all) {
        size_t before = seen.entries.len;
        if ((fnmatch(glob, known->name, FNM_CASEFOLD) == 0 ||
             fnmatch(other, known->name, FNM_CASEFOLD) == 0) &&
            dc_map_number(pool, &seen, identity_of(pool, known)) == before)
            dc_append(pool, &matches, *known);
    }
    dc_map_clear(&seen);
    dc_release(all.at);
    return matches;
}
