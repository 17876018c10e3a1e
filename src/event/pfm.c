/* libpfm4's names: [pmu::]EVENT[:UNIT_MASK]...[:modifier=value]... */
#include "event/pfm.h"

#include <stdlib.h>
#include <string.h>

#include "event/pfm_errata.h"
#include "event/spelling.h"

/* Arm leaves the meaning of higher event numbers to each core. */
enum { LAST_COMMON_ARM_EVENT = 0xbf };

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
        return dc_pfm_reject_unoffered(lookup, source);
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

static int correct(struct dc_lookup *lookup, const struct pfm_name *name, const char *pmu,
                   struct perf_event_attr *attr)
{
    struct dc_pool *pool = lookup->pool;
    const struct dc_pfm_erratum *erratum =
        dc_pfm_erratum(pool, pmu, name->event, &name->attributes);
    struct perf_event_attr plain, right = *attr;
    if (!erratum ||
        !dc_pfm_encodes(lookup->catalog,
                        dc_format(pool, "%s::%s:%s", pmu, erratum->event, erratum->mask), &plain))
        return 0;
    right.config = erratum->config;
    right.config1 = erratum->config1;
    if (dc_same_configs(&plain, &right))
        return 0;
    if (!dc_same_configs(&plain, attr)) {
        dc_fail(lookup->error, DC_USAGE,
                "libpfm4 encodes this event wrongly, and it can be corrected only where it stands "
                "alone");
        return dc_remedy(lookup->error, "Add terms to cpu/config=0x%llx,config1=0x%llx/.",
                         right.config, right.config1);
    }
    lookup->event.from = "corrected";
    dc_lookup_overrule(lookup, &right, attr);
    *attr = right;
    return 0;
}

int dc_pfm_find(struct dc_lookup *lookup, const char *text)
{
    if (dc_is_known_system(text) || !start(lookup->catalog))
        return 0;
    struct pfm_name name = split_name(lookup->pool, text);
    struct perf_event_attr attr;
    pfm_perf_encode_arg_t encoded = {.attr = &attr, .size = sizeof(encoded)};
    int fault = encode(text, &encoded);
    if (fault && !(fault == PFM_ERR_ATTR && encode_before_modifiers(lookup, text, &encoded)))
        return dc_pfm_reject(lookup, &name, fault);
    pfm_event_info_t event;
    pfm_pmu_info_t source;
    if (!read_event(encoded.idx, &event) || !read_pmu((int)event.pmu, &source))
        return 0;
    if (take_modifiers(lookup, &name, &encoded) < 0)
        return -1;
    remark_if_unchecked(lookup, text);
    if (correct(lookup, &name, source.name, &attr) < 0)
        return -1;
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
