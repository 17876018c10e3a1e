#include "io/inputs.h"
#include "report/compare_page.h"

static const struct option_group side_options = {
    "The sides",
    (const struct option_spec[]){
        {"by", 0, OPTION_VALUE, "workload|PARAMETER",
         "Compare the workloads of one set of results, or the values of a parameter"},
        {0},
    },
};

static int compare_files(struct invocation *invocation, input_sets *sets,
                         struct dc_comparison *comparison, struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    if (inputs_parse_labels(pool, &invocation->operands, sets, error))
        return -1;
    if (sets->len < 2) {
        dc_fail(error, DC_USAGE, "compare needs two or more sets of results");
        return dc_remedy(error,
                         "Give FILE FILE..., the reference first. Files with the same "
                         "LABEL= are one set. Within one, use --by workload or --by PARAMETER.");
    }
    if (inputs_load(sets, &invocation->settings, false, error))
        return -1;
    *comparison = dc_compare(pool, inputs_sides(pool, sets));
    return 0;
}

static int compare_parts(struct invocation *invocation, input_sets *sets,
                         struct dc_comparison *comparison, struct dc_error *error)
{
    const struct setting *by = option_find(&invocation->settings, "by");
    dc_append(invocation->pool, sets, {.paths = invocation->operands});
    if (inputs_load(sets, &invocation->settings, false, error))
        return -1;
    if (dc_compare_by(invocation->pool, &sets->at->summary, by->value, comparison, error))
        return option_blame(by, error);
    return 0;
}

static int print(struct invocation *invocation, input_sets *sets, struct output *output,
                 struct dc_error *error)
{
    struct dc_comparison comparison;
    bool has_parts = option_find(&invocation->settings, "by");
    if ((has_parts ? compare_parts : compare_files)(invocation, sets, &comparison, error))
        return -1;
    struct dc_page page = compare_page(invocation->pool, &comparison);
    return output_print(output, &page, error);
}

static int compare(struct invocation *invocation, struct dc_error *error)
{
    return inputs_analyse(invocation, print, error);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "Put results side by side, with the first as the reference",
    .usage = "[LABEL=]FILE [LABEL=]FILE...\n--by workload|PARAMETER FILE...",
    .examples = "  detcount compare before.jsonl after.jsonl\n"
                "  detcount compare two-commands.jsonl --by workload\n"
                "  detcount compare main=old.jsonl branch=new.jsonl --format markdown\n"
                "  detcount compare zen=a.jsonl xeon=b.jsonl --pivot file --columns verdict,cv\n"
                "  detcount compare old=1.txt old=2.txt new=3.txt new=4.txt\n",
    .groups = (const struct option_group *const[]){&side_options, &filter_options, &metric_options,
                                                   &analysis_options, &output_options, NULL},
    .run = compare,
};
