#include <string.h>
#include <unistd.h>

#include "analysis/metric/derive.h"
#include "analysis/summary/findings.h"
#include "base/number.h"
#include "commands/gates.h"
#include "experiment/commands.h"
#include "experiment/configuration.h"
#include "io/inputs.h"
#include "io/message.h"
#include "io/paths.h"
#include "io/progress.h"
#include "record/writer.h"
#include "report/plan_page.h"
#include "report/run_comparison.h"
#include "report/summary_page.h"
#include "workload/supervise.h"

static const struct option_group source_options = {
    "In place of -- COMMAND",
    (const struct option_spec[]){
        {"command", 0, OPTION_REPEATED, "'CMD'",
         "One of several commands to measure in the same rounds, and compare with the first"},
        {"file", 'f', OPTION_PATH, "EXPERIMENT.yaml",
         "Read workloads and options from a file; flags override it"},
        {0},
    },
};

static const struct option_group keeping_options = {
    "The runs",
    (const struct option_spec[]){
        {"save", 0, OPTION_OUTPUT, "FILE", "Keep every run, for report, compare, check and plot"},
        {"force", 0, OPTION_FLAG, NULL, "Replace that file if it exists"},
        {"resume", 0, OPTION_FLAG, NULL, "Make only the runs that it lacks"},
        {"shard", 0, OPTION_VALUE, "I/N", "Make only part I of N, counting from 1"},
        {"dry-run", 0, OPTION_FLAG, NULL, "Print the plan and run nothing"},
        {"show-intervals", 0, OPTION_FLAG, NULL, "With -I: print each run's counts over time"},
        {0},
    },
};

static const struct option_group detail_options = {
    "More events",
    (const struct option_spec[]){
        {"detailed", 'd', OPTION_FLAG, NULL,
         "Add perf stat's cache events and their miss rates; -dd and -ddd add more"},
        {0},
    },
};

/* An experiment file may use all but the first. */
static const struct option_group *const groups[] = {
    &source_options,   &event_options,
    &mux_options,      &matrix_options,
    &workload_options, &attach_options,
    &keeping_options,  &reference_options,
    &metric_options,   &detail_options,
    &analysis_options, &gate_options,
    &output_options,   NULL,
};

struct run {
    struct dc_pool *pool;
    setting_list settings; /* the file's and the flags */
    struct dc_experiment experiment;
    struct dc_dataset *dataset;
    struct output *output;
    struct gates *gates;
    struct dc_writer *writer;
    struct dc_session session;
    struct progress progress;
    bool compares; /* its workloads, with the first */
    bool finished;
};

static bool given(const struct run *run, const char *option)
{
    return option_find(&run->settings, option);
}

static int read_shard(struct run *run, struct dc_error *error)
{
    const struct setting *setting = option_find(&run->settings, "shard");
    struct dc_experiment *experiment = &run->experiment;
    if (!setting)
        return 0;
    dc_strings parts = dc_split(run->pool, setting->value, '/');
    if (parts.len == 2 && dc_parse_count(parts.at[0], &experiment->shard) &&
        dc_parse_count(parts.at[1], &experiment->shards) && experiment->shard >= 1 &&
        experiment->shard <= experiment->shards && experiment->shards <= DC_MAX_SHARDS)
        return 0;
    dc_fail(error, DC_USAGE, "can't use '%s'", setting->value);
    dc_remedy(error, "Give I/N with I from 1 to N, and N up to %d: 2/8.", DC_MAX_SHARDS);
    return option_blame(setting, error);
}

/* These apply to the experiment as a whole, so one workload can't have its own. */
static int refuse_misplaced(const struct experiment_file *spec, struct dc_error *error)
{
    static const struct option_group *const own[] = {
        &event_options,     &mux_options, &matrix_options, &workload_options, &attach_options,
        &reference_options, NULL};
    dc_each (workload, &spec->workloads) {
        dc_each (setting, &workload->settings) {
            const char *name = setting->option->name;
            if (option_lookup(own, name, "", error) && !dc_same(name, "seed") &&
                !dc_same(name, "parameter"))
                continue;
            dc_fail(error, DC_USAGE, "this is for the whole experiment, not for one workload");
            dc_remedy(error, "Move it to the top level of the file.");
            return option_blame(setting, error);
        }
    }
    return 0;
}

/* main has checked the flags, but not the paths that an experiment file adds. */
static int check_paths(const struct run *run, const struct experiment_file *spec,
                       struct dc_error *error)
{
    dc_strings inputs = {0};
    dc_each (workload, &spec->workloads)
        dc_each (setting, &workload->settings)
            if (setting->option->type == OPTION_PATH)
                dc_append(run->pool, &inputs, setting->value);
    return paths_check_outputs(run->pool, &run->settings, &inputs, error);
}

/* Each -d adds a group of metrics, and with them perf's events for that level. */
static int read_metrics(struct run *run, struct dc_error *error)
{
    static const char *const levels[] = {"detailed", "detailed2", "detailed3"};
    struct dc_experiment *experiment = &run->experiment;
    struct dc_metric_request request;
    if (metric_request_read(run->pool, &run->settings, &request, error))
        return -1;
    size_t detail = option_values(run->pool, &run->settings, "detailed").len;
    for (size_t i = 0; i < DC_MIN(detail, DC_LENGTH(levels)); i++)
        dc_append(run->pool, &request.names, levels[i]);
    experiment->keeps_default_events = detail;
    experiment->constants = request.constants;
    experiment->derive = option_values(run->pool, &run->settings, "derive");
    if (!request.names.len && !request.files.len)
        return 0;
    return dc_metrics_select(run->dataset->pool, &request, dc_machine_read(run->pool, ""),
                             &experiment->metrics, error);
}

static int read_experiment(struct run *run, const struct invocation *invocation,
                           struct dc_error *error)
{
    struct dc_pool *pool = run->pool;
    const char *file = option_text(&invocation->settings, "file");
    struct experiment_file spec = {0};
    if (file && (experiment_file_read(pool, file, groups + 1, &spec, error) ||
                 refuse_misplaced(&spec, error)))
        return -1;
    setting_list flags;
    if (take_commands(invocation, &spec, &flags, error))
        return -1;
    run->settings = settings_override(pool, &spec.settings, &invocation->settings);
    run->experiment.expect = option_values(pool, &run->settings, "expect");
    if (check_paths(run, &spec, error) || read_metrics(run, error) ||
        configs_from_file(pool, &spec, &flags, &run->experiment, error) ||
        seed_from_settings(&run->settings, &run->experiment.seed, error))
        return -1;
    return read_shard(run, error);
}

static int refuse_swept_outputs(const struct run *run, struct dc_error *error)
{
    dc_each (setting, &run->settings) {
        if (setting->option->type != OPTION_OUTPUT || !strchr(setting->value, '{'))
            continue;
        dc_each (config, &run->experiment.configs) {
            dc_each (parameter, &config->parameters) {
                if (!strstr(setting->value, dc_format(run->pool, "{%s}", parameter->name)))
                    continue;
                dc_fail(error, DC_USAGE, "{%s} is not filled in here", parameter->name);
                dc_remedy(error, "One file holds all the points of a sweep, so leave it out.");
                return option_blame(setting, error);
            }
        }
    }
    return 0;
}

static int check_flags(const struct run *run, struct dc_error *error)
{
    bool has_intervals = false;
    dc_each (config, &run->experiment.configs)
        has_intervals |= config->interval_ns > 0;
    if (given(run, "show-intervals") && !has_intervals) {
        dc_fail(error, DC_USAGE, "--show-intervals has no intervals to show");
        return dc_remedy(error, "Add -I TIME.");
    }
    if (given(run, "resume") && (!given(run, "save") || given(run, "force"))) {
        dc_fail(error, DC_USAGE, "--resume goes on with a saved file");
        return dc_remedy(error, "Name it with --save, and leave out --force.");
    }
    return refuse_swept_outputs(run, error);
}

static int plan_comparison(struct run *run, struct dc_error *error)
{
    struct dc_map workloads = {0};
    dc_each (config, &run->experiment.configs)
        dc_map_add(run->pool, &workloads, config->name);
    size_t count = workloads.entries.len;
    run->compares = gates_compare_workloads(run->gates) ||
                    option_values(run->pool, &run->settings, "command").len > 1;
    if (gates_check_workloads(run->gates, count, error))
        return -1;
    return run->compares ? dc_check_parts(count, error) : 0;
}

static int open_output(struct run *run, struct dc_error *error)
{
    const struct dc_summary empty = {.dataset = run->dataset};
    dc_strings parameters = {0};
    run->output = output_open(run->pool, &run->settings, error);
    if (!run->output)
        return -1;
    if (given(run, "dry-run"))
        return 0;
    dc_each (config, &run->experiment.configs)
        dc_each (parameter, &config->parameters)
            dc_add_once(run->pool, &parameters, "%s", parameter->name);
    output_expect_parameters(run->output, &parameters);
    return output_check(run->output, summary_table(run->pool, &empty, given(run, "show-intervals")),
                        error);
}

static int open_writer(struct run *run, struct dc_error *error)
{
    const char *path = option_text(&run->settings, "save");
    if (!path || given(run, "dry-run"))
        return 0;
    enum dc_save_mode mode = given(run, "resume")  ? DC_SAVE_RESUME
                             : given(run, "force") ? DC_SAVE_FORCE
                                                   : DC_SAVE_NEW;
    run->writer = dc_writer_open(path, mode, run->dataset, error);
    /* Only shuffled turns that were neither fixed nor paced have a first length in the file. */
    bool has_release_1_turns = false;
    dc_each (series, &run->dataset->series)
        has_release_1_turns |= (*series)->method.first_slice_ns > 0;
    dc_each (config, &run->experiment.configs)
        config->has_release_1_turns = has_release_1_turns;
    return run->writer ? 0 : -1;
}

/* Before the runs, so that nobody waits for rows that will be empty. */
static void warn_of_refusals(struct run *run)
{
    struct dc_findings findings = {0};
    dc_each (row, &run->session.header.rows)
        if (row->series.status != DC_STATUS_OK)
            dc_add_status_finding(run->pool, &findings, &row->series);
    print_findings(&findings, 0, DC_WARNING);
}

static int refuse_if_idle(const struct run *run, struct dc_error *error)
{
    if (run->session.plan.passes.len)
        return 0;
    dc_fail(error, DC_CANNOT, "none of the events can be counted here");
    return dc_remedy(error, "'detcount doctor' says what this machine can do.");
}

static int save_run(void *context, const struct dc_run *finished, struct dc_error *error)
{
    return dc_writer_add(((struct run *)context)->writer, finished, error);
}

/* Gives the exit status, or -1. Gates are evaluated only on a whole experiment. */
static int report(struct run *run, struct dc_error *error)
{
    struct dc_summary summary;
    if (inputs_summarize(&run->settings, run->dataset, &summary, error))
        return -1;

    struct dc_page page = summary_page(run->pool, &summary, summary_detail(&run->settings));
    struct dc_comparison comparison;
    if (run->compares &&
        !dc_compare_by(run->pool, &summary, DC_BY_WORKLOAD, &comparison, &(struct dc_error){0}))
        add_comparison(run->pool, &page, &comparison);
    if (output_print(run->output, &page, error))
        return -1;
    if (!run->finished)
        return 0;
    const struct dc_result_set *results = run->dataset->run_index->sets.at[0];
    if (results->present && !results->exited) {
        dc_fail(error, DC_FAILURE, "every run was killed or timed out");
        return dc_remedy(error,
                         "Raise --timeout, or look in its output, which --show-output passes on.");
    }
    int status = gates_enforce(run->gates, &summary, error);
    bool counted = !results->planned && run->session.plan.passes.len;
    dc_each (row, &summary.rows)
        counted |= row->runs > 0;
    if (status || counted)
        return status;
    if (refuse_if_idle(run, error))
        return -1;
    dc_fail(error, DC_CANNOT, "no event was counted in any run");
    return dc_remedy(error, "The report's notes say why.");
}

static int measure(struct run *run, struct dc_error *error)
{
    const struct dc_header *header = &run->session.header;
    if (dc_session_identify(&run->session, run->dataset->runs > 0, error))
        return -1;
    struct dc_result_set *results =
        run->writer ? dc_writer_start(run->writer, header, given(run, "seed"), error)
                    : dc_result_set_open(run->dataset, header, "this run", error);
    if (!results)
        return -1;
    dc_each (text, &run->experiment.expect)
        if (dc_expectation_check(run->dataset, *text, error))
            return -1;
    print_urgent(&header->findings);
    print_urgent(&run->dataset->findings);
    if (results->present && results->present == results->planned)
        print_warning("%s is complete already, so no run is made. This reports its saved runs.",
                      results->name);

    const struct dc_run_sink sink = {save_run, run};
    run->session.runner.progress = (struct dc_progress){progress_show, &run->progress};
    run->progress = progress_new(!given(run, "show-output"));
    run->finished = dc_session_run(&run->session, run->dataset, results, run->writer ? &sink : NULL,
                                   error) == 0;
    progress_clear(&run->progress);
    if (run->finished)
        return report(run, error);
    /* The finished runs are worth a report, if there is anyone left to read it. */
    struct dc_error second;
    if (results->present && error->fault != DC_SIGNAL + DC_SIGNAL_ORPHANED && report(run, &second))
        print_error(&second);
    return -1;
}

static int carry_out(struct run *run, struct invocation *invocation, struct dc_error *error)
{
    if (read_experiment(run, invocation, error) || check_flags(run, error))
        return -1;
    run->dataset->keep_intervals = given(run, "show-intervals");
    run->gates = gates_open(run->pool, &run->settings, error);
    if (!run->gates || plan_comparison(run, error) || open_output(run, error) ||
        open_writer(run, error) ||
        dc_session_open(run->dataset->pool, &run->experiment, DC_COUNTS_KERNEL_EVENTS,
                        &run->session, error) ||
        dc_derive_check(&run->session.header, error))
        return -1;
    warn_of_refusals(run);
    if (!given(run, "dry-run"))
        return measure(run, error);
    struct dc_page page = plan_page(run->pool, &run->session);
    return refuse_if_idle(run, error) ? -1 : output_print(run->output, &page, error);
}

static void announce_slow_exit(const struct run *run)
{
    enum { CLOSES_A_SECOND = 20 };
    size_t closes = dc_probe_slow_closes(run->session.host.probe);
    if (closes / CLOSES_A_SECOND > 2 && isatty(STDERR_FILENO))
        fprintf(
            stderr,
            "detcount: all is written. The kernel needs about %zu s to close %zu tracepoints.\n",
            closes / CLOSES_A_SECOND, closes);
}

static int run_experiment(struct invocation *invocation, struct dc_error *error)
{
    struct run run = {.pool = invocation->pool, .dataset = dc_dataset_new()};
    struct dc_error closing;
    int status = carry_out(&run, invocation, error);
    if (dc_writer_close(run.writer, run.finished, status < 0 ? &closing : error)) {
        if (status < 0)
            print_error(&closing);
        status = -1;
    }
    if (dc_writer_was_restored(run.writer))
        print_warning("%s was deleted or emptied during the run, and has been written again whole.",
                      option_text(&run.settings, "save"));
    gates_close(run.gates);
    output_close(run.output);
    announce_slow_exit(&run);
    dc_session_close(&run.session);
    dc_dataset_free(run.dataset);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a workload many times and report determinism and scaling error",
    .usage = "-- COMMAND...\n--command 'OLD' --command 'NEW'...\n-p PID --duration TIME\n-f "
             "EXPERIMENT.yaml",
    .examples =
        "  detcount run -- gcc -c some.c\n"
        "  detcount run -e task-clock --command './old big' --command './new big'\n"
        "  detcount run -M ipc,TopdownL1 --mux off,on,packed -- xz -kf big\n"
        "  detcount run -e page-faults:u --stabilize no-aslr -- gcc -c some.c\n"
        "  detcount run -e page-faults --mux emulated,shuffled --counters 4/16 -- xz -kf big\n"
        "  detcount run -e 'syscalls:sys_enter_*' -r 10 -- git status\n"
        "  detcount run -p 1234 --duration 1s -r 5 --per-thread\n"
        "  detcount run -L level=1,6,9 --save gzip.jsonl -- gzip -kf -{level} big\n\n"
        "The defaults are --runs 30 --privilege user,all --mux off,on, with events that suit\n"
        "the machine. No shell is involved; for a pipeline, measure sh -c '...'.\n",
    .groups = groups,
    .takes_workload = true,
    .starts_processes = true,
    .run = run_experiment,
};
