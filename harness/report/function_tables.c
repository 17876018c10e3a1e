#include "report/function_tables.h"

#include "base/number.h"
#include "report/cells.h"

enum { SHOWN = 10 };

#define NAMES                                                                                      \
    {"function", NULL, DC_STYLE_PLAIN, DC_COLUMN_SYMBOL},                                          \
    {                                                                                              \
        .name = "object"                                                                           \
    }

static const struct dc_column figure_columns[] = {
    NAMES,
    {.name = "mean"},
    {.name = "min"},
    {.name = "max"},
    {.name = "range"},
    {.name = "stddev"},
    {"share", NULL, DC_STYLE_SHARE, 0},
};

static const struct dc_column change_columns[] = {
    NAMES,
    {.name = "from"},
    {.name = "to"},
    {"difference", NULL, DC_STYLE_SIGNED, 0},
    {"share", "of the total", DC_STYLE_SIGNED_SHARE, 0},
    {"interval", "95% interval", DC_STYLE_PLAIN, 0},
};

static bool is_split(const struct dc_row *row)
{
    return row && row->series->functions.runs;
}

static struct dc_cell table_cell(const struct dc_table *table, const char *columns)
{
    return (struct dc_cell){DC_CELL_TABLE, .table = dc_table_view(table, columns, NULL)};
}

/* One more is shown in place of a line about it. */
static size_t how_many_shown(size_t count)
{
    return count > SHOWN + 1 ? SHOWN : count;
}

static void add_function(struct dc_table *table, struct dc_function function)
{
    dc_table_add_row(table);
    set_text(table, "function", function.name);
    set_text(table, "object", function.object);
}

static void add_others(struct dc_table *table, size_t count)
{
    add_function(table, (struct dc_function){dc_format(table->pool, "(%zu others)", count), NULL});
}

static struct dc_table *figure_table(struct dc_pool *pool, const dc_function_list *list,
                                     size_t shown, long double total)
{
    struct dc_table *table = dc_table_new(pool, figure_columns, DC_LENGTH(figure_columns));
    long double rest = 0;
    dc_each (figures, list) {
        if (table->rows.len == shown) {
            rest += figures->mean;
            continue;
        }
        add_function(table, figures->function);
        set_number(table, "mean", figures->mean);
        set_number(table, "min", figures->min);
        set_number(table, "max", figures->max);
        set_number(table, "range", figures->max - figures->min);
        set_number(table, "stddev", figures->stddev);
        set_number(table, "share", figures->mean / total);
    }
    if (shown < list->len) {
        add_others(table, list->len - shown);
        set_number(table, "mean", rest);
        set_number(table, "share", rest / total);
    }
    return table;
}

struct dc_cell functions_cell(struct dc_pool *pool, const struct dc_row *row)
{
    if (!is_split(row))
        return dc_text_cell(NULL);
    dc_function_list list = dc_functions_by_size(pool, &row->series->functions);
    return table_cell(figure_table(pool, &list, list.len, NAN), "function,object,mean,min,max");
}

struct dc_table *top_functions(struct dc_pool *pool, const struct dc_row *row)
{
    if (!is_split(row) || !row->series->functions.sums.entries.len)
        return NULL;
    dc_function_list list = dc_functions_by_size(pool, &row->series->functions);
    return dc_table_view(figure_table(pool, &list, how_many_shown(list.len), row->mean),
                         row->min == row->max ? "function,object,mean,share"
                                              : "function,object,mean,share,range",
                         NULL);
}

struct dc_cell varying_functions_cell(struct dc_pool *pool,
                                      const struct dc_function_profile *profile)
{
    if (profile->runs < 2)
        return dc_text_cell(NULL);
    dc_function_list list = dc_functions_by_spread(pool, profile);
    return table_cell(figure_table(pool, &list, list.len, NAN),
                      "function,object,mean,min,max,range,stddev");
}

struct dc_table *varying_functions(struct dc_pool *pool, const struct dc_function_profile *profile)
{
    dc_function_list list = dc_functions_by_spread(pool, profile);
    if (!list.len)
        return NULL;
    return dc_table_view(figure_table(pool, &list, how_many_shown(list.len), NAN),
                         "function,object,mean,range,stddev", NULL);
}

static void set_change(struct dc_table *table, const struct dc_function_change *change,
                       long double total)
{
    set_number(table, "from", change->from);
    set_number(table, "to", change->to);
    set_number(table, "difference", change->difference);
    set_number(table, "share", total > 0 ? change->difference / total : NAN);
    if (change->margin > 0)
        set_text(table, "interval",
                 dc_format(table->pool, "+/- %s", dc_count_text(table->pool, change->margin)));
}

static struct dc_table *change_table(struct dc_pool *pool, const struct dc_row *from,
                                     const struct dc_row *to, bool in_full)
{
    struct dc_table *table = dc_table_new(pool, change_columns, DC_LENGTH(change_columns));
    dc_function_changes changes =
        dc_compare_functions(pool, &from->series->functions, &to->series->functions);
    size_t shown = in_full ? changes.len : how_many_shown(changes.len);
    struct dc_function_change rest = {0};
    dc_each (change, &changes) {
        if (table->rows.len < shown) {
            add_function(table, change->function);
            set_change(table, change, from->mean);
        } else {
            rest.from += change->from;
            rest.to += change->to;
            rest.difference += change->difference;
        }
    }
    if (shown < changes.len) {
        add_others(table, changes.len - shown);
        set_change(table, &rest, from->mean);
    }
    return table;
}

struct dc_cell changed_functions_cell(struct dc_pool *pool, const struct dc_row *from,
                                      const struct dc_row *to)
{
    if (!is_split(from) || !is_split(to))
        return dc_text_cell(NULL);
    return table_cell(change_table(pool, from, to, true), "function,object,difference");
}

struct dc_table *changed_functions(struct dc_pool *pool, const struct dc_row *from,
                                   const char *from_label, const struct dc_row *to,
                                   const char *to_label)
{
    if (!is_split(from) || !is_split(to))
        return NULL;
    struct dc_table *view =
        dc_table_view(change_table(pool, from, to, false),
                      "function,object,from,to,difference,share,+interval", NULL);
    view->columns.at[2].title = from_label;
    view->columns.at[3].title = to_label;
    return view->rows.len ? view : NULL;
}
