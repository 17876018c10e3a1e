/* Carries out --stabilize. Every control is read back, and one that did not take is an error. */
#pragma once

#include "workload/launch.h"

#define DC_FIXED_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* Sets the launch's environment and CPU. */
int dc_controls_prepare(struct dc_launch *launch, const struct dc_machine *machine,
                        struct dc_error *error);

/* In the child, before exec. Gives the control that failed, with errno set, or -1. */
int dc_controls_apply(const struct dc_launch *launch);
int dc_controls_blame(enum dc_control control, int cause, struct dc_error *error);

/* Adds NAME=VALUE, in place of any other value. */
void dc_environment_put(struct dc_pool *pool, dc_strings *environment, const char *assignment);
