/* What can be told from an event's text alone. */
#pragma once

#include "event/event.h"

/* perf's modifier letters. */
#define DC_MODIFIERS "ukhpPGHSDIWeb"
#define DC_WILDCARDS "*?["
#define DC_HEX_DIGITS "0123456789abcdefABCDEF"

struct dc_spelling {
    const char *name;      /* less the privilege */
    const char *base;      /* less perf's other modifiers too */
    const char *modifiers; /* their letters, or "" */
    bool has_privilege;
    bool counts_nowhere; /* u=0:k=0 */
    enum dc_privilege privilege;
};

/* `is_tracepoint` is for a caller that knows better than the text's looks. */
struct dc_spelling dc_spelling_read(struct dc_pool *pool, const char *text, bool is_tracepoint);
/* Each letter is a modifier, and none but p comes twice. */
bool dc_are_modifiers(const char *letters);
/* Of "system:event". */
enum dc_filter dc_tracepoint_filter(const char *name);

/* These go by well-known names, whether or not this machine has them. */
bool dc_is_known_system(const char *tracepoint);
bool dc_is_known_pmu(const char *name);
bool dc_is_tracing_pmu(const char *name);
