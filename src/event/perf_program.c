#include "event/perf_program.h"

#include <unistd.h>

static char *const *environment_for(struct dc_pool *pool, const struct dc_machine *machine)
{
    dc_strings environment = {0};
    for (char **entry = environ; *entry; entry++)
        if (!dc_starts_with(*entry, "SYSFS_PATH=") && !dc_starts_with(*entry, "PERF_CPUID="))
            dc_append(pool, &environment, *entry);
    if (!dc_same(machine->sysfs, "/sys"))
        dc_append(pool, &environment, dc_format(pool, "SYSFS_PATH=%s", machine->sysfs));
    if (machine->cpuid)
        dc_append(pool, &environment, dc_format(pool, "PERF_CPUID=%s", machine->cpuid));
    dc_append(pool, &environment, NULL);
    return (char *const *)environment.at;
}

enum dc_program_outcome dc_perf_ask(struct dc_pool *pool, const struct dc_machine *machine,
                                    const char *const *arguments, char **output,
                                    struct dc_error *error)
{
    dc_strings argv = {0};
    dc_append(pool, &argv, "perf");
    do
        dc_append(pool, &argv, *arguments);
    while (*arguments++);
    return dc_program_output(pool, argv.at, environment_for(pool, machine), output, error);
}
