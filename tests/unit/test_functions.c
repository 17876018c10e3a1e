/* Counts by function: names, figures over runs, pairing two builds, and the run's line. */
#include <math.h>
#include <string.h>

#include "analysis/profile/functions.h"
#include "base/demangle.h"
#include "record/line.h"
#include "support/support.h"
#include "table/shorten.h"

#define COUNTS(...)                                                                                \
    ((dc_function_counts){(struct dc_function_count[]){__VA_ARGS__},                               \
                          DC_LENGTH(((struct dc_function_count[]){__VA_ARGS__})), 0})

static void add_run(struct dc_function_profile *profile, dc_function_counts counts)
{
    static struct dc_map names;
    dc_function_profile_add(test_pool(), &names, profile, &counts);
}

static void symbols_lose_what_changes_from_build_to_build(void **state)
{
    (void)state;
    static const struct dc_pair cases[] = {
        {"main", "main"},
        {"f", "f"},
        {"deflate.constprop.0.isra.0", "deflate"},
        {"deflate.part.0.cold", "deflate"},
        {"deflate.llvm.1234567890", "deflate"},
        {"main._omp_fn.0", "main._omp_fn"},
        {"runtime.mallocgc", "runtime.mallocgc"},
        {"main.part", "main.part"},
        {".cold", ".cold"},
        {"_ZN1a1fEi.isra.0", "a::f(int)"},
        {"_Zor1AS_", "operator|(A, A)"},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write"},
        {"_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_string_equal(dc_source_function(test_pool(), cases[i].name), cases[i].value);
}

static void long_names_lose_their_brackets_first(void **state)
{
    (void)state;
    const char *name = "std::vector<std::pair<int, long>>::push_back(std::pair<int, long> const&)";
    assert_string_equal(dc_shorten(test_pool(), name, 80), name);
    assert_string_equal(dc_shorten(test_pool(), name, 65),
                        "std::vector<std::pair<...>>::push_back(std::pair<...> const&)");
    assert_string_equal(dc_shorten(test_pool(), name, 40), "std::vector<...>::push_back(...)");
    assert_string_equal(dc_shorten(test_pool(), name, 24), "std::ve...push_back(...)");
    assert_string_equal(dc_shorten(test_pool(), "a::operator<<(some_long_type)", 20),
                        "a::operator<<(...)");
}

static void a_function_counts_zero_in_a_run_without_it(void **state)
{
    (void)state;
    struct dc_function_profile profile = {0};
    add_run(&profile, COUNTS({"steady", "a", 90}, {"steady.cold", "a", 10}, {NULL, "b", 1}));
    add_run(&profile, COUNTS({"steady", "a", 100}, {"rare", "a", 30}, {NULL, "b", 2}));
    add_run(&profile, COUNTS({"steady", "a", 100}, {NULL, "b", 3}, {"never", "a", 0}));
    dc_function_list list = dc_functions_by_size(test_pool(), &profile);
    assert_int_equal(list.len, 3);
    assert_true(list.at[0].mean == 100 && list.at[0].min == 100 && list.at[0].stddev == 0);
    assert_true(list.at[1].mean == 10 && list.at[1].min == 0 && list.at[1].max == 30);
    assert_near(list.at[1].stddev, sqrt(300), 1e-9);
    assert_string_equal(list.at[2].function.name, DC_NO_SYMBOL);
    assert_near(list.at[2].stddev, 1, 1e-9);

    list = dc_functions_by_spread(test_pool(), &profile);
    assert_int_equal(list.len, 2);
    assert_string_equal(list.at[0].function.name, "rare");
}

static void two_builds_pair_under_other_file_names(void **state)
{
    (void)state;
    struct dc_function_profile from = {0}, to = {0};
    add_run(&from, COUNTS({"main", "old", 10}, {"work.isra.0", "old", 500}, {"gone", "old", 7},
                          {NULL, "libfoo.so.1.2", 1000}, {NULL, "libbar.so.4", 2000},
                          {"main", "sh", 3}, {NULL, "[anon]", 5}));
    add_run(&to,
            COUNTS({NULL, "libbar.so.5", 2000}, {NULL, "libfoo.so.1.3", 980}, {"main", "sh", 3},
                   {"main", "new", 10}, {"work.constprop.1", "new", 530}, {NULL, "[vdso]", 4}));
    const struct dc_function_change wanted[] = {
        {{"work", "new"}, .difference = 30},
        {{DC_NO_SYMBOL, "libfoo.so.1.3"}, .difference = -20},
        {{"gone", "new"}, .difference = -7},
        {{DC_NO_SYMBOL, "[anon]"}, .difference = -5},
        {{DC_NO_SYMBOL, "[vdso]"}, .difference = 4}};
    dc_function_changes changes = dc_compare_functions(test_pool(), &from, &to);
    assert_int_equal(changes.len, DC_LENGTH(wanted));
    for (size_t i = 0; i < changes.len; i++) {
        assert_string_equal(changes.at[i].function.name, wanted[i].function.name);
        assert_string_equal(changes.at[i].function.object, wanted[i].function.object);
        assert_true(changes.at[i].difference == wanted[i].difference);
    }
}

static void a_line_has_each_name_once_and_keeps_its_bytes(void **state)
{
    (void)state;
    const char *odd = "a\"\n\xff";
    struct dc_count five = {5, 1, 1};
    struct dc_entry entries[] = {
        {{&five, 1, 1},
         .functions = COUNTS({"shared", odd, 2}, {NULL, odd, 1}, {"shared", odd, 2})},
        {{&five, 1, 1}, .functions = COUNTS({"shared", odd, 5})},
    };
    const char *line = dc_line_write(test_pool(), &(struct dc_run){.entries = {entries, 2, 2}});
    assert_null(strstr(strstr(line, "shared") + 1, "shared"));
    struct dc_run run = {0};
    struct dc_error error;
    for (int again = 0; again < 2; again++) {
        assert_int_equal(dc_line_read(test_pool(), line, &run, &error), 0);
        const dc_function_counts *functions = &run.entries.at[0].functions;
        assert_int_equal(functions->len, 2);
        assert_string_equal(functions->at[0].object, odd);
        assert_int_equal(functions->at[0].count, 4);
        assert_null(functions->at[1].function);
        assert_true(dc_functions_add_up(&run.entries.at[1]));
    }
}

static void functions_of_another_shape_are_refused(void **state)
{
    (void)state;
    static const char *const damaged[] = {"[]",
                                          "{\"a\":1}",
                                          "{\"a\":{\"f\":5}}",
                                          "{\"a\":{\"f\":[]}}",
                                          "{\"a\":{\"f\":[5,0]}}",
                                          "{\"a\":{\"f\":[-5]}}",
                                          "{\"a\":{\"f\":[5.5]}}",
                                          "{\"a\":{\"f\":[5],\"f\":[5]}}"};
    const char *form = "{\"functions\":%s,\"pass\":0,\"round\":0,\"exit\":0,\"counts\":[[5,1,1]]}";
    struct dc_run run = {0};
    struct dc_error error;
    assert_int_equal(dc_line_read(test_pool(), dc_format(test_pool(), form, "{\"a\":{\"f\":[5]}}"),
                                  &run, &error),
                     0);
    for (size_t i = 0; i < DC_LENGTH(damaged); i++)
        assert_int_equal(
            dc_line_read(test_pool(), dc_format(test_pool(), form, damaged[i]), &run, &error), -1);
}

static void what_was_not_recorded_is_a_named_remainder(void **state)
{
    (void)state;
    static const struct {
        uint64_t recorded, lost;
        size_t functions;
    } cases[] = {{10, 0, 1}, {7, 3, 2}, {11, 10, 1}};
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        struct dc_entry entry = {.counts = {&(struct dc_count){10, 1, 1}, 1, 1}};
        dc_append(test_pool(), &entry.functions, {"f", "a", cases[i].recorded});
        dc_functions_add_remainder(test_pool(), &entry);
        assert_true(dc_functions_add_up(&entry));
        assert_int_equal(entry.functions.len, cases[i].functions);
        const struct dc_function_count *last = &entry.functions.at[entry.functions.len - 1];
        assert_int_equal(dc_same(last->function, DC_LOST_SAMPLES) ? last->count : 0, cases[i].lost);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_lose_what_changes_from_build_to_build),
        cmocka_unit_test(long_names_lose_their_brackets_first),
        cmocka_unit_test(a_function_counts_zero_in_a_run_without_it),
        cmocka_unit_test(two_builds_pair_under_other_file_names),
        cmocka_unit_test(a_line_has_each_name_once_and_keeps_its_bytes),
        cmocka_unit_test(functions_of_another_shape_are_refused),
        cmocka_unit_test(what_was_not_recorded_is_a_named_remainder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
