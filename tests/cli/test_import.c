/* The installed perf's own output, in each form. */
#include "support/support.h"

/* touch-pages has a fault for each page, and a few for starting. */
enum { PAGES = 3000, START = 50 };
#define WORKLOAD "-e page-faults:u,task-clock -- touch-pages 3000"

static void need_perf(const char *options)
{
    need_program("perf");
    if (shell("perf stat %s -e page-faults:u true", options).status != 0) {
        print_message("needs a perf that can run 'stat %s'\n", options);
        skip();
    }
}

static json_t *report_on(const char *environment, const char *options)
{
    return shell_json("%s perf stat %s " WORKLOAD " 2>&1 | detcount report --format json -",
                      environment, options);
}

static void assert_faults(json_t *document, int runs)
{
    assert_int_equal(json_array_size(field(document, "rows")), 2);
    json_t *row = find_row(document, "event=page-faults privilege=user mux=off source=import");
    assert_near(number_at(row, "runs"), runs, 0);
    assert_in_range(number_at(row, "mean"), PAGES, PAGES + START);
    assert_true(number_at(find_row(document, "event=task-clock status=ok"), "mean") > 0);
}

/* perf loses the last interval if the command ends while it prints one, so these are long. */
static void check_forms(const char *environment)
{
    static const char *const forms[] = {
        "",   "-x,", "-x';'",   "-x' '",      "-x'\\t'",           "-x::",
        "-j", "-v",  "-I 2000", "-I 2000 -j", "-I 2000 --summary", "-I 2000 -x, --summary"};
    static const char *const repeated[] = {"-r 2", "-r 2 -x,", "-r 2 -j"};
    for (size_t i = 0; i < DC_LENGTH(forms); i++)
        assert_faults(report_on(environment, forms[i]), 1);
    for (size_t i = 0; i < DC_LENGTH(repeated); i++) {
        json_t *document = report_on(environment, repeated[i]);
        uint64_t printed =
            (uint64_t)number_at(find_row(document, "event=page-faults runs=1"), "mean");
        /* perf 6.3 prints the sum of the runs. */
        assert_in_range(printed < 2 * (uint64_t)PAGES ? printed : printed / 2, PAGES,
                        PAGES + START);
        assert_finding(document, "perf-summary", "page-faults");
    }
}

static void each_form_gives_the_known_count(void **state)
{
    (void)state;
    need_perf("-j");
    check_forms("LC_ALL=C");
}

static void so_it_does_with_a_decimal_comma(void **state)
{
    (void)state;
    need_perf("-j");
    if (shell("localedef -i de_DE -f ISO-8859-1 ./de_DE").status != 0) {
        print_message("needs the source of a German locale\n");
        skip();
    }
    const char *german = "LOCPATH=$PWD LC_ALL=de_DE";
    assert_contains(shell_ok("%s perf stat " WORKLOAD, german).err, " 3.0");
    check_forms(german);
}

static void intervals_are_summed(void **state)
{
    (void)state;
    need_perf("-I 10");
    json_t *sum = shell_json("LC_ALL=C perf stat -I 10 -x, -o trace -e page-faults:u -- "
                             "sh -c 'touch-pages 3000; sleep 0.05; touch-pages 3000' && "
                             "awk -F, '{ sum += $2 } END { print \"[\" sum \"]\" }' trace");
    json_t *row = find_row(shell_json("detcount report --format json trace"), "mux=off status=ok");
    assert_near(number_at(row, "mean"), json_number_value(json_array_get(sum, 0)), 0);
}

static void appended_runs_and_several_files_pool(void **state)
{
    (void)state;
    need_perf("");
    shell_ok("for i in 1 2 3; do perf stat --append -o text " WORKLOAD "; "
             "perf stat -x, " WORKLOAD " 2>>bare; perf stat -x, -o one$i " WORKLOAD "; done");
    assert_faults(shell_json("detcount report --format json text"), 3);
    assert_faults(shell_json("detcount report --format json bare"), 3);
    assert_faults(shell_json("detcount report --format json one1 one2 one3"), 3);
}

static void a_recording_is_read_through_perf_script(void **state)
{
    (void)state;
    need_perf("");
    shell_ok("perf stat record -o recorded " WORKLOAD);
    assert_faults(shell_json("perf script -i recorded | detcount report --format json -"), 1);
    assert_fails(shell("detcount report recorded"), 2, "perf script -i FILE");
}

static void cpus_cores_and_sockets_are_places(void **state)
{
    static const char *const splits[][2] = {
        {"-A", "CPU"}, {"--per-socket", "S"}, {"--per-core", "-C"}};
    static const char *const styles[] = {"", "-x,", "-j", "-I 2000"};
    (void)state;
    need_perf("-a -j");
    for (size_t i = 0; i < DC_LENGTH(splits) * DC_LENGTH(styles); i++) {
        const char *const *split = splits[i / DC_LENGTH(styles)];
        json_t *document = report_on(
            "", dc_format(test_pool(), "-a %s %s", split[0], styles[i % DC_LENGTH(styles)]));
        json_t *rows = field(document, "rows");
        double faults = 0;
        for (size_t j = 0; j < json_array_size(rows); j++) {
            json_t *row = json_array_get(rows, j);
            assert_contains(text_at(row, "place"), split[1]);
            faults += dc_same(text_at(row, "event"), "page-faults") ? number_at(row, "mean") : 0;
        }
        assert_true(faults >= PAGES);
    }
}

static void a_readings_table_reports_as_its_result_file_does(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("detcount run --privilege user --mux off,shuffled -r 3 --save runs.jsonl " WORKLOAD
             " && detcount report runs.jsonl --readings -o readings.csv");
    const char *columns = "--format csv --columns event,mux,runs,mean,raw_mean,low,error.bias";
    assert_string_equal(shell_ok("detcount report readings.csv %s", columns).out,
                        shell_ok("detcount report runs.jsonl %s", columns).out);
}

/* The trace is longer than the decoder's chunk, so that characters and line ends straddle two. */
static void every_kind_of_file_reads_alike_in_every_encoding(void **state)
{
    static const char *const files[] = {"trace", "table", "runs"};
    static const char *const savers[] = {
        "iconv -f UTF-8 -t UTF-16",
        "iconv -f UTF-8 -t UTF-16BE",
        "iconv -f UTF-8 -t UTF-32",
        "iconv -f UTF-8 -t UTF-32BE",
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "{ printf '\\357\\273\\277'; cat; }",
    };
    (void)state;
    need_event("page-faults:u");
    shell_ok("seq -f '%%g.000000000,3,,cs,/😀é,9,100.00' 9000 >trace && "
             "detcount report trace --readings -o table && "
             "detcount run -r 2 -e page-faults:u --name 😀é --save runs -- true");
    for (size_t i = 0; i < DC_LENGTH(files); i++) {
        const char *want = shell_ok("detcount report --format csv %s", files[i]).out;
        assert_contains(want, "😀é");
        for (size_t j = 0; j < DC_LENGTH(savers); j++)
            assert_string_equal(
                shell_ok("%s <%s | detcount report --format csv -", savers[j], files[i]).out, want);
        /* Half of a surrogate pair, well past the start. */
        assert_fails(shell("{ { cat %s; yes '' | head -n 70000; } | iconv -f UTF-8 -t UTF-16LE; "
                           "printf '\\000\\334a\\000'; } | detcount report -",
                           files[i]),
                     2, "UTF-16LE");
    }
}

static void unreadable_input_exits_2_with_its_place(void **state)
{
    (void)state;
    write_file("bad.csv", "1,,cs,9,100.00,,\n1.2E+11,,cycles,9,100.00,,\n");
    assert_fails(shell("detcount report bad.csv"), 2, "bad.csv:2:");
    assert_fails(shell("detcount report - </dev/null"), 2, "standard input: it is empty");
    assert_fails(shell("detcount report - </dev/zero"), 2, "longer than the limit");
    assert_fails(shell("detcount report ."), 2, "directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_gives_the_known_count),
        cmocka_unit_test(so_it_does_with_a_decimal_comma),
        cmocka_unit_test(intervals_are_summed),
        cmocka_unit_test(appended_runs_and_several_files_pool),
        cmocka_unit_test(a_recording_is_read_through_perf_script),
        cmocka_unit_test(cpus_cores_and_sockets_are_places),
        cmocka_unit_test(a_readings_table_reports_as_its_result_file_does),
        cmocka_unit_test(every_kind_of_file_reads_alike_in_every_encoding),
        cmocka_unit_test(unreadable_input_exits_2_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
