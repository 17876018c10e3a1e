/* One sampled run, added to its samplings. */
#include "study/sample/steps.h"

static void keep(struct dc_pool *pool, struct dc_sampling *sampling,
                 const struct dc_event_samples *event, uint64_t wall_ns)
{
    dc_append(pool, &sampling->runs, event->totals);
    dc_append(pool, &sampling->walls, wall_ns);
    sampling->in_kernel += (double)event->in_kernel;
    dc_histogram_merge(pool, dc_push(pool, &sampling->profiles), &event->code);
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        dc_histogram_merge(pool, &sampling->data[view], &event->data[view]);
}

/* Linux refuses a period that IBS can't hold, or rounds it down and does not say so. */
static struct dc_sample_rate rate_in_effect(const struct dc_sampling *sampling)
{
    struct dc_sample_rate rate = sampling->rate;
    if (sampling->subject->trigger == DC_BY_IBS && rate.value && !rate.is_frequency)
        rate.value = DC_MAX(rate.value - rate.value % DC_IBS_STEP, DC_IBS_STEP);
    return rate;
}

int dc_sample_take(struct dc_sample_study *study, const struct dc_sample_pass *wanted,
                   const char *purpose, struct dc_error *error)
{
    struct dc_pool *pool = study->pool;
    struct dc_runner *runner = &study->session.runner;
    struct dc_pass pass = {.cell = wanted->cell};
    struct dc_samples samples = {
        .events = dc_new(pool, struct dc_event_samples, wanted->samplings.len),
        .pages = wanted->pages,
        .names = &study->names,
    };
    dc_each (each, &wanted->samplings) {
        const struct dc_sampling *sampling = *each;
        samples.events[pass.events.len] = (struct dc_event_samples){
            .rate = rate_in_effect(sampling),
            .wants_twin = sampling->subject->trigger != DC_BY_IBS &&
                          (!dc_takes_counter(sampling->planned) || !sampling->rate.value),
            .wants_data = sampling->wants_data,
        };
        dc_append(pool, &pass.events, (struct dc_planned_event *)sampling->planned);
    }
    struct dc_job job = dc_session_job(&study->session, &pass);
    job.random = dc_random_seed(study->request->seed, (runner->done + 1) << 32);
    job.request = &samples;
    job.activity = purpose;
    if (dc_runner_run(runner, &job, error))
        return -1;

    dc_run_tally_add(&study->tally, &job.run, job.run.clock_ns);
    study->lost_sideband |= samples.lost_sideband;
    study->loss_is_rough |= samples.loss_is_rough;
    for (size_t i = 0; i < wanted->samplings.len; i++) {
        struct dc_sampling *sampling = wanted->samplings.at[i];
        sampling->ring_filled |= samples.ring_filled;
        if (job.run.outcome.ending == DC_EXITED)
            keep(pool, sampling, &samples.events[i], job.run.outcome.wall_ns);
        else
            sampling->failed++;
    }
    dc_release(samples.events);
    dc_release(pass.events.at);
    return 0;
}

int dc_sample_take_bare(struct dc_sample_study *study, struct dc_error *error)
{
    /* As in a sampled run, or on a busy machine this one's end would be noticed later. */
    struct dc_job job = {.launch = study->session.launches, .is_time_critical = true};
    if (dc_runner_run(&study->session.runner, &job, error))
        return -1;
    if (job.run.outcome.ending == DC_EXITED)
        dc_append(study->pool, &study->bare_walls, job.run.outcome.wall_ns);
    return 0;
}
