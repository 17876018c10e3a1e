#include "base/number.h"
#include "support/support.h"
#include "table/cell.h"
#include "table/shape.h"

static struct dc_error error;

static dc_strings *list(const char *text)
{
    dc_strings *parts = dc_new(test_pool(), dc_strings, 1);
    if (*text)
        *parts = dc_split(test_pool(), text, ',');
    return parts;
}

/* Rows of "event,mux,places,n,mean,bias", between semicolons, where n is a swept parameter. */
static struct dc_table *table_of(const char *text)
{
    static const struct dc_column columns[] = {
        {.name = "event", .flags = DC_COLUMN_KEY},
        {.name = "mux", .flags = DC_COLUMN_KEY},
        {.name = "places", .flags = DC_COLUMN_KEY},
        {.name = "parameters", .flags = DC_COLUMN_KEY},
        {.name = "mean"},
        {.name = "error.bias"},
        {.name = "error.runs"},
    };
    struct dc_table *table = dc_table_new(test_pool(), columns, DC_LENGTH(columns));
    dc_strings lines = dc_split(test_pool(), text, ';');
    dc_each (line, &lines) {
        struct dc_cell *row = dc_table_add_row(table);
        dc_strings words = dc_split(test_pool(), *line, ',');
        for (size_t i = 0; i < words.len; i++) {
            long double number;
            row[i] = dc_parse_real(words.at[i], &number)
                         ? dc_number_cell(number)
                         : dc_text_cell(*words.at[i] ? words.at[i] : NULL);
        }
        dc_pairs *parameters = dc_new(test_pool(), dc_pairs, 1);
        if (*words.at[3])
            dc_append(test_pool(), parameters, {"n", words.at[3]});
        row[3] = (struct dc_cell){.kind = DC_CELL_PAIRS, .pairs = parameters};
    }
    return table;
}

static const char *flat(const struct dc_table *table)
{
    if (!table)
        return error.cause;
    dc_strings lines = {0};
    for (size_t line = 0; line <= table->rows.len; line++) {
        dc_strings cells = {0};
        for (size_t i = 0; i < table->columns.len; i++)
            dc_append(test_pool(), &cells,
                      line ? dc_cell_text(test_pool(), &table->rows.at[line - 1][i], DC_STYLE_PLAIN)
                           : table->columns.at[i].name);
        dc_append(test_pool(), &lines, dc_join(test_pool(), &cells, " "));
    }
    return dc_join(test_pool(), &lines, "; ");
}

static struct dc_table *selected(const char *rows, const char *names)
{
    return dc_table_select(dc_table_spread(table_of(rows)), list(names), &error);
}

static const char *sorted_events(const char *rows, const char *keys)
{
    return flat(dc_table_sort(dc_table_view(table_of(rows), "event", NULL), list(keys), &error));
}

static struct dc_table *pivoted(const char *rows, const char *across, const char *values,
                                struct dc_findings *findings)
{
    return dc_table_pivot(dc_table_spread(table_of(rows)), list(across), list(values), findings,
                          &error);
}

static void a_view_takes_columns_that_say_something(void **state)
{
    (void)state;
    struct dc_table *table = table_of("a,off,,,1; b,off,,,2; c,kernel,4,,3");
    const char *columns = "event,?mux,+places,+parameters";
    assert_string_equal(flat(dc_table_view(table, columns, (bool[]){true, true, false})),
                        "event; a; b");
    assert_string_equal(flat(dc_table_view(table, columns, NULL)),
                        "event mux places; a off -; b off -; c kernel 4");
}

static void columns_go_by_whole_name_or_by_part(void **state)
{
    (void)state;
    const char *rows = "a,off,,8,1,2,3";
    assert_string_equal(flat(selected(rows, "bias,n,event,event")), "error.bias n event; 2 8 a");
    assert_string_equal(flat(selected(rows, "error,parameters.n")),
                        "error.bias error.runs parameters.n; 2 3 8");
    assert_null(selected(rows, "bais"));
    assert_string_equal(error.remedy, "Did you mean 'error.bias'?");
    assert_null(selected(rows, "nothing-alike"));
    assert_contains(error.remedy, "parameters.n, mean and error");
}

static void sorting_is_stable_with_missing_values_last(void **state)
{
    (void)state;
    const char *rows = "a,off,,,; b,off,,,10; c,kernel,,,9; d,off,,,10";
    assert_string_equal(sorted_events(rows, "mean"), "event; c; b; d; a");
    assert_string_equal(sorted_events(rows, "-mean"), "event; b; d; c; a");
    assert_string_equal(sorted_events(rows, "-mux,mean,-event"), "event; d; b; a; c");
}

static void numbers_and_times_in_text_sort_by_value(void **state)
{
    (void)state;
    assert_string_equal(sorted_events("a,,,10; b,,,9; c,,,-3; d,,,0.25; e,,,1e3", "n"),
                        "event; c; d; b; a; e");
    assert_string_equal(sorted_events("a,,,1ms; b,,,400us; c,,,CPU10; d,,,CPU2", "n"),
                        "event; b; a; d; c");
}

static void a_pivot_lines_modes_up_and_tells_what_it_hid(void **state)
{
    (void)state;
    struct dc_findings findings = {0};
    struct dc_table *table =
        pivoted("a,off,,8,1; b,off,,8,2; a,kernel,4,8,3", "mux", "", &findings);
    assert_string_equal(flat(table), "event mean[off] mean[kernel]; a 1 3; b 2 -");
    assert_string_equal(table ? table->title : "", "mean by mux (n=8)");
    assert_string_equal(findings_text(&findings), "display: Under kernel: places=4.\n");
}

static void a_pivot_never_merges_rows(void **state)
{
    (void)state;
    struct dc_findings findings = {0};
    assert_string_equal(flat(pivoted("a,off,,1,5; a,off,,2,6; a,kernel,,1,7", "n", "", &findings)),
                        "event mux mean[1] mean[2]; a off 5 6; a kernel 7 -");
    assert_string_equal(flat(pivoted("a,kernel,4,,5; a,kernel,8,,6", "mux", "", &findings)),
                        "event places mean[kernel]; a 4 5; a 8 6");
    assert_string_equal(flat(pivoted("a,off,,,5; a,off,,,6", "mux", "", &findings)),
                        "event mean[off]; a 5; a 6");
    assert_string_equal(flat(pivoted("a,off,,1,5; a,off,,1.0,6", "parameters", "", &findings)),
                        "event mean[n=1] mean[n=1.0]; a 5 6");
    assert_int_equal(findings.len, 0);
}

static void a_pivot_takes_several_values_but_only_keys(void **state)
{
    (void)state;
    struct dc_findings findings = {0};
    assert_string_equal(flat(pivoted("a,off,,,5,6", "mux", "event,bias,mean", &findings)),
                        "event error.bias[off] mean[off]; a 6 5");
    assert_null(pivoted("a,off,,1,5", "mean", "", &findings));
    assert_contains(error.remedy, "event, mux, places, parameters and n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_takes_columns_that_say_something),
        cmocka_unit_test(columns_go_by_whole_name_or_by_part),
        cmocka_unit_test(sorting_is_stable_with_missing_values_last),
        cmocka_unit_test(numbers_and_times_in_text_sort_by_value),
        cmocka_unit_test(a_pivot_lines_modes_up_and_tells_what_it_hid),
        cmocka_unit_test(a_pivot_never_merges_rows),
        cmocka_unit_test(a_pivot_takes_several_values_but_only_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
