/* One sampled run. Each sample is added to its function as it is read, and then forgotten. */
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "plan/rotation.h"
#include "study/sample/steps.h"
#include "workload/process.h"

/* The longest that a time-out, or a file that is about to be deleted, waits for us. */
#define LONGEST_NAP (10 * DC_MS)

/* What one event has given in this run. */
struct samples {
    struct dc_histogram code, data[DC_DATA_VIEWS];
    uint64_t periods, in_kernel;
    bool on;
};

struct take {
    struct dc_sample_study *study;
    const struct dc_sample_job *job;
    struct dc_pool *pool;
    struct dc_process process;
    struct dc_sampler sampler;
    struct dc_address_maps maps;
    struct samples *samples;
    uint64_t tasks;

    bool rotates;
    struct dc_rotation rotation;
    dc_fds going_off, going_on;
};

static void take_sideband(void *context, const struct dc_record *record)
{
    struct take *take = context;
    take->tasks += record->kind == DC_RECORD_FORK;
    dc_address_maps_update(&take->maps, record);
}

static void add_data(struct take *take, struct samples *samples, const struct dc_record *record)
{
    struct dc_location locations[DC_DATA_VIEWS] = {[DC_DATA_LEVELS].object =
                                                       dc_memory_level(record->sample.source)};
    if (record->sample.address) {
        locations[DC_DATA_PLACES] = dc_locate_data(&take->maps, record);
        locations[DC_DATA_REGIONS].object = locations[DC_DATA_PLACES].object;
    }
    if (!locations[DC_DATA_LEVELS].object && record->sample.latency)
        locations[DC_DATA_LEVELS].object = "not given";
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        if (locations[view].object)
            dc_histogram_add(take->pool, &samples->data[view],
                             dc_location_number(&take->study->data[view], locations[view]),
                             (double)record->sample.period, (double)record->sample.latency);
}

static void take_sample(void *context, size_t sampled, const struct dc_record *record)
{
    struct take *take = context;
    struct samples *samples = &take->samples[sampled];
    size_t function =
        dc_location_number(&take->study->functions, dc_locate_code(&take->maps, record));
    dc_histogram_add(take->pool, &samples->code, function, (double)record->sample.period, 0);
    samples->in_kernel += record->sample.in_kernel;
    samples->periods += record->sample.period;
    if (take->job->samplings.at[sampled]->wants_data)
        add_data(take, samples, record);
}

static void drain(struct take *take)
{
    dc_sampler_drain(&take->sampler, &(struct dc_listener){take, take_sideband, take_sample});
}

static bool has_turn(const struct take *take, size_t sampled)
{
    return !take->rotates || dc_rotation_group_of(&take->rotation, (unsigned)sampled)->on;
}

static void begin_rotation(struct take *take)
{
    const struct dc_plan_cell *cell = take->job->cell;
    take->rotates = cell->mux != DC_MUX_KERNEL && cell->counters < cell->slots;
    if (!take->rotates)
        return;
    dc_planned_events events = {0};
    dc_each (sampling, &take->job->samplings)
        dc_append(take->pool, &events, (struct dc_planned_event *)(*sampling)->planned);
    dc_indexes groups = dc_group_sizes(take->pool, &events);
    take->rotation =
        dc_rotation_new(take->pool, cell->mux, &groups, cell->counters, cell->slots,
                        dc_random_seed(take->study->request->seed, take->study->done << 32));
    take->rotation.first_slice_ns = cell->first_slice_ns;
    take->rotation.longest_slice_ns = cell->slice_ns;
    dc_rotation_turn(&take->rotation);
}

static void next_turn(struct take *take)
{
    dc_rotation_turn(&take->rotation);
    take->going_off.len = take->going_on.len = 0;
    for (size_t i = 0; i < take->sampler.sampled_events.len; i++) {
        if (has_turn(take, i) == take->samples[i].on)
            continue;
        take->samples[i].on = has_turn(take, i);
        dc_fds *changing = take->samples[i].on ? &take->going_on : &take->going_off;
        dc_each (fd, &take->sampler.sampled_events.at[i].leaders)
            dc_append(take->pool, changing, *fd);
    }
    dc_counters_switch(&take->going_off, &take->going_on, NULL);
}

static int open_sampler(struct take *take, struct dc_error *error)
{
    struct dc_sampler *sampler = &take->sampler;
    sampler->pid = take->process.pid;
    sampler->pages = take->job->pages;
    take->samples = dc_new(take->pool, struct samples, take->job->samplings.len);
    begin_rotation(take);
    for (size_t i = 0; i < take->job->samplings.len; i++) {
        const struct dc_sampling *sampling = take->job->samplings.at[i];
        bool is_free = !dc_takes_counter(sampling->planned);
        take->samples[i].on = has_turn(take, i);
        sampler->wants_data |= sampling->wants_data;
        dc_append(take->pool, &sampler->sampled_events,
                  {.planned = sampling->planned,
                   .rate = sampling->rate,
                   .starts = take->samples[i].on,
                   .wants_twin = sampling->subject->trigger != DC_BY_IBS &&
                                 (is_free || !sampling->rate.value)});
    }
    return dc_sampler_open(sampler, error);
}

/* `signals` only wakes us; dc_process_wait takes them. */
static int watch(struct take *take, int signals, struct dc_error *error)
{
    uint64_t turn_ends = take->rotates ? take->process.started + take->rotation.slice_ns : DC_NEVER;
    for (bool begun = false;;) {
        uint64_t now = dc_now();
        if (now >= turn_ends) {
            /* Exec enables the first turn's events, and would undo a switch made before it. */
            begun = begun || dc_sampler_clock(&take->sampler);
            if (begun)
                next_turn(take);
            turn_ends =
                dc_turn_end(take->rotation.mux, take->rotation.slice_ns, turn_ends, now, dc_now());
        }
        drain(take);
        now = dc_now();
        dc_sampler_wait(&take->sampler, signals,
                        DC_MIN(turn_ends - DC_MIN(turn_ends, now), LONGEST_NAP));
        if (dc_process_wait(&take->process, 0, error))
            return -1;
        if (take->process.ended)
            return 0;
    }
}

static void keep(struct take *take, size_t sampled)
{
    struct dc_pool *pool = take->study->pool;
    struct dc_sampling *sampling = take->job->samplings.at[sampled];
    const struct samples *samples = &take->samples[sampled];
    struct dc_sampled_reading reading = dc_sampler_read(&take->sampler, sampled);
    dc_append(pool, &sampling->runs,
              {.samples = (uint64_t)samples->code.samples,
               .lost = reading.lost,
               .throttles = reading.throttles,
               .periods = samples->periods,
               .count = reading.count,
               .running = reading.running,
               .clock = dc_sampler_clock(&take->sampler),
               .tasks = take->tasks,
               .has_twin = reading.has_twin,
               .twin = reading.twin});
    sampling->in_kernel += (double)samples->in_kernel;
    sampling->ring_filled |= take->sampler.ring_filled;
    dc_append(pool, &sampling->walls, take->process.outcome.wall_ns);
    dc_histogram_merge(pool, dc_push(pool, &sampling->profiles), &samples->code);
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        dc_histogram_merge(pool, &sampling->data[view], &samples->data[view]);
}

static int sample(struct take *take, struct dc_error *error)
{
    struct dc_sample_study *study = take->study;
    if (dc_process_hold(&take->process, &study->launch, error) || open_sampler(take, error))
        return -1;
    dc_process_raise_priority(&take->process);
    int signals = signalfd(-1, &take->process.watched, SFD_CLOEXEC);
    bool failed = dc_process_release(&take->process, error) || watch(take, signals, error);
    if (signals >= 0)
        close(signals);
    if (failed)
        return -1;
    /* Children that outlive the command would go on adding to some figures and not to others. */
    dc_counters_disable(&take->sampler.leaders);
    drain(take);
    study->lost_sideband |= dc_sampler_lost_sideband(&take->sampler);
    study->loss_is_rough |= take->sampler.loss_is_rough;
    for (size_t i = 0; i < take->job->samplings.len; i++) {
        if (take->process.outcome.ending == DC_EXITED)
            keep(take, i);
        else
            take->job->samplings.at[i]->failed++;
    }
    return 0;
}

/* We hurry as in a sampled run, or on a busy machine we would notice this one's end later. */
static int run_bare(struct take *take, struct dc_error *error)
{
    struct dc_process *process = &take->process;
    if (dc_process_hold(process, &take->study->launch, error))
        return -1;
    dc_process_raise_priority(process);
    if (dc_process_release(process, error) || dc_process_wait(process, DC_NEVER, error))
        return -1;
    if (process->outcome.ending == DC_EXITED)
        dc_append(take->study->pool, &take->study->bare_walls, process->outcome.wall_ns);
    return 0;
}

int dc_sample_take(struct dc_sample_study *study, const struct dc_sample_job *job,
                   const char *purpose, struct dc_error *error)
{
    const struct dc_sample_request *request = study->request;
    study->planned = DC_MAX(study->planned, study->done + 1);
    if (request->progress)
        request->progress(request->context, study->done, study->planned, purpose);
    study->done++;
    if (dc_process_prepare(&study->launch, error))
        return -1;
    struct dc_pool *pool = dc_pool_new();
    struct take take = {
        .study = study,
        .job = job,
        .pool = pool,
        .sampler = {.pool = pool, .machine = study->machine},
        .maps = {.pool = pool, .objects = &study->objects},
        .tasks = 1,
    };
    int status = job->samplings.len ? sample(&take, error) : run_bare(&take, error);
    dc_sampler_close(&take.sampler);
    dc_process_end(&take.process);
    dc_address_maps_close(&take.maps);
    dc_pool_free(pool);
    study->left_running |=
        take.process.outcome.ending == DC_EXITED && take.process.outcome.left_running;
    return status ? -1 : dc_finish_check(&study->launch.workload, &take.process.outcome, error);
}
