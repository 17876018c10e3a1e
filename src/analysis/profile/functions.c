#include "analysis/profile/functions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/profile/objects.h"
#include "analysis/stats.h"

static struct dc_function_figures figures_of(const struct dc_function_sums *sums, size_t runs)
{
    size_t absent = runs - sums->runs;
    long double level = sums->runs ? sums->sum / sums->runs : 0;
    long double squares = sums->squares + level * level * sums->runs * absent / runs;
    return (struct dc_function_figures){
        .function = sums->function,
        .runs = runs,
        .mean = sums->sum / runs,
        .min = absent ? 0 : sums->min,
        .max = sums->max,
        .stddev = runs > 1 ? (double)sqrtl(squares / (runs - 1)) : NAN,
    };
}

/* Names settle a tie, so that the order does not depend on that of the runs. */
static int larger_first(long double x, long double y, const struct dc_function *a,
                        const struct dc_function *b)
{
    if (x != y)
        return x > y ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->object, b->object);
}

static int by_mean(const void *first, const void *second)
{
    const struct dc_function_figures *a = first, *b = second;
    return larger_first(a->mean, b->mean, &a->function, &b->function);
}

static int by_stddev(const void *first, const void *second)
{
    const struct dc_function_figures *a = first, *b = second;
    return larger_first(a->stddev, b->stddev, &a->function, &b->function);
}

static int by_difference(const void *first, const void *second)
{
    const struct dc_function_change *a = first, *b = second;
    return larger_first(fabsl(a->difference), fabsl(b->difference), &a->function, &b->function);
}

dc_function_list dc_functions_by_size(struct dc_pool *pool,
                                      const struct dc_function_profile *profile)
{
    dc_function_list list = {0};
    dc_each (entry, &profile->sums.entries)
        dc_append(pool, &list, figures_of(entry->value, profile->runs));
    if (list.len)
        qsort(list.at, list.len, sizeof(*list.at), by_mean);
    return list;
}

dc_function_list dc_functions_by_spread(struct dc_pool *pool,
                                        const struct dc_function_profile *profile)
{
    dc_function_list list = {0};
    dc_each (entry, &profile->sums.entries) {
        struct dc_function_figures figures = figures_of(entry->value, profile->runs);
        if (figures.min != figures.max)
            dc_append(pool, &list, figures);
    }
    if (list.len)
        qsort(list.at, list.len, sizeof(*list.at), by_stddev);
    return list;
}

/* `sums` is NULL for a function that the profile lacks. */
static struct dc_moments moments_of(const struct dc_function_profile *profile,
                                    const struct dc_function_sums *sums)
{
    struct dc_function_figures figures =
        figures_of(sums ? sums : &(struct dc_function_sums){0}, profile->runs);
    return (struct dc_moments){figures.runs, figures.mean, figures.stddev};
}

static void add_change(struct dc_pool *pool, dc_function_changes *changes,
                       struct dc_function function, struct dc_moments from, struct dc_moments to)
{
    if (from.mean != to.mean)
        dc_append(
            pool, changes,
            {function, from.mean, to.mean, to.mean - from.mean, dc_difference_margin(from, to)});
}

dc_function_changes dc_compare_functions(struct dc_pool *pool,
                                         const struct dc_function_profile *from,
                                         const struct dc_function_profile *to)
{
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map renamed = dc_pair_objects(scratch, from, to);
    bool *is_paired = dc_new(scratch, bool, to->sums.entries.len);
    dc_function_changes changes = {0};
    dc_each (before, &from->sums.entries) {
        struct dc_function function = *(const struct dc_function *)before->key;
        const char *object = dc_map_get(&renamed, function.object);
        function.object = object ? object : function.object;
        const struct dc_map_entry *after = dc_map_find(&to->sums, &function);
        if (after)
            is_paired[after - to->sums.entries.at] = true;
        add_change(pool, &changes, function, moments_of(from, before->value),
                   moments_of(to, after ? after->value : NULL));
    }
    dc_each (after, &to->sums.entries)
        if (!is_paired[after - to->sums.entries.at])
            add_change(pool, &changes, *(const struct dc_function *)after->key,
                       moments_of(from, NULL), moments_of(to, after->value));
    dc_pool_free(scratch);
    if (changes.len)
        qsort(changes.at, changes.len, sizeof(*changes.at), by_difference);
    return changes;
}
