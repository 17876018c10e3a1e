/* Expected intervals and numbers of runs come from SciPy 1.10. */
#include "analysis/gate/gate.h"
#include "support/datasets.h"
#include "support/support.h"

#define TEN(value)                                                                                 \
    value " " value " " value " " value " " value " " value " " value " " value " " value " " value
#define NOISY "100 104 98 101 97"

/* `options` is "max-cv 1%; min-runs 3". */
static struct dc_gate_report evaluate(struct dc_dataset *dataset, struct dc_dataset *baseline,
                                      const char *options)
{
    struct dc_pool *pool = test_pool();
    struct dc_gates gates = {.baseline = baseline ? summary_of(baseline) : NULL};
    dc_strings parts = dc_split(pool, options, ';');
    dc_each (part, &parts) {
        dc_strings words = dc_split(pool, *part, ' ');
        int kind = dc_term_find(dc_gate_names, words.at[0]);
        struct dc_error error;
        if (kind < 0)
            gates.min_runs = (size_t)(*words.at[1] - '0');
        else
            assert_int_equal(dc_gates_add(pool, &gates, kind, words.at[1], &error), 0);
    }
    return dc_gates_evaluate(pool, &gates, summary_of(dataset));
}

/* The outcome, and then every result and finding. */
static const char *told(struct dc_gate_report report)
{
    struct dc_pool *pool = test_pool();
    dc_strings lines = {0};
    dc_each (result, &report.results)
        dc_append(pool, &lines,
                  dc_format(pool, "%s %s: %s", result->subject, dc_outcome_names[result->outcome],
                            result->reason));
    return dc_format(pool, "[%s]\n%s\n%s", dc_outcome_names[report.outcome], lines_of(&lines),
                     findings_text(&report.findings));
}

#define assert_outcome(report, outcome, part)                                                      \
    do {                                                                                           \
        const char *story_ = told(report);                                                         \
        assert_contains(story_, "[" outcome "]");                                                  \
        assert_contains(story_, part);                                                             \
    } while (0)

static struct dc_dataset *one(enum dc_mux mux, const char *values)
{
    struct dc_dataset *dataset = made_up_dataset();
    add_series(dataset, "e", mux, values);
    return dataset;
}

static struct dc_gate_report whole(const char *values, const char *options)
{
    return evaluate(one(DC_MUX_OFF, values), NULL, options);
}

static struct dc_gate_report rotated(const char *values, const char *options)
{
    return evaluate(one(DC_MUX_KERNEL, values), NULL, options);
}

static struct dc_gate_report with_separate_truth(const char *truth, const char *values,
                                                 const char *options)
{
    struct dc_dataset *dataset = one(DC_MUX_OFF, truth);
    add_series(dataset, "e", DC_MUX_KERNEL, values);
    return evaluate(dataset, NULL, options);
}

static struct dc_gate_report changed(const char *before, const char *after, const char *options)
{
    return evaluate(one(DC_MUX_OFF, after), one(DC_MUX_OFF, before), options);
}

static void bad_limits_are_refused(void **state)
{
    (void)state;
    const char *const bad[] = {"5",  "0.05", "",    "%",      "-1%",    "nan%", "inf%", "=5%",
                               "e=", "e",    "5%%", "1e999%", "a,b=1%", "0x1%", "1,5%"};
    struct dc_gates gates = {0};
    struct dc_error error;
    for (size_t i = 0; i < DC_LENGTH(bad); i++)
        assert_int_equal(dc_gates_add(test_pool(), &gates, DC_GATE_CV, bad[i], &error), -1);
    assert_int_equal(dc_gates_add(test_pool(), &gates, DC_GATE_RUNNING, "101%", &error), -1);
    assert_int_equal(dc_gates_add(test_pool(), &gates, DC_GATE_DETERMINISTIC, "", &error), -1);
    assert_int_equal(dc_gates_add(test_pool(), &gates, DC_GATE_DETERMINISTIC, "e=1%", &error), -1);
    assert_int_equal(gates.list.len, 0);
}

static void events_may_hold_commas_and_equals_signs(void **state)
{
    (void)state;
    struct dc_gates gates = {0};
    struct dc_error error;
    assert_int_equal(dc_gates_add(test_pool(), &gates, DC_GATE_CV, "cpu/a=1,b=2/u=2.5%", &error),
                     0);
    assert_string_equal(gates.list.at[0].events, "cpu/a=1,b=2/u");
    assert_near(gates.list.at[0].limit, 0.025, 1e-17);
    assert_int_equal(dc_gates_add(test_pool(), &gates, DC_GATE_DETERMINISTIC,
                                  "mem:0x10/8:w,cpu/a=1,b=2/, cs", &error),
                     0);
    assert_int_equal(gates.list.len, 4);
    assert_string_equal(gates.list.at[2].events, "cpu/a=1,b=2/");
}

static void determinism_needs_enough_equal_runs_above_zero(void **state)
{
    (void)state;
    assert_outcome(whole(TEN("7"), "deterministic e"), "passed", "7 in all 10 runs");
    assert_outcome(whole(TEN("1000000") " 1000001", "deterministic e"), "failed", "to 1,000,001");
    assert_outcome(whole("7 7 7", "deterministic e"), "undecided", "3, and it needs 10");
    assert_outcome(whole("7 7 7", "deterministic e; min-runs 3"), "passed", "all 3 runs");
    assert_outcome(whole("7 7", "deterministic e; min-runs 1"), "undecided", "it needs 3");
    assert_outcome(whole("7 8", "deterministic e"), "failed", "2 different counts");
    assert_outcome(whole(TEN("0"), "deterministic e"), "undecided", "zero in every run");
    assert_outcome(whole(TEN("7") " -", "deterministic e"), "undecided", "no value in 1 of 11");
    assert_outcome(rotated(TEN("7"), "deterministic e"), "undecided", "only multiplexed");
}

static void cv_is_judged_on_two_runs_or_more(void **state)
{
    (void)state;
    assert_outcome(whole(NOISY, "max-cv 3%"), "passed", "cv 2.7% over 5 runs");
    assert_outcome(whole(NOISY, "max-cv 2.7%"), "failed", "cv 2.739%");
    assert_outcome(whole("-100 -104 -98", "max-cv 1%"), "failed", "cv 3.0%");
    assert_outcome(whole("-1 1", "max-cv 1%"), "undecided", "no cv");
    assert_outcome(whole("100", "max-cv 1%"), "undecided", "too few runs");
    assert_outcome(whole(NOISY, "max-cv 3%; min-runs 6"), "undecided", "it needs 6");
}

static void a_wrong_name_is_never_a_pass(void **state)
{
    (void)state;
    assert_outcome(whole(NOISY, "max-cv ee=9%"), "undecided", "did you mean 'e'?");
    assert_outcome(whole(NOISY, "max-cv x*y=9%"), "undecided", "no such event");
    assert_outcome(whole(NOISY, "max-cv e:u=9%"), "undecided", "at that privilege");
    assert_outcome(whole(NOISY, "max-cv 9%; max-cv typo=9%"), "undecided", "e passed");
    assert_outcome(whole(NOISY, "max-cv 1%; max-cv typo=9%"), "failed", "typo undecided");
    assert_outcome(evaluate(made_up_dataset(), NULL, "max-cv 1%"), "undecided", "no rows");
}

static struct dc_dataset *mixed_rows(void)
{
    struct dc_dataset *dataset = one(DC_MUX_OFF, NOISY);
    add_series(dataset, "e:u", DC_MUX_OFF, "0 0 0");
    add_series(dataset, "cycles", DC_MUX_OFF, "")->status = DC_STATUS_NOT_SUPPORTED;
    return dataset;
}

static void only_a_wide_limit_may_skip_a_row(void **state)
{
    (void)state;
    assert_outcome(evaluate(mixed_rows(), NULL, "max-cv 9%"), "passed", "gate-skipped: cycles:");
    assert_outcome(evaluate(mixed_rows(), NULL, "max-cv e*=9%"), "passed", "gate-skipped: e:u:");
    assert_outcome(evaluate(mixed_rows(), NULL, "max-cv *e*=9%"), "undecided", "cycles undecided");
    assert_outcome(evaluate(mixed_rows(), NULL, "max-cv e=9%"), "undecided", "e:u undecided: zero");
    assert_outcome(evaluate(mixed_rows(), NULL, "max-cv e:uk=9%"), "passed", "e passed");
    assert_outcome(evaluate(mixed_rows(), NULL, "max-cv 9%; max-cv e:uk=9%"), "undecided",
                   "every event undecided");
}

static void what_a_gate_did_not_see_is_noted(void **state)
{
    (void)state;
    struct dc_dataset *dataset = one(DC_MUX_OFF, NOISY);
    add_series(dataset, "e", DC_MUX_KERNEL, NOISY);
    add_series(dataset, "cycles", DC_MUX_KERNEL, NOISY);
    assert_outcome(evaluate(dataset, NULL, "max-cv 9%"), "passed", "gate-scope: cycles:");
    assert_outcome(evaluate(mixed_rows(), NULL, "max-cv e=9%"), "undecided", ":uk for all");
}

static void no_limit_skips_a_doubtful_row(void **state)
{
    (void)state;
    const char *const reasons[] = {"only a partial sum", "hides its runs", "only an estimate",
                                   "not counted in any run"};
    for (size_t i = 0; i < DC_LENGTH(reasons); i++) {
        struct dc_dataset *dataset = one(DC_MUX_OFF, NOISY);
        struct dc_series *series = add_series(dataset, "doubtful", DC_MUX_OFF, "7 7 7");
        series->readings.at->flags = i == 0 ? DC_READING_PARTIAL : 0;
        series->method.is_summary = i == 1;
        series->readings.at->running -= i == 2;
        series->readings.len = i == 3 ? 0 : 3;
        assert_outcome(evaluate(dataset, NULL, "max-cv 9%"), "undecided", reasons[i]);
    }
}

static void the_narrowest_limit_on_a_row_counts(void **state)
{
    (void)state;
    assert_outcome(whole(NOISY, "max-cv e=9%; max-cv 1%"), "passed", "narrower limits");
    assert_outcome(whole(NOISY, "max-cv e=1%; max-cv 9%"), "failed", "e failed");
    assert_outcome(whole(NOISY, "max-cv e=9%; max-cv e*=1%"), "passed", "e passed");
    assert_outcome(whole(NOISY, "max-cv *e=1%; max-cv e*=9%"), "failed", "e passed");
    assert_outcome(whole(NOISY, "max-cv 1%; max-cv 9%"), "passed", "e passed");
    assert_outcome(rotated("120/100", "max-error e=50%; max-worst-error 1%"), "failed", "worst");
}

static void errors_are_judged_against_a_twin(void **state)
{
    (void)state;
    const char *values = "110/100 98/100 100/100";
    assert_outcome(rotated(values, "max-error 4%"), "passed", "mean error 4.0% over 3 runs");
    assert_outcome(rotated(values, "max-error 3.9%"), "failed", "mean error 4.00%");
    assert_outcome(rotated(values, "max-worst-error 10%"), "passed", "worst error 10.0%");
    assert_outcome(rotated(values, "max-worst-error 9%"), "failed", "worst error 10.0%");
    assert_outcome(rotated("0/100 0/100", "max-error 50%"), "failed", "mean error 100%");
}

static void an_error_gate_needs_an_error(void **state)
{
    (void)state;
    const char *const gates[] = {"max-error 50%", "max-worst-error 50%", "max-bias 50%"};
    for (size_t i = 0; i < DC_LENGTH(gates); i++) {
        assert_outcome(rotated("100/100 100/100 -", gates[i]), "failed", "no turn in 1 of 3 runs");
        assert_outcome(rotated("- -", gates[i]), "failed", "no turn in 2 of 2 runs");
        assert_outcome(rotated("100 100", gates[i]), "undecided", "no error is known");
        assert_outcome(rotated("0/0 0/0", gates[i]), "undecided", "zero in every run");
        assert_outcome(whole(NOISY, gates[i]), "undecided", "nothing was multiplexed");
        assert_outcome(with_separate_truth("100", "100 100", gates[i]), "undecided",
                       "too few runs behind the truth");
        struct dc_dataset *dataset = one(DC_MUX_KERNEL, "100/100 100/100");
        dc_each (reading, &dataset->series.at[0]->readings)
            reading->running = reading->enabled;
        assert_outcome(evaluate(dataset, NULL, gates[i]), "undecided", "not multiplexed");
    }
}

static void noise_is_neither_passed_nor_blamed_on_multiplexing(void **state)
{
    (void)state;
    /* The truth's runs are off their mean by 2% on average, and by 4% at worst. */
    assert_outcome(with_separate_truth(NOISY, "100 100", "max-error 1%"), "undecided",
                   "below the noise floor of 2.0%");
    assert_outcome(with_separate_truth(NOISY, "101 99", "max-error 3%"), "passed", "1.0%");
    assert_outcome(with_separate_truth(NOISY, "104 99", "max-worst-error 3%"), "undecided",
                   "noise floor of 4.0%");
    assert_outcome(with_separate_truth(NOISY, "150 99", "max-worst-error 3%"), "failed", "50.0%");
}

static void bias_is_judged_by_its_whole_interval(void **state)
{
    (void)state;
    const char *values = "104/100 98/100 103/100 99/100 101/100";
    assert_outcome(rotated(values, "max-bias 5%"), "passed", "interval -2.2% to +4.2%");
    struct dc_gate_report report = rotated(values, "max-bias 2%");
    assert_outcome(report, "undecided", "about 28 runs would decide");
    assert_near(report.results.at->low, -0.0216563448, 1e-9);
    assert_outcome(rotated(values, "max-bias 1%"), "undecided", "a million runs");
    assert_outcome(rotated("90/100 91/100 89/100", "max-bias 5%"), "failed", "bias -10.0%");
    assert_outcome(rotated("100/100", "max-bias 5%"), "undecided", "too few runs");
    assert_outcome(with_separate_truth(NOISY, "99 105 103 96", "max-bias 2%"), "undecided",
                   "about 61 runs on each side");
}

static void running_time_counts_a_missed_turn_as_none(void **state)
{
    (void)state;
    assert_outcome(rotated("1 1", "min-running 50%"), "passed", "50.0% over 2 runs");
    assert_outcome(rotated("1 -", "min-running 50%"), "failed", "25.0% over 2 runs");
    assert_outcome(rotated("- -", "min-running 1%"), "failed", "0% over 2 runs");
    assert_outcome(whole("1 1", "min-running 50%"), "undecided", "nothing was multiplexed");
}

static void a_change_is_judged_by_its_whole_interval(void **state)
{
    (void)state;
    const char *higher = "111 108 115 109 112 117";
    assert_outcome(changed(NOISY, higher, "max-change 5%"), "failed", "+7.6% to +16.5%");
    assert_outcome(changed(higher, NOISY, "max-change 5%"), "failed", "change -10.7%");
    assert_outcome(changed(NOISY, higher, "max-change 20%"), "passed", "from 100 to 112");
    assert_outcome(changed(NOISY, "99 105 103 96", "max-change 2%"), "undecided",
                   "about 61 runs on each side");
    assert_outcome(changed("100 100 100", "110 110 110", "max-change 10%"), "passed", "exactly");
    assert_outcome(changed(TEN("9007199254740992"), TEN("9007199254740993"), "max-change 0%"),
                   "failed", "to 9,007,199,254,740,993");
    assert_outcome(changed("7 7 7", "7 7 7", "max-change 0%"), "passed", "change 0% exactly");
}

static void a_change_needs_both_sides(void **state)
{
    (void)state;
    assert_outcome(changed("100", NOISY, "max-change 50%"), "undecided", "runs in the baseline");
    assert_outcome(changed("7 7", "7 7", "max-change 50%"), "undecided", "it needs 3");
    assert_outcome(changed("0 0 0", "0 0 0", "max-change 50%"), "undecided", "both sides");
    assert_outcome(changed("7 7 7", "0 0 0", "max-change 50%"), "failed", "-100%");
    assert_outcome(changed("0 0 0", "7 7 7", "max-change 50%"), "failed", "from 0 to 7");
    assert_outcome(changed("0 0 3 0", "50 52 51", "max-change 50%"), "failed", "from 0.75 to 51");
    assert_outcome(changed("0 0 3 0", "0 2 0", "max-change 50%"), "undecided", "too much noise");

    struct dc_dataset *user = made_up_dataset();
    add_series(user, "e:u", DC_MUX_OFF, NOISY);
    assert_outcome(evaluate(one(DC_MUX_OFF, NOISY), user, "max-change 50%"), "undecided",
                   "(only in the baseline; not in the baseline)");
    assert_outcome(evaluate(one(DC_MUX_OFF, NOISY), mixed_rows(), "max-change e=50%"), "undecided",
                   "e:u undecided: only in the baseline");
}

/* With NULL the finding is about every row. */
static struct dc_dataset *with_finding(struct dc_dataset *dataset, enum dc_code code,
                                       const struct dc_series *series)
{
    struct dc_finding *finding =
        dc_finding_add(dataset->pool, &dataset->findings, code, "So.", NULL);
    if (series)
        dc_finding_cover(dataset->pool, finding, &series->key);
    return dataset;
}

static struct dc_dataset *invalid_at(struct dc_dataset *dataset, size_t row)
{
    return with_finding(dataset, DC_CODE_COUNTERS_LOST, dataset->series.at[row]);
}

static void no_gate_passes_on_an_invalid_row(void **state)
{
    (void)state;
    const char *const gates[] = {"deterministic e",    "max-cv 9%",       "max-change 9%",
                                 "max-increase 9%",    "max-decrease 9%", "max-error 9%",
                                 "max-worst-error 9%", "max-bias 9%",     "min-running 9%"};
    for (size_t i = 0; i < DC_LENGTH(gates); i++) {
        struct dc_dataset *dataset =
            one(i < DC_GATE_ERROR ? DC_MUX_OFF : DC_MUX_KERNEL, TEN("7/7"));
        struct dc_dataset *baseline = one(DC_MUX_OFF, TEN("7"));
        with_finding(dataset, DC_CODE_WORKLOAD_FAILED, NULL);
        assert_outcome(evaluate(dataset, baseline, gates[i]), "passed", "workload-failed");
        assert_outcome(evaluate(invalid_at(dataset, 0), baseline, gates[i]), "undecided",
                       "(counters-lost)");
    }
    assert_int_equal(evaluate(invalid_at(one(DC_MUX_OFF, NOISY), 0), NULL, "max-cv 1%").outcome,
                     DC_FAILED);
}

static void an_invalid_row_is_not_skipped_and_spoils_no_other(void **state)
{
    (void)state;
    struct dc_gate_report report = evaluate(invalid_at(mixed_rows(), 1), NULL, "max-cv 9%");
    assert_int_equal(report.results.at[0].outcome, DC_PASSED);
    assert_int_equal(report.results.at[1].outcome, DC_UNDECIDED);
    assert_int_equal(report.results.at[2].outcome, DC_SKIPPED);
    report = evaluate(with_finding(mixed_rows(), DC_CODE_IMPLAUSIBLE, NULL), NULL, "max-cv 9%");
    assert_int_equal(report.counts[DC_UNDECIDED], 3);
}

static void an_invalid_baseline_truth_or_operand_is_as_bad(void **state)
{
    (void)state;
    assert_outcome(
        evaluate(one(DC_MUX_OFF, NOISY), invalid_at(one(DC_MUX_OFF, NOISY), 0), "max-change 50%"),
        "undecided", "counters-lost: baseline: ");

    struct dc_dataset *dataset = one(DC_MUX_OFF, NOISY);
    add_series(dataset, "e", DC_MUX_KERNEL, "101 99");
    assert_int_equal(evaluate(dataset, NULL, "max-error 3%").outcome, DC_PASSED);
    assert_int_equal(evaluate(invalid_at(dataset, 0), NULL, "max-error 3%").outcome, DC_UNDECIDED);

    dataset = one(DC_MUX_OFF, NOISY);
    add_series(dataset, "f", DC_MUX_OFF, "1 1 1 1 1");
    dc_append(dataset->pool, &dataset->derive, "x = e - f");
    dc_append(dataset->pool, &dataset->derive, "y = x / e");
    assert_int_equal(evaluate(dataset, NULL, "max-cv y=9%").outcome, DC_PASSED);
    assert_int_equal(evaluate(invalid_at(dataset, 1), NULL, "max-cv y=9%").outcome, DC_UNDECIDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_limits_are_refused),
        cmocka_unit_test(events_may_hold_commas_and_equals_signs),
        cmocka_unit_test(determinism_needs_enough_equal_runs_above_zero),
        cmocka_unit_test(cv_is_judged_on_two_runs_or_more),
        cmocka_unit_test(a_wrong_name_is_never_a_pass),
        cmocka_unit_test(only_a_wide_limit_may_skip_a_row),
        cmocka_unit_test(what_a_gate_did_not_see_is_noted),
        cmocka_unit_test(no_limit_skips_a_doubtful_row),
        cmocka_unit_test(the_narrowest_limit_on_a_row_counts),
        cmocka_unit_test(errors_are_judged_against_a_twin),
        cmocka_unit_test(an_error_gate_needs_an_error),
        cmocka_unit_test(noise_is_neither_passed_nor_blamed_on_multiplexing),
        cmocka_unit_test(bias_is_judged_by_its_whole_interval),
        cmocka_unit_test(running_time_counts_a_missed_turn_as_none),
        cmocka_unit_test(a_change_is_judged_by_its_whole_interval),
        cmocka_unit_test(a_change_needs_both_sides),
        cmocka_unit_test(no_gate_passes_on_an_invalid_row),
        cmocka_unit_test(an_invalid_row_is_not_skipped_and_spoils_no_other),
        cmocka_unit_test(an_invalid_baseline_truth_or_operand_is_as_bad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
