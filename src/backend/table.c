/* Nothing else is in this file, so that a test can link a table of its own in its place. */
#include "backend/backend.h"

extern const struct dc_backend dc_perf_backend, dc_sample_backend, dc_split_backend,
    dc_function_backend, dc_step_backend, dc_dbi_backend, dc_valgrind_backend;

const struct dc_backend *const dc_backends[] = {
    &dc_perf_backend, &dc_sample_backend, &dc_split_backend,    &dc_function_backend,
    &dc_dbi_backend,  &dc_step_backend,   &dc_valgrind_backend, NULL,
};
