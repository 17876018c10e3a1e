/* The study's order: count, take references, sample, judge, and look into what is distorted. */
#include <math.h>

#include "analysis/stats.h"
#include "record/dataset.h"
#include "study/sample/steps.h"

#define NEIGHBOURS_TRIED 2
/* Beyond this share, what was never sampled explains a distortion without any loop. */
#define MAX_UNSAMPLED 0.1

const char *dc_subject_label(struct dc_pool *pool, const struct dc_planned_event *planned)
{
    return dc_key_label(pool, dc_event_key(pool, planned->event->name, planned->privilege, 0));
}

const char *dc_rate_text(struct dc_pool *pool, struct dc_sample_rate rate)
{
    return dc_format(pool, rate.is_frequency ? "%s Hz" : "period %s",
                     dc_count_text(pool, rate.value));
}

void dc_sampling_add_up(struct dc_sample_study *study, struct dc_sampling *sampling)
{
    const struct dc_sample_subject *subject = sampling->subject;
    const struct dc_sampling_terms terms = {
        .period = sampling->rate.is_frequency ? 0 : sampling->rate.value,
        .cpus = study->machine->cpus.len,
        .is_clock = subject && subject->trigger == DC_BY_TIMER,
        .separate_truth = subject ? subject->events : NAN,
    };
    sampling->total = dc_sampled_total(&sampling->runs, &terms);
    dc_each (profile, &sampling->profiles)
        dc_histogram_merge(study->pool, &sampling->profile, profile);
}

static struct dc_bounded overhead_of(const dc_walls *sampled, const dc_walls *bare)
{
    if (!sampled->len || !bare->len)
        return (struct dc_bounded){NAN, NAN, NAN};
    struct dc_moments with = dc_moments_of(sampled->at, sampled->len),
                      without = dc_moments_of(bare->at, bare->len);
    double overhead = (double)(with.mean / without.mean) - 1;
    double margin = dc_ratio_margin(with, without);
    return (struct dc_bounded){overhead, overhead - margin < -1 ? -1 : overhead - margin,
                               overhead + margin};
}

static void judge(struct dc_sample_study *study, struct dc_sampling *sampling)
{
    const struct dc_sample_subject *subject = sampling->subject;
    dc_sampling_add_up(study, sampling);
    sampling->overhead = overhead_of(&sampling->walls, &study->bare_walls);
    sampling->distortion = (struct dc_distortion){NAN, NAN, false};
    if (subject && subject->reference_is_sound)
        sampling->distortion = dc_judge_profiles(&sampling->profiles, &subject->reference->profiles,
                                                 study->request->seed);
}

static void judge_multiplexing(const struct dc_sample_study *study, struct dc_sampling *row)
{
    if (row->cell->mux == DC_MUX_OFF || !(row->total.running < 1) ||
        isnan(row->distortion.distance))
        return;
    row->unmultiplexed = dc_find_unmultiplexed(study, row->subject, row->rate);
    const struct dc_distortion *on = &row->distortion, *off = &row->unmultiplexed->distortion;
    row->shares_moved =
        on->distorted && !(off->distorted && on->distance <= off->distance + on->noise);
}

static bool may_be_in_step(const struct dc_sampling *row)
{
    const struct dc_sampled_total *total = &row->total;
    return row->distortion.distorted && row->rate.value > 1 &&
           (!row->rate.is_frequency || row->subject->trigger == DC_BY_TIMER) &&
           total->missed.lost + total->missed.remainder + total->missed.throttling <
               MAX_UNSAMPLED * total->truth;
}

/* Any other prime leaves a loop of events. To leave a loop in time, it has to drift quickly. */
static uint64_t step_from(const struct dc_sample_subject *subject, struct dc_sample_rate rate)
{
    return subject->trigger == DC_BY_KERNEL ? 1 : rate.value / 30 + 1;
}

static const struct dc_sampling *try_rate(struct dc_sample_study *study,
                                          const struct dc_sampling *row, struct dc_sample_rate rate,
                                          const char *purpose, struct dc_error *error)
{
    struct dc_sampling *sampling = dc_find_unmultiplexed(study, row->subject, rate);
    if (sampling)
        return sampling;
    sampling = dc_sampling_new(study, row->planned, row->subject->reference->cell, rate);
    const struct dc_sample_pass sampled = {sampling->cell, {&sampling, 1, 1}, 0};
    study->session.runner.total += study->request->config.runs;
    for (unsigned i = 0; i < study->request->config.runs; i++)
        if (dc_sample_take(study, &sampled, purpose, error))
            return NULL;
    judge(study, sampling);
    dc_append(study->pool, &study->all, sampling);
    return sampling;
}

/* A period is in step with a loop if one next to it does far better. */
static int look_for_loop(struct dc_sample_study *study, struct dc_sampling *row,
                         struct dc_error *error)
{
    struct dc_sample_rate rate = row->rate;
    for (int i = 0; i < NEIGHBOURS_TRIED && !row->out_of_step; i++) {
        rate.value = dc_period_from(row->subject, rate.value + step_from(row->subject, rate));
        if (rate.is_frequency && rate.value > study->max_per_second)
            break;
        const struct dc_sampling *neighbour =
            try_rate(study, row, rate, "trying a period nearby", error);
        if (!neighbour)
            return -1;
        const struct dc_distortion *near = &neighbour->distortion;
        if (near->distance < row->distortion.distance / (near->distorted ? 4 : 1.5))
            row->out_of_step = neighbour;
    }
    return 0;
}

static uint64_t period_up_to(const struct dc_sample_subject *subject, uint64_t most)
{
    uint64_t step = subject->trigger == DC_BY_IBS ? DC_IBS_STEP : 1;
    return step * dc_prime_up_to(most / step);
}

/* Even a prime can be a loop's length, so the period is tried before it is recommended. */
static int advise(struct dc_sample_study *study, struct dc_sample_subject *subject,
                  struct dc_error *error)
{
    const struct dc_sampling *reference = subject->reference;
    if (!subject->reference_is_sound || reference->profile.weight <= 0)
        return 0;
    /* What can be sampled, which for a clock in one mode is less than what it counts. */
    double events = reference->total.corrected;
    uint64_t shortest = reference->rate.value;
    subject->advice = dc_advise_period(&reference->profile, events, reference->total.tasks,
                                       study->request->accuracy, shortest);
    struct dc_sample_rate rate = {.value = subject->advice.period + 1};
    for (int i = 0; i <= NEIGHBOURS_TRIED && rate.value > shortest; i++) {
        rate.value = DC_MAX(period_up_to(subject, rate.value - (i ? step_from(subject, rate) : 1)),
                            shortest);
        subject->recommended = try_rate(study, reference, rate, "trying the period to use", error);
        if (!subject->recommended)
            return -1;
        if (!subject->recommended->distortion.distorted)
            break;
    }
    return 0;
}

/* Each round has every pass and a bare run, in a fresh order, so that drift favours none. */
static int take_rounds(struct dc_sample_study *study, struct dc_error *error)
{
    size_t count = study->passes.len + 1, *order = dc_new(study->pool, size_t, count);
    for (unsigned round = 0; round < study->request->config.runs; round++) {
        dc_round_order(study->request->seed, round, order, count);
        for (size_t i = 0; i < count; i++)
            if (order[i] ? dc_sample_take(study, &study->passes.at[order[i] - 1], NULL, error)
                         : dc_sample_take_bare(study, error))
                return -1;
    }
    return 0;
}

static int get_ready(struct dc_sample_study *study, struct dc_error *error)
{
    const struct dc_configuration *config = &study->request->config;
    study->session.runner.total = (uint64_t)config->runs * (study->passes.len + 1);
    bool has_kernel = false;
    dc_each (subject, &study->subjects)
        has_kernel |= (*subject)->planned->privilege != DC_USER;
    if (has_kernel)
        dc_object_cache_read_kernel(&study->names.objects);
    return dc_runner_warm_up(&study->session.runner, study->session.launches, config->warmup,
                             error);
}

static int carry_out(void *context, struct dc_error *error)
{
    struct dc_sample_study *study = context;
    if (get_ready(study, error) || dc_take_references(study, error) || take_rounds(study, error))
        return -1;
    dc_each (sampling, &study->all)
        judge(study, *sampling);
    dc_each (row, &study->rows) {
        judge_multiplexing(study, *row);
        struct dc_sampling *plain = (*row)->unmultiplexed ? (*row)->unmultiplexed : *row;
        if (!(*row)->distortion.distorted || (*row)->shares_moved || !may_be_in_step(plain))
            continue;
        if (look_for_loop(study, plain, error))
            return -1;
        (*row)->out_of_step = plain->out_of_step;
    }
    dc_each (subject, &study->subjects)
        if (advise(study, *subject, error))
            return -1;
    return 0;
}

int dc_sample_run(struct dc_sample_study *study, struct dc_error *error)
{
    dc_each (row, &study->rows)
        if (!(*row)->subject)
            judge(study, *row);
    int status = 0;
    if (study->subjects.len)
        status = dc_session_with_setup(&study->session, study->experiment.configs.at, carry_out,
                                       study, error);
    if (!status || study->session.only_cleanup_failed)
        dc_sample_add_findings(study);
    return status;
}
