#include <string.h>

#include "support/support.h"
#include "table/cell.h"
#include "table/fit.h"
#include "table/wrap.h"

static const char *wrapped(const char *text, size_t width)
{
    dc_strings lines = dc_wrap(test_pool(), text, width);
    return dc_join(test_pool(), &lines, "|");
}

static void wrapping_keeps_numbers_whole(void **state)
{
    (void)state;
    assert_string_equal(wrapped("", 5), "");
    assert_string_equal(wrapped("ab cd ef", 5), "ab cd|ef");
    assert_string_equal(wrapped("abcdefgh", 5), "abcde|fgh");
    assert_string_equal(wrapped("日本語日", 5), "日本|語日");
    assert_string_equal(wrapped("-1,234,567.5 x", 5), "-1,234,567.5|x");
    assert_string_equal(wrapped("to 337 ms", 7), "to|337 ms");
    assert_string_equal(wrapped("1 (2), 3 (4)", 9), "1 (2),|3 (4)");
}

static void a_command_breaks_only_between_words(void **state)
{
    (void)state;
    dc_strings lines = dc_wrap_command(test_pool(), "sh -c 'a b c d e f' x\\ y", 10);
    assert_string_equal(dc_join(test_pool(), &lines, "|"), "sh -c \\|'a b c d e f' \\|x\\ y");
}

static void only_times_are_rounded(void **state)
{
    (void)state;
    assert_string_equal(dc_amount_text(test_pool(), 337123456, "ns"), "337 ms");
    assert_string_equal(dc_amount_text(test_pool(), -0.25, "msec"), "-250 us");
    assert_string_equal(dc_amount_text(test_pool(), 0, "ns"), "0 s");
    assert_string_equal(dc_amount_text(test_pool(), 337123456, NULL), "337,123,456");
    assert_string_equal(dc_amount_text(test_pool(), 337123456, "Joules"), "337,123,456");
}

static void text_wraps_then_optional_columns_go_then_the_table_splits(void **state)
{
    (void)state;
    static const struct dc_column columns[] = {
        {.name = "event"}, {.name = "a"}, {.name = "b"}, {.name = "why"}};
    struct dc_table *table = dc_table_new(test_pool(), columns, DC_LENGTH(columns));
    struct dc_cell *row = dc_table_add_row(table);
    row[0] = dc_text_cell("cycles");
    row[1] = row[2] = dc_number_cell(UINT64_MAX);
    row[3] = dc_text_cell("some words that take up forty characters");
    struct dc_table *view = dc_table_view(table, "event,a,b,~why", NULL);
    static const struct {
        size_t width, blocks, lines, left_out;
    } cases[] = {{104, 1, 2, 0}, {103, 1, 3, 0}, {62, 1, 2, 1}, {61, 2, 2, 1}};
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        struct dc_fitted fitted = dc_table_fit(test_pool(), view, cases[i].width);
        assert_int_equal(fitted.blocks.len, cases[i].blocks);
        assert_int_equal(fitted.left_out.len, cases[i].left_out);
        dc_each (block, &fitted.blocks) {
            assert_int_equal(block->lines.len, cases[i].lines);
            assert_string_equal(block->lines.at[1][0], "cycles");
            assert_string_equal(block->lines.at[1][1], "18,446,744,073,709,551,615");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrapping_keeps_numbers_whole),
        cmocka_unit_test(a_command_breaks_only_between_words),
        cmocka_unit_test(only_times_are_rounded),
        cmocka_unit_test(text_wraps_then_optional_columns_go_then_the_table_splits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
