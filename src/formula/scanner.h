/* The words of a formula. The two syntaxes differ only here. */
#pragma once

#include <stdbool.h>

#include "base/pool.h"

/* An operator, a bracket or a comma is its own character. */
enum dc_token_kind {
    DC_TOKEN_END,
    DC_TOKEN_NUMBER,
    DC_TOKEN_NAME,
    DC_TOKEN_QUOTED, /* a name that is no keyword */
    DC_TOKEN_CONSTANT,
    DC_TOKEN_BAD,
};

struct dc_token {
    int kind;
    const char *start, *end;
    const char *name;
    long double number;
};

/* perf's: a name holds letters, digits and "_.:@?", and anything else only after a backslash. */
struct dc_token dc_scan_metric(struct dc_pool *pool, const char *at);
/* That of --derive: a name is as -e takes it, so an operator is one that stands alone. */
struct dc_token dc_scan_derive(struct dc_pool *pool, const char *at);
