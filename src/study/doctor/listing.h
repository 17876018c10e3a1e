/* The events that match some patterns, and whether each opens. */
#pragma once

#include "study/doctor/availability.h"

/* Closing a tracepoint takes some 50 ms. Where more than these match, one stands for them all. */
#define DC_MAX_TRACEPOINTS_TRIED 8

struct dc_listed_event {
    struct dc_known_event known;
    struct dc_availability availability;
    bool tried; /* false for a tracepoint that has its status from another, and on a borrowed
                   machine */
};
typedef DC_ARRAY(struct dc_listed_event) dc_listing;

/*
 * A pattern is a glob; or a kind, such as "software"; or a part of a name; or, failing those, a
 * whole event in any syntax; or a part of a description. Each must match something.
 */
int dc_find_events(struct dc_catalog *catalog, struct dc_pool *pool, const dc_strings *patterns,
                   dc_known_events *found, struct dc_error *error);

dc_listing dc_try_events(struct dc_host *host, const dc_known_events *events);
