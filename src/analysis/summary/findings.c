#include "analysis/summary/findings.h"

#include "analysis/metric/top_down.h"
#include "analysis/summary/disturbance.h"
#include "analysis/summary/scaling.h"
#include "backend/backend.h"
#include "record/estimate.h"
#include "record/run_index.h"
#include "record/truth.h"

void dc_observe(const struct dc_observer *observer, enum dc_code code, const char *clause,
                const char *remedy)
{
    dc_finding_add_row(observer->summary->dataset->pool, &observer->summary->findings, code,
                       &observer->row->series->key, clause, remedy);
}

void dc_add_status_finding(struct dc_pool *pool, struct dc_findings *findings,
                           const struct dc_series *series)
{
    const struct dc_reason *why = &series->why;
    if (why->text && series->status == DC_STATUS_OK)
        dc_finding_add_row(pool, findings, DC_CODE_CORE_TYPES, &series->key, why->text,
                           why->remedy);
    else if (why->text)
        dc_finding_add_row(pool, findings, DC_CODE_NOT_COUNTED, &series->key,
                           dc_format(pool, "not counted. %s", why->text), why->remedy);
}

static bool is_from(const struct dc_row *row, const char *source)
{
    return dc_same(row->series->method.source, source);
}

static void zero_count(const struct dc_observer *observer, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    bool implausible = row->invalid && dc_finding_is(row->invalid, DC_CODE_IMPLAUSIBLE);
    if (!row->runs || row->min != 0 || row->max != 0 || implausible)
        return;
    if (series->method.filter == DC_FILTER_KERNEL_ONLY && series->key.privilege == DC_USER)
        dc_observe(observer, DC_CODE_ALWAYS_ZERO,
                   "always 0 under 'user', because it happens only in the kernel. That shows "
                   "nothing about determinism.",
                   "Count it with --privilege all.");
    else if (series->key.mux == DC_MUX_OFF && !series->method.from_glob && !series->key.region &&
             !series->key.thread && row->verdict == DC_VERDICT_ZERO &&
             !is_from(row, DC_SOURCE_DERIVED))
        dc_observe(observer, DC_CODE_ALWAYS_ZERO,
                   "0 in every run, which shows nothing about determinism.",
                   "Try a workload that causes it.");
}

static void ignored_filter(const struct dc_observer *observer, const struct dc_row *row)
{
    enum dc_filter filter = row->series->method.filter;
    if (row->runs && filter == DC_FILTER_IGNORED && row->series->key.privilege != DC_ALL)
        dc_observe(observer, DC_CODE_PRIVILEGE_IGNORED,
                   "the kernel ignores the privilege filter here, so the count is the same as "
                   "under 'all'.",
                   NULL);
    if (row->runs && filter == DC_FILTER_REFUSED && is_from(row, DC_SOURCE_PERF_EVENT))
        dc_observe(observer, DC_CODE_PRIVILEGE_IGNORED,
                   "its PMU can't tell user from kernel, so it is measured once, as 'all'.", NULL);
}

static void counter_taken(const struct dc_observer *observer, const struct dc_row *row)
{
    if (row->series->not_whole)
        dc_observe(observer, DC_CODE_COUNTER_TAKEN,
                   "some unmultiplexed runs did not count all the time, because another program or "
                   "the NMI watchdog held a counter. They are left out, also as a truth.",
                   "Stop other profilers, or measure again so that the passes are planned around "
                   "them.");
    else if (row->series->key.mux == DC_MUX_OFF && row->uncounted && !row->series->method.window &&
             is_from(row, DC_SOURCE_PERF_EVENT))
        dc_observe(
            observer, DC_CODE_COUNTER_TAKEN,
            "opened but did not count in some unmultiplexed runs. Another program may have "
            "taken its counter, the workload may be set-uid, or it ran on another core type.",
            "'detcount doctor' shows what is free.");
}

static void hidden_runs(const struct dc_observer *observer, const struct dc_row *row)
{
    if (row->series->method.is_summary && row->runs)
        dc_observe(observer, DC_CODE_PERF_SUMMARY,
                   "'perf stat -r' prints one summary of its runs, which can't show determinism.",
                   "Record each run: for i in $(seq 30); do perf stat --append -o FILE CMD; done");
}

static void odd_runs(const struct dc_observer *observer, const struct dc_row *row)
{
    size_t odd = row->runs - row->commonest[0].runs;
    if (row->series->key.mux == DC_MUX_OFF && odd && odd * 10 <= row->runs)
        dc_observe(observer, DC_CODE_ODD_RUNS,
                   dc_format(observer->scratch,
                             "the same in all but %zu of %zu runs. An odd run is kept, not dropped "
                             "as an outlier.",
                             odd, row->runs),
                   row->series->method.attached ? NULL : "'detcount explain' looks for its cause.");
}

static void random_addresses(const struct dc_observer *observer, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    if (series->key.mux == DC_MUX_OFF && row->verdict == DC_VERDICT_VARIABLE &&
        dc_ends_with(series->key.event, "faults") && dc_same(series->method.controls, "none") &&
        !series->method.system_wide && !series->method.attached)
        dc_observe(observer, DC_CODE_RANDOM_ADDRESSES,
                   "page faults often vary with address randomisation.",
                   "Try --stabilize no-aslr, or let 'detcount explain' find the cause.");
}

static void missing_error(const struct dc_observer *observer, const struct dc_row *row)
{
    if (!row->multiplexed || row->status != DC_STATUS_OK || dc_series_left_core_type(row->series))
        return;
    bool lacks_truth = !row->error.runs && row->max != 0;
    if (dc_error_undetectable(&row->error))
        dc_observe(observer, DC_CODE_ERROR_UNDETECTABLE,
                   "no error is detectable, since the unmultiplexed runs differ as much among "
                   "themselves.",
                   "Use --truth twin, or steady the workload with --stabilize.");
    else if (row->error.runs && row->error.truth_runs == 1)
        dc_observe(observer, DC_CODE_SEPARATE_TRUTH,
                   "the truth is a single other run, so the error includes the workload's own "
                   "variation, whose size is unknown.",
                   "Add unmultiplexed runs.");
    else if (lacks_truth && (is_from(row, DC_SOURCE_IMPORT) ||
                             (is_from(row, DC_SOURCE_DERIVED) && !row->run_index)))
        dc_observe(observer, DC_CODE_NO_TRUTH,
                   "multiplexed, so scaled from part of the run, with no unmultiplexed run of the "
                   "same command to show the error.",
                   "Give one too, measured with fewer events.");
    else if (lacks_truth)
        dc_observe(
            observer, DC_CODE_NO_TRUTH,
            "multiplexed, but no run has a truth other than 0, so there is no error to give.",
            NULL);
}

static void late_switches(const struct dc_observer *observer, const struct dc_row *row)
{
    bool was_late = false;
    dc_each (reading, &row->series->readings)
        was_late |= reading->flags & DC_READING_LATE;
    if (was_late)
        dc_observe(observer, DC_CODE_LATE_SWITCHES,
                   DC_LATE_CLAUSE
                   ". Those counts are less accurate, and their per-run intervals wider.",
                   DC_LATE_REMEDY);
}

static void rotated_breakpoint(const struct dc_observer *observer, const struct dc_row *row)
{
    if (row->multiplexed && dc_starts_with(row->series->key.event, "mem:") &&
        is_from(row, DC_SOURCE_PERF_EVENT))
        dc_observe(observer, DC_CODE_BREAKPOINT_BIAS,
                   "every hit of a breakpoint slows the workload while it is watched, which biases "
                   "its scaled count by more than any per-run interval shows.",
                   "--mux off is exact.");
}

static void lost_samples(const struct dc_observer *observer, const struct dc_row *row)
{
    if (dc_map_find(&row->series->functions.sums, &dc_lost_samples))
        dc_observe(observer, DC_CODE_SAMPLES_LOST,
                   "the total is whole, but the part under " DC_LOST_SAMPLES
                   " is missing from its functions.",
                   "Split fewer events at once, or raise 'ulimit -l' for larger buffers.");
}

static void no_regions(const struct dc_observer *observer, const struct dc_row *row)
{
    bool has_any = false;
    dc_each (part, &row->series->parts)
        has_any |= (*part)->key.region != NULL;
    if (row->series->method.by_region && row->runs && !has_any)
        dc_observe(observer, DC_CODE_NO_REGIONS,
                   "no run entered a region, so there is only the whole run.",
                   "Mark one with detcount_begin and detcount_end, and let the program keep its "
                   "environment.");
}

/* It is constant for user-mode counts that repeat, and for the kernel's events such as calls. */
static void uncertain_overhead(const struct dc_observer *observer, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    bool is_constant =
        series->method.filter == DC_FILTER_KERNEL_ONLY ||
        (series->method.filter == DC_FILTER_APPLIES && series->key.privilege == DC_USER &&
         (row->verdict != DC_VERDICT_VARIABLE || row->multiplexed));
    if (row->overhead * 10 > row->mean && !is_constant && is_from(row, DC_SOURCE_PERF_EVENT))
        dc_observe(observer, DC_CODE_MARKER_COST,
                   "the overhead that was taken out is an estimate, and over a tenth of the count.",
                   "Use a larger region, or count instructions:u.");
}

static void backend_caveat(const struct dc_observer *observer, const struct dc_row *row)
{
    const struct dc_backend *backend = dc_backend_named(row->series->method.source);
    if (row->runs && backend && backend->caveat.text)
        dc_observe(observer, DC_CODE_REFERENCE_COUNTER, backend->caveat.text,
                   backend->caveat.remedy);
}

static dc_observation *const observations[] = {
    counter_taken,     zero_count,         ignored_filter,
    hidden_runs,       odd_runs,           random_addresses,
    dc_observe_turns,  dc_observe_order,   dc_observe_run_intervals,
    late_switches,     rotated_breakpoint, dc_observe_disturbance,
    dc_observe_probes, missing_error,      lost_samples,
    no_regions,        uncertain_overhead, backend_caveat,
};

static void observe_rows(struct dc_summary *summary, dc_observation *observation)
{
    struct dc_pool *scratch = dc_pool_new();
    dc_each (row, &summary->rows)
        observation(&(struct dc_observer){scratch, summary, row}, row);
    dc_pool_free(scratch);
}

static void mark_invalid_rows(struct dc_summary *summary)
{
    const struct dc_dataset *dataset = summary->dataset;
    /* A formula's row is no better than its operands. */
    dc_each (finding, &summary->findings)
        if ((*finding)->severity == DC_INVALID)
            dc_finding_cover_derived(dataset->pool, dataset, *finding);
    struct dc_map invalid = dc_invalid_rows(dataset, &summary->findings);
    dc_each (row, &summary->rows) {
        const struct dc_series *truth = row->error.truth_series;
        row->invalid = dc_map_get(&invalid, &row->series->key);
        row->invalid_truth = truth ? dc_map_get(&invalid, &truth->key) : NULL;
    }
    dc_map_clear(&invalid);
}

static void cover_parts(const struct dc_dataset *dataset, struct dc_finding *finding)
{
    for (size_t i = 0, named = finding->rows.len; i < named; i++) {
        const struct dc_series *series = dc_dataset_find(dataset, finding->rows.at[i]);
        for (size_t part = 0; series && part < series->parts.len; part++)
            dc_finding_cover(dataset->pool, finding, &series->parts.at[part]->key);
    }
}

void dc_summary_add_findings(struct dc_summary *summary)
{
    const struct dc_dataset *dataset = summary->dataset;

    dc_findings_merge(dataset->pool, &summary->findings, &dataset->findings);
    dc_each (finding, &summary->findings)
        cover_parts(dataset, *finding);
    dc_run_index_findings(dataset, &summary->findings);

    dc_each (row, &summary->rows)
        dc_add_status_finding(dataset->pool, &summary->findings, row->series);
    /* Some observations pass over invalid rows, and others may find more. */
    mark_invalid_rows(summary);
    for (size_t i = 0; i < DC_LENGTH(observations); i++)
        observe_rows(summary, observations[i]);
    dc_note_largest_changed(summary);
    mark_invalid_rows(summary);
    dc_advise_better_modes(summary);
}
