/*
 * Tells which of our counters a new task has inherited, which the kernel does not say. A thread
 * gets one marker event before its counters and another after them. A task has inherited a marker
 * if, and only if, that writes a record when the task is first switched in.
 */
#pragma once

#include "counter/counter.h"
#include "machine/machine.h"

/* The markers around one thread's counters. */
struct dc_markers {
    pid_t tid;
    uint64_t opened; /* dc_now() */
    dc_fds fds;      /* empty once closed */
    bool has_forked; /* since its second marker was opened */
};

struct dc_ancestry;

/* NULL if the kernel's buffers can't be had. */
struct dc_ancestry *dc_ancestry_open(struct dc_pool *pool, const struct dc_machine *machine);
/* Takes NULL. */
void dc_ancestry_close(struct dc_ancestry *ancestry);

/* Opens the thread's first marker or its second. 0, or minus the errno. */
int dc_ancestry_mark(struct dc_ancestry *ancestry, struct dc_markers *markers);
void dc_markers_close(struct dc_markers *markers);

/* Reads the records so far. False if any have ever been lost. */
bool dc_ancestry_drain(struct dc_ancestry *ancestry);

enum dc_inherited { DC_INHERITED_NONE, DC_INHERITED_SOME, DC_INHERITED_ALL };
/* For a task that had run before the last drain. Unless it has none, sets from whom. */
enum dc_inherited dc_ancestry_of(const struct dc_ancestry *ancestry, pid_t tid,
                                 const struct dc_markers **from);
