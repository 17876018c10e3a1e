#include <math.h>
#include <string.h>

#include "formula/formula.h"
#include "support/support.h"

#define text(...) dc_format(test_pool(), __VA_ARGS__)

static const char *constant(void *context, const char *name)
{
    static struct dc_pair known[] = {
        {"#smt_on", "1"}, {"#slots", "6"}, {"has_event(a-b)", "0"}, {"source_count(imc/x/)", "4"}};
    (void)context;
    return dc_pairs_find(&(dc_pairs){known, DC_LENGTH(known), 0}, name);
}

/* "VALUE OPERAND...", where the operands are 2, 3, 5 and 7 in turn; or else the error. */
static const char *outcome_of(int status, const struct dc_formula *formula,
                              const struct dc_error *error)
{
    static const long double values[] = {2, 3, 5, 7};
    if (status)
        return text("%d: %s", error->fault, error->cause);
    long double *work = dc_new(test_pool(), long double, formula->nodes.len);
    long double value = dc_formula_value(formula, values, work);
    const char *all = isnan(value) ? "none" : text("%Lg", value);
    dc_each (operand, &formula->operands)
        all = text("%s %s", all, operand->text);
    return all;
}

static const char *derive(const char *formula)
{
    struct dc_formula parsed;
    struct dc_error error;
    return outcome_of(dc_formula_parse(test_pool(), formula, &parsed, &error), &parsed, &error);
}

/* The first of the metrics, which are given as "NAME=FORMULA;...". */
static const char *metric_on(const char *pmu, const char *list)
{
    struct dc_pool *pool = test_pool();
    struct dc_metrics metrics = {0};
    dc_strings texts = dc_split(pool, list, ';');
    size_t i = 0;
    do {
        const char *text = texts.at[i];
        dc_metrics_add(pool, &metrics,
                       &(struct dc_metric){dc_strndup(pool, text, strcspn(text, "=")),
                                           strchr(text, '=') + 1, DC_FROM_FILE, .pmu = pmu});
    } while (++i < texts.len);
    struct dc_formula formula;
    struct dc_error error;
    const struct dc_formula_scope scope = {&metrics, constant, NULL};
    return outcome_of(dc_metric_compile(pool, metrics.at[0], &scope, &formula, &error), &formula,
                      &error);
}

static const char *metric(const char *list)
{
    return metric_on(NULL, list);
}

static void derive_takes_events_as_they_are_typed(void **state)
{
    (void)state;
    assert_string_equal(derive("a/b=cpu/event=1,umask=2/u\t-  page-faults "),
                        "-1 cpu/event=1,umask=2/u page-faults");
    assert_string_equal(derive("x = 1000 * (a + b) / c"), "1000 a b c");
    assert_string_equal(derive("x = min(cpu/a=1,b=2/,mem:0x10/8:w, c)"),
                        "2 cpu/a=1,b=2/ mem:0x10/8:w c");
    assert_string_equal(derive("x = -a * -(b - 1e1)"), "-14 a b");
    assert_string_equal(derive("x = a * a + \"if only\""), "7 a if only");
    assert_string_equal(derive("x = L1 misses (sum) / cycles [cpu_core]"),
                        "0.666667 L1 misses (sum) cycles [cpu_core]");
}

static void operators_have_perfs_precedence(void **state)
{
    (void)state;
    static const struct dc_pair cases[] = {
        {"a+b*c", "17"},
        {"a-b-c", "-6"},
        {"a/b/c*15", "2"},
        {"a*7%b", "2"},
        {"a<b+c", "1"},
        {"a>b|c", "1"},
        {"a|b&0", "1"},
        {"a^b&0", "1"},
        {"a|b^c", "1"},
        {"-a+b", "1"},
        {"1+a if b<1 else c", "5"},
        {"a if b<1 else c if d<1 else 9", "9"},
        {"d_ratio(a,b-3)", "0"},
        {"a/(b-3)", "none"},
        {"max(a/(b-3),1)", "none"},
        {"a%(b-3)", "none"},
        {"1e-3*a*.5E+3", "1"},
        {"a if b/(c-5) else 1", "none"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_string_equal(dc_split(test_pool(), metric(text("m=%s", cases[i].name)), ' ').at[0],
                            cases[i].value);
}

static void a_metric_s_names_become_those_of_events(void **state)
{
    (void)state;
    assert_string_equal(metric("m=cpu@X.Y\\,cmask\\=1@k + topdown\\-fe\\-bound + 2x:u + TSC"),
                        "17 cpu/X.Y,cmask=1/k topdown-fe-bound 2x:u msr/tsc/");
    assert_string_equal(metric_on("cpu_atom", "m=A.B:k + cycles + UNC_X.Y + faults"),
                        "17 cpu_atom/A.B/k cpu_atom/cycles/ UNC_X.Y faults");
    assert_string_equal(metric("m=SLOTS + slots;Slots=4 * Cycles;CYCLES=cycles"), "16 cycles");
}

static void a_constant_condition_drops_a_branch_and_its_events(void **state)
{
    (void)state;
    assert_string_equal(metric("m=(a if #SMT_on else b / #unheard_of) * #slots"), "12 a");
    assert_string_equal(metric("m=a\\-b if has_event(a\\-b) else c / source_count(imc@x@)"),
                        "0.5 c");
    assert_string_equal(metric("m=a + 0 * slots"), "2 a slots");
    assert_contains(metric("m=a / #unheard_of"), "4: it needs #unheard_of");
}

static void a_fault_is_refused_with_its_column(void **state)
{
    (void)state;
    static const struct dc_pair cases[] = {
        {"x = a +", "column 8 "},
        {"x = (a - b", "column 11 "},
        {"x = a - b)", "column 10 "},
        {"x = a b + c", "column 7 "},
        {"x = mni(a, b)", "column 5 "},
        {"x = min(a)", "column 10 "},
        {"x = a + * b", "column 9 "},
        {"x = d_ratio(a, b, c)", "column 17 "},
        {"x = a if b", "column 11 "},
        {"x = \"a + b", "column 5 "},
        {"x =", "column 4 "},
        {"a - b", "no name"},
        {" = a - b", "no name"},
        {"x = 1 + 2", "no event"},
        {"x:u = a - b", "privilege in its name"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        assert_contains(derive(cases[i].name), "2: ");
        assert_contains(derive(cases[i].name), cases[i].value);
    }
    assert_contains(metric("m=a + n;n=b $ c"), "of n, column 3 ");
    assert_contains(metric("m=a + n;n=1 + m"), "cycle");
}

static const char *repeated(const char *part, size_t times)
{
    dc_strings parts = {0};
    while (parts.len < times)
        dc_append(test_pool(), &parts, part);
    return dc_join(test_pool(), &parts, "");
}

static void depth_and_length_have_limits(void **state)
{
    (void)state;
    assert_string_equal(derive(text("x = %sa%s", repeated("(", 99), repeated(")", 99))), "2 a");
    assert_contains(derive(text("x = %sa%s", repeated("(", 100), repeated(")", 100))),
                    "limit of 100");
    assert_contains(derive(text("x = %sa", repeated("-", 5000))), "limit of 100");
    assert_contains(metric(text("m=%sa", repeated("a if b else ", 1000))), "limit of 100");
    assert_string_equal(derive(text("x = a%s", repeated(" + a", 4000))), "8002 a");
    assert_contains(derive(text("x = a%s", repeated(" + a", 4100))), "limit of 16384");
    /* Written out, this would have 2^60 terms. */
    const char *doubling = "m60=a";
    for (int i = 59; i >= 0; i--)
        doubling = text("m%d=m%d + m%d;%s", i, i + 1, i + 1, doubling);
    assert_string_equal(metric(doubling), "2.30584e+18 a");
}

static const char *order_of(const char *list)
{
    dc_strings texts = dc_split(test_pool(), list, ';'), names = {0};
    dc_formulas formulas = {0};
    struct dc_error error;
    if (dc_formulas_add(test_pool(), &texts, &formulas, &error))
        return text("%d: %s", error.fault, error.cause);
    dc_each (formula, &formulas)
        dc_append(test_pool(), &names, (*formula)->name);
    return dc_join(test_pool(), &names, " ");
}

static void formulas_come_after_those_that_they_use(void **state)
{
    (void)state;
    assert_string_equal(order_of("x = y + z:u;y = z * 2;z = a;y=z  *  2"), "z y x");
    assert_contains(order_of("w = x;x = y + 1;y = a / x"), "x -> y -> x");
    assert_contains(order_of("x = a;x = b"), "that name already");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derive_takes_events_as_they_are_typed),
        cmocka_unit_test(operators_have_perfs_precedence),
        cmocka_unit_test(a_metric_s_names_become_those_of_events),
        cmocka_unit_test(a_constant_condition_drops_a_branch_and_its_events),
        cmocka_unit_test(a_fault_is_refused_with_its_column),
        cmocka_unit_test(depth_and_length_have_limits),
        cmocka_unit_test(formulas_come_after_those_that_they_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
