#include "report/perf_commands.h"

#include "report/cells.h"

#define MAX_SHOWN 4

void add_perf_commands(struct dc_pool *pool, struct dc_page *page, const series_list *rows,
                       bool every_one)
{
    static const struct dc_column columns[] = {
        {"workload", NULL, DC_STYLE_PLAIN, 0},   {"set", NULL, DC_STYLE_PLAIN, 0},
        {"parameters", NULL, DC_STYLE_PLAIN, 0}, {"mux", NULL, DC_STYLE_PLAIN, 0},
        {"counters", NULL, DC_STYLE_PLAIN, 0},   {"perf_command", NULL, DC_STYLE_PLAIN, 0},
    };
    static const struct dc_column for_people = {"command", "To count in these groups with perf",
                                                DC_STYLE_PLAIN, DC_COLUMN_COMMAND};
    struct dc_table *all = dc_table_new(pool, columns, DC_LENGTH(columns));
    struct dc_map distinct = {0};
    dc_each (row, rows) {
        const struct dc_key *key = &(*row)->key;
        if (!(*row)->method.perf_command || key->region || key->thread)
            continue;
        dc_map_add(pool, &distinct, (*row)->method.perf_command);
        dc_table_add_row(all);
        set_text(all, "workload", key->workload);
        set_text(all, "set", key->set);
        dc_table_set(all, "parameters", (struct dc_cell){DC_CELL_PAIRS, .pairs = &key->parameters});
        set_text(all, "mux", dc_mux_names[key->mux]);
        dc_table_set(all, "counters", positive_cell(key->counters));
        set_text(all, "perf_command", (*row)->method.perf_command);
    }
    if (!distinct.entries.at)
        return;
    add_extra(pool, page, "perf_command", dc_text_cell(distinct.entries.at[0].key));
    add_extra(pool, page, "perf_commands", (struct dc_cell){DC_CELL_TABLE, .table = all});

    struct dc_table *shown = dc_table_new(pool, &for_people, 1);
    dc_each (command, &distinct.entries)
        if (every_one || shown->rows.len < MAX_SHOWN)
            dc_table_add_row(shown)[0] = dc_text_cell(command->key);
    add_section(page, shown, NULL);
    if (shown->rows.len < distinct.entries.len)
        dc_finding_add(pool, &page->findings, DC_CODE_DISPLAY,
                       dc_format(pool, "Of %zu perf commands, only -v and JSON give all.",
                                 distinct.entries.len),
                       NULL);
}
