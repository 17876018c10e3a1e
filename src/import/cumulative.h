/* One event in one run, from totals that were read again and again, as read(2) gives them. */
#pragma once

#include "import/reader.h"

/* A zeroed one is at the start of the run. */
struct dc_totals_so_far {
    struct dc_reading total;
    double time;
    bool started;
    dc_intervals intervals; /* where the dataset keeps them */
};

/* Takes the totals at `time`, in seconds. `scale` is units per raw count. */
int dc_totals_advance(struct dc_reader *reader, struct dc_totals_so_far *totals, double time,
                      struct dc_reading total, double scale);
