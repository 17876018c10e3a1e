/* perf's output, form by form. */
#include <math.h>
#include <string.h>

#include "base/decoder.h"
#include "support/datasets.h"
#include "support/imports.h"
#include "support/support.h"

#define HEADING " Performance counter stats for './a':\n\n"
#define ENDING "\n       1.000000000 seconds time elapsed\n\n"
#define assert_rows(text, rows) assert_string_equal(rows_of(import_text(text)), rows)

static void every_fixture_gives_its_counts(void **state)
{
    static const char *const cases[][2] = {
        {"text.txt", "task-clock:u 812.4 msec; page-faults:u 4321; cycles:u 2400000123 62.5%; "
                     "instructions:u 3600000456 75%; cpu/event=0xc4,umask=0x1/k 120000; "
                     "branches:u 0% not-counted; LLC-loads:u not-supported; "
                     "power/energy-pkg/ 12.25 Joules"},
        {"text-old.txt",
         "task-clock-msecs 250.123456; cycles 700000200 50% x2; task-clock 251.5 msec"},
        {"text-repeated.txt", "cycles 1234567 80%; page-faults 1024"},
        {"text-sockets.txt", "cycles on S0 4000000; cycles on S1 6000000"},
        {"text-hybrid.txt", "cpu_core/cycles/u 900000000 90%; cpu_atom/cycles/u 500000000 10%"},
        {"appended.csv",
         "cycles 5100 x2; cycles #2 5101 x2; cpu/event=0x24,umask=0x3f/u 75 50% x2"},
        {"intervals.csv", "cycles 400 75%; branches 10 25% partial; faults 4"},
        {"decimal-comma.csv", "task-clock 12.5 msec; page-faults 4321; cycles 900000 50%"},
        {"cores.json", "cycles on S0-D0-C0 1500 40%; cycles on S0-D0-C1 0% not-counted"},
        {"script.txt", "cycles 118435138 53.57%"},
    };
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_string_equal(rows_of(import_fixture(cases[i][0])), cases[i][1]);
}

static void a_count_is_whole_from_99_9_percent(void **state)
{
    (void)state;
    assert_rows("1,,a.x,9990,99.90,,\n2,,b.x,9989,99.89,,\n3,,c.x,10002,100.02,,\n",
                "a.x 1; b.x 2 99.89%; c.x 3");
    assert_rows(HEADING "                 1      cycles      (99.90%)\n"
                        "                 2      branches    (99.89%)\n" ENDING,
                "cycles 1; branches 2 99.89%");
}

static void a_whole_count_is_the_truth_of_other_runs_only(void **state)
{
    (void)state;
    const struct dc_summary *summary =
        summary_of(import_text(HEADING "             1,000      cycles\n" ENDING HEADING
                                       "             1,100      cycles      (50.00%)\n" ENDING));
    assert_near(summary->rows.at[1].error.bias, 0.1, 1e-12);
    summary = summary_of(import_text(HEADING "             1,000      cycles\n"
                                             "             1,100      cycles   (50.00%)\n" ENDING));
    assert_int_equal(summary->rows.at[1].error.runs, 0);
}

static void an_interval_is_slept_through_or_missed(void **state)
{
    (void)state;
    const struct dc_dataset *dataset = import_fixture("intervals.csv");
    const struct dc_interval *branches = dataset->series.at[1]->intervals.at;
    assert_true(branches[1].reading.value == 0 && branches[1].reading.enabled == 0);
    assert_true(isnan(branches[2].reading.value) && branches[2].reading.enabled == 100000000);
    assert_int_equal(dataset->runs, 1);
}

static void cumulative_readings_are_subtracted_before_scaling(void **state)
{
    (void)state;
    const struct dc_series *series = import_fixture("script.txt")->series.at[0];
    assert_near(series->intervals.at[1].reading.value, 2141702, 0);
}

static void runs_are_told_from_events_listed_twice(void **state)
{
    (void)state;
    assert_rows("10,,cycles,500,100.00\n12,,cycles,500,100.00\n", "cycles 10; cycles #2 12");
    assert_rows("10,,cycles,500,100.00\n12,,cycles,600,100.00\n", "cycles 11 x2");
    assert_rows("1,,a.x,500,100.00\n2,,a.x,500,100.00\n<not counted>,,a.x,0,0.00\n",
                "a.x 1; a.x #2 2; a.x #3 0% not-counted");
    /* Some releases cut the share to a whole percent. */
    assert_rows("1,,a.x,7599,75.00\n2,,a.x,7510,75.00\n3,,a.x,7480,74.00\n4,,a.x,7411,74.00\n",
                "a.x 1 75%; a.x #2 2 75%; a.x #3 3 74%; a.x #4 4 74%");
    assert_rows("<not counted>,,a.x,0,0.00\n1,,b.x,500,100.00\n"
                "<not counted>,,a.x,0,0.00\n3,,b.x,600,100.00\n",
                "a.x 0% not-counted; b.x 2 x2");
    assert_rows("1.000100000,1,,cs,9,100.00\n2.000100000,2,,cs,9,100.00\n"
                "1.000200000,5,,cs,9,100.00\n",
                "cs 4 x2");
}

static void places_and_old_forms_are_read(void **state)
{
    (void)state;
    assert_rows("CPU0,5,,cs,9,100.00,,\nCPU1,6,,cs,9,100.00,,\n", "cs on CPU0 5; cs on CPU1 6");
    assert_rows("S0;4;5;;cs;9;100.00;;\n", "cs on S0 5");
    assert_rows("gzip-497,5,,cs,9,100.00,,\n", "cs on gzip-497 5");
    assert_rows("5,,cs,/user.slice,9,100.00,,\n", "cs on /user.slice 5");
    assert_rows("5, , cpu/a=1, b=2/, 9, 100.00, , \n", "cpu/a=1,b=2/ 5");
    assert_rows("1234567,cycles\n", "cycles 1234567");
    assert_rows(HEADING "             1,200 M-Hz i915/frequency/\n"
                        "                 7      unc_m.all [uncore_imc_4]\n" ENDING,
                "i915/frequency/ 1200 M-Hz; unc_m.all [uncore_imc_4] 7");
}

static void a_metrics_share_is_not_its_neighbours(void **state)
{
    static const char *const titles[] = {"TopdownL1 (cpu_core)", "(software)"};
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(titles); i++)
        assert_rows(dc_format(test_pool(),
                              HEADING "             1,000      cycles    #  1.0 GHz\n"
                                      "             %s    #  8.0 %%  one\n"
                                      "                    #  2.0 %%  other   (42.80%%)\n" ENDING,
                              titles[i]),
                    "cycles 1000");
}

static void logs_and_terminals_change_nothing(void **state)
{
    (void)state;
    assert_rows("[  9.99] " HEADING "[ 10.00]              1,117      page-faults\n",
                "page-faults 1117");
    assert_rows("// " HEADING "//              \x1b[31m1,117\x1b[m      page-faults\n",
                "page-faults 1117");
    assert_rows("1.000100000,1,,cs,9,100.00\n^C     1.500100000,2,,cs,9,100.00\n", "cs 3");
    assert_rows("12 files\n3,4,5\nid,name\n7,,cs,9,100.00,,\ndone, 100.00\n", "cs 7");
}

static void what_would_need_a_guess_is_refused_at_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"result: 421000,,cycles,500,100.00,,\n2,,cs,500,100.00,,\n", "input:1: this looks like"},
        {"1;1000;;cycles;500;100.00;;\n", "input:1: this looks like"},
        {"1,,cs,9,100.00,,\n1.2E+11,,cycles,9,100.00,,\n", "input:2: this looks like"},
        {"1,,cs,9,100.00,,\n2,,my event,9,100.00,,\n", "input:2: this looks like"},
        {"1,,cs,9,100.00,,\n2.0,,cpu/a=1,b=2/,9.0,100.0,,\n", "input:2: this looks like"},
        {"     1.000100000                100      l2.miss\n"
         "....     2.000100000                100      l2.miss\n",
         "input:2: this looks like"},
        {HEADING "             1,000      cycles   # 1.97  insn pe=\nr cycle    (58.21%)\n",
         "input:4: this looks like"},
        {HEADING "           1,00,0      cycles\n", "input:3: this looks like"},
        {HEADING "             1.234 msec task-clock\n", "input:3: this looks like"},
        {HEADING "       GHz   insn per cycle\n       3.1   1.2\n" ENDING, "input:1: no counts"},
        {"CPU THREAD VAL ENA RUN TIME EVENT\n-1 7 9 9 9 1 cs\n-1 7 8 10 10 2 cs\n",
         "input:3: the raw count is less"},
        {"hello\n", "input:1: found no counts"},
        {"\x1f\x8b\x08", "gzip"},
        {"# mine\n{\"format\":\"detcount-result\"}\n", "input:2: other text stands before"},
    };
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_contains(import_refusal(cases[i][0]), cases[i][1]);
}

static void a_finding_covers_the_rows_that_it_is_about(void **state)
{
    static const struct {
        enum dc_code code;
        const char *rows, *text;
    } cases[] = {
        {DC_CODE_IMPLAUSIBLE, "cycles; branches",
         "0,,cycles,9,100.00\n5000000,,instructions,9,100.00\n0,,branches,9,100.00\n"
         "0,,cs,9,100.00\n"},
        {DC_CODE_IMPLAUSIBLE, "cycles on CPU1",
         "CPU0,0,,cycles,9,100.00\nCPU1,0,,cycles,9,100.00\n"
         "CPU0,0,,instructions,9,100.00\nCPU1,5000000,,instructions,9,100.00\n"},
        {DC_CODE_IMPLAUSIBLE, "cycles", "18446744073709551000,,cycles,9,100.00\n1,,cs,9,100.00\n"},
        {DC_CODE_WORKLOAD_FAILED, "cycles",
         "./a: Segmentation fault\n" HEADING "                 5      cycles\n"},
        {DC_CODE_CUT_SHORT, "cs", "1,,cs,900,100.00,,\n25,,cycles,90"},
        {DC_CODE_CUT_SHORT, "cs",
         "CPU THREAD VAL ENA RUN TIME EVENT\n-1 7 1 1 1 1 cs\n-1 7 2 2 2 2 cs\n-1 7 3 3 3 3 c"},
        {DC_CODE_CUT_SHORT, "faults",
         "1.000100000,1,,cs,9,100.00\n1.000100000,1,,faults,9,100.00\n"
         "2.000100000,1,,cs,9,100.00\n"},
        {DC_CODE_INPUT_DOUBTFUL, "a.x; a.x #2", "1,,a.x,7599,75.00\n2,,a.x,7510,75.00\n"},
        {DC_CODE_INPUT_DOUBTFUL, "cycles",
         HEADING "                 4      cs\n                 5      cycles"},
        {DC_CODE_INPUT_ASSUMED, "cycles", "1234567,cycles\n"},
        {DC_CODE_INPUT_ASSUMED, "cs",
         HEADING "                 5      cycles\n" ENDING "                 4      cs\n"},
        {DC_CODE_INPUT_LEFT_OUT, "cs", HEADING ENDING HEADING "                 4      cs\n"},
        {DC_CODE_PERF_SUMMARY, "cycles",
         "500,,cycles,0.00%,9,100.00,,\n# started on Monday\n1,,cs,9,100.00\n"},
        {DC_CODE_UNITS_CONVERTED, "task-clock",
         "1.50,msec,task-clock,9,100.00\n# started on Monday\n"
         "2500000,ns,task-clock,9,100.00\n1,,cs,9,100.00\n"},
        {DC_CODE_CORE_TYPES, "cpu_core/cycles/; cpu_atom/cycles/",
         "9,,cpu_core/cycles/,9,90.00\n5,,cpu_atom/cycles/,1,10.00\n1,,cs,10,100.00\n"},
    };
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_string_equal(rows_with(import_text(cases[i].text), cases[i].code), cases[i].rows);
    assert_int_equal(import_fixture("text.txt")->findings.len, 0);
}

static void a_mark_from_the_wrong_encoding_is_refused(void **state)
{
    (void)state;
    /* U+202F and U+00A0, each read as Windows-1252 and saved as UTF-8. */
    assert_contains(import_refusal(HEADING "           1â€¯234      l2.miss\n"), "input:3: ");
    assert_contains(
        import_refusal("                 4      cs\n            1Â\u00a0234      uops\n"),
        "input:2: ");
    assert_rows("3個のファイル\n" HEADING "             1\u202f234      l2.miss\n", "l2.miss 1234");
}

static void names_in_another_encoding_stay_apart(void **state)
{
    (void)state;
    assert_rows("1,,cs,/caf\xe9,9,100.00\n2,,cs,/caf\xe8,9,100.00\n",
                "cs on /caf\xe9 1; cs on /caf\xe8 2");
}

static void means_of_repeated_runs_show_no_determinism(void **state)
{
    (void)state;
    const char *block = "# started on Monday\n500,,cycles,0.00%,9,100.00,,\n";
    struct dc_dataset *dataset = import_text(dc_format(test_pool(), "%s%s%s", block, block, block));
    assert_int_equal(summary_of(dataset)->rows.at->verdict, DC_VERDICT_UNKNOWN);
    assert_string_equal(rows_with(dataset, DC_CODE_PERF_SUMMARY), "cycles");
}

static void limits_are_named(void **state)
{
    (void)state;
    char *line = dc_alloc(test_pool(), DC_MAX_LINE + 2, 1);
    memset(line, 'x', DC_MAX_LINE + 1);
    assert_contains(import_refusal(line), "input:1: the line is longer than the limit");
    assert_contains(import_refusal(dc_format(test_pool(), "1,,%.1025s,9,100.00\n", line)),
                    "a name is longer than the limit");
    char *events = dc_alloc(test_pool(), DC_MAX_SERIES + 1, 32), *end = events;
    for (int i = 0; i <= DC_MAX_SERIES; i++)
        end += sprintf(end, "1,,e%d,9,100.00\n", i);
    assert_contains(import_refusal(events), "input:262145: its events");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fixture_gives_its_counts),
        cmocka_unit_test(a_count_is_whole_from_99_9_percent),
        cmocka_unit_test(a_whole_count_is_the_truth_of_other_runs_only),
        cmocka_unit_test(an_interval_is_slept_through_or_missed),
        cmocka_unit_test(cumulative_readings_are_subtracted_before_scaling),
        cmocka_unit_test(runs_are_told_from_events_listed_twice),
        cmocka_unit_test(places_and_old_forms_are_read),
        cmocka_unit_test(a_metrics_share_is_not_its_neighbours),
        cmocka_unit_test(logs_and_terminals_change_nothing),
        cmocka_unit_test(what_would_need_a_guess_is_refused_at_its_line),
        cmocka_unit_test(a_finding_covers_the_rows_that_it_is_about),
        cmocka_unit_test(a_mark_from_the_wrong_encoding_is_refused),
        cmocka_unit_test(names_in_another_encoding_stay_apart),
        cmocka_unit_test(means_of_repeated_runs_show_no_determinism),
        cmocka_unit_test(limits_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
