/* --mux off: the fewest passes, found by trying. */
#include <stdlib.h>

#include "plan/planner.h"

/* A survey's early passes are full, and trying each again would take quadratic time. */
#define OPEN_PASSES 16

struct dc_reason dc_busy_counters(struct dc_pool *pool, const struct dc_machine *machine,
                                  const char *text)
{
    if (machine->watchdog)
        return (struct dc_reason){
            dc_format(pool, "%s The NMI watchdog holds one, and another program may hold more.",
                      text),
            "'sudo sysctl kernel.nmi_watchdog=0' frees the watchdog's."};
    return (struct dc_reason){dc_format(pool,
                                        "%s Another program has pinned counters, as profilers and "
                                        "monitoring agents do; the NMI watchdog is off.",
                                        text),
                              "Stop that program to free them."};
}

bool dc_fit_together(const struct dc_planner *planner, const dc_planned_events *events)
{
    dc_planned_events competitors = dc_competitors(planner->pool, events);
    struct dc_reason why;
    enum dc_status status =
        competitors.len ? planner->prober->attempt(planner->prober->context, &competitors, &why)
                        : DC_STATUS_OK;
    dc_release(competitors.at);
    if (status == DC_STATUS_NOT_COUNTED) {
        why = dc_busy_counters(planner->pool, planner->machine,
                               "Not every counter is free, so events need more passes, and get "
                               "less time in a rotation, than this PMU could give them.");
        dc_plan_finding(planner, DC_CODE_COUNTERS_BUSY, why.text, why.remedy);
    }
    return status == DC_STATUS_OK;
}

bool dc_note_dead_counters(const struct dc_planner *planner, const dc_planned_events *events)
{
    const struct dc_prober *prober = planner->prober;
    dc_pmus pmus = prober->dead_counters ? dc_pmus_of(planner->pool, events) : (dc_pmus){0};
    bool found = false;
    dc_each (pmu, &pmus) {
        unsigned dead = prober->dead_counters(prober->context, *pmu);
        if (!dead)
            continue;
        found = true;
        dc_plan_finding(
            planner, DC_CODE_DEAD_COUNTER,
            dc_format(planner->pool,
                      "The PMU '%s' has %u dead counter%s, which stay%s at 0, as happens when a "
                      "hypervisor offers more than it backs. Passes and detcount's own rotations "
                      "use only the others.",
                      (*pmu)->name, dead, dc_plural(dead), dead == 1 ? "s" : ""),
            "On the host, stop the NMI watchdog and any profiler, or give the guest fewer "
            "counters.");
    }
    dc_release(pmus.at);
    return found;
}

void dc_add_dead_rotation(struct dc_pool *pool, struct dc_findings *findings,
                          const struct dc_key *row)
{
    struct dc_finding finding = dc_finding_of(DC_CODE_DEAD_COUNTER);
    finding.severity = DC_INVALID;
    finding.is_urgent = finding.is_clause = true;
    finding.text = "can't be kept off the dead counter under --mux kernel, where Linux chooses, "
                   "so the count may be far too low.";
    finding.remedy = "Use --mux off, emulated or shuffled.";
    dc_finding_cover(pool, &finding, row);
    dc_finding_merge(pool, findings, &finding);
}

struct bundle {
    dc_planned_events events;
    size_t counters, order;
};
typedef DC_ARRAY(struct bundle) bundle_list;

static int largest_first(const void *a, const void *b)
{
    const struct bundle *x = a, *y = b;
    if (x->counters != y->counters)
        return x->counters > y->counters ? -1 : 1;
    return (x->order > y->order) - (x->order < y->order);
}

static bundle_list sort_bundles(struct dc_pool *pool, const dc_packs *all)
{
    bundle_list bundles = {0};
    dc_each (events, all) {
        struct bundle bundle = {*events, .order = bundles.len};
        bool is_wanted = false;
        dc_each (planned, events) {
            bundle.counters += dc_takes_counter(*planned);
            is_wanted |= (*planned)->recorded;
        }
        if (is_wanted)
            dc_append(pool, &bundles, bundle);
    }
    if (bundles.len)
        qsort(bundles.at, bundles.len, sizeof(*bundles.at), largest_first);
    return bundles;
}

static bool try_adding(struct dc_planner *planner, dc_planned_events *pack,
                       const struct bundle *bundle)
{
    size_t before = pack->len;
    dc_each (planned, &bundle->events)
        dc_append(planner->pool, pack, *planned);
    if (dc_descriptors(pack) <= planner->prober->descriptors &&
        (!bundle->counters || dc_fit_together(planner, pack)))
        return true;
    pack->len = before;
    return false;
}

static int refuse_bundle(struct dc_planner *planner, const struct bundle *bundle)
{
    dc_strings names = {0};
    dc_each (planned, &bundle->events)
        dc_append(planner->pool, &names, (*planned)->event->name);
    dc_fail(planner->error, DC_CANNOT, "%s can't be counted in one pass",
            dc_join_prose(planner->pool, &names, 6));
    if (dc_descriptors(&bundle->events) > planner->prober->descriptors)
        return dc_remedy(planner->error, "Too few files may be open. Raise 'ulimit -Hn'.");
    return dc_remedy(planner->error, "A {group} needs more counters than are free. Split it.");
}

int dc_pack(struct dc_planner *planner, dc_planned_events *events, dc_packs *packs)
{
    dc_planned_events countable = dc_countable(planner->pool, events);
    /* Last, so that a time leads a pass only where nothing is counted. */
    dc_each (planned, events)
        if (dc_is_time(*planned) && (*planned)->status == DC_STATUS_OK)
            dc_append(planner->pool, &countable, *planned);
    dc_packs tied = dc_make_bundles(planner, &countable, events);
    bundle_list bundles = sort_bundles(planner->pool, &tied);
    dc_each (bundle, &bundles) {
        size_t at = bundle->counters && packs->len > OPEN_PASSES ? packs->len - OPEN_PASSES : 0;
        while (at < packs->len && !try_adding(planner, &packs->at[at], bundle))
            at++;
        if (at == packs->len && !try_adding(planner, dc_push(planner->pool, packs), bundle))
            return refuse_bundle(planner, bundle);
    }
    return 0;
}
