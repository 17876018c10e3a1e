#include "import/readings/columns.h"

#include <string.h>

const char *const dc_field_names[] = {
    [DC_FIELD_WORKLOAD] = "workload",
    [DC_FIELD_SET] = "set",
    [DC_FIELD_PARAMETERS] = "parameters",
    [DC_FIELD_EVENT] = "event",
    [DC_FIELD_COPY] = "copy",
    [DC_FIELD_PRIVILEGE] = "privilege",
    [DC_FIELD_MUX] = "mux",
    [DC_FIELD_COUNTERS] = "counters",
    [DC_FIELD_PLACES] = "places",
    [DC_FIELD_SLICE] = "slice",
    [DC_FIELD_PLACE] = "place",
    [DC_FIELD_RUN] = "run",
    [DC_FIELD_TIME] = "time",
    [DC_FIELD_RAW] = "raw",
    [DC_FIELD_ENABLED] = "enabled",
    [DC_FIELD_RUNNING] = "running",
    [DC_FIELD_SCALED] = "scaled",
    [DC_FIELD_LOW] = "low",
    [DC_FIELD_HIGH] = "high",
    [DC_FIELD_TRUTH] = "truth",
    [DC_FIELD_INTERVAL_SCALED] = "interval_scaled",
    [DC_FIELD_WITHHELD] = "withheld",
    [DC_FIELD_TIMES] = "times",
    [DC_FIELD_STATUS] = "status",
    [DC_FIELD_SOURCE] = "source",
    [DC_FIELD_UNIT] = "unit",
    [DC_FIELD_SCALE] = "scale",
    [DC_FIELD_FIRST_SLICE] = "first_slice",
    [DC_FIELD_GROUP] = "group",
    [DC_FIELD_FILTER] = "filter",
    [DC_FIELD_TRUTH_FROM] = "truth_from",
    [DC_FIELD_EXPECT] = "expect",
    [DC_FIELD_SUMMARY] = "summary",
    [DC_FIELD_FAILED] = "failed",
    [DC_FIELDS] = NULL,
};

const char *const dc_withheld_names[] = {"few-turns", "one-burst", NULL};
const char *const dc_times_names[] = {"ns", "ratio", NULL};

bool dc_needs_guard(const char *text)
{
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r", *text);
}
