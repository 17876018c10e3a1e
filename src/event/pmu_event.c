/* pmu/terms/ and bare sysfs aliases: which PMUs a name stands for. */
#include <string.h>

#include "event/generic.h"
#include "event/pmu_terms.h"
#include "event/spelling.h"
#include "machine/sysfs.h"

typedef DC_ARRAY(const struct dc_pmu *) pmu_list;

const char *dc_pmu_family(struct dc_pool *pool, const struct dc_pmu *pmu)
{
    const char *underscore = strrchr(pmu->name, '_');
    uint64_t box;
    if (pmu->kind != DC_PMU_UNCORE || !underscore || !dc_parse_integer(underscore + 1, &box))
        return pmu->name;
    return dc_strndup(pool, pmu->name, (size_t)(underscore - pmu->name));
}

/* As in perf, "imc", "uncore_imc" and "uncore_imc_*" all mean every box. */
static pmu_list pmus_named(struct dc_lookup *lookup, const char *name)
{
    struct dc_pool *pool = lookup->pool;
    pmu_list pmus = {0};
    if (dc_ends_with(name, "_*"))
        name = dc_strndup(pool, name, strlen(name) - 2);
    if (!dc_machine_pmu(lookup->machine, name) && !dc_starts_with(name, "uncore_")) {
        const char *prefixed = dc_format(pool, "uncore_%s", name);
        dc_each (pmu, &lookup->machine->pmus)
            if (dc_same(pmu->name, prefixed) || dc_same(dc_pmu_family(pool, pmu), prefixed))
                name = prefixed;
    }
    dc_each (pmu, &lookup->machine->pmus)
        if (dc_same(pmu->name, name) || dc_same(dc_pmu_family(pool, pmu), name))
            dc_append(pool, &pmus, pmu);
    return pmus;
}

static int reject_pmu(struct dc_lookup *lookup, const char *name)
{
    struct dc_pool *pool = lookup->pool;
    struct dc_nearest nearest = {.word = name};
    dc_strings families = {0};
    dc_each (pmu, &lookup->machine->pmus)
        dc_add_once(pool, &families, "%s", dc_pmu_family(pool, pmu));
    dc_each (family, &families)
        dc_nearest_offer(&nearest, *family);
    const char *advice =
        dc_format(pool, "It has %s.", families.len ? dc_join_prose(pool, &families, 12) : "none");
    if (!dc_is_known_pmu(name) || (nearest.best && nearest.distance <= 1)) {
        dc_nearest_offer(&nearest, "cpu");
        return dc_lookup_unknown(lookup, "PMU", &nearest,
                                 "`detcount doctor` shows the PMUs of this machine.");
    }
    if (lookup->event.filter == DC_FILTER_REFUSED && !dc_same(name, "msr"))
        lookup->event.kind = DC_EVENT_UNCORE;
    return dc_lookup_absent(lookup, DC_STATUS_NOT_SUPPORTED,
                            dc_format(pool, "This machine has no PMU named '%s'. %s", name, advice),
                            NULL);
}

int dc_pmu_event_find(struct dc_lookup *lookup, const char *name)
{
    const char *open = strchr(name, '/'), *close = strrchr(name, '/');
    if (!open)
        return 0;
    if (open == close) {
        lookup->quoted = name;
        dc_fail(lookup->error, DC_USAGE, "'%s' lacks its closing slash", name);
        return dc_remedy(lookup->error, "Write PMU/TERMS/, as in cpu/event=0x3c/.");
    }
    if (close[1])
        return dc_modifiers_reject(close + 1 + (close[1] == ':'), lookup->error);
    const char *pmu_name = dc_strndup(lookup->pool, name, (size_t)(open - name));
    const char *terms = dc_strndup(lookup->pool, open + 1, (size_t)(close - open - 1));
    if (dc_is_tracing_pmu(pmu_name)) {
        dc_fail(lookup->error, DC_USAGE, "the PMU '%s' has no events to count by number", pmu_name);
        return dc_remedy(lookup->error, "Probes are counted as tracepoints, after `perf probe`, "
                                        "and breakpoints as mem:ADDRESS.");
    }
    dc_pmu_terms_name(lookup, terms);
    pmu_list pmus = pmus_named(lookup, pmu_name);
    if (!pmus.len)
        return reject_pmu(lookup, pmu_name);
    dc_each (pmu, &pmus)
        if (dc_pmu_terms_encode(lookup, *pmu, terms) < 0)
            return -1;
    return 1;
}

int dc_pmu_alias_find(struct dc_lookup *lookup, const char *name)
{
    struct dc_pool *pool = lookup->pool;
    pmu_list pmus = {0};
    dc_strings meanings = {0};
    dc_each (pmu, &lookup->machine->pmus) {
        if (!dc_pmu_alias(pool, pmu, name))
            continue;
        bool joins_cores = pmu->kind == DC_PMU_CORE && pmus.len && pmus.at[0]->kind == DC_PMU_CORE;
        if (!joins_cores)
            dc_add_once(pool, &meanings, "%s/%s/", dc_pmu_family(pool, pmu), name);
        dc_append(pool, &pmus, pmu);
    }
    if (meanings.len > 1) {
        lookup->quoted = name;
        dc_fail(lookup->error, DC_USAGE, "several PMUs have an event '%s'", name);
        return dc_remedy(lookup->error, "Choose from %s.", dc_join_prose(pool, &meanings, 6));
    }
    dc_each (pmu, &pmus)
        if (dc_pmu_terms_encode(lookup, *pmu, name) < 0)
            return -1;
    return pmus.len > 0;
}

void dc_pmu_alias_list(struct dc_catalog *catalog, dc_known_events *known)
{
    struct dc_pool *pool = catalog->pool;
    dc_strings families = {0};
    dc_each (pmu, &catalog->machine->pmus) {
        const char *family = dc_pmu_family(pool, pmu);
        if (dc_contains(&families, family))
            continue;
        dc_append(pool, &families, family);
        dc_strings aliases = dc_pmu_aliases(pool, pmu);
        dc_each (alias, &aliases) {
            struct perf_event_attr generic;
            if (pmu->kind == DC_PMU_CORE && dc_generic_find(*alias, &generic))
                continue;
            *dc_push(pool, known) = (struct dc_known_event){
                dc_format(pool, "%s/%s/", family, *alias),
                dc_sysfs_text(pool, "%s/events/%s", pmu->directory, *alias), "sysfs"};
        }
    }
}
