/* The header of a readings table, and the meaning of one row under it. */
#pragma once

#include "import/readings/columns.h"
#include "import/readings/sheet.h"

struct dc_readings_layout {
    struct dc_sheet sheet;
    size_t columns;
    int position[DC_READINGS_COLUMNS];              /* -1 where the table has none */
    DC_ARRAY(enum dc_readings_column) about_series; /* those that it has */
    enum dc_readings_column event, source;
    bool first_is_ignored;                              /* the first column is none of ours */
    bool has_numbered_runs, has_named_runs, has_totals; /* in the rows so far */
};

/* Takes the reader's line as the header. */
int dc_readings_parse_header(struct dc_readings_layout *layout);

/* A cell of the row that the sheet holds; "" if it has none. */
struct dc_sheet_cell dc_readings_cell(const struct dc_readings_layout *layout,
                                      enum dc_readings_column column);

/* Whether the row sums up others, as a spreadsheet's last does. If so, a finding says it. */
bool dc_readings_skip_total(struct dc_readings_layout *layout);

/* What a row says about its series. The strings are in the reader's pool. */
struct dc_readings_series {
    struct dc_series series; /* the mux is DC_MUX_ON where it is to be inferred */
    const char *expect;
    const char *invalid; /* the code of a finding by which its counts are wrong, or NULL */
};
int dc_readings_parse_series(struct dc_readings_layout *layout, struct dc_readings_series *given);

/* What a row says about one reading. */
struct dc_readings_figures {
    bool has_reading; /* without one, it gives the series' status */
    enum dc_status status;
    struct dc_reading reading;
    long double time, truth, interval_value, calls, overhead; /* NaN where not given */
    struct dc_run_interval run_interval;
};
int dc_readings_parse_figures(struct dc_readings_layout *layout, double scale,
                              struct dc_readings_figures *figures);
