#include "plan/perf_command.h"

#include <inttypes.h>
#include <string.h>

#include "event/perf_name.h"
#include "plan/planner.h"
#include "plan/top_down.h"

const char *dc_perf_group(struct dc_pool *pool, const dc_strings *names)
{
    const char *list = dc_join(pool, names, ",");
    return names->len > 1 ? dc_format(pool, "{%s}", list) : list;
}

static const char *quoted(struct dc_pool *pool, const char *word)
{
    return dc_quote_command(pool, (const char *[]){word, NULL});
}

const char *dc_perf_stat(struct dc_pool *pool, const dc_strings *options, const dc_strings *groups)
{
    const char *text = "perf stat";
    dc_each (option, options)
        text = dc_format(pool, "%s %s", text, quoted(pool, *option));
    return dc_format(pool, "%s -e %s", text, quoted(pool, dc_join(pool, groups, ",")));
}

struct member {
    const struct dc_planned_event *planned;
    const struct dc_encoding *encoding; /* NULL for all the boxes of an uncore PMU */
};

/* What the kernel takes as one group: the part of ours that is on one uncore box or core type. */
struct kernel_group {
    const struct dc_pmu *pmu;
    DC_ARRAY(struct member) members;
};
typedef DC_ARRAY(struct kernel_group) kernel_groups;

/* perf 6.1 makes a group for each box only of bare names. Of others it makes one that never runs.
 */
static bool perf_spans_boxes(const dc_planned_events *pack)
{
    dc_each (planned, pack) {
        const struct dc_event *event = (*planned)->event;
        if (event->kind != DC_EVENT_UNCORE || !dc_perf_knows(event->from) ||
            event->encodings.at->pmu != pack->at[0]->event->encodings.at->pmu ||
            (pack->len > 1 && strchr(event->name, '/')))
            return false;
    }
    return true;
}

static void add_member(struct dc_pool *pool, kernel_groups *groups, const struct dc_pmu *pmu,
                       struct member member)
{
    size_t at = 0;
    while (at < groups->len && groups->at[at].pmu != pmu)
        at++;
    struct kernel_group *group = at < groups->len ? &groups->at[at] : dc_push(pool, groups);
    group->pmu = pmu;
    if (!group->members.len || group->members.at[group->members.len - 1].planned != member.planned)
        dc_append(pool, &group->members, member);
}

static kernel_groups split_by_pmu(struct dc_pool *pool, const dc_planned_events *pack,
                                  bool is_hybrid)
{
    kernel_groups groups = {0};
    bool spans = perf_spans_boxes(pack);
    dc_each (planned, pack) {
        bool is_apart = !spans && (is_hybrid || (*planned)->event->kind == DC_EVENT_UNCORE);
        dc_each (target, &(*planned)->targets)
            add_member(pool, &groups, is_apart ? target->encoding->pmu : NULL,
                       (struct member){*planned, spans ? NULL : target->encoding});
    }
    return groups;
}

static const struct member *with_role(const struct kernel_group *group, enum dc_top_down role)
{
    dc_each (member, &group->members)
        if (member->encoding && dc_top_down_role(member->encoding) == role)
            return member;
    return NULL;
}

static void add_name(struct dc_pool *pool, dc_strings *names, const struct member *member,
                     bool is_hybrid)
{
    const char *name = dc_perf_name(pool, member->planned->event, member->encoding, is_hybrid,
                                    member->planned->privilege, !names->len);
    dc_append(pool, names, name);
}

/* Slots must lead the top-down metrics, even where it was not asked for. */
static const char *group_text(struct dc_pool *pool, const struct kernel_group *group,
                              bool is_hybrid)
{
    const struct member *metric = with_role(group, DC_TOP_DOWN_METRIC);
    const struct member *slots = metric ? with_role(group, DC_TOP_DOWN_SLOTS) : NULL;
    if (slots && slots->planned->privilege != metric->planned->privilege)
        slots = NULL;
    dc_strings names = {0};
    if (slots)
        add_name(pool, &names, slots, is_hybrid);
    else if (metric)
        dc_append(pool, &names,
                  dc_with_modifiers(pool, dc_format(pool, "%s/slots/", metric->encoding->pmu->name),
                                    metric->planned->privilege, ""));
    dc_each (member, &group->members)
        if (member != slots)
            add_name(pool, &names, member, is_hybrid);
    return dc_perf_group(pool, &names);
}

static dc_strings scope_options(struct dc_pool *pool, const struct dc_configuration *config)
{
    static const char *const splits[] = {
        [DC_SPLIT_SOCKET] = "--per-socket", [DC_SPLIT_CORE] = "--per-core", [DC_SPLIT_CPU] = "-A"};
    const struct dc_scope *scope = &config->scope;
    const struct dc_attach_to *attach = &config->workload.attach;
    dc_strings options = {0};
    if (attach->kind == DC_ATTACH_PROCESSES || attach->kind == DC_ATTACH_THREADS) {
        dc_append(pool, &options, attach->kind == DC_ATTACH_PROCESSES ? "-p" : "-t");
        dc_append(pool, &options, dc_join(pool, &attach->names, ","));
        if (config->per_thread)
            dc_append(pool, &options, "--per-thread");
    } else if (scope->system_wide || attach->kind == DC_ATTACH_CGROUP) {
        dc_append(pool, &options, scope->cpus ? "-C" : "-a");
        if (scope->cpus)
            dc_append(pool, &options, scope->cpus);
    }
    if (scope->split)
        dc_append(pool, &options, splits[scope->split]);
    return options;
}

/* What follows the events. perf takes a cgroup only there, and from the top of its mount. */
static const char *workload_text(struct dc_pool *pool, const struct dc_workload *workload)
{
    static const char mount[] = "/sys/fs/cgroup/";
    const struct dc_attach_to *attach = &workload->attach;
    const char *text = "";
    if (attach->kind == DC_ATTACH_CGROUP) {
        const char *name = attach->names.at[0];
        name += dc_starts_with(name, mount) ? strlen(mount) : 0;
        text = dc_format(pool, " -G %s", quoted(pool, *name ? name : "/"));
    }
    if (workload->argv[0])
        return dc_format(pool, "%s -- %s", text, dc_quote_command(pool, workload->argv));
    return attach->duration_ns
               ? dc_format(pool, "%s -- sleep %.9g", text, (double)attach->duration_ns / DC_SECOND)
               : text;
}

/* perf moves no breakpoints, delays by whole milliseconds, and needs its control pipes made. */
static bool perf_can_follow(const struct dc_plan_cell *cell)
{
    const struct dc_workload *workload = &cell->config->workload;
    return !cell->shares_breakpoints && !workload->has_control && workload->delay_ns % DC_MS == 0;
}

const char *dc_perf_command(struct dc_pool *pool, const struct dc_machine *machine,
                            const struct dc_plan_cell *cell)
{
    const struct dc_workload *workload = &cell->config->workload;
    if (!dc_is_packed(cell->mux) || !cell->opened.len || !perf_can_follow(cell))
        return NULL;
    bool is_hybrid = machine->core_pmus > 1;
    dc_strings groups = {0};
    dc_packs packs = dc_groups_of(pool, &cell->opened);
    dc_each (pack, &packs) {
        kernel_groups parts = split_by_pmu(pool, pack, is_hybrid);
        dc_each (part, &parts)
            dc_append(pool, &groups, group_text(pool, part, is_hybrid));
    }
    dc_strings options = scope_options(pool, cell->config);
    if (workload->delay_ns)
        dc_append(pool, &options, dc_format(pool, "--delay=%" PRIu64, workload->delay_ns / DC_MS));
    const char *text = dc_format(pool, "%s%s", dc_perf_stat(pool, &options, &groups),
                                 workload_text(pool, workload));
    if (workload->directory)
        text = dc_format(pool, "(cd %s && %s)", quoted(pool, workload->directory), text);
    return workload->input ? dc_format(pool, "%s < %s", text, quoted(pool, workload->input)) : text;
}
