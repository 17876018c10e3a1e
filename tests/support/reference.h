/* For tests of the events that count instructions without a PMU. */
#pragma once

#include "support/support.h"

/* Like need_event, which would step through a whole dynamic program. */
void need_counter(const char *event);

/*
 * Makes an x86-64 program in the scratch folder, stripped, without libc and with writable code.
 * `sys(NAME)` is 2 instructions, and `exit_process` 3.
 */
void assemble(const char *name, const char *body);
