/* A report's first lines: which events repeat, which don't, and how wrong multiplexing was. */
#pragma once

#include "report/summary_fold.h"

dc_pairs summary_answer(struct dc_pool *pool, const struct dc_summary *summary,
                        const enum fold *folds);
