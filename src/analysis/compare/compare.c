#include "analysis/compare/compare.h"

#include "event/event.h"

/* "before vs after" where each side has one workload and their names differ; otherwise NULL. */
static const char *joint_workload(struct dc_pool *pool, const dc_sides *sides)
{
    dc_strings names = {0};
    dc_each (side, sides) {
        const char *name = NULL;
        dc_each (row, &side->summary->rows) {
            const char *own = row->series->key.workload ? row->series->key.workload : "unnamed";
            if (name && !dc_same(name, own))
                return NULL;
            name = own;
        }
        if (name)
            dc_add_once(pool, &names, "%s", name);
    }
    return names.len ? dc_join(pool, &names, " vs ") : NULL;
}

/* What the keys of a line need not share. */
struct row_pairing {
    const char *workload;  /* a name to stand for all, or NULL */
    const char *parameter; /* or NULL */
};

static dc_pairs without_parameter(struct dc_pool *pool, const dc_pairs *parameters,
                                  const char *name)
{
    dc_pairs rest = {0};
    dc_each (parameter, parameters)
        if (!dc_same(parameter->name, name))
            dc_append(pool, &rest, *parameter);
    return rest;
}

static struct dc_key *line_key(struct dc_pool *pool, const struct dc_row *row,
                               struct row_pairing pairing, unsigned ignored)
{
    struct dc_key *key = dc_new(pool, struct dc_key, 1);
    *key = dc_key_without(&row->series->key, ignored);
    key->workload = pairing.workload ? pairing.workload : key->workload;
    if (pairing.parameter)
        key->parameters = without_parameter(pool, &key->parameters, pairing.parameter);
    key->event = ignored ? dc_event_canonical(pool, key->event) : key->event;
    return key;
}

/* The keys, less their rotation and their choice of alias, that some side has more than once. */
static struct dc_map find_ambiguous(struct dc_pool *pool, const dc_sides *sides,
                                    struct row_pairing pairing)
{
    struct dc_map ambiguous = {.type = &dc_key_map}, seen = {.type = &dc_key_map};
    dc_each (side, sides) {
        dc_each (row, &side->summary->rows) {
            const struct dc_key *key = line_key(pool, row, pairing, DC_ROLE_ROTATION);
            dc_map_add(pool, dc_map_find(&seen, key) ? &ambiguous : &seen, key);
        }
        dc_map_clear(&seen);
    }
    return ambiguous;
}

static void join_line(struct dc_compared_row *line, size_t side, const struct dc_row *row)
{
    line->rows[side] = row;
    dc_each_field (field, DC_ROLE_ROTATION)
        if (!dc_field_equal(field, &line->key, row->series))
            dc_field_clear(field, &line->key);
}

static void pair_rows(struct dc_pool *pool, struct dc_comparison *comparison)
{
    const dc_sides *sides = &comparison->sides;
    const struct row_pairing pairing = {joint_workload(pool, sides),
                                        dc_same(comparison->by, DC_BY_WORKLOAD) ? NULL
                                                                                : comparison->by};
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map ambiguous = find_ambiguous(scratch, sides, pairing);
    struct dc_map lines = {.type = &dc_key_map};
    for (size_t side = 0; side < sides->len; side++) {
        dc_each (row, &sides->at[side].summary->rows) {
            const struct dc_key *loose = line_key(scratch, row, pairing, DC_ROLE_ROTATION);
            const struct dc_key *whole = line_key(scratch, row, pairing, 0);
            size_t at =
                dc_map_number(scratch, &lines, dc_map_find(&ambiguous, loose) ? whole : loose);
            if (at >= comparison->lines.len)
                dc_append(pool, &comparison->lines,
                          {*line_key(pool, row, pairing, 0),
                           dc_new(pool, const struct dc_row *, sides->len)});
            join_line(&comparison->lines.at[at], side, row);
        }
    }
    dc_pool_free(scratch);
}

struct difference_search {
    struct dc_pool *pool;
    struct dc_comparison *comparison;
    struct dc_map listed; /* by `what` */
    bool several_workloads;
};

/* Whether two of them are known and differ. */
static bool values_differ(const dc_strings *values)
{
    const char *known = NULL;
    dc_each (value, values) {
        if (*value && known && !dc_same(*value, known))
            return true;
        known = *value ? *value : known;
    }
    return false;
}

/* Lists it, once, if its values differ. */
static bool add_difference(struct difference_search *search, struct dc_difference difference)
{
    bool differ = values_differ(&difference.values);
    if (differ && dc_map_number(search->pool, &search->listed, difference.what) ==
                      search->comparison->differences.len)
        dc_append(search->pool, &search->comparison->differences, difference);
    return differ;
}

static void compare_machines(struct difference_search *search)
{
    struct dc_comparison *comparison = search->comparison;
    dc_each (side, &comparison->sides) {
        dc_each (fact, &side->summary->dataset->machine) {
            struct dc_difference difference = {.name = fact->name, .what = fact->name};
            dc_each (other, &comparison->sides)
                dc_append(search->pool, &difference.values,
                          dc_pairs_find(&other->summary->dataset->machine, fact->name));
            comparison->other_machine |= add_difference(search, difference);
        }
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

/* Such as an input's name, where its contents are known on every side. */
static bool is_superseded(const struct dc_field *field, const struct dc_compared_row *line,
                          size_t sides)
{
    bool superseded = field && field->roles & DC_ROLE_STAND_IN;
    for (size_t side = 0; side < sides && superseded; side++)
        superseded = !line->rows[side] || !dc_field_is_none(field + 1, line->rows[side]->series);
    return superseded;
}

/* With no field, where the row's truth came from. */
static const char *value_of(struct dc_pool *pool, const struct dc_field *field,
                            const struct dc_row *row)
{
    if (field && field->roles & DC_ROLE_ESSENTIAL && dc_field_is_none(field, row->series))
        return "none";
    if (field)
        return dc_field_text(pool, field, row->series);
    return row->error.runs ? dc_truth_names[row->error.truth] : NULL;
}

/* Line by line, since two workloads may differ from each other and yet not from side to side. */
static void compare_field(struct difference_search *search, const struct dc_field *field)
{
    struct dc_pool *pool = search->pool;
    const char *name = field ? field->name : "truth";
    size_t sides = search->comparison->sides.len;
    dc_each (line, &search->comparison->lines) {
        if ((dc_same(name, "command") && is_named_by_command(line, sides)) ||
            is_superseded(field, line, sides))
            continue;
        struct dc_difference difference = {.name = name, .what = name};
        for (size_t side = 0; side < sides; side++)
            dc_append(pool, &difference.values,
                      line->rows[side] ? value_of(pool, field, line->rows[side]) : NULL);
        if (!values_differ(&difference.values)) {
            dc_release(difference.values.at);
            continue;
        }
        if (search->several_workloads && line->key.workload)
            difference.what = dc_format(pool, "%s of %s", name, line->key.workload);
        add_difference(search, difference);
    }
}

/* The parts of one summary are meant to be different programs. */
static bool names_the_program(const struct dc_field *field)
{
    return dc_same(field->name, "workload") || dc_same(field->name, "command") ||
           dc_same(field->name, "executable_digest") ||
           dc_same(field->name, "interpreter_digest") || dc_same(field->name, "libc");
}

void dc_comparison_fill(struct dc_pool *pool, struct dc_comparison *comparison)
{
    pair_rows(pool, comparison);
    struct difference_search search = {.pool = pool, .comparison = comparison};
    dc_each (line, &comparison->lines)
        search.several_workloads |=
            !dc_same(line->key.workload, comparison->lines.at->key.workload);
    if (!comparison->whole)
        compare_machines(&search);
    dc_each_field (field, DC_ROLE_COMPARED)
        if (!comparison->whole || !names_the_program(field))
            compare_field(&search, field);
    dc_each_field (field, DC_ROLE_ROTATION)
        compare_field(&search, field);
    compare_field(&search, NULL);
}

struct dc_comparison dc_compare(struct dc_pool *pool, dc_sides sides)
{
    struct dc_comparison comparison = {.sides = sides};
    dc_comparison_fill(pool, &comparison);
    return comparison;
}
