#include "measure/session.h"

#include "measure/layout.h"
#include "workload/process.h"

static enum dc_status attempt(void *context, const dc_members *members, const char **why)
{
    struct dc_session *session = context;
    enum dc_source source = dc_member_source(members->at[0]);
    if (source == DC_SOURCE_PERF_EVENT)
        return dc_probe_attempt(session->probe, members, why);
    return session->backends[source]->check(session->pool, members->at[0], why);
}

static int ready_launches(struct dc_session *session, struct dc_error *error)
{
    const struct dc_experiment *experiment = session->experiment;
    struct dc_supervision supervision;
    int status = 0;
    session->launches = dc_new(session->pool, struct dc_launch, experiment->trials.len);
    dc_supervise(&supervision);
    for (size_t i = 0; i < experiment->trials.len && !status; i++) {
        struct dc_launch *launch = &session->launches[i];
        status = dc_launch_init(session->pool, launch, &experiment->trials.at[i].workload, error);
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
    struct dc_book *book;
    struct dc_observer observer;
    struct dc_error *error;
};

static void show_progress(void *context, const char *detail)
{
    const struct runner *runner = context;
    if (runner->observer.progress)
        runner->observer.progress(runner->observer.context, runner->book->present,
                                  runner->book->planned, detail);
}

static bool is_due(const struct dc_book *book, size_t pass, uint64_t round)
{
    return dc_header_has_run(&book->header, pass, round) && !book->done[pass][round];
}

static size_t trial_of(const struct dc_session *session, size_t pass)
{
    return (size_t)(session->plan.passes.at[pass].cell->trial - session->experiment->trials.at);
}

static int warm_up(struct runner *runner)
{
    const struct dc_session *session = runner->session;
    bool *warm = dc_new(session->pool, bool, session->experiment->trials.len);
    for (size_t pass = 0; pass < session->plan.passes.len; pass++) {
        size_t trial = trial_of(session, pass);
        struct dc_launch *launch = &session->launches[trial];
        for (unsigned i = 0; !warm[trial] && i < session->experiment->trials.at[trial].warmup;
             i++) {
            struct dc_finish outcome;
            show_progress(runner, "warming up");
            if (dc_process_prepare(launch, runner->error) ||
                dc_process_run(launch, &outcome, runner->error) ||
                dc_finish_check(&launch->workload, &outcome, runner->error))
                return -1;
        }
        warm[trial] = true;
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
        .random = dc_random_seed(runner->book->header.seed, (uint64_t)(index + 1) << 32 | round),
        .launch = &session->launches[trial_of(session, index)],
        .progress = show_progress,
        .context = runner,
    };
    struct dc_run run = {.pass = index, .round = round};
    show_progress(runner, NULL);
    bool failed = dc_process_prepare(job.launch, error) ||
                  session->backends[pass->source]->run(&job, &run, error) ||
                  dc_finish_check(&job.launch->workload, &run.outcome, error) ||
                  (observer->keep && observer->keep(observer->context, &run, error)) ||
                  dc_book_add(runner->dataset, runner->book, &run, error);
    dc_pool_free(job.pool);
    return failed ? -1 : 0;
}

static int run_rounds(struct runner *runner)
{
    const struct dc_plan *plan = &runner->session->plan;
    const struct dc_book *book = runner->book;
    size_t *order = dc_new(runner->session->pool, size_t, plan->passes.len);
    for (uint64_t round = 0; book->present < book->planned; round++) {
        dc_round_order(book->header.seed, round, order, plan->passes.len);
        for (size_t i = 0; i < plan->passes.len; i++)
            if (is_due(book, order[i], round) && run_once(runner, order[i], round))
                return -1;
    }
    return 0;
}

int dc_session_run(struct dc_session *session, struct dc_dataset *dataset, struct dc_book *book,
                   const struct dc_observer *observer, struct dc_error *error)
{
    struct runner runner = {session, dataset, book, {0}, error};
    struct dc_supervision supervision;
    if (book->present == book->planned)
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
        struct dc_book *book = dc_book_open(dataset, &session.header, "this run", error);
        status = book ? dc_session_run(&session, dataset, book, observer, error) : -1;
    }
    dc_session_close(&session);
    return status;
}
