/* The perf stat commands of the packed rotations, for people and in JSON. */
#pragma once

#include "record/dataset.h"
#include "table/table.h"

typedef DC_ARRAY(const struct dc_series *) series_list;

/* Adds nothing where no row has one. People see the first few, or with `every_one` all. */
void add_perf_commands(struct dc_pool *pool, struct dc_page *page, const series_list *rows,
                       bool every_one);
