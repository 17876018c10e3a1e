#include "support/machines.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/support.h"

#define PMUS "sys/bus/event_source/devices"
#define TRACING "sys/kernel/tracing"
#define text(...) dc_format(test_pool(), __VA_ARGS__)

static void put(const char *folder, const char *name, const char *line)
{
    char *path = text("%s/%s", folder, name);
    for (char *slash = path + strlen(scratch_folder()); slash; slash = strchr(slash + 1, '/'))
        mkdir(dc_strndup(test_pool(), path, (size_t)(slash - path)), 0755);
    FILE *file = fopen(path, "a");
    assert_non_null(file);
    fprintf(file, "%s\n", line);
    assert_int_equal(fclose(file), 0);
}

static const char *add_pmu(const char *root, const char *name, int type)
{
    const char *pmu = text("%s/" PMUS "/%s", root, name);
    put(pmu, "type", text("%d", type));
    put(pmu, "perf_event_mux_interval_ms", "4");
    return pmu;
}

static void add_cpu(const char *root, int id, int socket, int core, const char *cpuinfo)
{
    const char *topology = text("%s/sys/devices/system/cpu/cpu%d/topology", root, id);
    put(topology, "physical_package_id", text("%d", socket));
    put(topology, "core_id", text("%d", core));
    put(root, "proc/cpuinfo", text("processor\t: %d\n%s\n", id, cpuinfo));
}

static const char *x86(const char *vendor, int family, int model, const char *name)
{
    return text("vendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nmodel name\t: %s\n"
                "cpu MHz\t\t: 2100.123\npower management:",
                vendor, family, model, name);
}

static const char *add_intel_core(const char *root, const char *name, int type)
{
    const char *pmu = add_pmu(root, name, type);
    put(pmu, "format/event", "config:0-7");
    put(pmu, "format/umask", "config:8-15");
    put(pmu, "format/edge", "config:18");
    put(pmu, "format/inv", "config:23");
    put(pmu, "format/cmask", "config:24-31");
    put(pmu, "format/ldlat", "config1:0-15");
    put(pmu, "events/cpu-cycles", "event=0x3c");
    put(pmu, "events/instructions", "event=0xc0");
    put(pmu, "events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
    return pmu;
}

static void add_tracepoints(const char *root)
{
    put(root, TRACING "/events/enable", "0");
    put(root, TRACING "/events/sched/enable", "0");
    put(root, TRACING "/events/sched/filter", "none");
    put(root, TRACING "/events/sched/sched_switch/id", "316");
    put(root, TRACING "/events/syscalls/sys_enter_openat/id", "640");
    put(root, TRACING "/events/syscalls/sys_enter_read/id", "700");
    put(root, TRACING "/events/ftrace/function/id", "1");
    put(root, TRACING "/events/mine/up/id", "2001");
    put(root, TRACING "/uprobe_events", "p:mine/up /bin/true:0x0000000000001000");
}

static void add_memory_boxes(const char *root)
{
    static const int boxes[] = {0, 1, 2, 10};
    for (int i = 0; i < (int)DC_LENGTH(boxes); i++) {
        const char *box = add_pmu(root, text("uncore_imc_%d", boxes[i]), 20 + i);
        put(box, "cpumask", "0,2");
        put(box, "format/event", "config:0-7");
        put(box, "format/umask", "config:8-15");
        put(box, "format/channel", "config2:4-7");
        put(box, "events/cas_count_read", "event=0x04,umask=0x03");
        put(box, "events/cas_count_read.scale", "6.103515625e-5");
        put(box, "events/cas_count_read.unit", "MiB");
        put(box, "events/on_channel", "event=0x05,channel=?");
    }
    const char *other = add_pmu(root, "uncore_imc_free_running_0", 30);
    put(other, "cpumask", "0,2");
}

static void build_xeon(const char *root)
{
    put(root, "sys/devices/system/cpu/online", "0-7");
    for (int id = 0; id < 8; id++)
        add_cpu(root, id, id / 2 % 2, id % 2, x86("GenuineIntel", 6, 85, "Xeon Gold 6130"));
    put(root, "proc/sys/kernel/nmi_watchdog", "1");
    add_intel_core(root, "cpu", 4);
    const char *msr = add_pmu(root, "msr", 7);
    put(msr, "format/event", "config:0-63");
    put(msr, "events/tsc", "event=0x00");
    const char *power = add_pmu(root, "power", 11);
    put(power, "cpumask", "0,2");
    put(power, "format/event", "config:0-7");
    put(power, "events/energy-pkg", "event=0x02");
    put(power, "events/energy-pkg.scale", "2.3283064365386962890625e-10");
    put(power, "events/energy-pkg.unit", "Joules");
    put(add_pmu(root, "cstate_core", 12), "cpumask", "0-3");
    put(add_pmu(root, "offline_box", 13), "cpumask", "");
    add_memory_boxes(root);
    add_tracepoints(root);
}

static void build_alder_lake(const char *root)
{
    put(root, "sys/devices/system/cpu/online", "0-7");
    for (int id = 0; id < 8; id++)
        add_cpu(root, id, 0, id < 4 ? id / 2 : id, x86("GenuineIntel", 6, 154, "Core i3-1215U"));
    put(add_intel_core(root, "cpu_core", 4), "cpus", "0-3");
    put(add_intel_core(root, "cpu_atom", 10), "cpus", "4-7");
}

static void build_zen(const char *root)
{
    put(root, "sys/devices/system/cpu/online", "0-1,3");
    for (int id = 0; id < 4; id += id == 1 ? 2 : 1)
        add_cpu(root, id, 0, id, x86("AuthenticAMD", 25, 33, "Ryzen 9 5950X"));
    const char *cpu = add_pmu(root, "cpu", 4);
    put(cpu, "format/event", "config:0-7,32-35");
    put(cpu, "format/umask", "config:8-15");
    put(add_pmu(root, "amd_l3", 12), "cpumask", "0,3");
}

static void build_big_little(const char *root)
{
    put(root, "sys/devices/system/cpu/online", "0-5");
    for (int id = 0; id < 6; id++)
        add_cpu(root, id, -1, id,
                text("BogoMIPS\t: 48.00\nCPU implementer\t: 0x41\nCPU part\t: %s",
                     id < 4 ? "0xd05" : "0xd0b"));
    for (int big = 0; big < 2; big++) {
        const char *pmu = add_pmu(root, big ? "armv8_cortex_a76" : "armv8_cortex_a55", 8 + big);
        put(pmu, "cpus", big ? "4-5" : "0-3");
        put(pmu, "format/event", "config:0-15");
        put(pmu, "events/br_retired", "event=0x0021");
        put(pmu, "events/inst_retired", "event=0x0008");
    }
    put(add_pmu(root, "arm_spe_0", 10), "cpumask", "4-5");
}

static void build_vm(const char *root)
{
    put(root, "sys/devices/system/cpu/online", "0-1");
    for (int id = 0; id < 2; id++)
        add_cpu(root, id, 0, id, x86("AuthenticAMD", 25, 1, "EPYC"));
    put(root, "sys/devices/system/clocksource/clocksource0/available_clocksource", "tsc kvm-clock");
    put(root, "proc/filesystems", "nodev\ttracefs");
}

const char *machine_root(const char *name)
{
    static const struct {
        const char *name;
        void (*build)(const char *root);
    } machines[] = {{"xeon", build_xeon},
                    {"alder-lake", build_alder_lake},
                    {"zen", build_zen},
                    {"big-little", build_big_little},
                    {"vm", build_vm}};
    const char *root = scratch_path(text("machine-%s", name));
    for (size_t i = 0; i < DC_LENGTH(machines) && access(root, F_OK) != 0; i++) {
        if (!dc_same(machines[i].name, name))
            continue;
        put(root, "proc/sys/kernel/perf_event_paranoid", "2");
        put(root, "proc/sys/kernel/hostname", name);
        put(root, "proc/sys/kernel/osrelease", "6.1.0");
        add_pmu(root, "software", 1);
        add_pmu(root, "tracepoint", 2);
        add_pmu(root, "breakpoint", 5);
        machines[i].build(root);
    }
    assert_int_equal(access(root, F_OK), 0);
    return root;
}

const struct dc_machine *made_up_machine(const char *name)
{
    return dc_machine_read(test_pool(), machine_root(name));
}
