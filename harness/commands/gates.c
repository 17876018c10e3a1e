#include "commands/gates.h"

#include "io/destination.h"
#include "io/inputs.h"
#include "io/message.h"
#include "options/command.h"
#include "report/gate_functions.h"
#include "report/junit.h"
#include "table/escape.h"

#define LIMIT OPTION_REPEATED, "[EVENT=]P%"

const struct option_group gate_options = {
    "Gates (exit 3 if one fails, 4 if one is undecided)",
    (const struct option_spec[]){
        {"deterministic", 0, OPTION_REPEATED, "EVENT", "The same count in every run"},
        {"max-cv", 0, LIMIT, "The most that a count may vary: stddev over mean"},
        {"baseline", 0, OPTION_PATH, "FILE",
         "Earlier results, for the next three (the first of several workloads)"},
        {"max-change", 0, LIMIT, "The most that a mean may rise or fall from the baseline's"},
        {"max-increase", 0, LIMIT, "The most that it may rise; any fall passes"},
        {"max-decrease", 0, LIMIT, "The most that it may fall; any rise passes"},
        {"max-error", 0, LIMIT, "The largest mean error of a multiplexed count"},
        {"max-worst-error", 0, LIMIT, "The largest error in any one run"},
        {"max-bias", 0, LIMIT, "The largest mean signed error"},
        {"min-running", 0, LIMIT, "The least share of the time that a multiplexed event counts"},
        {"min-runs", 0, OPTION_VALUE, "N",
         "The fewest runs that a gate may pass on; for --deterministic the default is 10"},
        {"junit", 0, OPTION_OUTPUT, "FILE", "Also write the outcomes as JUnit XML"},
        {0},
    },
};

struct gates {
    struct dc_pool *pool;
    struct dc_gates limits;
    struct setting change;     /* the last gate on a change, or zeroed */
    input_sets baseline;       /* one, or none */
    struct destination *junit; /* NULL once it is written */
};

static int read_limits(struct gates *gates, const setting_list *settings, struct dc_error *error)
{
    dc_each (setting, settings) {
        int kind = dc_term_find(dc_gate_names, setting->option->name);
        if (kind >= 0 && dc_gates_add(gates->pool, &gates->limits, kind, setting->value, error))
            return option_blame(setting, error);
        if (kind >= 0 && dc_gate_is_on_change(kind))
            gates->change = *setting;
    }
    uint64_t min_runs = 0;
    if (option_count(settings, "min-runs", 1, UINT32_MAX, &min_runs, error))
        return -1;
    gates->limits.min_runs = min_runs;
    return 0;
}

/* An option that would do nothing lets its user believe that something was checked. */
static int refuse_idle_options(const struct gates *gates, const setting_list *settings,
                               struct dc_error *error)
{
    const struct setting *baseline = option_find(settings, "baseline");
    if (baseline && !gates->change.option) {
        dc_fail(error, DC_USAGE, "needs --max-change, --max-increase or --max-decrease");
        dc_remedy(error, "Give both, as in --baseline before.jsonl --max-change 1%%.");
        return option_blame(baseline, error);
    }
    const struct setting *idle = option_find(settings, "junit");
    idle = idle ? idle : option_find(settings, "min-runs");
    if (!idle || gates_given(gates))
        return 0;
    dc_fail(error, DC_USAGE, "there is no gate for it");
    dc_remedy(error,
              "Add one, such as --deterministic EVENT or --max-error 5%%. The number of runs "
              "to make is -r N.");
    return option_blame(idle, error);
}

static int read_baseline(struct gates *gates, const setting_list *settings, struct dc_error *error)
{
    const struct setting *setting = option_find(settings, "baseline");
    if (!setting)
        return 0;
    struct input_set *baseline = dc_push(gates->pool, &gates->baseline);
    dc_append(gates->pool, &baseline->paths, setting->value);
    setting_list formulas = {0};
    dc_each (other, settings)
        if (is_metric_option(other) || filter_has(other))
            dc_append(gates->pool, &formulas, *other);
    if (inputs_load(&gates->baseline, &formulas, false, error))
        return option_blame(setting, error);
    gates->limits.baseline = &baseline->summary;
    /* Now, so that nobody waits for runs that can't pass. */
    struct dc_findings findings = {0};
    dc_add_baseline_findings(gates->pool, &findings, &baseline->summary);
    print_urgent(&findings);
    return 0;
}

static void drop_junit(struct gates *gates)
{
    destination_close(gates->junit);
    gates->junit = NULL;
}

static int open_junit(struct gates *gates, const setting_list *settings, struct dc_error *error)
{
    const struct setting *setting = option_find(settings, "junit");
    if (!setting)
        return 0;
    gates->junit = destination_open(gates->pool, setting->value, error);
    if (!gates->junit)
        return option_blame(setting, error);
    if (option_find(settings, "dry-run"))
        drop_junit(gates);
    return 0;
}

struct gates *gates_open(struct dc_pool *pool, const setting_list *settings, struct dc_error *error)
{
    struct gates *gates = dc_new(pool, struct gates, 1);
    gates->pool = pool;
    if (!read_limits(gates, settings, error) && !refuse_idle_options(gates, settings, error) &&
        !read_baseline(gates, settings, error) && !open_junit(gates, settings, error))
        return gates;
    gates_close(gates);
    return NULL;
}

bool gates_given(const struct gates *gates)
{
    return gates->limits.list.len;
}

bool gates_compare_workloads(const struct gates *gates)
{
    return gates->change.option && !gates->limits.baseline;
}

int gates_check_workloads(const struct gates *gates, size_t workloads, struct dc_error *error)
{
    if (!gates_compare_workloads(gates))
        return 0;
    if (workloads > 1)
        return dc_check_parts(workloads, error);
    dc_fail(error, DC_USAGE, "needs --baseline, or several workloads");
    dc_remedy(error,
              "Give --baseline before.jsonl, or measure with --command 'OLD' --command 'NEW'.");
    return option_blame(&gates->change, error);
}

struct dc_gate_report gates_evaluate(const struct gates *gates, const struct dc_summary *summary)
{
    return dc_gates_evaluate(gates->pool, &gates->limits, summary);
}

const char *gates_tally(struct dc_pool *pool, const struct dc_gate_report *report)
{
    dc_strings parts = {0};
    for (int outcome = DC_FAILED; outcome >= DC_SKIPPED; outcome--)
        if (report->counts[outcome])
            dc_append(
                pool, &parts,
                dc_format(pool, "%zu %s", report->counts[outcome], dc_outcome_names[outcome]));
    return dc_join(pool, &parts, ", ");
}

void gates_print(const struct dc_gate_report *report)
{
    print_findings(&report->findings, report->configurations, DC_WARNING);
    struct dc_pool *pool = dc_pool_new();
    for (enum dc_outcome outcome = DC_FAILED; outcome > DC_PASSED; outcome--) {
        dc_each (result, &report->results) {
            if (result->outcome != outcome)
                continue;
            const char *line =
                dc_format(pool, "%s: %s: %s", result->gate->text, result->subject, result->reason);
            fprintf(stderr, "detcount: gate %s: %s\n", dc_outcome_names[outcome],
                    dc_visible(pool, line));
            fputs(gate_functions_text(pool, result), stderr);
        }
    }
    dc_pool_free(pool);
}

int gates_conclude(struct gates *gates, const struct dc_gate_report *report, struct dc_error *error)
{
    if (gates->junit) {
        junit_write(destination_stream(gates->junit), report);
        int failed = destination_finish(gates->junit, error);
        drop_junit(gates);
        if (failed)
            return -1;
    }
    if (report->outcome == DC_PASSED)
        return 0;
    return report->outcome == DC_FAILED ? DC_GATE : DC_CANNOT;
}

int gates_enforce(struct gates *gates, const struct dc_summary *summary, struct dc_error *error)
{
    if (!gates_given(gates))
        return 0;
    struct dc_gate_report report = gates_evaluate(gates, summary);
    /* The report has the summary's findings, but the gates' own have no other place. */
    struct dc_findings own = {0};
    dc_each (finding, &report.findings)
        if (!dc_map_find(&summary->findings.index, *finding))
            dc_finding_merge(gates->pool, &own, *finding);
    print_findings(&own, report.configurations, DC_INFO);
    gates_print(&report);
    fprintf(stderr, "detcount: gates: %s\n", gates_tally(gates->pool, &report));
    return gates_conclude(gates, &report, error);
}

static void conclude_unevaluated(struct gates *gates)
{
    struct dc_gate_report report = {.outcome = DC_UNDECIDED};
    dc_each (gate, &gates->limits.list) {
        struct dc_gate_result result = dc_gate_blank_result(gate);
        result.reason = "detcount stopped before it reached the gates; see its messages";
        dc_append(gates->pool, &report.results, result);
    }
    report.counts[DC_UNDECIDED] = report.results.len;
    struct dc_error error;
    if (gates_conclude(gates, &report, &error) < 0)
        print_warning("%s", error.cause);
}

void gates_close(struct gates *gates)
{
    if (!gates)
        return;
    if (gates->junit)
        conclude_unevaluated(gates);
    inputs_free(&gates->baseline);
}
