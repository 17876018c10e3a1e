/* What perf's formulas ask about the machine. */
#pragma once

#include "event/event.h"

/* "#smt_on", "#num_cores" and the like, where known. `all_cpus` is for a count of them all. */
dc_pairs dc_machine_constants(struct dc_pool *pool, const struct dc_machine *machine,
                              bool all_cpus);

/* "NAME=VALUE" as --constant takes it, with or without the '#'. */
int dc_constant_parse(struct dc_pool *pool, const char *text, struct dc_pair *constant,
                      struct dc_error *error);

/* The argument if `name` is "FUNCTION(argument)", or else NULL. */
const char *dc_constant_argument(struct dc_pool *pool, const char *name, const char *function);

/* The context of dc_live_constant. */
struct dc_live_constants {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    struct dc_catalog *catalog;
    dc_pairs known; /* the first of a name counts; answers are added */
};
/* For a dc_formula_scope on this machine. */
const char *dc_live_constant(void *context, const char *name);
