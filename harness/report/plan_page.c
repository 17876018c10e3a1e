#include "report/plan_page.h"

#include <inttypes.h>
#include <string.h>

#include "report/cells.h"
#include "report/perf_commands.h"

static const struct dc_column columns[] = {
    {"workload", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"set", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"parameters", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"privilege", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"mux", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"pass", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"source", NULL, DC_STYLE_PLAIN, 0},
    {"counters", NULL, DC_STYLE_PLAIN, 0},
    {"places", "slots", DC_STYLE_PLAIN, 0},
    {"slice", NULL, DC_STYLE_SECONDS, 0},
    {"slowdown_asked", "slow-down asked", DC_STYLE_SHARE, 0},
    {"truth", NULL, DC_STYLE_PLAIN, 0},
    {"runs", NULL, DC_STYLE_PLAIN, 0},
    {"events", NULL, DC_STYLE_PLAIN, 0},
    {"command", NULL, DC_STYLE_PLAIN, 0},
};

static const char *truths_of(struct dc_pool *pool, const struct dc_pass *pass)
{
    dc_strings truths = {0};
    dc_each (each, &pass->events) {
        const struct dc_planned_event *planned = *each;
        if (planned->order && planned->recorded)
            dc_add_once(pool, &truths, "%s",
                        dc_truth_names[planned->has_twin    ? DC_TRUTH_TWIN
                                       : planned->reference ? DC_TRUTH_STEP
                                                            : DC_TRUTH_SEPARATE]);
    }
    return truths.len ? dc_join(pool, &truths, ", ") : NULL;
}

static void add_pass(struct dc_table *table, const struct dc_pass *pass, size_t number,
                     uint64_t runs)
{
    struct dc_pool *pool = table->pool;
    const struct dc_plan_cell *cell = pass->cell;
    dc_strings events = {0};
    dc_each (planned, &pass->events) {
        struct dc_key key = {.event = (*planned)->event->name, .privilege = (*planned)->privilege};
        dc_append(pool, &events,
                  key.privilege == cell->privilege ? key.event : dc_key_label(pool, &key));
    }
    const struct dc_cell values[DC_LENGTH(columns)] = {
        dc_text_cell(cell->config->name),
        dc_text_cell(cell->set),
        {DC_CELL_PAIRS, .pairs = &cell->config->parameters},
        dc_text_cell(dc_privilege_names[cell->privilege]),
        dc_text_cell(dc_mux_names[cell->mux]),
        dc_number_cell(number),
        dc_text_cell(dc_planned_source(pass->events.at[0])),
        positive_cell(cell->counters),
        positive_cell(cell->slots),
        positive_cell((double)cell->slice_ns / 1e9),
        positive_cell(cell->slowdown),
        dc_text_cell(truths_of(pool, pass)),
        dc_number_cell(runs),
        dc_strings_cell(pool, &events),
        dc_text_cell(dc_quote_command(pool, cell->config->workload.argv)),
    };
    memcpy(dc_table_add_row(table), values, sizeof(values));
}

struct dc_page plan_page(struct dc_pool *pool, const struct dc_session *session)
{
    const struct dc_header *header = &session->header;
    const struct dc_pass *passes = session->plan.passes.at;
    struct dc_page page = {.format = "detcount-plan",
                           .rows = dc_table_new(pool, columns, DC_LENGTH(columns))};
    uint64_t total = 0, warmups = 0;
    for (size_t i = 0, number = 0; i < session->plan.passes.len; i++) {
        uint64_t runs = 0;
        for (uint64_t round = 0; round < passes[i].rounds; round++)
            runs += dc_header_has_run(header, i, round);
        number = i && passes[i].cell == passes[i - 1].cell ? number + 1 : 1;
        add_pass(page.rows, &passes[i], number, runs);
        total += runs;
    }
    dc_each (config, &session->experiment->configs)
        warmups += config->warmup;
    dc_add_once(pool, &page.heading,
                "%" PRIu64 " run%s after %" PRIu64 " to warm up. Each round takes these passes in "
                "an order drawn from seed %" PRIu64 ".",
                total, dc_plural(total), warmups, header->seed);
    dc_append(pool, &page.sections,
              dc_table_view(page.rows,
                            "workload,?parameters,?set,privilege,mux,pass,+counters,+places,+slice,"
                            "+slowdown_asked,+truth,runs,events",
                            NULL));
    series_list series = {0};
    dc_each (row, &header->rows)
        dc_append(pool, &series, &row->series);
    add_perf_commands(pool, &page, &series, true);
    dc_findings_merge(pool, &page.findings, &header->findings);
    return page;
}
