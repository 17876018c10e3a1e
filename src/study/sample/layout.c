/* From a request to its rows and passes. The plan is that of `run`, once for each sample rate. */
#include <inttypes.h>

#include "machine/sysfs.h"
#include "study/sample/steps.h"

#define USUAL_MAX_PER_SECOND 100000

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
    struct dc_configuration *config = dc_push(pool, &study->experiment.configs);
    *config = study->request->config;
    config->muxes = (__typeof__(config->muxes)){0};
    dc_append(pool, &config->muxes, DC_MUX_OFF);
    dc_each (mux, &study->request->config.muxes) {
        if (dc_is_packed(*mux)) {
            dc_fail(error, DC_USAGE, "--mux %s is for counting, and sample does not take it",
                    dc_mux_names[*mux]);
            return dc_remedy(error, "Use --mux on or shuffled, or 'detcount run'.");
        }
        dc_append(pool, &config->muxes, *mux);
    }
    if (dc_session_open(pool, &study->experiment, DC_SAMPLES_KERNEL_EVENTS, &study->session, error))
        return -1;
    study->machine = study->session.host.machine;
    dc_each (cell, &study->session.plan.cells) {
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

static enum dc_trigger trigger_of(const struct dc_machine *machine, const struct dc_event *event)
{
    const struct perf_event_attr *attr = &event->encodings.at->attr;
    if (dc_is_ibs(machine, event->encodings.at))
        return DC_BY_IBS;
    if (attr->type == PERF_TYPE_SOFTWARE &&
        (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK))
        return DC_BY_TIMER;
    return event->kind == DC_EVENT_CORE ? DC_BY_PMU : DC_BY_KERNEL;
}

static void find_subjects(struct dc_sample_study *study)
{
    dc_each (pass, &study->session.plan.passes) {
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

struct dc_sample_pass dc_subjects_pass(struct dc_sample_study *study, const struct dc_pass *pass,
                                       struct dc_sample_rate rate)
{
    struct dc_sample_pass sampled = {.cell = pass->cell};
    dc_each (planned, &pass->events)
        if (pass->cell->mux == DC_MUX_OFF && subject_of(study, *planned)->planned == *planned)
            dc_append(study->pool, &sampled.samplings,
                      dc_sampling_new(study, *planned, pass->cell, rate));
    return sampled;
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

static void add_findings(struct dc_sample_study *study, const struct dc_planned_event *planned)
{
    struct dc_pool *pool = study->pool;
    const struct dc_key *key = dc_planned_key(pool, planned);
    if (!subject_of(study, planned))
        dc_finding_add_row(pool, &study->findings, DC_CODE_NOT_COUNTED, key,
                           dc_format(pool, "can't be sampled: %s", planned->why.text),
                           planned->why.remedy);
    else if (planned->event->filter == DC_FILTER_REFUSED)
        dc_finding_add_row(pool, &study->findings, DC_CODE_PRIVILEGE_IGNORED, key,
                           "its PMU can't tell user from kernel, so it is sampled as 'all'.", NULL);
    if (planned->meets_dead_counter)
        dc_add_dead_rotation(pool, &study->findings, key);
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
        if ((*planned)->recorded)
            add_findings(study, *planned);
    }
}

/* Unmultiplexed runs are made even unasked, to tell multiplexing's effect from the rate's. */
static void add_pass(struct dc_sample_study *study, const struct dc_pass *pass,
                     struct dc_sample_rate rate)
{
    struct dc_sample_pass sampled = {.cell = pass->cell};
    if (!is_asked(study, pass->cell->mux))
        sampled = dc_subjects_pass(study, pass, rate);
    else
        dc_each (planned, &pass->events)
            dc_append(study->pool, &sampled.samplings, row_of(study, pass, *planned, rate));
    sampled.pages = study->request->pages;
    dc_each (sampling, &sampled.samplings)
        dc_append(study->pool, &study->all, *sampling);
    if (sampled.samplings.len)
        dc_append(study->pool, &study->passes, sampled);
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
        .max_per_second = (uint64_t)dc_sysfs_number(USUAL_MAX_PER_SECOND,
                                                    "/proc/sys/kernel/perf_event_max_sample_rate"),
        .names = {.objects.pool = pool, .functions = {.pool = pool, .max_offsets = 1 << 16}},
    };
    for (int view = 0; view < DC_DATA_VIEWS; view++)
        study->names.data[view] = study->names.functions;
    if (make_plan(study, error) || check_frequencies(study, error))
        return -1;
    find_subjects(study);
    dc_each (cell, &study->session.plan.cells)
        if (is_asked(study, (*cell)->mux))
            add_rows(study, *cell);
    dc_each (pass, &study->session.plan.passes)
        dc_each (rate, &request->rates)
            add_pass(study, pass, *rate);
    return 0;
}

void dc_sample_close(struct dc_sample_study *study)
{
    dc_session_close(&study->session);
}
