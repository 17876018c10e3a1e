#include <string.h>
#include <sys/utsname.h>

#include "machine/machine.h"
#include "machine/processor.h"
#include "machine/sysfs.h"

#define CLOCKS "sys/devices/system/clocksource/clocksource0/available_clocksource"

static const char *hypervisor(struct dc_pool *pool, const struct dc_machine *machine,
                              const struct dc_processor *processor)
{
    static const struct {
        const char *file, *sign, *name;
    } signs[] = {
        {CLOCKS, "kvm-clock", "kvm"},
        {CLOCKS, "hyperv", "hyper-v"},
        {"sys/hypervisor/type", "xen", "xen"},
        {"sys/class/dmi/id/sys_vendor", "QEMU", "qemu"},
        {"sys/class/dmi/id/sys_vendor", "VMware", "vmware"},
        {"sys/class/dmi/id/product_name", "VirtualBox", "virtualbox"},
        {"sys/class/dmi/id/product_name", "Virtual Machine", "unknown"},
        {"sys/firmware/devicetree/base/compatible", "dummy-virt", "unknown"},
    };
    for (size_t i = 0; i < DC_LENGTH(signs); i++) {
        const char *text = dc_sysfs_text(pool, "%s/%s", machine->root, signs[i].file);
        if (text && strstr(text, signs[i].sign))
            return signs[i].name;
    }
    return processor->is_virtual ? "unknown" : "none";
}

static const char *kernel_fact(struct dc_pool *pool, const struct dc_machine *machine,
                               const char *file, const char *otherwise)
{
    const char *text = dc_sysfs_text(pool, "%s/proc/sys/kernel/%s", machine->root, file);
    return text ? text : dc_strdup(pool, otherwise);
}

dc_pairs dc_machine_fingerprint(struct dc_pool *pool, const struct dc_machine *machine)
{
    struct utsname system = {0};
    uname(&system);
    struct dc_processor first = dc_processor_of(pool, machine, NULL);
    dc_strings models = {0}, pmus = {0};
    dc_append(pool, &models, first.name);
    dc_each (pmu, &machine->pmus) {
        if (pmu->kind != DC_PMU_CORE)
            continue;
        dc_append(pool, &pmus, pmu->name);
        if (machine->core_pmus > 1)
            dc_add_once(pool, &models, "%s", dc_processor_of(pool, machine, pmu).name);
    }
    const struct dc_pair facts[] = {
        {"host", kernel_fact(pool, machine, "hostname", system.nodename)},
        {"arch", kernel_fact(pool, machine, "arch", system.machine)},
        {"cpu", dc_join(pool, &models, " + ")},
        {"cpus", dc_format(pool, "%zu", machine->cpus.len)},
        {"kernel", kernel_fact(pool, machine, "osrelease", system.release)},
        {"hypervisor", hypervisor(pool, machine, &first)},
        {"pmu", pmus.len ? dc_join(pool, &pmus, ",") : "none"},
    };
    dc_pairs pairs = {0};
    for (size_t i = 0; i < DC_LENGTH(facts); i++)
        dc_append(pool, &pairs, facts[i]);
    return pairs;
}
