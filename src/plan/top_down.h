/*
 * Intel's top-down metrics, from Ice Lake on, are shares of the fixed counter `slots`. Linux opens
 * them only in a group that slots leads, and they count in the modes that it does.
 */
#pragma once

#include "event/event.h"

#define DC_SLOTS_CONFIG 0x400

enum dc_top_down { DC_TOP_DOWN_NONE, DC_TOP_DOWN_SLOTS, DC_TOP_DOWN_METRIC };

enum dc_top_down dc_top_down_role(const struct dc_encoding *encoding);
/* The event's encoding as slots or a metric, or NULL. */
const struct dc_encoding *dc_top_down_encoding(const struct dc_event *event);

/* Makes a {group} of those named singly, as perf does. Apart, each would need the one counter. */
dc_events dc_group_top_down(struct dc_pool *pool, const dc_events *listed);
