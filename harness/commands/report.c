#include "import/import.h"
#include "io/inputs.h"
#include "io/message.h"
#include "record/notes.h"
#include "report/summary_page.h"

static const struct option_group report_options = {
    "What to print",
    (const struct option_spec[]){
        {"show-intervals", 0, OPTION_FLAG, NULL, "Also each run's counts over time"},
        {"grid", 0, OPTION_FLAG, NULL, "Only the verdicts, as one table of events by workloads"},
        {"readings", 0, OPTION_FLAG, NULL, "Every reading as CSV, instead of the report"},
        {0},
    },
};

static int refuse_beside_readings(const setting_list *settings, struct dc_error *error)
{
    dc_each (setting, settings) {
        const char *name = setting->option->name;
        if (dc_same(name, "format") && !dc_same(option_text(settings, name), "csv"))
            dc_fail(error, DC_USAGE, "--readings writes CSV, not %s", option_text(settings, name));
        else if (filter_has(setting) || dc_same(name, "grid"))
            dc_fail(error, DC_USAGE, "--readings writes every reading");
        else
            continue;
        return dc_remedy(error, "Leave out --%s or --readings.", name);
    }
    return 0;
}

static int print(struct invocation *invocation, input_sets *sets, struct output *output,
                 struct dc_error *error)
{
    const setting_list *settings = &invocation->settings;
    bool intervals = option_find(settings, "show-intervals");
    bool readings = option_find(settings, "readings");
    if (readings && refuse_beside_readings(settings, error))
        return -1;
    dc_append(invocation->pool, sets, {.paths = invocation->operands});
    if (inputs_load(sets, settings, intervals, error))
        return -1;
    const struct dc_summary *summary = &sets->at->summary;
    if (readings) {
        print_findings(&summary->findings, dc_count_configurations(summary->dataset), DC_INVALID);
        dc_readings_write(output_stream(output), summary->dataset, &summary->findings);
        return output_finish(output, error);
    }
    struct dc_page page = summary_page(invocation->pool, summary, summary_detail(settings));
    if (option_find(settings, "grid") && summary_grid(invocation->pool, summary, &page, error))
        return -1;
    return output_print(output, &page, error);
}

static int report(struct invocation *invocation, struct dc_error *error)
{
    return inputs_analyse(invocation, print, error);
}

const struct command report_command = {
    .name = "report",
    .summary = "Report on saved runs, perf stat output or readings tables",
    .usage = "FILE...",
    .examples = "  detcount report runs.jsonl\n"
                "  detcount report shard-*.jsonl --format markdown\n"
                "  detcount report runs.jsonl -e 'cache-*' --mux off --privilege user\n"
                "  detcount report runs.jsonl --grid --format latex -o verdicts.tex\n"
                "  perf stat -x, ls 2>&1 | detcount report -\n"
                "  detcount report runs.jsonl --readings -o readings.csv\n",
    .groups =
        (const struct option_group *const[]){&report_options, &filter_options, &metric_options,
                                             &analysis_options, &output_options, NULL},
    .run = report,
};
