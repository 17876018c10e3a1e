/* The formulas of --derive and of metrics, compiled to one form. */
#pragma once

#include "base/terms.h"
#include "formula/metric.h"

#define DC_MAX_FORMULA_LENGTH 16384 /* bytes */
#define DC_MAX_FORMULA_DEPTH 100    /* of brackets and of formulas within formulas */
#define DC_MAX_FORMULA_NODES 100000 /* with those of the metrics that it refers to */

/* A binary operator is its own character. */
enum dc_operation {
    DC_OP_NUMBER = 1,
    DC_OP_OPERAND,
    DC_OP_MIN,
    DC_OP_MAX,
    DC_OP_RATIO,  /* d_ratio */
    DC_OP_CHOICE, /* A if B else C */
    DC_OP_UNKNOWN,
};

struct dc_node {
    int operation;
    size_t inputs[3]; /* earlier nodes; for DC_OP_OPERAND, the first is the operand's index */
    long double number;
};

struct dc_operand {
    const char *text;  /* as -e takes it */
    const char *event; /* less its privilege */
    bool is_narrowed;  /* it has a privilege of its own */
    enum dc_privilege privilege;
    size_t column;                    /* where --derive has it first, from 1 */
    const struct dc_formula *formula; /* the one that it names, or NULL for an event */
};

/* Constant conditions are settled, so a branch that is never taken needs no events. */
struct dc_formula {
    const char *name, *text;
    const struct dc_metric *metric; /* NULL for --derive */
    DC_ARRAY(struct dc_node) nodes; /* the last gives the value */
    DC_ARRAY(struct dc_operand) operands;
    DC_ARRAY(const struct dc_metric *) used; /* its own, and those that it refers to */
    dc_pairs constants;                      /* what it was told of the machine */
};
typedef DC_ARRAY(struct dc_formula *) dc_formulas;

/* What the names in a metric's formula mean. */
struct dc_formula_scope {
    const struct dc_metrics *metrics;
    /* The value of "#smt_on" (in lower case) or "has_event(NAME)" as text; NULL if unknown. */
    const char *(*constant)(void *context, const char *name);
    void *context;
};

/* parse.c. "NAME = EXPRESSION", where a binary operator stands between spaces. */
int dc_formula_parse(struct dc_pool *pool, const char *text, struct dc_formula *formula,
                     struct dc_error *error);
/* parse.c. A fault of DC_CANNOT means that the formula is sound, but needs an unknown constant. */
int dc_metric_compile(struct dc_pool *pool, const struct dc_metric *metric,
                      const struct dc_formula_scope *scope, struct dc_formula *formula,
                      struct dc_error *error);

/*
 * order.c. Appends the formulas of --derive to the metrics', each after those that it uses. One
 * that is given twice counts once.
 */
int dc_formulas_add(struct dc_pool *pool, const dc_strings *texts, dc_formulas *formulas,
                    struct dc_error *error);

/* evaluate.c */
size_t dc_node_inputs(const struct dc_node *node);
long double dc_operate(int operation, long double a, long double b, long double c);
/* Unscaled. NaN if it divides by 0. `work` has room for a value for each node. */
long double dc_formula_value(const struct dc_formula *formula, const long double *operands,
                             long double *work);
/* Whether it is just A - B. */
bool dc_formula_is_difference(const struct dc_formula *formula);
/* That of the result, or NULL. `clash` gets two different units that were added or compared. */
const char *dc_formula_unit(struct dc_pool *pool, const struct dc_formula *formula,
                            const char *const *units, struct dc_pair *clash);

/* operand.c */
/* One spelling for all the names that the formula takes for one event. */
const char *dc_operand_key(struct dc_pool *pool, const struct dc_formula *formula,
                           const char *event);
/* Whether it sets a count of all modes against one of a single mode: `cycles - cycles:u`. */
bool dc_formula_spans_privileges(struct dc_pool *pool, const struct dc_formula *formula);
/* What -e calls a name in a metric's formula. */
const char *dc_metric_event(struct dc_pool *pool, const struct dc_metric *metric, const char *name);
/* A sentence, after a space, for an unknown operand that may hold an operator; or NULL. */
const char *dc_operand_hint(const struct dc_operand *operand);
