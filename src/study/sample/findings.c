/* What the figures mean, and what to do about them. Each kind is said once, of its worst row. */
#include <math.h>

#include "record/estimate.h"
#include "study/sample/steps.h"

/* A share of the truth that is worth a sentence. */
#define NOTABLE 0.03

#define text(study, ...) dc_format((study)->pool, __VA_ARGS__)

/* About one row, or with NULL about them all. */
static void add(struct dc_sample_study *study, enum dc_code code, const struct dc_sampling *row,
                const char *sentences, const char *remedy)
{
    struct dc_finding *finding =
        dc_finding_add(study->pool, &study->findings, code, sentences, remedy);
    if (row)
        dc_finding_cover(study->pool, finding, dc_planned_key(study->pool, row->planned));
}

static void add_clause(struct dc_sample_study *study, enum dc_code code,
                       const struct dc_sample_subject *subject, const char *clause,
                       const char *remedy)
{
    dc_finding_add_row(study->pool, &study->findings, code,
                       dc_planned_key(study->pool, subject->planned), clause, remedy);
}

static const char *number(const struct dc_sample_study *study, double value)
{
    return dc_count_text(study->pool, value);
}

static const char *percent(const struct dc_sample_study *study, double share)
{
    return dc_share_text(study->pool, share, false);
}

static const char *label(const struct dc_sample_study *study, const struct dc_sampling *row)
{
    struct dc_pool *pool = study->pool;
    enum dc_mux mux = row->cell->mux;
    return dc_format(pool, "%s at %s%s", dc_subject_label(pool, row->planned),
                     dc_rate_text(pool, row->rate),
                     mux == DC_MUX_OFF ? "" : dc_format(pool, " (%s)", dc_mux_names[mux]));
}

/* The subject's row with the largest size above 0, or NULL. */
static const struct dc_sampling *worst(const struct dc_sample_study *study,
                                       const struct dc_sample_subject *subject,
                                       double (*size)(const struct dc_sampling *))
{
    const struct dc_sampling *found = NULL;
    dc_each (row, &study->rows)
        if ((*row)->subject == subject && size(*row) > (found ? size(found) : 0))
            found = *row;
    return found;
}

static double of_truth(const struct dc_sampling *row, double events)
{
    return row->total.truth > 0 ? events / row->total.truth : NAN;
}

static double lost_samples(const struct dc_sampling *row)
{
    return row->total.lost;
}

static double throttles(const struct dc_sampling *row)
{
    return row->total.throttled;
}

static double remainder_beyond_notable(const struct dc_sampling *row)
{
    return of_truth(row, row->total.missed.remainder) - NOTABLE;
}

static double other_beyond_notable(const struct dc_sampling *row)
{
    return fabs(of_truth(row, row->total.missed.other)) - NOTABLE;
}

static double multiplexed_error(const struct dc_sampling *row)
{
    const struct dc_sampled_total *total = &row->total;
    if (!(total->running < 1))
        return 0;
    /* What scaling gets wrong by itself, apart from what the samples miss. */
    return fabs(of_truth(row, total->missed.multiplexing) - (1 - total->running)) / total->running -
           NOTABLE;
}

static double late_runs(const struct dc_sampling *row)
{
    size_t late = 0;
    dc_each (run, &row->runs)
        late += run->was_late;
    return (double)late;
}

static double uncounted_runs(const struct dc_sampling *row)
{
    return (double)row->total.uncounted;
}

static double moved_distance(const struct dc_sampling *row)
{
    return row->shares_moved ? row->distortion.distance : 0;
}

static double unmoved_distance(const struct dc_sampling *row)
{
    return row->unmultiplexed ? 1 + row->distortion.noise : 0;
}

static double skid_beyond_notable(const struct dc_sampling *row)
{
    return row->planned->privilege == DC_USER ? row->in_kernel / row->profile.samples - NOTABLE : 0;
}

static struct dc_reason other_cause(const struct dc_sampling *row)
{
    bool is_clock = row->subject->trigger == DC_BY_TIMER;
    if (is_clock && row->total.period < DC_CLOCK_FLOOR)
        return (struct dc_reason){
            "A clock fires every 10us at most, while each sample is still taken for one period.",
            "Use a period of 10000 or more."};
    if (is_clock && row->planned->privilege != DC_ALL)
        return (struct dc_reason){"A clock counts user and kernel time alike, but ticks in the "
                                  "excluded mode give no sample.",
                                  "--privilege all keeps them."};
    if (is_clock)
        return (struct dc_reason){"Ticks that come late give one sample for several periods, as "
                                  "when a virtual CPU has to wait.",
                                  "Try a longer period."};
    if (row->rate.is_frequency)
        return (struct dc_reason){"The kernel changes the period to hold the frequency, and a "
                                  "sample's stated period need not be the one that ran.",
                                  "A fixed period (-c) has no such error."};
    return (struct dc_reason){
        "The PMU may interrupt late, filter what it samples, or round the period.", NULL};
}

static void explain_total(struct dc_sample_study *study, const struct dc_sample_subject *subject)
{
    const struct dc_sampling *row;
    if ((row = worst(study, subject, lost_samples)))
        add(study, DC_CODE_SAMPLES_LOST, row,
            text(study,
                 "%s lost %s samples a run, %s of all. 'corrected' adds them back; the profile "
                 "can't. %s",
                 label(study, row), number(study, ceil(row->total.lost)),
                 percent(study, row->total.lost / (row->total.lost + row->total.samples)),
                 row->ring_filled ? "The ring was full."
                                  : "The ring had room, so the kernel or the PMU dropped them."),
            row->ring_filled ? "Raise --mmap-pages or the period." : "Raise the period.");
    if ((row = worst(study, subject, throttles)))
        add(study, DC_CODE_THROTTLED, row,
            text(study,
                 "The kernel throttled %s %s times a run, which left %s of the events unsampled. "
                 "They are not reported as lost, so 'corrected' lacks them too.",
                 label(study, row), number(study, row->total.throttled),
                 percent(study, of_truth(row, row->total.missed.throttling))),
            text(study, "Use a longer period: kernel.perf_event_max_sample_rate is %s a second.",
                 number(study, (double)study->max_per_second)));
    if ((row = worst(study, subject, remainder_beyond_notable)))
        add(study, DC_CODE_UNSAMPLED, row,
            text(study,
                 "%s leaves a remainder of %s events, %s of the truth, unsampled. Each process and "
                 "thread (%s here) starts its own period on each CPU, and a short one may end "
                 "before its first sample.",
                 label(study, row), number(study, round(row->total.missed.remainder)),
                 percent(study, of_truth(row, row->total.missed.remainder)),
                 number(study, row->total.tasks)),
            "Use a shorter period.");
    if ((row = worst(study, subject, other_beyond_notable)))
        add(study, DC_CODE_UNSAMPLED, row,
            text(study, "The samples of %s %s %s of the truth for another reason. %s",
                 label(study, row), row->total.missed.other > 0 ? "miss" : "add",
                 percent(study, fabs(of_truth(row, row->total.missed.other))),
                 other_cause(row).text),
            other_cause(row).remedy);
}

static void explain_multiplexing(struct dc_sample_study *study,
                                 const struct dc_sample_subject *subject)
{
    const struct dc_sampling *row;
    if ((row = worst(study, subject, uncounted_runs)))
        add(study, DC_CODE_NO_TURN, row,
            text(study,
                 "%s had no turn in %zu of %zu runs. They count as 0 in 'naive', and 'corrected' "
                 "leaves them out.",
                 label(study, row), row->total.uncounted, row->runs.len),
            NULL);
    if (worst(study, subject, late_runs))
        add_clause(study, DC_CODE_LATE_SWITCHES, subject,
                   DC_LATE_CLAUSE ". 'corrected' is less accurate for it, and the profile has too "
                                  "much of the stretched turns.",
                   DC_LATE_REMEDY);
    if ((row = worst(study, subject, multiplexed_error)))
        add(study, DC_CODE_SCALING_ERROR, row,
            text(study,
                 "%s ran for %s of the time, which held %s of the events, so scaling by time is "
                 "off too. Phases do that, and so does sampling, which slows the workload during "
                 "its turns.",
                 label(study, row), percent(study, row->total.running),
                 percent(study, 1 - of_truth(row, row->total.missed.multiplexing))),
            NULL);
    if ((row = worst(study, subject, moved_distance)))
        add(study, DC_CODE_PROFILE_MOVED, row,
            text(study,
                 "Multiplexing moved the shares of %s: the profile is %s from the reference, "
                 "against %s without it.",
                 label(study, row), percent(study, row->distortion.distance),
                 percent(study, row->unmultiplexed->distortion.distance)),
            "Sample fewer events at once, or a longer run.");
    else if ((row = worst(study, subject, unmoved_distance)))
        add_clause(study, DC_CODE_PROFILE_UNMOVED, subject,
                   text(study,
                        "multiplexing did not move the shares by more than sampling noise, which "
                        "is up to %s.",
                        percent(study, row->distortion.noise)),
                   NULL);
}

static void explain_profiles(struct dc_sample_study *study, const struct dc_sample_subject *subject)
{
    const struct dc_sampling *late = worst(study, subject, skid_beyond_notable);
    if (late)
        add(study, DC_CODE_SKID, late,
            text(study,
                 "%s of the samples of %s fell in the kernel, though it counts user mode alone: "
                 "the interrupt comes late (skid).",
                 percent(study, late->in_kernel / late->profile.samples), label(study, late)),
            "A precise event (:pp) has less of that, where the PMU has them.");
    dc_each (each, &study->rows) {
        const struct dc_sampling *row = *each, *better = row->out_of_step;
        if (row->subject != subject || row->planned->copy)
            continue;
        if (better)
            add(study, DC_CODE_IN_STEP, row,
                text(
                    study,
                    "%s is in step with a loop: its samples keep falling on the same points of it.",
                    label(study, row)),
                text(study, "Use %s, which is %s from the reference instead of %s.",
                     dc_rate_text(study->pool, better->rate),
                     percent(study, better->distortion.distance),
                     percent(study, row->distortion.distance)));
        if (subject->trigger == DC_BY_IBS && !row->rate.is_frequency &&
            row->rate.value % DC_IBS_STEP)
            add(study, DC_CODE_PERIOD_ROUNDED, row, "IBS rounds a period down to a multiple of 16.",
                "Give one that is.");
    }
}

static void explain_reference(struct dc_sample_study *study,
                              const struct dc_sample_subject *subject)
{
    const struct dc_sampling *reference = subject->reference;
    bool is_excluded = subject->planned->privilege == DC_USER &&
                       subject->planned->event->filter == DC_FILTER_KERNEL_ONLY;
    if (!reference->runs.len)
        return;
    if (!subject->reference_is_sound)
        add_clause(study, DC_CODE_NO_REFERENCE, subject,
                   text(study,
                        "there is no reference, so profiles are not judged. Even at %s it was "
                        "throttled, rotated or lost samples.",
                        dc_rate_text(study->pool, reference->rate)),
                   "Stop other profilers, and try again on a quieter machine.");
    else if (reference->total.truth == 0)
        add_clause(study, DC_CODE_ALWAYS_ZERO, subject,
                   "never happened, so there is nothing to sample.",
                   is_excluded ? "It happens only in the kernel: use --privilege all." : NULL);
    else if (reference->rate.value > 1)
        add_clause(
            study, DC_CODE_SAMPLED_REFERENCE, subject,
            text(study,
                 "the reference is itself sampled, at the smallest safe period: %s, for %s samples "
                 "a run. A bias that every period shares, such as skid, does not show.",
                 number(study, (double)reference->rate.value),
                 number(study, round(reference->total.samples))),
            NULL);
    if (subject->advice.falls_short)
        add_clause(study, DC_CODE_TOO_SHORT, subject,
                   text(study,
                        "one run of this workload is too short to give the shares to within %s at "
                        "any safe period.",
                        percent(study, study->request->accuracy)),
                   "Sample a longer one, or add up several.");
}

static void explain_data(struct dc_sample_study *study, const struct dc_sample_subject *subject)
{
    double samples = 0, addresses = 0, latencies = 0;
    dc_each (row, &study->rows) {
        if ((*row)->subject != subject)
            continue;
        samples += (*row)->profile.samples;
        addresses += (*row)->data[DC_DATA_PLACES].samples;
        latencies += (*row)->data[DC_DATA_LEVELS].samples;
    }
    if (samples > 0 && addresses == 0)
        add_clause(study, DC_CODE_DATA_MISSING, subject, "no sample has a data address.",
                   "Page faults, breakpoints and precise memory events give one.");
    else if (addresses < samples)
        add_clause(
            study, DC_CODE_DATA_MISSING, subject,
            text(study,
                 "%s of the samples have a data address, and the data's shares are of those.",
                 percent(study, addresses / samples)),
            NULL);
    if (latencies > 0)
        add_clause(study, DC_CODE_LATENCY_SCOPE, subject,
                   "latencies are in cycles, and are of the accesses that the hardware picked. "
                   "With a threshold (ldlat) the quicker ones are left out, so the mean is not "
                   "that of all loads.",
                   NULL);
}

static void explain_runs(struct dc_sample_study *study)
{
    const struct dc_configuration *config = &study->request->config;
    const dc_strings *unreadable = &study->names.objects.unreadable;
    bool rotates = false;
    dc_each (row, &study->rows) {
        rotates |= (*row)->cell->mux != DC_MUX_OFF;
        if (dc_same((*row)->total.truth_source, "separate"))
            add(study, DC_CODE_SEPARATE_TRUTH, *row,
                "Where an event that takes a counter is multiplexed or throttled, its truth comes "
                "from separate runs, so the workload's own variation looks like error.",
                NULL);
    }
    if (!rotates && (config->counters || config->slice_ns))
        add(study, DC_CODE_NOT_MULTIPLEXED, NULL, "Nothing was multiplexed.",
            "--counters and --slice need --mux emulated or --mux shuffled.");
    if (study->loss_is_rough)
        add(study, DC_CODE_LOSS_UNREPORTED, NULL,
            "Before Linux 6.0 samples lost at the end of a run go unreported, so 'lost' may be too "
            "low.",
            NULL);
    if (study->lost_sideband)
        add(study, DC_CODE_SIDEBAND_LOST, NULL,
            "Some records of mappings and processes were lost, so samples may stand under "
            "[unknown] or under a wrong name.",
            NULL);
    if (unreadable->len)
        add(study, DC_CODE_NO_SYMBOLS, NULL,
            text(study,
                 "No symbols could be read from %s, so samples there are given by file offset.",
                 dc_join_prose(study->pool, unreadable, 3)),
            NULL);
}

void dc_sample_add_findings(struct dc_sample_study *study)
{
    dc_findings_merge(study->pool, &study->findings, &study->session.header.findings);
    dc_run_tally_findings(study->pool, &study->tally, &study->findings);
    dc_each (subject, &study->subjects) {
        explain_profiles(study, *subject);
        explain_multiplexing(study, *subject);
        explain_total(study, *subject);
        explain_reference(study, *subject);
        if (study->request->wants_data)
            explain_data(study, *subject);
        if ((*subject)->planned->privilege != DC_USER && !study->names.objects.kernel.functions.len)
            add_clause(study, DC_CODE_NO_SYMBOLS, *subject,
                       "/proc/kallsyms hides the kernel's addresses, so all its functions stand as "
                       "[kernel].",
                       "Root sees them, unless kernel.kptr_restrict is 2.");
    }
    if (study->request->wants_data && !study->names.data[DC_DATA_LEVELS].all.len)
        add(study, DC_CODE_DATA_MISSING, NULL,
            text(study, "There is no latency or memory level%s.",
                 study->machine->core_pmus ? "" : ", since this machine has no PMU"),
            "They need a precise memory event, which is cpu/mem-loads,ldlat=30/pp on Intel and "
            "ibs_op// on AMD.");
    explain_runs(study);
}
