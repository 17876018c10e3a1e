#include "io/inputs.h"
#include "report/compare_page.h"

static int print(struct invocation *invocation, input_sets *sets, struct output *output,
                 struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    if (inputs_parse_labels(pool, &invocation->operands, sets, error))
        return -1;
    if (sets->len < 2) {
        dc_fail(error, DC_USAGE, "compare needs two or more sets of results");
        return dc_remedy(error, "Give FILE FILE..., the reference first. Files with the same "
                                "LABEL= are one set; 'detcount report' shows a single set.");
    }
    if (inputs_load(sets, &invocation->settings, false, error))
        return -1;
    struct dc_comparison comparison = dc_compare(pool, inputs_sides(pool, sets));
    struct dc_page page = compare_page(pool, &comparison);
    return output_print(output, &page, error);
}

static int compare(struct invocation *invocation, struct dc_error *error)
{
    return inputs_analyse(invocation, print, error);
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
