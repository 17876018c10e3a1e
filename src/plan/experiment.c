#include "plan/experiment.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/number.h"

const char *const dc_attach_names[] = {NULL, "pid", "tid", "cgroup"};

static void add(struct dc_pool *pool, dc_pairs *settings, const char *name, const char *value)
{
    if (value && *value)
        dc_append(pool, settings, {name, dc_strdup(pool, value)});
}

static void add_number(struct dc_pool *pool, dc_pairs *settings, const char *name, uint64_t value,
                       const char *unit)
{
    if (value)
        add(pool, settings, name, dc_format(pool, "%" PRIu64 "%s", value, unit));
}

static const char *file_name(const char *path)
{
    return path && strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static const char *delay_text(struct dc_pool *pool, uint64_t ns)
{
    if (!ns || ns == DC_NEVER)
        return ns ? "-1" : NULL;
    return ns % DC_MS ? dc_format(pool, "%" PRIu64 "ns", ns)
                      : dc_format(pool, "%" PRIu64 "ms", ns / DC_MS);
}

dc_pairs dc_configuration_settings(struct dc_pool *pool, const struct dc_configuration *config)
{
    static const char *const splits[] = {NULL, "socket", "core", "cpu"};
    const struct dc_workload *workload = &config->workload;
    dc_strings sets = {0}, privileges = {0}, muxes = {0};
    dc_each (set, &config->sets)
        dc_append(pool, &sets, dc_format(pool, "%s=%s", set->name, set->value));
    dc_each (privilege, &config->privileges)
        dc_append(pool, &privileges, dc_privilege_names[*privilege]);
    dc_each (mux, &config->muxes)
        dc_append(pool, &muxes, dc_mux_names[*mux]);

    dc_pairs settings = {0};
    add(pool, &settings, "command", dc_quote_command(pool, workload->argv));
    add(pool, &settings, "name", config->name);
    add(pool, &settings, "parameters", dc_pairs_text(pool, &config->parameters));
    add(pool, &settings, "events", dc_join(pool, &sets, " "));
    add_number(pool, &settings, "runs", config->runs, "");
    add_number(pool, &settings, "warmup", config->warmup, "");
    add(pool, &settings, "privilege", dc_join(pool, &privileges, ","));
    add(pool, &settings, "mux", dc_join(pool, &muxes, ","));
    add_number(pool, &settings, "counters", config->counters, "");
    add_number(pool, &settings, "places", config->slots, "");
    add_number(pool, &settings, "slice", config->slice_ns, "ns");
    if (config->slowdown > 0)
        add(pool, &settings, "overhead", dc_format(pool, "%g%%", 100 * config->slowdown));
    add_number(pool, &settings, "interval", config->interval_ns, "ns");
    add(pool, &settings, "by-function", config->by_function ? "true" : NULL);
    add(pool, &settings, "regions", config->has_regions ? "true" : NULL);
    add(pool, &settings, "function", dc_join(pool, &config->functions, "; "));
    add(pool, &settings, "truth", dc_truth_names[config->truth]);
    add(pool, &settings, "stabilize", dc_controls_text(pool, &workload->controls));
    if (config->scope.system_wide)
        add(pool, &settings, "cpus", config->scope.cpus ? config->scope.cpus : "all");
    add(pool, &settings, "per", splits[config->scope.split]);
    add(pool, &settings, "per-thread", config->per_thread ? "true" : NULL);
    add(pool, &settings, dc_attach_names[workload->attach.kind],
        dc_join(pool, &workload->attach.names, ","));
    add_number(pool, &settings, "duration", workload->attach.duration_ns, "ns");
    add(pool, &settings, "setup", workload->setup);
    add(pool, &settings, "prepare", workload->prepare);
    /* The folder differs with where an experiment file is run from. */
    add(pool, &settings, "input", file_name(workload->input));
    add(pool, &settings, "show-output", workload->show_output ? "true" : NULL);
    add(pool, &settings, "ignore-failure", workload->ignore_failure ? "true" : NULL);
    add_number(pool, &settings, "timeout", workload->timeout_ns, "ns");
    add(pool, &settings, "delay", delay_text(pool, workload->delay_ns));
    add(pool, &settings, "control", workload->has_control ? "true" : NULL);
    return settings;
}

static bool parse_slots(const char *text, unsigned *count)
{
    uint64_t value;
    if (!dc_parse_count(text, &value) || value < 1 || value > DC_MAX_SLOTS)
        return false;
    *count = (unsigned)value;
    return true;
}

int dc_counters_parse(const char *text, unsigned *counters, unsigned *slots, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    dc_strings parts = dc_split(pool, text, '/');
    *slots = 0;
    bool sound = parts.len <= 2 && parse_slots(parts.at[0], counters) &&
                 (parts.len == 1 || parse_slots(parts.at[1], slots));
    dc_pool_free(pool);
    if (sound)
        return 0;
    dc_fail(error, DC_USAGE, "can't use '%s'", text);
    return dc_remedy(error,
                     "Give K counters, or K/N for K counters shared by N slots, each from 1 to "
                     "%d: 4/16.",
                     DC_MAX_SLOTS);
}
