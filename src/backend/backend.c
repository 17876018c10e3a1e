#include "backend/backend.h"

dc_providers dc_backend_providers(struct dc_pool *pool)
{
    dc_providers providers = {0};
    for (const struct dc_backend *const *backend = dc_backends; *backend; backend++)
        if ((*backend)->provider.events)
            dc_append(pool, &providers, &(*backend)->provider);
    return providers;
}

const struct dc_backend *dc_backend_named(const char *name)
{
    const struct dc_backend *const *backend = dc_backends;
    while (*backend && !dc_same((*backend)->provider.name, name))
        backend++;
    return *backend;
}

const struct dc_backend *dc_backend_with(enum dc_ability ability)
{
    const struct dc_backend *const *backend = dc_backends;
    while (*backend && !((*backend)->provider.abilities & ability))
        backend++;
    return *backend;
}

const struct dc_backend *dc_backend_for(const struct dc_event *event,
                                        const struct dc_backend *kernel)
{
    return event->provider ? dc_backend_named(event->provider->name) : kernel;
}

int dc_job_check_functions(const struct dc_job *job, const struct dc_function_search *search,
                           struct dc_error *error)
{
    /* A workload that failed may not have got as far as loading the library. */
    bool has_failed = job->process.outcome.code && !job->launch->workload.ignore_failure;
    return has_failed ? 0 : dc_function_search_check(search, error);
}
