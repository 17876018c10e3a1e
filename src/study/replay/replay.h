/* Predicts the error of multiplexing by running a rotation over a trace that had none. */
#pragma once

#include "record/dataset.h"

#define DC_SHUFFLED_REPLAYS 200

/* K counters for N slots. 0 takes the default, as in `run`. */
struct dc_sharing {
    unsigned counters, slots;
};

typedef DC_ARRAY(dc_strings) dc_operand_lists;

/* Every combination of the three lists is replayed. An empty list takes its default. */
struct dc_replay {
    DC_ARRAY(enum dc_mux) muxes; /* emulated and shuffled by default; or emulated-packed */
    DC_ARRAY(struct dc_sharing) sharings;
    DC_ARRAY(uint64_t) slices; /* ns; one interval by default */
    /* 0: DC_SHUFFLED_REPLAYS if shuffled, and else each slot or pack once for each recorded run. */
    size_t runs;
    uint64_t seed;
    /* The events of each formula, as typed. They take turns as they would in a live rotation. */
    dc_operand_lists formulas;
};

/*
 * Adds a series to `result` for each event of `recorded`, which must have kept its intervals, and
 * must last as long as the result's findings.
 */
int dc_replay_run(const struct dc_replay *replay, const struct dc_dataset *recorded,
                  struct dc_dataset *result, struct dc_error *error);
