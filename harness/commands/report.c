#include "import/import.h"
#include "io/inputs.h"
#include "io/output.h"
#include "options/command.h"
#include "report/summary_page.h"

static const struct option_group report_options = {
    "What to print",
    (const struct option_spec[]){
        {"show-intervals", 0, OPTION_FLAG, NULL, "Also each run's counts over time"},
        {"readings", 0, OPTION_FLAG, NULL, "Every reading as CSV, instead of the report"},
        {0},
    },
};

static int print(struct invocation *invocation, struct dc_dataset *dataset, struct output *output,
                 struct dc_error *error)
{
    const setting_list *settings = &invocation->settings;
    bool intervals = option_find(settings, "show-intervals");
    bool readings = option_find(settings, "readings");
    const char *format = option_text(settings, "format");
    if (readings && format && !dc_same(format, "csv")) {
        dc_fail(error, DC_USAGE, "--readings writes CSV, not %s", format);
        return dc_remedy(error, "Leave out --format or --readings.");
    }
    dataset->keep_intervals = intervals;
    struct dc_summary summary;
    if (inputs_read(&invocation->operands, dataset, error) ||
        inputs_summarize(settings, dataset, &summary, error))
        return -1;
    if (readings) {
        dc_readings_write(output_stream(output), dataset);
        return output_finish(output, error);
    }
    struct dc_page page = summary_page(invocation->pool, &summary, intervals);
    return output_print(output, &page, error);
}

static int report(struct invocation *invocation, struct dc_error *error)
{
    struct output *output = output_open(invocation->pool, &invocation->settings, error);
    if (!output)
        return -1;
    struct dc_dataset *dataset = dc_dataset_new();
    int status = print(invocation, dataset, output, error);
    dc_dataset_free(dataset);
    output_close(output);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "Report on saved runs, perf stat output or readings tables",
    .usage = "FILE...",
    .examples = "  detcount report runs.jsonl\n"
                "  detcount report shard-*.jsonl --format markdown\n"
                "  perf stat -x, ls 2>&1 | detcount report -\n"
                "  detcount report runs.jsonl --readings -o readings.csv\n",
    .groups = (const struct option_group *const[]){&report_options, &analysis_options,
                                                   &output_options, NULL},
    .run = report,
};
