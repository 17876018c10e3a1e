#include "experiment/commands.h"

#include "experiment/configuration.h"
#include "experiment/shell_words.h"

/* Each would seem to be for one command, as in hyperfine, and only the last would count. */
static int refuse_repeats(const setting_list *flags, struct dc_error *error)
{
    dc_each (setting, flags) {
        const struct setting *last = option_find(flags, setting->option->name);
        bool of_workload =
            option_lookup((const struct option_group *const[]){&workload_options, NULL},
                          setting->option->name, "", &(struct dc_error){0});
        bool adds_up =
            setting->option->type == OPTION_LIST || setting->option->type == OPTION_REPEATED;
        if (!of_workload || adds_up || dc_same(setting->value, last->value))
            continue;
        dc_fail(error, DC_USAGE, "it is given twice, but one holds for every --command");
        dc_remedy(error,
                  "For each to have its own, list them under 'workloads' in an experiment file.");
        return option_blame(setting, error);
    }
    return 0;
}

static int add_workload(struct dc_pool *pool, const struct setting *command,
                        struct experiment_file *file, struct dc_error *error)
{
    struct file_workload *workload = dc_push(pool, &file->workloads);
    if (split_words(pool, command->value, &workload->command, error))
        return option_blame(command, error);
    if (workload->command.len)
        return 0;
    dc_fail(error, DC_USAGE, "it is empty");
    dc_remedy(error, "Give a program and its arguments, in quotes: --command 'gzip -k big'.");
    return option_blame(command, error);
}

/* So that a command can be compared with itself. */
static void name_repeats(struct dc_pool *pool, const dc_strings *lines,
                         struct experiment_file *file)
{
    const struct option_spec *name = option_lookup(
        (const struct option_group *const[]){&workload_options, NULL}, "name", "", NULL);
    for (size_t i = 0; i < lines->len; i++) {
        size_t copy = 1;
        for (size_t earlier = 0; earlier < i; earlier++)
            copy += dc_same(lines->at[earlier], lines->at[i]);
        setting_list *settings = &file->workloads.at[i].settings;
        if (copy > 1 && !settings->len)
            dc_append(pool, settings, {name, dc_format(pool, "%s #%zu", lines->at[i], copy), NULL});
    }
}

static int add_workloads(struct dc_pool *pool, const setting_list *flags,
                         struct experiment_file *file, setting_list *shared, struct dc_error *error)
{
    setting_list names = {0};
    size_t used = 0;
    *shared = (setting_list){0};
    dc_each (setting, flags) {
        if (!dc_same(setting->option->name, "command")) {
            setting_list *list = dc_same(setting->option->name, "name") ? &names : shared;
            dc_append(pool, list, *setting);
            continue;
        }
        if (add_workload(pool, setting, file, error))
            return -1;
        if (used < names.len)
            dc_append(pool, &file->workloads.at[file->workloads.len - 1].settings,
                      names.at[used++]);
    }
    if (used < names.len) {
        dc_fail(error, DC_USAGE, "no --command follows --name %s", names.at[used].value);
        return dc_remedy(error,
                         "Put each name first: --name old --command 'A' --name new --command 'B'.");
    }
    dc_strings lines = option_values(pool, flags, "command");
    name_repeats(pool, &lines, file);
    return refuse_repeats(shared, error);
}

int take_commands(const struct invocation *invocation, struct experiment_file *file,
                  setting_list *shared, struct dc_error *error)
{
    *shared = invocation->settings;
    bool has_commands = option_find(&invocation->settings, "command");
    if (has_commands && invocation->operands.len) {
        dc_fail(error, DC_USAGE, "'%s' is not part of any --command", invocation->operands.at[0]);
        return dc_remedy(error,
                         "Put each whole command in quotes: --command 'A 1' --command 'B 2'.");
    }
    if (!has_commands && !invocation->operands.len && file->workloads.len)
        return 0;
    file->workloads.len = 0;
    file->directory = NULL;
    if (has_commands)
        return add_workloads(invocation->pool, &invocation->settings, file, shared, error);
    dc_append(invocation->pool, &file->workloads, {.command = invocation->operands});
    return 0;
}
