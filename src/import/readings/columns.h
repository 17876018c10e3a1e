/* What the readings table's reader and writer agree on. docs/importing.md defines each column. */
#pragma once

#include "record/fields.h"

/* The row fields that are columns. */
#define DC_READINGS_ROLES (DC_ROLE_KEY | DC_ROLE_IN_READINGS)

/* In the order of writing. The key comes before them, and the method after the status. */
enum dc_readings_column {
    /* These are about one reading. */
    DC_READINGS_RUN,
    DC_READINGS_TIME,
    DC_READINGS_RAW,
    DC_READINGS_ENABLED,
    DC_READINGS_RUNNING,
    DC_READINGS_SCALED,
    DC_READINGS_LOW,
    DC_READINGS_HIGH,
    DC_READINGS_TRUTH,
    DC_READINGS_INTERVAL_SCALED,
    DC_READINGS_WITHHELD,
    DC_READINGS_CALLS,
    DC_READINGS_OVERHEAD,
    DC_READINGS_TIMES,
    DC_READINGS_STATUS,
    /* From here on they are about its series. */
    DC_READINGS_TRUTH_FROM,
    DC_READINGS_EXPECT,
    DC_READINGS_SUMMARY,
    DC_READINGS_FAILED,
    DC_READINGS_INVALID,
    DC_READINGS_FIELD, /* plus an index into dc_row_fields */
    DC_READINGS_COLUMNS = DC_READINGS_FIELD + DC_MAX_ROW_FIELDS
};

enum dc_readings_column dc_readings_column_of(const struct dc_field *field);
const char *dc_readings_title(enum dc_readings_column column);
/* The column with that title, or -1. */
int dc_readings_find(const char *title);

/* Each ends with NULL. */
extern const char *const dc_withheld_names[]; /* from DC_RUN_INTERVAL_FEW_TURNS on */
extern const char *const dc_times_names[];    /* the second is DC_READING_NO_TIMES */
