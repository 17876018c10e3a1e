/* The formulas of --derive. */
#pragma once

#include "base/error.h"

struct dc_formula {
    const char *name, *left, *right; /* the operands as typed, with any privilege modifier */
    char operation;                  /* '-' or '/' */
};

/* "NAME = A - B" or "NAME = A / B". Only the operator needs its spaces. */
int dc_formula_parse(struct dc_pool *pool, const char *text, struct dc_formula *formula,
                     struct dc_error *error);
