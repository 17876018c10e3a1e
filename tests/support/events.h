/* Parsing event lists on made-up machines. */
#pragma once

#include "event/event.h"

/* The list must parse. */
dc_events parse_events(const char *machine, const char *list);
/* It must give exactly one event. */
struct dc_event parse_event(const char *machine, const char *text);
/* That event's encodings as "type:config type:config", with the configs in hexadecimal. */
const char *encodings_of(const char *machine, const char *text);
/* The events' names, joined by spaces. */
const char *names_of(const char *machine, const char *list);
/* The list must be refused as bad usage. Gives "cause. remedy". */
const char *refusal_of(const char *machine, const char *list);
