/* What the readings table's reader and writer agree on. docs/importing.md defines each column. */
#pragma once

#include <stdbool.h>

/* In the order of writing. */
enum dc_field {
    /* These identify a row of the report. */
    DC_FIELD_WORKLOAD,
    DC_FIELD_SET,
    DC_FIELD_PARAMETERS,
    DC_FIELD_EVENT,
    DC_FIELD_COPY,
    DC_FIELD_PRIVILEGE,
    DC_FIELD_MUX,
    DC_FIELD_COUNTERS,
    DC_FIELD_PLACES,
    DC_FIELD_SLICE,
    DC_FIELD_PLACE,
    /* These are about one reading. */
    DC_FIELD_RUN,
    DC_FIELD_TIME,
    DC_FIELD_RAW,
    DC_FIELD_ENABLED,
    DC_FIELD_RUNNING,
    DC_FIELD_SCALED,
    DC_FIELD_LOW,
    DC_FIELD_HIGH,
    DC_FIELD_TRUTH,
    DC_FIELD_INTERVAL_SCALED,
    DC_FIELD_WITHHELD,
    DC_FIELD_TIMES,
    DC_FIELD_STATUS,
    /* These describe a row of the report. */
    DC_FIELD_SOURCE,
    DC_FIELD_UNIT,
    DC_FIELD_SCALE,
    DC_FIELD_FIRST_SLICE,
    DC_FIELD_GROUP,
    DC_FIELD_FILTER,
    DC_FIELD_TRUTH_FROM,
    DC_FIELD_EXPECT,
    DC_FIELD_SUMMARY,
    DC_FIELD_FAILED,
    DC_FIELDS
};

/* Each ends with NULL. */
extern const char *const dc_field_names[];
extern const char *const dc_withheld_names[]; /* from DC_RUN_INTERVAL_FEW_TURNS on */
extern const char *const dc_times_names[];    /* the second is DC_READING_NO_TIMES */

/*
 * Whether a spreadsheet would run the text as a formula, so that it is written after an
 * apostrophe. Text that looks guarded already is guarded again, so that reading can undo it.
 */
bool dc_needs_guard(const char *text);
