#include "report/metric_tree.h"

struct metric_tree {
    struct dc_table *view;
    struct dc_cell **cells; /* its rows as they were; NULL once placed */
    const struct dc_row *const *rows;
    size_t name_column;
    struct dc_map children; /* the indexes of the rows below each key */
};

bool row_is_top_down(const struct dc_row *row)
{
    return row->series->method.metric && row->series->method.metric->is_top_down;
}

static void add_branches(struct metric_tree *tree, const dc_indexes *indexes, const char *indent)
{
    struct dc_pool *pool = tree->view->pool;
    for (size_t i = 0; indexes && i < indexes->len; i++) {
        size_t at = indexes->at[i];
        struct dc_cell *cells = tree->cells[at];
        if (!cells)
            continue;
        tree->cells[at] = NULL;
        struct dc_cell *name = &cells[tree->name_column];
        name->text = dc_format(pool, "%s%s", indent, name->text);
        dc_append(pool, &tree->view->rows, cells);
        add_branches(tree, dc_map_get(&tree->children, &tree->rows[at]->series->key),
                     dc_format(pool, "%s. ", indent));
    }
}

void arrange_as_tree(struct dc_table *view, const struct dc_row *const *rows)
{
    struct dc_pool *pool = view->pool;
    struct metric_tree tree = {view, view->rows.at, rows,
                               (size_t)(dc_table_column(view, "event_text") - view->columns.at),
                               .children.type = &dc_key_map};
    struct dc_map shown = {.type = &dc_key_map};
    dc_indexes all = {0};
    for (size_t i = 0; i < view->rows.len; i++) {
        struct dc_key *parent = dc_new(pool, struct dc_key, 1);
        *parent = rows[i]->series->key;
        parent->event = rows[i]->series->method.parent;
        struct dc_map_entry *entry = dc_map_add(pool, &tree.children, parent);
        entry->value = entry->value ? entry->value : dc_new(pool, dc_indexes, 1);
        dc_append(pool, (dc_indexes *)entry->value, i);
        dc_map_add(pool, &shown, &rows[i]->series->key);
        dc_append(pool, &all, i);
    }
    view->rows.at = NULL;
    view->rows.len = view->rows.cap = 0;
    view->source = NULL;
    dc_each (family, &tree.children.entries) {
        const struct dc_key *parent = family->key;
        if (parent->event && dc_map_find(&shown, parent))
            continue;
        /* A parent that was not asked for has only its name. */
        struct dc_cell *heading = parent->event ? dc_table_add_row(view) : NULL;
        for (size_t i = 0; heading && i < view->columns.len; i++)
            heading[i] = dc_text_cell(i == tree.name_column ? dc_key_label(pool, parent) : "");
        add_branches(&tree, family->value, heading ? ". " : "");
    }
    add_branches(&tree, &all, ""); /* those whose parents make a cycle */
}
