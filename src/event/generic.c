#include "event/generic.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "event/spelling.h"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, "PERF_COUNT_HW_" #id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, "PERF_COUNT_SW_" #id

static const struct generic {
    const char *name, *alias;
    uint32_t type, config;
    const char *constant;    /* libpfm4 and PAPI know the event by this */
    const char *description; /* NULL for one that is not worth listing */
} generics[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "core clock cycles"},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "retired instructions"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "retired branches"},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "mispredicted branches"},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES),
     "cache accesses, often the last level's"},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), "cache misses, often the last level's"},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "cycles of the bus clock"},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "cycles at a constant rate"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "cycles in which nothing was issued"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "cycles in which nothing retired"},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "time on a CPU, by the task's clock"},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "time on a CPU, by the CPU's clock"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "page faults of every kind"},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "page faults served from memory"},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "page faults that waited for I/O"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "times the task left a CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "moves to another CPU"},
    {"cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES), "switches to a task of another cgroup"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), "unaligned accesses the kernel mended"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "instructions the kernel emulated"},
    {"dummy", NULL, SOFTWARE(DUMMY), "counts nothing"},
    {"bpf-output", NULL, SOFTWARE(BPF_OUTPUT), NULL},
};

enum { SPELLINGS = 6, LOAD = 1 << 0, STORE = 1 << 1, PREFETCH = 1 << 2 };

/* A part of a cache event's name. Each table is indexed by the kernel's number for the part. */
struct part {
    const char *spellings[SPELLINGS], *description;
    unsigned operations; /* those that a cache has */
};

static const struct part caches[] = {
    {{"L1-dcache", "l1-d", "l1d", "L1-data"}, "level 1 data cache", LOAD | STORE | PREFETCH},
    {{"L1-icache", "l1-i", "l1i", "L1-instruction"}, "level 1 instruction cache", LOAD | PREFETCH},
    {{"LLC", "L2"}, "last-level cache", LOAD | STORE | PREFETCH},
    {{"dTLB", "d-tlb", "Data-TLB"}, "data TLB", LOAD | STORE | PREFETCH},
    {{"iTLB", "i-tlb", "Instruction-TLB"}, "instruction TLB", LOAD},
    {{"branch", "bpu", "btb", "bpc"}, "branch predictor", LOAD},
    {{"node"}, "memory of the local node", LOAD | STORE | PREFETCH},
};
static const struct part operations[] = {
    {.spellings = {"load", "loads", "read"}},
    {.spellings = {"store", "stores", "write"}},
    {.spellings = {"prefetch", "prefetches", "speculative-read", "speculative-load"}},
};
static const struct part results[] = {
    {.spellings = {"refs", "Reference", "ops", "access"}},
    {.spellings = {"misses", "miss"}},
};

/* The index of the part that the text starts with, or -1. Moves past it and its dash. */
static int take_part(const char **text, const struct part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (const char *const *word = parts[i].spellings; *word; word++) {
            size_t length = strlen(*word);
            if (strncasecmp(*text, *word, length) != 0)
                continue;
            const char *end = *text + length;
            if (*end && (*end != '-' || !end[1]))
                continue;
            *text = end + (*end == '-');
            return (int)i;
        }
    }
    return -1;
}

static bool find_cache(const char *name, struct perf_event_attr *attr)
{
    int cache = take_part(&name, caches, DC_LENGTH(caches));
    if (cache < 0 || !*name)
        return false;
    /* Loads and accesses are the defaults. */
    int operation = take_part(&name, operations, DC_LENGTH(operations));
    int result = take_part(&name, results, DC_LENGTH(results));
    unsigned operation_id = (unsigned)DC_MAX(operation, 0), result_id = result > 0;
    if (*name || !(caches[cache].operations & 1U << operation_id))
        return false;
    attr->type = PERF_TYPE_HW_CACHE;
    attr->config = (unsigned)cache | operation_id << 8 | result_id << 16;
    return true;
}

static bool find_raw(const char *name, struct perf_event_attr *attr)
{
    if (*name++ != 'r')
        return false;
    name += dc_starts_with(name, "0x") ? 2 : 0;
    size_t digits = strspn(name, DC_HEX_DIGITS);
    if (!digits || digits > 16 || name[digits])
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = strtoull(name, NULL, 16);
    return true;
}

bool dc_generic_find(const char *name, struct perf_event_attr *attr)
{
    for (const struct generic *it = generics; it < generics + DC_LENGTH(generics); it++) {
        if (strcasecmp(name, it->name) == 0 || strcasecmp(name, it->constant) == 0 ||
            (it->alias && strcasecmp(name, it->alias) == 0)) {
            attr->type = it->type;
            attr->config = it->config;
            return true;
        }
    }
    return find_cache(name, attr) || find_raw(name, attr);
}

static const char *cache_name(struct dc_pool *pool, size_t cache, size_t operation, bool misses)
{
    const char *const *words = operations[operation].spellings;
    return dc_format(pool, "%s-%s%s", caches[cache].spellings[0], words[!misses],
                     misses ? "-misses" : "");
}

const char *dc_generic_name(struct dc_pool *pool, const struct perf_event_attr *attr)
{
    for (const struct generic *it = generics; it < generics + DC_LENGTH(generics); it++)
        if (it->type == attr->type && it->config == attr->config)
            return it->name;
    if (attr->type == PERF_TYPE_HW_CACHE)
        return cache_name(pool, attr->config & 0xff, attr->config >> 8 & 0xff, attr->config >> 16);
    return dc_format(pool, "r%llx", attr->config);
}

static void list_cache(struct dc_pool *pool, size_t index, dc_known_events *known)
{
    const struct part *cache = &caches[index];
    for (size_t i = 0; i < DC_LENGTH(operations); i++) {
        if (!(cache->operations & 1U << i))
            continue;
        const char *many = operations[i].spellings[1];
        *dc_push(pool, known) =
            (struct dc_known_event){cache_name(pool, index, i, false),
                                    dc_format(pool, "%s: %s", cache->description, many), "cache"};
        *dc_push(pool, known) = (struct dc_known_event){
            cache_name(pool, index, i, true),
            dc_format(pool, "%s: %s that missed", cache->description, many), "cache"};
    }
}

void dc_generic_list(struct dc_pool *pool, bool aliases, dc_known_events *known)
{
    for (const struct generic *it = generics; it < generics + DC_LENGTH(generics); it++) {
        if (!it->description)
            continue;
        const char *origin = it->type == PERF_TYPE_HARDWARE ? "generic" : "software";
        *dc_push(pool, known) = (struct dc_known_event){it->name, it->description, origin};
        if (aliases && it->alias)
            *dc_push(pool, known) = (struct dc_known_event){it->alias, it->description, origin};
    }
    for (size_t i = 0; i < DC_LENGTH(caches); i++)
        list_cache(pool, i, known);
}

enum dc_filter dc_software_filter(uint64_t config)
{
    switch (config) {
    case PERF_COUNT_SW_TASK_CLOCK:
    case PERF_COUNT_SW_CPU_CLOCK:
        return DC_FILTER_IGNORED;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
    case PERF_COUNT_SW_CPU_MIGRATIONS:
    case PERF_COUNT_SW_CGROUP_SWITCHES:
        return DC_FILTER_KERNEL_ONLY;
    default:
        return DC_FILTER_APPLIES;
    }
}
