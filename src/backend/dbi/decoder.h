/* Tells the tool what kinds of instruction a block has, which it must know to answer markers. */
#pragma once

#include "backend/backend.h"

/* Sets a descriptor that the job polls, and gives the tool's option; or NULL on failure. */
const char *dc_dbi_decoder_open(struct dc_job *job, int *fd, struct dc_error *error);
void dc_dbi_decoder_serve(struct dc_pool *pool, int fd);
