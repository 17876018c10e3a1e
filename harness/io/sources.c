#include "io/sources.h"

#include <string.h>
#include <unistd.h>

#include "io/destination.h"
#include "io/inputs.h"

static bool is_there(const char *path)
{
    return dc_same(path, "-") || access(path, F_OK) == 0;
}

/* The '=' of LABEL=FILE, or NULL. Labels and paths may both hold one, so the files decide. */
static const char *find_label_end(const char *operand)
{
    if (is_there(operand))
        return NULL;
    for (const char *equals = strchr(operand, '='); equals; equals = strchr(equals + 1, '='))
        if (is_there(equals + 1))
            return equals;
    return strchr(operand, '=');
}

static struct source *find_source(const source_list *sources, const char *label)
{
    dc_each (source, sources)
        if (dc_same(source->label, label))
            return source;
    return NULL;
}

static int add_operand(struct dc_pool *pool, source_list *sources, const char *operand,
                       struct dc_error *error)
{
    const char *equals = find_label_end(operand), *path = equals ? equals + 1 : operand;
    const char *name = equals ? dc_strndup(pool, operand, (size_t)(equals - operand)) : operand;
    if (!*name || !*path) {
        dc_fail(error, DC_USAGE, "can't use '%s'", operand);
        return dc_remedy(error, "Give FILE or LABEL=FILE.");
    }
    struct source *source = find_source(sources, name);
    if (!source || !source->named || !equals) {
        const char *label = name;
        for (size_t repeat = 2; find_source(sources, label); repeat++)
            label = dc_format(pool, "%s #%zu", name, repeat);
        source = dc_push(pool, sources);
        *source = (struct source){.label = label, .named = equals};
    }
    dc_append(pool, &source->paths, path);
    return 0;
}

int sources_parse(struct dc_pool *pool, const dc_strings *operands, source_list *sources,
                  struct dc_error *error)
{
    dc_each (operand, operands)
        if (add_operand(pool, sources, *operand, error))
            return -1;
    return 0;
}

int sources_read(source_list *sources, const setting_list *settings, bool intervals,
                 struct dc_error *error)
{
    dc_each (source, sources) {
        source->dataset = dc_dataset_new();
        source->dataset->keep_intervals = intervals;
        if (destination_spare_inputs(option_text(settings, "output"), &source->paths, error) ||
            inputs_read(&source->paths, source->dataset, error))
            return -1;
        if (inputs_summarize(settings, source->dataset, &source->summary, error))
            return dc_locate(error, "%s", source->label);
    }
    return 0;
}

void sources_free(source_list *sources)
{
    dc_each (source, sources)
        dc_dataset_free(source->dataset);
}
