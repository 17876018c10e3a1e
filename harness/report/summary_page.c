/* What people see of a summary: for each workload, determinism and then each multiplexing mode. */
#include "report/summary_page.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/naming.h"
#include "plan/rotation.h"
#include "record/notes.h"
#include "report/function_tables.h"
#include "report/metric_tree.h"
#include "report/perf_commands.h"
#include "report/summary_answer.h"

#define IDENTITY "?parameters,?set,+region,+thread,event_text"

/* Optional columns go from the right where there is no room. */
static const char off_columns[] =
    IDENTITY ",finding,?tally,+mean_text,+cv,+overcount,+calls,+overhead_text,~values";
static const char rotated_columns[] =
    IDENTITY ",?counters,?places,?slowdown_asked,?fixed_slice,+remark,?tally,~running,~mean_text,+"
             "overcount,~bar,"
             "+error.mean_abs,~error.max_abs,+error.bias,~bias_interval,+disturbed,"
             "~error.covered,+error.truth,~calls,~overhead_text";

static const struct dc_column interval_columns[] = {
    {"event", NULL, DC_STYLE_PLAIN, 0}, {"mux", NULL, DC_STYLE_PLAIN, 0},
    {"run", NULL, DC_STYLE_PLAIN, 0},   {"time", "time (s)", DC_STYLE_PLAIN, 0},
    {"value", NULL, DC_STYLE_PLAIN, 0}, {"running", NULL, DC_STYLE_SHARE, 0},
};

struct summary_layout {
    struct dc_pool *pool;
    const struct dc_summary *summary;
    struct dc_page *page;
    const enum fold *folds; /* follows the summary's rows */
    bool every_row;
};

typedef DC_ARRAY(const struct dc_row *) row_list;

static enum fold fold_of(const struct summary_layout *layout, const struct dc_row *row)
{
    return layout->folds[row - layout->summary->rows.at];
}

static const char *rotation_title(const struct summary_layout *layout, const row_list *rows)
{
    const struct dc_row *first = rows->at[0];
    static const char *const who[] = {
        [DC_MUX_KERNEL] = "rotated by Linux",
        [DC_MUX_KERNEL_PACKED] = "full groups, rotated by Linux",
        [DC_MUX_EMULATED_PACKED] = "full groups under Linux's rule, rotated by detcount",
        [DC_MUX_PACKED] = "full groups",
        [DC_MUX_EMULATED] = "Linux's rule, rotated by detcount",
        [DC_MUX_SHUFFLED] = "turns in random order, rotated by detcount",
        [DC_MUX_ON] = "multiplexed",
    };
    const struct dc_key *key = &first->series->key;
    double asked = first->series->method.slowdown_asked;
    bool uniform = key->counters && (key->slice_ns || asked > 0);
    dc_each (row, rows) {
        const struct dc_key *other = &(*row)->series->key;
        uniform &= other->counters == key->counters && other->slots == key->slots &&
                   other->slice_ns == key->slice_ns &&
                   (*row)->series->method.first_slice_ns == first->series->method.first_slice_ns &&
                   (*row)->series->method.slowdown_asked == asked;
    }
    const char *shape = uniform ? dc_format(layout->pool, "; %u counter%s for %u slots, %s",
                                            key->counters, dc_plural(key->counters), key->slots,
                                            dc_turns_text(layout->pool, first->slices, asked))
                                : "";
    return dc_format(layout->pool, "%s (%s%s)", dc_mux_names[key->mux],
                     dc_same(first->series->method.source, DC_SOURCE_REPLAY)
                         ? "replayed over a trace"
                         : who[key->mux],
                     shape);
}

static struct dc_table *view_of(const struct summary_layout *layout, const row_list *rows,
                                const char *columns)
{
    const struct dc_table *all = layout->page->rows;
    struct dc_table *part = dc_new(layout->pool, struct dc_table, 1);
    *part = (struct dc_table){.pool = all->pool, .columns = all->columns};
    dc_each (row, rows)
        dc_append(layout->pool, &part->rows, all->rows.at[*row - layout->summary->rows.at]);
    return dc_table_view(part, columns, NULL);
}

/* For a title, where every row has the same. */
static const char *runs_text(struct dc_pool *pool, const struct dc_row *row)
{
    size_t all = row->runs + row->uncounted + row->series->failed;
    if (all > row->runs)
        return dc_format(pool, ", %zu of %zu runs", row->runs, all);
    return dc_format(pool, ", %zu run%s", all, dc_plural(all));
}

enum section { WHOLE_RUN, REGIONS, THREADS };

static enum section section_of(const struct dc_key *key)
{
    return key->region ? REGIONS : key->thread ? THREADS : WHOLE_RUN;
}

static void add_section(struct summary_layout *layout, const row_list *rows, enum section section,
                        enum dc_mux mux, bool top_down)
{
    static const char *const titles[] = {"", ", by region", ", by thread"};
    row_list shown = {0};
    dc_each (row, rows)
        if ((*row)->series->key.mux == mux && section_of(&(*row)->series->key) == section &&
            row_is_top_down(*row) == top_down &&
            (layout->every_row || fold_of(layout, *row) == FOLD_NONE))
            dc_append(layout->pool, &shown, *row);
    if (!shown.len)
        return;
    struct dc_table *view =
        view_of(layout, &shown, mux == DC_MUX_OFF ? off_columns : rotated_columns);
    if (top_down)
        arrange_as_tree(view, shown.at);
    view->title =
        dc_format(layout->pool, "%s%s%s%s: %s", shown.at[0]->series->key.workload, titles[section],
                  top_down ? ", top-down" : "",
                  dc_table_column(view, "tally") ? "" : runs_text(layout->pool, shown.at[0]),
                  mux == DC_MUX_OFF ? "not multiplexed" : rotation_title(layout, &shown));
    dc_append(layout->pool, &layout->page->sections, view);
}

static void add_intervals(struct summary_layout *layout, const row_list *rows)
{
    struct dc_pool *pool = layout->pool;
    struct dc_table *table = dc_table_new(pool, interval_columns, DC_LENGTH(interval_columns));
    table->title =
        dc_format(pool, "%s: intervals (a dash: no turn)", rows->at[0]->series->key.workload);
    dc_each (row, rows) {
        const struct dc_series *series = (*row)->series;
        const char *label = dc_key_label(pool, &series->key);
        if (series->key.parameters.len)
            label = dc_format(pool, "%s (%s)", label, dc_pairs_text(pool, &series->key.parameters));
        size_t run = 0;
        dc_each (interval, &series->intervals) {
            run += !run || interval->reading.run != interval[-1].reading.run;
            struct dc_cell *cells = dc_table_add_row(table);
            cells[0] = dc_text_cell(label);
            cells[1] = dc_text_cell(dc_mux_names[series->key.mux]);
            cells[2] = dc_number_cell(run);
            cells[3] = dc_text_cell(dc_format(pool, "%.4f", interval->time));
            cells[4] = dc_number_cell(interval->reading.value);
            cells[5] = dc_number_cell(interval_running(interval));
        }
    }
    if (table->rows.len)
        dc_append(pool, &layout->page->sections, table);
}

static void add_functions(struct summary_layout *layout, const row_list *rows)
{
    struct dc_pool *pool = layout->pool;
    struct dc_naming naming = {0};
    dc_each (row, rows)
        dc_naming_add(&naming, &(*row)->series->key);
    dc_each (row, rows) {
        const struct dc_key *key = &(*row)->series->key;
        struct dc_table *table = top_functions(pool, *row);
        if (!table)
            continue;
        table->title =
            dc_format(pool, "%s: %s by function", key->workload, dc_row_name(pool, &naming, key));
        dc_append(pool, &layout->page->sections, table);
    }
}

static int rank_of(const struct dc_row *row)
{
    static const int ranks[] = {
        [DC_VERDICT_DETERMINISTIC] = 0, [DC_VERDICT_NEAR_DETERMINISTIC] = 1,
        [DC_VERDICT_VARIABLE] = 2,      [DC_VERDICT_UNKNOWN] = 3,
        [DC_VERDICT_ZERO] = 4,
    };
    return row->runs ? ranks[row->verdict] : 5;
}

/* The steadiest first; among equals, the event that happens most. */
static int by_determinism(const void *a, const void *b)
{
    const struct dc_row *x = *(const struct dc_row *const *)a,
                        *y = *(const struct dc_row *const *)b;
    if (rank_of(x) != rank_of(y))
        return rank_of(x) - rank_of(y);
    if (islessgreater(x->cv, y->cv))
        return x->cv < y->cv ? -1 : 1;
    if (islessgreater(x->mean, y->mean))
        return x->mean > y->mean ? -1 : 1;
    return (x > y) - (x < y);
}

/* The same summary, with the rows that a glob brought ranked after the others. */
static struct dc_summary ranked(struct dc_pool *pool, const struct dc_summary *summary)
{
    struct dc_summary result = {.dataset = summary->dataset, .findings = summary->findings};
    row_list survey = {0};
    dc_each (row, &summary->rows) {
        if (row->series->method.from_glob)
            dc_append(pool, &survey, row);
        else
            dc_append(pool, &result.rows, *row);
    }
    if (survey.len)
        qsort(survey.at, survey.len, sizeof(const struct dc_row *), by_determinism);
    dc_each (row, &survey)
        dc_append(pool, &result.rows, **row);
    return result;
}

static void add_findings(struct summary_layout *layout, bool intervals)
{
    struct dc_pool *pool = layout->pool;
    struct dc_findings *findings = &layout->page->findings;
    row_list folded = {0};
    size_t kept_intervals = 0;
    dc_each (row, &layout->summary->rows) {
        kept_intervals += row->series->intervals.len;
        if (!layout->every_row && fold_of(layout, row) == FOLD_SURVEY && row_never_happened(row))
            dc_append(pool, &folded, row);
    }
    const char *clause =
        dc_format(pool, "%zu row%s always zero, and only -v, JSON and CSV list them all.",
                  folded.len, folded.len == 1 ? " is" : "s are");
    dc_each (row, &folded)
        dc_finding_add_row(pool, findings, DC_CODE_DISPLAY, &(*row)->series->key, clause, NULL);
    if (intervals && !kept_intervals)
        dc_finding_add(pool, findings, DC_CODE_DISPLAY, "There are no intervals to show.",
                       "Measure with -I TIME.");
    dc_findings_merge(pool, findings, &layout->summary->findings);
}

void add_machine_heading(struct dc_pool *pool, struct dc_page *page, const dc_pairs *machine)
{
    const char *cpu = dc_pairs_find(machine, "cpu"), *kernel = dc_pairs_find(machine, "kernel"),
               *pmu = dc_pairs_find(machine, "pmu");
    if (cpu && kernel && pmu)
        dc_add_once(pool, &page->heading, "Machine: %s, Linux %s, %s", cpu, kernel,
                    dc_same(pmu, "none") ? "no PMU" : dc_format(pool, "PMU %s", pmu));
}

static void add_heading(struct summary_layout *layout)
{
    struct dc_pool *pool = layout->pool;
    add_machine_heading(pool, layout->page, &layout->summary->dataset->machine);
    dc_strings controls = {0};
    dc_each (row, &layout->summary->rows)
        if (row->series->method.controls)
            dc_add_once(pool, &controls, "%s", row->series->method.controls);
    if (controls.len > dc_contains(&controls, "none"))
        dc_add_once(pool, &layout->page->heading, "Controls: %s", dc_join(pool, &controls, "; "));
}

typedef DC_ARRAY(row_list) workload_list;

static workload_list by_workload(struct dc_pool *pool, const struct dc_summary *summary)
{
    workload_list workloads = {0};
    struct dc_map names = {0};
    dc_each (row, &summary->rows) {
        size_t at = dc_map_number(pool, &names, row->series->key.workload);
        row_list *rows = at < workloads.len ? &workloads.at[at] : dc_push(pool, &workloads);
        dc_append(pool, rows, row);
    }
    return workloads;
}

unsigned summary_detail(const setting_list *settings)
{
    return (option_find(settings, "show-intervals") ? SUMMARY_INTERVALS : 0) |
           (option_find(settings, "verbose") ? SUMMARY_EVERY_ROW : 0);
}

struct dc_page summary_page(struct dc_pool *pool, const struct dc_summary *summary, unsigned detail)
{
    bool intervals = detail & SUMMARY_INTERVALS;
    struct dc_summary ordered = ranked(pool, summary);
    struct dc_page page = {.format = "detcount-summary",
                           .rows = summary_table(pool, &ordered, intervals)};
    struct summary_layout layout = {pool, &ordered, &page, summary_folds(pool, &ordered),
                                    detail & SUMMARY_EVERY_ROW};
    page.answer = summary_answer(pool, &ordered, layout.folds);
    if (!layout.every_row)
        add_fold_footer(pool, &page, &ordered, layout.folds);
    workload_list workloads = by_workload(pool, &ordered);
    dc_each (workload, &workloads) {
        for (enum section section = WHOLE_RUN; section <= THREADS; section++)
            for (enum dc_mux mux = DC_MUX_OFF; mux <= DC_MUX_ON; mux++) {
                add_section(&layout, workload, section, mux, true);
                add_section(&layout, workload, section, mux, false);
            }
        add_functions(&layout, workload);
        if (intervals)
            add_intervals(&layout, workload);
    }
    if (!page.sections.len)
        dc_append(pool, &page.sections, view_of(&layout, &(row_list){0}, off_columns));
    series_list series = {0};
    dc_each (each, &summary->dataset->series)
        dc_append(pool, &series, *each);
    add_perf_commands(pool, &page, &series, layout.every_row);
    page.configurations = dc_count_configurations(summary->dataset);
    add_heading(&layout);
    add_findings(&layout, intervals);
    return page;
}
