/* perf's names for this processor's events: loading them once, finding and listing them. */
#include "event/vendor.h"

#include <fnmatch.h>
#include <string.h>

#include "event/generic.h"
#include "event/pmu_terms.h"
#include "event/spelling.h"

struct dc_vendor_table {
    const char *folder;       /* NULL for perf's own */
    struct dc_map by_name;    /* from lower case, to a dc_vendor_events */
    struct dc_reason missing; /* why it is empty */
};

static bool has_counters(const struct dc_machine *machine)
{
    dc_each (pmu, &machine->pmus)
        if (pmu->kind != DC_PMU_OTHER)
            return true;
    return false;
}

static int ask_perf(struct dc_catalog *catalog, dc_vendor_events *events, struct dc_error *error)
{
    const struct dc_machine *machine = catalog->machine;
    if (*machine->root && !machine->cpuid)
        return dc_fail(error, DC_CANNOT, "perf can't see the processor under %s", machine->root);
    if (!has_counters(machine))
        return dc_fail(error, DC_CANNOT,
                       "perf names them only where there is a PMU, and %s has none",
                       machine->sysfs);
    if (dc_perf_list_events(catalog->pool, machine, events, error) == 0)
        return 0;
    return dc_remedy(error, "Install a recent perf, or give --event-tables a copy of Linux's "
                            "tools/perf/pmu-events.");
}

/* Only a folder that can't be used is an error. Lacking the names matters when one is wanted. */
static int load(struct dc_catalog *catalog, const char *folder, struct dc_error *error)
{
    struct dc_pool *pool = catalog->pool;
    struct dc_vendor_table *table = dc_new(pool, struct dc_vendor_table, 1);
    dc_vendor_events events = {0};
    if (folder ? dc_pmu_events_read(pool, catalog->machine, folder, &events, error)
               : ask_perf(catalog, &events, error)) {
        if (error->fault != DC_CANNOT)
            return -1;
        table->missing.text =
            dc_format(pool, "perf's event names are not known: %s.", error->cause);
        table->missing.remedy =
            folder ? "Give --event-tables a newer copy." : dc_error_reason(pool, error).remedy;
    }
    dc_each (event, &events) {
        struct dc_map_entry *entry = dc_map_add(pool, &table->by_name, dc_lower(pool, event->name));
        if (!entry->value)
            entry->value = dc_new(pool, dc_vendor_events, 1);
        dc_append(pool, (dc_vendor_events *)entry->value, *event);
    }
    table->folder = folder;
    catalog->vendor = table;
    return 0;
}

int dc_catalog_use_tables(struct dc_catalog *catalog, const char *folder, struct dc_error *error)
{
    if (catalog->vendor && dc_same(catalog->vendor->folder, folder))
        return 0;
    catalog->vendor = NULL;
    return folder && load(catalog, folder, error) ? dc_locate(error, "--event-tables") : 0;
}

static const struct dc_vendor_table *table_of(struct dc_catalog *catalog)
{
    struct dc_error ignored;
    if (!catalog->vendor)
        load(catalog, NULL, &ignored);
    return catalog->vendor;
}

struct dc_reason dc_catalog_missing(const struct dc_catalog *catalog)
{
    return catalog->vendor ? catalog->vendor->missing : (struct dc_reason){0};
}

const char *dc_vendor_advice(struct dc_catalog *catalog, const char *advice)
{
    const char *missing = dc_reason_text(catalog->pool, table_of(catalog)->missing);
    return missing ? dc_format(catalog->pool, "%s %s", advice, missing) : advice;
}

const char *dc_vendor_source(struct dc_catalog *catalog)
{
    return table_of(catalog)->folder ? "event-tables" : "perf";
}

/* "imc" and "uncore_imc" are units of uncore_imc_3, and "hisi_sccl,ddrc" of hisi_sccl1_ddrc0. */
static bool is_of_unit(const struct dc_pmu *pmu, const char *unit)
{
    const char *name = pmu->name, *start = unit;
    if (pmu->kind != DC_PMU_UNCORE)
        return pmu->kind == DC_PMU_CORE && dc_same(name, unit);
    if (dc_starts_with(name, "uncore_") && !dc_starts_with(unit, "uncore_"))
        name += strlen("uncore_");
    for (;; unit++) {
        size_t length = strcspn(unit, ",");
        if (!length || strncmp(name, unit, length) != 0)
            return false;
        name += length;
        unit += length;
        if (!*unit)
            break;
        name += strspn(name, "0123456789_");
    }
    /* The unit uncore_cha_1 is not that of uncore_cha_10. */
    bool is_numbered = strchr("0123456789", unit[-1]) && unit - start > 1 && unit[-2] == '_';
    return !*name || (!is_numbered && !name[strspn(name, "0123456789_")]);
}

static const struct dc_vendor_event *event_on(const dc_vendor_events *events,
                                              const struct dc_pmu *pmu)
{
    dc_each (event, events)
        if (is_of_unit(pmu, event->unit))
            return event;
    return NULL;
}

static const dc_vendor_events *events_named(struct dc_catalog *catalog, const char *name)
{
    return dc_map_get(&table_of(catalog)->by_name, dc_lower(catalog->pool, name));
}

const struct dc_vendor_event *dc_vendor_event(struct dc_catalog *catalog, const struct dc_pmu *pmu,
                                              const char *name)
{
    const dc_vendor_events *events = events_named(catalog, name);
    return events ? event_on(events, pmu) : NULL;
}

void dc_vendor_offer(struct dc_catalog *catalog, const struct dc_pmu *pmu,
                     struct dc_nearest *nearest)
{
    const struct dc_map *by_name = &table_of(catalog)->by_name;
    dc_each (entry, &by_name->entries)
        if (!pmu || event_on(entry->value, pmu))
            dc_nearest_offer(nearest, entry->key);
}

static void compare_with_libpfm4(struct dc_lookup *lookup, const char *name)
{
    struct dc_event *event = &lookup->event;
    struct perf_event_attr theirs;
    if (event->kind != DC_EVENT_CORE || !dc_pfm_encodes(lookup->catalog, name, &theirs))
        return;
    dc_each (ours, &event->encodings)
        if (ours->attr.type == theirs.type && !dc_same_configs(&ours->attr, &theirs))
            dc_lookup_overrule(lookup, &ours->attr, &theirs);
}

static int encode_on_each_pmu(struct dc_lookup *lookup, const char *name,
                              const dc_vendor_events *events)
{
    const struct dc_pmu *first = NULL;
    dc_each (pmu, &lookup->machine->pmus) {
        if (!event_on(events, pmu))
            continue;
        if (first && first->kind != pmu->kind) {
            dc_fail(lookup->error, DC_USAGE, "several PMUs have such an event");
            return dc_remedy(lookup->error, "Choose from %s/%s/ and %s/%s/.",
                             dc_pmu_family(lookup->pool, first), name,
                             dc_pmu_family(lookup->pool, pmu), name);
        }
        first = first ? first : pmu;
        if (dc_pmu_terms_encode(lookup, pmu, name) < 0)
            return -1;
    }
    if (first)
        return 0;
    const char *unit = events->at->unit;
    if (!dc_starts_with(unit, "cpu")) {
        lookup->event.kind = DC_EVENT_UNCORE;
        lookup->event.filter = DC_FILTER_REFUSED;
    }
    return dc_lookup_absent(lookup, DC_STATUS_NOT_SUPPORTED,
                            dc_format(lookup->pool, "This machine lacks its PMU, %s.", unit), NULL);
}

int dc_vendor_find(struct dc_lookup *lookup, const char *text)
{
    /* After a colon, only perf's modifiers may follow. What libpfm4 can read there is its own. */
    const char *colon = strchr(text, ':');
    struct perf_event_attr unused;
    if (colon && (!dc_are_modifiers(colon + 1) || strpbrk(colon, "uk") ||
                  dc_pfm_encodes(lookup->catalog, text, &unused)))
        return 0;
    const char *name = dc_strndup(lookup->pool, text, strcspn(text, ":"));
    const dc_vendor_events *events = events_named(lookup->catalog, name);
    if (!events)
        return 0;
    if (colon)
        lookup->modifiers = dc_format(lookup->pool, "%s%s", lookup->modifiers, colon + 1);
    if (encode_on_each_pmu(lookup, name, events))
        return -1;
    compare_with_libpfm4(lookup, name);
    return 1;
}

/* Those that are generic, or in sysfs too, are listed as such. */
static void list_on(struct dc_catalog *catalog, const struct dc_pmu *pmu, const char *family,
                    struct dc_map *seen, dc_known_events *known)
{
    struct dc_pool *pool = catalog->pool;
    const struct dc_map *by_name = &table_of(catalog)->by_name;
    dc_each (entry, &by_name->entries) {
        const struct dc_vendor_event *event = event_on(entry->value, pmu);
        if (!event)
            continue;
        const char *name = family ? dc_format(pool, "%s/%s/", family, event->name) : event->name;
        struct perf_event_attr generic;
        size_t before = seen->entries.len;
        if (dc_map_number(pool, seen, name) == before && !dc_generic_find(event->name, &generic) &&
            !dc_pmu_has_alias(pmu, event->name))
            dc_append(pool, known, {name, event->description, "perf"});
    }
}

void dc_vendor_list(struct dc_catalog *catalog, const char *glob, dc_known_events *known)
{
    const char *slash = strchr(glob, '/');
    const char *pmu_glob = slash ? dc_strndup(catalog->pool, glob, (size_t)(slash - glob)) : "*";
    struct dc_map seen = {0};
    if (strchr(glob, ':'))
        return;
    if (!slash)
        table_of(catalog); /* so that it can tell why there are none */
    dc_each (pmu, &catalog->machine->pmus) {
        const char *family = dc_pmu_family(catalog->pool, pmu);
        if (pmu->kind != DC_PMU_OTHER && fnmatch(pmu_glob, family, FNM_CASEFOLD) == 0)
            list_on(catalog, pmu, slash ? family : NULL, &seen, known);
    }
    dc_map_clear(&seen);
}
