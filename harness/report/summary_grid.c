/* Verdicts alone, events by workloads. */
#include "report/summary_page.h"
#include "table/shape.h"

/* Short, since a paper's column has to hold several side by side. */
static const char *const words[] = {
    [DC_VERDICT_UNKNOWN] = "unknown", [DC_VERDICT_DETERMINISTIC] = "exact",
    [DC_VERDICT_ZERO] = "zero",       [DC_VERDICT_NEAR_DETERMINISTIC] = "near",
    [DC_VERDICT_VARIABLE] = "varies",
};

static const char *word_of(const struct dc_row *row)
{
    if (row->invalid)
        return "invalid";
    return row->status == DC_STATUS_OK ? words[row->verdict] : dc_status_names[row->status];
}

static const char *configuration_name(struct dc_pool *pool, const struct dc_key *key, bool named)
{
    dc_strings parts = {0};
    if (named || !key->parameters.len)
        dc_append(pool, &parts, key->workload);
    if (key->parameters.len)
        dc_append(pool, &parts, dc_pairs_text(pool, &key->parameters));
    if (!dc_same(key->set, "default"))
        dc_append(pool, &parts, dc_format(pool, "set=%s", key->set));
    return dc_join(pool, &parts, ", ");
}

int summary_grid(struct dc_pool *pool, const struct dc_summary *summary, struct dc_page *page,
                 struct dc_error *error)
{
    static const struct dc_column columns[] = {{.name = "event", .flags = DC_COLUMN_KEY},
                                               {.name = "workload", .flags = DC_COLUMN_KEY},
                                               {.name = "verdict"}};
    struct dc_table *verdicts = dc_table_new(pool, columns, DC_LENGTH(columns));
    struct dc_map events = {0}, workloads = {0};
    bool several = false;
    dc_each (row, &summary->rows)
        several |= !dc_same(row->series->key.workload, summary->rows.at->series->key.workload);
    dc_each (row, &summary->rows) {
        const struct dc_key *key = &row->series->key;
        if (key->mux != DC_MUX_OFF)
            continue;
        struct dc_cell *cells = dc_table_add_row(verdicts);
        cells[0] = dc_text_cell(dc_key_label(pool, key));
        cells[1] = dc_text_cell(configuration_name(pool, key, several));
        cells[2] = dc_text_cell(word_of(row));
        dc_map_add(pool, &events, cells[0].text);
        dc_map_add(pool, &workloads, cells[1].text);
    }
    if (!verdicts->rows.len) {
        dc_fail(error, DC_USAGE, "--grid has no verdicts to show, as every run was multiplexed");
        return dc_remedy(error, "Measure with --mux off.");
    }
    /* A page has more room downwards. */
    const char *across = workloads.entries.len > 2 * events.entries.len ? "event" : "workload";
    *page = (struct dc_page){
        .format = "detcount-grid",
        .heading = page->heading,
        .footer = "exact = deterministic; near = within 100 per million; varies = by more",
        .findings = page->findings,
        .configurations = page->configurations,
    };
    page->rows = dc_table_pivot(verdicts, &(dc_strings){.at = &across, .len = 1},
                                &(dc_strings){.at = (const char *[]){"verdict"}, .len = 1},
                                &page->findings, error);
    if (!page->rows)
        return dc_remedy(error, "Choose fewer events with -e.");
    page->rows->title = several ? NULL : summary->rows.at->series->key.workload;
    return 0;
}
