/* From what the kernel gave to a scaled count. */
#pragma once

#include "record/dataset.h"
#include "record/run.h"

/* How the descriptors of one row make one count. */
enum dc_combine {
    DC_COMBINE_SCALED,   /* each is scaled, then they are added: CPUs, sockets, boxes */
    DC_COMBINE_RAW,      /* they share one task's time, so they are added first: core types */
    DC_COMBINE_UNSCALED, /* it exists on one core type; time on another is not multiplexing */
    DC_COMBINE_ON_TYPE,  /* the same, rotated: a last count's `running` is the time on that type */
    DC_COMBINE_WINDOW,   /* as RAW, but read in turn while the tasks ran: the shortest time holds */
};
extern const char *const dc_combine_names[];

/*
 * `whole_ns` is the time to scale to, where detcount's own rotation stopped the kernel's clock
 * along with the counter; otherwise 0.
 */
struct dc_reading dc_estimate(const struct dc_count *counts, size_t count, enum dc_combine combine,
                              uint64_t whole_ns);

/* That time, from a clock that is never switched off and the sum of all turns, which may be 0. */
uint64_t dc_whole_time(uint64_t clock_ns, uint64_t turns_ns);
/* By what share of itself it may be off. */
double dc_whole_time_doubt(uint64_t clock_ns, uint64_t turns_ns);

/* Whether a shuffled run's stalls are worth a finding, which has this clause and remedy. */
bool dc_was_late(struct dc_rotation_time time, const struct dc_stall_sums *stalls);
#define DC_LATE_CLAUSE                                                                             \
    "in some runs detcount was badly late in switching counters, because it did not get to run"
#define DC_LATE_REMEDY                                                                             \
    "Leave a CPU free for detcount, and run it as root for priority. In a virtual machine, keep "  \
    "idle CPUs awake, as method.md shows."

/* What to multiply the plain ratio by, so that a turn which a stall stretched weighs no more. */
double dc_stall_correction(uint64_t raw, uint64_t running, const struct dc_stall_sums *stalls);
