/* From an experiment file's tree to settings, workloads and parameters. */
#include "experiment/file.h"

#include <string.h>
#include <strings.h>

#include "experiment/attach.h"
#include "experiment/shell_words.h"
#include "experiment/yaml.h"

/* The keys that are not options, so that a misspelt one is suggested too. */
static const struct option_group structure = {
    NULL, (const struct option_spec[]){
              {.name = "workloads"}, {.name = "parameters"}, {.name = "command"}, {0}}};

struct file_reader {
    struct dc_pool *pool;
    struct experiment_file *file;
    DC_ARRAY(const struct option_group *) groups;
    struct dc_error *error;
};

/* A flag that is false, until it has been set against the file's own. */
static const char switched_off[] = "false";

static const char *braces_text(struct dc_pool *pool, const struct node *node)
{
    dc_strings keys = {0};
    dc_each (entry, &node->entries)
        dc_append(pool, &keys, entry->key->text);
    return dc_format(pool, "{%s}", dc_join(pool, &keys, ","));
}

static int wrong_type(const struct file_reader *reader, const char *key, const struct node *node,
                      const char *wanted)
{
    static const char *const kinds[] = {
        [NODE_NOTHING] = "nothing", [NODE_LIST] = "a list", [NODE_MAPPING] = "a mapping"};
    if (node->bare_braces) {
        const char *text = braces_text(reader->pool, node);
        dc_fail(reader->error, DC_USAGE, "%s: %s: YAML reads %s as a mapping", node->origin, key,
                text);
        return dc_remedy(reader->error, "Put it in quotes: \"%s\".", text);
    }
    const char *found = kinds[node->kind];
    if (node->kind == NODE_TEXT)
        found = dc_format(reader->pool, "'%.80s'", node->text);
    else if (node->kind != NODE_NOTHING && !node->entries.len)
        found = "an empty one";
    dc_fail(reader->error, DC_USAGE, "%s: %s: expected %s, not %s", node->origin, key, wanted,
            found);
    if (node->kind == NODE_MAPPING)
        return dc_remedy(reader->error, "Check the indent, and put quotes around text with ': '.");
    return dc_remedy(reader->error, "Give %s, or leave the key out.", wanted);
}

/* One text, or a list of at least one. */
static int read_texts(const struct file_reader *reader, const char *key, const struct node *node,
                      dc_strings *texts)
{
    if (node->kind == NODE_TEXT) {
        dc_append(reader->pool, texts, node->text);
        return 0;
    }
    if (node->kind != NODE_LIST || !node->entries.len)
        return wrong_type(reader, key, node, "a value or a list");
    dc_each (item, &node->entries) {
        if (item->value->kind != NODE_TEXT)
            return wrong_type(reader, key, item->value, "one value");
        dc_append(reader->pool, texts, item->value->text);
    }
    return 0;
}

static const char *flag_value(const struct node *node)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off"};
    for (size_t i = 0; node->kind == NODE_TEXT && i < DC_LENGTH(words); i++)
        if (strcasecmp(node->text, words[i]) == 0)
            return i % 2 ? switched_off : "";
    return NULL;
}

static const char *beside_file(const struct file_reader *reader, const char *path)
{
    const char *directory = reader->file->directory;
    if (!directory || !*path || *path == '/' || dc_same(path, "-"))
        return path;
    return dc_format(reader->pool, "%s/%s", directory, path);
}

/* A mapping, for an option whose argument is NAME=VALUE. */
static int read_named(const struct file_reader *reader, const struct option_spec *option,
                      const struct node *node, setting_list *settings)
{
    const char *equals = strstr(option->argument, " = ") ? " = " : "=";
    dc_each (entry, &node->entries) {
        dc_strings values = {0};
        if (read_texts(reader, option->name, entry->value, &values))
            return -1;
        const char *value = dc_format(reader->pool, "%s%s%s", entry->key->text, equals,
                                      dc_join(reader->pool, &values, ","));
        dc_append(reader->pool, settings, {option, value, entry->key->origin});
    }
    return 0;
}

static int read_value(const struct file_reader *reader, const struct option_spec *option,
                      const struct node *node, setting_list *settings)
{
    bool named = option->type == OPTION_REPEATED && strchr(option->argument, '=');
    if (named && node->kind == NODE_MAPPING && !node->bare_braces)
        return read_named(reader, option, node, settings);
    const char *value = node->kind == NODE_TEXT ? node->text : NULL;
    if (option->type == OPTION_FLAG)
        value = flag_value(node);
    if (!value)
        return wrong_type(reader, option->name, node,
                          option->type == OPTION_FLAG
                              ? "true or false"
                              : dc_format(reader->pool, "one value (%s)", option->argument));
    if (option->type == OPTION_PATH || option->type == OPTION_OUTPUT)
        value = beside_file(reader, value);
    dc_append(reader->pool, settings, {option, value, node->origin});
    return 0;
}

static int misplaced(const struct file_reader *reader, const struct node *key)
{
    dc_fail(reader->error, DC_USAGE, "%s: '%s' does not belong here", key->origin, key->text);
    return dc_remedy(reader->error, dc_same(key->text, "command")
                                        ? "List commands under 'workloads'."
                                        : "Move it to the top level, with no indent.");
}

static int unknown_key(const struct file_reader *reader, const struct node *key)
{
    const char *name = key->text + strspn(key->text, "-");
    for (const struct option_group *const *group = reader->groups.at; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            if (dc_same(name, option->name) || (*name && *name == option->letter && !name[1]))
                dc_remedy(reader->error, "Did you mean '%s'?", option->name);
    if (strchr(name, ' ') && !*reader->error->remedy)
        dc_remedy(reader->error, "Put quotes around a command that holds ': '.");
    if (!*reader->error->remedy)
        dc_remedy(reader->error, "The keys are 'workloads', 'parameters' and the long options of "
                                 "'detcount run --help'.");
    return dc_locate(reader->error, "%s", key->origin);
}

static int read_option(const struct file_reader *reader, const struct entry *entry,
                       setting_list *settings)
{
    const struct option_spec *option =
        option_lookup(reader->groups.at, entry->key->text, "", reader->error);
    if (!option)
        return unknown_key(reader, entry->key);
    if (!option->help)
        return misplaced(reader, entry->key);
    const struct node *node = entry->value;
    bool repeats = option->type == OPTION_LIST || option->type == OPTION_REPEATED;
    if (!repeats || node->kind != NODE_LIST || !node->entries.len)
        return read_value(reader, option, node, settings);
    dc_each (item, &node->entries)
        if (read_value(reader, option, item->value, settings))
            return -1;
    return 0;
}

static int read_command(const struct file_reader *reader, const struct node *node,
                        dc_strings *words)
{
    if (node->kind == NODE_LIST)
        return read_texts(reader, "command", node, words);
    if (node->kind == NODE_TEXT && split_words(reader->pool, node->text, words, reader->error))
        return dc_locate(reader->error, "%s", node->origin);
    return words->len ? 0
                      : wrong_type(reader, "command", node, "a command line or a list of words");
}

static int read_workload_keys(const struct file_reader *reader, const struct node *node,
                              struct file_workload *workload)
{
    dc_each (entry, &node->entries)
        if (dc_same(entry->key->text, "command")
                ? read_command(reader, entry->value, &workload->command)
                : read_option(reader, entry, &workload->settings))
            return -1;
    if (workload->command.len || settings_attach(&workload->settings))
        return 0;
    dc_fail(reader->error, DC_USAGE, "%s: the workload has no command", node->origin);
    return dc_remedy(reader->error, "Add 'command: PROGRAM ARGUMENTS'.");
}

static int name_workload(const struct file_reader *reader, const struct node *name,
                         struct file_workload *workload)
{
    const struct setting *own = option_find(&workload->settings, "name");
    if (own) {
        dc_fail(reader->error, DC_USAGE, "%s: the workload is already called '%s'", own->origin,
                name->text);
        return dc_remedy(reader->error, "Remove 'name'.");
    }
    struct node key = {.kind = NODE_TEXT, .text = "name", .origin = name->origin};
    return read_option(reader, &(struct entry){&key, name}, &workload->settings);
}

static int read_workload(const struct file_reader *reader, const struct entry *entry)
{
    const struct node *node = entry->value;
    struct file_workload *workload = dc_push(reader->pool, &reader->file->workloads);
    if (node->kind == NODE_MAPPING && !node->bare_braces
            ? read_workload_keys(reader, node, workload)
            : read_command(reader, node, &workload->command))
        return -1;
    return entry->key ? name_workload(reader, entry->key, workload) : 0;
}

static int read_workloads(const struct file_reader *reader, const struct node *node)
{
    if (node->kind == NODE_TEXT || node->bare_braces || node_find(node, "command"))
        return read_workload(reader, &(struct entry){.value = node});
    if (!node->entries.len)
        return wrong_type(reader, "workloads", node, "a list of commands");
    dc_each (entry, &node->entries)
        if (read_workload(reader, entry))
            return -1;
    return 0;
}

static int read_parameters(const struct file_reader *reader, const struct node *node)
{
    if (node->kind != NODE_MAPPING) {
        wrong_type(reader, "parameters", node, "a mapping");
        return dc_remedy(reader->error, "Under it, write an indented 'NAME: [A, B]' for each.");
    }
    dc_each (entry, &node->entries) {
        struct file_parameter parameter = {.name = entry->key->text};
        if (entry->value->kind == NODE_TEXT) /* as -L takes them */
            parameter.values = dc_split(reader->pool, entry->value->text, ',');
        else if (read_texts(reader, parameter.name, entry->value, &parameter.values))
            return -1;
        dc_append(reader->pool, &reader->file->parameters, parameter);
    }
    return 0;
}

static void drop_false_flags(setting_list *settings)
{
    size_t kept = 0;
    dc_each (setting, settings)
        if (setting->value != switched_off)
            settings->at[kept++] = *setting;
    settings->len = kept;
}

static bool some_workload_unsets(const struct experiment_file *file, const char *name)
{
    dc_each (workload, &file->workloads)
        if (option_text(&workload->settings, name) == switched_off)
            return true;
    return false;
}

/* No setting can say "false", so a flag that one workload turns off moves to all the others. */
static void settle_flags(struct dc_pool *pool, struct experiment_file *file)
{
    dc_each (setting, &file->settings) {
        const char *name = setting->option->name;
        if (setting->option->type != OPTION_FLAG || !some_workload_unsets(file, name))
            continue;
        dc_each (workload, &file->workloads)
            if (!option_find(&workload->settings, name))
                dc_append(pool, &workload->settings, *setting);
        setting->value = switched_off;
    }
    drop_false_flags(&file->settings);
    dc_each (workload, &file->workloads)
        drop_false_flags(&workload->settings);
}

/* What comes through a descriptor has no folder of its own. */
static const char *folder_of(struct dc_pool *pool, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash || dc_same(path, "/dev/stdin") || dc_starts_with(path, "/dev/fd/") ||
        dc_starts_with(path, "/proc/self/fd/"))
        return NULL;
    return dc_strndup(pool, path, slash == path ? 1 : (size_t)(slash - path));
}

static int read_top_key(const struct file_reader *reader, const struct entry *entry)
{
    if (dc_same(entry->key->text, "workloads"))
        return read_workloads(reader, entry->value);
    if (dc_same(entry->key->text, "parameters"))
        return read_parameters(reader, entry->value);
    return read_option(reader, entry, &reader->file->settings);
}

int experiment_file_read(struct dc_pool *pool, const char *path,
                         const struct option_group *const *groups, struct experiment_file *file,
                         struct dc_error *error)
{
    *file = (struct experiment_file){.directory = folder_of(pool, path)};
    struct file_reader reader = {.pool = pool, .file = file, .error = error};
    dc_append(pool, &reader.groups, &structure);
    for (; *groups; groups++)
        dc_append(pool, &reader.groups, *groups);
    dc_append(pool, &reader.groups, NULL);

    const struct node *top = node_tree_read(pool, path, error);
    if (!top)
        return -1;
    if (top->kind != NODE_MAPPING) {
        wrong_type(&reader, "the experiment", top, "lines of 'key: value'");
        return dc_remedy(error, "Start with 'workloads: [COMMAND]'. A space follows each colon.");
    }
    dc_each (entry, &top->entries)
        if (read_top_key(&reader, entry))
            return -1;
    settle_flags(pool, file);
    return 0;
}
