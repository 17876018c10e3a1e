/* From a request to its rows and jobs. The plan is that of `run`, once for each pace. */
#include <inttypes.h>

#include "machine/sysfs.h"
#include "study/sample/steps.h"

/* Long, so that a trial takes no sample; and within what every PMU accepts. */
#define PROBE_PERIOD (1 << 20)
#define USUAL_MAX_PER_SECOND 100000

static struct dc_planned_event *with_period(struct dc_pool *pool,
                                            const struct dc_planned_event *planned)
{
    struct dc_planned_event *copy = dc_new(pool, struct dc_planned_event, 1);
    *copy = *planned;
    copy->targets = (__typeof__(copy->targets)){0};
    dc_each (target, &planned->targets) {
        struct dc_encoding *encoding = dc_new(pool, struct dc_encoding, 1);
        *encoding = *target->encoding;
        encoding->attr.sample_period = PROBE_PERIOD;
        dc_append(pool, &copy->targets, {encoding, target->cpu, target->place});
    }
    return copy;
}

/* Precise events and IBS open only with a period; some others only without. */
static enum dc_status attempt(void *context, const dc_planned_events *events, const char **why)
{
    struct dc_sample_study *study = context;
    if (dc_planned_source(events->at[0]) != DC_SOURCE_PERF_EVENT) {
        *why = "step:: and valgrind:: events are only counted. Use 'detcount run' for them.";
        return DC_STATUS_NOT_SUPPORTED;
    }
    dc_planned_events sampled = {0};
    dc_each (planned, events)
        dc_append(study->pool, &sampled, with_period(study->pool, *planned));
    enum dc_status status = dc_probe_attempt(study->probe, &sampled, why);
    if (status != DC_STATUS_NOT_SUPPORTED || events->len > 1)
        return status;
    const char *ignored;
    if (events->at[0]->event->kind == DC_EVENT_CORE && !study->machine->core_pmus)
        *why = "this machine has no PMU, as is usual in VMs, so it has no hardware events, and no "
               "memory latency or level. cpu-clock, page-faults, tracepoints and breakpoints can "
               "be sampled without one.";
    else if (dc_probe_attempt(study->probe, events, &ignored) == DC_STATUS_OK)
        *why = "it counts, but its PMU can't interrupt to take a sample. Use 'detcount run' for "
               "it, or sample cpu-clock.";
    else if (events->at[0]->targets.at->encoding->attr.precise_ip)
        *why = dc_format(study->pool, "%s It may also lack that precision: try fewer p's.", *why);
    return status;
}

static bool is_asked(const struct dc_sample_study *study, enum dc_mux mux)
{
    dc_each (asked, &study->request->config.muxes)
        if (*asked == mux)
            return true;
    return mux != DC_MUX_OFF; /* no other is planned unasked */
}

static int make_plan(struct dc_sample_study *study, struct dc_error *error)
{
    struct dc_pool *pool = study->pool;
    struct dc_experiment experiment = {0};
    struct dc_configuration *config = dc_push(pool, &experiment.configs);
    *config = study->request->config;
    config->muxes = (__typeof__(config->muxes)){0};
    dc_append(pool, &config->muxes, DC_MUX_OFF);
    dc_each (mux, &study->request->config.muxes)
        dc_append(pool, &config->muxes, *mux);
    size_t descriptors = dc_probe_descriptors(study->probe) / (study->machine->cpus.len + 1);
    const struct dc_prober prober = {study, attempt, descriptors, dc_probe_no_kernel(study->probe)};
    if (dc_plan_make(pool, &experiment, study->machine, study->catalog, &prober, &study->plan,
                     error))
        return -1;
    dc_each (cell, &study->plan.cells) {
        if ((*cell)->shares_breakpoints) {
            dc_fail(error, DC_CANNOT, "sampled breakpoints can't take turns in a debug register");
            return dc_remedy(error, "List no more than fit at once, or use --mux off.");
        }
    }
    return 0;
}

static struct dc_sample_subject *subject_of(const struct dc_sample_study *study,
                                            const struct dc_planned_event *planned)
{
    dc_each (subject, &study->subjects)
        if (planned->status == DC_STATUS_OK && dc_count_alike((*subject)->planned, planned))
            return *subject;
    return NULL;
}

static bool is_of_ibs(const struct dc_machine *machine, uint32_t type)
{
    dc_each (pmu, &machine->pmus)
        if (pmu->type == type && dc_starts_with(pmu->name, "ibs_"))
            return true;
    return false;
}

static enum dc_trigger trigger_of(const struct dc_machine *machine, const struct dc_event *event)
{
    const struct perf_event_attr *attr = &event->encodings.at->attr;
    if (is_of_ibs(machine, attr->type))
        return DC_BY_IBS;
    if (attr->type == PERF_TYPE_SOFTWARE &&
        (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK))
        return DC_BY_TIMER;
    return event->kind == DC_EVENT_CORE ? DC_BY_PMU : DC_BY_KERNEL;
}

static void find_subjects(struct dc_sample_study *study)
{
    dc_each (pass, &study->plan.passes) {
        dc_each (planned, &pass->events) {
            if (pass->cell->mux != DC_MUX_OFF || subject_of(study, *planned))
                continue;
            struct dc_sample_subject *subject = dc_new(study->pool, struct dc_sample_subject, 1);
            subject->planned = *planned;
            subject->trigger = trigger_of(study->machine, (*planned)->event);
            dc_append(study->pool, &study->subjects, subject);
        }
    }
}

struct dc_sampling *dc_sampling_new(struct dc_sample_study *study,
                                    const struct dc_planned_event *planned,
                                    const struct dc_plan_cell *cell, struct dc_sample_rate rate)
{
    struct dc_sampling *sampling = dc_new(study->pool, struct dc_sampling, 1);
    *sampling = (struct dc_sampling){
        .subject = subject_of(study, planned), .planned = planned, .cell = cell, .rate = rate};
    return sampling;
}

struct dc_sample_job dc_subjects_job(struct dc_sample_study *study, const struct dc_pass *pass,
                                     struct dc_sample_rate rate)
{
    struct dc_sample_job job = {.cell = pass->cell};
    dc_each (planned, &pass->events)
        if (pass->cell->mux == DC_MUX_OFF && subject_of(study, *planned)->planned == *planned)
            dc_append(study->pool, &job.samplings,
                      dc_sampling_new(study, *planned, pass->cell, rate));
    return job;
}

static bool is_same_rate(struct dc_sample_rate a, struct dc_sample_rate b)
{
    return a.value == b.value && a.is_frequency == b.is_frequency;
}

struct dc_sampling *dc_find_unmultiplexed(const struct dc_sample_study *study,
                                          const struct dc_sample_subject *subject,
                                          struct dc_sample_rate rate)
{
    dc_each (each, &study->all)
        if ((*each)->subject == subject && (*each)->cell->mux == DC_MUX_OFF &&
            is_same_rate((*each)->rate, rate))
            return *each;
    return NULL;
}

static struct dc_sampling *row_of(struct dc_sample_study *study, const struct dc_pass *pass,
                                  const struct dc_planned_event *planned,
                                  struct dc_sample_rate rate)
{
    dc_each (row, &study->rows)
        if ((*row)->planned == planned && is_same_rate((*row)->rate, rate))
            return *row;
    return dc_sampling_new(study, planned, pass->cell, rate);
}

static void add_rows(struct dc_sample_study *study, const struct dc_plan_cell *cell)
{
    dc_each (planned, &cell->events) {
        dc_each (rate, &study->request->rates) {
            if (!(*planned)->recorded)
                continue;
            struct dc_sampling *row = dc_sampling_new(study, *planned, cell, *rate);
            row->wants_data = study->request->wants_data;
            dc_append(study->pool, &study->rows, row);
        }
    }
}

/* Unmultiplexed runs are made even unasked, to tell what multiplexing does from what a pace does.
 */
static void add_job(struct dc_sample_study *study, const struct dc_pass *pass,
                    struct dc_sample_rate rate)
{
    struct dc_sample_job job = {.cell = pass->cell};
    if (!is_asked(study, pass->cell->mux))
        job = dc_subjects_job(study, pass, rate);
    else
        dc_each (planned, &pass->events)
            dc_append(study->pool, &job.samplings, row_of(study, pass, *planned, rate));
    job.pages = study->request->pages;
    dc_each (sampling, &job.samplings)
        dc_append(study->pool, &study->all, *sampling);
    if (job.samplings.len)
        dc_append(study->pool, &study->jobs, job);
}

static int check_frequencies(const struct dc_sample_study *study, struct dc_error *error)
{
    dc_each (rate, &study->request->rates) {
        if (!rate->is_frequency || rate->value <= study->max_per_second)
            continue;
        dc_fail(error, DC_CANNOT,
                "-F %" PRIu64 " is above kernel.perf_event_max_sample_rate, which is %" PRIu64,
                rate->value, study->max_per_second);
        return dc_remedy(error, "Give a lower frequency, or a period with -c.");
    }
    return 0;
}

int dc_sample_open(struct dc_pool *pool, const struct dc_sample_request *request,
                   struct dc_sample_study *study, struct dc_error *error)
{
    *study = (struct dc_sample_study){
        .pool = pool,
        .request = request,
        .machine = dc_machine_read(pool, ""),
        .max_per_second = (uint64_t)dc_sysfs_number(USUAL_MAX_PER_SECOND,
                                                    "/proc/sys/kernel/perf_event_max_sample_rate"),
        .objects = {.pool = pool},
        .functions = {.pool = pool, .most_offsets = 1 << 16},
    };
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        study->data[view] = study->functions;
    study->catalog = dc_catalog_open(pool, study->machine);
    study->probe = dc_probe_open(pool, study->machine);
    if (make_plan(study, error) || check_frequencies(study, error))
        return -1;
    find_subjects(study);
    dc_each (cell, &study->plan.cells)
        if (is_asked(study, (*cell)->mux))
            add_rows(study, *cell);
    dc_each (pass, &study->plan.passes)
        dc_each (rate, &request->rates)
            add_job(study, pass, *rate);
    return 0;
}

void dc_sample_close(struct dc_sample_study *study)
{
    dc_object_cache_close(&study->objects);
    dc_locations_close(&study->functions);
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        dc_locations_close(&study->data[view]);
    dc_probe_close(study->probe);
    if (study->catalog)
        dc_catalog_close(study->catalog);
}
