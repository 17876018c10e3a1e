#include "io/metric_options.h"

#include "formula/constants.h"

const struct option_group metric_options = {
    "Formulas",
    (const struct option_spec[]){
        {"metrics", 'M', OPTION_LIST, "LIST",
         "Add rows for these metrics and metric groups; 'detcount list --metrics' shows them"},
        METRIC_FILE_OPTION,
        {"constant", 0, OPTION_REPEATED, "NAME=N", "The value of a metric's #NAME, such as smt_on"},
        {"derive", 0, OPTION_REPEATED, "'NAME = FORMULA'",
         "Add a row worked out for each run, such as 'mpki = 1000 * (a + b) / instructions'"},
        {0},
    },
};

bool is_metric_option(const struct setting *setting)
{
    for (const struct option_spec *option = metric_options.options; option->name; option++)
        if (setting->option == option)
            return true;
    return false;
}

int metric_request_read(struct dc_pool *pool, const setting_list *settings,
                        struct dc_metric_request *request, struct dc_error *error)
{
    *request = (struct dc_metric_request){.names = option_values(pool, settings, "metrics"),
                                          .files = option_values(pool, settings, "metric-file"),
                                          .event_tables = option_text(settings, "event-tables")};
    dc_strings constants = option_values(pool, settings, "constant");
    /* Backwards, so that the last one given counts. */
    for (size_t i = constants.len; i-- > 0;)
        if (dc_constant_parse(pool, constants.at[i], dc_push(pool, &request->constants), error))
            return option_blame(option_find(settings, "constant"), error);
    return 0;
}
