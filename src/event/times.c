/* perf's three times. They come from waiting for the workload, so they need no descriptor. */
#include <string.h>

#include "event/catalog.h"

static const struct dc_pair times[] = {
    [DC_TIME_ELAPSED] = {"duration_time", "elapsed time, from exec to exit"},
    [DC_TIME_USER] = {"user_time", "time on a CPU in user mode, as time(1) gives it"},
    [DC_TIME_SYSTEM] = {"system_time", "time on a CPU in the kernel, as time(1) gives it"},
};

void dc_time_list(struct dc_pool *pool, dc_known_events *known)
{
    for (size_t i = 0; i < DC_LENGTH(times); i++)
        dc_append(pool, known, {times[i].name, times[i].value, "time"});
}

int dc_time_find(struct dc_lookup *lookup, const char *name)
{
    const char *colon = strchrnul(name, ':');
    const char *stem = dc_strndup(lookup->pool, name, (size_t)(colon - name));
    for (size_t i = 0; i < DC_LENGTH(times); i++) {
        if (!dc_same(stem, times[i].name))
            continue;
        if (*colon)
            return dc_modifiers_reject(colon + 1, lookup->error);
        lookup->event.kind = DC_EVENT_TIME;
        lookup->event.time = (enum dc_time)i;
        lookup->event.unit = "ns";
        return 1;
    }
    return 0;
}
