/* Where metrics come from. Each function appends to `metrics`. */
#pragma once

#include "formula/metric.h"
#include "machine/machine.h"

/* built_in.c. The groups "detailed", "detailed2" and "detailed3" are what each -d adds. */
void dc_built_in_metrics(struct dc_pool *pool, struct dc_metrics *metrics);

/* sources.c. These two fail with DC_CANNOT if they don't know the processor. */
int dc_perf_metrics(struct dc_pool *pool, const struct dc_machine *machine,
                    struct dc_metrics *metrics, struct dc_error *error);
int dc_table_metrics(struct dc_pool *pool, const struct dc_machine *machine, const char *folder,
                     struct dc_metrics *metrics, struct dc_error *error);
int dc_file_metrics(struct dc_pool *pool, const dc_strings *paths, struct dc_metrics *metrics,
                    struct dc_error *error);
