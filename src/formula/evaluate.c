#include <math.h>

#include "formula/formula.h"

size_t dc_node_inputs(const struct dc_node *node)
{
    int operation = node->operation;
    if (operation == DC_OP_NUMBER || operation == DC_OP_OPERAND || operation == DC_OP_UNKNOWN)
        return 0;
    return operation == DC_OP_CHOICE ? 3 : 2;
}

long double dc_operate(int operation, long double a, long double b, long double c)
{
    if (operation == DC_OP_CHOICE)
        return isnan(b) ? b : b != 0 ? a : c;
    /* Or max(), a comparison or d_ratio() would make a number of what has none. */
    if (isnan(a) || isnan(b))
        return NAN;
    switch (operation) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return b == 0 ? NAN : a / b;
    case '%':
        return truncl(b) == 0 ? NAN : fmodl(truncl(a), truncl(b));
    case '<':
        return a < b;
    case '>':
        return a > b;
    case '&':
        return a != 0 && b != 0;
    case '|':
        return a != 0 || b != 0;
    case '^':
        return (a != 0) != (b != 0);
    case DC_OP_MIN:
        return DC_MIN(a, b);
    case DC_OP_MAX:
        return DC_MAX(a, b);
    default:
        return b == 0 ? 0 : a / b;
    }
}

long double dc_formula_value(const struct dc_formula *formula, const long double *operands,
                             long double *work)
{
    for (size_t i = 0; i < formula->nodes.len; i++) {
        const struct dc_node *node = &formula->nodes.at[i];
        const size_t *in = node->inputs;
        if (node->operation == DC_OP_NUMBER)
            work[i] = node->number;
        else if (node->operation == DC_OP_OPERAND)
            work[i] = operands[in[0]];
        else
            work[i] = dc_operate(node->operation, work[in[0]], work[in[1]], work[in[2]]);
    }
    long double value = work[formula->nodes.len - 1];
    return isfinite((double)value) ? value + 0 : NAN; /* adding 0 turns -0 into 0 */
}

bool dc_formula_is_difference(const struct dc_formula *formula)
{
    return formula->nodes.len == 3 && formula->operands.len == 2 &&
           formula->nodes.at[2].operation == '-';
}

/* A number may convert a unit, so from there on it is unknown. NULL is a plain count. */
static const char unknown[] = "?";

static const char *unit_of_ratio(struct dc_pool *pool, const char *a, const char *b)
{
    if (dc_same(a, b))
        return NULL;
    return b ? dc_format(pool, "%.100s/%.100s", a ? a : "1", b) : a;
}

static const char *unit_of(struct dc_pool *pool, int operation, const char *a, const char *b,
                           struct dc_pair *clash)
{
    if (a == unknown || b == unknown)
        return unknown;
    if (operation == '*')
        return a && b ? unknown : a ? a : b;
    if (operation == '/' || operation == DC_OP_RATIO)
        return unit_of_ratio(pool, a, b);
    if (!dc_same(a, b))
        *clash = (struct dc_pair){a ? a : "counts", b ? b : "counts"};
    return dc_same(a, b) && operation != '<' && operation != '>' ? a : unknown;
}

const char *dc_formula_unit(struct dc_pool *pool, const struct dc_formula *formula,
                            const char *const *units, struct dc_pair *clash)
{
    const char **work = dc_new(pool, const char *, formula->nodes.len), *unit = NULL;
    for (size_t i = 0; i < formula->nodes.len; i++) {
        const struct dc_node *node = &formula->nodes.at[i];
        const size_t *in = node->inputs;
        size_t other = in[node->operation == DC_OP_CHOICE ? 2 : 1];
        if (node->operation == DC_OP_OPERAND)
            unit = units[in[0]];
        else if (node->operation == DC_OP_NUMBER)
            unit = unknown;
        else
            unit = unit_of(pool, node->operation, work[in[0]], work[other], clash);
        work[i] = unit;
    }
    dc_release(work);
    return unit == unknown ? NULL : unit;
}
