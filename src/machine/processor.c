#include "machine/processor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *arm_name(struct dc_pool *pool, unsigned implementer, unsigned part)
{
    static const struct {
        unsigned part;
        const char *name;
    } cores[] = {
        {0xd03, "Cortex-A53"},  {0xd05, "Cortex-A55"},  {0xd07, "Cortex-A57"},
        {0xd08, "Cortex-A72"},  {0xd09, "Cortex-A73"},  {0xd0a, "Cortex-A75"},
        {0xd0b, "Cortex-A76"},  {0xd0c, "Neoverse N1"}, {0xd0d, "Cortex-A77"},
        {0xd40, "Neoverse V1"}, {0xd41, "Cortex-A78"},  {0xd44, "Cortex-X1"},
        {0xd46, "Cortex-A510"}, {0xd47, "Cortex-A710"}, {0xd48, "Cortex-X2"},
        {0xd49, "Neoverse N2"}, {0xd4f, "Neoverse V2"}, {0xd83, "Neoverse V3AE"},
        {0xd84, "Neoverse V3"}, {0xd8e, "Neoverse N3"},
    };
    if (implementer == DC_AMPERE && (part == 0xac3 || part == 0xac4))
        return "AmpereOne";
    for (size_t i = 0; implementer == DC_ARM_LIMITED && i < DC_LENGTH(cores); i++)
        if (cores[i].part == part)
            return cores[i].name;
    return dc_format(pool, "implementer 0x%02x part 0x%03x", implementer, part);
}

static void take_field(struct dc_pool *pool, struct dc_processor *processor, const char *key,
                       const char *value)
{
    unsigned number = (unsigned)strtoul(value, NULL, 0);
    if (dc_same(key, "vendor_id") && dc_same(value, "GenuineIntel"))
        processor->vendor = DC_VENDOR_INTEL;
    if (dc_same(key, "vendor_id") && dc_same(value, "AuthenticAMD"))
        processor->vendor = DC_VENDOR_AMD;
    if (dc_same(key, "CPU implementer"))
        processor->vendor = DC_VENDOR_ARM;
    if (dc_same(key, "cpu family") || dc_same(key, "CPU implementer"))
        processor->family = number;
    if (dc_same(key, "model") || dc_same(key, "CPU part"))
        processor->model = number;
    if (dc_same(key, "stepping"))
        processor->stepping = number;
    if (dc_same(key, "model name"))
        processor->name = dc_strdup(pool, value);
    if (dc_same(key, "flags"))
        processor->is_virtual = strstr(value, "hypervisor");
}

struct dc_processor dc_processor_of(struct dc_pool *pool, const struct dc_machine *machine,
                                    const struct dc_pmu *pmu)
{
    int cpu = pmu && pmu->cpus.len ? pmu->cpus.at[0] : -1;
    struct dc_processor processor = {.name = "unknown"};
    FILE *file = fopen(dc_format(pool, "%s/proc/cpuinfo", machine->root), "re");
    if (!file)
        return processor;
    char *line = NULL;
    size_t size = 0;
    bool wanted = false;
    /* The kernel writes the file as it is read, so stopping early pays on a large machine. */
    while (getline(&line, &size, file) > 0) {
        char *value = line;
        const char *key = dc_trim(strsep(&value, ":"));
        if (!value && wanted)
            break;
        if (value && dc_same(key, "processor"))
            wanted = cpu < 0 || strtol(value, NULL, 10) == cpu;
        else if (wanted)
            take_field(pool, &processor, key, dc_trim(value));
    }
    free(line);
    (void)fclose(file);
    if (processor.vendor == DC_VENDOR_ARM)
        processor.name = arm_name(pool, processor.family, processor.model);
    return processor;
}

const char *dc_processor_id(struct dc_pool *pool, const struct dc_machine *machine,
                            const struct dc_pmu *pmu)
{
    static const char *const vendors[] = {[DC_VENDOR_OTHER] = "unknown",
                                          [DC_VENDOR_INTEL] = "GenuineIntel",
                                          [DC_VENDOR_AMD] = "AuthenticAMD"};
    if (machine->cpuid)
        return machine->cpuid;
    struct dc_processor it = dc_processor_of(pool, machine, pmu);
    if (it.vendor == DC_VENDOR_ARM)
        return dc_format(pool, "0x00000000%02x0f%03x0", it.family, it.model);
    return dc_format(pool, "%s-%u-%X-%X", vendors[it.vendor], it.family, it.model, it.stepping);
}
