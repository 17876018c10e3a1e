#include "io/inputs.h"

#include "analysis/metric/derive.h"
#include "import/import.h"
#include "io/message.h"
#include "io/paths.h"

const struct option_group analysis_options = {
    "Analysis",
    (const struct option_spec[]){
        {"expect", 0, OPTION_REPEATED, "EVENT=N", "A known count, to give the overcount against"},
        {0},
    },
};

int inputs_read(const dc_strings *paths, struct dc_dataset *dataset, struct dc_error *error)
{
    if (!paths->len) {
        dc_fail(error, DC_USAGE, "no file to read");
        return dc_remedy(error, "Give result files, perf stat output or readings tables; '-' is "
                                "standard input.");
    }
    dc_each (path, paths) {
        if (dc_same(*path, "-") ? dc_import_stream(stdin, "standard input", dataset, error)
                                : dc_import_file(*path, dataset, error))
            return -1;
    }
    return 0;
}

int inputs_add_formulas(const setting_list *settings, struct dc_dataset *dataset,
                        struct dc_error *error)
{
    dc_strings derive = option_values(dataset->pool, settings, "derive");
    struct dc_metric_request request;
    dc_each (text, &derive)
        dc_add_once(dataset->pool, &dataset->derive, "%s", *text);
    if (metric_request_read(dataset->pool, settings, &request, error))
        return -1;
    return dc_dataset_select_metrics(dataset, &request, error);
}

int inputs_summarize(const setting_list *settings, struct dc_dataset *dataset,
                     struct dc_summary *summary, struct dc_error *error)
{
    dc_strings expect = option_values(dataset->pool, settings, "expect");
    dc_each (text, &expect) {
        if (dc_expectation_check(dataset, *text, error))
            return -1;
        dc_add_once(dataset->pool, &dataset->expect, "%s", *text);
    }
    return dc_summarize(dataset, summary, error);
}

static struct input_set *find_set(const input_sets *sets, const char *label)
{
    dc_each (set, sets)
        if (dc_same(set->label, label))
            return set;
    return NULL;
}

static int add_operand(struct dc_pool *pool, input_sets *sets, const char *operand,
                       struct dc_error *error)
{
    const char *equals = path_label_end(operand), *path = equals ? equals + 1 : operand;
    const char *name = equals ? dc_strndup(pool, operand, (size_t)(equals - operand)) : operand;
    if (!*name || !*path) {
        dc_fail(error, DC_USAGE, "can't use '%s'", operand);
        return dc_remedy(error, "Give FILE or LABEL=FILE.");
    }
    struct input_set *set = find_set(sets, name);
    if (!set || !set->named || !equals) {
        const char *label = name;
        for (size_t repeat = 2; find_set(sets, label); repeat++)
            label = dc_format(pool, "%s #%zu", name, repeat);
        set = dc_push(pool, sets);
        *set = (struct input_set){.label = label, .named = equals};
    }
    dc_append(pool, &set->paths, path);
    return 0;
}

int inputs_parse_labels(struct dc_pool *pool, const dc_strings *operands, input_sets *sets,
                        struct dc_error *error)
{
    dc_each (operand, operands)
        if (add_operand(pool, sets, *operand, error))
            return -1;
    return 0;
}

static int load(struct dc_pool *pool, input_sets *sets, const setting_list *settings,
                bool intervals, struct dc_error *error)
{
    struct row_filter filter;
    summary_list summaries = {0};
    if (filter_read(pool, settings, &filter, error))
        return -1;
    dc_each (set, sets) {
        set->dataset = dc_dataset_new();
        set->dataset->keep_intervals = intervals;
        if (inputs_read(&set->paths, set->dataset, error) ||
            inputs_add_formulas(settings, set->dataset, error))
            return -1;
        if (inputs_summarize(settings, set->dataset, &set->summary, error))
            return set->label ? dc_locate(error, "%s", set->label) : -1;
        dc_append(pool, &summaries, &set->summary);
    }
    if (filter_apply(&filter, &summaries, error))
        return -1;
    dc_each (set, sets)
        if (set->label && !set->summary.rows.len)
            print_warning("%s has no row to show", set->label);
    return 0;
}

int inputs_load(input_sets *sets, const setting_list *settings, bool intervals,
                struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    int status = load(pool, sets, settings, intervals, error);
    dc_pool_free(pool);
    return status;
}

dc_sides inputs_sides(struct dc_pool *pool, const input_sets *sets)
{
    dc_sides sides = {0};
    dc_each (set, sets)
        dc_append(pool, &sides, {set->label, &set->summary});
    return sides;
}

void inputs_free(input_sets *sets)
{
    dc_each (set, sets)
        dc_dataset_free(set->dataset);
}

int inputs_analyse(struct invocation *invocation, input_analysis *analyse, struct dc_error *error)
{
    struct output *output = output_open(invocation->pool, &invocation->settings, error);
    input_sets sets = {0};
    int status = output ? analyse(invocation, &sets, output, error) : -1;
    inputs_free(&sets);
    output_close(output);
    return status;
}
