/* The words of the interface, as they stand in flags, files and JSON. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Rows in one dataset. The planner and the readers refuse more. */
#define DC_MAX_SERIES 262144
#define DC_MAX_RUNS 10000000 /* in one experiment, over all its passes */

enum dc_privilege { DC_USER, DC_KERNEL, DC_ALL };
enum dc_mux {
    DC_MUX_OFF,
    DC_MUX_KERNEL,
    DC_MUX_KERNEL_PACKED,
    DC_MUX_EMULATED,
    DC_MUX_EMULATED_PACKED,
    DC_MUX_SHUFFLED,
    /* The planner takes each of these two for a kernel or an emulated mode. */
    DC_MUX_PACKED,
    DC_MUX_ON,
};
enum dc_truth { DC_TRUTH_AUTO, DC_TRUTH_TWIN, DC_TRUTH_SEPARATE, DC_TRUTH_STEP, DC_TRUTH_REPLAY };

/* A row's source is a back end's name, as the first is, or one of the others. */
#define DC_SOURCE_PERF_EVENT "perf_event"
#define DC_SOURCE_TIME "time"
#define DC_SOURCE_DERIVED "derived"
#define DC_SOURCE_IMPORT "import"
#define DC_SOURCE_REPLAY "replay"

enum dc_status {
    DC_STATUS_OK,
    DC_STATUS_NOT_SUPPORTED,
    DC_STATUS_NOT_PERMITTED,
    DC_STATUS_NOT_COUNTED,
    DC_STATUS_PARTIAL,
};

/* What an event does with a user-only or kernel-only filter. */
enum dc_filter {
    DC_FILTER_APPLIES,
    DC_FILTER_IGNORED,     /* counts the same under each, as clocks do */
    DC_FILTER_KERNEL_ONLY, /* happens only in the kernel, so `user` gives 0 */
    DC_FILTER_REFUSED,     /* its PMU can't tell them apart, so it is measured once, as `all` */
};

/* Each is indexed by its enumeration and ends with NULL. */
extern const char *const dc_privilege_names[];
extern const char *const dc_mux_names[];
extern const char *const dc_truth_names[];
extern const char *const dc_status_names[];
extern const char *const dc_filter_names[];

static inline bool dc_kernel_rotates(enum dc_mux mux)
{
    return mux == DC_MUX_KERNEL || mux == DC_MUX_KERNEL_PACKED;
}

static inline bool dc_detcount_rotates(enum dc_mux mux)
{
    return mux == DC_MUX_EMULATED || mux == DC_MUX_EMULATED_PACKED || mux == DC_MUX_SHUFFLED;
}

static inline bool dc_is_packed(enum dc_mux mux)
{
    return mux == DC_MUX_KERNEL_PACKED || mux == DC_MUX_EMULATED_PACKED || mux == DC_MUX_PACKED;
}

/* The index of `word` in `names`, or -1. */
int dc_term_find(const char *const *names, const char *word);
/* The same, but failing with the choices as the remedy. `what` is "privilege", for instance. */
int dc_term_parse(const char *const *names, const char *what, const char *word,
                  struct dc_error *error);

/* Cycles and instructions, by which per-run intervals are checked. */
#define DC_CHECKS 2
