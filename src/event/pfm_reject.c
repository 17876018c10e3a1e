/* Why libpfm4 does not take a name. */
#include <string.h>
#include <strings.h>

#include "event/pfm.h"
#include "event/vendor.h"
#include "machine/processor.h"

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

int dc_pfm_reject_unoffered(struct dc_lookup *lookup, const pfm_pmu_info_t *pmu)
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
                       ? dc_pfm_reject_unoffered(lookup, &pmu)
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

int dc_pfm_reject(struct dc_lookup *lookup, const struct pfm_name *name, int fault)
{
    int verdict = reject(lookup, name, fault);
    return !verdict && name->pmu ? reject_prefixed(lookup, name) : verdict;
}
