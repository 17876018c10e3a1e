/* The functions behind a failed gate. */
#pragma once

#include "analysis/gate/gate.h"
#include "table/table.h"

/* Those that changed or vary, as the gate is about; NULL if it has not failed or none are known. */
struct dc_table *gate_functions(struct dc_pool *pool, const struct dc_gate_result *result);
/* All of them, for JSON. */
struct dc_cell gate_functions_cell(struct dc_pool *pool, const struct dc_gate_result *result);
/* The table as lines of text, for a log; "" if there is none. */
const char *gate_functions_text(struct dc_pool *pool, const struct dc_gate_result *result);
