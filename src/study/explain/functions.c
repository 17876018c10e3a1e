/*
 * Where the kernel's events vary. Recording them may itself move a count, so these runs are apart
 * from the search. A back end's own events are split in the search's runs.
 */
#include "plan/by_function.h"
#include "study/explain/explain.h"

enum { ENOUGH_RUNS = 10 }; /* once every count has varied in them */

const struct dc_function_profile *dc_subject_functions(const struct dc_explainer *explainer,
                                                       const struct dc_explain_subject *subject)
{
    return &explainer->functions[subject->planned->row];
}

static int split_pass(struct dc_explainer *explainer, const struct dc_pass *pass,
                      struct dc_error *error)
{
    struct dc_pool *pool = explainer->pool;
    long double *counts = dc_new(pool, long double, pass->events.len);
    struct dc_history *histories = dc_new(pool, struct dc_history, pass->events.len);
    const char *failure = NULL;
    size_t varied = 0;
    for (unsigned run = 0; run < pass->cell->config->runs; run++) {
        if (run >= ENOUGH_RUNS && varied == pass->events.len)
            break;
        if (dc_explainer_run(explainer, pass, 0, "finding functions under", counts, &failure,
                             error))
            return -1;
        varied = 0;
        for (size_t i = 0; i < pass->events.len; i++) {
            dc_history_add(pool, &histories[i], counts[i]);
            varied += histories[i].odd > 0;
        }
    }
    return 0;
}

int dc_measure_functions(struct dc_explainer *explainer, const struct dc_pass *whole,
                         const dc_explain_subjects *subjects, struct dc_error *error)
{
    struct dc_pass pass = {.cell = whole->cell};
    dc_each (planned, &whole->events)
        dc_each (subject, subjects)
            if (subject->planned == *planned && !dc_why_not_split(pass.cell, *planned).text &&
                dc_subject_answer(subject).conclusion >= DC_FOUND_EXPLAINED)
                dc_append(explainer->pool, &pass.events, *planned);
    if (whole->provider || !pass.events.len)
        return 0;
    explainer->experiment.configs.at->by_function = true;
    int status = split_pass(explainer, &pass, error);
    explainer->experiment.configs.at->by_function = false;
    if (!status || error->fault != DC_CANNOT)
        return status;
    struct dc_reason why = dc_error_reason(explainer->pool, error);
    dc_finding_add(
        explainer->pool, &explainer->findings, DC_CODE_UNAVAILABLE,
        dc_format(explainer->pool, "No functions are named, since detcount %s", why.text),
        why.remedy);
    return 0;
}
