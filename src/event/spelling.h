/* What can be told from an event's text alone. */
#pragma once

#include "event/event.h"

/* perf's modifier letters. */
#define DC_MODIFIERS "ukhpPGHSDIWeb"

struct dc_spelling {
    const char *name;      /* less the privilege */
    const char *base;      /* less perf's other modifiers too */
    const char *modifiers; /* their letters, or "" */
    bool has_privilege;
    bool counts_nowhere; /* u=0:k=0 */
    enum dc_privilege privilege;
};

struct dc_spelling dc_spelling_read(struct dc_pool *pool, const char *text);
/* Each letter is a modifier, and none but p comes twice. */
bool dc_are_modifiers(const char *letters);
/* Of "system:event". */
enum dc_filter dc_tracepoint_filter(const char *name);
