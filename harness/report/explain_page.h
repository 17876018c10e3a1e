/* The report of `explain`. */
#pragma once

#include "options/options.h"
#include "study/explain/explain.h"
#include "table/table.h"

/* Every column, and no row. */
struct dc_table *explain_table(struct dc_pool *pool);

/* The `run` commands that it suggests repeat the user's settings. */
struct dc_page explain_page(const struct dc_explainer *explainer,
                            const dc_explain_subjects *subjects, const setting_list *settings);
