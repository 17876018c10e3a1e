#include "plan/planned_event.h"

static int select_cpus(struct dc_pool *pool, const struct dc_scope *scope,
                       const struct dc_machine *machine, dc_cpus *cpus, struct dc_error *error)
{
    dc_cpus online = {0};
    dc_each (cpu, &machine->cpus)
        dc_append(pool, &online, cpu->id);
    if (!scope->cpus) {
        *cpus = online;
        return 0;
    }
    if (dc_cpus_parse(pool, scope->cpus, cpus, error))
        return dc_locate(error, "-C");
    dc_each (cpu, cpus) {
        if (!dc_cpus_has(&online, *cpu)) {
            dc_fail(error, DC_USAGE, "-C: CPU %d is not online", *cpu);
            return dc_remedy(error, "This machine has CPUs %s.", dc_cpus_text(pool, &online));
        }
    }
    return 0;
}

/* Whether one of the others is on the CPU's socket, or with `by_core` on its core. */
static bool has_neighbour(const struct dc_machine *machine, const struct dc_cpu *cpu,
                          const dc_cpus *others, bool by_core)
{
    dc_each (other, &machine->cpus)
        if (other->socket == cpu->socket &&
            (!by_core || (other->die == cpu->die && other->core == cpu->core)) &&
            dc_cpus_has(others, other->id))
            return true;
    return false;
}

/* As cstate_core does. -C must then not bring in the rest of the socket. */
static bool belongs_to_cores(const struct dc_machine *machine, const struct dc_pmu *pmu)
{
    dc_each (cpu, &machine->cpus)
        if (!has_neighbour(machine, cpu, &pmu->cpus, true))
            return false;
    return true;
}

/* An uncore PMU is read through one CPU of each socket; through all, a socket would count often. */
static dc_cpus readers_of(struct dc_pool *pool, const struct dc_machine *machine,
                          const struct dc_pmu *pmu, const dc_cpus *selected)
{
    bool is_uncore = pmu && pmu->kind == DC_PMU_UNCORE;
    if (!is_uncore && (!pmu || !pmu->cpus.len))
        return *selected;
    bool by_core = is_uncore && belongs_to_cores(machine, pmu);
    dc_cpus readers = {0};
    dc_each (id, &pmu->cpus) {
        const struct dc_cpu *cpu = dc_machine_cpu(machine, *id);
        if (cpu && (is_uncore ? has_neighbour(machine, cpu, selected, by_core)
                              : dc_cpus_has(selected, *id)))
            dc_append(pool, &readers, *id);
    }
    return readers;
}

static const char *place_name(struct dc_pool *pool, enum dc_split split, const struct dc_cpu *cpu)
{
    switch (split) {
    case DC_SPLIT_SOCKET:
        return dc_format(pool, "S%d", cpu->socket);
    case DC_SPLIT_CORE:
        return dc_format(pool, "S%d-D%d-C%d", cpu->socket, cpu->die, cpu->core);
    case DC_SPLIT_CPU:
        return dc_format(pool, "CPU%d", cpu->id);
    default:
        return NULL;
    }
}

static void add_target(struct dc_pool *pool, struct dc_planned_event *planned,
                       const struct dc_encoding *encoding, int cpu, const char *place)
{
    size_t index = 0;
    while (index < planned->places.len && !dc_same(planned->places.at[index], place))
        index++;
    if (index == planned->places.len)
        dc_append(pool, &planned->places, place);
    dc_append(pool, &planned->targets, {encoding, cpu, index});
}

static int place_on_cpus(struct dc_pool *pool, struct dc_planned_event *planned,
                         const struct dc_scope *scope, const struct dc_machine *machine,
                         struct dc_error *error)
{
    dc_cpus selected = {0};
    if (planned->event->provider) {
        dc_fail(error, DC_USAGE, "%s follows one program, not a CPU", planned->event->name);
        return dc_remedy(error, "Leave out -a and -C.");
    }
    if (select_cpus(pool, scope, machine, &selected, error))
        return -1;
    const struct dc_event *event = planned->event;
    dc_cpus *readers = dc_new(pool, dc_cpus, event->encodings.len);
    for (size_t i = 0; i < event->encodings.len; i++)
        readers[i] = readers_of(pool, machine, event->encodings.at[i].pmu, &selected);
    dc_each (cpu, &machine->cpus)
        for (size_t i = 0; i < event->encodings.len; i++)
            if (dc_cpus_has(&readers[i], cpu->id))
                add_target(pool, planned, &event->encodings.at[i], cpu->id,
                           place_name(pool, scope->split, cpu));
    if (!planned->targets.len && planned->status == DC_STATUS_OK) {
        planned->status = DC_STATUS_NOT_SUPPORTED;
        planned->why =
            event->kind == DC_EVENT_UNCORE
                ? (struct dc_reason){"its PMU is read through no CPU of the chosen sockets.",
                                     "Give -C a CPU of its cpumask in "
                                     "/sys/bus/event_source/devices."}
                : (struct dc_reason){"none of the chosen CPUs has its PMU.",
                                     "Give -C a CPU of that core type."};
    }
    return 0;
}

int dc_planned_event_init(struct dc_pool *pool, struct dc_planned_event *planned,
                          const struct dc_event *event, enum dc_privilege privilege,
                          const struct dc_scope *scope, const struct dc_machine *machine,
                          struct dc_error *error)
{
    *planned =
        (struct dc_planned_event){.event = event,
                                  .privilege = event->has_privilege ? event->privilege : privilege,
                                  .recorded = true,
                                  .status = event->status,
                                  .why = event->why};
    if (event->filter == DC_FILTER_REFUSED)
        planned->privilege = DC_ALL;
    if (scope->system_wide && !dc_is_time(planned)) {
        if (place_on_cpus(pool, planned, scope, machine, error))
            return -1;
    } else if (event->kind == DC_EVENT_UNCORE && event->status == DC_STATUS_OK) {
        dc_fail(error, DC_USAGE, "%s belongs to a socket, not to a process", event->name);
        return dc_remedy(error, "Add -a for all sockets or -C CPU for that CPU's. It then counts "
                                "whatever runs there while the workload does.");
    } else {
        dc_each (encoding, &event->encodings)
            add_target(pool, planned, encoding, -1, NULL);
        planned->is_of_some_cores =
            event->kind == DC_EVENT_CORE && event->encodings.len < machine->core_pmus;
    }
    if (!planned->places.len)
        dc_append(pool, &planned->places, NULL);
    return 0;
}

bool dc_is_time(const struct dc_planned_event *planned)
{
    return planned->event->kind == DC_EVENT_TIME;
}

bool dc_takes_counter(const struct dc_planned_event *planned)
{
    enum dc_event_kind kind = planned->event->kind;
    return kind == DC_EVENT_CORE || kind == DC_EVENT_UNCORE || kind == DC_EVENT_BREAKPOINT;
}

bool dc_needs_type_clock(const struct dc_planned_event *planned)
{
    return planned->is_of_some_cores && planned->order;
}

const char *dc_planned_source(const struct dc_planned_event *planned)
{
    if (dc_is_time(planned))
        return DC_SOURCE_TIME;
    return planned->event->provider ? planned->event->provider->name : DC_SOURCE_PERF_EVENT;
}

bool dc_count_alike(const struct dc_planned_event *a, const struct dc_planned_event *b)
{
    return a->privilege == b->privilege && dc_same(a->event->name, b->event->name) &&
           a->event->encodings.len == b->event->encodings.len &&
           a->event->encodings.at->attr.config == b->event->encodings.at->attr.config;
}

size_t dc_descriptors(const dc_planned_events *events)
{
    size_t total = 0;
    dc_each (planned, events)
        total += (*planned)->targets.len;
    return total;
}

dc_pmus dc_pmus_of(struct dc_pool *pool, const dc_planned_events *events)
{
    dc_pmus pmus = {0};
    dc_each (planned, events) {
        dc_each (target, &(*planned)->targets) {
            size_t i = 0;
            while (i < pmus.len && pmus.at[i] != target->encoding->pmu)
                i++;
            if (i == pmus.len && target->encoding->pmu)
                dc_append(pool, &pmus, target->encoding->pmu);
        }
    }
    return pmus;
}

dc_planned_events dc_competitors(struct dc_pool *pool, const dc_planned_events *events)
{
    dc_planned_events competitors = {0};
    dc_each (planned, events)
        if (dc_takes_counter(*planned))
            dc_append(pool, &competitors, *planned);
    return competitors;
}
