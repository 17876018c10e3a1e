/* From what the kernel gave to a scaled count and its per-run interval. */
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

/* The 95% interval of a reading whose turns came in random order, in raw counts. */
struct dc_run_interval dc_run_interval_of(const struct dc_reading *reading,
                                          const struct dc_turn_sums *sums);
