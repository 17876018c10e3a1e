/* From one name to its event: tries each kind of name in turn. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "event/catalog.h"
#include "event/generic.h"
#include "event/pmu_terms.h"
#include "event/spelling.h"
#include "event/vendor.h"

bool dc_parse_integer(const char *text, uint64_t *value)
{
    bool hex = dc_starts_with(text, "0x") || dc_starts_with(text, "0X");
    const char *digits = hex ? text + 2 : text;
    errno = 0;
    *value = strtoull(digits, NULL, hex ? 16 : 10);
    return *digits && !digits[strspn(digits, hex ? DC_HEX_DIGITS : "0123456789")] && !errno;
}

char *dc_lower(struct dc_pool *pool, const char *text)
{
    char *lower = dc_strdup(pool, text);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

int dc_lookup_absent(struct dc_lookup *lookup, enum dc_status status, const char *text,
                     const char *remedy)
{
    lookup->event.why = (struct dc_reason){text, remedy};
    lookup->event.status = status;
    lookup->event.encodings.len = 0;
    return -1;
}

bool dc_is_typo(const struct dc_nearest *nearest)
{
    return nearest->best && nearest->distance <= 2;
}

int dc_lookup_unknown(struct dc_lookup *lookup, const char *what, const struct dc_nearest *nearest,
                      const char *advice)
{
    /* A fallback is there for machines that don't know the first name. */
    if (lookup->has_fallback && !dc_is_typo(nearest))
        return dc_lookup_absent(
            lookup, DC_STATUS_NOT_SUPPORTED,
            dc_format(lookup->pool, "This machine has no %s '%s'.", what, nearest->word), NULL);
    lookup->quoted = nearest->word;
    dc_fail(lookup->error, DC_USAGE, "unknown %s '%s'", what, nearest->word);
    if (nearest->best)
        return dc_remedy(lookup->error, "Did you mean '%s'?", nearest->best);
    return dc_remedy(lookup->error, "%s", advice);
}

enum dc_event_kind dc_event_kind_of(uint32_t type, const struct dc_pmu *pmu)
{
    if (type == PERF_TYPE_TRACEPOINT)
        return DC_EVENT_TRACEPOINT;
    if (type == PERF_TYPE_BREAKPOINT)
        return DC_EVENT_BREAKPOINT;
    if (type == PERF_TYPE_SOFTWARE || (pmu && pmu->kind == DC_PMU_OTHER))
        return DC_EVENT_SOFTWARE;
    return pmu && pmu->kind == DC_PMU_UNCORE ? DC_EVENT_UNCORE : DC_EVENT_CORE;
}

void dc_lookup_encode(struct dc_lookup *lookup, struct perf_event_attr attr,
                      const struct dc_pmu *pmu)
{
    struct dc_event *event = &lookup->event;
    event->kind = dc_event_kind_of(attr.type, pmu);
    if (attr.type == PERF_TYPE_SOFTWARE) {
        event->filter = dc_software_filter(attr.config);
        event->unit = event->filter == DC_FILTER_IGNORED ? "ns" : NULL;
    } else if (event->kind == DC_EVENT_TRACEPOINT) {
        event->filter = DC_FILTER_KERNEL_ONLY;
    } else if (event->kind == DC_EVENT_UNCORE) {
        event->filter = DC_FILTER_REFUSED;
    } else {
        event->filter = pmu ? dc_event_filter(pmu->name) : DC_FILTER_APPLIES;
    }
    attr.size = sizeof(attr);
    *dc_push(lookup->pool, &event->encodings) =
        (struct dc_encoding){attr, pmu && pmu->kind != DC_PMU_OTHER ? pmu : NULL};
}

/*
 * Arm's driver in Linux 6.1 refuses a generic event that names its PMU. The architecture's code
 * for the same event works on any kernel, and sysfs lists it only if the core has it. Branches are
 * left out because kernels differ in which code they mean by that.
 */
static unsigned arm_code(const struct perf_event_attr *attr, const struct dc_pmu *pmu)
{
    static const struct {
        const char *alias;
        unsigned code;
    } codes[PERF_COUNT_HW_MAX] = {
        [PERF_COUNT_HW_CPU_CYCLES] = {"cpu_cycles", 0x11},
        [PERF_COUNT_HW_INSTRUCTIONS] = {"inst_retired", 0x08},
        [PERF_COUNT_HW_CACHE_REFERENCES] = {"l1d_cache", 0x04},
        [PERF_COUNT_HW_CACHE_MISSES] = {"l1d_cache_refill", 0x03},
        [PERF_COUNT_HW_BRANCH_MISSES] = {"br_mis_pred", 0x10},
        [PERF_COUNT_HW_BUS_CYCLES] = {"bus_cycles", 0x1d},
        [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = {"stall_frontend", 0x23},
        [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = {"stall_backend", 0x24},
    };
    if (attr->type != PERF_TYPE_HARDWARE || attr->config >= DC_LENGTH(codes) ||
        !dc_starts_with(pmu->name, "armv"))
        return 0;
    const char *alias = codes[attr->config].alias;
    return alias && dc_pmu_has_alias(pmu, alias) ? codes[attr->config].code : 0;
}

static struct perf_event_attr on_core_type(struct perf_event_attr attr, const struct dc_pmu *pmu)
{
    unsigned code = arm_code(&attr, pmu);
    if (code)
        attr.config = code;
    /* The kernel reads a PMU from config's high half only for its two generic types. */
    if (code || attr.type == PERF_TYPE_RAW)
        attr.type = pmu->type;
    else
        attr.config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
    return attr;
}

void dc_lookup_encode_generic(struct dc_lookup *lookup, struct perf_event_attr attr,
                              const struct dc_pmu *only)
{
    if (attr.type == PERF_TYPE_SOFTWARE || !lookup->machine->core_pmus) {
        dc_lookup_encode(lookup, attr, NULL);
        return;
    }
    dc_each (pmu, &lookup->machine->pmus) {
        if (pmu->kind != DC_PMU_CORE || (only && pmu != only))
            continue;
        dc_lookup_encode(lookup, lookup->machine->core_pmus > 1 ? on_core_type(attr, pmu) : attr,
                         pmu);
    }
}

static int find_generic(struct dc_lookup *lookup, const char *name)
{
    const char *colon = strchrnul(name, ':');
    struct perf_event_attr attr = {0};
    if (!dc_generic_find(dc_strndup(lookup->pool, name, (size_t)(colon - name)), &attr))
        return 0;
    if (*colon)
        return dc_modifiers_reject(colon + 1, lookup->error);
    if (attr.type == PERF_TYPE_RAW)
        lookup->event.from = "typed";
    dc_lookup_encode_generic(lookup, attr, NULL);
    return 1;
}

static struct dc_nearest nearest_name(struct dc_catalog *catalog, const char *name)
{
    struct dc_pool *pool = catalog->pool;
    dc_known_events all = {0};
    dc_generic_list(pool, true, &all);
    dc_known_events listed = dc_catalog_list(catalog, "*");
    dc_each (known, &listed)
        dc_append(pool, &all, *known);
    struct dc_nearest nearest = {.word = name};
    dc_each (known, &all) {
        dc_nearest_offer(&nearest, known->name);
        /* People also leave out a unit mask, a tracepoint's system or an alias's PMU. */
        dc_strings parts = dc_split(pool, known->name, strchr(known->name, '/') ? '/' : ':');
        if (parts.len > 1 && dc_same(known->origin, "libpfm4"))
            dc_nearest_offer(&nearest, parts.at[0]);
        else if (parts.len > 1 && *parts.at[1] && dc_nearest_offer(&nearest, parts.at[1]))
            nearest.best = known->name;
    }
    return nearest;
}

static int reject_unknown(struct dc_lookup *lookup, const char *name)
{
    struct dc_nearest nearest = nearest_name(lookup->catalog, name);
    bool may_be_tracepoint = strchr(name, ':') && !strstr(name, "::");
    if (may_be_tracepoint && !dc_is_typo(&nearest)) {
        lookup->event.kind = DC_EVENT_TRACEPOINT;
        if (!dc_catalog_tracefs(lookup->catalog)->path)
            return dc_tracepoint_unreadable(lookup);
        if (dc_is_known_system(name))
            return dc_lookup_absent(
                lookup, DC_STATUS_NOT_SUPPORTED,
                "This kernel has no tracepoint of that system; its module may not be loaded.",
                "`detcount list tracepoint` shows those it has.");
    }
    const char *advice = "`detcount list` shows the events of this machine.";
    if (strchr(name, ':'))
        return dc_lookup_unknown(lookup, "event", &nearest, advice);
    /* Without perf's names, a distant one is a poorer guess than that it is one of those. */
    if (dc_catalog_missing(lookup->catalog).remedy && !dc_is_typo(&nearest))
        nearest.best = NULL;
    return dc_lookup_unknown(lookup, "event", &nearest, dc_vendor_advice(lookup->catalog, advice));
}

/* In order of cost, so that the commonest names need no tracefs, perf or libpfm4. */
static const struct finder {
    int (*find)(struct dc_lookup *lookup, const char *name);
    const char *from; /* unless the function says otherwise */
} finders[] = {
    {dc_breakpoint_find, "typed"},   {dc_pmu_event_find, "typed"}, {dc_reference_find, NULL},
    {find_generic, "generic"},       {dc_time_find, NULL},         {dc_pmu_alias_find, "sysfs"},
    {dc_tracepoint_find, "tracefs"}, {dc_vendor_find, NULL},       {dc_pfm_find, "libpfm4"},
    {reject_unknown, NULL},
};

/* Only tracefs can tell that the "up" of "mine:up" is a tracepoint and not modifiers. */
static bool is_tracepoint(struct dc_catalog *catalog, const char *text)
{
    struct perf_event_attr attr;
    const char *head = dc_strndup(catalog->pool, text, strcspn(text, ":"));
    return !dc_generic_find(head, &attr) && !dc_same(head, "mem") &&
           dc_tracepoint_has_system(catalog, text);
}

int dc_lookup_resolve(struct dc_lookup *lookup, const char *text)
{
    struct dc_spelling spelling =
        dc_spelling_read(lookup->pool, text, is_tracepoint(lookup->catalog, text));
    if (spelling.counts_nowhere) {
        dc_fail(lookup->error, DC_USAGE, "'%s' counts in neither user nor kernel mode", text);
        return dc_remedy(lookup->error, "Set u=1 or k=1.");
    }
    lookup->modifiers = spelling.modifiers;
    lookup->event = (struct dc_event){
        .name = spelling.name,
        .kind = DC_EVENT_CORE,
        .has_privilege = spelling.has_privilege,
        .privilege = spelling.privilege,
        .filter = dc_event_filter(spelling.base),
        .group = -1,
        .scale = 1,
    };
    int found = 0;
    for (size_t i = 0; !found && i < DC_LENGTH(finders); i++) {
        lookup->event.from = finders[i].from;
        found = finders[i].find(lookup, spelling.base);
    }
    if ((found > 0 || lookup->event.status != DC_STATUS_OK) && dc_modifiers_apply(lookup) == 0)
        return 0;
    return dc_same(lookup->quoted, spelling.base) ? -1 : dc_locate(lookup->error, "%s", text);
}
