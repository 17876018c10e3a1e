/* The comparison's fields, as scripts know them. */
#include "analysis/compare/change.h"
#include "report/compare_page.h"
#include "report/function_tables.h"
#include "report/keyed_table.h"

static const struct dc_column columns[] = {
    {"file", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"finding", NULL, DC_STYLE_PLAIN, 0},
    {"reason", NULL, DC_STYLE_PLAIN, 0},
    {"source", NULL, DC_STYLE_PLAIN, 0},
    {"status", NULL, DC_STYLE_PLAIN, 0},
    {"unit", NULL, DC_STYLE_PLAIN, 0},
    {"runs", NULL, DC_STYLE_PLAIN, 0},
    {"mean", NULL, DC_STYLE_PLAIN, 0},
    {"stddev", NULL, DC_STYLE_PLAIN, 0},
    {"cv", NULL, DC_STYLE_SHARE, 0},
    {"running", NULL, DC_STYLE_SHARE, 0},
    {"overcount", NULL, DC_STYLE_SIGNED, 0},
    {"verdict", NULL, DC_STYLE_PLAIN, 0},
    {"reference_verdict", "reference verdict", DC_STYLE_PLAIN, 0},
    {"exact", NULL, DC_STYLE_PLAIN, 0},
    {"pairs", NULL, DC_STYLE_PLAIN, 0},
    {"difference", NULL, DC_STYLE_SIGNED, 0},
    {"difference_low", "difference low", DC_STYLE_SIGNED, 0},
    {"difference_high", "difference high", DC_STYLE_SIGNED, 0},
    {"change", NULL, DC_STYLE_SIGNED_SHARE, 0},
    {"change_low", "change low", DC_STYLE_SIGNED_SHARE, 0},
    {"change_high", "change high", DC_STYLE_SIGNED_SHARE, 0},
    {"error.truth", "truth", DC_STYLE_PLAIN, 0},
    {"error.mean_abs", "mean error", DC_STYLE_SHARE, 0},
    {"error.max_abs", "worst", DC_STYLE_SHARE, 0},
    {"error.bias", "bias", DC_STYLE_SIGNED_SHARE, 0},
    {"error.noise_floor", "noise floor", DC_STYLE_SHARE, 0},
    {"error.finding", "error finding", DC_STYLE_PLAIN, 0},
    {"error.difference", "error difference", DC_STYLE_SIGNED_SHARE, 0},
    {"error.difference_low", "error difference low", DC_STYLE_SIGNED_SHARE, 0},
    {"error.difference_high", "error difference high", DC_STYLE_SIGNED_SHARE, 0},
    {"functions", NULL, DC_STYLE_PLAIN, 0},
};

static void set_own_figures(struct dc_table *table, const struct dc_row *row)
{
    keyed_table_set_fields(table, DC_ROLE_IN_COMPARE, row->series);
    set_text(table, "status", dc_status_names[row->status]);
    set_number(table, "runs", row->runs);
    set_number(table, "mean", row->mean);
    set_number(table, "stddev", row->stddev);
    set_number(table, "cv", row->cv);
    set_number(table, "running", row->running);
    set_number(table, "overcount", row->overcount);
    if (row->runs)
        set_text(table, "verdict", dc_verdict_names[row->verdict]);
    if (!row->error.runs)
        return;
    set_text(table, "error.truth", dc_truth_names[row->error.truth]);
    set_number(table, "error.mean_abs", row->error.mean_abs);
    set_number(table, "error.max_abs", row->error.max_abs);
    set_number(table, "error.bias", row->error.bias);
    set_number(table, "error.noise_floor", row->error.noise_floor);
}

static void set_difference(struct dc_table *table, const char *prefix,
                           const struct dc_change *change)
{
    struct dc_pool *pool = table->pool;
    set_text(table, dc_format(pool, "%sfinding", prefix), dc_change_names[change->kind]);
    set_number(table, dc_format(pool, "%sdifference", prefix), change->difference);
    set_number(table, dc_format(pool, "%sdifference_low", prefix),
               change->difference - change->margin);
    set_number(table, dc_format(pool, "%sdifference_high", prefix),
               change->difference + change->margin);
}

static void set_changes(struct dc_table *table, const struct dc_row *from, const struct dc_row *to)
{
    struct dc_change count = dc_change_of_count(table->pool, from, to);
    set_difference(table, "", &count);
    const char *invalid = dc_why_invalid(table->pool, from, "reference", to, true);
    set_text(table, "reason", count.why ? count.why : invalid);
    dc_table_set(table, "exact", dc_bool_cell(count.exact));
    dc_table_set(table, "pairs", positive_cell(count.pairs));
    set_number(table, "change", count.share);
    set_number(table, "change_low", count.low);
    set_number(table, "change_high", count.high);
    dc_table_set(table, "functions", changed_functions_cell(table->pool, from, to));
    if (from->runs)
        set_text(table, "reference_verdict", dc_verdict_names[from->verdict]);
    if (to->error.runs) {
        struct dc_change error = dc_change_of_error(from, to);
        set_difference(table, "error.", &error);
    }
}

struct dc_table *compare_table(struct dc_pool *pool, const struct dc_comparison *comparison)
{
    struct dc_table *table = keyed_table_new(pool, columns, DC_LENGTH(columns));
    keyed_table_add_fields(table, DC_ROLE_IN_COMPARE);
    dc_each (line, &comparison->lines) {
        for (size_t side = 0; side < comparison->sides.len; side++) {
            const struct dc_row *reference = line->rows[0], *row = line->rows[side];
            keyed_table_add_row(table, &line->key);
            set_text(table, "file", comparison->sides.at[side].label);
            if (row)
                set_own_figures(table, row);
            if (row && side && reference)
                set_changes(table, reference, row);
            else
                set_text(table, "finding", !row ? "missing" : side ? "no-reference" : "reference");
        }
    }
    return table;
}
