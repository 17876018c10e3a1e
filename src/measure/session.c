#include "measure/session.h"

#include <stdio.h>
#include <string.h>

#include "measure/layout.h"
#include "plan/by_function.h"
#include "region/detcount.h"
#include "workload/setup.h"
#include "workload/supervise.h"
#include "workload/target.h"

static enum dc_status check_as_given(struct dc_session *session, const dc_planned_events *events,
                                     struct dc_reason *why)
{
    enum dc_status status = dc_host_check(&session->host, events, why);
    if (status != DC_STATUS_OK || session->experiment->uses_dead_counters ||
        !dc_meets_dead_counter(&session->dead, events))
        return status;
    *why = (struct dc_reason){"Linux gives it a dead counter, which stays at 0.",
                              "'detcount doctor' shows what counts here."};
    return events->len == 1 ? DC_STATUS_NOT_COUNTED : DC_STATUS_NOT_SUPPORTED;
}

/* A thread with regions has its own counters beside those of the whole run. */
static enum dc_status check(void *context, const dc_planned_events *events, struct dc_reason *why)
{
    struct dc_session *session = context;
    enum dc_status status = check_as_given(session, events, why);
    dc_planned_events twice = {0};
    for (int copy = 0; copy < 2 && status == DC_STATUS_OK; copy++)
        dc_each (planned, events)
            if ((*planned)->has_regions && dc_takes_counter(*planned))
                dc_append(session->pool, &twice, *planned);
    if (twice.len && check_as_given(session, &twice, why) != DC_STATUS_OK) {
        *why = (struct dc_reason){"under --regions an event takes two counters, one for the whole "
                                  "run and one for the thread, and there are too few for that.",
                                  "Make any {group} smaller, or leave out --regions."};
        status = DC_STATUS_NOT_SUPPORTED;
    }
    dc_release(twice.at);
    return status;
}

static unsigned dead_counters(void *context, const struct dc_pmu *pmu)
{
    struct dc_session *session = context;
    return session->experiment->uses_dead_counters ? 0 : dc_dead_count(&session->dead, pmu);
}

int dc_session_launch(const struct dc_session *session, const struct dc_workload *workload,
                      struct dc_launch *launch, struct dc_error *error)
{
    int status = dc_launch_init(session->pool, launch, session->host.machine, workload, error);
    launch->file_limit = dc_probe_file_limit(session->host.probe);
    return status;
}

static void describe_launch(struct dc_session *session, const struct dc_launch *launch)
{
    struct dc_pool *pool = session->pool;
    struct dc_findings *findings = &session->header.findings;
    if (launch->cpu >= 0 && !launch->workload.controls.has_cpu)
        dc_finding_add(pool, findings, DC_CODE_PINNED_CPU,
                       dc_format(pool, "'pin' chose CPU %d.", launch->cpu),
                       "pin=CPU chooses another.");
    if (!launch->target && dc_launch_is_privileged(launch))
        dc_finding_add(pool, findings, DC_CODE_SET_UID,
                       dc_format(pool,
                                 "%s is set-uid, set-gid or has capabilities. Where that changes "
                                 "its privileges the kernel drops the counters, and the counts "
                                 "miss its work.",
                                 launch->workload.argv[0]),
                       "Run detcount as the user that it becomes.");
}

static int find_target(struct dc_session *session, size_t config, struct dc_error *error)
{
    struct dc_pool *pool = session->pool;
    struct dc_launch *launch = &session->launches[config];
    const struct dc_workload *workload = &launch->workload;
    if (!workload->attach.kind)
        return 0;
    struct dc_target *target = launch->target = dc_new(pool, struct dc_target, 1);
    *target = (struct dc_target){pool, session->host.machine, .wanted = &workload->attach};
    /* --setup may make the cgroup, or make it anew, so the first run opens it again. */
    if (workload->attach.kind == DC_ATTACH_CGROUP && workload->setup) {
        dc_target_open(target, &(struct dc_error){0});
        dc_target_close(target);
    } else if (dc_target_open(target, error)) {
        return -1;
    }
    /* So that --resume does not follow a number that has been used again. */
    if (target->start_times.len)
        dc_append(pool, &session->header.configs.at[config],
                  {"start-time", dc_join(pool, &target->start_times, ",")});
    if (target->holds_detcount)
        dc_finding_add(
            pool, &session->header.findings, DC_CODE_COUNTS_ITSELF,
            dc_format(pool,
                      "detcount runs within the cgroup %s, so it is counted too, with any "
                      "load generator.",
                      *workload->attach.names.at),
            "Start it from another cgroup, or use -p.");
    return 0;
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
        status = dc_session_launch(session, &experiment->configs.at[i].workload, launch, error);
        if (!status)
            status = find_target(session, i, error);
        if (!status)
            describe_launch(session, launch);
    }
    dc_supervise_end(&supervision);
    return status;
}

int dc_session_open(struct dc_pool *pool, const struct dc_experiment *experiment,
                    enum dc_ability ability, struct dc_session *session, struct dc_error *error)
{
    const struct dc_machine *machine = dc_machine_read(pool, "");
    *session = (struct dc_session){
        .pool = pool,
        .experiment = experiment,
        .host = dc_host_open(pool, machine, ability),
        .runner = {.machine = machine, .identifier.pool = pool},
    };
    struct dc_host *host = &session->host;
    session->dead = (struct dc_dead_counters){.pool = pool, .catalog = host->catalog};
    /* A sampled event takes a descriptor for each CPU, and one for its twin. */
    bool samples = ability == DC_SAMPLES_KERNEL_EVENTS;
    dc_each (config, &experiment->configs)
        samples |= config->by_function;
    size_t each = samples ? machine->cpus.len + 1 : 1;
    size_t descriptors = dc_probe_descriptors(host->probe) / each;
    dc_each (config, &experiment->configs)
        if (config->has_regions)
            descriptors = DC_MIN(descriptors, DETCOUNT_MAX_READS_ - 1);
    const struct dc_prober prober = {session, check, descriptors, host->no_kernel, dead_counters};
    if (dc_plan_make(pool, experiment, machine, host->catalog, &prober, &session->plan, error) ||
        dc_lay_out(pool, experiment, machine, &session->plan, &session->header, error))
        return -1;
    return ready_launches(session, error);
}

struct dc_job dc_session_job(const struct dc_session *session, const struct dc_pass *pass)
{
    const struct dc_backend *kernel =
        dc_pass_is_split(pass) ? dc_backend_with(DC_SPLITS_KERNEL_EVENTS) : session->host.kernel;
    if (pass->cell->config->functions.len)
        kernel = dc_backend_with(DC_PROBES_KERNEL_EVENTS);
    return (struct dc_job){
        .backend = dc_backend_for(pass->events.at[0]->event, kernel),
        .pass = pass,
        .launch = &session->launches[pass->cell->config - session->experiment->configs.at],
    };
}

static int identify_pass(struct dc_session *session, size_t pass, struct dc_map *versions,
                         bool prepares, struct dc_error *error)
{
    struct dc_job job = dc_session_job(session, &session->plan.passes.at[pass]);
    const struct dc_workload *workload = &job.launch->workload;
    if (!job.launch->program && !workload->setup && (prepares || !workload->prepare) &&
        dc_runner_prepare(&session->runner, job.launch, &(uint64_t){0}, error))
        return -1;
    const char *name = job.backend->provider.name;
    if (job.backend->version && !dc_map_find(versions, name))
        dc_map_add(session->pool, versions, name)->value =
            (void *)job.backend->version(session->pool);
    dc_each (row, &session->header.passes.at[pass].rows) {
        struct dc_method *method = &session->header.rows.at[*row].series.method;
        method->identity = job.launch->identity;
        method->backend_version = job.backend->version ? dc_map_get(versions, name) : NULL;
    }
    return 0;
}

int dc_session_identify(struct dc_session *session, bool prepares, struct dc_error *error)
{
    struct dc_supervision supervision;
    struct dc_map versions = {0};
    int status = 0;
    dc_supervise(&supervision);
    for (size_t pass = 0; pass < session->plan.passes.len && !status; pass++)
        status = identify_pass(session, pass, &versions, prepares, error);
    dc_supervise_end(&supervision);
    return status;
}

int dc_session_with_setup(struct dc_session *session, const struct dc_configuration *config,
                          dc_session_work *work, void *context, struct dc_error *error)
{
    const struct dc_experiment *experiment = session->experiment;
    dc_strings cleanups = {0};
    dc_each (other, &experiment->configs)
        if (other->workload.cleanup && dc_same(other->workload.setup, config->workload.setup))
            dc_add_once(session->pool, &cleanups, "%s", other->workload.cleanup);

    struct dc_supervision supervision;
    struct dc_setup setup;
    struct dc_error second;
    dc_supervise(&supervision);
    const struct dc_launch *launch = &session->launches[config - experiment->configs.at];
    bool failed = dc_setup_start(&setup, launch, &cleanups, error) || work(context, error);
    bool is_orphaned = failed && error->fault == DC_SIGNAL + DC_SIGNAL_ORPHANED;
    bool unclean = dc_setup_end(&setup, is_orphaned, failed ? &second : error);
    dc_supervise_end(&supervision);
    if (failed && unclean && second.fault < DC_SIGNAL) {
        size_t length = strlen(error->cause);
        snprintf(error->cause + length, sizeof(error->cause) - length, ", and then %.200s",
                 second.cause);
    }
    session->only_cleanup_failed = unclean && !failed;
    return failed || unclean ? -1 : 0;
}

void dc_session_close(struct dc_session *session)
{
    for (size_t i = 0; session->launches && i < session->experiment->configs.len; i++)
        dc_target_close(session->launches[i].target);
    dc_runner_close(&session->runner);
    dc_host_close(&session->host);
}

int dc_measure(const struct dc_experiment *experiment, struct dc_dataset *dataset,
               struct dc_error *error)
{
    struct dc_session session;
    int status =
        dc_session_open(dataset->pool, experiment, DC_COUNTS_KERNEL_EVENTS, &session, error);
    if (!status) {
        struct dc_result_set *results =
            dc_result_set_open(dataset, &session.header, "this run", error);
        status = results ? dc_session_run(&session, dataset, results, NULL, error) : -1;
    }
    dc_session_close(&session);
    return status;
}
