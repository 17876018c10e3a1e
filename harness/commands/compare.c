#include <string.h>
#include <unistd.h>

#include "command.h"
#include "compare_page.h"
#include "destination.h"
#include "inputs.h"
#include "output.h"

/* The files of one column, whose runs are pooled. */
struct source {
    const char *label;
    bool named; /* with LABEL= */
    dc_strings paths;
    struct dc_dataset *dataset;
    struct dc_summary summary;
};
typedef DC_ARRAY(struct source) source_list;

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

static int print(struct invocation *invocation, source_list *sources, struct output *output,
                 struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    dc_each (operand, &invocation->operands)
        if (add_operand(pool, sources, *operand, error))
            return -1;
    if (sources->len < 2) {
        dc_fail(error, DC_USAGE, "compare needs two or more sets of results");
        return dc_remedy(error, "Give FILE FILE..., the reference first. Files with the same "
                                "LABEL= are one set; 'detcount report' shows a single set.");
    }
    dc_sides sides = {0};
    dc_each (source, sources) {
        source->dataset = dc_dataset_new();
        if (destination_spare_inputs(option_text(&invocation->settings, "output"), &source->paths,
                                     error) ||
            inputs_read(&source->paths, source->dataset, error))
            return -1;
        if (inputs_summarize(&invocation->settings, source->dataset, &source->summary, error))
            return dc_locate(error, "%s", source->label);
        dc_append(pool, &sides, {source->label, &source->summary});
    }
    struct dc_comparison comparison = dc_compare(pool, sides);
    struct dc_page page = compare_page(pool, &comparison);
    return output_print(output, &page, error);
}

static int compare(struct invocation *invocation, struct dc_error *error)
{
    struct output *output = output_open(invocation->pool, &invocation->settings, error);
    if (!output)
        return -1;
    source_list sources = {0};
    int status = print(invocation, &sources, output, error);
    dc_each (source, &sources)
        dc_dataset_free(source->dataset);
    output_close(output);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "Put results side by side, with the first as the reference",
    .usage = "[LABEL=]FILE [LABEL=]FILE...",
    .examples = "  detcount compare before.jsonl after.jsonl\n"
                "  detcount compare main=old.jsonl branch=new.jsonl --format markdown\n"
                "  detcount compare zen=a.jsonl xeon=b.jsonl --pivot file --columns verdict,cv\n"
                "  detcount compare old=1.txt old=2.txt new=3.txt new=4.txt\n",
    .groups = (const struct option_group *const[]){&analysis_options, &output_options, NULL},
    .run = compare,
};
