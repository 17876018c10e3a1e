#include "analysis/profile/objects.h"

#include <string.h>

#include "base/text.h"

/* Every pair is scored, so past this many on a side the rest stay unpaired. */
#define MAX_RENAMED 64

struct profiled_object {
    const char *name, *stem;
    dc_strings functions;
    bool is_paired;
};
typedef DC_ARRAY(struct profiled_object *) object_list;

/* The name without its version numbers. */
static const char *stem_of(struct dc_pool *pool, const char *name)
{
    char *stem = dc_strdup(pool, name), *end = stem;
    for (; *name; name++)
        if (!strchr("0123456789.-_", *name))
            *end++ = *name;
    *end = '\0';
    return stem;
}

static struct dc_map objects_of(struct dc_pool *pool, const struct dc_function_profile *profile)
{
    struct dc_map objects = {0};
    dc_each (each, &profile->sums.entries) {
        const struct dc_function *function = each->key;
        struct dc_map_entry *entry = dc_map_add(pool, &objects, function->object);
        struct profiled_object *object = entry->value;
        if (!object) {
            object = entry->value = dc_new(pool, struct profiled_object, 1);
            *object =
                (struct profiled_object){function->object, .stem = stem_of(pool, function->object)};
        }
        if (!dc_same(function->name, DC_NO_SYMBOL))
            dc_append(pool, &object->functions, function->name);
    }
    return objects;
}

/* A word such as "[kernel]" is no file, and is never renamed. */
static object_list files_only_in(struct dc_pool *pool, const struct dc_map *side,
                                 const struct dc_map *other)
{
    object_list files = {0};
    dc_each (entry, &side->entries) {
        struct profiled_object *object = entry->value;
        if (*object->name != '[' && !dc_map_find(other, object->name) && files.len < MAX_RENAMED)
            dc_append(pool, &files, object);
    }
    return files;
}

/* The share of their functions that both have. A like name, or both being stripped, adds to it. */
static double likeness(const struct profiled_object *before, const struct profiled_object *after,
                       const struct dc_function_profile *to)
{
    size_t shared = 0, all = before->functions.len + after->functions.len;
    dc_each (name, &before->functions)
        shared += dc_map_find(&to->sums, &(struct dc_function){*name, after->name}) != NULL;
    double share = all ? (double)shared / (double)(all - shared) : 1e-6;
    return share + (dc_same(before->stem, after->stem) ? 0.5 : 0);
}

struct dc_map dc_pair_objects(struct dc_pool *pool, const struct dc_function_profile *from,
                              const struct dc_function_profile *to)
{
    struct dc_map earlier = objects_of(pool, from), later = objects_of(pool, to), renamed = {0};
    object_list gone = files_only_in(pool, &earlier, &later);
    object_list come = files_only_in(pool, &later, &earlier);
    struct pairing {
        struct profiled_object *before, *after;
        double likeness;
    };
    DC_ARRAY(struct pairing) candidates = {0};
    dc_each (before, &gone)
        dc_each (after, &come)
            dc_append(pool, &candidates, {*before, *after, likeness(*before, *after, to)});
    for (;;) {
        const struct pairing *best = NULL;
        dc_each (next, &candidates)
            if (!next->before->is_paired && !next->after->is_paired &&
                next->likeness > (best ? best->likeness : 0))
                best = next;
        if (!best)
            return renamed;
        best->before->is_paired = best->after->is_paired = true;
        dc_map_add(pool, &renamed, best->before->name)->value = (void *)best->after->name;
    }
}
