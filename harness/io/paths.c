#include "io/paths.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_there(const char *path)
{
    return dc_same(path, "-") || access(path, F_OK) == 0;
}

const char *path_label_end(const char *operand)
{
    if (is_there(operand))
        return NULL;
    for (const char *equals = strchr(operand, '='); equals; equals = strchr(equals + 1, '='))
        if (is_there(equals + 1))
            return equals;
    return strchr(operand, '=');
}

/* `type` is S_IFREG or S_IFDIR. A pipe or a terminal loses nothing by being named twice. */
static bool same_inode(const char *a, const char *b, mode_t type)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == type &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool same_new_file(struct dc_pool *pool, const char *a, const char *b)
{
    return *a && !is_there(a) &&
           dc_same(basename(dc_strdup(pool, a)), basename(dc_strdup(pool, b))) &&
           same_inode(dirname(dc_strdup(pool, a)), dirname(dc_strdup(pool, b)), S_IFDIR);
}

static int refuse(const struct setting *output, const char *use, struct dc_error *error)
{
    dc_fail(error, DC_USAGE, "the output would replace %s, which is %s", output->value, use);
    dc_remedy(error, "Give the output another name.");
    return option_blame(output, error);
}

static int check_output(struct dc_pool *pool, const struct setting *output,
                        const setting_list *settings, const dc_strings *inputs,
                        struct dc_error *error)
{
    const char *path = output->value;
    dc_each (input, inputs) {
        const char *equals = path_label_end(*input);
        if (same_inode(path, equals ? equals + 1 : *input, S_IFREG))
            return refuse(output, "an input", error);
    }
    dc_each (other, settings) {
        const struct option_spec *option = other->option;
        if (other == output || other != option_find(settings, option->name) ||
            (option->type != OPTION_PATH && option->type != OPTION_OUTPUT))
            continue;
        if (same_inode(path, other->value, S_IFREG) || same_new_file(pool, path, other->value))
            return refuse(output, dc_format(pool, "also the file of --%s", option->name), error);
    }
    return 0;
}

int paths_check_outputs(struct dc_pool *pool, const setting_list *settings,
                        const dc_strings *inputs, struct dc_error *error)
{
    dc_each (setting, settings)
        if (setting->option->type == OPTION_OUTPUT && !dc_same(setting->value, "-") &&
            setting == option_find(settings, setting->option->name) &&
            check_output(pool, setting, settings, inputs, error))
            return -1;
    return 0;
}
