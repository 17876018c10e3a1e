/*
 * Answers the reads of markers: see backend/marker_read.h. From a process's first on, each block
 * also adds to its thread's totals.
 */
#pragma once

#include "backend/dbi/tool/blocks.h"
#include "backend/marker_read.h"

Bool markers_take_option(const HChar *argument);
void markers_forked(void);
void markers_note_call(ThreadId thread, UInt number, const UWord *arguments);
/* Before the thread runs any code. */
void markers_note_thread(ThreadId thread);

/* For --function, which needs the totals from the first translation on. */
void markers_start_totals(void);
/* Of the thread that is running. */
struct dc_marker_reading markers_totals(ThreadId thread);

/* Makes a translation add the block to the totals so many times: the constant 1, or a temporary. */
void markers_instrument(IRSB *out, const struct block *block, IRExpr *times);
/* Adds it once, now. */
void markers_count(const struct block *block);
