/* step::NAME and valgrind::NAME, which need no PMU. */
#include <string.h>

#include "event/catalog.h"

static const struct dc_known_event references[] = {
    {"step::instructions", "instructions, by single-stepping the program", "step"},
    {"step::branches", "branches, by single-stepping the program", "step"},
    {"step::cond-branches", "conditional branches, by single-stepping the program", "step"},
    {"step::loads", "loads, by single-stepping the program", "step"},
    {"step::stores", "stores, by single-stepping the program", "step"},
    {"valgrind::instructions", "instructions, simulated by Valgrind", "valgrind"},
    {"valgrind::branches", "conditional and indirect branches, simulated by Valgrind", "valgrind"},
    {"valgrind::loads", "loads, simulated by Valgrind", "valgrind"},
    {"valgrind::stores", "stores, simulated by Valgrind", "valgrind"},
};

void dc_reference_list(struct dc_pool *pool, dc_known_events *known)
{
    for (size_t i = 0; i < DC_LENGTH(references); i++)
        dc_append(pool, known, references[i]);
}

int dc_reference_find(struct dc_lookup *lookup, const char *name)
{
    bool is_step = dc_starts_with(name, "step::");
    if (!is_step && !dc_starts_with(name, "valgrind::"))
        return 0;
    struct dc_nearest nearest = {.word = name};
    dc_strings choices = {0};
    for (size_t i = 0; i < DC_LENGTH(references); i++)
        if (dc_starts_with(name, references[i].origin))
            dc_append(lookup->pool, &choices, references[i].name);
    dc_each (choice, &choices)
        dc_nearest_offer(&nearest, *choice);
    if (!dc_same(nearest.best, name)) {
        /* The shared prefix makes any two of these look near. */
        nearest.best = dc_is_typo(&nearest) ? nearest.best : NULL;
        const char *all = dc_join_prose(lookup->pool, &choices, choices.len);
        return dc_lookup_unknown(lookup, "event", &nearest,
                                 dc_format(lookup->pool, "There are %s.", all));
    }
    struct dc_event *event = &lookup->event;
    if (*lookup->modifiers || (event->has_privilege && event->privilege != DC_USER)) {
        dc_fail(lookup->error, DC_USAGE, "'%s' sees user mode only and takes no other modifier",
                name);
        return dc_remedy(lookup->error, "Leave the modifier out.");
    }
    event->kind = is_step ? DC_EVENT_STEP : DC_EVENT_VALGRIND;
    event->has_privilege = true;
    event->privilege = DC_USER;
    return 1;
}
