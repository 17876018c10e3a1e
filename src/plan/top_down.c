#include "plan/top_down.h"

#include "event/pmu_terms.h"

enum { FIRST_METRIC = 0x8000, METRIC_NUMBER = 0x700 };

enum dc_top_down dc_top_down_role(const struct dc_encoding *encoding)
{
    uint64_t config = encoding->attr.config;
    enum dc_top_down role = config == DC_SLOTS_CONFIG                   ? DC_TOP_DOWN_SLOTS
                            : (config & ~METRIC_NUMBER) == FIRST_METRIC ? DC_TOP_DOWN_METRIC
                                                                        : DC_TOP_DOWN_NONE;
    return role && encoding->pmu && dc_pmu_has_alias(encoding->pmu, "slots") ? role
                                                                             : DC_TOP_DOWN_NONE;
}

const struct dc_encoding *dc_top_down_encoding(const struct dc_event *event)
{
    dc_each (encoding, &event->encodings)
        if (dc_top_down_role(encoding))
            return encoding;
    return NULL;
}

/* A group has one privilege, and room for each metric once. */
static bool may_join(const dc_events *group, const struct dc_event *event)
{
    const struct dc_encoding *own = event->group < 0 ? dc_top_down_encoding(event) : NULL;
    dc_each (member, group)
        if (!own || member->has_privilege != event->has_privilege ||
            member->privilege != event->privilege ||
            dc_top_down_encoding(member)->attr.config == own->attr.config)
            return false;
    return own;
}

dc_events dc_group_top_down(struct dc_pool *pool, const dc_events *listed)
{
    dc_events events = {0};
    bool *is_moved = dc_new(pool, bool, listed->len);
    int last_group = -1;
    dc_each (event, listed)
        last_group = DC_MAX(last_group, event->group);
    for (size_t first = 0; first < listed->len; first++) {
        dc_events group = {0};
        if (is_moved[first])
            continue;
        bool leads = may_join(&group, &listed->at[first]);
        dc_append(pool, &group, listed->at[first]);
        for (size_t i = first + 1; leads && i < listed->len; i++) {
            if (is_moved[i] || !may_join(&group, &listed->at[i]))
                continue;
            is_moved[i] = true;
            dc_append(pool, &group, listed->at[i]);
        }
        last_group += group.len > 1;
        dc_each (member, &group) {
            member->group = group.len > 1 ? last_group : member->group;
            dc_append(pool, &events, *member);
        }
        dc_release(group.at);
    }
    return events;
}
