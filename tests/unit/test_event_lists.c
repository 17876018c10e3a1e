#include "backend/backend.h"
#include "base/random.h"
#include "support/events.h"
#include "support/machines.h"
#include "support/support.h"

static void groups_are_numbered_and_pass_on_their_modifiers(void **state)
{
    (void)state;
    dc_events events = parse_events("xeon", "cs, {cycles, cpu/event=1,umask=2/k}:uD ,{faults}");
    assert_int_equal(events.len, 4);
    const int groups[] = {-1, 0, 0, 1};
    for (size_t i = 0; i < events.len; i++)
        assert_int_equal(events.at[i].group, groups[i]);
    assert_false(events.at[0].has_privilege || events.at[3].has_privilege);
    assert_int_equal(events.at[1].privilege, DC_USER);
    assert_true(events.at[2].has_privilege && events.at[2].privilege == DC_ALL);
    assert_true(events.at[1].encodings.at[0].attr.pinned);
    assert_false(events.at[2].encodings.at[0].attr.pinned);
}

static void a_second_list_goes_on_numbering(void **state)
{
    (void)state;
    dc_events events = parse_events("vm", "{cs,faults}");
    struct dc_error error;
    struct dc_catalog *catalog =
        dc_catalog_open(test_pool(), made_up_machine("vm"), dc_backend_providers(test_pool()));
    assert_int_equal(dc_events_parse(catalog, "{cs}", &events, &error), 0);
    assert_int_equal(events.at[2].group, 1);
    dc_catalog_close(catalog);
}

static void fallbacks_follow_their_first_choice(void **state)
{
    (void)state;
    dc_events events = parse_events("vm", "some_other_counter | instructions:u|step::loads,cs");
    assert_int_equal(events.len, 4);
    assert_int_equal(events.at[0].status, DC_STATUS_NOT_SUPPORTED);
    assert_true(events.at[1].is_fallback && events.at[2].is_fallback);
    assert_false(events.at[0].is_fallback || events.at[3].is_fallback);
    assert_contains(refusal_of("vm", "cs|some_other_counter"), "unknown event");
}

static void globs_expand_and_carry_modifiers(void **state)
{
    (void)state;
    assert_string_equal(names_of("xeon", "syscalls:*"),
                        "syscalls:sys_enter_openat syscalls:sys_enter_read");
    assert_string_equal(names_of("xeon", "M??OR-faults"), "minor-faults major-faults");
    assert_string_equal(names_of("xeon", "msr/*,power/*/"), "msr/tsc/ power/energy-pkg/");
    struct dc_event event = parse_event("xeon", "sched:*:k");
    assert_string_equal(event.name, "sched:sched_switch");
    assert_true(event.from_glob && event.has_privilege && event.privilege == DC_KERNEL);
    assert_contains(refusal_of("xeon", "qqq*"), "no event matches");
    assert_contains(refusal_of("xeon", "sched:*:S"), "not supported");
}

static void a_wide_glob_takes_only_what_a_task_can_count(void **state)
{
    (void)state;
    const char *xeon = names_of("xeon", "*"), *vm = names_of("vm", "*:u");
    assert_contains(xeon, "cycles instructions");
    assert_contains(xeon, "sched:sched_switch");
    assert_contains(xeon, "msr/tsc/");
    const char *absent[] = {"step::", "valgrind::", "uncore", "power/", "ftrace:", "enable"};
    for (size_t i = 0; i < DC_LENGTH(absent); i++)
        assert_lacks(xeon, absent[i]);
    assert_lacks(vm, "cycles");
    assert_contains(vm, "*:*");
    assert_string_equal(names_of("xeon", "*cas_count_r*"), "uncore_imc/cas_count_read/");
    assert_string_equal(names_of("vm", "step::*s:u"), "step::instructions step::branches "
                                                      "step::cond-branches step::loads "
                                                      "step::stores");
}

static void bad_syntax_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "an empty name"},          {"cs,", "an empty name"},
        {"cs,,cs", "an empty name"},    {"{}", "an empty name"},
        {"cs|", "an empty name"},       {"{cs,faults", "no closing '}'"},
        {"cs}", "a stray '}'"},         {"{cs,{cs}}", "a misplaced '{'"},
        {"{cs}faults", "after '}'"},    {"{cs}:x", "unknown modifier 'x'"},
        {"{cs}|{cs}", "a stray '|'"},   {"cs|sched:*", "a glob beside '|'"},
        {"cs faults", "unknown event"}, {"cycles:u=0:k=0", "neither user nor kernel"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_contains(refusal_of("xeon", cases[i][0]), cases[i][1]);
}

static void any_text_gives_events_or_an_error(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "cs", "cpu", "mem:", "sched", "step::", "event", "name=", "0x1", "u", ":", "/",
        "/",  ",",   "=",    "{",     "}",      "|",     "'",     "[",   ".", " "};
    const struct dc_machine *machine = made_up_machine("xeon");
    struct dc_random random = dc_random_seed(1, 0);
    for (int round = 0; round < 60; round++) {
        struct dc_pool *pool = dc_pool_new();
        dc_strings parts = {0};
        for (size_t n = 1 + dc_random_below(&random, 6); n; n--)
            dc_append(pool, &parts, pieces[dc_random_below(&random, DC_LENGTH(pieces))]);
        dc_events events = {0};
        struct dc_error error = {0};
        struct dc_catalog *catalog = dc_catalog_open(pool, machine, dc_backend_providers(pool));
        if (dc_events_parse(catalog, dc_join(pool, &parts, ""), &events, &error) < 0)
            assert_true(error.fault == DC_USAGE && *error.cause && *error.remedy);
        else
            assert_true(events.len > 0);
        dc_catalog_close(catalog);
        dc_pool_free(pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_are_numbered_and_pass_on_their_modifiers),
        cmocka_unit_test(a_second_list_goes_on_numbering),
        cmocka_unit_test(fallbacks_follow_their_first_choice),
        cmocka_unit_test(globs_expand_and_carry_modifiers),
        cmocka_unit_test(a_wide_glob_takes_only_what_a_task_can_count),
        cmocka_unit_test(bad_syntax_is_named),
        cmocka_unit_test(any_text_gives_events_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
