/* One summary's workloads, or the values of one of its parameters, as the sides of a comparison. */
#include "analysis/compare/compare.h"

int dc_check_parts(size_t count, struct dc_error *error)
{
    if (count <= DC_MAX_PARTS)
        return 0;
    dc_fail(error, DC_USAGE, "%zu workloads or values are over the limit of %d in one comparison",
            count, DC_MAX_PARTS);
    return dc_remedy(error, "Measure fewer at once, or show them with 'detcount report --pivot'.");
}

/* NULL for a row that lacks the parameter. */
static const char *label_of(struct dc_pool *pool, const struct dc_key *key, const char *by)
{
    if (dc_same(by, DC_BY_WORKLOAD))
        return key->workload ? key->workload : "unnamed";
    const char *value = dc_pairs_find(&key->parameters, by);
    return value ? dc_format(pool, "%s=%s", by, value) : NULL;
}

static int refuse(struct dc_pool *pool, const struct dc_summary *summary, const char *by,
                  size_t parts, struct dc_error *error)
{
    dc_strings choices = {0};
    dc_append(pool, &choices, DC_BY_WORKLOAD);
    dc_each (row, &summary->rows)
        dc_each (parameter, &row->series->key.parameters)
            dc_add_once(pool, &choices, "%s", parameter->name);
    if (!dc_contains(&choices, by))
        dc_fail(error, DC_USAGE, "the results have no parameter '%s'", by);
    else
        dc_fail(error, DC_USAGE, "the results have %s %s, so there is nothing to compare",
                parts ? "only one" : "no", by);
    if (choices.len > 1)
        return dc_remedy(error, "--by takes one of: %s.", dc_join(pool, &choices, ", "));
    return dc_remedy(error, "--by takes 'workload', for the results of several --command, or a "
                            "parameter of -L.");
}

int dc_compare_by(struct dc_pool *pool, const struct dc_summary *summary, const char *by,
                  struct dc_comparison *comparison, struct dc_error *error)
{
    struct dc_map parts = {0}; /* from a label to its summary */
    dc_each (row, &summary->rows) {
        const char *label = label_of(pool, &row->series->key, by);
        if (!label)
            continue;
        struct dc_map_entry *entry = dc_map_add(pool, &parts, label);
        struct dc_summary *part = entry->value ? entry->value : dc_new(pool, struct dc_summary, 1);
        entry->value = part;
        part->dataset = summary->dataset;
        dc_append(pool, &part->rows, *row);
    }
    if (parts.entries.len < 2)
        return refuse(pool, summary, by, parts.entries.len, error);
    if (dc_check_parts(parts.entries.len, error))
        return -1;
    *comparison = (struct dc_comparison){.whole = summary, .by = by};
    dc_each (entry, &parts.entries)
        dc_append(pool, &comparison->sides, {entry->key, entry->value});
    dc_comparison_fill(pool, comparison);
    return 0;
}
