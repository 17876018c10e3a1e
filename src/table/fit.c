#include "table/fit.h"

#include <string.h>

#include "table/cell.h"
#include "table/escape.h"
#include "table/shorten.h"
#include "table/wrap.h"

/* Titles, texts and words up to these widths stay whole while there is another way. */
enum { SHORT_TITLE = 14, SHORT_TEXT = 24, LONGEST_WORD = 40 };
enum { NARROWEST_SYMBOL = 32, NARROWEST_TEXT = 8 };

struct measured_column {
    const struct dc_column *source;
    const char **texts; /* the title, then each row's */
    bool right;
    size_t whole;   /* its width with nothing wrapped */
    size_t narrow;  /* the least at which it reads well */
    size_t minimum; /* the least at all */
    size_t width;
};
typedef DC_ARRAY(struct measured_column *) column_list;

static size_t longest_word(const char *text)
{
    size_t longest = 0;
    while (*text) {
        size_t length = strcspn(text, " ");
        longest = DC_MAX(longest, length);
        text += length + strspn(text + length, " ");
    }
    return DC_MIN(longest, LONGEST_WORD);
}

static void measure_text(struct measured_column *column, size_t line)
{
    size_t whole = dc_text_width(column->texts[line]), word = longest_word(column->texts[line]);
    size_t minimum = NARROWEST_TEXT, narrow = DC_MAX(word, SHORT_TEXT);
    if (!line)
        narrow = whole <= SHORT_TITLE ? whole : DC_MAX(word, NARROWEST_TEXT);
    if (line && column->right)
        narrow = minimum = whole;
    else if (column->source->flags & DC_COLUMN_SYMBOL)
        narrow = minimum = NARROWEST_SYMBOL;
    column->whole = DC_MAX(column->whole, whole);
    column->narrow = DC_MAX(column->narrow, DC_MIN(narrow, whole));
    column->minimum = DC_MAX(column->minimum, DC_MIN(minimum, whole));
}

static struct measured_column *measure(struct dc_pool *pool, const struct dc_table *table,
                                       size_t index)
{
    const struct dc_column *source = &table->columns.at[index];
    struct measured_column *column = dc_new(pool, struct measured_column, 1);
    *column = (struct measured_column){.source = source,
                                       .texts = dc_new(pool, const char *, table->rows.len + 1),
                                       .right = dc_column_is_numeric(table, index)};
    for (size_t line = 0; line <= table->rows.len; line++) {
        column->texts[line] = dc_visible(
            pool, line ? dc_cell_text(pool, &table->rows.at[line - 1][index], source->style)
                       : dc_column_title(source));
        measure_text(column, line);
    }
    return column;
}

static size_t narrow_width(const column_list *columns)
{
    size_t width = 0;
    dc_each (column, columns)
        width += (*column)->narrow + (column == columns->at ? 0 : DC_COLUMN_GAP);
    return width;
}

static dc_strings leave_out_optional(struct dc_pool *pool, column_list *columns, size_t width)
{
    dc_strings titles = {0};
    for (size_t i = columns->len; i-- > 0;) {
        if (!(columns->at[i]->source->flags & DC_COLUMN_OPTIONAL) || narrow_width(columns) <= width)
            continue;
        dc_append(pool, &titles, columns->at[i]->texts[0]);
        columns->len--;
        for (size_t j = i; j < columns->len; j++)
            columns->at[j] = columns->at[j + 1];
    }
    return titles;
}

/* The widest of those that can give up some room. */
static struct measured_column *widest(const column_list *columns, bool to_minimum)
{
    struct measured_column *found = NULL;
    dc_each (column, columns)
        if ((*column)->width > (to_minimum ? (*column)->minimum : (*column)->narrow) &&
            (!found || (*column)->width >= found->width))
            found = *column;
    return found;
}

static void share_width(const column_list *columns, size_t width)
{
    size_t used = 0;
    dc_each (column, columns) {
        (*column)->width = DC_MIN((*column)->whole, DC_MAX(width, (*column)->narrow));
        used += (*column)->width + (column == columns->at ? 0 : DC_COLUMN_GAP);
    }
    for (; used > width; used--) {
        struct measured_column *column = widest(columns, false);
        if (!column && !(column = widest(columns, true)))
            return;
        column->width--;
    }
}

static dc_strings wrap_cell(struct dc_pool *pool, const struct measured_column *column, size_t line)
{
    const char *text = column->texts[line];
    if (line && column->source->flags & DC_COLUMN_COMMAND)
        return dc_wrap_command(pool, text, column->width);
    if (line && column->source->flags & DC_COLUMN_SYMBOL)
        text = dc_shorten(pool, text, column->width);
    return dc_wrap(pool, text, column->width);
}

static void put(struct dc_pool *pool, struct dc_block *block, size_t line, size_t column,
                const char *text)
{
    if (line == block->lines.len) {
        dc_append(pool, &block->lines, dc_new(pool, const char *, block->columns.len));
        for (size_t i = 0; i < block->columns.len; i++)
            block->lines.at[line][i] = "";
    }
    block->lines.at[line][column] = text;
    size_t width = dc_text_width(text);
    block->columns.at[column].width = DC_MAX(block->columns.at[column].width, width);
}

static struct dc_block block_of(struct dc_pool *pool, const column_list *columns, size_t rows,
                                size_t width)
{
    struct dc_block block = {0};
    share_width(columns, width);
    dc_each (column, columns)
        dc_append(pool, &block.columns, {.right = (*column)->right});
    for (size_t row = 0; row <= rows; row++) {
        size_t first = block.lines.len;
        for (size_t i = 0; i < columns->len; i++) {
            const struct measured_column *column = columns->at[i];
            if (column->width == column->whole) {
                put(pool, &block, first, i, column->texts[row]);
                continue;
            }
            dc_strings pieces = wrap_cell(pool, column, row);
            for (size_t j = 0; j < pieces.len; j++)
                put(pool, &block, first + j, i, pieces.at[j]);
        }
        if (!row)
            block.title_lines = block.lines.len;
    }
    return block;
}

/* The first, and the keys and event after it, while they leave room for others. */
static column_list naming_columns(struct dc_pool *pool, const column_list *columns, size_t width)
{
    column_list names = {0};
    dc_each (column, columns) {
        bool is_key =
            (*column)->source->flags & DC_COLUMN_KEY || dc_same((*column)->texts[0], "event");
        if (names.len && (!is_key || narrow_width(&names) + (*column)->narrow > width * 3 / 4))
            break;
        dc_append(pool, &names, *column);
    }
    return names;
}

struct dc_fitted dc_table_fit(struct dc_pool *pool, const struct dc_table *table, size_t width)
{
    column_list columns = {0};
    for (size_t i = 0; i < table->columns.len; i++)
        dc_append(pool, &columns, measure(pool, table, i));
    struct dc_fitted fitted = {.left_out = leave_out_optional(pool, &columns, width)};
    column_list part = naming_columns(pool, &columns, width);
    size_t names = part.len, used = narrow_width(&part);
    for (size_t i = names; i < columns.len; i++) {
        if (part.len > names && used + DC_COLUMN_GAP + columns.at[i]->narrow > width) {
            dc_append(pool, &fitted.blocks, block_of(pool, &part, table->rows.len, width));
            part.len = names;
            used = narrow_width(&part);
        }
        dc_append(pool, &part, columns.at[i]);
        used += DC_COLUMN_GAP + columns.at[i]->narrow;
    }
    dc_append(pool, &fitted.blocks, block_of(pool, &part, table->rows.len, width));
    return fitted;
}
