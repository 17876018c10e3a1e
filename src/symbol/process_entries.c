#include "symbol/process_entries.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine/sysfs.h"

/* glibc and musl both have it, for debuggers. */
#define LOADER_HOOK "_dl_debug_state"

struct mapping {
    uint64_t start, end, offset;
    const char *path;
};

/* A line of /proc/PID/maps. False unless it is a file's code. */
static bool parse_mapping(const char *line, struct mapping *mapping)
{
    char *rest;
    mapping->path = strchr(line, '/');
    if (!mapping->path)
        return false;
    mapping->start = strtoull(line, &rest, 16);
    mapping->end = strtoull(rest + 1, &rest, 16);
    mapping->offset = strtoull(rest + strlen(" r-xp"), NULL, 16);
    return rest[3] == 'x';
}

/* Or 0, if the offset is outside it. */
static uint64_t address_in(const struct mapping *mapping, uint64_t offset)
{
    bool is_inside = offset && offset - mapping->offset < mapping->end - mapping->start;
    return is_inside ? mapping->start + offset - mapping->offset : 0;
}

static bool has_all(const struct dc_function_search *search, const dc_function_entries *own)
{
    size_t found = 0;
    dc_each (entry, own)
        found += entry->function == found;
    return found == search->names->len;
}

static int add_entries(struct dc_function_search *search, const char *program,
                       const dc_strings *lines, struct dc_process_entries *entries,
                       struct dc_error *error)
{
    dc_function_entries found = {0};
    if (dc_function_search_in(search, program, program, &found, error))
        return -1;
    bool needs_libraries = !has_all(search, &found);
    dc_each (line, lines) {
        struct mapping mapping;
        if (!parse_mapping(*line, &mapping) || !(needs_libraries || dc_same(mapping.path, program)))
            continue;
        found.len = 0;
        if (dc_function_search_in(search, program, mapping.path, &found, error))
            return -1;
        dc_each (entry, &found) {
            entry->start = address_in(&mapping, entry->start);
            if (entry->start)
                dc_append(search->pool, &entries->functions, *entry);
        }
        if (needs_libraries && !entries->loader)
            entries->loader =
                address_in(&mapping, dc_symbol_offset(search->objects, mapping.path, LOADER_HOOK));
    }
    dc_release(found.at);
    return 0;
}

int dc_process_entries_find(struct dc_function_search *search, pid_t tid,
                            struct dc_process_entries *entries, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    char program[PATH_MAX] = "";
    *entries = (struct dc_process_entries){0};
    const char *maps = NULL;
    if (readlink(dc_format(pool, "/proc/%d/exe", (int)tid), program, sizeof(program) - 1) > 0)
        maps = dc_sysfs_text(pool, "/proc/%d/maps", (int)tid);
    int status = 0;
    if (maps) {
        dc_strings lines = dc_split(pool, maps, '\n');
        status = add_entries(search, program, &lines, entries, error);
    } else if (errno != ENOENT && errno != ESRCH) {
        dc_fail(error, DC_CANNOT, "--function: can't see what a process of the workload runs: %s",
                strerror(errno));
        status =
            dc_remedy(error, "A program that is set-uid, unreadable or hides its memory can be "
                             "traced only by root.");
    }
    dc_pool_free(pool);
    return status;
}
