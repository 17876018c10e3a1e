/* system:event, from tracefs. libpfm4 would look for it in debugfs only. */
#include <string.h>
#include <strings.h>

#include "event/catalog.h"
#include "event/spelling.h"
#include "machine/sysfs.h"

bool dc_tracepoint_has_system(struct dc_catalog *catalog, const char *name)
{
    int length = (int)strcspn(name, ":/.");
    if (!length || name[length] != ':' || name[length + 1] == ':')
        return false;
    const char *path = dc_catalog_tracefs(catalog)->path;
    return path && dc_sysfs_exists("%s/events/%.*s/", path, length, name);
}

int dc_tracepoint_unreadable(struct dc_lookup *lookup)
{
    const struct dc_tracefs *tracefs = dc_catalog_tracefs(lookup->catalog);
    lookup->event.kind = DC_EVENT_TRACEPOINT;
    return dc_lookup_absent(
        lookup, tracefs->status,
        dc_format(lookup->pool, "Tracepoints cannot be looked up: %s.", tracefs->cause),
        dc_tracefs_remedy(lookup->pool, tracefs));
}

/* A uprobe may be put in a system of any name. Its line reads "p:SYSTEM/EVENT PATH:OFFSET". */
static bool is_uprobe(struct dc_pool *pool, const char *path, const char *system, const char *event)
{
    char *probes = dc_sysfs_text(pool, "%s/uprobe_events", path);
    bool found = probes && strstr(probes, dc_format(pool, ":%s/%s ", system, event));
    dc_release(probes);
    return found;
}

static int reject_unknown(struct dc_lookup *lookup, const char *system, const char *event)
{
    struct dc_pool *pool = lookup->pool;
    const char *glob = dc_format(pool, "%s:*", system);
    dc_known_events siblings = {0};
    dc_tracepoint_list(lookup->catalog, glob, &siblings);
    struct dc_nearest nearest = {.word = event};
    dc_each (sibling, &siblings)
        if (dc_nearest_offer(&nearest, strchr(sibling->name, ':') + 1))
            nearest.best = sibling->name;
    nearest.word = dc_format(pool, "%s:%s", system, event);
    /* sched:switch for sched:sched_switch, or syscalls:openat for sys_enter_openat. */
    dc_each (sibling, &siblings)
        if (!nearest.best && dc_ends_with(sibling->name, dc_format(pool, "_%s", event)))
            nearest.best = sibling->name;
    return dc_lookup_unknown(lookup, "tracepoint", &nearest,
                             dc_format(pool, "`detcount list '%s'` shows those there are.", glob));
}

int dc_tracepoint_find(struct dc_lookup *lookup, const char *name)
{
    if (!dc_tracepoint_has_system(lookup->catalog, name))
        return dc_is_known_system(name) && !dc_catalog_tracefs(lookup->catalog)->path
                   ? dc_tracepoint_unreadable(lookup)
                   : 0;
    lookup->event.kind = DC_EVENT_TRACEPOINT;
    const char *path = dc_catalog_tracefs(lookup->catalog)->path;
    char *rest = dc_strdup(lookup->pool, name);
    const char *system = strsep(&rest, ":"), *event = strsep(&rest, ":");
    long id = dc_sysfs_number(-1, "%s/events/%s/%s/id", path, system, event);
    if (id < 0 && dc_sysfs_exists("%s/events/%s/%s/id", path, system, event))
        return dc_lookup_absent(lookup, DC_STATUS_NOT_PERMITTED,
                                "This user may not read its number from tracefs.", "Run as root.");
    if (id < 0)
        return reject_unknown(lookup, system, event);
    if (rest)
        return dc_modifiers_reject(rest, lookup->error);
    struct perf_event_attr attr = {.type = PERF_TYPE_TRACEPOINT, .config = (uint64_t)id};
    dc_lookup_encode(lookup, attr, NULL);
    if (dc_tracepoint_filter(name) == DC_FILTER_IGNORED ||
        (!dc_is_known_system(name) && is_uprobe(lookup->pool, path, system, event)))
        lookup->event.filter = DC_FILTER_IGNORED;
    return 1;
}

/* tracefs describes none of them. */
static const char *describe(struct dc_pool *pool, const char *name)
{
    static const struct dc_pair by_prefix[] = {
        {"syscalls:sys_enter_", "calls of "},
        {"syscalls:sys_exit_", "returns from "},
        {"raw_syscalls:sys_enter", "system calls of every kind"},
        {"raw_syscalls:sys_exit", "returns from system calls of every kind"},
    };
    for (const struct dc_pair *it = by_prefix; it < by_prefix + DC_LENGTH(by_prefix); it++)
        if (dc_starts_with(name, it->name))
            return dc_format(pool, "%s%s", it->value, name + strlen(it->name));
    return NULL;
}

void dc_tracepoint_list(struct dc_catalog *catalog, const char *glob, dc_known_events *known)
{
    struct dc_pool *pool = catalog->pool;
    const char *path = dc_catalog_tracefs(catalog)->path;
    dc_strings systems = path ? dc_sysfs_list(pool, "%s/events", path) : (dc_strings){0};
    size_t literal = strcspn(glob, DC_WILDCARDS);
    dc_each (system, &systems) {
        const char *prefix = dc_format(pool, "%s:", *system);
        if (strncasecmp(glob, prefix, DC_MIN(literal, strlen(prefix))) != 0)
            continue;
        dc_strings events = dc_sysfs_list(pool, "%s/events/%s", path, *system);
        dc_each (event, &events) {
            /* ftrace's own records, most of which have no number, are not for counting. */
            if (dc_same(*event, "enable") || dc_same(*event, "filter") ||
                dc_same(*system, "ftrace"))
                continue;
            const char *name = dc_format(pool, "%s%s", prefix, *event);
            dc_append(pool, known, {name, describe(pool, name), "tracepoint"});
        }
    }
}
