/* The report as people read it: the answer, folded rows, width, colour, filters and the grid. */
#include <string.h>

#include "support/support.h"

static int write_readings(void **state)
{
    (void)state;
    dc_strings lines = {0};
    dc_append(test_pool(), &lines, "workload,event,privilege,mux,run,raw,enabled,running\n");
    for (int run = 1; run <= 3; run++)
        dc_append(test_pool(), &lines,
                  dc_format(test_pool(),
                            "w,steady,all,off,%1$d,123456789012345,8,8\n"
                            "w,noisy,all,off,%1$d,10%1$d,8,8\n"
                            "w,context-switches,user,off,%1$d,0,8,8\n"
                            "w,steady,all,emulated,1%1$d,123456789012345,8,4\n"
                            "w,noisy,all,emulated,1%1$d,%2$d,8,%3$d\n"
                            "\x1b[5mv,steady,all,off,2%1$d,%1$d,8,8\n",
                            run, run == 1 ? 0 : 50, run == 1 ? 0 : 4));
    write_file("r.csv", dc_join(test_pool(), &lines, ""));
    return 0;
}

static size_t longest_line(const char *text)
{
    size_t longest = 0;
    for (; *text; text += *text == '\n') {
        size_t length = strcspn(text, "\r\n");
        longest = DC_MAX(longest, length);
        text += strcspn(text, "\n");
    }
    return longest;
}

static void the_answer_comes_first(void **state)
{
    (void)state;
    assert_string_equal(shell_ok("detcount report r.csv -e noisy --mux off | sed -n 1p").out,
                        "Varies: noisy by 0.98%\n");
    const char *answer = shell_ok("detcount report r.csv | sed '/^$/,$d'").out;
    assert_true(dc_starts_with(answer, "Repeats:     steady (1 of 2 rows)\n"));
    assert_contains(answer, " 100% (steady)");
}

static void values_that_round_alike_are_not_listed(void **state)
{
    (void)state;
    const char *out =
        shell_ok("detcount report r.csv --derive 'd = 1 + 1e-8 * noisy' --mux off").out;
    assert_contains(out, "3 values near 1\n");
}

static void rows_that_say_nothing_are_folded_unless_they_are_all(void **state)
{
    (void)state;
    const char *count = "| grep -c '^context-switches:u  '";
    assert_string_equal(shell("detcount report r.csv %s", count).out, "0\n");
    assert_string_equal(shell("detcount report r.csv -v %s", count).out, "1\n");
    assert_string_equal(shell("detcount report r.csv -e 'con*' %s", count).out, "1\n");
    assert_contains(shell_ok("detcount report r.csv").out, "context-switches:u");
    json_t *report = shell_json("detcount report r.csv --format json");
    find_row(report, "event=context-switches verdict=zero");
    assert_finding(report, "always-zero", "context-switches");
}

static void piped_text_fits_100_columns(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "report r.csv", "report r.csv --columns workload,event,mean,min,max,error",
        "compare r.csv r.csv", "check r.csv --max-error 1%", "list software"};
    for (size_t i = 0; i < DC_LENGTH(commands); i++)
        assert_in_range(longest_line(shell("detcount %s", commands[i]).out), 40, 100);
    assert_true(longest_line(shell_ok("detcount %s --wide", commands[1]).out) > 100);
}

static const char *on_terminal(const char *settings, int columns)
{
    return shell_ok("script -qec 'stty cols %d; %s detcount report r.csv' /dev/null </dev/null",
                    columns, settings)
        .out;
}

static void a_terminal_gets_its_width_and_colour(void **state)
{
    (void)state;
    need_program("script");
    const char *plain = on_terminal("TERM=xterm NO_COLOR=1", 50);
    assert_in_range(longest_line(plain), 40, 50);
    assert_lacks(plain, "\x1b");
    assert_contains(plain, "123,456,789,012,345");
    assert_contains(plain, "- warning: noisy");
    const char *coloured = on_terminal("TERM=xterm NO_COLOR=", 100);
    assert_contains(coloured, "\x1b[32mdeterministic\x1b[0m");
    assert_lacks(coloured, "\x1b[5m");
    assert_lacks(shell_ok("TERM=xterm detcount report r.csv").out, "\x1b");
}

static void a_filtered_row_keeps_its_truth_operands_and_findings(void **state)
{
    (void)state;
    json_t *report = shell_json("detcount report r.csv -e steady --mux on --format json");
    assert_int_equal(json_array_size(field(report, "rows")), 1);
    assert_near(number_at(find_row(report, "mux=emulated"), "error.bias"), 1, 0);
    assert_no_finding(report, "no-turn", NULL);
    report = shell_json("detcount report r.csv --derive 'd = steady - noisy' -e d --format json");
    assert_near(number_at(find_row(report, "event=d mux=off"), "mean"), 123456789012243, 0);
    assert_finding(report, "no-turn", "noisy");
    report = shell_json("detcount compare r.csv r.csv --privilege user --format json");
    dc_strings seen = {0};
    for (size_t i = 0; i < json_array_size(field(report, "rows")); i++)
        dc_add_once(test_pool(), &seen, "%s",
                    text_at(json_array_get(field(report, "rows"), i), "event"));
    assert_string_equal(dc_join(test_pool(), &seen, ","), "context-switches");
}

static void no_gate_passes_on_nothing(void **state)
{
    (void)state;
    assert_int_equal(shell("detcount check r.csv --max-cv 2%%").status, 3);
    shell_ok("detcount check r.csv --max-cv 2%% -e noisy");
    shell_ok("detcount check r.csv --baseline r.csv --max-change 50%% -e noisy");
    assert_int_equal(shell("detcount check r.csv --max-cv steady=2%% -e noisy").status, 4);
    static const char *const filters[] = {"-e noisy,nosy", "-e ''", "--mux shuffled", "--mux ''",
                                          "-e noisy --privilege user"};
    for (size_t i = 0; i < DC_LENGTH(filters); i++)
        assert_int_equal(shell("detcount check r.csv --max-cv 99%% %s", filters[i]).status, 2);
    assert_int_equal(shell("detcount report r.csv --readings -e noisy").status, 2);
}

static void the_grid_has_a_verdict_for_each_event_and_workload(void **state)
{
    (void)state;
    assert_string_equal(shell_ok("detcount report r.csv --grid --format csv | sed 1d").out,
                        "steady,exact,varies\nnoisy,varies,\ncontext-switches:u,zero,\n");
    assert_int_equal(shell("detcount report r.csv --grid --mux on").status, 2);
}

static void latex_is_bare_and_fits_one_column_of_two(void **state)
{
    (void)state;
    struct outcome made = shell_ok("detcount report r.csv --format latex");
    assert_lacks(made.out, "warning");
    assert_contains(made.err, "warning");
    assert_contains(shell_ok("detcount report r.csv --format latex -v").out, "\\item warning");
    need_program("pdflatex");
    if (shell("kpsewhich booktabs.sty").status)
        skip();
    write_file("tables.tex", made.out);
    write_file("paper.tex", "\\documentclass[twocolumn]{article}\\usepackage{booktabs}\n"
                            "\\begin{document}\\input{tables}\\end{document}\n");
    shell_ok(
        "detcount report r.csv --columns event,mean,min,max,error --format latex >>tables.tex");
    shell_ok("TEXMFVAR=\"$PWD\" pdflatex -interaction=nonstopmode paper");
    assert_lacks(read_file("paper.log"), "Overfull \\hbox");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_answer_comes_first),
        cmocka_unit_test(values_that_round_alike_are_not_listed),
        cmocka_unit_test(rows_that_say_nothing_are_folded_unless_they_are_all),
        cmocka_unit_test(piped_text_fits_100_columns),
        cmocka_unit_test(a_terminal_gets_its_width_and_colour),
        cmocka_unit_test(a_filtered_row_keeps_its_truth_operands_and_findings),
        cmocka_unit_test(no_gate_passes_on_nothing),
        cmocka_unit_test(the_grid_has_a_verdict_for_each_event_and_workload),
        cmocka_unit_test(latex_is_bare_and_fits_one_column_of_two),
    };
    return cmocka_run_group_tests(tests, write_readings, NULL);
}
