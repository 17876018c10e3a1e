/* The studies have no dataset, so they make the keys that their findings are about. */
#pragma once

#include "plan/planned_event.h"
#include "record/dataset.h"

static inline struct dc_key *dc_event_key(struct dc_pool *pool, const char *event,
                                          enum dc_privilege privilege, unsigned copy)
{
    struct dc_key *key = dc_new(pool, struct dc_key, 1);
    *key = (struct dc_key){.event = event, .privilege = privilege, .copy = copy};
    return key;
}

/* Its label is the name as it stands. */
static inline struct dc_key *dc_name_key(struct dc_pool *pool, const char *name)
{
    return dc_event_key(pool, name, DC_ALL, 0);
}

static inline struct dc_key *dc_planned_key(struct dc_pool *pool,
                                            const struct dc_planned_event *planned)
{
    return dc_event_key(pool, planned->event->name, planned->privilege, planned->copy);
}

/* "page-faults:u" */
static inline const char *dc_planned_label(struct dc_pool *pool,
                                           const struct dc_planned_event *planned)
{
    return dc_key_label(pool, dc_planned_key(pool, planned));
}
