#include "analysis/metric/interval.h"

#include <math.h>

/* The turns that were missed may have had another mix of events than those that were seen. */
#define MAX_CORRELATION 0.95

struct dc_uncertainty dc_uncertainty_of(struct dc_pool *pool, const struct dc_series *series,
                                        size_t reading)
{
    const struct dc_reading *count = &series->readings.at[reading];
    struct dc_run_interval interval = dc_series_run_interval(series, reading);
    struct dc_uncertainty uncertainty = {.is_known = count->running >= count->enabled};
    if (interval.state != DC_RUN_INTERVAL_GIVEN) {
        uncertainty.withheld = interval.state;
        return uncertainty;
    }
    uncertainty.is_known = true;
    dc_append(pool, &uncertainty.effects,
              {series, reading, {interval.low - count->value, interval.high - count->value}});
    return uncertainty;
}

static const struct dc_effect *effect_of(const struct dc_uncertainty *uncertainty,
                                         const struct dc_effect *count)
{
    dc_each (effect, &uncertainty->effects)
        if (effect->series == count->series && effect->reading == count->reading)
            return effect;
    return NULL;
}

struct dc_uncertainty dc_propagate(struct dc_pool *pool, const struct dc_formula *formula,
                                   const long double *values, const long double *factors,
                                   const struct dc_uncertainty *operands, long double scale)
{
    size_t count = formula->operands.len;
    struct dc_uncertainty result = {.is_known = true};
    for (size_t i = 0; i < count; i++) {
        result.is_known &= operands[i].is_known;
        result.withheld = DC_MAX(result.withheld, operands[i].withheld);
        dc_each (effect, &operands[i].effects)
            if (!effect_of(&result, effect))
                dc_append(pool, &result.effects, *effect);
    }
    long double *moved = dc_new(pool, long double, count + formula->nodes.len),
                *work = moved + count;
    long double value = dc_formula_value(formula, values, work);
    /* Whole steps and not slopes, since max(x, 0) has no slope where it clamps. */
    dc_each (effect, &result.effects) {
        for (size_t end = 0; end < 2; end++) {
            for (size_t i = 0; i < count; i++) {
                const struct dc_effect *own = effect_of(&operands[i], effect);
                moved[i] = values[i] + (own ? own->change[end] * factors[i] : 0);
            }
            effect->change[end] = scale * (dc_formula_value(formula, moved, work) - value);
            if (isnan(effect->change[end]))
                result = (struct dc_uncertainty){false, DC_RUN_INTERVAL_ONE_BURST, result.effects};
        }
    }
    dc_release(moved);
    return result;
}

static bool are_together(const struct dc_effect *a, const struct dc_effect *b)
{
    return a == b || (a->series->method.turn_group &&
                      a->series->method.turn_group == b->series->method.turn_group);
}

/* Of two counts of one group, or NaN. */
static double correlation_of(const struct dc_effect *a, const struct dc_effect *b)
{
    struct dc_run_interval x = dc_series_run_interval(a->series, a->reading),
                           y = dc_series_run_interval(b->series, b->reading);
    if (x.earlier == y.earlier)
        return NAN;
    double r = x.earlier > y.earlier ? x.correlations[y.earlier] : y.correlations[x.earlier];
    return MAX_CORRELATION * r;
}

/* How far the group of `first` may take the value down and up. Its counts miss the same turns. */
static void group_margins(const struct dc_uncertainty *uncertainty, const struct dc_effect *first,
                          double margins[2])
{
    for (size_t end = 0; end < 2; end++) {
        double variance = 0;
        bool moves[2] = {false, false};
        dc_each (a, &uncertainty->effects) {
            if (!are_together(first, a))
                continue;
            moves[a->change[end] > 0] |= a->change[end] != 0;
            dc_each (b, &uncertainty->effects) {
                if (!are_together(first, b))
                    continue;
                double product = (double)(a->change[end] * b->change[end]);
                double r = a == b ? 1 : correlation_of(a, b);
                variance += isnan(r) ? fabs(product) : r * product;
            }
        }
        for (size_t side = 0; side < 2; side++)
            margins[side] = fmax(margins[side], moves[side] ? sqrt(fmax(variance, 0)) : 0);
    }
}

/* What one group sees, the others miss: with G groups, their errors correlate by up to 1/(G-1). */
static double coupling(const struct dc_effect *effect)
{
    const struct dc_reading *reading = &effect->series->readings.at[effect->reading];
    return fmin((double)reading->running / (double)(reading->enabled - reading->running), 1);
}

struct dc_run_interval dc_interval_around(long double value,
                                          const struct dc_uncertainty *uncertainty)
{
    if (!uncertainty->is_known || !uncertainty->effects.len)
        return (struct dc_run_interval){.state = uncertainty->withheld};
    double sums[2] = {0}, squares[2] = {0}, most_coupled = 0;
    dc_each (effect, &uncertainty->effects) {
        const struct dc_effect *first = uncertainty->effects.at;
        while (!are_together(first, effect))
            first++;
        double margins[2] = {0};
        if (first == effect)
            group_margins(uncertainty, first, margins);
        for (size_t side = 0; side < 2; side++) {
            sums[side] += margins[side];
            squares[side] += margins[side] * margins[side];
        }
        most_coupled = fmax(most_coupled, coupling(effect));
    }
    for (size_t side = 0; side < 2; side++)
        sums[side] = sqrt(squares[side] + most_coupled * (sums[side] * sums[side] - squares[side]));
    return (struct dc_run_interval){DC_RUN_INTERVAL_GIVEN, .low = (double)value - sums[0],
                                    .high = (double)value + sums[1]};
}
