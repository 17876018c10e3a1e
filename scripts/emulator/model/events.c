/* Which events a model accepts, and which counter each gets. */
#include "model.h"

static u64 counters_for(const struct perf_event *event)
{
    const struct design *design = model_of(event->pmu)->design;
    u64 config = event->hw.config;
    if (design->counters & METRIC(0) && (config & ~0x700ULL) == FIRST_METRIC)
        return design->counters & METRIC(config >> 8 & 7);
    for (const struct constraint *rule = design->constraints; rule && rule->mask; rule++)
        if ((config & rule->mask) >= rule->first && (config & rule->mask) <= rule->last)
            return design->counters & rule->counters;
    return design->counters & GENERAL;
}

static bool keep_last_counters(const struct event_list *events, int *indexes)
{
    u64 used = 0;
    for (int i = 0; i < events->len; i++) {
        indexes[i] = events->at[i]->hw.idx;
        if (indexes[i] < 0 || used & BIT_ULL(indexes[i]))
            return false;
        used |= BIT_ULL(indexes[i]);
    }
    return true;
}

/* As x86_schedule_events: the most constrained first, on a fixed counter or else the lowest. */
bool model_assign(const struct event_list *events, int *indexes)
{
    if (keep_last_counters(events, indexes))
        return true;
    u64 used = 0;
    for (int weight = 0, placed = 0; placed < events->len; weight++) {
        for (int i = 0; i < events->len; i++) {
            u64 allowed = events->at[i]->hw.config_base, free = allowed & ~used;
            if (hweight64(allowed) != weight)
                continue;
            if (!free)
                return false;
            indexes[i] = __ffs64(free & ~GENERAL ?: free);
            used |= BIT_ULL(indexes[i]);
            placed++;
        }
    }
    return true;
}

static bool join(struct event_list *group, struct perf_event *member, const struct pmu *pmu)
{
    if (member->pmu != pmu)
        return is_software_event(member);
    if (group->len == MAX_EVENTS)
        return false;
    group->at[group->len++] = member;
    return true;
}

/* A new group is checked against an empty PMU, whoever holds counters now. */
static bool group_fits(struct perf_event *event)
{
    struct perf_event *leader = event->group_leader, *sibling;
    struct event_list group = {0};
    int indexes[MAX_EVENTS];
    bool fits = join(&group, leader, event->pmu);
    if (leader != event) {
        for_each_sibling_event (sibling, leader)
            fits &= join(&group, sibling, event->pmu);
        fits &= join(&group, event, event->pmu);
    }
    return fits && model_assign(&group, indexes);
}

/* The perf core tries again when a driver changes the type and says ENOENT. */
static int forward_to_ibs(struct perf_event *event)
{
    enum { CYCLES = 0x76, MICRO_OPS = 0xc1, COUNT_MICRO_OPS = 1 << 19 };
    if (event->attr.precise_ip > 2 || (event->hw.config != CYCLES && event->hw.config != MICRO_OPS))
        return -EOPNOTSUPP;
    event->attr.type = ibs_type;
    event->attr.config = event->hw.config == MICRO_OPS ? COUNT_MICRO_OPS : 0;
    return -ENOENT;
}

static int translate_generic(struct perf_event *event, const struct design *design)
{
    for (const struct generic_event *generic = design->generic; generic->raw; generic++) {
        if (generic->type == event->attr.type && generic->config == event->attr.config) {
            event->hw.config = generic->raw;
            return 0;
        }
    }
    return -ENOENT;
}

static int check_core(struct perf_event *event, const struct model_pmu *model)
{
    struct perf_event *leader = event->group_leader;
    if ((event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &model->cpus)) ||
        (event->attr.type != model->pmu.type && translate_generic(event, model->design)))
        return -ENOENT;
    if (event->attr.precise_ip && model->design->forwards_to_ibs)
        return forward_to_ibs(event);
    if (event->attr.precise_ip && !is_sampling_event(event))
        return -EINVAL;
    /* intel_pmu_hw_config: a top-down metric is only counted, and only in a group led by slots. */
    if (counters_for(event) >= METRIC(0) &&
        (leader->pmu != event->pmu || leader->hw.config != SLOTS || is_sampling_event(leader) ||
         is_sampling_event(event)))
        return -EINVAL;
    return 0;
}

static int check(struct perf_event *event, const struct model_pmu *model)
{
    if (model->design->kind == CORE)
        return check_core(event, model);
    if (event->attr.type != model->pmu.type)
        return -ENOENT;
    if (model->design->kind == UNCORE)
        return event->cpu < 0 || is_sampling_event(event) ? -EINVAL : 0;
    /* IBS has no room for a period's low four bits. */
    return is_sampling_event(event) && (event->attr.freq || event->attr.sample_period % 16 == 0)
               ? 0
               : -EINVAL;
}

int model_event_init(struct perf_event *event)
{
    event->hw.config = event->attr.config;
    event->hw.idx = -1;
    int failure = check(event, model_of(event->pmu));
    if (failure)
        return failure;
    event->hw.config_base = counters_for(event);
    return group_fits(event) ? 0 : -EINVAL;
}
