/* Formulas may use one another, in any order but a cycle. */
#include "formula/formula.h"

struct formula_order {
    struct dc_pool *pool;
    struct dc_map by_name, placed;
    dc_strings path; /* the formulas that wait for the one in hand */
    dc_formulas *formulas;
    struct dc_error *error;
};

static int refuse_cycle(struct formula_order *order, const char *name)
{
    dc_strings cycle = order->path;
    while (!dc_same(*cycle.at, name)) {
        cycle.at++;
        cycle.len--;
    }
    dc_fail(order->error, DC_USAGE,
            "the formula of %.200s depends on itself, in the cycle %.500s -> %.200s", name,
            dc_join(order->pool, &cycle, " -> "), name);
    return dc_remedy(order->error, "If an event has that name already, give the formula another.");
}

static int place(struct formula_order *order, struct dc_formula *formula)
{
    if (formula->metric || dc_map_find(&order->placed, formula->name))
        return 0;
    if (dc_contains(&order->path, formula->name))
        return refuse_cycle(order, formula->name);
    if (order->path.len == DC_MAX_FORMULA_DEPTH) {
        dc_fail(order->error, DC_USAGE, "the formula of %.200s is past the limit of %d levels deep",
                order->path.at[0], DC_MAX_FORMULA_DEPTH);
        return dc_remedy(order->error, "Give each formula before those that use it.");
    }
    dc_append(order->pool, &order->path, formula->name);
    dc_each (operand, &formula->operands) {
        struct dc_formula *used = dc_map_get(&order->by_name, operand->event);
        if (used && place(order, used))
            return -1;
        operand->formula = used;
    }
    order->path.len--;
    dc_map_add(order->pool, &order->placed, formula->name);
    dc_append(order->pool, order->formulas, formula);
    return 0;
}

static bool is_same(const struct dc_formula *a, const struct dc_formula *b)
{
    bool same = !a->metric && a->nodes.len == b->nodes.len && a->operands.len == b->operands.len;
    for (size_t i = 0; same && i < a->operands.len; i++)
        same = dc_same(a->operands.at[i].text, b->operands.at[i].text);
    for (size_t i = 0; same && i < a->nodes.len; i++) {
        const struct dc_node *x = &a->nodes.at[i], *y = &b->nodes.at[i];
        same = x->operation == y->operation && x->number == y->number;
        for (size_t j = 0; j < DC_LENGTH(x->inputs); j++)
            same &= x->inputs[j] == y->inputs[j];
    }
    return same;
}

int dc_formulas_add(struct dc_pool *pool, const dc_strings *texts, dc_formulas *formulas,
                    struct dc_error *error)
{
    struct formula_order order = {.pool = pool, .formulas = formulas, .error = error};
    dc_each (formula, formulas)
        dc_map_add(pool, &order.by_name, (*formula)->name)->value = *formula;
    dc_each (text, texts) {
        struct dc_formula *formula = dc_new(pool, struct dc_formula, 1);
        if (dc_formula_parse(pool, *text, formula, error))
            return -1;
        struct dc_map_entry *entry = dc_map_add(pool, &order.by_name, formula->name);
        if (entry->value && !is_same(entry->value, formula)) {
            dc_fail(error, DC_USAGE, "can't derive %.200s: another formula has that name already",
                    formula->name);
            return dc_remedy(error, "Give the formula another name.");
        }
        entry->value = entry->value ? entry->value : formula;
    }
    dc_each (entry, &order.by_name.entries)
        if (place(&order, entry->value))
            return -1;
    return 0;
}
