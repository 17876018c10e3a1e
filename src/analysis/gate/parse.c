#include <math.h>
#include <string.h>

#include "analysis/gate/gate.h"
#include "base/number.h"
#include "event/event.h"

const char *const dc_gate_names[] = {
    "deterministic", "max-cv",          "max-change", "max-increase", "max-decrease",
    "max-error",     "max-worst-error", "max-bias",   "min-running",  NULL};

bool dc_gate_is_on_change(enum dc_gate_kind kind)
{
    return kind >= DC_GATE_CHANGE && kind <= DC_GATE_DECREASE;
}

static void add(struct dc_pool *pool, struct dc_gates *gates, struct dc_gate gate,
                const char *value)
{
    gate.text = dc_format(pool, "--%s %s", dc_gate_names[gate.kind], value);
    /* A later limit on the same events replaces the earlier, as a flag does a file's. */
    dc_each (earlier, &gates->list) {
        if (earlier->kind == gate.kind && dc_same(earlier->events, gate.events)) {
            *earlier = gate;
            return;
        }
    }
    dc_append(pool, &gates->list, gate);
}

static int add_determinism(struct dc_pool *pool, struct dc_gates *gates, const char *value,
                           struct dc_error *error)
{
    dc_strings list = dc_events_split(pool, value);
    dc_each (item, &list) {
        const char *events = *item;
        if (!*events || dc_ends_with(events, "%") || *events == '-') {
            dc_fail(error, DC_USAGE, "'%s' is not an event", *events ? events : value);
            return dc_remedy(error, "Name the events that must repeat exactly, or '*' for all. "
                                    "To allow some spread, use --max-cv.");
        }
        add(pool, gates, (struct dc_gate){.events = events, .limit = NAN}, events);
    }
    return 0;
}

static bool parse_percentage(char *text, double *fraction)
{
    long double percent;
    if (!dc_ends_with(text, "%"))
        return false;
    text[strlen(text) - 1] = '\0';
    if (!dc_parse_real(dc_trim(text), &percent) || percent < 0)
        return false;
    *fraction = fabs((double)(percent / 100));
    return isfinite(*fraction);
}

int dc_gates_add(struct dc_pool *pool, struct dc_gates *gates, enum dc_gate_kind kind,
                 const char *value, struct dc_error *error)
{
    if (kind == DC_GATE_DETERMINISTIC)
        return add_determinism(pool, gates, value, error);
    struct dc_gate gate = {.kind = kind};
    char *number = dc_strdup(pool, value), *equals = strrchr(number, '=');
    if (equals) {
        *equals = '\0';
        gate.events = dc_trim(number);
        number = equals + 1;
    }
    number = dc_trim(number);
    gate.has_sign = *number == '+';
    if (*number == '-' && dc_gate_is_on_change(kind)) {
        dc_fail(error, DC_USAGE, "'%s' is not a limit", value);
        return dc_remedy(error, "Leave out the sign. --max-increase limits only a rise, "
                                "--max-decrease only a fall, and --max-change both.");
    }
    if (!parse_percentage(number, &gate.limit) || dc_same(gate.events, "")) {
        dc_fail(error, DC_USAGE, "'%s' is not a limit", value);
        return dc_remedy(error, "Give a percentage of 0 or more with its %% sign, alone or after "
                                "an event: 2%% or cycles:u=0.5%%.");
    }
    if (gate.events && dc_events_split(pool, gate.events).len > 1) {
        dc_fail(error, DC_USAGE, "'%s' is about several events", value);
        return dc_remedy(error, "Repeat the option for each event, or use a glob.");
    }
    if (kind == DC_GATE_RUNNING && gate.limit > 1) {
        dc_fail(error, DC_USAGE, "'%s' can never be met", value);
        return dc_remedy(error, "An event is counted for 100%% of the time at most.");
    }
    add(pool, gates, gate, value);
    return 0;
}
