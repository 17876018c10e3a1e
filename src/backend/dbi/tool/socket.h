/* Questions that the tool asks detcount, and waits to have answered. */
#pragma once

#include "backend/dbi/tool/core.h"

/* To an abstract socket. After a fork, connect anew, or the child could get its parent's answers.
 */
Int socket_connect(const HChar *name);
/* Gives the size of the answer. */
SizeT socket_ask(Int fd, const void *question, SizeT size, void *answer, SizeT room);
