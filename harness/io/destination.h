/* A file that a command will write later. It is checked now and replaced only by a whole text. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

struct destination;

/* NULL and "-" mean standard output. Gives NULL on failure. */
struct destination *destination_open(struct dc_pool *pool, const char *path,
                                     struct dc_error *error);

FILE *destination_stream(struct destination *destination);
/* Delivers what was written, and fails if any of it was lost. */
int destination_finish(struct destination *destination, struct dc_error *error);
/* Takes NULL. Without destination_finish, a regular file stays as it was. */
void destination_close(struct destination *destination);
