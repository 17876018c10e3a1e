/* From the names in a formula to events. */
#include <string.h>
#include <strings.h>

#include "event/catalog.h"
#include "event/generic.h"
#include "formula/formula.h"

/* In a metric for one core type, a name with no PMU means that type's event, if it can. */
static bool may_be_of_core(const char *name)
{
    struct perf_event_attr attr;
    if (dc_generic_find(name, &attr))
        return attr.type != PERF_TYPE_SOFTWARE;
    return dc_event_filter(name) == DC_FILTER_APPLIES;
}

const char *dc_metric_event(struct dc_pool *pool, const struct dc_metric *metric, const char *name)
{
    if (dc_same(name, "TSC"))
        return "msr/tsc/";
    char *event = dc_strdup(pool, name);
    for (char *c = event; (c = strchr(c, '@')); c++)
        *c = '/';
    if (!metric->pmu || strchr(event, '/'))
        return event;
    const char *modifiers = strchrnul(event, ':');
    const char *stem = dc_strndup(pool, event, (size_t)(modifiers - event));
    return may_be_of_core(stem)
               ? dc_format(pool, "%s/%s/%s", metric->pmu, stem, modifiers + !!*modifiers)
               : event;
}

const char *dc_operand_key(struct dc_pool *pool, const struct dc_formula *formula,
                           const char *event)
{
    static const struct dc_pair synonyms[] = {{"topdown.slots", "slots"},
                                              {"cpu_core/topdown.slots/", "cpu_core/slots/"},
                                              {"msr/tsc/", "tsc"}};
    event = dc_event_canonical(pool, event);
    if (!formula->metric)
        return event;
    /* perf's names have no case, and its only core PMU goes without saying. */
    char *key = dc_lower(pool, event);
    if (dc_starts_with(key, "cpu/") && dc_ends_with(key + 4, "/") && !strpbrk(key, ",=")) {
        key[strlen(key) - 1] = '\0';
        key += strlen("cpu/");
    }
    for (size_t i = 0; i < DC_LENGTH(synonyms); i++)
        if (dc_same(key, synonyms[i].name))
            return synonyms[i].value;
    return key;
}

bool dc_formula_spans_privileges(struct dc_pool *pool, const struct dc_formula *formula)
{
    dc_each (part, &formula->operands) {
        if (part->privilege == DC_ALL)
            continue;
        dc_each (whole, &formula->operands)
            if (whole->privilege == DC_ALL && (whole->is_narrowed || formula->metric ||
                                               dc_event_same(pool, part->event, whole->event)))
                return true;
    }
    return false;
}

const char *dc_operand_hint(const struct dc_operand *operand)
{
    const char *slash = strchr(operand->text, '/');
    bool has_operator = strpbrk(operand->text, "+*") || (slash && !strchr(slash + 1, '/'));
    return has_operator && !dc_starts_with(operand->text, "mem:")
               ? " An operator needs a space on each side."
               : NULL;
}
