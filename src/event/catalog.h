/* What the files of event/ share. Each kind of name has a file that finds and lists them. */
#pragma once

#include "event/event.h"
#include "machine/tracefs.h"

struct dc_catalog {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    dc_providers providers;
    bool tried_tracefs;
    struct dc_tracefs tracefs;
    const struct dc_vendor_table *vendor; /* NULL until it is needed */
};

const struct dc_tracefs *dc_catalog_tracefs(struct dc_catalog *catalog);

/* One name on its way to an event. */
struct dc_lookup {
    struct dc_catalog *catalog;
    struct dc_pool *pool;
    const struct dc_machine *machine;
    struct dc_event event;
    const char *modifiers; /* perf's letters, but for u and k */
    bool has_fallback;     /* it is the A of A|B */
    struct dc_error *error;
    const char *quoted; /* what the error names, where that may be the whole event */
};

/* Fills the lookup's event from one name with its modifiers. */
int dc_lookup_resolve(struct dc_lookup *lookup, const char *text);

/* These two end a lookup, giving -1. This one gives the event a status instead of an error. */
int dc_lookup_absent(struct dc_lookup *lookup, enum dc_status status, const char *text,
                     const char *remedy);
/* `what` is "event", say. The advice is the remedy where no name is near. */
int dc_lookup_unknown(struct dc_lookup *lookup, const char *what, const struct dc_nearest *nearest,
                      const char *advice);
/* So near that it is a slip of the hand, rather than another machine's name. */
bool dc_is_typo(const struct dc_nearest *nearest);

enum dc_event_kind dc_event_kind_of(uint32_t type, const struct dc_pmu *pmu);
/* Adds an encoding on `pmu`, which may be NULL, and settles the event's kind, filter and unit. */
void dc_lookup_encode(struct dc_lookup *lookup, struct perf_event_attr attr,
                      const struct dc_pmu *pmu);
/* The same for a generic or raw event: on one core PMU, or for NULL on each. */
void dc_lookup_encode_generic(struct dc_lookup *lookup, struct perf_event_attr attr,
                              const struct dc_pmu *only);

/* A "find" gives 1 if the name is its kind and is now encoded, 0 if it is not its kind, or -1. */
int dc_breakpoint_find(struct dc_lookup *lookup, const char *name);
int dc_reference_find(struct dc_lookup *lookup, const char *name);
int dc_time_find(struct dc_lookup *lookup, const char *name);
int dc_pmu_event_find(struct dc_lookup *lookup, const char *name);
int dc_pmu_alias_find(struct dc_lookup *lookup, const char *name);
int dc_tracepoint_find(struct dc_lookup *lookup, const char *name);
int dc_vendor_find(struct dc_lookup *lookup, const char *text);
int dc_pfm_find(struct dc_lookup *lookup, const char *text);

/* A "list" appends at least the names that match the glob. */
void dc_reference_list(const struct dc_catalog *catalog, dc_known_events *known);
void dc_time_list(struct dc_pool *pool, dc_known_events *known);
void dc_pmu_alias_list(struct dc_catalog *catalog, dc_known_events *known);
void dc_tracepoint_list(struct dc_catalog *catalog, const char *glob, dc_known_events *known);
void dc_vendor_list(struct dc_catalog *catalog, const char *glob, dc_known_events *known);
void dc_pfm_list(struct dc_catalog *catalog, const char *glob, dc_known_events *known);

/* Whether libpfm4 takes the whole text, and what it makes of it, right or wrong. */
bool dc_pfm_encodes(const struct dc_catalog *catalog, const char *text,
                    struct perf_event_attr *attr);

/* Whether tracefs has the system that "system:event" starts with. */
bool dc_tracepoint_has_system(struct dc_catalog *catalog, const char *name);
/* Ends a lookup for want of tracefs. */
int dc_tracepoint_unreadable(struct dc_lookup *lookup);

int dc_modifiers_apply(struct dc_lookup *lookup);
/* Fails, naming what is wrong with the letters. */
int dc_modifiers_reject(const char *letters, struct dc_error *error);

/* "uncore_imc" for "uncore_imc_3": the name that covers all its boxes. */
const char *dc_pmu_family(struct dc_pool *pool, const struct dc_pmu *pmu);
bool dc_same_configs(const struct perf_event_attr *a, const struct perf_event_attr *b);
/* Notes on the event that perf's encoding is used where libpfm4 has another. */
void dc_lookup_overrule(struct dc_lookup *lookup, const struct perf_event_attr *used,
                        const struct perf_event_attr *overruled);
/* A copy in lower case. */
char *dc_lower(struct dc_pool *pool, const char *text);
/* Decimal, or hexadecimal after 0x. */
bool dc_parse_integer(const char *text, uint64_t *value);
