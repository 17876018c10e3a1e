#include "report/gate_functions.h"

#include <stdlib.h>

#include "report/function_tables.h"
#include "table/render.h"

enum { LOG_WIDTH = 120 };

static bool has_failed(const struct dc_gate_result *result)
{
    return result->outcome == DC_FAILED && result->row;
}

struct dc_table *gate_functions(struct dc_pool *pool, const struct dc_gate_result *result)
{
    if (!has_failed(result))
        return NULL;
    bool is_change = dc_gate_is_on_change(result->gate->kind);
    struct dc_table *table =
        is_change ? changed_functions(pool, result->baseline, "baseline", result->row, "now")
                  : varying_functions(pool, &result->row->series->functions);
    if (table)
        table->title = dc_format(pool, "%s: functions that %s", result->subject,
                                 is_change ? "changed" : "vary");
    return table;
}

struct dc_cell gate_functions_cell(struct dc_pool *pool, const struct dc_gate_result *result)
{
    if (!has_failed(result))
        return dc_text_cell(NULL);
    return dc_gate_is_on_change(result->gate->kind)
               ? changed_functions_cell(pool, result->baseline, result->row)
               : varying_functions_cell(pool, &result->row->series->functions);
}

const char *gate_functions_text(struct dc_pool *pool, const struct dc_gate_result *result)
{
    struct dc_page page = {0};
    struct dc_table *table = gate_functions(pool, result);
    if (!table)
        return "";
    dc_append(pool, &page.sections, table);
    char *printed;
    size_t length;
    FILE *memory = open_memstream(&printed, &length);
    if (!memory)
        dc_out_of_memory();
    dc_render_text(&(struct dc_canvas){.file = memory, .pool = pool, .width = LOG_WIDTH}, &page);
    if (fclose(memory))
        dc_out_of_memory();
    const char *text = dc_strdup(pool, printed);
    free(printed);
    return text;
}
