#include "plan/controls.h"

#include <string.h>

#include "base/number.h"
#include "base/terms.h"

const char *const dc_control_names[] = {"no-aslr", "fixed-env",     "pin", "no-thp", "hash-seeds",
                                        "fifo",    "portable-libc", "all", "none",   NULL};

int dc_controls_add(struct dc_controls *controls, const char *word, struct dc_error *error)
{
    if (dc_starts_with(word, "pin=")) {
        uint64_t cpu;
        if (!dc_parse_count(word + strlen("pin="), &cpu) || cpu > 1 << 20) {
            dc_fail(error, DC_USAGE, "can't use '%s'", word);
            return dc_remedy(error, "Give the number of one CPU, as in pin=1.");
        }
        controls->on[DC_PIN] = controls->has_cpu = true;
        controls->cpu = (int)cpu;
        return 0;
    }
    int found = dc_term_parse(dc_control_names, "control", word, error);
    /* By spelling alone, "aslr" is nearest to "all". */
    for (int control = 0; found < 0 && strlen(word) > 2 && control < DC_CONTROLS; control++)
        if (strcasestr(dc_control_names[control], word))
            return dc_remedy(error, "Did you mean '%s'?", dc_control_names[control]);
    for (int control = 0; control < DC_CONTROLS; control++)
        controls->on[control] |=
            control == found || (dc_same(word, "all") && DC_USUAL_CONTROLS & 1U << control);
    return found < 0 ? -1 : 0;
}

int dc_controls_add_env(struct dc_pool *pool, struct dc_controls *controls, const char *variable,
                        struct dc_error *error)
{
    if (!*variable || *variable == '=') {
        dc_fail(error, DC_USAGE, "the variable has no name");
        return dc_remedy(error, "Give NAME to pass a variable on, or NAME=VALUE to set it.");
    }
    dc_append(pool, &controls->env, variable);
    return 0;
}

/* Sixteen bits tell most values apart and give none away. */
static unsigned digest(const char *text)
{
    unsigned sum = 0;
    for (; *text; text++)
        sum = (sum * 257 + (unsigned char)*text) % 65521;
    return sum;
}

char *dc_controls_text(struct dc_pool *pool, const struct dc_controls *controls)
{
    dc_strings words = {0};
    for (int control = 0; control < DC_CONTROLS; control++)
        if (controls->on[control])
            dc_append(pool, &words,
                      control == DC_PIN && controls->has_cpu
                          ? dc_format(pool, "pin=%d", controls->cpu)
                          : dc_control_names[control]);
    dc_each (variable, &controls->env) {
        const char *value = strchrnul(*variable, '=');
        dc_append(pool, &words,
                  dc_format(pool, "env:%.*s%s", (int)(value - *variable), *variable,
                            *value ? dc_format(pool, "#%04x", digest(value)) : ""));
    }
    return words.len ? dc_join(pool, &words, ",") : dc_strdup(pool, "none");
}
