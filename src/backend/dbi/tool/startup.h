/* A program should start with the arguments and environment that it would have natively. */
#pragma once

#include "backend/dbi/tool/core.h"

/* Takes out what Valgrind added to the environment. */
void restore_environment(void);
/* Valgrind puts the program's path in place of this. */
void restore_argv0(const HChar *argv0);
