/* From the names that users type to columns. */
#include <string.h>

#include "table/shape.h"

static dc_strings pair_names(const struct dc_table *table, size_t column)
{
    dc_strings names = {0};
    dc_each (row, &table->rows) {
        if ((*row)[column].kind != DC_CELL_PAIRS)
            continue;
        dc_each (pair, (*row)[column].pairs)
            if (!dc_contains(&names, pair->name))
                dc_append(table->pool, &names, pair->name);
    }
    return names;
}

struct dc_table *dc_table_spread(const struct dc_table *table)
{
    struct dc_pool *pool = table->pool;
    dc_indexes origins = {0};
    dc_strings parts = {0}; /* follows `origins`; NULL for a column as it was */
    for (size_t i = 0; i < table->columns.len; i++) {
        dc_strings names = pair_names(table, i);
        for (size_t j = 0; j <= names.len; j++) {
            dc_append(pool, &origins, i);
            dc_append(pool, &parts, j ? names.at[j - 1] : NULL);
        }
    }
    if (origins.len == table->columns.len) {
        struct dc_table *same = dc_new(pool, struct dc_table, 1);
        *same = *table;
        return same;
    }
    struct dc_table *spread = dc_table_pick(table, &origins, NULL);
    for (size_t i = 0; i < parts.len; i++) {
        if (!parts.at[i])
            continue;
        struct dc_column *column = &spread->columns.at[i];
        column->name = dc_format(pool, "%s.%s", column->name, parts.at[i]);
        column->title = parts.at[i];
        column->flags |= DC_COLUMN_FLAT | DC_COLUMN_SPREAD;
        dc_each (row, &spread->rows) {
            struct dc_cell *cell = &(*row)[i];
            if (cell->kind == DC_CELL_PAIRS)
                *cell = dc_text_cell(dc_pairs_find(cell->pairs, parts.at[i]));
        }
    }
    return spread;
}

static const char *last_part(const struct dc_column *column)
{
    const char *dot = strrchr(column->name, '.');
    return dot ? dot + 1 : column->name;
}

/* The ways in which a name can mean a column. The first way that any column fits is taken. */
enum match { MATCH_WHOLE, MATCH_PAIR_NAME, MATCH_FIRST_PART, MATCH_LAST_PART, MATCH_NONE };

static enum match match(const struct dc_column *column, const char *name)
{
    if (dc_same(column->name, name))
        return MATCH_WHOLE;
    if (column->flags & DC_COLUMN_SPREAD)
        return dc_same(column->title, name) ? MATCH_PAIR_NAME : MATCH_NONE;
    if (dc_starts_with(column->name, name) && column->name[strlen(name)] == '.')
        return MATCH_FIRST_PART;
    return dc_same(last_part(column), name) ? MATCH_LAST_PART : MATCH_NONE;
}

static int refuse_name(const struct dc_table *table, const char *name, struct dc_error *error)
{
    struct dc_nearest nearest = {.word = name};
    const char *meant = NULL;
    dc_strings names = {0};
    dc_each (column, &table->columns) {
        const char *spellings[] = {column->name, last_part(column), dc_column_title(column)};
        for (size_t i = 0; i < DC_LENGTH(spellings); i++)
            if (dc_nearest_offer(&nearest, spellings[i]))
                meant = column->flags & DC_COLUMN_SPREAD ? column->title : column->name;
        dc_add_once(table->pool, &names, "%.*s",
                    (int)strcspn(column->name, column->flags & DC_COLUMN_SPREAD ? "" : "."),
                    column->name);
    }
    dc_fail(error, DC_USAGE, "unknown column '%s'", name);
    if (meant && *name)
        return dc_remedy(error, "Did you mean '%s'?", meant);
    return dc_remedy(error, "The columns are %s.", dc_join_prose(table->pool, &names, 40));
}

static bool holds(const dc_indexes *indexes, size_t wanted)
{
    dc_each (index, indexes)
        if (*index == wanted)
            return true;
    return false;
}

int dc_table_resolve(const struct dc_table *table, const char *name, dc_indexes *columns,
                     struct dc_error *error)
{
    enum match best = MATCH_NONE;
    dc_each (column, &table->columns)
        best = DC_MIN(best, match(column, name));
    if (best == MATCH_NONE)
        return refuse_name(table, name, error);
    dc_strings found = {0};
    for (size_t i = 0; i < table->columns.len; i++) {
        if (match(&table->columns.at[i], name) != best)
            continue;
        dc_append(table->pool, &found, table->columns.at[i].name);
        if (!holds(columns, i))
            dc_append(table->pool, columns, i);
    }
    if (found.len == 1 || best == MATCH_FIRST_PART)
        return 0;
    dc_fail(error, DC_USAGE, "'%s' could mean several columns", name);
    return dc_remedy(error, "Choose among %s.", dc_join_prose(table->pool, &found, found.len));
}

struct dc_table *dc_table_select(const struct dc_table *table, const dc_strings *names,
                                 struct dc_error *error)
{
    dc_indexes columns = {0};
    dc_each (name, names)
        if (dc_table_resolve(table, *name, &columns, error))
            return NULL;
    struct dc_table *selected = dc_table_pick(table, &columns, NULL);
    dc_each (column, &selected->columns) {
        column->flags &= ~(unsigned)DC_COLUMN_PEOPLE; /* whoever names it wants it */
        if (column->flags & DC_COLUMN_SPREAD && !dc_contains(names, column->name))
            column->name = column->title;
    }
    return selected;
}
