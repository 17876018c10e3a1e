/* What `explain` found, in sentences. */
#pragma once

#include "study/explain/explain.h"

/* "no-aslr,pin=1" or "none". */
const char *controls_text(const struct dc_explainer *explainer, dc_control_set controls);
/* The 95% bound on the chance that another run differs; NaN unless fresh runs agreed. */
double outlier_bound(const struct dc_explain_subject *subject);
/* Adds the conclusion as a finding, with how sure it is and what to do next. */
void add_conclusion(const struct dc_explainer *explainer, const struct dc_explain_subject *subject,
                    struct dc_findings *findings);
