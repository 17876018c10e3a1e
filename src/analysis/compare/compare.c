#include "analysis/compare/compare.h"

#include "base/number.h"

/* Numbers the keys that it is shown. A dataset is the hash table, and `order` the number. */
static size_t number_of(struct dc_dataset *table, const struct dc_key *key)
{
    struct dc_series *entry = dc_dataset_series(table, key, DC_SOURCE_IMPORT);
    if (!entry->method.order)
        entry->method.order = (unsigned)table->series.len;
    return entry->method.order - 1;
}

static dc_strings workloads_of(struct dc_pool *pool, const struct dc_side *side)
{
    dc_strings names = {0};
    dc_each (row, &side->summary->rows)
        if (!dc_contains(&names, row->series->key.workload))
            dc_append(pool, &names, row->series->key.workload);
    return names;
}

/* "before vs after" where each side has one workload and their names differ; otherwise NULL. */
static const char *joint_workload(struct dc_pool *pool, const dc_sides *sides)
{
    dc_strings all = {0};
    dc_each (side, sides) {
        dc_strings names = workloads_of(pool, side);
        if (names.len > 1)
            return NULL;
        if (names.len)
            dc_add_once(pool, &all, "%s", names.at[0] ? names.at[0] : "unnamed");
    }
    return all.len ? dc_join(pool, &all, " vs ") : NULL;
}

static struct dc_key line_key(const struct dc_row *row, const char *workload, bool with_rotation)
{
    struct dc_key key = row->series->key;
    key.workload = workload ? workload : key.workload;
    if (!with_rotation)
        key.slice_ns = key.counters = key.slots = 0;
    return key;
}

/* The keys, less their rotation, that some side has more than once. */
static struct dc_dataset *find_ambiguous(const dc_sides *sides, const char *workload)
{
    struct dc_dataset *ambiguous = dc_dataset_new();
    dc_each (side, sides) {
        struct dc_dataset *seen = dc_dataset_new();
        dc_each (row, &side->summary->rows) {
            struct dc_key key = line_key(row, workload, false);
            number_of(dc_dataset_find(seen, &key) ? ambiguous : seen, &key);
        }
        dc_dataset_free(seen);
    }
    return ambiguous;
}

static void join_line(struct dc_compared_row *line, size_t side, const struct dc_row *row)
{
    const struct dc_key *key = &row->series->key;
    line->rows[side] = row;
    line->key.counters = line->key.counters == key->counters ? key->counters : 0;
    line->key.slots = line->key.slots == key->slots ? key->slots : 0;
    line->key.slice_ns = line->key.slice_ns == key->slice_ns ? key->slice_ns : 0;
}

static void pair_rows(struct dc_pool *pool, struct dc_comparison *comparison)
{
    const dc_sides *sides = &comparison->sides;
    const char *workload = joint_workload(pool, sides);
    struct dc_dataset *ambiguous = find_ambiguous(sides, workload), *lines = dc_dataset_new();
    for (size_t side = 0; side < sides->len; side++) {
        dc_each (row, &sides->at[side].summary->rows) {
            struct dc_key loose = line_key(row, workload, false);
            struct dc_key whole = line_key(row, workload, true);
            size_t at = number_of(lines, dc_dataset_find(ambiguous, &loose) ? &whole : &loose);
            if (at >= comparison->lines.len)
                dc_append(pool, &comparison->lines,
                          {whole, dc_new(pool, const struct dc_row *, sides->len)});
            join_line(&comparison->lines.at[at], side, row);
        }
    }
    dc_dataset_free(ambiguous);
    dc_dataset_free(lines);
}

/* Keeps the values if two that are known differ. */
static bool add_difference(struct dc_pool *pool, struct dc_comparison *comparison, const char *what,
                           dc_strings values)
{
    const char *known = NULL;
    bool differ = false;
    dc_each (value, &values) {
        differ |= *value && known && !dc_same(*value, known);
        known = *value ? *value : known;
    }
    dc_each (difference, &comparison->differences)
        if (dc_same(difference->what, what))
            return differ;
    if (differ)
        dc_append(pool, &comparison->differences, {what, values});
    return differ;
}

static void compare_machines(struct dc_pool *pool, struct dc_comparison *comparison)
{
    dc_each (side, &comparison->sides) {
        dc_each (fact, &side->summary->dataset->machine) {
            dc_strings values = {0};
            dc_each (other, &comparison->sides)
                dc_append(pool, &values,
                          dc_pairs_find(&other->summary->dataset->machine, fact->name));
            comparison->other_machine |= add_difference(pool, comparison, fact->name, values);
        }
    }
}

enum aspect { WORKLOAD, COMMAND, CONTROLS, COUNTERS, PLACES, SLICE, TRUTH, ASPECTS };
static const char *const aspect_names[ASPECTS] = {"workload", "command", "controls", "counters",
                                                  "places",   "slice",   "truth"};

static const char *aspect_of(struct dc_pool *pool, const struct dc_row *row, enum aspect aspect)
{
    const struct dc_key *key = &row->series->key;
    switch (aspect) {
    case WORKLOAD:
        return key->workload;
    case COMMAND:
        return row->series->method.command;
    case CONTROLS:
        return row->series->method.controls;
    case COUNTERS:
        return key->counters ? dc_count_text(pool, key->counters) : NULL;
    case PLACES:
        return key->slots ? dc_count_text(pool, key->slots) : NULL;
    case SLICE:
        return key->slice_ns ? dc_time_text(pool, key->slice_ns) : NULL;
    default:
        return row->error.runs ? dc_truth_names[row->error.truth] : NULL;
    }
}

static bool is_named_by_command(const struct dc_compared_row *line, size_t sides)
{
    for (size_t side = 0; side < sides; side++) {
        const struct dc_row *row = line->rows[side];
        if (row && !dc_same(row->series->method.command, row->series->key.workload))
            return false;
    }
    return true;
}

/* Line by line, since two workloads may differ from each other and yet not from side to side. */
static void compare_aspect(struct dc_pool *pool, struct dc_comparison *comparison,
                           enum aspect aspect, bool several_workloads)
{
    dc_each (line, &comparison->lines) {
        dc_strings values = {0};
        for (size_t side = 0; side < comparison->sides.len; side++)
            dc_append(pool, &values,
                      line->rows[side] ? aspect_of(pool, line->rows[side], aspect) : NULL);
        if (aspect == COMMAND && is_named_by_command(line, comparison->sides.len))
            continue;
        const char *what = aspect_names[aspect];
        if (several_workloads && line->key.workload)
            what = dc_format(pool, "%s of %s", what, line->key.workload);
        add_difference(pool, comparison, what, values);
    }
}

struct dc_comparison dc_compare(struct dc_pool *pool, dc_sides sides)
{
    struct dc_comparison comparison = {.sides = sides};
    pair_rows(pool, &comparison);
    compare_machines(pool, &comparison);
    bool several_workloads = false;
    dc_each (line, &comparison.lines)
        several_workloads |= !dc_same(line->key.workload, comparison.lines.at->key.workload);
    for (enum aspect aspect = 0; aspect < ASPECTS; aspect++)
        compare_aspect(pool, &comparison, aspect, several_workloads);
    return comparison;
}
