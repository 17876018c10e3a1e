/* The files that a command names. */
#pragma once

#include "options/options.h"

/* The '=' of LABEL=FILE, or NULL. Labels and paths may both hold one, so the files decide. */
const char *path_label_end(const char *operand);

/*
 * Fails if a file that an OPTION_OUTPUT names is also named by another option, or is among the
 * `inputs`, each of which may be LABEL=FILE.
 */
int paths_check_outputs(struct dc_pool *pool, const setting_list *settings,
                        const dc_strings *inputs, struct dc_error *error);
