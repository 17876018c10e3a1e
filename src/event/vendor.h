/* The events that processors' makers name, which perf keeps in tables. detcount embeds none. */
#pragma once

#include <jansson.h>

#include "event/catalog.h"

struct dc_vendor_event {
    const char *name;
    const char *unit;  /* the PMUs that have it: "cpu_atom", "uncore_imc" or "uncore_imc_0" */
    const char *terms; /* "event=0xc4,umask=0x11" */
    const char *description, *scale_unit; /* each may be NULL; the second is like "64Bytes" */
};
typedef DC_ARRAY(struct dc_vendor_event) dc_vendor_events;

/* The two sources. Each appends this machine's events, and on failure gives the cause. */
int dc_perf_list_events(struct dc_pool *pool, const struct dc_machine *machine,
                        dc_vendor_events *events, struct dc_error *error);
int dc_pmu_events_read(struct dc_pool *pool, const struct dc_machine *machine, const char *folder,
                       dc_vendor_events *events, struct dc_error *error);

/* A string of a JSON object, copied. NULL if it has none by that key. */
static inline char *dc_json_text(struct dc_pool *pool, const json_t *object, const char *key)
{
    return dc_strdup(pool, json_string_value(json_object_get(object, key)));
}

/* From here on, each function asks perf if it has not yet been asked. */

/* The PMU's event of that name, in any case, or NULL. */
const struct dc_vendor_event *dc_vendor_event(struct dc_catalog *catalog, const struct dc_pmu *pmu,
                                              const char *name);
/* Offers the names that the PMU has, or for NULL all. */
void dc_vendor_offer(struct dc_catalog *catalog, const struct dc_pmu *pmu,
                     struct dc_nearest *nearest);
/* What its events are "from". */
const char *dc_vendor_source(struct dc_catalog *catalog);
/* `advice`, and then a word on why perf's names are unknown, where they are. */
const char *dc_vendor_advice(struct dc_catalog *catalog, const char *advice);
