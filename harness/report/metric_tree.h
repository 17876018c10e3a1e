/* Top-down metrics as a tree. */
#pragma once

#include "analysis/summary/summary.h"
#include "table/table.h"

bool row_is_top_down(const struct dc_row *row);

/* Puts the rows of a view in the tree's order, and indents their names. `rows` follows its rows. */
void arrange_as_tree(struct dc_table *view, const struct dc_row *const *rows);
