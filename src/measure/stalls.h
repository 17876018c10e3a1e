/* Keeps a rotation's time, and finds the stalls in it. */
#pragma once

#include <stdbool.h>

#include "record/turn_log.h"

/* The wall time, and this thread's CPU time. */
struct dc_moment {
    uint64_t wall, cpu;
};
struct dc_moment dc_moment_now(void);

struct dc_stall_watch {
    struct dc_moment turn_began; /* the caller sets the first turn's wall time, and adds pauses */
    bool began_late;             /* so the schedule took the stall for the cost of a switch */
};

/* The first turn turns out to have begun at another time. */
void dc_stall_watch_begin(struct dc_stall_watch *watch, uint64_t slice_ns, uint64_t began,
                          struct dc_rotation_time *time);
/* Adds a turn that should have lasted `slice_ns`, or until `due`. */
void dc_stall_watch_turn(const struct dc_stall_watch *watch, uint64_t slice_ns, uint64_t due,
                         struct dc_moment ended, struct dc_rotation_time *time);
/* Adds the switch that followed it. */
void dc_stall_watch_switch(struct dc_stall_watch *watch, uint64_t slice_ns, struct dc_moment began,
                           struct dc_moment ended, struct dc_rotation_time *time);
/* The back end has done its work for the new turn. */
void dc_stall_watch_ready(struct dc_stall_watch *watch, uint64_t slice_ns, struct dc_moment now);
