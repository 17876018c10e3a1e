#include "formula/metric.h"

#include <string.h>

#include "event/catalog.h"

struct dc_metric *dc_metrics_named(const struct dc_metrics *metrics, const char *name)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_metric *last = dc_map_get(&metrics->by_name, dc_lower(pool, name));
    dc_pool_free(pool);
    return last;
}

struct dc_metric *dc_metrics_add(struct dc_pool *pool, struct dc_metrics *metrics,
                                 const struct dc_metric *metric)
{
    struct dc_map_entry *entry = dc_map_add(pool, &metrics->by_name, dc_lower(pool, metric->name));
    for (struct dc_metric *other = entry->value; other; other = other->namesake)
        if (dc_same(other->name, metric->name) && dc_same(other->from, metric->from) &&
            dc_same(other->pmu, metric->pmu))
            return other;
    struct dc_metric *added = dc_new(pool, struct dc_metric, 1);
    *added = *metric;
    added->namesake = entry->value;
    entry->value = added;
    dc_append(pool, metrics, added);
    return added;
}

bool dc_metrics_agree(const struct dc_metric *a, const struct dc_metric *b)
{
    return dc_same(a->formula, b->formula) && a->scale == b->scale && dc_same(a->unit, b->unit);
}

void dc_metrics_merge(struct dc_pool *pool, struct dc_metrics *metrics,
                      const struct dc_metrics *more)
{
    dc_each (metric, more) {
        struct dc_metric *kept = dc_metrics_add(pool, metrics, *metric);
        kept->is_shown |= (*metric)->is_shown;
        kept->is_ambiguous |= !dc_metrics_agree(kept, *metric);
    }
}

/* perf ignores case here. A metric such as `Cycles` may still stand on the event `cycles`. */
const struct dc_metric *dc_metric_referred(const struct dc_metrics *metrics,
                                           const struct dc_metric *user, const char *name)
{
    const struct dc_metric *found = NULL;
    for (const struct dc_metric *it = dc_metrics_named(metrics, name); it; it = it->namesake) {
        if (!dc_same(it->from, user->from) || (it->pmu && !dc_same(it->pmu, user->pmu)))
            continue;
        if (dc_same(it->name, name))
            return it;
        found = it == user ? found : it;
    }
    return found;
}

bool dc_metric_is_share(const struct dc_metric *metric)
{
    return metric->unit && (*metric->unit == '%' || dc_starts_with(metric->unit, "percent"));
}

int dc_leave_out(struct dc_pool *pool, struct dc_left_out *left_out, const struct dc_metric *metric,
                 struct dc_error *error)
{
    const char *name =
        metric->pmu ? dc_format(pool, "%s on %s", metric->name, metric->pmu) : metric->name;
    dc_error_locate(error, "can't derive %.200s", name);
    if (!metric->is_optional)
        return -1;
    if (!left_out->names.len)
        left_out->why = dc_error_reason(pool, error);
    dc_append(pool, &left_out->names, name);
    return 0;
}

int dc_note_left_out(struct dc_pool *pool, const struct dc_left_out *left_out, bool kept,
                     struct dc_findings *findings, struct dc_error *error)
{
    enum { MAX_NAMES = 8 };
    const struct dc_reason *why = &left_out->why;
    if (!left_out->names.len)
        return 0;
    if (!kept) {
        dc_fail(error, DC_USAGE, "no metric that was asked for can be had: %.*s",
                (int)strlen(why->text) - 1, why->text);
        return dc_remedy(error, "%s", why->remedy ? why->remedy : "");
    }
    dc_finding_add(pool, findings, DC_CODE_METRIC_LEFT_OUT,
                   dc_format(pool, "%s %s left out: %s",
                             dc_join_prose(pool, &left_out->names, MAX_NAMES),
                             left_out->names.len == 1 ? "is" : "are", why->text),
                   why->remedy);
    return 0;
}
