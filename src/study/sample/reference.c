/* What samples are judged against: each event's count, and its finest safe profile. */
#include <math.h>

#include "study/sample/steps.h"

#define MAX_FULLY_SAMPLED 5e6 /* that a run may have for all to be sampled */
#define SAFE_PER_SECOND 10000
#define SHORTEST_THINNED 31 /* smaller primes divide too many loops */
#define TOLERATED_LOSS 0.005
#define MAX_ATTEMPTS 4
#define CYCLES_PER_NS 3 /* a guess, for events that can't be counted */

uint64_t dc_period_from(const struct dc_sample_subject *subject, uint64_t least)
{
    if (subject->trigger == DC_BY_IBS)
        return DC_IBS_STEP * dc_prime_from(DC_MAX(least / DC_IBS_STEP + 1, SHORTEST_THINNED));
    return least > 1 ? dc_prime_from(least) : 1;
}

/* The kernel throttles by the tick, so a burst must stay below its limit too. */
static uint64_t unthrottled_period(const struct dc_sample_study *study,
                                   const struct dc_sample_subject *subject, size_t sharers)
{
    double rate = fmin(SAFE_PER_SECOND, (double)study->max_per_second / 4) / (double)sharers;
    double per_ns = subject->trigger == DC_BY_TIMER ? 1
                    : isnan(subject->events)        ? CYCLES_PER_NS
                                                    : subject->events / fmax(subject->cpu_ns, 1);
    return dc_period_from(subject, (uint64_t)ceil(per_ns * DC_SECOND / rate));
}

static uint64_t first_period(const struct dc_sample_study *study,
                             const struct dc_sample_subject *subject, size_t sharers)
{
    if (subject->trigger != DC_BY_KERNEL)
        return unthrottled_period(study, subject, sharers);
    if (!(subject->events > MAX_FULLY_SAMPLED))
        return 1;
    return dc_prime_from((uint64_t)fmax(subject->events / MAX_FULLY_SAMPLED, SHORTEST_THINNED));
}

/* A busy machine may be why samples were lost, so that gets a second chance. */
static uint64_t next_period(const struct dc_sample_study *study,
                            const struct dc_sample_subject *subject, size_t sharers, int attempt)
{
    const struct dc_sampling *last = subject->reference;
    uint64_t period = last->rate.value, longer = DC_MAX(4 * period, SHORTEST_THINNED);
    if (last->total.throttled > 0)
        return dc_period_from(subject, DC_MAX(longer, unthrottled_period(study, subject, sharers)));
    return attempt == 1 ? period : dc_period_from(subject, longer);
}

static bool is_sound(const struct dc_sampling *reference)
{
    const struct dc_sampled_total *total = &reference->total;
    return total->lost <= TOLERATED_LOSS * total->samples && total->throttled == 0 &&
           total->running > 1 - TOLERATED_LOSS;
}

static int count(struct dc_sample_study *study, const struct dc_sample_pass *sampled,
                 struct dc_error *error)
{
    /* An event with a twin needs this only to choose the reference's period. */
    unsigned runs = 1;
    dc_each (sampling, &sampled->samplings)
        if (dc_takes_counter((*sampling)->planned))
            runs = study->request->config.runs;
    study->session.runner.total += runs;
    for (unsigned i = 0; i < runs; i++)
        if (dc_sample_take(study, sampled, "counting", error))
            return -1;
    dc_each (sampling, &sampled->samplings) {
        struct dc_sample_subject *subject = (*sampling)->subject;
        double kept = (double)(*sampling)->runs.len;
        subject->events = kept > 0 ? 0 : NAN;
        dc_each (run, &(*sampling)->runs) {
            subject->events += run->has_twin ? (double)run->twin / kept : NAN;
            subject->cpu_ns += (double)run->clock / kept;
        }
    }
    return 0;
}

/* Samples the counted subjects that have no sound reference yet. */
static int take_reference(struct dc_sample_study *study, const struct dc_sample_pass *counted,
                          int attempt, struct dc_error *error)
{
    struct dc_sample_pass sampled = {.cell = counted->cell};
    size_t sharers = 0;
    dc_each (sampling, &counted->samplings)
        sharers += (*sampling)->subject->trigger != DC_BY_KERNEL;
    sharers = DC_MAX(sharers, 1);
    dc_each (sampling, &counted->samplings) {
        struct dc_sample_subject *subject = (*sampling)->subject;
        if (attempt && (subject->reference_is_sound || !subject->reference->runs.len))
            continue;
        uint64_t period = attempt ? next_period(study, subject, sharers, attempt)
                                  : first_period(study, subject, sharers);
        subject->reference = dc_sampling_new(study, subject->planned, sampled.cell,
                                             (struct dc_sample_rate){.value = period});
        dc_append(study->pool, &sampled.samplings, subject->reference);
    }
    /* Two at least, to see how much the workload's own profile varies. */
    unsigned runs = sampled.samplings.len ? DC_MAX(study->request->config.runs, 2) : 0;
    study->session.runner.total += runs;
    for (unsigned i = 0; i < runs; i++)
        if (dc_sample_take(study, &sampled, "taking the reference", error))
            return -1;
    dc_each (sampling, &sampled.samplings) {
        dc_sampling_add_up(study, *sampling);
        (*sampling)->subject->reference_is_sound = is_sound(*sampling);
    }
    return 0;
}

int dc_take_references(struct dc_sample_study *study, struct dc_error *error)
{
    dc_each (pass, &study->session.plan.passes) {
        struct dc_sample_pass sampled = dc_subjects_pass(study, pass, (struct dc_sample_rate){0});
        if (sampled.samplings.len && count(study, &sampled, error))
            return -1;
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++)
            if (take_reference(study, &sampled, attempt, error))
                return -1;
    }
    return 0;
}
