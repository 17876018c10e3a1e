#include <string.h>
#include <unistd.h>

#include "support/support.h"

static int write_readings(void **state)
{
    (void)state;
    write_file("sweep.csv", "workload,event,mux,parameters,run,raw,enabled,running,truth\n"
                            "w,a,off,n=1,1,1152921504606846977,8,8,\n"
                            "w,a,emulated,n=1,2,60,8,4,100\n"
                            "w,a,emulated,n=1,3,0,8,0,100\n"
                            "w,a,emulated,n=2,4,55,8,4,100\n");
    write_file("trace.csv", "event,time,raw,enabled,running\nb,0.1,5,8,8\nb,0.2,12,16,16\n");
    write_file("hostile.csv", "workload,event,raw,enabled,running\n"
                              "<script>x</script>,$\\bad{$ \x1b \xff 日本,5,8,8\n");
    return 0;
}

static struct outcome plot(const char *arguments)
{
    struct outcome outcome = shell("detcount plot %s", arguments);
    if (strstr(outcome.err, "plots need Python"))
        skip();
    return outcome;
}

static const char *drawing(const char *arguments)
{
    struct outcome outcome = plot(arguments);
    /* Nothing from Python: only the finding about the run of sweep.csv that had no turn. */
    dc_strings lines = dc_split(test_pool(), outcome.err, '\n');
    dc_each (line, &lines)
        if (**line)
            assert_contains(*line, "a in w (n=1): ");
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static void every_figure_with_data_is_drawn(void **state)
{
    (void)state;
    const char *svg = drawing("zen=sweep.csv xeon=trace.csv --format svg -o -");
    static const char *const texts[] = {
        "Counts, run by run", "Multiplexing error: w",  "Error against n",       "Counts over time",
        "zen: emulated",      "no turn in 1 of 2 runs", "xeon: not multiplexed",
    };
    for (size_t i = 0; i < DC_LENGTH(texts); i++)
        assert_contains(svg, texts[i]);
}

static void options_choose_what_is_drawn(void **state)
{
    (void)state;
    const char *svg = drawing("sweep.csv --figure runs --mux off -e a --format svg -o -");
    assert_contains(svg, ">1,152,921,504,606,846,977<");
    assert_lacks(svg, "emulated");
}

static void many_rows_are_drawn_as_one_grid(void **state)
{
    (void)state;
    shell_ok("echo workload,event,raw,enabled,running >many.csv; for w in a b c d e; do "
             "for n in 9 10 11; do printf '%%s\\n' $w,x,7,8,8 $w,y,$n,8,8; done; done >>many.csv");
    const char *svg = drawing("many.csv --format svg -o -");
    assert_contains(svg, ">exact<");
    assert_contains(svg, ">10%<");
    assert_lacks(svg, "run by run");
}

static void names_stay_text(void **state)
{
    (void)state;
    const char *svg = drawing("hostile.csv --title '$x^$' --format svg -o -");
    assert_contains(svg, "$\\bad{$ \\x1b \\xff 日本");
    assert_contains(svg, "&lt;script&gt;");
    const char *page = drawing("'<i>=hostile.csv' sweep.csv --title '<script>' --format html -o -");
    assert_lacks(page, "<script");
    assert_lacks(page, "<i>");
    assert_lacks(page, "http:");
    assert_contains(page, "src=\"data:image/svg+xml;base64,");
    assert_contains(page, "<td class=\"number\">1,152,921,504,606,846,977</td>");
}

static void the_ending_chooses_the_format(void **state)
{
    (void)state;
    drawing("hostile.csv -o out.PNG");
    assert_memory_equal(read_file("out.PNG"), "\x89PNG", 4);
    drawing("hostile.csv -o out.pdf");
    assert_memory_equal(read_file("out.pdf"), "%PDF", 4);
}

static void an_empty_image_is_refused(void **state)
{
    (void)state;
    assert_fails(plot("trace.csv --figure error -o empty.svg"), 4, "nothing to draw");
    assert_int_equal(access(scratch_path("empty.svg"), F_OK), -1);
}

static void a_python_without_matplotlib_is_passed_over_or_named(void **state)
{
    (void)state;
    shell_ok("mkdir -p lacks has && printf '#!/bin/sh\\nexit 69' >lacks/python3 && "
             "printf '#!/bin/sh\\necho drawn' >has/python3 && chmod +x */python3");
    const char *command = "detcount plot trace.csv --format svg -o -";
    assert_string_equal(
        shell_ok("DETCOUNT_PYTHON= PATH=\"$PWD/lacks:$PWD/has:$PATH\" %s", command).out, "drawn\n");
    assert_fails(shell("DETCOUNT_PYTHON=lacks/python3 %s", command), 4, "python3-matplotlib");
    assert_fails(shell("DETCOUNT_PYTHON=false %s", command), 1, "ended with status 1");
}

static void bad_usage_is_explained(void **state)
{
    (void)state;
    assert_fails(shell("detcount plot -o x.svg"), 2, "no file to plot");
    assert_fails(shell("detcount plot trace.csv"), 2, "Give -o");
    assert_fails(shell("detcount plot trace.csv -o x.jpg"), 2, ".svg, .png, .pdf or .html");
    assert_fails(shell("detcount plot trace.csv -o x.svg --figure eror"), 2, "mean 'error'?");
    assert_fails(shell("detcount plot trace.csv -o x.svg -e 'b,cpu/x=1,y=2/'"), 2,
                 "no event matches 'cpu/x=1,y=2/'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_figure_with_data_is_drawn),
        cmocka_unit_test(options_choose_what_is_drawn),
        cmocka_unit_test(many_rows_are_drawn_as_one_grid),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(the_ending_chooses_the_format),
        cmocka_unit_test(an_empty_image_is_refused),
        cmocka_unit_test(a_python_without_matplotlib_is_passed_over_or_named),
        cmocka_unit_test(bad_usage_is_explained),
    };
    return cmocka_run_group_tests(tests, write_readings, NULL);
}
