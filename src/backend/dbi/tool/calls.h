/* Follows the calls of the functions that --function names, and adds up what retires in them. */
#pragma once

#include "backend/dbi/tool/core.h"

/* Without its option, nothing here does anything. */
Bool calls_take_option(const HChar *argument);
void calls_set_up(void);
void calls_forked(void);

/* Whether one of the functions begins there. */
Bool calls_begin_at(Addr address);
/* These two add code, which must follow the counting of the instructions before it. */
void calls_instrument_entry(IRSB *out, const VexGuestLayout *layout, Addr address);
void calls_instrument_end(IRSB *out, const VexGuestLayout *layout);

/* Before the thread runs any code. */
void calls_note_thread(ThreadId thread);
/* Sends the sums, and zeroes them. Calls that are open count as abandoned. */
void calls_send(void);
/* After an exec that failed: they are not. */
void calls_go_on(void);
