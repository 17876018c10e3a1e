/* The back end that samples. Each sample is added to its function as it is read, and forgotten. */
#include "backend/backend.h"
#include "backend/sample/rotated.h"
#include "base/number.h"

struct sampling {
    struct dc_sampler sampler;
    struct dc_address_maps maps;
    struct dc_rotated_samples rotated;
    uint64_t forks;
};

static struct dc_planned_event *with_period(struct dc_pool *pool,
                                            const struct dc_planned_event *planned)
{
    struct dc_planned_event *copy = dc_new(pool, struct dc_planned_event, 1);
    *copy = *planned;
    copy->targets = (__typeof__(copy->targets)){0};
    dc_each (target, &planned->targets) {
        struct dc_encoding *encoding = dc_new(pool, struct dc_encoding, 1);
        *encoding = *target->encoding;
        encoding->attr.sample_period = DC_PROBE_PERIOD;
        dc_append(pool, &copy->targets, {encoding, target->cpu, target->place});
    }
    return copy;
}

/* Precise events and IBS open only with a period; some others only without. */
static enum dc_status check(const struct dc_host *host, const dc_planned_events *events,
                            struct dc_reason *why)
{
    const struct dc_planned_event *first = events->at[0];
    if (first->event->provider) {
        *why = (struct dc_reason){
            dc_format(host->pool, "%s:: events are only counted.", first->event->provider->name),
            "Use 'detcount run' for them."};
        return DC_STATUS_NOT_SUPPORTED;
    }
    if (dc_is_time(first)) {
        *why = (struct dc_reason){"it is known only once the workload has ended.",
                                  "Use 'detcount run' for it, or sample cpu-clock."};
        return DC_STATUS_NOT_SUPPORTED;
    }
    dc_planned_events sampled = {0};
    dc_each (planned, events)
        dc_append(host->pool, &sampled, with_period(host->pool, *planned));
    enum dc_status status = dc_probe_attempt(host->probe, &sampled, why);
    if (status != DC_STATUS_NOT_SUPPORTED || events->len > 1)
        return status;

    if (first->event->kind == DC_EVENT_CORE && !host->machine->core_pmus)
        *why = (struct dc_reason){
            "this machine has no PMU, as is usual in VMs, so it has no hardware events, and no "
            "memory latency or level.",
            "cpu-clock, page-faults, tracepoints and breakpoints can be sampled without one."};
    else if (dc_probe_attempt(host->probe, events, &(struct dc_reason){0}) == DC_STATUS_OK)
        *why = (struct dc_reason){"it counts, but its PMU can't interrupt to take a sample.",
                                  "Use 'detcount run' for it, or sample cpu-clock."};
    else if (first->targets.at->encoding->attr.precise_ip)
        *why = (struct dc_reason){
            dc_format(host->pool, "%s It may lack that precision.", why->text), "Try fewer p's."};
    return status;
}

static int attach(struct dc_job *job, struct dc_error *error)
{
    struct sampling *sampling = job->state;
    const struct dc_samples *samples = job->request;
    struct dc_sampler *sampler = &sampling->sampler;
    *sampler = (struct dc_sampler){.pool = job->pool,
                                   .machine = job->machine,
                                   .pid = job->process.pid,
                                   .pages = samples->pages};
    sampling->maps =
        (struct dc_address_maps){.pool = job->pool, .objects = &samples->names->objects};
    for (unsigned i = 0; i < job->pass->events.len; i++) {
        struct dc_event_samples *event = &samples->events[i];
        /* The run may be a second attempt. */
        *event = (struct dc_event_samples){
            .rate = event->rate, .wants_twin = event->wants_twin, .wants_data = event->wants_data};
        sampler->wants_data |= event->wants_data;
        dc_append(job->pool, &sampler->events,
                  {.planned = job->pass->events.at[i],
                   .rate = event->rate,
                   .starts = !job->rotation || dc_rotation_group_of(job->rotation, i)->on,
                   .wants_twin = event->wants_twin});
    }
    if (dc_sampler_open(sampler, error) ||
        (job->rotation && dc_rotated_samples_open(&sampling->rotated, job, sampler, error)))
        return -1;

    dc_each (fd, &sampler->ring_fds)
        dc_append(job->pool, &job->polled, {.fd = *fd, .events = POLLIN});
    job->timer_ns = DC_DRAIN_PERIOD;
    job->is_time_critical = true;
    return 0;
}

static void take_sideband(void *job, const struct dc_record *record)
{
    struct sampling *sampling = ((struct dc_job *)job)->state;
    sampling->forks += record->kind == DC_RECORD_FORK;
    dc_address_maps_update(&sampling->maps, record);
}

static void add_data(struct dc_job *job, struct dc_event_samples *event,
                     const struct dc_record *record)
{
    struct sampling *sampling = job->state;
    struct dc_sample_names *names = ((struct dc_samples *)job->request)->names;
    struct dc_location locations[DC_DATA_VIEWS] = {[DC_DATA_LEVELS].object =
                                                       dc_memory_level(record->sample.source)};
    if (record->sample.address) {
        locations[DC_DATA_PLACES] = dc_locate_data(&sampling->maps, record);
        locations[DC_DATA_REGIONS].object = locations[DC_DATA_PLACES].object;
    }
    if (!locations[DC_DATA_LEVELS].object && record->sample.latency)
        locations[DC_DATA_LEVELS].object = "not given";
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        if (locations[view].object)
            dc_histogram_add(job->pool, &event->data[view],
                             dc_location_number(&names->data[view], locations[view]),
                             (double)record->sample.period, (double)record->sample.latency);
}

static void take_sample(void *context, size_t index, const struct dc_record *record)
{
    struct dc_job *job = context;
    struct sampling *sampling = job->state;
    struct dc_samples *samples = job->request;
    struct dc_event_samples *event = &samples->events[index];
    size_t function =
        dc_location_number(&samples->names->functions, dc_locate_code(&sampling->maps, record));
    dc_histogram_add(job->pool, &event->code, function, (double)record->sample.period, 0);
    event->in_kernel += record->sample.in_kernel;
    event->totals.samples++;
    event->totals.periods += record->sample.period;
    if (event->wants_data)
        add_data(job, event, record);
}

static int drain(struct dc_job *job, struct dc_error *error)
{
    struct sampling *sampling = job->state;
    (void)error;
    dc_sampler_serve(&sampling->sampler, job,
                     &(struct dc_listener){job, take_sideband, take_sample});
    return 0;
}

static uint64_t read_clock(const struct dc_job *job)
{
    return dc_sampler_clock(&((struct sampling *)job->state)->sampler);
}

static int turn(struct dc_job *job, struct dc_error *error)
{
    (void)error;
    dc_rotated_samples_follow(&((struct sampling *)job->state)->rotated);
    return 0;
}

static int read_totals(struct dc_job *job, struct dc_error *error)
{
    struct sampling *sampling = job->state;
    struct dc_samples *samples = job->request;
    (void)error;
    for (size_t i = 0; i < sampling->sampler.events.len; i++) {
        dc_sampler_read(&sampling->sampler, i, &samples->events[i].totals);
        samples->events[i].totals.tasks = sampling->forks + 1;
    }
    if (job->rotation)
        dc_rotated_samples_finish(&sampling->rotated, samples->events);
    job->run.clock_ns = read_clock(job);
    samples->ring_filled = sampling->sampler.ring_filled;
    samples->loss_is_rough = sampling->sampler.loss_is_rough;
    samples->lost_sideband = dc_sampler_lost_sideband(&sampling->sampler);
    return 0;
}

static void close_sampler(struct dc_job *job)
{
    dc_sampler_close(&((struct sampling *)job->state)->sampler);
}

const struct dc_backend dc_sample_backend = {
    .provider = {.name = "sample", .abilities = DC_SAMPLES_KERNEL_EVENTS},
    .state_size = sizeof(struct sampling),
    .check = check,
    .attach = attach,
    .serve = drain,
    .clock = read_clock,
    .turn = turn,
    .read = read_totals,
    .close = close_sampler,
};
