/* What people see of `sample`: totals, verdicts on the profiles, the profiles, and advice. */
#include "report/sample_page.h"

#include <math.h>

#include "plan/rotation.h"
#include "report/cells.h"
#include "report/summary_page.h"

#define IDENTITY "event,?copy,privilege,?mux,+frequency,period"
#define RATES_SIDE_BY_SIDE 3

struct sample_layout {
    struct dc_pool *pool;
    const struct dc_sample_study *study;
    struct dc_page *page;
    size_t top;
};

/* ",NAME" if some row has a number in that column that is not the usual one. */
static const char *if_unusual(const struct sample_layout *layout, const char *name,
                              long double usual)
{
    const struct dc_table *rows = layout->page->rows;
    size_t column = (size_t)(dc_table_column(rows, name) - rows->columns.at);
    dc_each (row, &rows->rows)
        if ((*row)[column].kind == DC_CELL_NUMBER && fabsl((*row)[column].number - usual) > 1e-6)
            return dc_format(layout->pool, ",%s", name);
    return "";
}

/* Means of large counts have decimals that tell nothing. */
static struct dc_table *view_of(const struct sample_layout *layout, const char *columns)
{
    struct dc_table *view = dc_table_view(layout->page->rows, columns, NULL);
    dc_each (row, &view->rows)
        for (size_t i = 0; i < view->columns.len; i++)
            if (view->columns.at[i].style == DC_STYLE_PLAIN && (*row)[i].kind == DC_CELL_NUMBER &&
                fabsl((*row)[i].number) >= 10)
                (*row)[i].number = roundl((*row)[i].number);
    return view;
}

static void add_totals(struct sample_layout *layout)
{
    struct dc_pool *pool = layout->pool;
    const char *columns = dc_format(
        pool, IDENTITY ",?status%s,samples%s%s,truth,naive,naive_error,corrected,corrected_error",
        if_unusual(layout, "running", 1), if_unusual(layout, "lost", 0),
        if_unusual(layout, "throttled", 0));
    add_section(layout->page, view_of(layout, columns),
                "Totals (naive: samples x period, as perf gives it; corrected: for time not "
                "running and lost samples)");
    const char *causes =
        dc_format(pool, "%s%s%s%s%s", if_unusual(layout, "missed.multiplexing", 0),
                  if_unusual(layout, "missed.lost", 0), if_unusual(layout, "missed.throttling", 0),
                  if_unusual(layout, "missed.remainder", 0), if_unusual(layout, "missed.other", 0));
    bool matters = false;
    dc_each (row, &layout->study->rows)
        matters |= fabs((*row)->total.naive_error) >= 0.01;
    if (*causes && matters)
        add_section(layout->page, view_of(layout, dc_format(pool, IDENTITY "%s", causes)),
                    "Events that the naive total misses, by cause");
}

/* The functions with the largest share in any of these. */
static dc_indexes leading_functions(const struct sample_layout *layout,
                                    const dc_samplings *samplings)
{
    struct dc_histogram largest = {0};
    for (size_t bin = 0; bin < layout->study->names.functions.all.len; bin++) {
        double share = 0;
        dc_each (sampling, samplings)
            share = fmax(share, dc_histogram_share(&(*sampling)->profile, bin));
        dc_histogram_add(layout->pool, &largest, bin, share, 0);
    }
    return dc_histogram_ranking(layout->pool, &largest);
}

static void add_share_columns(struct dc_table *table, const struct dc_sampling *sampling)
{
    struct dc_pool *pool = table->pool;
    bool is_reference = sampling == sampling->subject->reference;
    const char *name = is_reference ? "reference" : dc_rate_text(pool, sampling->rate);
    dc_append(pool, &table->columns, {name, NULL, DC_STYLE_SHARE, 0});
    if (!is_reference)
        dc_append(pool, &table->columns,
                  {dc_format(pool, "%s interval", name), "95% interval", DC_STYLE_PLAIN, 0});
}

static void add_function(const struct sample_layout *layout, struct dc_table *table,
                         const dc_samplings *samplings, size_t bin)
{
    const struct dc_location *location = layout->study->names.functions.all.at[bin];
    struct dc_cell *cell = dc_table_add_row(table);
    *cell++ = dc_text_cell(dc_location_name(layout->pool, location));
    *cell++ = dc_text_cell(location->object);
    dc_each (each, samplings) {
        struct dc_bounded share = dc_histogram_interval(&(*each)->profile, bin, (*each)->runs.len);
        *cell++ = dc_number_cell(share.value);
        if (*each != (*each)->subject->reference)
            *cell++ = dc_text_cell(share_range(layout->pool, share, false));
    }
}

static void add_other_functions(struct dc_table *table, const dc_samplings *samplings,
                                const size_t *bins, size_t count)
{
    struct dc_cell *cell = dc_table_add_row(table);
    *cell = dc_text_cell(dc_format(table->pool, "[%s more]", dc_count_text(table->pool, count)));
    cell += 2;
    dc_each (each, samplings) {
        double share = 0;
        for (size_t i = 0; i < count; i++)
            share += dc_histogram_share(&(*each)->profile, bins[i]);
        *cell = dc_number_cell(fmin(share, 1));
        cell += *each == (*each)->subject->reference ? 1 : 2;
    }
}

static const char *mode_suffix(struct dc_pool *pool, const struct dc_sampling *row)
{
    return row->cell->mux == DC_MUX_OFF ? ""
                                        : dc_format(pool, ", %s", dc_mux_names[row->cell->mux]);
}

/* Some rows of one subject and mode, beside their reference. */
static void add_profiles(struct sample_layout *layout, struct dc_sampling *const *rows,
                         size_t count)
{
    static const struct dc_column names[] = {{.name = "function", .flags = DC_COLUMN_SYMBOL},
                                             {.name = "object"}};
    struct dc_pool *pool = layout->pool;
    const struct dc_sample_subject *subject = rows[0]->subject;
    dc_samplings shown = {0};
    if (subject->reference_is_sound)
        dc_append(pool, &shown, subject->reference);
    for (size_t i = 0; i < count; i++)
        dc_append(pool, &shown, rows[i]);
    struct dc_table *table = dc_table_new(pool, names, DC_LENGTH(names));
    dc_each (sampling, &shown)
        add_share_columns(table, *sampling);
    dc_indexes bins = leading_functions(layout, &shown);
    size_t listed = bins.len > layout->top + 1 ? layout->top : bins.len;
    for (size_t i = 0; i < listed; i++)
        add_function(layout, table, &shown, bins.at[i]);
    if (listed < bins.len)
        add_other_functions(table, &shown, bins.at + listed, bins.len - listed);
    const struct dc_sample_rate rate = subject->reference->rate;
    const char *reference =
        !subject->reference_is_sound ? "none"
        : rate.value == 1            ? "period 1, every event"
                          : dc_format(pool, "%s, the smallest safe one", dc_rate_text(pool, rate));
    add_section(layout->page, table,
                dc_format(pool, "%s by function%s (reference: %s)",
                          dc_subject_label(pool, subject->planned), mode_suffix(pool, rows[0]),
                          reference));
}

static void add_data(struct sample_layout *layout, const struct dc_sampling *row)
{
    static const struct {
        const char *words, *columns;
    } views[] = {
        [DC_DATA_PLACES] = {"variable or page", "symbol,object,+address"},
        [DC_DATA_REGIONS] = {"mapping", "object"},
        [DC_DATA_LEVELS] = {"memory level", "level"},
    };
    struct dc_pool *pool = layout->pool;
    for (enum dc_data_view view = 0; view < DC_DATA_VIEWS; view++) {
        struct dc_table *all = sample_data_table(pool, layout->study, row, view, layout->top);
        const char *columns = dc_format(
            pool, "%s,share,range,+latency.mean,+latency.low,+latency.high", views[view].columns);
        if (all->rows.len > (view == DC_DATA_REGIONS))
            add_section(layout->page, dc_table_view(all, columns, NULL),
                        dc_format(pool, "%s by %s (%s%s)", dc_subject_label(pool, row->planned),
                                  views[view].words, dc_rate_text(pool, row->rate),
                                  mode_suffix(pool, row)));
    }
}

/* Further copies of an event are left to JSON, and so is the data of all but its fullest row. */
static void add_subject(struct sample_layout *layout, const struct dc_sample_subject *subject)
{
    const struct dc_sampling *fullest = NULL;
    for (enum dc_mux mux = DC_MUX_OFF; mux < DC_MUX_ON; mux++) {
        dc_samplings rows = {0};
        dc_each (row, &layout->study->rows) {
            if ((*row)->subject != subject || (*row)->cell->mux != mux || (*row)->planned->copy ||
                (*row)->profile.samples == 0)
                continue;
            dc_append(layout->pool, &rows, *row);
            if (!fullest || (*row)->profile.samples > fullest->profile.samples)
                fullest = *row;
        }
        for (size_t i = 0; i < rows.len; i += RATES_SIDE_BY_SIDE)
            add_profiles(layout, rows.at + i, DC_MIN(rows.len - i, RATES_SIDE_BY_SIDE));
    }
    if (fullest)
        add_data(layout, fullest);
}

static const char *limit_of(const struct dc_sample_subject *subject)
{
    return subject->recommended->distortion.distorted ? "no period tried was free of distortion"
           : subject->advice.falls_short              ? "the safe rate, which falls short"
           : subject->advice.for_tasks                ? "the remainders of short tasks"
                                                      : "noise in the shares";
}

static void add_advice(struct sample_layout *layout)
{
    static const struct dc_column columns[] = {
        {.name = "event"},
        {.name = "privilege"},
        {.name = "period"},
        {.name = "samples"},
        {"naive_error", "naive error", DC_STYLE_SIGNED_SHARE, 0},
        {"profile_distance", "distance", DC_STYLE_SHARE, 0},
        {"overhead", NULL, DC_STYLE_SIGNED_SHARE, 0},
        {.name = "limit"},
    };
    struct dc_table *table = dc_table_new(layout->pool, columns, DC_LENGTH(columns));
    dc_each (subject, &layout->study->subjects) {
        const struct dc_sampling *tried = (*subject)->recommended;
        if (!tried)
            continue;
        struct dc_cell *cell = dc_table_add_row(table);
        *cell++ = dc_text_cell(tried->planned->event->name);
        *cell++ = dc_text_cell(dc_privilege_names[tried->planned->privilege]);
        *cell++ = dc_number_cell(tried->rate.value);
        *cell++ = dc_number_cell(round(tried->total.samples));
        *cell++ = dc_number_cell(tried->total.naive_error);
        *cell++ = dc_number_cell(tried->distortion.distance);
        *cell++ = dc_number_cell(tried->overhead.value);
        *cell = dc_text_cell(limit_of(*subject));
    }
    add_section(
        layout->page, table,
        dc_format(
            layout->pool,
            "The period to use, for one run's total and each share to within %s, and what it gave",
            dc_share_text(layout->pool, layout->study->request->accuracy, false)));
}

static void add_heading(struct sample_layout *layout)
{
    struct dc_pool *pool = layout->pool;
    const struct dc_configuration *config = &layout->study->request->config;
    dc_strings *heading = &layout->page->heading;
    dc_pairs machine = dc_machine_fingerprint(pool, layout->study->machine);
    const char *controls = dc_controls_text(pool, &config->workload.controls);
    add_machine_heading(pool, layout->page, &machine);
    dc_add_once(pool, heading, "Workload: %s (%s)", config->name,
                config->runs > 1 ? dc_format(pool, "means of %u runs", config->runs) : "one run");
    if (!dc_same(controls, "none"))
        dc_add_once(pool, heading, "Controls: %s", controls);
    dc_each (each, &layout->study->session.plan.cells) {
        const struct dc_plan_cell *cell = *each;
        if (cell->counters < cell->slots)
            dc_add_once(
                pool, heading, "Multiplexing: %s, rotated by %s; %u counter%s for %u slots, %s",
                dc_mux_names[cell->mux], dc_kernel_rotates(cell->mux) ? "Linux" : "detcount",
                cell->counters, dc_plural(cell->counters), cell->slots,
                dc_turns_text(pool, (struct dc_slices){.full_ns = cell->slice_ns}, cell->slowdown));
    }
}

struct dc_page sample_page(struct dc_pool *pool, const struct dc_sample_study *study, size_t top)
{
    static const struct dc_column extra[] = {{.name = "references"}};
    struct dc_page page = {.format = "detcount-sample",
                           .rows = sample_table(pool, study),
                           .findings = study->findings,
                           .extra = dc_table_new(pool, extra, DC_LENGTH(extra))};
    struct sample_layout layout = {pool, study, &page, top};
    dc_table_add_row(page.extra);
    set_table(page.extra, "references", sample_references(pool, study));
    add_heading(&layout);
    if (!study->subjects.len) {
        add_section(&page, view_of(&layout, IDENTITY ",status"), "Nothing was sampled");
        return page;
    }
    add_totals(&layout);
    add_section(&page,
                view_of(&layout, IDENTITY ",finding,profile_distance,profile_noise,~overhead,"
                                          "~overhead_range"),
                "Profiles (distance: the share of the samples that is in the wrong function)");
    dc_each (subject, &study->subjects)
        add_subject(&layout, *subject);
    add_advice(&layout);
    return page;
}
