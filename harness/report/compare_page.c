/* What people see of a comparison: a column for each side, and each change in words. */
#include "report/compare_page.h"

#include <math.h>
#include <string.h>

#include "analysis/compare/change.h"
#include "analysis/compare/findings.h"
#include "analysis/naming.h"
#include "base/number.h"
#include "record/notes.h"
#include "report/function_tables.h"
#include "report/keyed_table.h"
#include "table/cell.h"

#define IDENTITY "?workload,?parameters,?set,label,privilege"
#define ROTATION ",mux,?counters,?places,?slice"

struct compare_section {
    const char *title, *identity;
    bool (*shows)(const struct dc_compared_row *line, size_t sides);
    /* A side's own figure, and what became of it. The latter may be NULL. */
    struct dc_cell (*figure)(struct dc_pool *pool, const struct dc_row *row);
    const char *(*change)(struct dc_pool *pool, const struct dc_row *from, const struct dc_row *to);
    enum dc_style style;
};

static const char *signed_count(struct dc_pool *pool, long double value)
{
    return dc_format(pool, "%s%s", value > 0 ? "+" : "", dc_count_text(pool, value));
}

/* In percent where the reference allows one, and otherwise in counts. */
static const char *count_change(struct dc_pool *pool, const struct dc_row *from,
                                const struct dc_row *to)
{
    struct dc_change change = dc_change_of_count(pool, from, to);
    const char *word = dc_change_names[change.kind];
    const char *difference = signed_count(pool, change.difference);
    const char *share = isfinite(change.share) ? dc_share_text(pool, change.share, true) : NULL;
    if (change.kind == DC_CHANGE_NOT_COMPARABLE)
        return dc_format(pool, "not comparable: %s", change.why);
    if (change.kind == DC_CHANGE_UNKNOWN)
        return dc_format(pool, "no claim (%s, no interval)", share ? share : difference);
    if (change.kind == DC_CHANGE_IDENTICAL)
        return word;
    if (change.exact)
        return dc_format(pool, "%s: exactly %s (%s)", word, difference, share ? share : "from 0");
    bool bounded = isfinite(change.low);
    const char *interval =
        bounded ? dc_format(pool, "%s to %s", dc_share_text(pool, change.low, true),
                            dc_share_text(pool, change.high, true))
                : dc_format(pool, "%s to %s", signed_count(pool, change.difference - change.margin),
                            signed_count(pool, change.difference + change.margin));
    if (change.kind == DC_CHANGE_UNDETECTABLE)
        return dc_format(pool, "no detectable difference (%s)", interval);
    return dc_format(pool, "%s: %s (%s)", word, bounded ? share : difference, interval);
}

static const char *points(struct dc_pool *pool, long double share)
{
    char *text = dc_share_text(pool, (double)share, true);
    text[strcspn(text, "%")] = '\0';
    return text;
}

static const char *error_change(struct dc_pool *pool, const struct dc_row *from,
                                const struct dc_row *to)
{
    struct dc_change change = dc_change_of_error(from, to);
    const char *word = dc_change_names[change.kind];
    if (change.why)
        return dc_format(pool, "no claim: %s", change.why);
    if (change.kind == DC_CHANGE_IDENTICAL)
        return word;
    const char *interval =
        dc_format(pool, "%s to %s", points(pool, change.difference - change.margin),
                  points(pool, change.difference + change.margin));
    if (change.kind == DC_CHANGE_UNDETECTABLE)
        return dc_format(pool, "no detectable difference (%s points)", interval);
    return dc_format(pool, "%s: %s points (%s)", word, points(pool, change.difference), interval);
}

static struct dc_cell mean_cell(struct dc_pool *pool, const struct dc_row *row)
{
    if (row->runs && dc_is_time_unit(row->series->method.unit))
        return dc_text_cell(dc_amount_text(pool, row->mean, row->series->method.unit));
    if (row->runs && row->series->method.unit)
        return dc_text_cell(
            dc_format(pool, "%s %s", dc_count_text(pool, row->mean), row->series->method.unit));
    return dc_number_cell(row->mean);
}

static struct dc_cell verdict_cell(struct dc_pool *pool, const struct dc_row *row)
{
    if (row->status != DC_STATUS_OK)
        return dc_text_cell(dc_status_names[row->status]);
    if (row->series->method.is_summary)
        return dc_text_cell("unknown (perf stat -r)");
    const char *cv =
        row->cv > 0 ? dc_format(pool, ", cv %s", dc_share_text(pool, row->cv, false)) : "";
    return dc_text_cell(dc_format(pool, "%s (%zu run%s%s)", dc_verdict_names[row->verdict],
                                  row->runs, dc_plural(row->runs), cv));
}

static struct dc_cell error_cell(struct dc_pool *pool, const struct dc_row *row)
{
    (void)pool;
    return dc_number_cell(row->error.runs ? row->error.mean_abs : NAN);
}

static size_t sides_with(const struct dc_compared_row *line, size_t sides)
{
    size_t count = 0;
    for (size_t side = 0; side < sides; side++)
        count += line->rows[side] != NULL;
    return count;
}

static bool is_unpaired(const struct dc_compared_row *line, size_t sides)
{
    return sides_with(line, sides) == 1;
}

static bool is_whole(const struct dc_compared_row *line, size_t sides)
{
    return !is_unpaired(line, sides) && line->key.mux == DC_MUX_OFF;
}

static bool is_multiplexed(const struct dc_compared_row *line, size_t sides)
{
    return !is_unpaired(line, sides) && line->key.mux != DC_MUX_OFF;
}

static bool is_always_zero(const struct dc_compared_row *line, size_t sides)
{
    for (size_t side = 0; side < sides; side++)
        if (!line->rows[side] || line->rows[side]->verdict != DC_VERDICT_ZERO)
            return false;
    return true;
}

static bool has_new_verdict(const struct dc_compared_row *line, size_t sides)
{
    const struct dc_row *first = NULL;
    for (size_t side = 0; side < sides && line->key.mux == DC_MUX_OFF; side++) {
        const struct dc_row *row = line->rows[side];
        if (row && first && (row->verdict != first->verdict || row->status != first->status))
            return true;
        first = first ? first : row;
    }
    return false;
}

static bool has_error(const struct dc_compared_row *line, size_t sides)
{
    for (size_t side = 0; side < sides; side++)
        if (line->rows[side] && line->rows[side]->error.runs)
            return !is_unpaired(line, sides);
    return false;
}

enum { WHOLE, MULTIPLEXED = 2 };
static const struct compare_section sections[] = {
    [WHOLE] = {"Mean counts, not multiplexed", IDENTITY, is_whole, mean_cell, count_change,
               DC_STYLE_PLAIN},
    {"Verdicts that differ", IDENTITY, has_new_verdict, verdict_cell, NULL, DC_STYLE_PLAIN},
    [MULTIPLEXED] = {"Mean estimates, multiplexed", IDENTITY ROTATION, is_multiplexed, mean_cell,
                     count_change, DC_STYLE_PLAIN},
    {"Mean error of multiplexing", IDENTITY ROTATION, has_error, error_cell, error_change,
     DC_STYLE_SHARE},
    {"Only on one side, so not compared", IDENTITY ROTATION, is_unpaired, mean_cell, NULL,
     DC_STYLE_PLAIN},
};

/* Adds the sides' columns, and gives their names for dc_table_view. */
static const char *add_side_columns(struct dc_table *table, const dc_sides *sides,
                                    const struct compare_section *section)
{
    struct dc_pool *pool = table->pool;
    dc_strings names = {0};
    for (size_t side = 0; side < sides->len; side++) {
        const char *label = sides->at[side].label;
        dc_append(pool, &names, dc_format(pool, "side%zu", side));
        dc_append(pool, &table->columns, {names.at[names.len - 1], label, section->style, 0});
        if (!side || !section->change)
            continue;
        dc_append(pool, &names, dc_format(pool, "against%zu", side));
        dc_append(pool, &table->columns,
                  {.name = names.at[names.len - 1],
                   .title = sides->len > 2 ? dc_format(pool, "change in %s", label) : "change"});
    }
    return dc_join(pool, &names, ",");
}

static const char *change_text(struct dc_pool *pool, const struct compare_section *section,
                               const struct dc_row *from, const struct dc_row *to)
{
    if (!from)
        return "not in the reference";
    const char *change = section->change(pool, from, to);
    const char *invalid =
        dc_why_invalid(pool, from, "reference", to, section->change == error_change);
    return invalid ? dc_format(pool, "%s; as measured, %s", invalid, change) : change;
}

static void start_line(struct dc_table *table, const struct dc_compared_row *line)
{
    struct dc_key bare = line->key;
    bare.privilege = DC_ALL;
    keyed_table_add_row(table, &line->key);
    set_text(table, "label", dc_key_label(table->pool, &bare));
}

static struct dc_cell figure_cell(struct dc_pool *pool, const struct compare_section *section,
                                  const struct dc_row *row)
{
    return row->runs ? section->figure(pool, row) : verdict_cell(pool, row);
}

static void add_line(struct dc_table *table, const struct dc_compared_row *line, size_t sides,
                     const struct compare_section *section)
{
    struct dc_pool *pool = table->pool;
    start_line(table, line);
    for (size_t side = 0; side < sides; side++) {
        const struct dc_row *row = line->rows[side];
        if (!row)
            continue;
        dc_table_set(table, dc_format(pool, "side%zu", side), figure_cell(pool, section, row));
        if (side && section->change)
            set_text(table, dc_format(pool, "against%zu", side),
                     change_text(pool, section, line->rows[0], row));
    }
}

/* Gives the names of the columns that it adds. */
static const char *add_sides_across(struct dc_table *table, const struct dc_comparison *comparison,
                                    const struct compare_section *section)
{
    const char *columns = add_side_columns(table, &comparison->sides, section);
    dc_each (line, &comparison->lines)
        if (section->shows(line, comparison->sides.len))
            add_line(table, line, comparison->sides.len, section);
    return columns;
}

/* The same, for commands and sweeps: their names are long, and there may be many. */
static const char *add_sides_down(struct dc_table *table, const struct dc_comparison *comparison,
                                  const struct compare_section *section)
{
    struct dc_pool *pool = table->pool;
    const dc_sides *sides = &comparison->sides;
    dc_append(pool, &table->columns, {.name = "side", .title = comparison->by});
    dc_append(pool, &table->columns,
              {"figure", section->change ? "mean" : "result", section->style, 0});
    dc_append(pool, &table->columns, {.name = "change"});
    dc_each (line, &comparison->lines) {
        bool shown = section->shows(line, sides->len) && !is_always_zero(line, sides->len);
        for (size_t side = 0; shown && side < sides->len; side++) {
            const struct dc_row *row = line->rows[side];
            if (!row)
                continue;
            start_line(table, line);
            set_text(table, "side", sides->at[side].label);
            dc_table_set(table, "figure", figure_cell(pool, section, row));
            if (section->change)
                set_text(table, "change",
                         side ? change_text(pool, section, line->rows[0], row) : "");
        }
    }
    return "side,figure,+change";
}

static struct dc_table *section_table(struct dc_pool *pool, const struct dc_comparison *comparison,
                                      const struct compare_section *section)
{
    static const struct dc_column label = {.name = "label", .title = "event"};
    struct dc_table *table = keyed_table_new(pool, &label, 1);
    table->title = section->title;
    const char *columns =
        (comparison->by ? add_sides_down : add_sides_across)(table, comparison, section);
    /* A section's rows may all be of one workload while the comparison's are not. */
    const char *identity = section->identity;
    dc_each (line, &comparison->lines)
        if (!dc_same(line->key.workload, comparison->lines.at->key.workload))
            identity = section->identity + 1;
    return dc_table_view(table, dc_format(pool, "%s,%s", identity, columns), NULL);
}

static struct dc_table *difference_table(struct dc_pool *pool,
                                         const struct dc_comparison *comparison)
{
    static const struct dc_column what = {.name = "what"};
    struct dc_table *table = dc_table_new(pool, &what, 1);
    table->title = "How the measurements differ";
    add_side_columns(table, &comparison->sides, &(struct compare_section){0});
    dc_each (difference, &comparison->differences) {
        struct dc_cell *cell = dc_table_add_row(table);
        *cell++ = dc_text_cell(difference->what);
        dc_each (value, &difference->values)
            *cell++ = dc_text_cell(*value);
    }
    return table;
}

static void add_functions(struct dc_pool *pool, const struct dc_comparison *comparison,
                          struct dc_page *page)
{
    const dc_sides *sides = &comparison->sides;
    struct dc_naming naming = {0};
    dc_each (line, &comparison->lines)
        dc_naming_add(&naming, &line->key);
    dc_each (line, &comparison->lines) {
        for (size_t side = 1; side < sides->len; side++) {
            const struct dc_row *from = line->rows[0], *to = line->rows[side];
            if (from && to && from->series->method.by_function != to->series->method.by_function)
                dc_finding_add_row(pool, &page->findings, DC_CODE_HINT, &line->key,
                                   "only one side has counts by function.",
                                   "Measure both with --by-function to see which changed.");
            struct dc_table *table =
                changed_functions(pool, from, sides->at->label, to, sides->at[side].label);
            if (!table)
                continue;
            table->title = dc_format(pool, "%s: functions that changed",
                                     dc_row_name(pool, &naming, &line->key));
            dc_append(pool, &page->sections, table);
        }
    }
}

/* JSON's "files" and "differences". */
static struct dc_table *extra_table(struct dc_pool *pool, const struct dc_comparison *comparison)
{
    static const struct dc_column top[] = {{.name = "files"}, {.name = "differences"}},
                                  of_file[] = {{.name = "file"}, {.name = "machine"}},
                                  of_difference[] = {{.name = "what"}, {.name = "values"}};
    struct dc_table *files = dc_table_new(pool, of_file, DC_LENGTH(of_file));
    dc_each (side, &comparison->sides) {
        const dc_pairs *machine = &side->summary->dataset->machine;
        dc_table_add_row(files)[0] = dc_text_cell(side->label);
        if (machine->len)
            dc_table_set(files, "machine", (struct dc_cell){DC_CELL_PAIRS, .pairs = machine});
    }
    struct dc_table *differences = dc_table_new(pool, of_difference, DC_LENGTH(of_difference));
    dc_each (difference, &comparison->differences) {
        dc_table_add_row(differences)[0] = dc_text_cell(difference->what);
        dc_table_set(differences, "values", dc_strings_cell(pool, &difference->values));
    }
    struct dc_table *extra = dc_table_new(pool, top, DC_LENGTH(top));
    struct dc_cell *cells = dc_table_add_row(extra);
    cells[0] = (struct dc_cell){DC_CELL_TABLE, .table = files};
    cells[1] = (struct dc_cell){DC_CELL_TABLE, .table = differences};
    return extra;
}

struct dc_page compare_page(struct dc_pool *pool, const struct dc_comparison *comparison)
{
    struct dc_page page = {.format = "detcount-compare",
                           .rows = compare_table(pool, comparison),
                           .findings = dc_comparison_findings(pool, comparison),
                           .extra = extra_table(pool, comparison)};
    dc_each (side, &comparison->sides) {
        if (comparison->whole && side != comparison->sides.at)
            break;
        size_t configurations = dc_count_configurations(side->summary->dataset);
        page.configurations = DC_MAX(page.configurations, configurations);
    }
    dc_add_once(pool, &page.heading, "Changes are from %s, with 95%% intervals in brackets.",
                comparison->sides.at[0].label);
    for (size_t i = 0; i < DC_LENGTH(sections); i++)
        dc_append(pool, &page.sections, section_table(pool, comparison, &sections[i]));
    add_functions(pool, comparison, &page);
    dc_append(pool, &page.sections, difference_table(pool, comparison));
    return page;
}

struct dc_table *mean_changes(struct dc_pool *pool, const struct dc_comparison *comparison,
                              bool multiplexed)
{
    return section_table(pool, comparison, &sections[multiplexed ? MULTIPLEXED : WHOLE]);
}
