#include "options/options.h"

#include <inttypes.h>

#include "base/number.h"

const struct option_spec *option_lookup(const struct option_group *const *groups, const char *name,
                                        const char *prefix, struct dc_error *error)
{
    struct dc_nearest nearest = {.word = name};
    for (; *groups; groups++) {
        for (const struct option_spec *option = (*groups)->options; option->name; option++) {
            if (dc_same(option->name, name))
                return option;
            dc_nearest_offer(&nearest, option->name);
        }
    }
    dc_fail(error, DC_USAGE, "unknown %s '%s%s'", *prefix ? "option" : "key", prefix, name);
    if (nearest.best)
        dc_remedy(error, "Did you mean '%s%s'?", prefix, nearest.best);
    return NULL;
}

const struct setting *option_find(const setting_list *settings, const char *name)
{
    const struct setting *last = NULL;
    dc_each (setting, settings)
        if (dc_same(setting->option->name, name))
            last = setting;
    return last;
}

const char *option_text(const setting_list *settings, const char *name)
{
    const struct setting *setting = option_find(settings, name);
    return setting ? setting->value : NULL;
}

dc_strings option_values(struct dc_pool *pool, const setting_list *settings, const char *name)
{
    dc_strings values = {0};
    dc_each (setting, settings) {
        if (!dc_same(setting->option->name, name))
            continue;
        if (setting->option->type != OPTION_LIST) {
            dc_append(pool, &values, setting->value);
            continue;
        }
        dc_strings parts = dc_split(pool, setting->value, ',');
        dc_each (part, &parts)
            dc_append(pool, &values, *part);
    }
    return values;
}

int option_count(const setting_list *settings, const char *name, uint64_t least, uint64_t most,
                 uint64_t *count, struct dc_error *error)
{
    const struct setting *setting = option_find(settings, name);
    if (!setting || (dc_parse_count(setting->value, count) && *count >= least && *count <= most))
        return 0;
    dc_fail(error, DC_USAGE, "can't use '%s'", setting->value);
    dc_remedy(error, "Give a whole number from %" PRIu64 " to %" PRIu64 ".", least, most);
    return option_blame(setting, error);
}

int option_time(const setting_list *settings, const char *name, uint64_t bare_unit, uint64_t *ns,
                struct dc_error *error)
{
    const struct setting *setting = option_find(settings, name);
    if (setting && dc_parse_time(setting->value, bare_unit, ns, error))
        return option_blame(setting, error);
    return 0;
}

int option_blame(const struct setting *setting, struct dc_error *error)
{
    if (!setting)
        return -1;
    if (setting->origin)
        return dc_locate(error, "%s: %s", setting->origin, setting->option->name);
    return dc_locate(error, "--%s", setting->option->name);
}
