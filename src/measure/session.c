#include "measure/session.h"

#include "measure/layout.h"
#include "workload/process.h"

static enum dc_status attempt(void *context, const dc_planned_events *events, const char **why)
{
    struct dc_session *session = context;
    enum dc_source source = dc_planned_source(events->at[0]);
    if (source == DC_SOURCE_PERF_EVENT)
        return dc_probe_attempt(session->probe, events, why);
    return session->backends[source]->check(session->pool, events->at[0], why);
}

static int ready_launches(struct dc_session *session, struct dc_error *error)
{
    const struct dc_experiment *experiment = session->experiment;
    struct dc_supervision supervision;
    int status = 0;
    session->launches = dc_new(session->pool, struct dc_launch, experiment->configs.len);
    dc_supervise(&supervision);
    for (size_t i = 0; i < experiment->configs.len && !status; i++) {
        struct dc_launch *launch = &session->launches[i];
        status = dc_launch_init(session->pool, launch, &experiment->configs.at[i].workload, error);
        launch->file_limit = dc_probe_file_limit(session->probe);
        if (!status && launch->cpu >= 0 && !launch->workload.controls.has_cpu)
            dc_add_once(session->pool, &session->header.notes,
                        "'pin' chose CPU %d; pin=CPU chooses another.", launch->cpu);
        if (!status && dc_launch_is_privileged(launch))
            dc_add_once(session->pool, &session->header.warnings,
                        "%s is set-uid, set-gid or has capabilities. Where that changes its "
                        "privileges the kernel drops the counters, and the counts miss its work. "
                        "Run detcount as the user that it becomes.",
                        launch->workload.argv[0]);
    }
    dc_supervise_end(&supervision);
    return status;
}

int dc_session_open(struct dc_pool *pool, const struct dc_experiment *experiment,
                    struct dc_session *session, struct dc_error *error)
{
    *session = (struct dc_session){
        .pool = pool,
        .experiment = experiment,
        .machine = dc_machine_read(pool, ""),
        .backends = {&dc_perf_backend, &dc_step_backend, &dc_valgrind_backend},
    };
    session->catalog = dc_catalog_open(pool, session->machine);
    session->probe = dc_probe_open(pool, session->machine);
    const struct dc_prober prober = {session, attempt, dc_probe_descriptors(session->probe),
                                     dc_probe_no_kernel(session->probe)};
    if (dc_plan_make(pool, experiment, session->machine, session->catalog, &prober, &session->plan,
                     error) ||
        dc_lay_out(pool, experiment, session->machine, &session->plan, &session->header, error))
        return -1;
    return ready_launches(session, error);
}

struct runner {
    struct dc_session *session;
    struct dc_dataset *dataset;
    struct dc_result_set *results;
    struct dc_observer observer;
    struct dc_error *error;
};

static void show_progress(void *context, const char *detail)
{
    const struct runner *runner = context;
    if (runner->observer.progress)
        runner->observer.progress(runner->observer.context, runner->results->present,
                                  runner->results->planned, detail);
}

static bool is_due(const struct dc_result_set *results, size_t pass, uint64_t round)
{
    return dc_header_has_run(&results->header, pass, round) && !results->done[pass][round];
}

static size_t config_of(const struct dc_session *session, size_t pass)
{
    return (size_t)(session->plan.passes.at[pass].cell->config - session->experiment->configs.at);
}

static int warm_up(struct runner *runner)
{
    const struct dc_session *session = runner->session;
    bool *warm = dc_new(session->pool, bool, session->experiment->configs.len);
    for (size_t pass = 0; pass < session->plan.passes.len; pass++) {
        size_t config = config_of(session, pass);
        struct dc_launch *launch = &session->launches[config];
        for (unsigned i = 0; !warm[config] && i < session->experiment->configs.at[config].warmup;
             i++) {
            struct dc_run_outcome outcome;
            show_progress(runner, "warming up");
            if (dc_process_prepare(launch, runner->error) ||
                dc_process_run(launch, &outcome, runner->error) ||
                dc_finish_check(&launch->workload, &outcome, runner->error))
                return -1;
        }
        warm[config] = true;
    }
    return 0;
}

static int run_once(struct runner *runner, size_t index, uint64_t round)
{
    const struct dc_session *session = runner->session;
    const struct dc_observer *observer = &runner->observer;
    const struct dc_pass *pass = &session->plan.passes.at[index];
    struct dc_error *error = runner->error;
    struct dc_job job = {
        .pool = dc_pool_new(),
        .machine = session->machine,
        .pass = pass,
        .round = round,
        .random = dc_random_seed(runner->results->header.seed, (uint64_t)(index + 1) << 32 | round),
        .launch = &session->launches[config_of(session, index)],
        .progress = show_progress,
        .context = runner,
    };
    struct dc_run run = {.pass = index, .round = round};
    show_progress(runner, NULL);
    bool failed = dc_process_prepare(job.launch, error) ||
                  session->backends[pass->source]->run(&job, &run, error) ||
                  dc_finish_check(&job.launch->workload, &run.outcome, error) ||
                  (observer->keep && observer->keep(observer->context, &run, error)) ||
                  dc_result_set_add(runner->dataset, runner->results, &run, error);
    dc_pool_free(job.pool);
    return failed ? -1 : 0;
}

static int run_rounds(struct runner *runner)
{
    const struct dc_plan *plan = &runner->session->plan;
    const struct dc_result_set *results = runner->results;
    size_t *order = dc_new(runner->session->pool, size_t, plan->passes.len);
    for (uint64_t round = 0; results->present < results->planned; round++) {
        dc_round_order(results->header.seed, round, order, plan->passes.len);
        for (size_t i = 0; i < plan->passes.len; i++)
            if (is_due(results, order[i], round) && run_once(runner, order[i], round))
                return -1;
    }
    return 0;
}

int dc_session_run(struct dc_session *session, struct dc_dataset *dataset,
                   struct dc_result_set *results, const struct dc_observer *observer,
                   struct dc_error *error)
{
    struct runner runner = {session, dataset, results, {0}, error};
    struct dc_supervision supervision;
    if (results->present == results->planned)
        return 0;
    if (observer)
        runner.observer = *observer;
    dc_supervise(&supervision);
    int status = warm_up(&runner) || run_rounds(&runner) ? -1 : 0;
    dc_supervise_end(&supervision);
    return status;
}

void dc_session_close(struct dc_session *session)
{
    dc_probe_close(session->probe);
    if (session->catalog)
        dc_catalog_close(session->catalog);
}

int dc_measure(const struct dc_experiment *experiment, struct dc_dataset *dataset,
               const struct dc_observer *observer, struct dc_error *error)
{
    struct dc_session session;
    int status = dc_session_open(dataset->pool, experiment, &session, error);
    if (!status) {
        struct dc_result_set *results =
            dc_result_set_open(dataset, &session.header, "this run", error);
        status = results ? dc_session_run(&session, dataset, results, observer, error) : -1;
    }
    dc_session_close(&session);
    return status;
}
