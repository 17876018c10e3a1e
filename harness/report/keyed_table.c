#include "report/keyed_table.h"

#include <math.h>

void keyed_table_add_fields(struct dc_table *table, unsigned role)
{
    dc_each_field (field, role)
        if (!dc_table_column(table, field->name))
            dc_append(table->pool, &table->columns,
                      {.name = field->name,
                       .style = field->type == DC_FIELD_TIME ? DC_STYLE_SECONDS : DC_STYLE_PLAIN,
                       .flags = field->roles & DC_ROLE_KEY ? DC_COLUMN_KEY : 0});
}

struct dc_table *keyed_table_new(struct dc_pool *pool, const struct dc_column *columns,
                                 size_t count)
{
    struct dc_table *table = dc_table_new(pool, NULL, 0);
    keyed_table_add_fields(table, DC_ROLE_KEY);
    for (size_t i = 0; i < count; i++)
        dc_append(pool, &table->columns, columns[i]);
    return table;
}

static struct dc_cell cell_of(struct dc_pool *pool, const struct dc_field *field, const void *row)
{
    if (field->type == DC_FIELD_PAIRS)
        return (struct dc_cell){DC_CELL_PAIRS, .pairs = &DC_MEMBER(dc_pairs, field, row)};
    if (field->type == DC_FIELD_BOOL)
        return dc_bool_cell(DC_MEMBER(bool, field, row));
    double number = dc_field_number(field, row);
    return isnan(number) ? dc_text_cell(dc_field_text(pool, field, row)) : dc_number_cell(number);
}

void keyed_table_set_fields(struct dc_table *table, unsigned role, const void *row)
{
    dc_each_field (field, role)
        dc_table_set(table, field->name, cell_of(table->pool, field, row));
}

void keyed_table_add_row(struct dc_table *table, const struct dc_key *key)
{
    dc_table_add_row(table);
    if (key)
        keyed_table_set_fields(table, DC_ROLE_KEY, key);
}
