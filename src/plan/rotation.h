/* Who counts in which turn. Live runs, replays and sampling all follow this one schedule. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/number.h"
#include "base/random.h"
#include "base/terms.h"

#define DC_EMULATED_SLICE (4 * DC_MS) /* where the kernel does not tell its own */
#define DC_MIN_SLICE (20 * DC_US)
#define DC_DEFAULT_SLOWDOWN 0.03
/* Unless --slice fixes them, shuffled turns start short and take this long to lengthen. */
#define DC_LENGTHENING_TIME (40 * DC_MS)

/* The first and the full length of turns. Without a first, they are all alike. */
struct dc_slices {
    uint64_t first_ns, full_ns;
};

/* The turns that slow a workload down by this share, if it loses `switch_ns` at each. */
struct dc_slices dc_paced_slices(double slowdown, double switch_ns);

/* Neighbouring slots that are switched as one. Slots past the events stand idle. */
struct dc_rotation_group {
    unsigned first, size;
    bool on, was_on; /* in this turn, and in the one before */
    uint64_t had_ns; /* the workload's time in its finished turns, for dc_rotation_even_out */
    double lead_ns;
};

struct dc_rotation {
    enum dc_mux mux; /* one that detcount rotates */
    unsigned counters;
    DC_ARRAY(struct dc_rotation_group) groups;
    /* How many groups are on in every turn; 0 if that varies, as it does with uneven groups. */
    unsigned groups_on;
    uint64_t turns, rounds; /* begun so far */

    /* Set these two before the first turn to have `slice_ns`. Without a first, turns are alike. */
    uint64_t first_slice_ns, longest_slice_ns;
    uint64_t slice_ns, elapsed_ns; /* of this turn and of those before, as planned */

    uint64_t evened_had_ns, evened_elapsed_ns;
    struct dc_random random;
    size_t *permutation, next;
};

/* `sizes` has the size of each {group} in order, 1 for a lone event. None may exceed `counters`. */
struct dc_rotation dc_rotation_new(struct dc_pool *pool, enum dc_mux mux, const dc_indexes *sizes,
                                   unsigned counters, unsigned slots, struct dc_random random);

/* The same for groups that are already full: none is joined to another, and one is on at a time. */
struct dc_rotation dc_rotation_of_packs(struct dc_pool *pool, enum dc_mux mux,
                                        const dc_indexes *sizes, unsigned counters, unsigned slots,
                                        struct dc_random random);

/* Sets the turns from the next round on, so that a run of a second or more has that slow-down. */
void dc_rotation_pace(struct dc_rotation *rotation, double slowdown, double switch_ns);

/* Begins the next turn, or the first: sets `on` in every group. */
void dc_rotation_turn(struct dc_rotation *rotation);

/*
 * For a round that has just begun, where one group counts at a time: groups that have had more time
 * than the others get shorter turns. Otherwise one late switch would tilt a group's scaling for
 * good.
 */
void dc_rotation_even_out(struct dc_rotation *rotation);
bool dc_rotation_evens_out(const struct dc_rotation *rotation);
/* `slice_ns`, as evened out. */
uint64_t dc_rotation_slice(const struct dc_rotation *rotation);

/*
 * When to end a turn of `slice_ns` that was `due` to begin, given when the switch to it began and
 * ended.
 */
uint64_t dc_turn_end(enum dc_mux mux, uint64_t slice_ns, uint64_t due, uint64_t began,
                     uint64_t ended);

/* The group that holds a slot. */
const struct dc_rotation_group *dc_rotation_group_of(const struct dc_rotation *rotation,
                                                     unsigned slot);

/* "4ms a turn", "50us to 800us a turn", or "paced for a slow-down of 3%" if that is not 0. */
const char *dc_turns_text(struct dc_pool *pool, struct dc_slices slices, double slowdown);

/* Half of the slots, rounded up. */
unsigned dc_default_counters(unsigned slots);
