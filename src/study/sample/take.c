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
struct haul {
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
    struct dc_spaces spaces;
    struct haul *hauls;
    uint64_t tasks;

    bool rotates;
    struct dc_rotation rotation;
    dc_fds going_off, going_on;
};

static void take_notice(void *context, const struct dc_record *record)
{
    struct take *take = context;
    take->tasks += record->kind == DC_RECORD_FORK;
    dc_spaces_note(&take->spaces, record);
}

static void add_data(struct take *take, struct haul *haul, const struct dc_record *record)
{
    struct dc_spot spots[DC_DATA_VIEWS] = {[DC_DATA_LEVELS].object =
                                               dc_memory_level(record->sample.source)};
    if (record->sample.address) {
        spots[DC_DATA_PLACES] = dc_spaces_data(&take->spaces, record);
        spots[DC_DATA_REGIONS].object = spots[DC_DATA_PLACES].object;
    }
    if (!spots[DC_DATA_LEVELS].object && record->sample.latency)
        spots[DC_DATA_LEVELS].object = "not given";
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        if (spots[view].object)
            dc_histogram_add(take->pool, &haul->data[view],
                             dc_spot_number(&take->study->data[view], spots[view]),
                             (double)record->sample.period, (double)record->sample.latency);
}

static void take_sample(void *context, size_t tap, const struct dc_record *record)
{
    struct take *take = context;
    struct haul *haul = &take->hauls[tap];
    size_t function =
        dc_spot_number(&take->study->functions, dc_spaces_code(&take->spaces, record));
    dc_histogram_add(take->pool, &haul->code, function, (double)record->sample.period, 0);
    haul->in_kernel += record->sample.in_kernel;
    haul->periods += record->sample.period;
    if (take->job->samplings.at[tap]->wants_data)
        add_data(take, haul, record);
}

static void drain(struct take *take)
{
    dc_sampler_drain(&take->sampler, &(struct dc_listener){take, take_notice, take_sample});
}

static bool has_turn(const struct take *take, size_t tap)
{
    return !take->rotates || dc_rotation_team(&take->rotation, (unsigned)tap)->on;
}

static void begin_rotation(struct take *take)
{
    const struct dc_plan_cell *cell = take->job->cell;
    take->rotates = cell->mux != DC_MUX_KERNEL && cell->counters < cell->places;
    if (!take->rotates)
        return;
    dc_members members = {0};
    dc_each (sampling, &take->job->samplings)
        dc_append(take->pool, &members, (struct dc_member *)(*sampling)->member);
    dc_indexes groups = dc_group_sizes(take->pool, &members);
    take->rotation =
        dc_rotation_new(take->pool, cell->mux, &groups, cell->counters, cell->places,
                        dc_random_seed(take->study->request->seed, take->study->done << 32));
    take->rotation.first_slice_ns = cell->first_slice_ns;
    take->rotation.longest_slice_ns = cell->slice_ns;
    dc_rotation_turn(&take->rotation);
}

static void next_turn(struct take *take)
{
    dc_rotation_turn(&take->rotation);
    take->going_off.len = take->going_on.len = 0;
    for (size_t i = 0; i < take->sampler.taps.len; i++) {
        if (has_turn(take, i) == take->hauls[i].on)
            continue;
        take->hauls[i].on = has_turn(take, i);
        dc_fds *changing = take->hauls[i].on ? &take->going_on : &take->going_off;
        dc_each (fd, &take->sampler.taps.at[i].leaders)
            dc_append(take->pool, changing, *fd);
    }
    dc_counters_switch(&take->going_off, &take->going_on, NULL);
}

static int open_sampler(struct take *take, struct dc_error *error)
{
    struct dc_sampler *sampler = &take->sampler;
    sampler->pid = take->process.pid;
    sampler->pages = take->job->pages;
    take->hauls = dc_new(take->pool, struct haul, take->job->samplings.len);
    begin_rotation(take);
    for (size_t i = 0; i < take->job->samplings.len; i++) {
        const struct dc_sampling *sampling = take->job->samplings.at[i];
        bool is_free = !dc_takes_counter(sampling->member);
        take->hauls[i].on = has_turn(take, i);
        sampler->wants_data |= sampling->wants_data;
        dc_append(take->pool, &sampler->taps,
                  {.member = sampling->member,
                   .pace = sampling->pace,
                   .starts = take->hauls[i].on,
                   .wants_twin = sampling->subject->trigger != DC_BY_IBS &&
                                 (is_free || !sampling->pace.value)});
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

static void keep(struct take *take, size_t tap)
{
    struct dc_pool *pool = take->study->pool;
    struct dc_sampling *sampling = take->job->samplings.at[tap];
    const struct haul *haul = &take->hauls[tap];
    struct dc_tap_reading reading = dc_sampler_read(&take->sampler, tap);
    dc_append(pool, &sampling->runs,
              {.samples = (uint64_t)haul->code.samples,
               .lost = reading.lost,
               .throttles = reading.throttles,
               .periods = haul->periods,
               .count = reading.count,
               .running = reading.running,
               .clock = dc_sampler_clock(&take->sampler),
               .tasks = take->tasks,
               .has_twin = reading.has_twin,
               .twin = reading.twin});
    sampling->in_kernel += (double)haul->in_kernel;
    sampling->ring_filled |= take->sampler.ring_filled;
    dc_append(pool, &sampling->walls, take->process.outcome.wall_ns);
    dc_histogram_merge(pool, dc_push(pool, &sampling->profiles), &haul->code);
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        dc_histogram_merge(pool, &sampling->data[view], &haul->data[view]);
}

static int sample(struct take *take, struct dc_error *error)
{
    struct dc_sample_study *study = take->study;
    if (dc_process_hold(&take->process, &study->launch, error) || open_sampler(take, error))
        return -1;
    dc_process_hurry(&take->process);
    int signals = signalfd(-1, &take->process.watched, SFD_CLOEXEC);
    bool failed = dc_process_release(&take->process, error) || watch(take, signals, error);
    if (signals >= 0)
        close(signals);
    if (failed)
        return -1;
    /* Children that outlive the command would go on adding to some figures and not to others. */
    dc_counters_disable(&take->sampler.leaders);
    drain(take);
    study->lost_notices |= dc_sampler_lost_notices(&take->sampler);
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
    dc_process_hurry(process);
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
        .spaces = {.pool = pool, .shelf = &study->shelf},
        .tasks = 1,
    };
    int status = job->samplings.len ? sample(&take, error) : run_bare(&take, error);
    dc_sampler_close(&take.sampler);
    dc_process_end(&take.process);
    dc_spaces_close(&take.spaces);
    dc_pool_free(pool);
    study->left_running |=
        take.process.outcome.ending == DC_EXITED && take.process.outcome.left_running;
    return status ? -1 : dc_finish_check(&study->launch.workload, &take.process.outcome, error);
}
