#include "io/inputs.h"

#include "import/import.h"
#include "io/message.h"
#include "options/command.h"

const struct option_group analysis_options = {
    "Analysis",
    (const struct option_spec[]){
        {"derive", 0, OPTION_REPEATED, "'NAME = A - B'",
         "Add a row worked out for each run; A / B works too"},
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
    dc_each (warning, &dataset->warnings)
        print_warning("%s", *warning);
    print_urgent(&dataset->findings);
    return 0;
}

int inputs_summarize(const setting_list *settings, struct dc_dataset *dataset,
                     struct dc_summary *summary, struct dc_error *error)
{
    dc_strings derive = option_values(dataset->pool, settings, "derive");
    dc_strings expect = option_values(dataset->pool, settings, "expect");
    dc_each (text, &derive)
        dc_add_once(dataset->pool, &dataset->derive, "%s", *text);
    dc_each (text, &expect)
        dc_add_once(dataset->pool, &dataset->expect, "%s", *text);
    return dc_summarize(dataset, summary, error);
}
