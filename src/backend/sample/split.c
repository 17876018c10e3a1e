/*
 * The back end for --by-function on the kernel's events. The one that counts does so as ever, and
 * a second copy of each event records where every occurrence was.
 */
#include "backend/backend.h"
#include "backend/sample/sampler.h"
#include "plan/by_function.h"
#include "record/functions.h"

struct split_event {
    size_t entry;
    struct dc_histogram by_location;
};

struct splitting {
    const struct dc_backend *counter;
    void *counter_state;
    bool counter_has_timer;
    struct dc_sampler sampler;
    struct dc_address_maps maps;
    struct dc_locations locations;
    DC_ARRAY(struct split_event) events; /* follows the sampler's */
};

static int as_counter(struct dc_job *job, dc_job_step *step, struct dc_error *error)
{
    struct splitting *splitting = job->state;
    job->state = splitting->counter_state;
    int status = step ? step(job, error) : 0;
    job->state = splitting;
    return status;
}

static const struct dc_backend *counter_of(const struct dc_job *job)
{
    return ((const struct splitting *)job->state)->counter;
}

static int open_counter(struct dc_job *job, struct dc_error *error)
{
    struct splitting *splitting = job->state;
    splitting->counter = dc_backend_with(DC_COUNTS_KERNEL_EVENTS);
    splitting->counter_state = dc_alloc(job->pool, 1, splitting->counter->state_size);
    return as_counter(job, splitting->counter->open, error);
}

static void choose_events(struct dc_job *job, struct splitting *splitting)
{
    size_t entry = 0;
    dc_each (each, &job->pass->events) {
        const struct dc_planned_event *planned = *each;
        if (dc_is_split(job->pass->cell, planned)) {
            dc_append(job->pool, &splitting->events, {.entry = entry});
            dc_append(job->pool, &splitting->sampler.events,
                      {.planned = planned, .rate.value = 1, .starts = true});
            if (planned->privilege != DC_USER)
                dc_object_cache_read_kernel(job->objects);
        }
        entry += planned->recorded;
    }
}

/* Each time that detcount wakes, it may take the workload's CPU. */
static bool may_count_switches(const struct dc_pass *pass)
{
    dc_each (planned, &pass->events)
        if ((*planned)->event->filter == DC_FILTER_KERNEL_ONLY && (*planned)->privilege != DC_USER)
            return true;
    return false;
}

static int attach(struct dc_job *job, struct dc_error *error)
{
    struct splitting *splitting = job->state;
    splitting->sampler = (struct dc_sampler){
        .pool = job->pool, .machine = job->machine, .pid = job->process.pid, .takes_all = true};
    splitting->maps = (struct dc_address_maps){.pool = job->pool, .objects = job->objects};
    splitting->locations.pool = job->pool;
    choose_events(job, splitting);
    if (dc_sampler_open(&splitting->sampler, error) ||
        as_counter(job, counter_of(job)->attach, error))
        return -1;
    dc_each (fd, &splitting->sampler.ring_fds)
        dc_append(job->pool, &job->polled, {.fd = *fd, .events = POLLIN});
    splitting->counter_has_timer = job->timer_ns;
    if (!job->timer_ns && !may_count_switches(job->pass))
        job->timer_ns = DC_DRAIN_PERIOD;
    job->is_time_critical = true;
    return 0;
}

static void take_sideband(void *splitting, const struct dc_record *record)
{
    dc_address_maps_update(&((struct splitting *)splitting)->maps, record);
}

static void take_sample(void *context, size_t index, const struct dc_record *record)
{
    struct splitting *splitting = context;
    struct dc_location found = dc_locate_code(&splitting->maps, record);
    size_t number = dc_location_number(&splitting->locations,
                                       (struct dc_location){found.object, .symbol = found.symbol});
    dc_histogram_add(splitting->locations.pool, &splitting->events.at[index].by_location, number,
                     (double)record->sample.period, 0);
}

static int serve(struct dc_job *job, struct dc_error *error)
{
    struct splitting *splitting = job->state;
    dc_sampler_serve(&splitting->sampler, job,
                     &(struct dc_listener){splitting, take_sideband, take_sample});
    bool is_due = job->is_due;
    job->is_due &= splitting->counter_has_timer;
    int status = as_counter(job, counter_of(job)->serve, error);
    job->is_due = is_due;
    return status;
}

static void fill_entry(const struct dc_job *job, const struct split_event *event)
{
    const struct splitting *splitting = job->state;
    const struct dc_histogram *samples = &event->by_location;
    struct dc_entry *entry = &job->run.entries.at[event->entry];
    /* After a missed exec or mapping, any sample may have been given another's name. */
    bool is_sound = !dc_sampler_lost_sideband(&splitting->sampler);
    for (size_t i = 0; is_sound && i < samples->bins.len; i++) {
        const struct dc_location *location = splitting->locations.all.at[i];
        uint64_t count = (uint64_t)samples->bins.at[i].weight;
        if (count)
            dc_append(job->pool, &entry->functions, {location->symbol, location->object, count});
    }
    dc_functions_add_remainder(job->pool, entry);
}

static int read_counts(struct dc_job *job, struct dc_error *error)
{
    const struct splitting *splitting = job->state;
    if (as_counter(job, counter_of(job)->read, error))
        return -1;
    dc_each (event, &splitting->events)
        fill_entry(job, event);
    return 0;
}

static int verify(struct dc_job *job, struct dc_error *error)
{
    return as_counter(job, counter_of(job)->verify, error);
}

static void close_both(struct dc_job *job)
{
    struct splitting *splitting = job->state;
    dc_sampler_close(&splitting->sampler);
    job->state = splitting->counter_state;
    splitting->counter->close(job);
}

const struct dc_backend dc_split_backend = {
    .provider = {.name = "split", .abilities = DC_SPLITS_KERNEL_EVENTS},
    .state_size = sizeof(struct splitting),
    .check = dc_host_check,
    .open = open_counter,
    .attach = attach,
    .serve = serve,
    .read = read_counts,
    .verify = verify,
    .close = close_both,
};
