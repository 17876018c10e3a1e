#include "io/inputs.h"
#include "io/output.h"
#include "io/sources.h"
#include "options/command.h"
#include "report/compare_page.h"

static int print(struct invocation *invocation, source_list *sources, struct output *output,
                 struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    if (sources_parse(pool, &invocation->operands, sources, error))
        return -1;
    if (sources->len < 2) {
        dc_fail(error, DC_USAGE, "compare needs two or more sets of results");
        return dc_remedy(error, "Give FILE FILE..., the reference first. Files with the same "
                                "LABEL= are one set; 'detcount report' shows a single set.");
    }
    if (sources_read(sources, &invocation->settings, false, error))
        return -1;
    dc_sides sides = {0};
    dc_each (source, sources)
        dc_append(pool, &sides, {source->label, &source->summary});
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
    sources_free(&sources);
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
