/* Where a trace's events stand in a replayed rotation. */
#pragma once

#include "formula/formula.h"
#include "plan/grouping.h"
#include "plan/rotation.h"
#include "study/replay/replay.h"
#include "study/replay/trace.h"

struct dc_placed_track {
    size_t group; /* of the rotation, in the first run; later runs move all tracks alike */
    unsigned turn_group;
    const char *perf_command;
};

struct dc_placement {
    enum dc_mux mux;
    struct dc_sharing sharing;
    bool has_packs;
    dc_indexes sizes;               /* of the packs, where there are slots for them all */
    struct dc_placed_track *tracks; /* follows the trace's */
    dc_index_lists together; /* every track that has recordings, with those of its turn group */
};

/*
 * An event's own error does not depend on where the others stand, so without formulas or packing
 * all tracks take the same slot.
 */
struct dc_placement dc_place_tracks(struct dc_pool *pool, const struct dc_trace *trace,
                                    const dc_formulas *formulas, enum dc_mux mux,
                                    struct dc_sharing sharing);

struct dc_rotation dc_placement_rotation(struct dc_pool *pool, const struct dc_placement *placement,
                                         struct dc_random random);
