#include <math.h>

#include "base/random.h"
#include "study/explain/search.h"
#include "support/support.h"

enum {
    ASLR = 1U << DC_NO_ASLR,
    ENV = 1U << DC_FIXED_ENV,
    PIN = 1U << DC_PIN,
    SEEDS = 1U << DC_HASH_SEEDS,
    FIFO = 1U << DC_FIFO,
    EVERY = DC_CONTROL_SETS - 1,
    USUAL = DC_USUAL_CONTROLS,
    NEVER = DC_CONTROL_SETS, /* a cure that no set holds */
    TRIES = 200,
};

/* Something that changes a share of the runs, unless all the controls of its cure are on. */
struct noise {
    dc_control_set cure;
    unsigned percent;
};

struct script {
    struct noise noises[2][2];                                 /* for each event */
    long double (*count)(size_t run, dc_control_set controls); /* instead, for the first */
    dc_control_set breaks;
    double seconds, pinned_seconds;
    bool is_costly;
    struct dc_random random;
    size_t made, broken;
};

static int measure(void *context, dc_control_set controls, long double *counts, double *seconds,
                   const char **failure, struct dc_error *error)
{
    struct script *script = context;
    (void)error;
    *seconds = controls & PIN ? script->pinned_seconds : script->seconds;
    for (size_t event = 0; event < 2; event++) {
        counts[event] = 1000;
        for (const struct noise *noise = script->noises[event]; noise < script->noises[event] + 2;
             noise++)
            if (noise->cure & ~controls && dc_random_below(&script->random, 100) < noise->percent)
                counts[event] += 1 + dc_random_below(&script->random, 20);
    }
    if (script->count)
        counts[0] = script->count(script->made, controls);
    if (script->breaks && !(script->breaks & ~controls)) {
        *failure = "it failed";
        script->broken++;
    }
    script->made++;
    return 0;
}

static struct dc_search search_with(struct script *script, dc_control_set allowed, uint64_t seed)
{
    struct dc_error error;
    struct dc_search search = {.events = 2,
                               .allowed = allowed,
                               .runs = script->is_costly ? 10 : 30,
                               .is_costly = script->is_costly,
                               .seed = seed,
                               .patience = 35,
                               .measure = measure,
                               .context = script};
    script->random = dc_random_seed(seed, 1);
    script->made = 0;
    assert_int_equal(dc_search_run(test_pool(), &search, &error), 0);
    assert_true(script->made <= dc_search_limit(search.runs));
    return search;
}

static void assert_answer(const struct dc_search *search, size_t event,
                          enum dc_conclusion conclusion, dc_control_set controls)
{
    assert_string_equal(dc_conclusion_names[search->answers[event].conclusion],
                        dc_conclusion_names[conclusion]);
    assert_int_equal(search->answers[event].controls, controls);
}

/* In how many of TRIES searches the first event is explained by this set (NEVER: by any). */
static size_t times_explained(struct script *script, dc_control_set controls)
{
    size_t times = 0;
    for (uint64_t seed = 0; seed < TRIES; seed++) {
        struct dc_answer answer = search_with(script, USUAL, seed).answers[0];
        times += answer.conclusion == DC_FOUND_EXPLAINED &&
                 (controls == NEVER || answer.controls == controls);
    }
    return times;
}

static void odd_runs_are_those_off_the_commonest_value(void **state)
{
    (void)state;
    const int values[] = {5, 7, 7, 7, 9, 5}, odd[] = {0, 1, 1, 1, 2, 3};
    struct dc_history history = {0};
    for (size_t i = 0; i < DC_LENGTH(values); i++) {
        dc_history_add(test_pool(), &history, values[i]);
        assert_int_equal(history.odd, odd[i]);
    }
}

static void every_set_is_found_when_it_is_the_cure(void **state)
{
    (void)state;
    for (dc_control_set cure = 1; cure <= EVERY; cure++) {
        struct script script = {.noises = {{{cure, 80}}}};
        struct dc_search search = search_with(&script, EVERY, cure);
        assert_answer(&search, 0, DC_FOUND_EXPLAINED, cure);
        assert_true(search.answers[0].fresh >= 60);
        assert_true(search.answers[0].chance < 0.001);
        assert_int_equal(search.answers[0].doubtful, 0);
        assert_answer(&search, 1, DC_FOUND_DETERMINISTIC, 0);
    }
}

static void each_event_has_its_own_answer(void **state)
{
    (void)state;
    struct script script = {.noises = {{{ASLR, 80}, {SEEDS, 80}}, {{PIN, 50}}}};
    struct dc_search search = search_with(&script, USUAL, 1);
    assert_answer(&search, 0, DC_FOUND_EXPLAINED, ASLR | SEEDS);
    assert_answer(&search, 1, DC_FOUND_EXPLAINED, PIN);
}

static void only_allowed_controls_are_tried(void **state)
{
    (void)state;
    struct script script = {.noises = {{{PIN | FIFO, 80}}}};
    struct dc_search search = search_with(&script, USUAL, 1);
    assert_answer(&search, 0, DC_FOUND_UNEXPLAINED, USUAL);
    assert_true(search.answers[0].exhaustive);
    assert_false(search.answers[0].helps);
    assert_int_equal(search.conditions.len, 32);
    assert_true(script.made < 250);
}

static long double pin_makes_it_worse(size_t run, dc_control_set controls)
{
    return controls & PIN || !(controls & ASLR) ? run : 7;
}

static void a_control_may_do_harm(void **state)
{
    (void)state;
    struct script script = {.count = pin_makes_it_worse};
    struct dc_search search = search_with(&script, USUAL, 1);
    assert_answer(&search, 0, DC_FOUND_EXPLAINED, ASLR);
}

static void a_lucky_streak_explains_nothing(void **state)
{
    (void)state;
    struct script rare = {.noises = {{{NEVER, 5}}}};
    assert_int_equal(times_explained(&rare, NEVER), 0);
    /* Here no-aslr lasts its 90 runs once in a hundred, which the bound of 5% allows for. */
    struct script hidden = {.noises = {{{ASLR, 80}, {NEVER, 5}}}};
    assert_in_range(times_explained(&hidden, NEVER), 0, TRIES * 3 / 100);
}

static void a_rare_cause_is_still_found(void **state)
{
    (void)state;
    struct script script = {.noises = {{{ASLR, 5}}}};
    assert_in_range(times_explained(&script, ASLR), TRIES * 95 / 100, TRIES);
}

static void a_control_that_seldom_matters_is_kept_in_doubt(void **state)
{
    (void)state;
    struct script script = {.noises = {{{PIN, 80}, {ASLR, 3}}}};
    size_t doubted = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct dc_answer answer = search_with(&script, USUAL, seed).answers[0];
        assert_false(answer.doubtful & PIN);
        if (answer.conclusion == DC_FOUND_EXPLAINED && answer.doubtful) {
            assert_true(answer.fresh >= 150);
            doubted += answer.controls == (ASLR | PIN);
        }
    }
    assert_true(doubted >= 10);
}

static long double every_thirtieth(size_t run, dc_control_set controls)
{
    (void)controls;
    return run % 30 == 17 ? 101 : 100;
}

static long double only_once(size_t run, dc_control_set controls)
{
    (void)controls;
    return run == 17 ? 101 : 100;
}

static long double changes_for_good(size_t run, dc_control_set controls)
{
    (void)controls;
    return run < 20 ? 101 : 100;
}

static long double alternates(size_t run, dc_control_set controls)
{
    (void)controls;
    return 100 + run % 2;
}

static void what_follows_the_calendar_is_credited_to_no_control(void **state)
{
    (void)state;
    const struct script scripts[] = {{.count = every_thirtieth},
                                     {.count = only_once},
                                     {.count = changes_for_good},
                                     {.count = alternates}};
    for (size_t i = 0; i < DC_LENGTH(scripts); i++) {
        for (uint64_t seed = 0; seed < 20; seed++) {
            struct script script = scripts[i];
            struct dc_search search = search_with(&script, USUAL, seed);
            assert_in_range(search.answers[0].conclusion, DC_FOUND_UNCONFIRMED,
                            DC_FOUND_UNEXPLAINED);
            assert_true(search.conditions.at->events[0].odd);
        }
    }
}

static long double nearly_cured(size_t run, dc_control_set controls)
{
    return controls & ASLR ? every_thirtieth(run, controls) : run;
}

static void a_set_that_nearly_works_is_named(void **state)
{
    (void)state;
    struct script script = {.count = nearly_cured};
    struct dc_search search = search_with(&script, ASLR | PIN, 1);
    assert_answer(&search, 0, DC_FOUND_UNEXPLAINED, ASLR);
    assert_true(search.answers[0].helps);
}

static long double nothing(size_t run, dc_control_set controls)
{
    (void)run, (void)controls;
    return 0;
}

static long double no_reading(size_t run, dc_control_set controls)
{
    (void)run, (void)controls;
    return NAN;
}

static void zero_and_missing_counts_show_nothing(void **state)
{
    (void)state;
    struct script zero = {.count = nothing}, missing = {.count = no_reading};
    struct dc_search search = search_with(&zero, USUAL, 1);
    assert_answer(&search, 0, DC_FOUND_ZERO, 0);
    search = search_with(&missing, USUAL, 1);
    assert_answer(&search, 0, DC_FOUND_UNCOUNTED, 0);
}

static void a_set_that_breaks_the_workload_is_tried_once(void **state)
{
    (void)state;
    struct script script = {.noises = {{{NEVER, 80}}}, .breaks = ENV};
    struct dc_search search = search_with(&script, USUAL, 1);
    assert_int_equal(script.broken, 1);
    assert_answer(&search, 0, DC_FOUND_UNEXPLAINED, USUAL & ~ENV);
    assert_int_equal(dc_search_condition(&search, ENV)->events[0].values.len, 0);
}

static void slow_controls_end_the_search_in_time(void **state)
{
    (void)state;
    struct script script = {.noises = {{{NEVER, 3}}}, .seconds = 0.05, .pinned_seconds = 0.2};
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct dc_search search = search_with(&script, USUAL, seed);
        double seconds = 0;
        dc_each (condition, &search.conditions)
            seconds += (double)condition->attempts * (condition->controls & PIN ? 0.2 : 0.05);
        assert_true(seconds < 48);
    }
}

static void costly_runs_are_saved_but_not_those_that_confirm(void **state)
{
    (void)state;
    struct script script = {.noises = {{{SEEDS, 100}}}, .is_costly = true};
    size_t made = 0;
    for (uint64_t seed = 0; seed < TRIES; seed++) {
        struct dc_search search = search_with(&script, USUAL, seed);
        assert_answer(&search, 0, DC_FOUND_EXPLAINED, SEEDS);
        assert_true(search.answers[0].fresh >= 20 && search.answers[0].chance < 0.001);
        made += search.conditions.at[1].attempts;
    }
    assert_true(made < 3 * TRIES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_runs_are_those_off_the_commonest_value),
        cmocka_unit_test(every_set_is_found_when_it_is_the_cure),
        cmocka_unit_test(each_event_has_its_own_answer),
        cmocka_unit_test(only_allowed_controls_are_tried),
        cmocka_unit_test(a_control_may_do_harm),
        cmocka_unit_test(a_lucky_streak_explains_nothing),
        cmocka_unit_test(a_rare_cause_is_still_found),
        cmocka_unit_test(a_control_that_seldom_matters_is_kept_in_doubt),
        cmocka_unit_test(what_follows_the_calendar_is_credited_to_no_control),
        cmocka_unit_test(a_set_that_nearly_works_is_named),
        cmocka_unit_test(zero_and_missing_counts_show_nothing),
        cmocka_unit_test(a_set_that_breaks_the_workload_is_tried_once),
        cmocka_unit_test(slow_controls_end_the_search_in_time),
        cmocka_unit_test(costly_runs_are_saved_but_not_those_that_confirm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
