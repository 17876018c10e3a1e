/* The names that perf gives to the kernel's own hardware, software and cache events, and rNNNN. */
#pragma once

#include "event/event.h"

/* Sets the type and config. Ignores case, as perf's cache names and libpfm4 do. */
bool dc_generic_find(const char *name, struct perf_event_attr *attr);
/* The first name of an event that dc_generic_find gave. */
const char *dc_generic_name(struct dc_pool *pool, const struct perf_event_attr *attr);
/* Appends each event under its first name; with `aliases`, under its others too. */
void dc_generic_list(struct dc_pool *pool, bool aliases, dc_known_events *known);
enum dc_filter dc_software_filter(uint64_t config);
