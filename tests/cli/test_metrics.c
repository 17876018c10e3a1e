/* -M, --metric-file, -d and `list --metrics`. */
#include <string.h>

#include "support/support.h"

#define text(...) dc_format(test_pool(), __VA_ARGS__)
#define RUN "detcount run -r4 --privilege user --format json "
#define REPORT "detcount report --format json "
#define ICE_LAKE "PERF_CPUID=GenuineIntel-6-7E-5 "

/* Gives the option for a file of "NAME|FORMULA|GROUPS|SCALE" lines. */
static const char *metric_file(const char *lines)
{
    static const char *const keys[] = {"MetricName", "MetricExpr", "MetricGroup", "ScaleUnit",
                                       "Unit"};
    json_t *list = json_array();
    dc_strings entries = dc_split(test_pool(), lines, '\n');
    dc_each (entry, &entries) {
        dc_strings cells = dc_split(test_pool(), *entry, '|');
        json_t *item = json_object();
        for (size_t i = 0; i < cells.len && i < DC_LENGTH(keys); i++)
            if (*cells.at[i])
                json_object_set_new(item, keys[i], json_string(cells.at[i]));
        json_array_append_new(list, item);
    }
    assert_int_equal(json_dump_file(list, scratch_path("metrics.json"), 0), 0);
    json_decref(list);
    return "--metric-file metrics.json";
}

static void write_block(const char *name, const char *lines)
{
    write_file(name, text(" Performance counter stats for 'prog':\n\n%s\n"
                          "       1.000000000 seconds time elapsed\n",
                          lines));
}

static double mean_of(json_t *report, const char *values)
{
    return number_at(find_row(report, text("source=derived %s", values)), "mean");
}

#define SHARES                                                                                     \
    "slots|4 * clk\nfront|fe / slots|TopdownL1|100%\nback|be / slots|TopdownL1|100%\n"             \
    "memory|back * mem / be|TopdownL2;back_group|100%"

static void a_metric_takes_its_own_group_s_copy(void **state)
{
    (void)state;
    /* By nearness alone, `back` would take the clk of the group before. */
    write_block("text",
                "             1,000      fe                  #     25.0 %  front    (50.00%)\n"
                "             1,000      clk                                        (50.00%)\n"
                "             4,000      be                  #     50.0 %  back\n"
                "                                            #     12.5 %  memory   (50.00%)\n"
                "             1,000      mem                                        (50.00%)\n"
                "             2,000      clk                                        (50.00%)\n");
    write_file("csv", "1000,,fe,500,50.00,25.0,%  front\n1000,,clk,500,50.00,,\n"
                      "4000,,be,500,50.00,50.0,%  back\n,,,,,12.5,%  memory\n"
                      "1000,,mem,500,50.00,,\n2000,,clk,500,50.00,,\n");
    write_file("bare", "1000,,fe,400,40.00,,\n1000,,clk,400,40.00,,\n"
                       "4000,,be,600,60.00,,\n1000,,mem,600,60.00,,\n2000,,clk,600,60.00,,\n");
    shell_ok("for i in 1 2; do sed \"s/^/$i.000000000,/\" csv; done >intervals");
    static const char *const files[] = {"text", "csv", "bare", "intervals"};
    for (size_t i = 0; i < DC_LENGTH(files); i++) {
        json_t *report =
            shell_json(REPORT "%s -M topdownl1,TopdownL2 %s", files[i], metric_file(SHARES));
        assert_near(mean_of(report, "event=front unit=% runs=1"), 25, 1e-9);
        assert_near(mean_of(report, "event=back"), 50, 1e-9);
        assert_near(mean_of(report, "event=memory parent=back"), 12.5, 1e-9);
        assert_int_equal(json_array_size(field(report, "rows")), 5 + 3);
    }
    const char *page =
        shell_ok("detcount report text -M memory,back,front %s", metric_file(SHARES)).out;
    assert_contains(page, "\nback (%) ");
    assert_contains(strstr(page, "\nback (%) "), "\n. memory (%) ");
}

static void times_are_seconds_and_clocks_nanoseconds(void **state)
{
    (void)state;
    write_file("csv",
               "1500.00,msec,task-clock,9,100.00,,\n500000000,ns,duration_time,9,100.00,,\n");
    json_t *report = shell_json(REPORT "csv -M cpus %s",
                                metric_file("cpus|task\\-clock / 1e9 / duration_time||100%"));
    assert_near(mean_of(report, "event=cpus"), 300, 1e-9);
    assert_no_finding(report, "implausible", NULL);
}

static void an_impossible_value_is_kept_and_stops_gates(void **state)
{
    (void)state;
    write_file("csv", "1000,,fe,400,40.00,,\n5000,,be,600,60.00,,\n1000,,clk,600,60.00,,\n");
    json_t *report = shell_json(REPORT "csv -M TopdownL1 %s", metric_file(SHARES));
    assert_near(mean_of(report, "event=back invalid=implausible"), 125, 1e-9);
    assert_no_finding(report, "implausible", "front");
    assert_int_equal(shell("detcount check csv --baseline csv --max-change back=5%% -M back %s",
                           metric_file(SHARES))
                         .status,
                     4);
}

static void a_changed_diagnosis_is_told(void **state)
{
    (void)state;
    write_block("off", "  1,000      fe\n  2,000      be\n  1,000      clk\n");
    write_block("flipped", "  2,000      fe     (50.00%)\n  1,000      be     (50.00%)\n  1,000    "
                           "  clk    (50.00%)\n");
    write_block("close", "  1,100      fe     (50.00%)\n  1,900      be     (50.00%)\n  1,000      "
                         "clk    (50.00%)\n");
    json_t *report = shell_json(REPORT "off flipped -M TopdownL1 %s", metric_file(SHARES));
    assert_finding(report, "largest-changed", "front");
    assert_near(number_at(find_row(report, "event=back mux=kernel"), "error.bias"), -0.5, 1e-9);
    assert_no_finding(shell_json(REPORT "off close -M TopdownL1 %s", metric_file(SHARES)),
                      "largest-changed", NULL);
}

static void a_constant_of_another_machine_is_not_assumed_in_silence(void **state)
{
    (void)state;
    write_file("csv", "1000,,a,9,100.00,,\n");
    const char *file = metric_file("m|a / 2 if #SMT_on else a\nn|a / #num_widgets");
    assert_finding(shell_json(REPORT "csv -M m %s", file), "formula-assumed", "m");
    for (int on = 0; on < 2; on++) {
        json_t *report = shell_json(REPORT "csv -M m --constant smt_on=%d %s", on, file);
        assert_near(mean_of(report, "event=m"), on ? 500 : 1000, 0);
        assert_no_finding(report, "formula-assumed", NULL);
    }
    assert_fails(shell(REPORT "csv -M n %s", file), 4, "num_widgets=VALUE");
    assert_fails(shell(REPORT "csv -M m --constant smt_om=1 %s", file), 2, "smt_on");
}

static void each_core_type_has_its_own_formula(void **state)
{
    (void)state;
    write_file("csv", "600,,cpu_core/a.b/,9,100.00,,\n100,,cpu_atom/a.b/,9,100.00,,\n");
    json_t *report = shell_json(
        REPORT "csv -M m %s", metric_file("w|6|||cpu_core\nw|5|||cpu_atom\n"
                                          "m|A.B / w|||cpu_core\nm|cpu_atom@A.B@ / w|||cpu_atom"));
    assert_near(mean_of(report, "event=m place=cpu_core"), 100, 0);
    assert_near(mean_of(report, "event=m place=cpu_atom"), 20, 0);
}

static void a_group_s_metric_is_left_out_but_a_named_one_is_refused(void **state)
{
    (void)state;
    write_file("csv", "1000,,fe,9,100.00,,\n1000,,clk,9,100.00,,\n");
    const char *file = metric_file(SHARES);
    json_t *report = shell_json(REPORT "csv -M TopdownL1 %s", file);
    assert_near(mean_of(report, "event=front"), 25, 0);
    assert_contains(text_at(finding_in(report, "metric-left-out", NULL), "text"), "back");
    assert_fails(shell(REPORT "csv -M back %s", file), 2, "'be'");
    assert_fails(shell(REPORT "csv -M TopdownL2 %s", file), 2, "'be'");
    assert_fails(shell(REPORT "csv -M PipelineOfNobody %s", file), 2, "--metric-file");
    assert_fails(shell(REPORT "csv -M frnt %s", file), 2, "'front'");
}

static void a_bad_metric_file_is_refused(void **state)
{
    (void)state;
    static const struct dc_pair cases[] = {
        {"m|a + (b|g", "column 7"}, {"m|n|g\nn|m", "cycle"},  {"m|a|g\nm|b|g", "two different"},
        {"m||g", "no MetricExpr"},  {"m|a|g|%", "ScaleUnit"},
    };
    write_file("csv", "1000,,a,9,100.00,,\n");
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_fails(shell(REPORT "csv -M g %s", metric_file(cases[i].name)), 2, cases[i].value);
    assert_fails(shell(REPORT "csv -M g --metric-file csv"), 2, "not JSON");
    assert_fails(shell(REPORT "csv %s", metric_file("m|a")), 2, "-M");
}

#define FAULTS                                                                                     \
    "all|page\\-faults\nminor|minor\\-faults / all|faults|100%\nrate|all / "                       \
    "duration_time|faults|1/s"

static void the_result_file_keeps_the_formulas(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *live = shell_json(
        RUN "-M faults %s --mux off,shuffled --counters 2/4 --save kept -- touch-pages 2000",
        metric_file(FAULTS));
    assert_near(mean_of(live, "event=minor mux=off runs=4 unit=%"), 100, 1);
    json_t *faults = find_row(live, "event=page-faults mux=off"),
           *time = find_row(live, "event=duration_time");
    assert_true(mean_of(live, "event=rate mux=off") >=
                1e9 * number_at(faults, "min") / number_at(time, "max"));
    assert_true(mean_of(live, "event=rate mux=off") <=
                1e9 * number_at(faults, "max") / number_at(time, "min"));
    find_row(live, "event=rate mux=shuffled");
    shell_ok("rm metrics.json");
    json_t *saved = shell_json(REPORT "kept -M faults");
    assert_true(json_equal(field(live, "rows"), field(saved, "rows")));
    find_row(shell_json(REPORT "kept -M all"), "event=all source=derived");
    find_row(shell_json("detcount compare --format json kept kept"), "event=minor");
    /* A file of the user's takes the place of what was kept. */
    json_t *again =
        shell_json(REPORT "kept -M minor %s", metric_file("minor|minor\\-faults / page\\-faults"));
    assert_near(mean_of(again, "event=minor mux=off"), 1, 0.01);
    assert_fails(shell(RUN "-M minor %s --save kept --resume --mux off,shuffled --counters 2/4 -- "
                           "touch-pages 2000",
                       "--metric-file metrics.json"),
                 2, "metrics");
}

/* store-loop writes its Nth variable N times in each round, and x86 can watch four. */
static void shared_operands_are_counted_again_and_too_many_are_combined(void **state)
{
    (void)state;
    need_event("mem:0x10000000/8:w:u");
    dc_strings events = {0};
    const char *formulas = "";
    for (int i = 0; i < 8; i++) {
        dc_append(test_pool(), &events, text("mem:0x100000%02x/8:w", 8 * i));
        formulas = text("%s --derive 'r%d = %s / %s'", formulas, i, events.at[i], events.at[0]);
    }
    json_t *report = shell_json(RUN "--mux off -e %s %s --derive 'sum = %s' -- store-loop 10",
                                dc_join(test_pool(), &events, ","), formulas,
                                dc_join(test_pool(), &events, " + "));
    for (int i = 0; i < 8; i++) {
        assert_near(mean_of(report, text("event=r%d runs=4", i)), i + 1, 0);
        assert_no_finding(report, "runs-combined", text("r%d", i));
    }
    assert_near(mean_of(report, "event=sum runs=4"), 360, 0);
#ifdef __x86_64__
    assert_finding(report, "runs-combined", "sum");
#endif
}

/* Both events come in the same bursts, and their ratio is always 2. */
static void a_replay_counts_a_metric_s_events_as_its_mode_would(void **state)
{
    (void)state;
    const char *trace = "";
    for (int i = 1; i <= 400; i++) {
        int cycles = 1000 + i * i % 7 * (i % 4 ? 100 : 3000);
        trace = text("%s%d.000000000,%d,,cycles,1000000000,100.00,,\n"
                     "%d.000000000,%d,,instructions,1000000000,100.00,,\n",
                     trace, i, cycles, i, 2 * cycles);
    }
    write_file("trace", trace);
    json_t *report = shell_json("detcount replay trace -M ipc --mux emulated,packed,shuffled "
                                "--counters 2/4 --format json");
    assert_true(number_at(find_row(report, "event=ipc mux=emulated"), "error.mean_abs") > 0.1);
    assert_near(number_at(find_row(report, "event=ipc mux=emulated-packed"), "error.max_abs"), 0,
                1e-5);
    json_t *ipc = find_row(report, "event=ipc mux=shuffled error.truth=replay error.covered=1");
    assert_true(number_at(ipc, "error.half_width") <
                number_at(find_row(report, "event=cycles mux=shuffled"), "error.half_width") / 2);
}

static void detail_adds_perfs_cache_events(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(RUN "--mux off -e page-faults -dd -- true");
    find_row(report, "event=page-faults");
    find_row(report, "event=LLC-load-misses");
    find_row(report, "event=itlb_miss_rate source=derived");
    assert_int_equal(json_array_size(field(report, "rows")), 1 + 10 + 5);
}

static void the_built_in_metrics_need_no_perf(void **state)
{
    (void)state;
    write_file("csv", "3000,,instructions:u,9,100.00,,\n2000,,cpu-cycles:u,9,100.00,,\n"
                      "500,,branches:u,9,100.00,,\n6,,branch-misses:u,9,100.00,,\n");
    json_t *report =
        shell_json("d=$(command -v detcount); PATH=/nowhere $d report --format json csv "
                   "-M IPC,branch_miss_rate,branch_mpki --derive 'x = 2 * branch_miss_rate'");
    assert_near(mean_of(report, "event=ipc privilege=user"), 1.5, 0);
    assert_near(mean_of(report, "event=branch_mpki"), 2, 1e-12);
    assert_near(mean_of(report, "event=x"), 2.4, 1e-12);
}

static void list_says_what_can_be_measured(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *list = shell_json("detcount list --metrics --format json %s",
                              metric_file(FAULTS "\nodd|no_such_event\nbad|1 +"));
    find_row(list, "metric=ipc from=built-in parses=true");
    find_row(list, "metric=rate measurable=true unit=/s");
    find_row(list, "metric=odd measurable=false parses=true");
    find_row(list, "metric=bad measurable=false parses=false");
    assert_lacks(shell_ok("detcount list -M mpki").out, "branch_miss_rate");
}

static void every_formula_of_the_installed_perf_parses(void **state)
{
    (void)state;
#ifndef __x86_64__
    skip(); /* perf holds the tables of one architecture */
#endif
    need_program("perf");
    static const char *const processors[] = {"GenuineIntel-6-3F-2", "GenuineIntel-6-55-4",
                                             "GenuineIntel-6-7E-5", "GenuineIntel-6-8F-8",
                                             "GenuineIntel-6-9A-3", "AuthenticAMD-25-21-0"};
    for (size_t i = 0; i < DC_LENGTH(processors); i++) {
        json_t *list =
                   shell_json("PERF_CPUID=%s detcount list --metrics --format json", processors[i]),
               *row;
        size_t at;
        find_row(list, "from=perf");
        json_array_foreach (field(list, "rows"), at, row)
            if (!json_is_true(field(row, "parses")))
                fail_msg("%s: %s", processors[i], text_at(row, "why"));
    }
    json_t *list = shell_json(ICE_LAKE "detcount list --metrics --format json TopdownL2");
    find_row(list, "metric=tma_memory_bound parent=tma_backend_bound scale=100 unit=%");
}

static void perfs_json_gives_metrics_too(void **state)
{
    (void)state;
    shell_ok("mkdir -p bin");
    write_file("bin/perf", "#!/bin/sh\necho '["
                           "{\"MetricGroup\": \"A\", \"MetricName\": \"m\", \"MetricExpr\": \"a / "
                           "8\", \"ScaleUnit\": \"2GHz\"},"
                           "{\"MetricGroup\": \"B\", \"MetricName\": \"m\", \"MetricExpr\": \"a / "
                           "8\", \"ScaleUnit\": \"2GHz\"}]'\n");
    write_file("csv", "1000,,A,9,100.00,,\n");
    json_t *report = shell_json("chmod +x bin/perf; PATH=$PWD/bin:$PATH " REPORT "csv -M B");
    assert_near(mean_of(report, "event=m unit=GHz"), 250, 0);
    assert_finding(report, "formula-assumed", "m");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_metric_takes_its_own_group_s_copy),
        cmocka_unit_test(times_are_seconds_and_clocks_nanoseconds),
        cmocka_unit_test(an_impossible_value_is_kept_and_stops_gates),
        cmocka_unit_test(a_changed_diagnosis_is_told),
        cmocka_unit_test(a_constant_of_another_machine_is_not_assumed_in_silence),
        cmocka_unit_test(each_core_type_has_its_own_formula),
        cmocka_unit_test(a_group_s_metric_is_left_out_but_a_named_one_is_refused),
        cmocka_unit_test(a_bad_metric_file_is_refused),
        cmocka_unit_test(the_result_file_keeps_the_formulas),
        cmocka_unit_test(shared_operands_are_counted_again_and_too_many_are_combined),
        cmocka_unit_test(a_replay_counts_a_metric_s_events_as_its_mode_would),
        cmocka_unit_test(detail_adds_perfs_cache_events),
        cmocka_unit_test(the_built_in_metrics_need_no_perf),
        cmocka_unit_test(list_says_what_can_be_measured),
        cmocka_unit_test(every_formula_of_the_installed_perf_parses),
        cmocka_unit_test(perfs_json_gives_metrics_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
