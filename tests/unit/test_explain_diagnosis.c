#include <math.h>

#include "base/random.h"
#include "study/explain/diagnosis.h"
#include "support/support.h"

enum { RUNS = 60 };

/* What makes up each count, as multiples of the covariates, the run's number and unseen noise. */
struct recipe {
    enum dc_nature nature;
    int calls, faults, switches, interrupts, run, unseen;
};

static struct dc_diagnosis diagnose(struct recipe recipe)
{
    struct dc_pool *pool = test_pool();
    struct dc_random random = dc_random_seed(1, 0);
    struct dc_covariate covariates[] = {{.name = "calls", .kind = DC_COVARIATE_CALLS},
                                        {.name = "faults", .kind = DC_COVARIATE_FAULTS},
                                        {.name = "switches", .kind = DC_COVARIATE_SCHEDULER},
                                        {.name = "interrupts", .kind = DC_COVARIATE_INTERRUPTS},
                                        {.name = "still", .kind = DC_COVARIATE_CALLS}};
    const int weights[] = {recipe.calls, recipe.faults, recipe.switches, recipe.interrupts, 0};
    struct dc_history counts = {0};
    for (int run = 0; run < RUNS; run++) {
        /* Past 2^53, where a double would lose the differences. */
        long double count =
            1e18L + recipe.run * run + recipe.unseen * (int)dc_random_below(&random, 10);
        for (size_t i = 0; i < DC_LENGTH(covariates); i++) {
            int value =
                dc_same(covariates[i].name, "still") ? 4 : (int)dc_random_below(&random, 10);
            dc_history_add(pool, &covariates[i].history, value);
            count += weights[i] * value;
        }
        dc_history_add(pool, &counts, count);
    }
    const struct dc_evidence evidence = {recipe.nature, &counts, &counts, true, {covariates, 5, 5}};
    return dc_diagnose(pool, &evidence);
}

static void assert_cause(struct dc_diagnosis diagnosis, const char *cause, const char *likely_cause)
{
    assert_string_equal(dc_cause_names[diagnosis.cause], cause);
    assert_string_equal(diagnosis.likely_cause ? diagnosis.likely_cause->name : "", likely_cause);
}

static void different_work_shows_in_its_covariate(void **state)
{
    (void)state;
    struct dc_diagnosis diagnosis =
        diagnose((struct recipe){DC_NATURE_HARDWARE, .calls = 40, .interrupts = 1});
    assert_cause(diagnosis, "work", "calls");
    assert_near(diagnosis.likely_cause->slope, 40, 0.5);
    assert_int_equal(diagnosis.moving.len, 4);
    assert_false(diagnosis.moving.at[1].follows);
    assert_cause(diagnose((struct recipe){DC_NATURE_HARDWARE, .faults = 4}), "work", "faults");
}

static void one_count_for_each_interrupt_and_fault_is_a_miscount(void **state)
{
    (void)state;
    struct dc_diagnosis diagnosis =
        diagnose((struct recipe){DC_NATURE_HARDWARE, .faults = 1, .interrupts = 1});
    assert_cause(diagnosis, "counter", "");
    assert_int_equal(diagnosis.subtracted.len, 2);
    assert_near(diagnosis.range_left, 0, 0);
    diagnosis = diagnose((struct recipe){DC_NATURE_HARDWARE, .interrupts = 1});
    assert_string_equal(dc_join(test_pool(), &diagnosis.subtracted, ","), "interrupts");
}

static void an_exact_counter_is_never_blamed(void **state)
{
    (void)state;
    assert_cause(diagnose((struct recipe){DC_NATURE_SOFTWARE, .faults = 1}), "work", "faults");
    assert_cause(diagnose((struct recipe){DC_NATURE_WORK, .unseen = 1}), "work", "");
    assert_cause(diagnose((struct recipe){DC_NATURE_TIME, .unseen = 1}), "time", "");
}

static void the_system_may_be_the_cause(void **state)
{
    (void)state;
    assert_cause(diagnose((struct recipe){DC_NATURE_SOFTWARE, .switches = 2}), "system",
                 "switches");
    assert_cause(diagnose((struct recipe){DC_NATURE_HARDWARE, .interrupts = 900}), "system",
                 "interrupts");
}

static void a_covariate_that_only_moves_proves_nothing(void **state)
{
    (void)state;
    struct dc_diagnosis diagnosis = diagnose((struct recipe){DC_NATURE_HARDWARE, .unseen = 1});
    assert_cause(diagnosis, "unknown", "");
    assert_true(isnan(diagnosis.drift));
}

static void drift_has_a_slope(void **state)
{
    (void)state;
    struct dc_diagnosis diagnosis =
        diagnose((struct recipe){DC_NATURE_SOFTWARE, .run = -3, .unseen = 1});
    assert_cause(diagnosis, "drift", "");
    assert_near(diagnosis.drift, -3, 0.1);
}

/* A count for each character. */
static struct dc_history history_of(const char *text)
{
    struct dc_history history = {0};
    for (; *text; text++)
        dc_history_add(test_pool(), &history, *text);
    return history;
}

static struct dc_diagnosis diagnose_alike(const char *text)
{
    struct dc_history counts = history_of(text);
    struct dc_covariate covariate = {.name = "calls", .history = counts};
    const struct dc_evidence evidence = {
        DC_NATURE_SOFTWARE, &counts, &counts, true, {&covariate, 1, 1}};
    return dc_diagnose(test_pool(), &evidence);
}

static void one_coincidence_is_not_enough(void **state)
{
    (void)state;
    struct dc_diagnosis once = diagnose_alike("000000000000000001000000000000");
    assert_cause(once, "unknown", "");
    assert_true(once.is_tentative);
    assert_cause(diagnose_alike("000100000000000001000000100000"), "work", "calls");
}

static void first_runs_that_differ_ask_for_a_warm_up(void **state)
{
    (void)state;
    struct dc_history cold = history_of("952111111111111111111111111111"),
                      late = history_of("911111111111111151111111111111"),
                      later = history_of("111111111111111111111111111111");
    struct dc_evidence evidence = {DC_NATURE_WORK, &cold, &later, true, {0}};
    struct dc_diagnosis diagnosis = dc_diagnose(test_pool(), &evidence);
    assert_cause(diagnosis, "drift", "");
    assert_int_equal(diagnosis.settles_after, 3);
    evidence.plain = &late;
    assert_int_equal(dc_diagnose(test_pool(), &evidence).settles_after, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(different_work_shows_in_its_covariate),
        cmocka_unit_test(one_count_for_each_interrupt_and_fault_is_a_miscount),
        cmocka_unit_test(an_exact_counter_is_never_blamed),
        cmocka_unit_test(the_system_may_be_the_cause),
        cmocka_unit_test(a_covariate_that_only_moves_proves_nothing),
        cmocka_unit_test(drift_has_a_slope),
        cmocka_unit_test(one_coincidence_is_not_enough),
        cmocka_unit_test(first_runs_that_differ_ask_for_a_warm_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
