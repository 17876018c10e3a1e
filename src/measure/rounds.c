/* The order of an experiment's runs: a round holds one run of every pass that shares a --setup. */
#include <string.h>

#include "measure/session.h"

struct rounds {
    struct dc_session *session;
    struct dc_dataset *dataset;
    struct dc_result_set *results;
    const struct dc_run_sink *sink;
    const struct dc_series **told; /* for each pass; see news_of */
    dc_indexes passes;             /* of the --setup that is in force */
};

/* What was measured, if it is news to the result set. `told` is what that last heard, or NULL. */
static const struct dc_series *news_of(struct dc_session *session, const struct dc_job *job,
                                       const struct dc_result_set *results,
                                       const struct dc_series **told)
{
    const dc_indexes *rows = &session->header.passes.at[job->run.pass].rows;
    if (!rows->len)
        return NULL;
    const struct dc_series *known = *told ? *told : &results->header.rows.at[*rows->at].series;
    struct dc_series now = session->header.rows.at[*rows->at].series;
    now.method.identity = job->launch->identity;
    dc_each_field (field, DC_ROLE_IDENTITY)
        if (!dc_field_equal(field, &now, known))
            return *told = memcpy(dc_new(session->pool, struct dc_series, 1), &now, sizeof(now));
    return NULL;
}

/* A configuration's passes stand together. */
static int warm_up(const struct rounds *rounds, struct dc_error *error)
{
    struct dc_session *session = rounds->session;
    const struct dc_configuration *warm = NULL;
    dc_each (index, &rounds->passes) {
        const struct dc_pass *pass = &session->plan.passes.at[*index];
        if (pass->cell->config == warm)
            continue;
        warm = pass->cell->config;
        if (dc_runner_warm_up(&session->runner, dc_session_job(session, pass).launch, warm->warmup,
                              error))
            return -1;
    }
    return 0;
}

static int run_once(const struct rounds *rounds, size_t pass, uint64_t round,
                    struct dc_error *error)
{
    struct dc_session *session = rounds->session;
    struct dc_result_set *results = rounds->results;
    const struct dc_run_sink *sink = rounds->sink;
    struct dc_job job = dc_session_job(session, &session->plan.passes.at[pass]);
    job.run = (struct dc_run){.pass = pass, .round = round};
    job.random = dc_random_seed(results->header.seed, (uint64_t)(pass + 1) << 32 | round);
    if (dc_runner_run(&session->runner, &job, error))
        return -1;
    job.run.identity = news_of(session, &job, results, &rounds->told[pass]);
    /* First, so that a resumed file never gets a run of what --setup has built differently. */
    if (dc_result_set_identify(rounds->dataset, results, &job.run, error) ||
        (sink && sink->keep(sink->context, &job.run, error)))
        return -1;
    return dc_result_set_add(rounds->dataset, results, &job.run, error);
}

static bool lacks_runs(const struct rounds *rounds)
{
    dc_each (pass, &rounds->passes)
        if (rounds->results->passes[*pass].missing)
            return true;
    return false;
}

static int run_rounds(void *context, struct dc_error *error)
{
    const struct rounds *rounds = context;
    const struct dc_result_set *results = rounds->results;
    size_t count = rounds->passes.len, *order = dc_new(rounds->session->pool, size_t, count);
    if (warm_up(rounds, error))
        return -1;
    for (uint64_t round = 0; lacks_runs(rounds); round++) {
        dc_round_order(results->header.seed, round, order, count);
        for (size_t i = 0; i < count; i++) {
            size_t pass = rounds->passes.at[order[i]];
            if (dc_header_has_run(&results->header, pass, round) &&
                !results->passes[pass].done[round] && run_once(rounds, pass, round, error))
                return -1;
        }
    }
    return 0;
}

int dc_session_run(struct dc_session *session, struct dc_dataset *dataset,
                   struct dc_result_set *results, const struct dc_run_sink *sink,
                   struct dc_error *error)
{
    struct dc_pool *pool = session->pool;
    const struct dc_plan *plan = &session->plan;
    struct dc_map setups = {0};
    DC_ARRAY(dc_indexes) by_setup = {0};
    for (size_t pass = 0; pass < plan->passes.len; pass++) {
        size_t at =
            dc_map_number(pool, &setups, plan->passes.at[pass].cell->config->workload.setup);
        dc_indexes *passes = at < by_setup.len ? &by_setup.at[at] : dc_push(pool, &by_setup);
        dc_append(pool, passes, pass);
    }
    session->runner.done = results->present;
    session->runner.total = results->planned;
    struct rounds rounds = {session, dataset, results, sink,
                            .told = dc_new(pool, const struct dc_series *, plan->passes.len)};
    dc_each (passes, &by_setup) {
        rounds.passes = *passes;
        if (lacks_runs(&rounds) &&
            dc_session_with_setup(session, plan->passes.at[*passes->at].cell->config, run_rounds,
                                  &rounds, error))
            return -1;
    }
    return 0;
}
