/* One finished run, as the kernel gave it: a line of the result file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "record/turn_log.h"

/* What read(2) returns for one descriptor. */
struct dc_count {
    uint64_t raw, enabled, running;
};
typedef DC_ARRAY(struct dc_count) dc_counts;

static inline struct dc_count dc_count_since(struct dc_count before, struct dc_count now)
{
    return (struct dc_count){now.raw - before.raw, now.enabled - before.enabled,
                             now.running - before.running};
}

/* One function's part of a count. The same function may have several. */
struct dc_function_count {
    const char *function; /* as the symbol table has it; NULL for code with no name */
    const char *object;   /* a file's name without its folder, or a word such as "[anon]" */
    uint64_t count;
};
typedef DC_ARRAY(struct dc_function_count) dc_function_counts;

struct dc_part;

/* One row's share of a run. Each list has a count for every descriptor of the row. */
struct dc_entry {
    dc_counts counts;
    dc_counts twin;    /* empty without one */
    dc_counts opening; /* the twin after the first round of an emulated rotation, or empty */
    dc_counts marks;   /* the counts so far at each of the run's marks, one mark after another */
    struct dc_turn_sums turns;
    dc_function_counts functions; /* under --by-function; they add up to the count */
    DC_ARRAY(struct dc_part) parts;
};

/*
 * What a row counted in one region, or in the threads of one name. It becomes a row of its own.
 * Only a row whose method has `by_region` or `by_thread` may have them, one for each name, which is
 * not empty. Where such a row lacks a name in some run, that is a count of 0.
 */
struct dc_part {
    const char *region, *thread; /* one of them is NULL */
    struct dc_entry entry;       /* summed over calls and threads; it has no marks and no parts */
    uint64_t clock_ns, turns_ns; /* its share of the run's, where detcount multiplexes */
    uint64_t calls;              /* of a region */
    uint64_t overhead;           /* how much of the raw count is the markers' or probes' own */
    uint64_t twin_overhead;      /* the same in the twin's */
    uint64_t lost;               /* calls or threads that were not counted; then it has no value */
    uint64_t unbalanced;         /* begins or ends without their partner; then it has no value */
};

/* A moment at which -I read the counters. */
struct dc_mark {
    uint64_t wall_ns, clock_ns;
};

enum dc_ending {
    DC_EXITED,
    DC_KILLED,    /* by a signal that detcount did not send */
    DC_TIMED_OUT, /* these two by detcount */
    DC_STOPPED,
};

struct dc_run_outcome {
    enum dc_ending ending;
    uint64_t code; /* the exit status or the signal */
    uint64_t wall_ns;
    uint64_t user_ns;          /* by the kernel's accounts, which see what counters can't follow */
    uint64_t system_ns;        /* the same in the kernel; a file keeps it only as system_time */
    uint64_t left_running;     /* processes that outlived the command and were ended */
    uint64_t prepare_left;     /* the same for the --prepare command before it */
    uint64_t lost_at_exec;     /* processes whose counters the kernel dropped */
    uint64_t unwatched;        /* 1 if such a process may have gone unnoticed */
    uint64_t never_enabled;    /* 1 if it ended before --delay or --control started the count */
    uint64_t ignored_commands; /* of --control */
    uint64_t skewed;           /* 1 if under either its counters covered clearly different times */
    uint64_t unattached;       /* 1 if a task that was born during the attach may be missing */
};

struct dc_series;

struct dc_run {
    uint64_t pass, round;
    struct dc_run_outcome outcome;
    uint64_t clock_ns; /* the workload's time on an always-on counter; 0 if there was none */
    uint64_t turns_ns; /* the same as a sum of all turns, which leaves out the switching; or 0 */
    struct dc_rotation_time time; /* where detcount multiplexes; files of release 1 lack it */
    uint64_t switch_ns; /* the mean cost of a switch that its turns were paced for; or 0 */
    DC_ARRAY(struct dc_entry) entries; /* one for each row of the pass; none if it did not exit */
    DC_ARRAY(struct dc_mark) marks;
    /* Its DC_ROLE_IDENTITY fields, where neither the header nor an earlier run has them; or NULL.
     */
    const struct dc_series *identity;
    dc_strings names; /* what its functions point to, where it was read from a file */
};
