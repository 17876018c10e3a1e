/* Events as perf takes them, whatever spelling the user chose. */
#pragma once

#include "event/event.h"

/*
 * The event on the PMU of one of its encodings. NULL stands for all the boxes of an uncore event,
 * where perf knows its name. Only a group's leader may be pinned or exclusive.
 */
const char *dc_perf_name(struct dc_pool *pool, const struct dc_event *event,
                         const struct dc_encoding *encoding, bool is_hybrid,
                         enum dc_privilege privilege, bool leads);

/* "cycles:u" or "cpu/cycles/u". `letters` are further modifiers. */
const char *dc_with_modifiers(struct dc_pool *pool, const char *name, enum dc_privilege privilege,
                              const char *letters);

/* Whether perf knows a name whose encoding came from there. */
bool dc_perf_knows(const char *from);
