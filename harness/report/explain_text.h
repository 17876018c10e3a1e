/* What `explain` found, in sentences. */
#pragma once

#include "study/explain/explain.h"

/* "page-faults:u". */
const char *subject_label(struct dc_pool *pool, const struct dc_explain_subject *subject);
/* "no-aslr,pin=1" or "none". */
const char *controls_text(const struct dc_explainer *explainer, dc_control_set controls);
/* The 95% bound on the chance that another run differs; NaN unless fresh runs agreed. */
double outlier_bound(const struct dc_explain_subject *subject);
/* The finding, how sure it is, and what to do next. */
const char *subject_account(const struct dc_explainer *explainer,
                            const struct dc_explain_subject *subject);
