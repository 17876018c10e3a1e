/* The order of the study: count, take references, sample, judge, and look into what is distorted.
 */
#include <math.h>

#include "analysis/stats.h"
#include "record/dataset.h"
#include "study/sample/steps.h"
#include "workload/supervise.h"

#define NEIGHBOURS_TRIED 2
/* Beyond this share, what was never sampled explains a distortion without any loop. */
#define MOST_UNSAMPLED 0.1

const char *dc_subject_label(struct dc_pool *pool, const struct dc_member *member)
{
    return dc_key_label(
        pool, &(struct dc_key){.event = member->event->name, .privilege = member->privilege});
}

const char *dc_pace_text(struct dc_pool *pool, struct dc_pace pace)
{
    return dc_format(pool, pace.is_frequency ? "%s Hz" : "period %s",
                     dc_count_text(pool, pace.value));
}

void dc_sampling_add_up(struct dc_sample_study *study, struct dc_sampling *sampling)
{
    const struct dc_subject *subject = sampling->subject;
    const struct dc_sampling_terms terms = {
        .period = sampling->pace.is_frequency ? 0 : sampling->pace.value,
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
    const struct dc_subject *subject = sampling->subject;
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
    row->unmultiplexed = dc_find_unmultiplexed(study, row->subject, row->pace);
    const struct dc_distortion *on = &row->distortion, *off = &row->unmultiplexed->distortion;
    row->shares_moved =
        on->distorted && !(off->distorted && on->distance <= off->distance + on->noise);
}

static bool may_be_in_step(const struct dc_sampling *row)
{
    const struct dc_sampled_total *total = &row->total;
    return row->distortion.distorted && row->pace.value > 1 &&
           (!row->pace.is_frequency || row->subject->trigger == DC_BY_TIMER) &&
           total->missed.lost + total->missed.remainder + total->missed.throttling <
               MOST_UNSAMPLED * total->truth;
}

/* Any other prime leaves a loop of events. To leave a loop in time, it has to drift quickly. */
static uint64_t step_from(const struct dc_subject *subject, struct dc_pace pace)
{
    return subject->trigger == DC_BY_KERNEL ? 1 : pace.value / 30 + 1;
}

static const struct dc_sampling *try_pace(struct dc_sample_study *study,
                                          const struct dc_sampling *row, struct dc_pace pace,
                                          const char *purpose, struct dc_error *error)
{
    struct dc_sampling *sampling = dc_find_unmultiplexed(study, row->subject, pace);
    if (sampling)
        return sampling;
    sampling = dc_sampling_new(study, row->member, row->subject->reference->cell, pace);
    const struct dc_sample_job job = {sampling->cell, {&sampling, 1, 1}, 0};
    study->planned += study->request->trial.runs;
    for (unsigned i = 0; i < study->request->trial.runs; i++)
        if (dc_sample_take(study, &job, purpose, error))
            return NULL;
    judge(study, sampling);
    dc_append(study->pool, &study->all, sampling);
    return sampling;
}

/* A period is in step with a loop if one next to it does far better. */
static int look_for_loop(struct dc_sample_study *study, struct dc_sampling *row,
                         struct dc_error *error)
{
    struct dc_pace pace = row->pace;
    for (int i = 0; i < NEIGHBOURS_TRIED && !row->out_of_step; i++) {
        pace.value = dc_period_from(row->subject, pace.value + step_from(row->subject, pace));
        if (pace.is_frequency && pace.value > study->most_per_second)
            break;
        const struct dc_sampling *neighbour =
            try_pace(study, row, pace, "trying a period nearby", error);
        if (!neighbour)
            return -1;
        const struct dc_distortion *near = &neighbour->distortion;
        if (near->distance < row->distortion.distance / (near->distorted ? 4 : 1.5))
            row->out_of_step = neighbour;
    }
    return 0;
}

static uint64_t period_up_to(const struct dc_subject *subject, uint64_t most)
{
    uint64_t step = subject->trigger == DC_BY_IBS ? DC_IBS_STEP : 1;
    return step * dc_prime_up_to(most / step);
}

/* Even a prime can be a loop's length, so the period is tried before it is recommended. */
static int advise(struct dc_sample_study *study, struct dc_subject *subject, struct dc_error *error)
{
    const struct dc_sampling *reference = subject->reference;
    if (!subject->reference_is_sound || reference->profile.weight <= 0)
        return 0;
    /* What can be sampled, which for a clock in one mode is less than what it counts. */
    double events = reference->total.corrected;
    uint64_t shortest = reference->pace.value;
    subject->advice = dc_advise_period(&reference->profile, events, reference->total.tasks,
                                       study->request->accuracy, shortest);
    struct dc_pace pace = {.value = subject->advice.period + 1};
    for (int i = 0; i <= NEIGHBOURS_TRIED && pace.value > shortest; i++) {
        pace.value = DC_MAX(period_up_to(subject, pace.value - (i ? step_from(subject, pace) : 1)),
                            shortest);
        subject->recommended = try_pace(study, reference, pace, "trying the period to use", error);
        if (!subject->recommended)
            return -1;
        if (!subject->recommended->distortion.distorted)
            break;
    }
    return 0;
}

/* Each round has every job and a bare run, in a fresh order, so that drift favours none. */
static int take_rounds(struct dc_sample_study *study, struct dc_error *error)
{
    const struct dc_sample_job bare = {0};
    size_t count = study->jobs.len + 1, *order = dc_new(study->pool, size_t, count);
    for (unsigned round = 0; round < study->request->trial.runs; round++) {
        dc_round_order(study->request->seed, round, order, count);
        for (size_t i = 0; i < count; i++)
            if (dc_sample_take(study, order[i] ? &study->jobs.at[order[i] - 1] : &bare, NULL,
                               error))
                return -1;
    }
    return 0;
}

static int get_ready(struct dc_sample_study *study, struct dc_error *error)
{
    const struct dc_trial *trial = &study->request->trial;
    if (dc_launch_init(study->pool, &study->launch, &trial->workload, error))
        return -1;
    study->launch.file_limit = dc_probe_file_limit(study->probe);
    study->planned = trial->warmup + (uint64_t)trial->runs * (study->jobs.len + 1);
    bool has_kernel = false;
    dc_each (subject, &study->subjects)
        has_kernel |= (*subject)->member->privilege != DC_USER;
    if (has_kernel)
        study->shelf.kernel = dc_image_of_kernel(study->pool, "/proc/kallsyms");
    for (unsigned i = 0; i < trial->warmup; i++)
        if (dc_sample_take(study, &(struct dc_sample_job){0}, "warming up", error))
            return -1;
    study->bare_walls.len = 0;
    return 0;
}

static int carry_out(struct dc_sample_study *study, struct dc_error *error)
{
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
    struct dc_supervision supervision;
    dc_supervise(&supervision);
    int status = study->subjects.len ? carry_out(study, error) : 0;
    dc_supervise_end(&supervision);
    if (!status)
        dc_sample_explain(study);
    return status;
}
