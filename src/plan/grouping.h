/* Which events of a rotation take their turns as one group. Live runs and replays share it. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

typedef DC_ARRAY(dc_indexes) dc_index_lists;

/* Events are numbered from 0, in the order listed. */
struct dc_grouping {
    struct dc_pool *pool;
    size_t max_size;
    /* Whether they all count at once, as one group. NULL where only their number matters. */
    bool (*fits)(void *context, const dc_indexes *events);
    void *context;
    /* For each event, how many counters take it; or NULL. Those with the fewest are placed first.
     */
    const unsigned *choices;

    dc_index_lists groups; /* each at the index of its first event, and empty elsewhere */
    dc_indexes first;      /* for each event, the first of its group */
    size_t joins;
};

/* Lists the next `size` events, as a group that is never split. */
void dc_grouping_add(struct dc_grouping *grouping, size_t size);

/*
 * Joins the groups of each formula's operands. Where not all formulas can be whole, those that
 * need the fewest events are, and the others keep together what they can. False if nothing joined.
 */
bool dc_group_operands(struct dc_grouping *grouping, const dc_index_lists *formulas);

/* Joins groups until they are full, and gives them in the order of their first events. */
dc_index_lists dc_fill_groups(struct dc_grouping *grouping);
