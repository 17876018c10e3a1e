/* Adds the counters to Valgrind's translations. */
#pragma once

#include "backend/dbi/tool/core.h"

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

/* The thread's current instruction faulted, so it will not reach its block's counter. */
void count_until_fault(ThreadId thread);
