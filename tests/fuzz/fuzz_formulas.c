/* Formulas, a line each: as --derive's, and as metrics m0, m1 and so on. */
#include "formula/formula.h"
#include "fuzz.h"

static const char *constant(void *context, const char *name)
{
    (void)context;
    return dc_same(name, "#smt_on") ? "1" : dc_starts_with(name, "has_event") ? "0" : NULL;
}

static void evaluate(struct dc_pool *pool, const struct dc_formula *formula)
{
    long double *values = dc_new(pool, long double, formula->operands.len);
    const char **units = dc_new(pool, const char *, formula->operands.len);
    for (size_t i = 0; i < formula->operands.len; i++) {
        values[i] = i;
        units[i] = i % 2 ? "ns" : NULL;
        dc_operand_key(pool, formula, formula->operands.at[i].event);
    }
    require(formula->nodes.len && formula->operands.len, "a formula stands on an event");
    dc_formula_value(formula, values, dc_new(pool, long double, formula->nodes.len));
    dc_formula_unit(pool, formula, units, &(struct dc_pair){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dc_pool *pool = dc_pool_new();
    dc_strings lines = dc_split(pool, dc_strndup(pool, (const char *)data, size), '\n');
    struct dc_metrics metrics = {0};
    dc_each (line, &lines)
        dc_metrics_add(pool, &metrics,
                       &(struct dc_metric){dc_format(pool, "m%zu", metrics.len), *line,
                                           DC_FROM_FILE, .pmu = size % 2 ? "cpu_core" : NULL});
    require(metrics.at, "every text has a line");
    const struct dc_formula_scope scope = {&metrics, constant, NULL};
    struct dc_formula first;
    struct dc_error error = {0};
    if (dc_metric_compile(pool, metrics.at[0], &scope, &first, &error))
        require(error.fault && *error.cause && *error.remedy, "a refusal has a cause and a remedy");
    else
        evaluate(pool, &first);

    dc_formulas formulas = {0};
    if (dc_formulas_add(pool, &lines, &formulas, &error))
        require(error.fault && *error.cause && *error.remedy, "a refusal has a cause and a remedy");
    dc_each (formula, &formulas)
        evaluate(pool, *formula);
    dc_pool_free(pool);
    return 0;
}
