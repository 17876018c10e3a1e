#include "analysis/summary/findings.h"

#include "analysis/summary/scaling.h"

#include "backend/backend.h"
#include "record/run_index.h"

static const char *given_reason(struct dc_pool *pool, const struct dc_row *row)
{
    return dc_reason_text(pool, row->series->why);
}

static const char *zero_count(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    (void)pool;
    if (!row->runs || row->min != 0 || row->max != 0)
        return NULL;
    if (series->method.filter == DC_FILTER_KERNEL_ONLY && series->key.privilege == DC_USER)
        return "always 0 under 'user', because it happens only in the kernel. That shows nothing "
               "about determinism; count it with --privilege all.";
    if (series->key.mux != DC_MUX_OFF || series->method.from_glob ||
        row->verdict != DC_VERDICT_ZERO || dc_same(series->method.source, DC_SOURCE_DERIVED))
        return NULL;
    return "0 in every run, which shows nothing about determinism. Try a workload that causes it.";
}

static const char *ignored_filter(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    (void)pool;
    if (series->method.filter == DC_FILTER_IGNORED && series->key.privilege != DC_ALL && row->runs)
        return "the kernel ignores the privilege filter here, so the count is the same as under "
               "'all'.";
    if (series->method.filter == DC_FILTER_REFUSED &&
        dc_same(series->method.source, DC_SOURCE_PERF_EVENT) && row->runs)
        return "its PMU can't tell user from kernel, so it is measured once, as 'all'.";
    return NULL;
}

static const char *broken_truth(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    (void)pool;
    if (series->not_whole)
        return "some unmultiplexed runs did not count all the time, because another program or "
               "the NMI watchdog held a counter. They are left out and are nobody's truth. Stop "
               "other profilers, or measure again so that the passes are planned around them.";
    if (series->key.mux == DC_MUX_OFF && row->uncounted &&
        dc_same(series->method.source, DC_SOURCE_PERF_EVENT))
        return "opened but did not count in some unmultiplexed runs. Another program may have "
               "taken its counter, the workload may be set-uid, or it ran on another core type; "
               "'detcount doctor' shows what is free.";
    return NULL;
}

static const char *few_runs(struct dc_pool *pool, const struct dc_row *row)
{
    (void)pool;
    if (row->series->method.is_summary && row->runs)
        return "'perf stat -r' prints one summary of its runs, which can't show determinism. "
               "Record each run: for i in $(seq 30); do perf stat --append -o FILE CMD; done";
    return NULL;
}

static const char *odd_runs(struct dc_pool *pool, const struct dc_row *row)
{
    size_t odd = row->runs - row->commonest[0].runs;
    if (row->series->key.mux != DC_MUX_OFF || !odd || odd * 10 > row->runs)
        return NULL;
    return dc_format(pool,
                     "the same in all but %zu of %zu runs. An odd run is kept, not dropped as an "
                     "outlier; 'detcount explain' looks for its cause.",
                     odd, row->runs);
}

static const char *random_addresses(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    (void)pool;
    if (series->key.mux != DC_MUX_OFF || row->verdict != DC_VERDICT_VARIABLE ||
        !dc_ends_with(series->key.event, "faults") || !dc_same(series->method.controls, "none") ||
        series->method.system_wide)
        return NULL;
    return "page faults often vary with address randomisation. Try --stabilize no-aslr, or let "
           "'detcount explain' find the cause.";
}

static const char *missing_error(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    (void)pool;
    if (!row->multiplexed || row->status != DC_STATUS_OK)
        return NULL;
    if (dc_error_undetectable(&row->error))
        return "no error is detectable, since the unmultiplexed runs differ as much among "
               "themselves. Use --truth twin, or steady the workload with --stabilize.";
    if (row->error.runs && row->error.truth_runs == 1)
        return "the truth is a single other run, so the error includes the workload's own "
               "variation, whose size is unknown. Add unmultiplexed runs.";
    if (row->error.runs || row->max == 0)
        return NULL;
    if (dc_same(series->method.source, DC_SOURCE_IMPORT))
        return "multiplexed, so scaled from part of the run, with no unmultiplexed run of the same "
               "command to show the error. Give one too, measured with fewer events.";
    return "multiplexed, but no run has a truth other than 0, so there is no error to give.";
}

static const char *rotated_breakpoint(struct dc_pool *pool, const struct dc_row *row)
{
    (void)pool;
    if (!row->multiplexed || !dc_starts_with(row->series->key.event, "mem:") ||
        !dc_same(row->series->method.source, DC_SOURCE_PERF_EVENT))
        return NULL;
    return "every hit of a breakpoint slows the workload while it is watched, which biases its "
           "scaled count by more than any error bar shows. --mux off is exact.";
}

static const char *counted_switching(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_key *key = &row->series->key;
    (void)pool;
    if (!row->multiplexed || key->mux == DC_MUX_KERNEL || key->privilege == DC_USER ||
        !dc_same(row->series->method.source, DC_SOURCE_PERF_EVENT) || row->max == 0)
        return NULL;
    bool of_interruptions = dc_same(key->event, "context-switches") || dc_same(key->event, "cs") ||
                            dc_starts_with(key->event, "sched:sched_switch") ||
                            dc_starts_with(key->event, "irq");
    bool may_be_why = row->error.truth_series && row->error.bias_low > 0 && row->error.bias < 0.1;
    if (!of_interruptions && !may_be_why)
        return NULL;
    return "each switch of detcount's rotation interrupts the workload, and the kernel's work for "
           "that is counted too. Use --privilege user, a longer --slice or --mux off.";
}

static const char *reference_source(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_backend *backend = dc_backend_named(row->series->method.source);
    return row->runs && backend ? dc_reason_text(pool, backend->caveat) : NULL;
}

static dc_observation *const observations[] = {
    given_reason,       broken_truth,
    zero_count,         ignored_filter,
    few_runs,           odd_runs,
    random_addresses,   dc_advise_on_turns,
    dc_advise_on_order, dc_advise_on_run_intervals,
    rotated_breakpoint, counted_switching,
    missing_error,      reference_source,
};

static void gather(struct dc_summary *summary, dc_observation *observe)
{
    struct dc_pool *pool = dc_pool_new();
    dc_each (row, &summary->rows) {
        const char *words = observe(pool, row);
        if (words)
            dc_finding_add_row(summary->dataset->pool, &summary->findings, DC_CODE_HINT,
                               &row->series->key, words, NULL);
    }
    dc_pool_free(pool);
}

void dc_write_notes(struct dc_summary *summary)
{
    const struct dc_dataset *dataset = summary->dataset;
    dc_each (note, &dataset->warnings)
        dc_append(dataset->pool, &summary->notes, *note);
    dc_findings_merge(dataset->pool, &summary->findings, &dataset->findings);
    dc_run_index_findings(dataset, &summary->findings);
    dc_each (note, &dataset->notes)
        dc_append(dataset->pool, &summary->notes, *note);

    for (size_t i = 0; i < DC_LENGTH(observations); i++)
        gather(summary, observations[i]);
}
