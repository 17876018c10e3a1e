/* Predicts the error of multiplexing by running a rotation over a trace that had none. */
#pragma once

#include "record/dataset.h"

#define DC_SHUFFLED_REPLAYS 200

/* K counters for N slots. 0 takes the default, as in `run`. */
struct dc_sharing {
    unsigned counters, slots;
};

/* Every combination of the three lists is replayed. An empty list takes its default. */
struct dc_replay {
    DC_ARRAY(enum dc_mux) muxes; /* emulated and shuffled by default; or emulated-packed */
    DC_ARRAY(struct dc_sharing) sharings;
    DC_ARRAY(uint64_t) slices; /* ns; one interval by default */
    /* 0: DC_SHUFFLED_REPLAYS if shuffled, and else each slot or pack once for each recorded run. */
    size_t runs;
    uint64_t seed;
};

/*
 * Adds a series to `result` for each event of `recorded`, which must have kept its intervals, and
 * must last as long as the result. That takes over its formulas, whose events share a group where
 * they would in a live rotation.
 */
int dc_replay_run(const struct dc_replay *replay, const struct dc_dataset *recorded,
                  struct dc_dataset *result, struct dc_error *error);
