/* Numbers and times as people type and read them. No locale is involved. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define DC_US UINT64_C(1000)
#define DC_MS UINT64_C(1000000)
#define DC_SECOND UINT64_C(1000000000)

/* The whole text must be decimal digits that fit. */
bool dc_parse_count(const char *text, uint64_t *count);
/* The whole text must be a finite decimal number. */
bool dc_parse_real(const char *text, long double *value);
/* "400us", "1.5s", "2m". A bare number is in `bare_unit` ns, or refused if that is 0. Above 0. */
int dc_parse_time(const char *text, uint64_t bare_unit, uint64_t *ns, struct dc_error *error);

/* The nanoseconds in a count's unit, such as "msec"; 0 if it is NULL or no time. */
uint64_t dc_unit_ns(const char *unit);

/* "1,234,567" or "1,234.5": every digit of the whole part, and decimals only where they tell. */
char *dc_count_text(struct dc_pool *pool, long double value);
/* A fraction as "12.3%". Never rounds to 0% or 100% what is not. `sign` adds a plus. */
char *dc_share_text(struct dc_pool *pool, double share, bool sign);
/* "400us", "1.5s": dc_parse_time reads it. */
char *dc_time_text(struct dc_pool *pool, uint64_t ns);
