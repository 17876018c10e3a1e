#include "plan/capacity.h"

#include "plan/top_down.h"

struct dc_planned_event *dc_ungrouped(struct dc_pool *pool, const struct dc_planned_event *planned)
{
    struct dc_event *event = dc_new(pool, struct dc_event, 1);
    struct dc_planned_event *lone = dc_new(pool, struct dc_planned_event, 1);
    *event = *planned->event;
    *lone = *planned;
    event->group = -1;
    lone->event = event;
    lone->pack = 0;
    return lone;
}

/* The twin that is tried is that of the first event, if it can have one. */
bool dc_fit_beside(struct dc_planner *planner, const dc_planned_events *events,
                   const struct dc_always_on *always_on)
{
    struct dc_pool *pool = dc_pool_new();
    dc_planned_events all = {0}, competitors = dc_competitors(pool, events);
    dc_each (planned, &always_on->pinned)
        dc_append(pool, &all, *planned);
    dc_each (planned, &competitors)
        dc_append(pool, &all, *planned);
    if (always_on->twin && competitors.len) {
        const struct dc_planned_event *first = competitors.at[0];
        dc_append(pool, &all, dc_ungrouped(pool, first->has_one_counter ? always_on->twin : first));
    }
    bool fits = dc_fit_together(planner, &all);
    dc_pool_free(pool);
    return fits;
}

/* `other` may be NULL. */
static bool copies_fit(struct dc_planner *planner, const struct dc_planned_event *planned,
                       unsigned copies, const struct dc_planned_event *other,
                       const struct dc_always_on *always_on)
{
    struct dc_pool *pool = dc_pool_new();
    dc_planned_events events = {0};
    while (events.len < copies)
        dc_append(pool, &events, dc_ungrouped(pool, planned));
    if (other)
        dc_append(pool, &events, dc_ungrouped(pool, other));
    bool fits = dc_fit_beside(planner, &events, always_on);
    dc_pool_free(pool);
    return fits;
}

unsigned dc_copies_that_fit(struct dc_planner *planner, const struct dc_planned_event *planned,
                            unsigned limit, const struct dc_always_on *always_on)
{
    if (copies_fit(planner, planned, limit, NULL, always_on))
        return limit;
    unsigned copies = 0;
    while (copies + 1 < limit && copies_fit(planner, planned, copies + 1, NULL, always_on))
        copies++;
    return copies;
}

/* Tries `size` neighbours from `first` on, going round. A window may cut through a group. */
static bool window_fits(struct dc_planner *planner, const dc_planned_events *competitors,
                        size_t first, size_t size, const struct dc_always_on *always_on)
{
    struct dc_pool *pool = dc_pool_new();
    dc_planned_events window = {0};
    size_t wrapped = first + size - DC_MIN(first + size, competitors->len);
    /* In the list's order, so that what it holds of a group stays in one piece. */
    for (size_t i = 0; i < size; i++)
        dc_append(pool, &window, competitors->at[i < wrapped ? i : first + i - wrapped]);
    bool fits = dc_fit_beside(planner, &window, always_on);
    dc_pool_free(pool);
    return fits;
}

unsigned dc_neighbours_that_fit(struct dc_planner *planner, const dc_planned_events *competitors,
                                const struct dc_always_on *always_on)
{
    size_t size = 0;
    while (size < competitors->len && window_fits(planner, competitors, 0, size + 1, always_on))
        size++;
    for (size_t first = 1; first < competitors->len && size < competitors->len; first++)
        while (size && !window_fits(planner, competitors, first, size, always_on))
            size--;
    return (unsigned)size;
}

static bool share_slots(const struct dc_event *a, const struct dc_event *b)
{
    return a->group >= 0 && a->group == b->group && dc_top_down_encoding(a) &&
           dc_top_down_encoding(b);
}

/*
 * Events fail to fit only if more of them are confined to some counters than there are of those.
 * Copies of an event fill the counters that it can use, and what then does not fit is confined too.
 */
unsigned dc_any_that_fit(struct dc_planner *planner, const dc_planned_events *competitors,
                         unsigned limit, const struct dc_always_on *always_on, dc_strings *rivals)
{
    dc_each (planned, competitors) {
        unsigned tried = (unsigned)DC_MIN(limit, competitors->len);
        unsigned room = dc_copies_that_fit(planner, *planned, tried, always_on);
        if (room == tried)
            continue;
        dc_strings confined = {0};
        dc_append(planner->pool, &confined, (*planned)->event->name);
        dc_each (other, competitors)
            if (confined.len <= room && other != planned &&
                !share_slots((*planned)->event, (*other)->event) &&
                !copies_fit(planner, *planned, room, *other, always_on))
                dc_append(planner->pool, &confined, (*other)->event->name);
        if (confined.len > room) {
            limit = DC_MAX(room, 1);
            *rivals = confined;
        }
    }
    return limit;
}
