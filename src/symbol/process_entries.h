/* Where the functions of --function begin in a process. */
#pragma once

#include <sys/types.h>

#include "symbol/function_search.h"

struct dc_process_entries {
    dc_function_entries functions; /* with addresses in place of offsets */
    uint64_t loader; /* what the dynamic loader calls after a change, if libraries matter; or 0 */
};

/* From what the thread's process has mapped now. */
int dc_process_entries_find(struct dc_function_search *search, pid_t tid,
                            struct dc_process_entries *entries, struct dc_error *error);
