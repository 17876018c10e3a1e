#include "plan/grouping.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

/* A long list's early groups are full, and trying each again would take quadratic time. */
#define OPEN_GROUPS 16

void dc_grouping_add(struct dc_grouping *grouping, size_t size)
{
    for (size_t first = grouping->first.len, i = 0; i < size; i++) {
        dc_append(grouping->pool, &grouping->first, first);
        dc_push(grouping->pool, &grouping->groups);
        dc_append(grouping->pool, &grouping->groups.at[first], first + i);
    }
}

static const dc_indexes *group_of(const struct dc_grouping *grouping, size_t event)
{
    return &grouping->groups.at[grouping->first.at[event]];
}

static int ascending(const void *a, const void *b)
{
    size_t x = *(const size_t *)a, y = *(const size_t *)b;
    return (x > y) - (x < y);
}

/* All that is grouped with any of the events. The caller releases it. */
static dc_indexes union_of(const struct dc_grouping *grouping, const dc_indexes *events)
{
    dc_indexes all = {0};
    dc_each (event, events) {
        const dc_indexes *group = group_of(grouping, *event);
        bool is_new = true;
        for (const size_t *earlier = events->at; earlier < event; earlier++)
            is_new &= group_of(grouping, *earlier) != group;
        for (size_t i = 0; is_new && i < group->len; i++)
            dc_append(grouping->pool, &all, group->at[i]);
    }
    return all;
}

/* Makes one group of the events' groups, if they are several and fit. */
static bool join(struct dc_grouping *grouping, const dc_indexes *events)
{
    dc_indexes all = union_of(grouping, events);
    bool joins =
        all.len && all.len <= grouping->max_size && all.len > group_of(grouping, all.at[0])->len;
    if (joins)
        qsort(all.at, all.len, sizeof(*all.at), ascending);
    if (!joins || (grouping->fits && !grouping->fits(grouping->context, &all))) {
        dc_release(all.at);
        return false;
    }
    dc_each (event, &all) {
        dc_release(grouping->groups.at[*event].at);
        grouping->groups.at[*event] = (dc_indexes){0};
        grouping->first.at[*event] = all.at[0];
    }
    grouping->groups.at[all.at[0]] = all;
    grouping->joins++;
    return true;
}

static bool join_two(struct dc_grouping *grouping, size_t a, size_t b)
{
    return join(grouping, &(dc_indexes){(size_t[]){a, b}, 2, 2});
}

/* Of the formulas not yet tried, the one that would make the smallest group. */
static size_t smallest_formula(const struct dc_grouping *grouping, const dc_index_lists *formulas,
                               const bool *tried)
{
    size_t best = 0, least = SIZE_MAX;
    for (size_t i = 0; i < formulas->len; i++) {
        if (tried[i])
            continue;
        dc_indexes all = union_of(grouping, &formulas->at[i]);
        best = all.len < least ? i : best;
        least = DC_MIN(least, all.len);
        dc_release(all.at);
    }
    return best;
}

bool dc_group_operands(struct dc_grouping *grouping, const dc_index_lists *formulas)
{
    size_t joins = grouping->joins;
    bool *tried = dc_new(grouping->pool, bool, formulas->len);
    for (size_t i = 0; i < formulas->len; i++) {
        size_t next = smallest_formula(grouping, formulas, tried);
        tried[next] = true;
        join(grouping, &formulas->at[next]);
    }
    /* What could not be whole goes into as few parts as fit. */
    dc_each (operands, formulas) {
        dc_indexes parts = {0};
        dc_each (operand, operands) {
            size_t at = 0;
            while (at < parts.len &&
                   group_of(grouping, parts.at[at]) != group_of(grouping, *operand) &&
                   !join_two(grouping, parts.at[at], *operand))
                at++;
            if (at == parts.len)
                dc_append(grouping->pool, &parts, *operand);
        }
        dc_release(parts.at);
    }
    return grouping->joins > joins;
}

struct unplaced_group {
    size_t first, size;
    unsigned choices;
};

static int hardest_first(const void *a, const void *b)
{
    const struct unplaced_group *x = a, *y = b;
    if (x->size != y->size)
        return x->size > y->size ? -1 : 1;
    if (x->choices != y->choices)
        return x->choices < y->choices ? -1 : 1;
    return ascending(&x->first, &y->first);
}

dc_index_lists dc_fill_groups(struct dc_grouping *grouping)
{
    struct dc_pool *pool = grouping->pool;
    DC_ARRAY(struct unplaced_group) candidates = {0};
    dc_each (group, &grouping->groups) {
        unsigned choices = UINT_MAX;
        for (size_t i = 0; grouping->choices && i < group->len; i++)
            choices = DC_MIN(choices, grouping->choices[group->at[i]]);
        if (group->len)
            dc_append(pool, &candidates, {group->at[0], group->len, choices});
    }
    if (candidates.len)
        qsort(candidates.at, candidates.len, sizeof(*candidates.at), hardest_first);
    dc_indexes open = {0};
    dc_each (candidate, &candidates) {
        size_t at = grouping->fits && open.len > OPEN_GROUPS ? open.len - OPEN_GROUPS : 0;
        while (at < open.len &&
               (group_of(grouping, open.at[at])->len + candidate->size > grouping->max_size ||
                !join_two(grouping, open.at[at], candidate->first)))
            at++;
        if (at == open.len)
            dc_append(pool, &open, candidate->first);
    }
    dc_index_lists full = {0};
    dc_each (group, &grouping->groups)
        if (group->len)
            dc_append(pool, &full, *group);
    return full;
}
