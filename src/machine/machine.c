#include "machine/machine.h"

#include <limits.h>
#include <stdlib.h>

#include "base/number.h"
#include "machine/sysfs.h"

/* True if the file exists, even where it lists no CPU. */
static bool read_cpus(struct dc_pool *pool, const char *folder, const char *file, dc_cpus *cpus)
{
    const char *text = dc_sysfs_text(pool, "%s/%s", folder, file);
    struct dc_error ignored;
    if (text)
        dc_cpus_parse(pool, text, cpus, &ignored);
    return text;
}

static enum dc_pmu_kind read_pmu_kind(struct dc_pool *pool, struct dc_pmu *pmu)
{
    /* A core type whose CPUs are all offline counts nothing. */
    if (read_cpus(pool, pmu->directory, "cpus", &pmu->cpus))
        return pmu->cpus.len ? DC_PMU_CORE : DC_PMU_OTHER;
    if (dc_same(pmu->name, "cpu"))
        return DC_PMU_CORE;
    /* Arm's profiling extension has a cpumask, yet follows a task. */
    if (!dc_starts_with(pmu->name, "arm_spe") &&
        read_cpus(pool, pmu->directory, "cpumask", &pmu->cpus))
        return DC_PMU_UNCORE;
    return DC_PMU_OTHER;
}

static void read_pmus(struct dc_pool *pool, struct dc_machine *machine)
{
    const char *devices = dc_format(pool, "%s/bus/event_source/devices", machine->sysfs);
    dc_strings names = dc_sysfs_list(pool, "%s", devices);
    dc_each (name, &names) {
        const char *directory = dc_format(pool, "%s/%s", devices, *name);
        long type = dc_sysfs_number(-1, "%s/type", directory);
        if (type < 0)
            continue;
        struct dc_pmu *pmu = dc_push(pool, &machine->pmus);
        *pmu = (struct dc_pmu){.name = *name, .directory = directory, .type = (uint32_t)type};
        pmu->kind = read_pmu_kind(pool, pmu);
        pmu->mux_ns = (uint64_t)dc_sysfs_number(0, "%s/perf_event_mux_interval_ms", directory);
        pmu->mux_ns *= DC_MS;
        machine->core_pmus += pmu->kind == DC_PMU_CORE;
    }
}

/* The kernel writes -1 for a level that the machine doesn't have. */
static int read_level(const char *folder, int cpu, const char *file, int otherwise)
{
    long id = dc_sysfs_number(-1, "%s/cpu%d/topology/%s", folder, cpu, file);
    return id < 0 ? otherwise : (int)id;
}

static void read_topology(struct dc_pool *pool, struct dc_machine *machine)
{
    const char *folder = dc_format(pool, "%s/devices/system/cpu", machine->sysfs);
    dc_cpus online = {0};
    read_cpus(pool, folder, "online", &online);
    dc_each (id, &online)
        *dc_push(pool, &machine->cpus) = (struct dc_cpu){
            .id = *id,
            .socket = read_level(folder, *id, "physical_package_id", 0),
            .die = read_level(folder, *id, "die_id", 0),
            .core = read_level(folder, *id, "core_id", *id),
        };
}

static struct dc_machine *read_machine(struct dc_pool *pool, const char *root, const char *sysfs)
{
    struct dc_machine *machine = dc_new(pool, struct dc_machine, 1);
    machine->root = dc_strdup(pool, root);
    machine->sysfs = sysfs ? dc_strdup(pool, sysfs) : dc_format(pool, "%s/sys", root);
    read_pmus(pool, machine);
    read_topology(pool, machine);
    machine->paranoid =
        (int)dc_sysfs_number(INT_MIN, "%s/proc/sys/kernel/perf_event_paranoid", root);
    machine->watchdog = dc_sysfs_number(0, "%s/proc/sys/kernel/nmi_watchdog", root) != 0;
    return machine;
}

struct dc_machine *dc_machine_read(struct dc_pool *pool, const char *root)
{
    return read_machine(pool, root, NULL);
}

struct dc_machine *dc_machine_borrow(struct dc_pool *pool, const char *sysfs, const char *cpuid)
{
    struct dc_machine *machine = read_machine(pool, "", sysfs);
    machine->cpuid = dc_strdup(pool, cpuid);
    return machine;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

struct dc_machine *dc_machine_from_environment(struct dc_pool *pool)
{
    return dc_machine_borrow(pool, variable("SYSFS_PATH"), variable("PERF_CPUID"));
}

bool dc_machine_is_borrowed(const struct dc_machine *machine)
{
    return machine->cpuid || (!*machine->root && !dc_same(machine->sysfs, "/sys"));
}

const struct dc_pmu *dc_machine_pmu(const struct dc_machine *machine, const char *name)
{
    dc_each (pmu, &machine->pmus)
        if (dc_same(pmu->name, name))
            return pmu;
    return NULL;
}

const struct dc_cpu *dc_machine_cpu(const struct dc_machine *machine, int id)
{
    dc_each (cpu, &machine->cpus)
        if (cpu->id == id)
            return cpu;
    return NULL;
}

/* Intel's P-cores have a PMU of their own, and Arm's kernels give each CPU's capacity. */
static long speed_of(const struct dc_machine *machine, int cpu)
{
    const struct dc_pmu *p_cores = dc_machine_pmu(machine, "cpu_core");
    if (p_cores)
        return dc_cpus_has(&p_cores->cpus, cpu);
    return dc_sysfs_number(0, "%s/devices/system/cpu/cpu%d/cpu_capacity", machine->sysfs, cpu);
}

int dc_machine_quiet_cpu(const struct dc_machine *machine, const dc_cpus *allowed)
{
    int chosen = -1;
    long fastest = LONG_MIN;
    dc_each (cpu, allowed) {
        long speed = speed_of(machine, *cpu);
        chosen = speed >= fastest ? *cpu : chosen;
        fastest = DC_MAX(fastest, speed);
    }
    return chosen;
}

/* Every PMU starts with one timer tick, so any will do where there is no core PMU. */
uint64_t dc_machine_mux_ns(const struct dc_machine *machine)
{
    dc_each (pmu, &machine->pmus)
        if (pmu->mux_ns && (pmu->kind == DC_PMU_CORE || !machine->core_pmus))
            return pmu->mux_ns;
    return 0;
}
