/* What the figures mean, and what to do about them. Each kind is said once, of its worst row. */
#include <math.h>

#include "study/sample/steps.h"

/* A share of the truth that is worth a sentence. */
#define NOTABLE 0.03

#define note(study, ...) dc_add_once((study)->pool, &(study)->notes, __VA_ARGS__)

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

static const char *other_cause(const struct dc_sampling *row)
{
    const struct dc_sample_subject *subject = row->subject;
    bool is_clock = subject->trigger == DC_BY_TIMER;
    if (is_clock && row->total.period < DC_CLOCK_FLOOR)
        return "A clock fires every 10us at most, while each sample is still taken for one period. "
               "Use a period of 10000 or more.";
    if (is_clock && row->planned->privilege != DC_ALL)
        return "A clock counts user and kernel time alike, but ticks in the excluded mode give no "
               "sample. --privilege all keeps them.";
    if (is_clock)
        return "Ticks that come late give one sample for several periods, as when a virtual CPU "
               "has to wait. Try a longer period.";
    if (row->rate.is_frequency)
        return "The kernel changes the period to hold the frequency, and a sample's stated period "
               "need not be the one that ran. A fixed period (-c) has no such error.";
    return "The PMU may interrupt late, filter what it samples, or round the period.";
}

static void explain_total(struct dc_sample_study *study, const struct dc_sample_subject *subject)
{
    const struct dc_sampling *row;
    if ((row = worst(study, subject, lost_samples)))
        note(study,
             "%s lost %s samples a run, %s of all. 'corrected' adds them back; the profile can't. "
             "%s",
             label(study, row), number(study, ceil(row->total.lost)),
             percent(study, row->total.lost / (row->total.lost + row->total.samples)),
             row->ring_filled
                 ? "The ring was full: raise --mmap-pages or the period."
                 : "The ring had room, so the kernel or the PMU dropped them: raise the period.");
    if ((row = worst(study, subject, throttles)))
        note(study,
             "The kernel throttled %s %s times a run, which left %s of the events unsampled. "
             "They are not reported as lost, so 'corrected' lacks them too. Use a longer period: "
             "kernel.perf_event_max_sample_rate is %s a second.",
             label(study, row), number(study, row->total.throttled),
             percent(study, of_truth(row, row->total.missed.throttling)),
             number(study, (double)study->max_per_second));
    if ((row = worst(study, subject, remainder_beyond_notable)))
        note(study,
             "%s leaves a remainder of %s events, %s of the truth, unsampled. Each process and "
             "thread (%s here) starts its own period on each CPU, and a short one may end before "
             "its first sample. Use a shorter period.",
             label(study, row), number(study, round(row->total.missed.remainder)),
             percent(study, of_truth(row, row->total.missed.remainder)),
             number(study, row->total.tasks));
    if ((row = worst(study, subject, other_beyond_notable)))
        note(study, "The samples of %s %s %s of the truth for another reason. %s",
             label(study, row), row->total.missed.other > 0 ? "miss" : "add",
             percent(study, fabs(of_truth(row, row->total.missed.other))), other_cause(row));
}

static void explain_multiplexing(struct dc_sample_study *study,
                                 const struct dc_sample_subject *subject)
{
    const struct dc_sampling *row;
    if ((row = worst(study, subject, uncounted_runs)))
        note(study,
             "%s had no turn in %zu of %zu runs. They count as 0 in 'naive', and 'corrected' "
             "leaves them out.",
             label(study, row), row->total.uncounted, row->runs.len);
    if ((row = worst(study, subject, multiplexed_error)))
        note(
            study,
            "%s ran for %s of the time, which held %s of the events, so scaling by time is off "
            "too. Phases do that, and so does sampling, which slows the workload during its turns.",
            label(study, row), percent(study, row->total.running),
            percent(study, 1 - of_truth(row, row->total.missed.multiplexing)));
    if ((row = worst(study, subject, moved_distance)))
        note(study,
             "Multiplexing moved the shares of %s: the profile is %s from the reference, against "
             "%s without it. %s",
             label(study, row), percent(study, row->distortion.distance),
             percent(study, row->unmultiplexed->distortion.distance),
             "Sample fewer events at once, or a longer run.");
    else if ((row = worst(study, subject, unmoved_distance)))
        note(study,
             "Multiplexing did not move the shares of %s by more than sampling noise, which is "
             "up to %s.",
             dc_subject_label(study->pool, row->planned), percent(study, row->distortion.noise));
}

static void explain_profiles(struct dc_sample_study *study, const struct dc_sample_subject *subject)
{
    const struct dc_sampling *late = worst(study, subject, skid_beyond_notable);
    if (late)
        note(study,
             "%s of the samples of %s fell in the kernel, though it counts user mode alone: the "
             "interrupt comes late (skid). A precise event (:pp) has less of that, where the PMU "
             "has them.",
             percent(study, late->in_kernel / late->profile.samples), label(study, late));
    dc_each (each, &study->rows) {
        const struct dc_sampling *row = *each, *better = row->out_of_step;
        if (row->subject != subject || row->planned->copy)
            continue;
        if (better)
            note(study,
                 "%s is in step with a loop: its samples keep falling on the same points of it. "
                 "Use %s, which is %s from the reference instead of %s.",
                 label(study, row), dc_rate_text(study->pool, better->rate),
                 percent(study, better->distortion.distance),
                 percent(study, row->distortion.distance));
        if (subject->trigger == DC_BY_IBS && !row->rate.is_frequency &&
            row->rate.value % DC_IBS_STEP)
            note(study, "IBS rounds a period down to a multiple of 16. Give one that is.");
    }
}

static void explain_reference(struct dc_sample_study *study,
                              const struct dc_sample_subject *subject)
{
    const struct dc_sampling *reference = subject->reference;
    const char *name = dc_subject_label(study->pool, subject->planned);
    if (!reference->runs.len)
        return;
    if (!subject->reference_is_sound)
        note(study,
             "%s has no reference, so its profiles are not judged: even at %s it was throttled, "
             "rotated or lost samples. Stop other profilers, and try again on a quieter machine.",
             name, dc_rate_text(study->pool, reference->rate));
    else if (reference->total.truth == 0)
        note(study, "%s never happened, so there is nothing to sample.%s", name,
             subject->planned->privilege == DC_USER &&
                     subject->planned->event->filter == DC_FILTER_KERNEL_ONLY
                 ? " It happens only in the kernel: use --privilege all."
                 : "");
    else if (reference->rate.value > 1)
        note(study,
             "The reference of %s is itself sampled, at the smallest safe period: %s, for %s "
             "samples a run. A bias that every period shares, such as skid, does not show.",
             name, number(study, (double)reference->rate.value),
             number(study, round(reference->total.samples)));
    if (subject->advice.falls_short)
        note(study,
             "One run of this workload is too short to give the shares of %s to within %s at any "
             "safe period. Sample a longer one, or add up several.",
             name, percent(study, study->request->accuracy));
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
    const char *name = dc_subject_label(study->pool, subject->planned);
    if (samples > 0 && addresses == 0)
        note(study,
             "%s gives no data address. Page faults, breakpoints and precise memory events "
             "do.",
             name);
    else if (addresses < samples)
        note(study,
             "%s of the samples of %s have a data address, and the data's shares are of "
             "those.",
             percent(study, addresses / samples), name);
    if (latencies > 0)
        note(study,
             "Latencies of %s are in cycles, and are of the accesses that the hardware picked. "
             "With a threshold (ldlat) the quicker ones are left out, so the mean is not that of "
             "all loads.",
             name);
}

static void explain_runs(struct dc_sample_study *study)
{
    const struct dc_configuration *config = &study->request->config;

    bool rotates = false, is_separate = false;
    dc_each (row, &study->rows) {

        rotates |= (*row)->cell->mux != DC_MUX_OFF;
        is_separate |= dc_same((*row)->total.truth_source, "separate");
    }
    if (is_separate)
        note(study, "Where an event that takes a counter is multiplexed or throttled, its truth "
                    "comes from separate runs, so the workload's own variation looks like error.");
    if (!rotates && (config->counters || config->slice_ns))
        note(study, "Nothing was multiplexed: --counters and --slice need --mux emulated or "
                    "--mux shuffled.");

    if (study->loss_is_rough)
        note(study, "Before Linux 6.0 samples lost at the end of a run go unreported, so 'lost' "
                    "may be too low.");
    if (study->lost_sideband)
        note(study, "Some records of mappings and processes were lost, so samples may stand under "
                    "[unknown] or under a wrong name.");
    if (study->names.objects.unreadable.len)
        note(study, "No symbols could be read from %s, so samples there are given by file offset.",
             dc_join_prose(study->pool, &study->names.objects.unreadable, 3));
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
            note(study, "/proc/kallsyms hides the kernel's addresses, so all its functions stand "
                        "as [kernel]. Root sees them, unless kernel.kptr_restrict is 2.");
    }
    if (study->request->wants_data && !study->names.data[DC_DATA_LEVELS].all.len)
        note(study,
             "There is no latency or memory level: %s a precise memory event, which is "
             "cpu/mem-loads,ldlat=30/pp on Intel and ibs_op// on AMD.",
             study->machine->core_pmus ? "they need" : "this machine has no PMU, and so lacks");
    explain_runs(study);
}
