/* Whether a symbol is the function that a user named, in C, C++ or Rust. */
#pragma once

#include "base/pool.h"

enum dc_name_match {
    DC_NO_MATCH,
    DC_MATCHES_END,  /* the name leaves out a namespace, class or crate */
    DC_MATCHES_WHOLE /* though it may leave out parameters and template arguments */
};

struct dc_function_name {
    const char *text;
    const char *compact; /* as it is compared */
    const char *word;    /* a part that any symbol of the function must have */
};

struct dc_function_name dc_function_name(struct dc_pool *pool, const char *text);
enum dc_name_match dc_function_name_match(struct dc_pool *pool, const struct dc_function_name *name,
                                          const char *symbol);

/* What overloads and instances of a template have in common: "ns::Class::method". */
char *dc_plain_function_name(struct dc_pool *pool, const char *symbol);
