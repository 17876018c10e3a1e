/* --function under the tool: tells it where the functions begin, and adds up their calls. */
#pragma once

#include "backend/reference_calls.h"

/* Zeroed, there is no --function. */
struct dc_dbi_finder {
    int fd;
    const char *option; /* for the tool */
    struct dc_reference_calls calls;
};

int dc_dbi_finder_open(struct dc_job *job, struct dc_dbi_finder *finder, struct dc_error *error);
/* Answers a question, if one is waiting. */
int dc_dbi_finder_serve(struct dc_dbi_finder *finder, struct dc_error *error);
/* Takes the body of a DC_DBI_CALLS message. False if it is malformed. */
bool dc_dbi_finder_add(struct dc_dbi_finder *finder, const uint8_t *body, size_t size);
