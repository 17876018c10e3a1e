/* The formulas of --derive. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct dc_formula {
    const char *name, *left, *right; /* the operands as typed, with any privilege modifier */
    char operation;                  /* '-' or '/' */
};

/* "NAME = A - B" or "NAME = A / B". Only the operator needs its spaces. */
int dc_formula_parse(struct dc_pool *pool, const char *text, struct dc_formula *formula,
                     struct dc_error *error);

/* Whether it sets a count of all modes against one of a single mode, as `cycles - cycles:u` does.
 */
bool dc_formula_spans_privileges(struct dc_pool *pool, const struct dc_formula *formula);
