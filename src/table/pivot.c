/* A pivot only moves cells: it never adds, averages or drops any. */
#include <string.h>

#include "base/terms.h"
#include "table/cell.h"
#include "table/shape.h"

enum { MAX_ACROSS = 1000, MAX_CELLS = 1 << 22 };

/*
 * These describe a row's mode and are empty where it is `off`. Down the side they would put each
 * mode on a line of its own, so they go there only to keep rows apart.
 */
static const char *const details[] = {"counters", "places", "slice", NULL};

enum role {
    ROLE_NONE,
    ROLE_ACROSS,
    ROLE_SIDE,
    ROLE_VALUE,
    ROLE_SHARED, /* a key that is the same in every row */
    ROLE_DETAIL, /* a key that varies, but is not needed to tell rows apart */
};

struct pivot {
    struct dc_pool *pool;
    const struct dc_table *table;
    enum role *roles; /* by column */
    dc_indexes across, values;
    struct dc_groups tops;
};

static dc_indexes with_roles(const struct pivot *pivot, enum role one, enum role other)
{
    dc_indexes columns = {0};
    for (size_t i = 0; i < pivot->table->columns.len; i++)
        if (pivot->roles[i] == one || pivot->roles[i] == other)
            dc_append(pivot->pool, &columns, i);
    return columns;
}

static size_t count_groups(const struct pivot *pivot, dc_indexes columns)
{
    return dc_table_group(pivot->table, &columns).firsts.len;
}

/* A column of pairs is no key once its names are. */
static bool is_key(const struct dc_table *table, size_t column)
{
    const struct dc_column *at = &table->columns.at[column];
    bool was_spread = !(at->flags & DC_COLUMN_SPREAD) && column + 1 < table->columns.len &&
                      at[1].flags & DC_COLUMN_SPREAD;
    return at->flags & DC_COLUMN_KEY && !was_spread;
}

static int refuse_across(const struct pivot *pivot, const char *name, struct dc_error *error)
{
    dc_strings keys = {0};
    dc_each (column, &pivot->table->columns)
        if (column->flags & DC_COLUMN_KEY)
            dc_append(pivot->pool, &keys,
                      column->flags & DC_COLUMN_SPREAD ? column->title : column->name);
    dc_fail(error, DC_USAGE, "'%s' does not identify a row", name);
    if (!keys.len)
        return dc_remedy(error, "This table has no column to pivot by.");
    return dc_remedy(error, "Choose among %s; --columns names the values.",
                     dc_join_prose(pivot->pool, &keys, keys.len));
}

/* A swept parameter wins over the field that it sets, such as `slice`. */
static const char *prefer_parameter(const struct dc_table *table, const char *name)
{
    dc_each (column, &table->columns)
        if (column->flags & DC_COLUMN_SPREAD && dc_same(column->title, name))
            return column->name;
    return name;
}

static int choose_across(struct pivot *pivot, const dc_strings *names, struct dc_error *error)
{
    const struct dc_table *table = pivot->table;
    dc_each (name, names)
        if (dc_table_resolve(table, prefer_parameter(table, *name), &pivot->across, error))
            return -1;
    dc_each (index, &pivot->across) {
        const struct dc_column *column = &table->columns.at[*index];
        if (!(column->flags & DC_COLUMN_KEY))
            return refuse_across(pivot, column->name, error);
        pivot->roles[*index] = ROLE_ACROSS;
        if (is_key(table, *index))
            continue;
        for (size_t i = *index + 1;
             i < table->columns.len && table->columns.at[i].flags & DC_COLUMN_SPREAD; i++)
            pivot->roles[i] = ROLE_ACROSS;
    }
    return 0;
}

static void choose_side(struct pivot *pivot)
{
    const struct dc_table *table = pivot->table;
    for (size_t i = 0; i < table->columns.len; i++) {
        if (pivot->roles[i] != ROLE_NONE || !is_key(table, i))
            continue;
        bool stays = dc_table_varies(table, i, NULL) || dc_same(table->columns.at[i].name, "event");
        pivot->roles[i] = stays ? ROLE_SIDE : ROLE_SHARED;
    }
    size_t apart = count_groups(pivot, with_roles(pivot, ROLE_ACROSS, ROLE_SIDE));
    for (size_t i = 0; i < table->columns.len; i++) {
        if (pivot->roles[i] != ROLE_SIDE || dc_term_find(details, table->columns.at[i].name) < 0)
            continue;
        pivot->roles[i] = ROLE_DETAIL;
        if (count_groups(pivot, with_roles(pivot, ROLE_ACROSS, ROLE_SIDE)) < apart)
            pivot->roles[i] = ROLE_SIDE;
    }
}

static int choose_values(struct pivot *pivot, const dc_strings *names, struct dc_error *error)
{
    const struct dc_table *table = pivot->table;
    dc_indexes named = {0};
    dc_each (name, names)
        if (dc_table_resolve(table, *name, &named, error))
            return -1;
    dc_each (column, &named) {
        enum role *role = &pivot->roles[*column];
        if (*role == ROLE_SHARED)
            *role = ROLE_SIDE;
        if (*role == ROLE_NONE || *role == ROLE_DETAIL) {
            *role = ROLE_VALUE;
            dc_append(pivot->pool, &pivot->values, *column);
        }
    }
    if (pivot->values.len)
        return 0;
    if (dc_table_column(table, "mean"))
        return dc_table_resolve(table, "mean", &pivot->values, error);
    dc_fail(error, DC_USAGE, "there is nothing to put in the cells");
    return dc_remedy(error, "Name the values with --columns.");
}

/* "mux=off, slice=4ms", leaving out what is empty or says nothing. */
static const char *describe(const struct pivot *pivot, const dc_indexes *columns, size_t row)
{
    dc_pairs parts = {0};
    dc_each (index, columns) {
        const struct dc_column *column = &pivot->table->columns.at[*index];
        const struct dc_cell *cell = &pivot->table->rows.at[row][*index];
        const char *text = dc_cell_text(pivot->pool, cell, column->style);
        bool plain = (dc_same(column->name, "copy") && dc_same(text, "0")) ||
                     (dc_same(column->name, "set") && dc_same(text, "default"));
        if (!dc_cell_is_empty(cell) && !plain)
            dc_append(pivot->pool, &parts, {dc_column_title(column), text});
    }
    return dc_pairs_text(pivot->pool, &parts);
}

/* What stands above the cells of this row. `exact` is for programs. */
static const char *top_label(const struct pivot *pivot, size_t row, bool exact)
{
    dc_strings parts = {0};
    dc_each (index, &pivot->across) {
        const struct dc_cell *cell = &pivot->table->rows.at[row][*index];
        dc_append(pivot->pool, &parts,
                  exact && cell->kind == DC_CELL_NUMBER
                      ? dc_exact_text(pivot->pool, cell->number)
                      : dc_cell_text(pivot->pool, cell, pivot->table->columns.at[*index].style));
    }
    return dc_join(pivot->pool, &parts, ", ");
}

static const char *titles_of(const struct pivot *pivot, const dc_indexes *columns)
{
    dc_strings titles = {0};
    dc_each (index, columns)
        dc_append(pivot->pool, &titles, dc_column_title(&pivot->table->columns.at[*index]));
    return dc_join_prose(pivot->pool, &titles, titles.len);
}

static const char *title_of(const struct pivot *pivot)
{
    dc_indexes shared = with_roles(pivot, ROLE_SHARED, ROLE_SHARED);
    const char *common = pivot->table->rows.len ? describe(pivot, &shared, 0) : "";
    return dc_format(pivot->pool, *common ? "%s by %s (%s)" : "%s by %s%s",
                     titles_of(pivot, &pivot->values), titles_of(pivot, &pivot->across), common);
}

/* Keys that vary, but that the table no longer shows. */
static dc_strings hidden_details(const struct pivot *pivot)
{
    dc_indexes hidden = with_roles(pivot, ROLE_DETAIL, ROLE_DETAIL);
    dc_strings texts = {0};
    if (!hidden.len)
        return texts;
    if (count_groups(pivot, with_roles(pivot, ROLE_ACROSS, ROLE_DETAIL)) > pivot->tops.firsts.len) {
        dc_indexes firsts = dc_table_group(pivot->table, &hidden).firsts;
        dc_strings kinds = {0};
        dc_each (first, &firsts)
            if (*describe(pivot, &hidden, *first))
                dc_append(pivot->pool, &kinds, describe(pivot, &hidden, *first));
        if (kinds.len == 1)
            dc_add_once(pivot->pool, &texts, "Where they apply: %s.", kinds.at[0]);
        else
            dc_add_once(pivot->pool, &texts, "The cells differ in %s, which --columns can show.",
                        titles_of(pivot, &hidden));
        return texts;
    }
    dc_each (first, &pivot->tops.firsts) {
        const char *text = describe(pivot, &hidden, *first), *top = top_label(pivot, *first, false);
        /* "Under 4ms: slice=4ms" says nothing. */
        if (*text && !dc_same(strchr(text, '=') + 1, top))
            dc_add_once(pivot->pool, &texts, "Under %s: %s.", top, text);
    }
    return texts;
}

static struct dc_table *new_frame(const struct pivot *pivot, const dc_indexes *side)
{
    struct dc_pool *pool = pivot->pool;
    struct dc_table *frame = dc_table_new(pool, NULL, 0);
    frame->title = title_of(pivot);
    dc_each (index, side)
        dc_append(pool, &frame->columns, pivot->table->columns.at[*index]);
    dc_each (first, &pivot->tops.firsts) {
        const char *label = top_label(pivot, *first, false);
        dc_each (index, &pivot->values) {
            const struct dc_column *value = &pivot->table->columns.at[*index];
            const char *name =
                dc_format(pool, "%s[%s]", value->name, top_label(pivot, *first, true));
            while (dc_table_column(frame, name))
                name = dc_format(pool, "%s'", name);
            const char *title = pivot->values.len == 1
                                    ? label
                                    : dc_format(pool, "%s: %s", label, dc_column_title(value));
            dc_append(pool, &frame->columns, {name, title, value->style, DC_COLUMN_FLAT});
        }
    }
    return frame;
}

/* Rows that agree in every key still get a line each. */
static void fill(const struct pivot *pivot, const dc_indexes *side, struct dc_table *frame)
{
    const struct dc_table *table = pivot->table;
    dc_indexes keys = with_roles(pivot, ROLE_ACROSS, ROLE_SIDE);
    struct dc_groups sides = dc_table_group(table, side), twins = dc_table_group(table, &keys);
    dc_indexes *lines = dc_new(pivot->pool, dc_indexes, sides.firsts.len);
    size_t *seen = dc_new(pivot->pool, size_t, twins.firsts.len);
    for (size_t i = 0; i < table->rows.len; i++) {
        dc_indexes *own = &lines[sides.of_row[i]];
        size_t repeat = seen[twins.of_row[i]]++;
        if (repeat == own->len) {
            dc_append(pivot->pool, own, frame->rows.len);
            dc_table_add_row(frame);
        }
        struct dc_cell *cell = frame->rows.at[own->at[repeat]];
        dc_each (index, side)
            *cell++ = table->rows.at[i][*index];
        cell += pivot->tops.of_row[i] * pivot->values.len;
        dc_each (index, &pivot->values)
            *cell++ = table->rows.at[i][*index];
    }
}

struct dc_table *dc_table_pivot(const struct dc_table *table, const dc_strings *across,
                                const dc_strings *values, struct dc_findings *findings,
                                struct dc_error *error)
{
    struct pivot pivot = {.pool = table->pool, .table = table};
    pivot.roles = dc_new(table->pool, enum role, table->columns.len);
    if (choose_across(&pivot, across, error))
        return NULL;
    choose_side(&pivot);
    if (choose_values(&pivot, values, error))
        return NULL;
    pivot.tops = dc_table_group(table, &pivot.across);
    dc_indexes side = with_roles(&pivot, ROLE_SIDE, ROLE_SIDE);
    size_t width = pivot.tops.firsts.len * pivot.values.len, height = count_groups(&pivot, side);
    if (width > MAX_ACROSS || width * height > MAX_CELLS) {
        dc_fail(error, DC_USAGE, "that makes a table of %zu columns and %zu rows", width, height);
        dc_remedy(error, "Pivot by something with fewer values, or use --format csv without it.");
        return NULL;
    }
    struct dc_table *frame = new_frame(&pivot, &side);
    fill(&pivot, &side, frame);
    dc_strings hidden = hidden_details(&pivot);
    dc_each (text, &hidden)
        dc_finding_add(table->pool, findings, DC_CODE_DISPLAY, *text, NULL);
    return frame;
}
