#include "record/dataset.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "event/event.h"

struct dc_dataset *dc_dataset_new(void)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_dataset *dataset = dc_new(pool, struct dc_dataset, 1);
    dataset->pool = pool;
    dataset->index.type = dataset->aliases.type = &dc_key_map;
    return dataset;
}

void dc_dataset_free(struct dc_dataset *dataset)
{
    if (dataset)
        dc_pool_free(dataset->pool);
}

bool dc_key_same_configuration(const struct dc_key *a, const struct dc_key *b)
{
    return dc_fields_agree(DC_ROLE_CONFIGURATION, a, b);
}

bool dc_key_equal(const struct dc_key *a, const struct dc_key *b)
{
    return dc_fields_agree(DC_ROLE_KEY, a, b);
}

static uint64_t hash_key(const void *key)
{
    return dc_fields_hash(DC_ROLE_KEY, key);
}

static bool same_key(const void *a, const void *b)
{
    return dc_key_equal(a, b);
}

const struct dc_map_type dc_key_map = {hash_key, same_key};

struct dc_key dc_key_without(const struct dc_key *key, unsigned roles)
{
    struct dc_key rest = *key;
    dc_each_field (field, roles)
        dc_field_clear(field, &rest);
    return rest;
}

struct dc_series dc_series_of(struct dc_key key, const char *source)
{
    struct dc_series series = {
        .key = key,
        .method.source = source,
        .method.scale = 1,
        .method.filter = key.event ? dc_event_filter(key.event) : DC_FILTER_APPLIES,
        .truth = DC_TRUTH_TWIN,
    };
    for (const struct dc_field *field = dc_row_fields; field->name; field++)
        if (field->type == DC_FIELD_INDEX && !(field->roles & DC_ROLE_KEY))
            dc_field_clear(field, &series);
    return series;
}

struct dc_series *dc_dataset_find(const struct dc_dataset *dataset, const struct dc_key *key)
{
    return dc_map_get(&dataset->index, key);
}

struct dc_series *dc_dataset_find_alias(const struct dc_dataset *dataset, const struct dc_key *key)
{
    struct dc_series *series = dc_dataset_find(dataset, key);
    if (series)
        return series;
    struct dc_pool *pool = dc_pool_new();
    struct dc_key canonical = *key;
    canonical.event = dc_event_canonical(pool, key->event);
    series = dc_map_get(&dataset->aliases, &canonical);
    if (!series && canonical.event != key->event)
        series = dc_dataset_find(dataset, &canonical);
    dc_pool_free(pool);
    return series;
}

static void index_alias(struct dc_dataset *dataset, struct dc_series *series)
{
    const char *event = dc_event_canonical(dataset->pool, series->key.event);
    if (event == series->key.event)
        return;
    struct dc_key *canonical = dc_new(dataset->pool, struct dc_key, 1);
    *canonical = series->key;
    canonical->event = event;
    struct dc_map_entry *entry = dc_map_add(dataset->pool, &dataset->aliases, canonical);
    if (!entry->value)
        entry->value = series;
}

struct dc_series *dc_dataset_series(struct dc_dataset *dataset, const struct dc_key *key,
                                    const char *source)
{
    struct dc_map_entry *entry = dc_map_add(dataset->pool, &dataset->index, key);
    if (entry->value)
        return entry->value;
    struct dc_series *series = dc_new(dataset->pool, struct dc_series, 1);
    *series = dc_series_of(*key, source);
    dc_each_field (field, DC_ROLE_KEY)
        dc_field_copy(dataset->pool, field, series, key);
    entry->key = entry->value = series;
    dc_append(dataset->pool, &dataset->series, series);
    index_alias(dataset, series);
    return series;
}

static const char *difference_text(struct dc_pool *pool, const struct dc_field *field,
                                   const struct dc_series *a, const struct dc_series *b)
{
    const char *in_a = dc_field_text(pool, field, a), *in_b = dc_field_text(pool, field, b);
    return dc_format(pool, "%s is '%s' against '%s'", field->name, in_a ? in_a : "",
                     in_b ? in_b : "");
}

const char *dc_series_pool_method(struct dc_dataset *dataset, struct dc_series *series,
                                  const struct dc_series *other, unsigned refused)
{
    struct dc_pool *pool = dataset->pool;
    dc_each_field (field, refused)
        if (!(field->roles & DC_ROLE_SHOULD_MATCH) && dc_field_conflicts(field, series, other))
            return difference_text(pool, field, other, series);
    dc_each_field (field, DC_ROLE_SHOULD_MATCH)
        if (dc_field_conflicts(field, series, other))
            dc_finding_add_row(pool, &dataset->findings, DC_CODE_ENVIRONMENT_DIFFERS, &series->key,
                               dc_format(pool, "the runs were not all measured alike (%s).",
                                         difference_text(pool, field, other, series)),
                               DC_ENVIRONMENT_REMEDY);
    if (dc_same(other->method.identity.input, DC_VARIES))
        dc_finding_add_row(pool, &dataset->findings, DC_CODE_INPUT_VARIES, &series->key,
                           "--prepare makes another input for each run, so the spread is partly "
                           "the input's.",
                           "To see the count's own, make the same input each time.");
    /* What was counted together in only some of the runs was not always. */
    if (series->method.turn_group != other->method.turn_group &&
        dc_key_equal(&series->key, &other->key))
        series->method.turn_group = 0;
    /* So that a third file is checked against the second where the first did not say. */
    dc_each_field (field, DC_ROLE_IDENTITY | (refused & DC_ROLE_MATCH_IF_KNOWN))
        if (dc_field_is_none(field, series) ||
            (dc_field_varies(field, other) && !dc_field_varies(field, series)))
            dc_field_copy(pool, field, series, other);
    return NULL;
}

void dc_finding_cover_derived(struct dc_pool *pool, const struct dc_dataset *dataset,
                              struct dc_finding *finding)
{
    struct dc_map rows = {.type = &dc_key_map};
    dc_each (key, &finding->rows)
        dc_map_add(pool, &rows, *key);
    finding->rows.len = 0;
    for (size_t i = 0; i < rows.entries.len; i++) {
        const struct dc_series *series = dc_dataset_find(dataset, rows.entries.at[i].key);
        if (!series)
            continue;
        dc_finding_cover(pool, finding, &series->key);
        dc_each (part, &series->parts)
            dc_map_add(pool, &rows, &(*part)->key);
        dc_each (derived, &series->derived)
            dc_map_add(pool, &rows, &(*derived)->key);
    }
    dc_map_clear(&rows);
}

struct dc_map dc_invalid_rows(const struct dc_dataset *dataset, const struct dc_findings *findings)
{
    struct dc_map invalid = {.type = &dc_key_map};
    dc_each (finding, findings) {
        if ((*finding)->severity != DC_INVALID)
            continue;
        for (size_t i = 0; !(*finding)->rows.len && i < dataset->series.len; i++)
            dc_map_add(dataset->pool, &invalid, &dataset->series.at[i]->key)->value = *finding;
        dc_each (key, &(*finding)->rows)
            dc_map_add(dataset->pool, &invalid, *key)->value = *finding;
    }
    return invalid;
}

static char *printed_key(struct dc_pool *pool, const char *metric, const struct dc_reading *reading)
{
    return dc_format(pool, "%" PRIu32 " %u %s", reading->run, reading->position, metric);
}

void dc_dataset_note_printed(struct dc_dataset *dataset, const char *metric,
                             const struct dc_reading *reading)
{
    dc_map_add(dataset->pool, &dataset->printed, printed_key(dataset->pool, metric, reading));
}

bool dc_dataset_was_printed(const struct dc_dataset *dataset, const char *metric,
                            const struct dc_reading *reading)
{
    char *key = printed_key(dataset->pool, metric, reading);
    bool found = dc_map_find(&dataset->printed, key);
    dc_release(key);
    return found;
}

void dc_series_set_truth(struct dc_dataset *dataset, struct dc_series *series, long double truth)
{
    while (series->truths.len < series->readings.len)
        dc_append(dataset->pool, &series->truths, NAN);
    series->truths.at[series->readings.len - 1] = truth;
}

void dc_series_set_run_interval(struct dc_dataset *dataset, struct dc_series *series,
                                struct dc_run_interval interval)
{
    while (series->run_intervals.len < series->readings.len)
        dc_append(dataset->pool, &series->run_intervals, {.state = DC_RUN_INTERVAL_NONE});
    if (interval.earlier)
        interval.correlations = memcpy(dc_new(dataset->pool, float, interval.earlier),
                                       interval.correlations, interval.earlier * sizeof(float));
    series->run_intervals.at[series->readings.len - 1] = interval;
}

void dc_series_set_calls(struct dc_dataset *dataset, struct dc_series *series,
                         struct dc_calls calls)
{
    while (series->calls.len < series->readings.len)
        dc_append(dataset->pool, &series->calls, {NAN, NAN});
    series->calls.at[series->readings.len - 1] = calls;
}

struct dc_calls dc_series_calls(const struct dc_series *series, size_t reading)
{
    return reading < series->calls.len ? series->calls.at[reading] : (struct dc_calls){NAN, NAN};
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
    return dc_format(pool, "%s%s%s%s%s%s%s%s%s%s", key->event, colon, modifiers[key->privilege],
                     key->copy ? dc_format(pool, " #%u", key->copy + 1) : "",
                     key->place ? " on " : "", key->place ? key->place : "",
                     key->region ? " in " : "", key->region ? key->region : "",
                     key->thread ? " in thread " : "", key->thread ? key->thread : "");
}

static bool event_matches(struct dc_pool *pool, const struct dc_key *key, const char *pattern)
{
    const char *name;
    enum dc_privilege privilege;
    bool narrowed = dc_event_split_privilege(pool, pattern, &name, &privilege);
    return (!narrowed || privilege == key->privilege) &&
           (dc_event_same(pool, name, key->event) || fnmatch(name, key->event, 0) == 0);
}

static bool part_matches(const struct dc_key *key, const char *pattern)
{
    const char *name = key->region ? key->region : key->thread;
    return name ? dc_same(pattern, name) || fnmatch(pattern, name, 0) == 0 : !*pattern;
}

bool dc_key_matches(const struct dc_key *key, const char *pattern)
{
    struct dc_pool *pool = dc_pool_new();
    /* An imported event may have the sign in its own name. */
    const char *at = dc_starts_with(pattern, key->event) ? pattern + strlen(key->event) : pattern;
    at = strchr(at, '@');
    bool matches =
        at ? part_matches(key, at + 1) &&
                 event_matches(pool, key, dc_strndup(pool, pattern, (size_t)(at - pattern)))
           : event_matches(pool, key, pattern);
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
