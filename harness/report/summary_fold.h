/* Rows that say nothing beyond what the others do, and the one line that stands for them. */
#pragma once

#include "analysis/summary/summary.h"
#include "table/table.h"

enum fold {
    FOLD_NONE,
    FOLD_KERNEL_ONLY, /* always 0 under `user` */
    FOLD_SAME_AS_ALL, /* the kernel ignores its privilege */
    FOLD_TOO_SHORT,   /* the run ends within the first turn */
    FOLD_ZERO,        /* multiplexed, and 0 either way */
    FOLD_REFUSED,     /* it can't be counted, as its `off` row says */
    FOLD_SURVEY,      /* a glob brought it, and it is 0 or can't be counted; a finding names it */
    FOLD_COUNT,
};

/* One for each row. An invalid row is never folded. */
enum fold *summary_folds(struct dc_pool *pool, const struct dc_summary *summary);
/* Sets the page's footer and folded rows. */
void add_fold_footer(struct dc_pool *pool, struct dc_page *page, const struct dc_summary *summary,
                     const enum fold *folds);

bool row_never_happened(const struct dc_row *row);
/* "cycles:u", whatever its copy and place. */
const char *row_event_label(struct dc_pool *pool, const struct dc_row *row);
