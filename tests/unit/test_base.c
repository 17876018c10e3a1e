#include "base/number.h"
#include "base/random.h"
#include "support/support.h"

static void counts_are_printed_whole(void **state)
{
    (void)state;
    struct dc_pool *pool = test_pool();
    assert_string_equal(dc_count_text(pool, 999), "999");
    assert_string_equal(dc_count_text(pool, -1234567), "-1,234,567");
    assert_string_equal(dc_count_text(pool, 1234.5), "1,234.5");
    assert_string_equal(dc_count_text(pool, UINT64_MAX), "18,446,744,073,709,551,615");
}

static void a_share_is_never_rounded_to_none_or_all(void **state)
{
    (void)state;
    struct dc_pool *pool = test_pool();
    assert_string_equal(dc_share_text(pool, 0, false), "0%");
    assert_string_equal(dc_share_text(pool, 1, false), "100%");
    assert_string_equal(dc_share_text(pool, 0.123, true), "+12.3%");
    assert_string_equal(dc_share_text(pool, 0.99996, false), "99.996%");
    assert_string_equal(dc_share_text(pool, -0.99996, true), "-99.996%");
    assert_string_equal(dc_share_text(pool, -0.99998, true), "-99.998%");
    assert_contains(dc_share_text(pool, 3e-8, false), "3");
}

static void a_time_needs_its_unit(void **state)
{
    (void)state;
    uint64_t ns;
    struct dc_error error;
    assert_int_equal(dc_parse_time("400us", 0, &ns, &error), 0);
    assert_int_equal(ns, 400000);
    assert_int_equal(dc_parse_time("1.5s", 0, &ns, &error), 0);
    assert_int_equal(ns, 1500000000);
    assert_int_equal(dc_parse_time("10", DC_MS, &ns, &error), 0);
    assert_int_equal(ns, 10000000);
    const char *const bad[] = {"10", "0s", "-1s", "ms", "1,5s", "1e30s", "nans", ""};
    for (size_t i = 0; i < DC_LENGTH(bad); i++)
        assert_int_equal(dc_parse_time(bad[i], 0, &ns, &error), -1);
}

static void a_count_must_fit(void **state)
{
    (void)state;
    uint64_t count;
    assert_true(dc_parse_count("18446744073709551615", &count));
    assert_true(count == UINT64_MAX);
    assert_false(dc_parse_count("18446744073709551616", &count));
    assert_false(dc_parse_count("-1", &count));
    assert_false(dc_parse_count("1x", &count));
    assert_false(dc_parse_count("", &count));
}

static void a_command_is_quoted_as_a_shell_needs_it(void **state)
{
    (void)state;
    const char *const argv[] = {"sh", "-c", "echo $HOME", "", NULL};
    assert_string_equal(dc_quote_command(test_pool(), argv), "sh -c 'echo $HOME' ''");
}

static void only_a_near_name_is_suggested(void **state)
{
    (void)state;
    struct dc_nearest near = {.word = "page-falts"}, far = {.word = "banana"};
    const char *const names[] = {"cycles", "page-faults", "major-faults"};
    for (size_t i = 0; i < DC_LENGTH(names); i++) {
        dc_nearest_offer(&near, names[i]);
        dc_nearest_offer(&far, names[i]);
    }
    assert_string_equal(near.best, "page-faults");
    assert_null(far.best);
}

/* The generator's published first outputs. Saved seeds depend on them. */
static void random_numbers_are_splitmix64(void **state)
{
    (void)state;
    struct dc_random random = {0};
    assert_true(dc_random_next(&random) == UINT64_C(0xe220a8397b1dcdaf));
    assert_true(dc_random_next(&random) == UINT64_C(0x6e789e6aa1b965f4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_printed_whole),
        cmocka_unit_test(a_share_is_never_rounded_to_none_or_all),
        cmocka_unit_test(a_time_needs_its_unit),
        cmocka_unit_test(a_count_must_fit),
        cmocka_unit_test(a_command_is_quoted_as_a_shell_needs_it),
        cmocka_unit_test(only_a_near_name_is_suggested),
        cmocka_unit_test(random_numbers_are_splitmix64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
