#include "table/cell.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static size_t item_count(const struct dc_cell *cell)
{
    switch (cell->kind) {
    case DC_CELL_NONE:
        return 0;
    case DC_CELL_PAIRS:
        return cell->pairs->len;
    case DC_CELL_LIST:
        return cell->list->len;
    case DC_CELL_TABLE:
        return cell->table->rows.len;
    default:
        return 1;
    }
}

bool dc_cell_is_empty(const struct dc_cell *cell)
{
    return item_count(cell) == 0;
}

/* Plain numbers come first, then times ("400us" before "1ms"), then all other text. */
enum text_rank { RANK_NUMBER, RANK_TIME, RANK_WORDS };

static enum text_rank rank_text(const char *text, long double *amount)
{
    struct dc_error ignored;
    uint64_t ns = 0;
    bool promising = isdigit((unsigned char)*text) || (*text && strchr("+-.", *text));
    if (promising && dc_parse_real(text, amount))
        return RANK_NUMBER;
    bool is_time = promising && dc_parse_time(text, 0, &ns, &ignored) == 0;
    *amount = ns;
    return is_time ? RANK_TIME : RANK_WORDS;
}

static int text_order(const char *a, const char *b)
{
    if (dc_same(a, b))
        return 0;
    long double x, y;
    enum text_rank first = rank_text(a, &x), second = rank_text(b, &y);
    if (first != second)
        return ORDER(first, second);
    return x != y ? ORDER(x, y) : strverscmp(a, b);
}

static int item_order(const struct dc_cell *a, const struct dc_cell *b, size_t i)
{
    int order = 0;
    switch (a->kind) {
    case DC_CELL_TEXT:
        return text_order(a->text, b->text);
    case DC_CELL_NUMBER:
        return ORDER(a->number, b->number);
    case DC_CELL_BOOL:
        return ORDER(a->yes, b->yes);
    case DC_CELL_PAIRS:
        order = strcmp(a->pairs->at[i].name, b->pairs->at[i].name);
        return order ? order : text_order(a->pairs->at[i].value, b->pairs->at[i].value);
    case DC_CELL_LIST:
        return dc_cell_order(&a->list->at[i], &b->list->at[i]);
    default:
        order = ORDER(a->table->columns.len, b->table->columns.len);
        for (size_t j = 0; !order && j < a->table->columns.len; j++)
            order = dc_cell_order(&a->table->rows.at[i][j], &b->table->rows.at[i][j]);
        return order;
    }
}

int dc_cell_order(const struct dc_cell *a, const struct dc_cell *b)
{
    size_t first = item_count(a), second = item_count(b);
    int order = ORDER(a->kind, b->kind);
    for (size_t i = 0; !order && i < DC_MIN(first, second); i++)
        order = item_order(a, b, i);
    return order ? order : ORDER(first, second);
}

static const char *seconds_text(struct dc_pool *pool, long double seconds)
{
    long double ns = roundl(fabsl(seconds) * DC_SECOND);
    if (ns < 1 || ns > 1e18L)
        return dc_format(pool, "%ss", dc_count_text(pool, seconds));
    return dc_format(pool, "%s%s", seconds < 0 ? "-" : "", dc_time_text(pool, (uint64_t)ns));
}

bool dc_is_time_unit(const char *unit)
{
    return dc_unit_ns(unit);
}

const char *dc_amount_text(struct dc_pool *pool, long double amount, const char *unit)
{
    if (!dc_is_time_unit(unit) || !isfinite(amount))
        return dc_count_text(pool, amount);
    const char *text = seconds_text(pool, amount * dc_unit_ns(unit) / DC_SECOND);
    int digits = (int)strspn(text, "-0123456789.,");
    return dc_format(pool, "%.*s %s", digits, text, text + digits);
}

static const char *number_text(struct dc_pool *pool, long double number, enum dc_style style)
{
    switch (style) {
    case DC_STYLE_SIGNED:
        return dc_format(pool, "%s%s", number > 0 ? "+" : "", dc_count_text(pool, number));
    case DC_STYLE_SHARE:
    case DC_STYLE_SIGNED_SHARE:
        return dc_share_text(pool, (double)number, style == DC_STYLE_SIGNED_SHARE);
    case DC_STYLE_SECONDS:
        return seconds_text(pool, number);
    default:
        return dc_count_text(pool, number);
    }
}

static const char *record_text(struct dc_pool *pool, const struct dc_table *table,
                               const struct dc_cell *row)
{
    dc_pairs fields = {0};
    dc_each (column, &table->columns)
        dc_append(pool, &fields,
                  {dc_column_title(column), dc_cell_text(pool, row++, column->style)});
    return dc_format(pool, "(%s)", dc_pairs_text(pool, &fields));
}

const char *dc_cell_text(struct dc_pool *pool, const struct dc_cell *cell, enum dc_style style)
{
    if (dc_cell_is_empty(cell))
        return "-";
    dc_strings items = {0};
    switch (cell->kind) {
    case DC_CELL_TEXT:
        return cell->text;
    case DC_CELL_NUMBER:
        return number_text(pool, cell->number, style);
    case DC_CELL_BOOL:
        return cell->yes ? "yes" : "no";
    case DC_CELL_PAIRS:
        return dc_pairs_text(pool, cell->pairs);
    case DC_CELL_LIST:
        dc_each (item, cell->list)
            dc_append(pool, &items, dc_cell_text(pool, item, style));
        return dc_join(pool, &items, ", ");
    default:
        dc_each (row, &cell->table->rows)
            dc_append(pool, &items, record_text(pool, cell->table, *row));
        return dc_join(pool, &items, " ");
    }
}

char *dc_exact_text(struct dc_pool *pool, long double number)
{
    if (number == truncl(number))
        return dc_format(pool, "%.0Lf", number == 0 ? 0 : number); /* never "-0" */
    /* A double this large would lose whole digits, and could put a mean outside its range. */
    if (fabsl(number) >= 0x1p52L)
        return dc_format(pool, "%.1Lf", number);
    for (int digits = DBL_DIG;; digits++) {
        char *text = dc_format(pool, "%.*g", digits, (double)number);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == (double)number)
            return text;
        dc_release(text);
    }
}

bool dc_column_is_numeric(const struct dc_table *table, size_t column)
{
    bool some_text = false, all_amounts = true;
    dc_each (row, &table->rows) {
        const struct dc_cell *cell = &(*row)[column];
        long double amount;
        if (cell->kind == DC_CELL_NUMBER)
            return true;
        if (cell->kind == DC_CELL_TEXT) {
            some_text = true;
            all_amounts &= rank_text(cell->text, &amount) != RANK_WORDS;
        }
    }
    return table->columns.at[column].style != DC_STYLE_PLAIN || (some_text && all_amounts);
}
