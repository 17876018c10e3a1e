/* Makes a configuration for each workload and each combination of the parameters that it uses. */
#include <ctype.h>
#include <string.h>

#include "experiment/attach.h"
#include "experiment/configuration.h"
#include "record/dataset.h"

#define DEFAULT_RUNS 30

setting_list settings_override(struct dc_pool *pool, const setting_list *base,
                               const setting_list *overrides)
{
    setting_list merged = {0};
    dc_each (setting, base)
        if (!option_find(overrides, setting->option->name))
            dc_append(pool, &merged, *setting);
    dc_each (setting, overrides)
        dc_append(pool, &merged, *setting);
    return merged;
}

static int declare(struct dc_pool *pool, struct experiment_file *file,
                   const struct setting *setting, struct dc_error *error)
{
    const char *equals = strchrnul(setting->value, '=');
    struct file_parameter parameter = {
        dc_strndup(pool, setting->value, (size_t)(equals - setting->value)),
        dc_split(pool, equals + (*equals != '\0'), ',')};
    if (!*equals || !equals[1]) {
        dc_fail(error, DC_USAGE, "'%s' has no values", setting->value);
        dc_remedy(error, "Write -L NAME=A,B,C, and {NAME} where the values go.");
        return option_blame(setting, error);
    }
    dc_each (earlier, &file->parameters) {
        if (dc_same(earlier->name, parameter.name)) {
            *earlier = parameter;
            return 0;
        }
    }
    dc_append(pool, &file->parameters, parameter);
    return 0;
}

static const char *placeholder(struct dc_pool *pool, const char *name)
{
    return dc_format(pool, "{%s}", name);
}

/* In one pass, so that a value is never searched for names itself. */
static const char *substitute(struct dc_pool *pool, const char *text, const dc_pairs *values)
{
    dc_strings pieces = {0};
    for (const char *open; values->len && (open = strchr(text, '{'));) {
        size_t length = strcspn(open + 1, "{}");
        const char *value = open[length + 1] == '}'
                                ? dc_pairs_find(values, dc_strndup(pool, open + 1, length))
                                : NULL;
        dc_append(pool, &pieces, dc_strndup(pool, text, (size_t)(open - text)));
        dc_append(pool, &pieces, value ? value : "{");
        text = open + (value ? length + 2 : 1);
    }
    dc_append(pool, &pieces, text);
    return dc_join(pool, &pieces, "");
}

static bool uses(const struct file_workload *workload, const char *mark)
{
    bool found = false;
    dc_each (word, &workload->command)
        found |= strstr(*word, mark) != NULL;
    dc_each (setting, &workload->settings)
        found |= strstr(setting->value, mark) != NULL;
    return found;
}

static int check_parameter(struct dc_pool *pool, const struct experiment_file *file,
                           const struct file_parameter *parameter, struct dc_error *error)
{
    bool plain = *parameter->name, used = false;
    for (const char *c = parameter->name; *c; c++)
        plain &= isalnum((unsigned char)*c) || *c == '_' || *c == '-';
    if (!plain) {
        dc_fail(error, DC_USAGE, "'%s' can't be a parameter's name", parameter->name);
        return dc_remedy(error, "Use letters, digits, '_' and '-'.");
    }
    dc_each (workload, &file->workloads)
        used |= uses(workload, placeholder(pool, parameter->name));
    if (!used) {
        dc_fail(error, DC_USAGE, "the parameter '%s' is never used", parameter->name);
        return dc_remedy(error, "Write {%s} in the command or in an option's value.",
                         parameter->name);
    }
    struct dc_map seen = {0};
    for (size_t i = 0; i < parameter->values.len; i++) {
        if (dc_map_number(pool, &seen, parameter->values.at[i]) != i) {
            dc_fail(error, DC_USAGE, "the parameter '%s' has the value '%s' twice", parameter->name,
                    parameter->values.at[i]);
            return dc_remedy(error, "List each value once, and raise --runs for more runs.");
        }
    }
    return 0;
}

static int add_config(struct dc_pool *pool, const struct experiment_file *file,
                      const struct file_workload *workload, dc_pairs values,
                      struct dc_experiment *experiment, struct dc_error *error)
{
    setting_list settings = {0};
    dc_strings command = {0};
    dc_each (setting, &workload->settings)
        if (!dc_same(setting->option->name, "parameter"))
            dc_append(
                pool, &settings,
                {setting->option, substitute(pool, setting->value, &values), setting->origin});
    dc_each (word, &workload->command)
        dc_append(pool, &command, substitute(pool, *word, &values));
    struct dc_configuration config = {
        .runs = DEFAULT_RUNS, .parameters = values, .workload.directory = file->directory};
    if (config_from_settings(pool, &settings, &command, &config, error))
        return -1;
    /* Unswept, so that the points of a sweep are one workload's. */
    if (values.len && !option_find(&settings, "name"))
        config.name =
            attach_name(pool, &workload->settings, dc_join(pool, &workload->command, " "));
    dc_append(pool, &experiment->configs, config);
    return 0;
}

static int sweep(struct dc_pool *pool, const struct experiment_file *file,
                 const struct file_workload *workload, struct dc_experiment *experiment,
                 struct dc_error *error)
{
    DC_ARRAY(const struct file_parameter *) swept = {0};
    size_t points = 1;
    dc_each (parameter, &file->parameters) {
        if (!uses(workload, placeholder(pool, parameter->name)))
            continue;
        dc_append(pool, &swept, parameter);
        points = DC_MIN(points * parameter->values.len, DC_MAX_CONFIGURATIONS + 1);
    }
    if (experiment->configs.len + points > DC_MAX_CONFIGURATIONS) {
        dc_fail(error, DC_USAGE, "the workloads and parameters make over %d combinations",
                DC_MAX_CONFIGURATIONS);
        return dc_remedy(error, "Sweep fewer values at once.");
    }
    for (size_t point = 0; point < points; point++) {
        dc_pairs values = {0};
        size_t stride = points;
        dc_each (parameter, &swept) {
            const dc_strings *choices = &(*parameter)->values;
            stride /= choices->len;
            dc_append(pool, &values,
                      {(*parameter)->name, choices->at[point / stride % choices->len]});
        }
        if (add_config(pool, file, workload, values, experiment, error))
            return -1;
    }
    return 0;
}

static int check_names(struct dc_pool *pool, const struct dc_experiment *experiment,
                       struct dc_error *error)
{
    struct dc_map seen = {.type = &dc_key_map};
    struct dc_key *keys = dc_new(pool, struct dc_key, experiment->configs.len);
    for (size_t i = 0; i < experiment->configs.len; i++) {
        const struct dc_configuration *config = &experiment->configs.at[i];
        keys[i] = (struct dc_key){.workload = config->name, .parameters = config->parameters};
        if (dc_map_number(pool, &seen, &keys[i]) != i) {
            dc_fail(error, DC_USAGE, "two workloads are called '%s'", config->name);
            return dc_remedy(error, "Give each a name of its own.");
        }
    }
    return 0;
}

int configs_from_file(struct dc_pool *pool, struct experiment_file *file, const setting_list *flags,
                      struct dc_experiment *experiment, struct dc_error *error)
{
    const setting_list *sources[] = {&file->settings, flags};
    for (size_t i = 0; i < DC_LENGTH(sources); i++)
        dc_each (setting, sources[i])
            if (dc_same(setting->option->name, "parameter") && declare(pool, file, setting, error))
                return -1;
    dc_each (workload, &file->workloads) {
        setting_list own = settings_override(pool, &file->settings, &workload->settings);
        workload->settings = settings_override(pool, &own, flags);
    }
    dc_each (parameter, &file->parameters)
        if (check_parameter(pool, file, parameter, error))
            return -1;
    dc_each (workload, &file->workloads)
        if (sweep(pool, file, workload, experiment, error))
            return -1;
    return check_names(pool, experiment, error);
}
