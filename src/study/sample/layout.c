/* From a request to its rows and jobs. The plan is that of `run`, once for each pace. */
#include <inttypes.h>

#include "machine/sysfs.h"
#include "study/sample/steps.h"

/* Long, so that a trial takes no sample; and within what every PMU accepts. */
#define TRIAL_PERIOD (1 << 20)
#define USUAL_MOST_PER_SECOND 100000

static struct dc_member *with_period(struct dc_pool *pool, const struct dc_member *member)
{
    struct dc_member *copy = dc_new(pool, struct dc_member, 1);
    *copy = *member;
    copy->sites = (__typeof__(copy->sites)){0};
    dc_each (site, &member->sites) {
        struct dc_encoding *encoding = dc_new(pool, struct dc_encoding, 1);
        *encoding = *site->encoding;
        encoding->attr.sample_period = TRIAL_PERIOD;
        dc_append(pool, &copy->sites, {encoding, site->cpu, site->place});
    }
    return copy;
}

/* Precise events and IBS open only with a period; some others only without. */
static enum dc_status attempt(void *context, const dc_members *members, const char **why)
{
    struct dc_sample_study *study = context;
    if (dc_member_source(members->at[0]) != DC_SOURCE_PERF_EVENT) {
        *why = "step:: and valgrind:: events are only counted. Use 'detcount run' for them.";
        return DC_STATUS_NOT_SUPPORTED;
    }
    dc_members sampled = {0};
    dc_each (member, members)
        dc_append(study->pool, &sampled, with_period(study->pool, *member));
    enum dc_status status = dc_probe_attempt(study->probe, &sampled, why);
    if (status != DC_STATUS_NOT_SUPPORTED || members->len > 1)
        return status;
    const char *ignored;
    if (members->at[0]->event->kind == DC_EVENT_CORE && !study->machine->core_pmus)
        *why = "this machine has no PMU, as is usual in VMs, so it has no hardware events, and no "
               "memory latency or level. cpu-clock, page-faults, tracepoints and breakpoints can "
               "be sampled without one.";
    else if (dc_probe_attempt(study->probe, members, &ignored) == DC_STATUS_OK)
        *why = "it counts, but its PMU can't interrupt to take a sample. Use 'detcount run' for "
               "it, or sample cpu-clock.";
    else if (members->at[0]->sites.at->encoding->attr.precise_ip)
        *why = dc_format(study->pool, "%s It may also lack that precision: try fewer p's.", *why);
    return status;
}

static bool is_asked(const struct dc_sample_study *study, enum dc_mux mux)
{
    dc_each (asked, &study->request->trial.muxes)
        if (*asked == mux)
            return true;
    return mux != DC_MUX_OFF; /* no other is planned unasked */
}

static int make_plan(struct dc_sample_study *study, struct dc_error *error)
{
    struct dc_pool *pool = study->pool;
    struct dc_experiment experiment = {0};
    struct dc_trial *trial = dc_push(pool, &experiment.trials);
    *trial = study->request->trial;
    trial->muxes = (__typeof__(trial->muxes)){0};
    dc_append(pool, &trial->muxes, DC_MUX_OFF);
    dc_each (mux, &study->request->trial.muxes)
        dc_append(pool, &trial->muxes, *mux);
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

static struct dc_subject *subject_of(const struct dc_sample_study *study,
                                     const struct dc_member *member)
{
    dc_each (subject, &study->subjects)
        if (member->status == DC_STATUS_OK && dc_count_alike((*subject)->member, member))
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
        dc_each (member, &pass->members) {
            if (pass->cell->mux != DC_MUX_OFF || subject_of(study, *member))
                continue;
            struct dc_subject *subject = dc_new(study->pool, struct dc_subject, 1);
            subject->member = *member;
            subject->trigger = trigger_of(study->machine, (*member)->event);
            dc_append(study->pool, &study->subjects, subject);
        }
    }
}

struct dc_sampling *dc_sampling_new(struct dc_sample_study *study, const struct dc_member *member,
                                    const struct dc_plan_cell *cell, struct dc_pace pace)
{
    struct dc_sampling *sampling = dc_new(study->pool, struct dc_sampling, 1);
    *sampling = (struct dc_sampling){
        .subject = subject_of(study, member), .member = member, .cell = cell, .pace = pace};
    return sampling;
}

struct dc_sample_job dc_subjects_job(struct dc_sample_study *study, const struct dc_pass *pass,
                                     struct dc_pace pace)
{
    struct dc_sample_job job = {.cell = pass->cell};
    dc_each (member, &pass->members)
        if (pass->cell->mux == DC_MUX_OFF && subject_of(study, *member)->member == *member)
            dc_append(study->pool, &job.samplings,
                      dc_sampling_new(study, *member, pass->cell, pace));
    return job;
}

static bool is_same_pace(struct dc_pace a, struct dc_pace b)
{
    return a.value == b.value && a.is_frequency == b.is_frequency;
}

struct dc_sampling *dc_find_unmultiplexed(const struct dc_sample_study *study,
                                          const struct dc_subject *subject, struct dc_pace pace)
{
    dc_each (each, &study->all)
        if ((*each)->subject == subject && (*each)->cell->mux == DC_MUX_OFF &&
            is_same_pace((*each)->pace, pace))
            return *each;
    return NULL;
}

static struct dc_sampling *row_of(struct dc_sample_study *study, const struct dc_pass *pass,
                                  const struct dc_member *member, struct dc_pace pace)
{
    dc_each (row, &study->rows)
        if ((*row)->member == member && is_same_pace((*row)->pace, pace))
            return *row;
    return dc_sampling_new(study, member, pass->cell, pace);
}

static void add_rows(struct dc_sample_study *study, const struct dc_plan_cell *cell)
{
    dc_each (member, &cell->members) {
        dc_each (pace, &study->request->paces) {
            if (!(*member)->recorded)
                continue;
            struct dc_sampling *row = dc_sampling_new(study, *member, cell, *pace);
            row->wants_data = study->request->wants_data;
            dc_append(study->pool, &study->rows, row);
        }
    }
}

/* Unmultiplexed runs are made even unasked, to tell what multiplexing does from what a pace does.
 */
static void add_job(struct dc_sample_study *study, const struct dc_pass *pass, struct dc_pace pace)
{
    struct dc_sample_job job = {.cell = pass->cell};
    if (!is_asked(study, pass->cell->mux))
        job = dc_subjects_job(study, pass, pace);
    else
        dc_each (member, &pass->members)
            dc_append(study->pool, &job.samplings, row_of(study, pass, *member, pace));
    job.pages = study->request->pages;
    dc_each (sampling, &job.samplings)
        dc_append(study->pool, &study->all, *sampling);
    if (job.samplings.len)
        dc_append(study->pool, &study->jobs, job);
}

static int check_frequencies(const struct dc_sample_study *study, struct dc_error *error)
{
    dc_each (pace, &study->request->paces) {
        if (!pace->is_frequency || pace->value <= study->most_per_second)
            continue;
        dc_fail(error, DC_CANNOT,
                "-F %" PRIu64 " is above kernel.perf_event_max_sample_rate, which is %" PRIu64,
                pace->value, study->most_per_second);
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
        .most_per_second = (uint64_t)dc_sysfs_number(USUAL_MOST_PER_SECOND,
                                                     "/proc/sys/kernel/perf_event_max_sample_rate"),
        .shelf = {.pool = pool},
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
        dc_each (pace, &request->paces)
            add_job(study, pass, *pace);
    return 0;
}

void dc_sample_close(struct dc_sample_study *study)
{
    dc_shelf_close(&study->shelf);
    dc_spots_close(&study->functions);
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        dc_spots_close(&study->data[view]);
    dc_probe_close(study->probe);
    if (study->catalog)
        dc_catalog_close(study->catalog);
}
