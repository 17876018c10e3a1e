/* Event names, as typed, to what perf_event_open needs. Nothing here opens a counter. */
#pragma once

#include <linux/perf_event.h>

#include "base/finding.h"
#include "base/terms.h"
#include "event/provider.h"
#include "machine/core_design.h"

/* Events in one list, after globs are expanded. */
#define DC_MAX_EVENTS 16384
/* The remedy for an event that this machine lacks. `list` itself leaves it out. */
#define DC_SEE_LIST "'detcount list' shows what counts here."

enum dc_event_kind {
    DC_EVENT_SOFTWARE, /* takes no counter; msr/ events too */
    DC_EVENT_TRACEPOINT,
    DC_EVENT_BREAKPOINT, /* takes a debug register */
    DC_EVENT_CORE,       /* takes one of a CPU's counters */
    DC_EVENT_UNCORE,     /* takes one of a socket's counters */
    DC_EVENT_REFERENCE,  /* a back end's own, counted without the kernel's help */
    DC_EVENT_TIME,       /* known once the workload has ended; it has no encodings */
};

enum dc_time { DC_TIME_ELAPSED, DC_TIME_USER, DC_TIME_SYSTEM };

/* The event on one PMU. */
struct dc_encoding {
    /* Type, configs and what modifiers ask for, but no privilege bits, read format or flags. */
    struct perf_event_attr attr;
    const struct dc_pmu *pmu; /* set for core and uncore events where the machine has the PMU */
};

/* Whether AMD's instruction-based sampling takes it. Linux sends every precise event there. */
bool dc_is_ibs(const struct dc_machine *machine, const struct dc_encoding *encoding);

struct dc_event {
    const char *name; /* as typed, less its privilege modifier */
    enum dc_event_kind kind;
    /* For a reference event: its back end, and its name less the prefix. Otherwise NULL. */
    const struct dc_provider *provider;
    const char *provided;
    enum dc_time time; /* for DC_EVENT_TIME */
    /* One; or one per core type on a hybrid machine; or one per box of an uncore PMU. */
    DC_ARRAY(struct dc_encoding) encodings;
    const char *from; /* what gave them: "generic", "sysfs", "perf", "libpfm4", "typed", ... */
    /* What to tell of how the name was taken, as a clause. Most events have none. */
    enum dc_code remark_code;
    struct dc_reason remark;
    bool has_privilege; /* its own :u, :k or :uk, or its group's */
    enum dc_privilege privilege;
    enum dc_filter filter;
    int group;        /* its {group}'s number in the list, from 0; -1 outside any */
    const char *unit; /* from sysfs, "ns" for clocks, or NULL */
    double scale;     /* units per count; 1 unless sysfs says otherwise */
    bool from_glob;
    /*
     * `A|B` stands in the list as A and then B with this set: B is wanted only where A
     * does not count.
     */
    bool is_fallback;
    /* Not OK where the name may be right but can't be encoded here; then no encodings. */
    enum dc_status status;
    struct dc_reason why;
};
typedef DC_ARRAY(struct dc_event) dc_events;

/* An encoding as `list` shows it and a result file keeps it. */
struct dc_encoding_label {
    const char *pmu; /* NULL where the machine has none for it */
    unsigned type;
    const char *config, *config1; /* "0x11c4" */
    const char *from;
};
typedef DC_ARRAY(struct dc_encoding_label) dc_encoding_labels;

dc_encoding_labels dc_event_labels(struct dc_pool *pool, const struct dc_machine *machine,
                                   const struct dc_event *event);
/* "0x11c4, 0x12a/0x10001": all that decides what is counted, and lasts from boot to boot. */
const char *dc_labels_text(struct dc_pool *pool, const dc_encoding_labels *labels);

/* Which known quantity a hardware event is meant to count exactly, or DC_QUANTITIES. */
enum dc_quantity dc_event_quantity(const struct dc_machine *machine, const struct dc_event *event);

/* The names that one machine knows. perf, libpfm4 and tracefs are asked only when first needed. */
struct dc_catalog;

struct dc_catalog *dc_catalog_open(struct dc_pool *pool, const struct dc_machine *machine,
                                   dc_providers providers);
dc_providers dc_catalog_providers(const struct dc_catalog *catalog);
/* Takes perf's names from a pmu-events folder from now on, or for NULL from perf itself. */
int dc_catalog_use_tables(struct dc_catalog *catalog, const char *folder, struct dc_error *error);
/* Why perf's names are not known, if they have been wanted. */
struct dc_reason dc_catalog_missing(const struct dc_catalog *catalog);
void dc_catalog_close(struct dc_catalog *catalog);

/* Appends the events of a comma-separated list, in the catalog's pool. */
int dc_events_parse(struct dc_catalog *catalog, const char *list, dc_events *events,
                    struct dc_error *error);

/* The trimmed parts of a list, empty ones included. The commas in cpu/a=1,b=2/ separate nothing. */
dc_strings dc_events_split(struct dc_pool *pool, const char *list);

/* A name that dc_events_parse takes. */
struct dc_known_event {
    const char *name, *description; /* the description may be NULL */
    const char *origin;             /* "generic", "software", "libpfm4", "tracepoint", ... */
};
typedef DC_ARRAY(struct dc_known_event) dc_known_events;

/* Every name that matches the glob, ignoring case, without aliases of one another. */
dc_known_events dc_catalog_list(struct dc_catalog *catalog, const char *glob);

/*
 * From the text alone, so that they serve for other machines' files too.
 * Splitting gives "cycles" for "cycles:u" and "cpu/cycles/" for "cpu/cycles/k"; other modifiers
 * stay in the name. False, with DC_ALL, if the text names no privilege.
 */
bool dc_event_split_privilege(struct dc_pool *pool, const char *text, const char **name,
                              enum dc_privilege *privilege);
enum dc_filter dc_event_filter(const char *name);
/* duration_time, user_time or system_time. */
bool dc_is_time_name(const char *name);
/* One name for all of perf's aliases: "cycles:p" for "cpu-cycles:p". It may be `name` itself. */
const char *dc_event_canonical(struct dc_pool *pool, const char *name);
bool dc_event_same(struct dc_pool *pool, const char *a, const char *b);
