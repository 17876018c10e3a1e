/* -M, --metric-file and --constant. */
#pragma once

#include "formula/select.h"
#include "options/options.h"

#define METRIC_FILE_OPTION                                                                         \
    {                                                                                              \
        "metric-file", 0, OPTION_PATH, "FILE.json", "More metrics, in the form of perf's tables"   \
    }

extern const struct option_group metric_options;

bool is_metric_option(const struct setting *setting);
int metric_request_read(struct dc_pool *pool, const setting_list *settings,
                        struct dc_metric_request *request, struct dc_error *error);
