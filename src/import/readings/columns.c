#include "import/readings/columns.h"

#include "base/terms.h"

static const char *const titles[] = {
    [DC_READINGS_RUN] = "run",           [DC_READINGS_TIME] = "time",
    [DC_READINGS_RAW] = "raw",           [DC_READINGS_ENABLED] = "enabled",
    [DC_READINGS_RUNNING] = "running",   [DC_READINGS_SCALED] = "scaled",
    [DC_READINGS_LOW] = "low",           [DC_READINGS_HIGH] = "high",
    [DC_READINGS_TRUTH] = "truth",       [DC_READINGS_INTERVAL_SCALED] = "interval_scaled",
    [DC_READINGS_WITHHELD] = "withheld", [DC_READINGS_TIMES] = "times",
    [DC_READINGS_STATUS] = "status",     [DC_READINGS_TRUTH_FROM] = "truth_from",
    [DC_READINGS_EXPECT] = "expect",     [DC_READINGS_SUMMARY] = "summary",
    [DC_READINGS_FAILED] = "failed",     [DC_READINGS_INVALID] = "invalid",
    [DC_READINGS_CALLS] = "calls",       [DC_READINGS_OVERHEAD] = "overhead",
    [DC_READINGS_FIELD] = NULL,
};

const char *const dc_withheld_names[] = {"few-turns", "one-burst", NULL};
const char *const dc_times_names[] = {"ns", "ratio", NULL};

enum dc_readings_column dc_readings_column_of(const struct dc_field *field)
{
    return (enum dc_readings_column)(DC_READINGS_FIELD + (field - dc_row_fields));
}

const char *dc_readings_title(enum dc_readings_column column)
{
    return column < DC_READINGS_FIELD ? titles[column]
                                      : dc_row_fields[column - DC_READINGS_FIELD].name;
}

int dc_readings_find(const char *title)
{
    dc_each_field (field, DC_READINGS_ROLES)
        if (dc_same(field->name, title))
            return (int)dc_readings_column_of(field);
    return dc_term_find(titles, title);
}
