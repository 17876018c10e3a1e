#include "formula/constants.h"

#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/number.h"
#include "event/catalog.h"
#include "event/table_files.h"
#include "machine/processor.h"
#include "machine/sysfs.h"

static const char *const names[] = {
    "#smt_on",       "#core_wide", "#num_cpus", "#num_cpus_online", "#num_cores",  "#num_dies",
    "#num_packages", "#has_pmem",  "#slots",    "#system_tsc_freq", "#target_cpu",
};

/* Intel states it in leaf 0x15, or else in the processor's name. 0 if unknown. */
static double tsc_frequency(struct dc_pool *pool, const struct dc_machine *machine)
{
#ifdef __x86_64__
    unsigned denominator, numerator, crystal, unused;
    if (!dc_machine_is_borrowed(machine) && !*machine->root &&
        __get_cpuid(0x15, &denominator, &numerator, &crystal, &unused) && denominator &&
        numerator && crystal)
        return (double)crystal * numerator / denominator;
#endif
    const char *name = dc_processor_of(pool, machine, NULL).name, *at = strrchr(name, '@');
    return at && dc_ends_with(name, "GHz") ? strtod(at + 1, NULL) * 1e9 : 0;
}

/* The operations that an arm64 core can issue in a cycle. 0 if unknown. */
static double slots(struct dc_pool *pool, const struct dc_machine *machine)
{
    dc_each (pmu, &machine->pmus) {
        const char *text = dc_sysfs_text(pool, "%s/caps/slots", pmu->directory);
        if (pmu->kind == DC_PMU_CORE && text)
            return (double)strtoul(text, NULL, 0);
    }
    return 0;
}

static double present_cpus(struct dc_pool *pool, const struct dc_machine *machine)
{
    const char *list = dc_sysfs_text(pool, "%s/devices/system/cpu/present", machine->sysfs);
    const char *last = list ? list + strlen(list) : NULL;
    while (last && last > list && !strchr(",-", last[-1]))
        last--;
    return last ? strtod(last, NULL) + 1 : (double)machine->cpus.len;
}

dc_pairs dc_machine_constants(struct dc_pool *pool, const struct dc_machine *machine, bool all_cpus)
{
    struct dc_map sockets = {0}, dies = {0}, cores = {0};
    dc_each (cpu, &machine->cpus) {
        dc_map_add(pool, &sockets, dc_format(pool, "%d", cpu->socket));
        dc_map_add(pool, &dies, dc_format(pool, "%d %d", cpu->socket, cpu->die));
        dc_map_add(pool, &cores, dc_format(pool, "%d %d %d", cpu->socket, cpu->die, cpu->core));
    }
    bool has_smt = dc_sysfs_number(cores.entries.len < machine->cpus.len,
                                   "%s/devices/system/cpu/smt/active", machine->sysfs);
    double width = slots(pool, machine), frequency = tsc_frequency(pool, machine);
    /* In the order of the names; below 0 is unknown. */
    const double values[DC_LENGTH(names)] = {
        has_smt,
        !has_smt || all_cpus,
        present_cpus(pool, machine),
        (double)machine->cpus.len,
        (double)cores.entries.len,
        (double)dies.entries.len,
        (double)sockets.entries.len,
        dc_sysfs_exists("%s/firmware/acpi/tables/NFIT", machine->sysfs),
        width ? width : -1,
        frequency ? frequency : -1,
        all_cpus,
    };
    dc_pairs constants = {0};
    for (size_t i = 0; i < DC_LENGTH(names); i++)
        if (values[i] >= 0)
            dc_append(pool, &constants, {names[i], dc_format(pool, "%.0f", values[i])});
    return constants;
}

int dc_constant_parse(struct dc_pool *pool, const char *text, struct dc_pair *constant,
                      struct dc_error *error)
{
    const char *equals = strrchr(text, '=');
    long double value;
    text += *text == '#';
    if (!equals || equals == text || !dc_parse_real(equals + 1, &value) || value < 0) {
        dc_fail(error, DC_USAGE, "can't use '%.200s'", text);
        return dc_remedy(error, "Give a name and a number that is not negative: smt_on=1.");
    }
    const char *name = dc_trim(dc_strndup(pool, text, (size_t)(equals - text)));
    *constant =
        (struct dc_pair){strchr(name, '(') ? name : dc_format(pool, "#%s", dc_lower(pool, name)),
                         dc_format(pool, "%.17Lg", value)};
    struct dc_nearest nearest = {.word = constant->name};
    for (size_t i = 0; i < DC_LENGTH(names); i++)
        dc_nearest_offer(&nearest, names[i]);
    /* A file may have constants of its own, but a near miss would leave ours in force. */
    if (!nearest.best || dc_same(nearest.best, constant->name) || !dc_is_typo(&nearest))
        return 0;
    dc_fail(error, DC_USAGE, "no constant is called '%.200s'", name);
    return dc_remedy(error, "Did you mean '%s'?", nearest.best + 1);
}

const char *dc_constant_argument(struct dc_pool *pool, const char *name, const char *function)
{
    size_t length = strlen(function);
    if (!dc_starts_with(name, function) || name[length] != '(')
        return NULL;
    return dc_strndup(pool, name + length + 1, strlen(name) - length - 2);
}

/* On arm64, that part in that revision or a later one. */
static bool is_processor(const struct dc_live_constants *live, const char *wanted)
{
    enum { VARIANT_AND_REVISION = 0xf0000f };
    const char *own = dc_processor_id(live->pool, live->machine, NULL);
    return dc_table_pattern_matches(live->pool, wanted, own) > 0 &&
           (!dc_starts_with(own, "0x") || (strtoull(own, NULL, 16) & VARIANT_AND_REVISION) >=
                                              (strtoull(wanted, NULL, 16) & VARIANT_AND_REVISION));
}

/* How many PMUs count it; 0 if it is not known here. */
static size_t source_count(const struct dc_live_constants *live, const char *name)
{
    dc_events events = {0};
    if (dc_events_parse(live->catalog, name, &events, &(struct dc_error){0}) ||
        events.at->status != DC_STATUS_OK)
        return 0;
    return DC_MAX(events.at->encodings.len, 1);
}

const char *dc_live_constant(void *context, const char *name)
{
    struct dc_live_constants *live = context;
    struct dc_pool *pool = live->pool;
    const char *value = dc_pairs_find(&live->known, name), *subject;
    if (value)
        return value;
    if ((subject = dc_constant_argument(pool, name, "has_event")))
        value = source_count(live, subject) ? "1" : "0";
    else if ((subject = dc_constant_argument(pool, name, "source_count")))
        value = dc_format(pool, "%zu", source_count(live, subject));
    else if ((subject = dc_constant_argument(pool, name, "strcmp_cpuid_str")))
        value = is_processor(live, subject) ? "1" : "0";
    if (value)
        dc_append(pool, &live->known, {dc_strdup(pool, name), value});
    return value;
}
