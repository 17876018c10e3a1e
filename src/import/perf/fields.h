/* A line of perf stat -x as fields, and the numbers in them. */
#pragma once

#include "import/perf/line.h"

enum { DC_MAX_FIELDS = 64, DC_LOOK_AHEAD = 8 };

struct dc_perf_row {
    const char *separator;
    bool commas_split; /* a decimal comma is a separator too */
    bool split_decimal;
    size_t length;
    struct dc_span field[DC_MAX_FIELDS + DC_LOOK_AHEAD]; /* empty ones follow the last */
};

void dc_perf_split(const char *text, const char *separator, struct dc_perf_row *row);

bool dc_span_is_whole(struct dc_span field);
bool dc_span_is_number(struct dc_span field, struct dc_digits *number);
/* How many fields the number at `at` takes, or 0. With `percent`, a % must end it. */
size_t dc_perf_number_at(const struct dc_perf_row *row, size_t at, bool percent,
                         struct dc_digits *number);
