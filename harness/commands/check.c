#include <unistd.h>

#include "commands/gates.h"
#include "io/inputs.h"
#include "report/gate_functions.h"
#include "report/keyed_table.h"

static const struct dc_column columns[] = {
    {"gate", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"pattern", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"limit", NULL, DC_STYLE_SHARE, 0},
    {"outcome", NULL, DC_STYLE_PLAIN, 0},
    {"value", NULL, DC_STYLE_SHARE, 0},
    {"low", NULL, DC_STYLE_SIGNED_SHARE, 0},
    {"high", NULL, DC_STYLE_SIGNED_SHARE, 0},
    {"runs", NULL, DC_STYLE_PLAIN, 0},
    {"runs_needed", "runs needed", DC_STYLE_PLAIN, 0},
    {"reason", "evidence", DC_STYLE_PLAIN, 0},
    {"functions", NULL, DC_STYLE_PLAIN, 0},
    {"option", "gate", DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
    {"label", "event", DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
};

static void add_result(struct dc_table *table, const struct dc_gate_result *result)
{
    const struct dc_gate *gate = result->gate;
    keyed_table_add_row(table, result->key);
    set_text(table, "gate", dc_gate_names[gate->kind]);
    set_text(table, "pattern", gate->events);
    set_number(table, "limit", gate->limit);
    set_text(table, "outcome", dc_outcome_names[result->outcome]);
    set_number(table, "value", result->value);
    set_number(table, "low", result->low);
    set_number(table, "high", result->high);
    if (result->row)
        set_number(table, "runs", result->row->runs);
    if (result->runs_needed)
        set_number(table, "runs_needed", result->runs_needed);
    set_text(table, "reason", result->reason);
    dc_table_set(table, "functions", gate_functions_cell(table->pool, result));
    set_text(table, "option", gate->text);
    set_text(table, "label", result->subject);
}

static struct dc_page check_page(struct dc_pool *pool, const struct dc_gate_report *report)
{
    static const struct dc_column outcome_column = {.name = "outcome"};
    struct dc_page page = {.format = "detcount-check",
                           .rows = keyed_table_new(pool, columns, DC_LENGTH(columns)),
                           .findings = report->findings,
                           .configurations = report->configurations,
                           .extra = dc_table_new(pool, &outcome_column, 1)};
    dc_table_add_row(page.extra)[0] = dc_text_cell(dc_outcome_names[report->outcome]);
    dc_add_once(pool, &page.heading, "Gates: %s", gates_tally(pool, report));

    /* The worst come first. Skipped rows, which may be hundreds, are left to the findings. */
    bool *shown = dc_new(pool, bool, report->results.len);
    for (int outcome = DC_FAILED; outcome >= DC_SKIPPED; outcome--) {
        dc_each (result, &report->results) {
            if ((int)result->outcome != outcome)
                continue;
            shown[page.rows->rows.len] = outcome != DC_SKIPPED || !result->key;
            add_result(page.rows, result);
        }
    }
    dc_append(pool, &page.sections, dc_table_view(page.rows, "outcome,option,label,reason", shown));
    dc_each (result, &report->results) {
        struct dc_table *functions = gate_functions(pool, result);
        if (functions)
            dc_append(pool, &page.sections, functions);
    }
    return page;
}

static int evaluate(struct invocation *invocation, struct gates *gates, input_sets *sets,
                    struct output *output, struct dc_error *error)
{
    const setting_list *settings = &invocation->settings;
    if (!gates_given(gates)) {
        dc_fail(error, DC_USAGE, "no gate to check");
        return dc_remedy(error, "Give one or more, such as --deterministic EVENT or --max-error "
                                "5%%. See 'detcount check --help'.");
    }
    dc_append(invocation->pool, sets, {.paths = invocation->operands});
    if (inputs_load(sets, settings, false, error))
        return -1;
    struct dc_map workloads = {0};
    dc_each (row, &sets->at->summary.rows)
        dc_map_add(invocation->pool, &workloads, row->series->key.workload);
    if (gates_check_workloads(gates, workloads.entries.len, error))
        return -1;
    struct dc_gate_report report = gates_evaluate(gates, &sets->at->summary);
    struct dc_page page = check_page(invocation->pool, &report);
    if (output_print(output, &page, error))
        return -1;
    /* A log has to name the failures wherever the table went. A terminal has just shown them. */
    if (!isatty(STDOUT_FILENO) || option_find(settings, "output"))
        gates_print(&report);
    return gates_conclude(gates, &report, error);
}

static int print(struct invocation *invocation, input_sets *sets, struct output *output,
                 struct dc_error *error)
{
    struct gates *gates = gates_open(invocation->pool, &invocation->settings, error);
    int status = gates ? evaluate(invocation, gates, sets, output, error) : -1;
    gates_close(gates);
    return status;
}

static int check(struct invocation *invocation, struct dc_error *error)
{
    return inputs_analyse(invocation, print, error);
}

const struct command check_command = {
    .name = "check",
    .summary = "Pass or fail saved results against limits, for CI",
    .usage = "FILE... GATE...",
    .examples = "  detcount check runs.jsonl --deterministic instructions:u\n"
                "  detcount check runs.jsonl --max-error 5% --max-error 'cache-*=20%'\n"
                "  detcount check new.jsonl --baseline old.jsonl --max-change 1% --junit out.xml\n"
                "  detcount check two-commands.jsonl --max-increase 2%\n",
    .groups = (const struct option_group *const[]){&gate_options, &filter_options, &metric_options,
                                                   &analysis_options, &output_options, NULL},
    .run = check,
};
