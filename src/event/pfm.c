/* libpfm4's names: [pmu::]EVENT[:UNIT_MASK]...[:modifier=value]... */
#include "event/catalog.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "event/spelling.h"
#include "event/vendor.h"

/* Keeps out libpfm4's own copy of linux/perf_event.h. */
#define __PERFMON_PERF_EVENT_H__ // NOLINT(*-reserved-identifier,cert-dcl*)
#include <perfmon/pfmlib_perf_event.h>

/* Arm leaves the meaning of higher event numbers to each core. */
enum { LAST_COMMON_ARM_EVENT = 0xbf };

/* A name in its parts. */
struct pfm_name {
    const char *text, *pmu, *event; /* the PMU may be NULL */
    dc_strings attributes;          /* unit masks and modifiers, less their values */
};

static struct pfm_name split_name(struct dc_pool *pool, const char *text)
{
    struct pfm_name name = {.text = text};
    const char *colons = strstr(text, "::");
    if (colons)
        name.pmu = dc_strndup(pool, text, (size_t)(colons - text));
    char *rest = dc_strdup(pool, colons ? colons + 2 : text);
    name.event = strsep(&rest, ":.");
    while (rest) {
        char *attribute = strsep(&rest, ":.");
        dc_append(pool, &name.attributes, strsep(&attribute, "="));
    }
    return name;
}

/* libpfm4 looks at this processor, so it has nothing to say of another unless it is told which. */
static bool start(const struct dc_catalog *catalog)
{
    return (!catalog->machine->cpuid || getenv("LIBPFM_FORCE_PMU")) &&
           pfm_initialize() == PFM_SUCCESS;
}

static bool read_pmu(int id, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof(*pmu)};
    return pfm_get_pmu_info((pfm_pmu_t)id, pmu) == PFM_SUCCESS;
}

static bool read_event(int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof(*event)};
    return pfm_get_event_info(index, PFM_OS_PERF_EVENT_EXT, event) == PFM_SUCCESS;
}

static bool read_attribute(const pfm_event_info_t *event, int index, pfm_event_attr_info_t *found)
{
    *found = (pfm_event_attr_info_t){.size = sizeof(*found)};
    return pfm_get_event_attr_info(event->idx, index, PFM_OS_PERF_EVENT_EXT, found) == PFM_SUCCESS;
}

/* Unlike pfm_find_event, this also looks into PMUs that the machine lacks. */
static bool find_event(const pfm_pmu_info_t *pmu, const char *name, pfm_event_info_t *event)
{
    for (int index = pmu->first_event; index >= 0; index = pfm_get_event_next(index))
        if (read_event(index, event) && strcasecmp(event->name, name) == 0)
            return true;
    return false;
}

/* True, with the nearest right one, if the event lacks one of the name's attributes. */
static bool lacks_attribute(const pfm_event_info_t *event, const struct pfm_name *name,
                            struct dc_nearest *nearest)
{
    dc_each (word, &name->attributes) {
        *nearest = (struct dc_nearest){.word = *word};
        pfm_event_attr_info_t attribute;
        for (int i = 0; i < event->nattrs; i++)
            if (read_attribute(event, i, &attribute))
                dc_nearest_offer(nearest, attribute.name);
        if ((!nearest->best || nearest->distance) && !dc_starts_with(*word, "0x"))
            return true;
    }
    return false;
}

static int reject_attributes(struct dc_lookup *lookup, const struct pfm_name *name,
                             const pfm_event_info_t *event, int fault)
{
    const char *advice =
        dc_format(lookup->pool, "`detcount list '%s*'` shows its unit masks.", event->name);
    struct dc_nearest nearest;
    if (lacks_attribute(event, name, &nearest))
        return dc_lookup_unknown(lookup, "unit mask or modifier", &nearest, advice);
    lookup->quoted = name->text;
    dc_fail(lookup->error, DC_USAGE, "libpfm4 refuses '%s': %s", name->text, pfm_strerror(fault));
    return dc_remedy(lookup->error, "%s", advice);
}

static int reject_unoffered(struct dc_lookup *lookup, const pfm_pmu_info_t *pmu)
{
    if (pmu->type == PFM_PMU_TYPE_UNCORE) {
        lookup->event.kind = DC_EVENT_UNCORE;
        lookup->event.filter = DC_FILTER_REFUSED;
    }
    const char *text = dc_format(
        lookup->pool, "The kernel does not offer the PMU that libpfm4 calls %s.", pmu->name);
    return dc_lookup_absent(lookup, DC_STATUS_NOT_SUPPORTED, text, NULL);
}

/* Any x86 has the few architectural events, which libpfm4 takes for a PMU of their own. */
static bool knows_processor(void)
{
    pfm_pmu_info_t pmu;
    for (int id = 0; id < PFM_PMU_MAX; id++)
        if (read_pmu(id, &pmu) && pmu.is_present && pmu.type == PFM_PMU_TYPE_CORE &&
            pmu.pmu != PFM_PMU_INTEL_X86_ARCH)
            return true;
    return false;
}

/* `others` are the PMUs that have the name. */
static int reject_foreign(struct dc_lookup *lookup, const dc_strings *others)
{
    struct dc_pool *pool = lookup->pool;
    const char *list = dc_join_prose(pool, others, 3);
    if (knows_processor())
        return dc_lookup_absent(
            lookup, DC_STATUS_NOT_SUPPORTED,
            dc_format(pool, "This is an event of other processors (libpfm4 has it for %s).", list),
            "`detcount list` shows those of this one.");
    return dc_lookup_absent(
        lookup, DC_STATUS_NOT_SUPPORTED,
        dc_format(pool, "libpfm4 does not know this processor, %s; it has the event for %s.",
                  dc_processor_id(pool, lookup->machine, NULL), list),
        dc_vendor_advice(lookup->catalog, "Use perf's name for it, from `detcount list`."));
}

static bool is_misspelt_perf_name(struct dc_lookup *lookup, const char *text)
{
    struct dc_nearest nearest = {.word = text};
    if (!strchr(text, ':'))
        dc_vendor_offer(lookup->catalog, NULL, &nearest);
    return dc_is_typo(&nearest);
}

/* Tells a name for another processor from a wrong one. 0 if no PMU has such an event. */
static int reject(struct dc_lookup *lookup, const struct pfm_name *name, int fault)
{
    pfm_event_info_t event, closest = {0};
    pfm_pmu_info_t pmu;
    dc_strings others = {0};
    int closeness = 0;
    for (int id = 0; id < PFM_PMU_MAX; id++) {
        if (!read_pmu(id, &pmu) || pmu.type == PFM_PMU_TYPE_OS_GENERIC ||
            (name->pmu && strcasecmp(name->pmu, pmu.name) != 0) ||
            !find_event(&pmu, name->event, &event))
            continue;
        struct dc_nearest nearest = {0};
        bool is_whole = !lacks_attribute(&event, name, &nearest);
        if (is_whole && pmu.is_present)
            return fault == PFM_ERR_NOTSUPP || fault == PFM_ERR_NOTFOUND
                       ? reject_unoffered(lookup, &pmu)
                       : reject_attributes(lookup, name, &event, fault);
        if (is_whole)
            dc_append(lookup->pool, &others, pmu.name);
        int score = pmu.is_present ? 3 : 1 + dc_is_typo(&nearest);
        closest = score > closeness ? event : closest;
        closeness = DC_MAX(closeness, score);
    }
    if (others.len)
        return reject_foreign(lookup, &others);
    /* Another processor's unit masks say nothing of one that libpfm4 does not know. */
    if (!closeness || (!name->pmu && !knows_processor()) ||
        is_misspelt_perf_name(lookup, name->text))
        return 0;
    return reject_attributes(lookup, name, &closest, fault);
}

/* A prefix that libpfm4 knows narrows the search for the nearest name. */
static int reject_prefixed(struct dc_lookup *lookup, const struct pfm_name *name)
{
    struct dc_nearest prefix = {.word = name->pmu}, nearest = {.word = name->event};
    dc_each (provider, &lookup->catalog->providers)
        dc_nearest_offer(&prefix, (*provider)->name);
    pfm_pmu_info_t pmu;
    for (int id = 0; id < PFM_PMU_MAX; id++) {
        if (!read_pmu(id, &pmu) || !dc_nearest_offer(&prefix, pmu.name) || prefix.distance)
            continue;
        pfm_event_info_t event;
        for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index))
            if (read_event(index, &event))
                dc_nearest_offer(&nearest, event.name);
        return dc_lookup_unknown(lookup, "event", &nearest,
                                 "`detcount list` shows the events of this machine.");
    }
    return dc_lookup_unknown(lookup, "PMU", &prefix,
                             "`detcount list '*::*'` shows libpfm4's events with their PMUs.");
}

static const struct dc_pmu *pmu_of_type(const struct dc_machine *machine, uint32_t type,
                                        enum dc_pmu_kind kind)
{
    dc_each (pmu, &machine->pmus)
        if (pmu->type == type && pmu->kind == kind)
            return pmu;
    return NULL;
}

static int place_on_core(struct dc_lookup *lookup, struct perf_event_attr attr)
{
    const struct dc_pmu *pmu = pmu_of_type(lookup->machine, attr.type, DC_PMU_CORE);
    if (pmu)
        dc_lookup_encode(lookup, attr, pmu);
    else if (attr.type != PERF_TYPE_RAW)
        dc_lookup_encode(lookup, attr, NULL);
    else if (lookup->machine->core_pmus < 2 || attr.config <= LAST_COMMON_ARM_EVENT)
        dc_lookup_encode_generic(lookup, attr, NULL);
    else
        return dc_lookup_absent(
            lookup, DC_STATUS_NOT_SUPPORTED, "Its code means something else on each type of core.",
            dc_format(lookup->pool, "Name the type, as in PMU/config=0x%llx/.", attr.config));
    return 1;
}

static int place_on_socket(struct dc_lookup *lookup, struct perf_event_attr attr,
                           const pfm_pmu_info_t *source, bool every_box)
{
    /* Where the kernel lacks the PMU, libpfm4 gives the core's type, which would count nonsense. */
    const struct dc_pmu *first = pmu_of_type(lookup->machine, attr.type, DC_PMU_UNCORE);
    if (!first)
        return reject_unoffered(lookup, source);
    const char *family = dc_pmu_family(lookup->pool, first);
    dc_each (box, &lookup->machine->pmus) {
        attr.type = box->type;
        if (box == first || (every_box && dc_same(dc_pmu_family(lookup->pool, box), family)))
            dc_lookup_encode(lookup, attr, box);
    }
    return 1;
}

/* Keeps of libpfm4's choices only those that the name asked for. */
static int take_modifiers(struct dc_lookup *lookup, const struct pfm_name *name,
                          const pfm_perf_encode_arg_t *encoded)
{
    struct perf_event_attr *attr = encoded->attr;
    if (attr->exclude_user || attr->exclude_kernel) {
        dc_fail(lookup->error, DC_USAGE, "this way of choosing a privilege is not supported");
        return dc_remedy(lookup->error, "Use :u, :k or :uk, in lower case.");
    }
    if (attr->sample_period || encoded->cpu >= 0) {
        dc_fail(lookup->error, DC_USAGE, "the modifiers period, freq and cpu are not supported");
        return dc_remedy(lookup->error, "Use `detcount sample` for a period and -C for a CPU.");
    }
    attr->exclude_hv = 0;
    if (!dc_contains(&name->attributes, "mg") && !dc_contains(&name->attributes, "mh"))
        attr->exclude_guest = attr->exclude_host = 0;
    return 0;
}

static int encode(const char *name, pfm_perf_encode_arg_t *encoded)
{
    *encoded->attr = (struct perf_event_attr){.size = sizeof(*encoded->attr)};
    return pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, encoded);
}

/* A last field such as "D" is perf's modifier only once libpfm4 has not known it. */
static bool encode_before_modifiers(struct dc_lookup *lookup, const char *text,
                                    pfm_perf_encode_arg_t *encoded)
{
    const char *colon = strrchr(text, ':');
    if (!colon || !dc_are_modifiers(colon + 1) || strpbrk(colon, "uk") ||
        encode(dc_strndup(lookup->pool, text, (size_t)(colon - text)), encoded) != PFM_SUCCESS)
        return false;
    lookup->modifiers = dc_format(lookup->pool, "%s%s", lookup->modifiers, colon + 1);
    return true;
}

bool dc_pfm_encodes(const struct dc_catalog *catalog, const char *text,
                    struct perf_event_attr *attr)
{
    pfm_perf_encode_arg_t encoded = {.attr = attr, .size = sizeof(encoded)};
    return start(catalog) && encode(text, &encoded) == PFM_SUCCESS;
}

/* A name that perf might have encoded otherwise, had it been there to ask. */
static void remark_if_unchecked(struct dc_lookup *lookup, const char *text)
{
    struct dc_reason missing = dc_catalog_missing(lookup->catalog);
    if (!missing.remedy || strchr(text, ':') || !strchr(text, '.'))
        return;
    lookup->event.remark_code = DC_CODE_ENCODING_UNCHECKED;
    lookup->event.remark = (struct dc_reason){
        dc_format(lookup->pool, "encoded by libpfm4, since %s", missing.text), missing.remedy};
}

int dc_pfm_find(struct dc_lookup *lookup, const char *text)
{
    if (dc_is_known_system(text) || !start(lookup->catalog))
        return 0;
    struct pfm_name name = split_name(lookup->pool, text);
    struct perf_event_attr attr;
    pfm_perf_encode_arg_t encoded = {.attr = &attr, .size = sizeof(encoded)};
    int fault = encode(text, &encoded);
    if (fault && !(fault == PFM_ERR_ATTR && encode_before_modifiers(lookup, text, &encoded))) {
        int verdict = reject(lookup, &name, fault);
        return !verdict && name.pmu ? reject_prefixed(lookup, &name) : verdict;
    }
    pfm_event_info_t event;
    pfm_pmu_info_t source;
    if (!read_event(encoded.idx, &event) || !read_pmu((int)event.pmu, &source))
        return 0;
    if (take_modifiers(lookup, &name, &encoded) < 0)
        return -1;
    remark_if_unchecked(lookup, text);
    if (source.type == PFM_PMU_TYPE_UNCORE)
        return place_on_socket(lookup, attr, &source, !name.pmu);
    if (source.type == PFM_PMU_TYPE_CORE)
        return place_on_core(lookup, attr);
    if (attr.type == PERF_TYPE_TRACEPOINT)
        return 0;
    dc_lookup_encode_generic(lookup, attr, NULL);
    return 1;
}

static void list_event(struct dc_pool *pool, const pfm_event_info_t *event, const char *name,
                       dc_known_events *known)
{
    size_t before = known->len;
    pfm_event_attr_info_t mask;
    for (int i = 0; i < event->nattrs; i++)
        if (read_attribute(event, i, &mask) && mask.type == PFM_ATTR_UMASK && !mask.equiv)
            *dc_push(pool, known) = (struct dc_known_event){
                dc_format(pool, "%s:%s", name, mask.name), mask.desc, "libpfm4"};
    if (known->len == before)
        *dc_push(pool, known) = (struct dc_known_event){name, event->desc, "libpfm4"};
}

void dc_pfm_list(struct dc_catalog *catalog, const char *glob, dc_known_events *known)
{
    struct dc_pool *pool = catalog->pool;
    if (!start(catalog))
        return;
    bool prefixed = strstr(glob, "::");
    struct dc_map seen = {0}; /* the boxes of an uncore PMU repeat one another */
    pfm_pmu_info_t pmu;
    for (int id = 0; id < PFM_PMU_MAX; id++) {
        if (!read_pmu(id, &pmu) || !pmu.is_present || pmu.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        pfm_event_info_t event;
        for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index)) {
            if (!read_event(index, &event) || event.equiv || dc_map_find(&seen, event.name))
                continue;
            if (!prefixed)
                dc_map_add(pool, &seen, event.name);
            list_event(pool, &event,
                       prefixed ? dc_format(pool, "%s::%s", pmu.name, event.name) : event.name,
                       known);
        }
    }
}
