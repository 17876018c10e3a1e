#include "record/functions.h"

#include "base/demangle.h"
#include "base/text.h"

const struct dc_function dc_lost_samples = {DC_LOST_SAMPLES, "[unknown]"};

static uint64_t hash_function(const void *key)
{
    const struct dc_function *function = key;
    return dc_hash_text(dc_hash_text(0, function->object), function->name);
}

static bool is_same_function(const void *first, const void *second)
{
    const struct dc_function *a = first, *b = second;
    return dc_same(a->name, b->name) && dc_same(a->object, b->object);
}

const struct dc_map_type dc_function_map = {hash_function, is_same_function};

static const struct dc_function *function_of(struct dc_pool *pool, struct dc_map *names,
                                             const struct dc_function_count *count)
{
    names->type = &dc_function_map;
    struct dc_function wanted = {count->function, count->object};
    struct dc_map_entry *entry = dc_map_add(pool, names, &wanted);
    if (entry->value)
        return entry->value;
    struct dc_function *symbol = dc_new(pool, struct dc_function, 2), *function = symbol + 1;
    *symbol = (struct dc_function){dc_strdup(pool, wanted.name), dc_strdup(pool, wanted.object)};
    function->name = wanted.name ? dc_source_function(pool, wanted.name) : DC_NO_SYMBOL;
    function->object = symbol->object;
    entry->key = symbol;
    return entry->value = function;
}

static struct dc_function_sums *sums_of(struct dc_pool *pool, struct dc_function_profile *profile,
                                        const struct dc_function *function)
{
    profile->sums.type = &dc_function_map;
    struct dc_map_entry *entry = dc_map_add(pool, &profile->sums, function);
    if (!entry->value) {
        struct dc_function_sums *sums = entry->value = dc_new(pool, struct dc_function_sums, 1);
        *sums = (struct dc_function_sums){.function = *function, .min = UINT64_MAX};
    }
    return entry->value;
}

/* By Welford's method, so that equal counts leave exactly no spread. */
static void end_run(struct dc_function_sums *sums)
{
    uint64_t count = sums->in_this_run;
    long double step = sums->runs ? count - sums->sum / sums->runs : 0;
    sums->in_this_run = 0;
    sums->runs++;
    sums->sum += count;
    sums->squares += step * (count - sums->sum / sums->runs);
    sums->min = DC_MIN(sums->min, count);
    sums->max = DC_MAX(sums->max, count);
}

void dc_function_profile_add(struct dc_pool *pool, struct dc_map *names,
                             struct dc_function_profile *profile, const dc_function_counts *counts)
{
    DC_ARRAY(struct dc_function_sums *) counted = {0};
    dc_each (count, counts) {
        if (!count->count)
            continue;
        struct dc_function_sums *sums = sums_of(pool, profile, function_of(pool, names, count));
        if (!sums->in_this_run)
            dc_append(pool, &counted, sums);
        sums->in_this_run += count->count;
    }
    dc_each (sums, &counted)
        end_run(*sums);
    dc_release(counted.at);
    profile->runs++;
}

struct entry_totals {
    unsigned __int128 whole, parts;
};

static struct entry_totals totals_of(const struct dc_entry *entry)
{
    struct entry_totals totals = {0};
    dc_each (count, &entry->counts)
        totals.whole += count->raw;
    dc_each (function, &entry->functions)
        totals.parts += function->count;
    return totals;
}

bool dc_functions_add_up(const struct dc_entry *entry)
{
    struct entry_totals totals = totals_of(entry);
    return totals.parts == totals.whole && totals.whole <= INT64_MAX;
}

void dc_functions_add_remainder(struct dc_pool *pool, struct dc_entry *entry)
{
    struct entry_totals totals = totals_of(entry);
    if (totals.parts > totals.whole)
        totals.parts = entry->functions.len = 0;
    if (totals.parts < totals.whole)
        dc_append(pool, &entry->functions,
                  {dc_lost_samples.name, dc_lost_samples.object,
                   (uint64_t)(totals.whole - totals.parts)});
}
