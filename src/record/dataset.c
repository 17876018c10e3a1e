#include "record/dataset.h"

#include <fnmatch.h>
#include <math.h>

#include "event/event.h"

struct dc_dataset *dc_dataset_new(void)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_dataset *dataset = dc_new(pool, struct dc_dataset, 1);
    dataset->pool = pool;
    return dataset;
}

void dc_dataset_free(struct dc_dataset *dataset)
{
    if (dataset)
        dc_pool_free(dataset->pool);
}

bool dc_key_same_configuration(const struct dc_key *a, const struct dc_key *b)
{
    if (!dc_same(a->workload, b->workload) || a->parameters.len != b->parameters.len)
        return false;
    dc_each (parameter, &a->parameters)
        if (!dc_same(parameter->value, dc_pairs_find(&b->parameters, parameter->name)))
            return false;
    return true;
}

bool dc_key_equal(const struct dc_key *a, const struct dc_key *b)
{
    return a->copy == b->copy && a->privilege == b->privilege && a->mux == b->mux &&
           a->counters == b->counters && a->slots == b->slots && a->slice_ns == b->slice_ns &&
           dc_same(a->event, b->event) && dc_same(a->place, b->place) && dc_same(a->set, b->set) &&
           dc_key_same_configuration(a, b);
}

static size_t hash_text(const char *text)
{
    size_t hash = 0;
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x01000193;
    return hash;
}

static size_t hash_key(const struct dc_key *key)
{
    size_t hash = hash_text(key->event) + 3 * hash_text(key->workload) + 5 * hash_text(key->place) +
                  7 * hash_text(key->set);
    dc_each (parameter, &key->parameters)
        hash += hash_text(parameter->value);
    hash = ((hash * 8191 + key->copy) * 8191 + key->mux) * 8191 + key->privilege;
    return (hash * UINT64_C(0x9e3779b97f4a7c15)) >> 24;
}

static struct dc_series **index_slot(const struct dc_dataset *dataset, const struct dc_key *key)
{
    size_t at = hash_key(key) % dataset->index_size;
    while (dataset->index[at] && !dc_key_equal(&dataset->index[at]->key, key))
        at = (at + 1) % dataset->index_size;
    return &dataset->index[at];
}

static void grow_index(struct dc_dataset *dataset)
{
    dc_release(dataset->index);
    dataset->index_size = 4 * dataset->series.len + 61;
    dataset->index = dc_new(dataset->pool, struct dc_series *, dataset->index_size);
    dc_each (series, &dataset->series)
        *index_slot(dataset, &(*series)->key) = *series;
}

struct dc_series *dc_dataset_find(const struct dc_dataset *dataset, const struct dc_key *key)
{
    return dataset->index_size ? *index_slot(dataset, key) : NULL;
}

static struct dc_key copy_key(struct dc_pool *pool, const struct dc_key *key)
{
    struct dc_key copy = *key;
    copy.workload = dc_strdup(pool, key->workload);
    copy.set = dc_strdup(pool, key->set);
    copy.event = dc_strdup(pool, key->event);
    copy.place = dc_strdup(pool, key->place);
    copy.parameters = (dc_pairs){0};
    dc_each (pair, &key->parameters)
        dc_append(pool, &copy.parameters,
                  {dc_strdup(pool, pair->name), dc_strdup(pool, pair->value)});
    return copy;
}

struct dc_series *dc_dataset_series(struct dc_dataset *dataset, const struct dc_key *key,
                                    const char *source)
{
    if (2 * dataset->series.len >= dataset->index_size)
        grow_index(dataset);
    struct dc_series **slot = index_slot(dataset, key);
    if (*slot)
        return *slot;
    *slot = dc_new(dataset->pool, struct dc_series, 1);
    **slot = (struct dc_series){
        .key = copy_key(dataset->pool, key),
        .method.source = source,
        .method.scale = 1,
        .method.group = -1,
        .method.filter = dc_event_filter(key->event),
        .truth = DC_TRUTH_TWIN,
    };
    dc_append(dataset->pool, &dataset->series, *slot);
    return *slot;
}

void dc_series_set_truth(struct dc_dataset *dataset, struct dc_series *series, long double truth)
{
    while (series->truths.len < series->readings.len)
        dc_append(dataset->pool, &series->truths, NAN);
    series->truths.at[series->readings.len - 1] = truth;
}

void dc_series_set_run_interval(struct dc_dataset *dataset, struct dc_series *series,
                                struct dc_run_interval bar)
{
    while (series->run_intervals.len < series->readings.len)
        dc_append(dataset->pool, &series->run_intervals, {.state = DC_RUN_INTERVAL_NONE});
    series->run_intervals.at[series->readings.len - 1] = bar;
}

long double dc_series_truth(const struct dc_series *series, size_t reading)
{
    return reading < series->truths.len ? series->truths.at[reading] : NAN;
}

struct dc_run_interval dc_series_run_interval(const struct dc_series *series, size_t reading)
{
    return reading < series->run_intervals.len ? series->run_intervals.at[reading]
                                               : (struct dc_run_interval){0};
}

char *dc_key_label(struct dc_pool *pool, const struct dc_key *key)
{
    static const char *const modifiers[] = {[DC_USER] = "u", [DC_KERNEL] = "k", [DC_ALL] = ""};
    const char *colon = key->privilege == DC_ALL || dc_ends_with(key->event, "/") ? "" : ":";
    return dc_format(pool, "%s%s%s%s%s%s", key->event, colon, modifiers[key->privilege],
                     key->copy ? dc_format(pool, " #%u", key->copy + 1) : "",
                     key->place ? " on " : "", key->place ? key->place : "");
}

bool dc_key_matches(const struct dc_key *key, const char *pattern)
{
    struct dc_pool *pool = dc_pool_new();
    const char *name;
    enum dc_privilege privilege;
    bool narrowed = dc_event_split_privilege(pool, pattern, &name, &privilege);
    bool matches = (!narrowed || privilege == key->privilege) &&
                   (dc_same(name, key->event) || fnmatch(name, key->event, 0) == 0);
    dc_pool_free(pool);
    return matches;
}

long double dc_scale(uint64_t raw, uint64_t enabled, uint64_t running)
{
    if (!running)
        return NAN;
    if (enabled == running)
        return raw;
    unsigned __int128 nearest = ((unsigned __int128)raw * enabled + running / 2) / running;
    return (long double)nearest;
}
