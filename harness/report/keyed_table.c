#include "report/keyed_table.h"

#include "base/number.h"

struct dc_table *keyed_table_new(struct dc_pool *pool, const struct dc_column *columns,
                                 size_t count)
{
    static const char *const keys[] = {"workload", "set",       "parameters", "event",
                                       "copy",     "privilege", "mux",        "counters",
                                       "places",   "slice",     "place"};
    struct dc_table *table = dc_table_new(pool, NULL, 0);
    for (size_t i = 0; i < DC_LENGTH(keys); i++)
        dc_append(pool, &table->columns,
                  {.name = keys[i],
                   .style = dc_same(keys[i], "slice") ? DC_STYLE_SECONDS : DC_STYLE_PLAIN,
                   .flags = DC_COLUMN_KEY});
    for (size_t i = 0; i < count; i++)
        dc_append(pool, &table->columns, columns[i]);
    return table;
}

void keyed_table_add_row(struct dc_table *table, const struct dc_key *key)
{
    dc_table_add_row(table);
    if (!key)
        return;
    set_text(table, "workload", key->workload);
    set_text(table, "set", key->set);
    dc_table_set(table, "parameters", (struct dc_cell){DC_CELL_PAIRS, .pairs = &key->parameters});
    set_text(table, "event", key->event);
    set_number(table, "copy", key->copy);
    set_text(table, "privilege", dc_privilege_names[key->privilege]);
    set_text(table, "mux", dc_mux_names[key->mux]);
    set_text(table, "place", key->place);
    if (key->counters)
        set_number(table, "counters", key->counters);
    if (key->slots)
        set_number(table, "places", key->slots);
    if (key->slice_ns)
        set_number(table, "slice", (double)key->slice_ns / DC_SECOND);
}
