/* What imported counts are taken to mean: which are one event, a run, a truth, or impossible. */
#include <string.h>

#include "event/event.h"
#include "support/datasets.h"
#include "support/imports.h"
#include "support/support.h"

#define BLOCK(command, counts, seconds)                                                            \
    " Performance counter stats for '" command "':\n\n" counts "\n   " seconds                     \
    " seconds time elapsed\n\n"
#define RUN(counts) BLOCK("./a", counts, "1.000000000")
#define TABLE "run,event,raw,enabled,running\n"
#define assert_rows(text, rows) assert_string_equal(rows_of(import_text(text)), rows)

static void aliases_have_one_name(void **state)
{
    static const char *const cases[][2] = {
        {"cpu-cycles", "cycles"},
        {"branch-instructions:p", "branches:p"},
        {"idle-cycles-backend", "stalled-cycles-backend"},
        {"faults", "page-faults"},
        {"cs", "context-switches"},
        {"CPU-migrations", "cpu-migrations"},
        {"l1d-read-miss", "L1-dcache-load-misses"},
        {"d-tlb-store", "dTLB-stores"},
        {"r01C4", "r1c4"},
        {"cpu_core/cpu-cycles/", "cpu_core/cycles/"},
        {"cpu-cycles [cpu_atom]", "cycles [cpu_atom]"},
        {"ref-cycles", "ref-cycles"},
        {"sched:cs", "sched:cs"},
    };
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_string_equal(dc_event_canonical(test_pool(), cases[i][0]), cases[i][1]);
}

static void aliases_pool_unless_one_run_has_both(void **state)
{
    (void)state;
    assert_rows(RUN("10      cpu-cycles\n") RUN("20      cycles\n"), "cpu-cycles 15 x2");
    assert_rows("10,,cs,500,100.00\n20,,context-switches,900,100.00\n", "cs 15 x2");
    assert_rows(TABLE "1,faults,10,9,9\n2,page-faults,20,9,9\n", "faults 15 x2");
    assert_rows(RUN("10      cycles\n20      cpu-cycles\n"), "cycles 10; cpu-cycles #2 20");
    assert_rows(TABLE "1,cs,1,9,9\n2,cs,1,9,9\n1,context-switches,2,9,9\n",
                "cs 1 x2; context-switches 2");
}

static size_t rows_with_error(const char *text)
{
    size_t count = 0;
    const struct dc_summary *summary = summary_of(import_text(text));
    dc_each (row, &summary->rows)
        count += row->error.runs > 0;
    return count;
}

#define WHOLE "100      cycles\n"
#define HALF "110      cpu-cycles    (50.00%)\n"

static void a_truth_is_of_the_same_work(void **state)
{
    (void)state;
    assert_int_equal(rows_with_error(BLOCK("./a", WHOLE, "0.1") BLOCK("./a", HALF, "8.0")), 1);
    assert_int_equal(
        rows_with_error(BLOCK("system wide", WHOLE, "1.0") BLOCK("system wide", HALF, "1.1")), 1);
    assert_int_equal(
        rows_with_error(BLOCK("system wide", WHOLE, "1.0") BLOCK("system wide", HALF, "1.5")), 0);
    assert_int_equal(
        rows_with_error(BLOCK("CPU(s) 0", WHOLE, "9.0") BLOCK("CPU(s) 0", HALF, "1.0")), 0);
    assert_int_equal(rows_with_error("1,,cycles,1000,100.00\n2,,cycles,525,50.00\n"), 1);
    assert_int_equal(rows_with_error("1,,cycles,1000,100.00\n2,,cycles,2000,50.00\n"), 0);
    assert_rows(BLOCK("system wide", WHOLE, "1.0") RUN(WHOLE), "cycles 100; cycles 100");
}

#define ON(pmu, share) "100      " pmu "/cycles/    (" share "%)\n"
#define NOT_ON(pmu) "<not counted>      " pmu "/cycles/    (0.00%)\n"

static void time_on_another_core_type_is_no_error(void **state)
{
    (void)state;
    assert_int_equal(rows_with_error(RUN(ON("cpu_atom", "100.00") NOT_ON("cpu_core"))
                                         RUN(ON("cpu_atom", "1.00") ON("cpu_core", "99.00"))),
                     0);
    assert_int_equal(rows_with_error(RUN(ON("cpu_core", "100.00")) RUN(ON("cpu_core", "60.00"))),
                     0);
    assert_int_equal(rows_with_error(RUN(ON("cpu_core", "100.00"))
                                         RUN(ON("cpu_core", "60.00") NOT_ON("cpu_atom"))),
                     1);
    const char *arm = RUN(ON("armv8_pmuv3_0", "100.00"))
        RUN(ON("armv8_pmuv3_0", "91.00") ON("armv8_pmuv3_1", "9.00"));
    assert_int_equal(rows_with_error(arm), 0);
    assert_string_equal(rows_with(import_text(arm), DC_CODE_CORE_TYPES),
                        "armv8_pmuv3_0/cycles/; armv8_pmuv3_1/cycles/");
    assert_int_equal(
        rows_with_error(RUN(ON("armv8_pmuv3_0", "100.00")) RUN(ON("armv8_pmuv3_0", "50.00"))), 1);
}

static void an_idle_thread_is_not_multiplexed(void **state)
{
    (void)state;
    assert_rows(RUN("  a-1      55      cs\n  b-2   <not counted>      cs\n"
                    "  c-3   <not counted>      cs    (0.00%)\n"),
                "cs on a-1 55; cs on b-2 not-counted; cs on c-3 0% not-counted");
}

static void impossible_counts_are_implausible(void **state)
{
    static const char *const cases[][2] = {
        {TABLE "1,instructions:u,0,9,9\n1,cs,0,9,9\n1,instructions:k,0,9,9\n", "instructions:u"},
        {RUN("4,000      cpu-cycles\n2,600,000      instructions\n"), "cpu-cycles; instructions"},
        {RUN("1,000      branches\n5,000      branch-misses\n"), "branches; branch-misses"},
        {RUN("1,000      instructions\n5,000      branches\n"), "instructions; branches"},
        {RUN("1,000,000      cycles\n9,000,000      instructions\n"), ""},
        {RUN("1,000      branches   (1.00%)\n5,000      branch-misses\n"), ""},
        {BLOCK("CPU(s) 3", "0      instructions:u\n", "1.0"), ""},
    };
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_string_equal(rows_with(import_text(cases[i][0]), DC_CODE_IMPLAUSIBLE), cases[i][1]);
}

static void totals_are_not_runs(void **state)
{
    static const char *const totals[] = {"Total,cs", "MEAN,cs",       "Grand total,cs",
                                         "Avg.,cs",  "Mean of 2:,cs", ",Sum"};
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(totals); i++) {
        struct dc_dataset *dataset = import_text(
            dc_format(test_pool(), TABLE "1,cs,10,9,9\n2,cs,20,9,9\n%s,7.5,,\n", totals[i]));
        assert_string_equal(rows_of(dataset), "cs 15 x2");
        assert_string_equal(rows_with(dataset, DC_CODE_INPUT_LEFT_OUT), "cs");
    }
    assert_rows(TABLE "max 1,cs,10,9,9\nmax 2,cs,20,9,9\n", "cs 15 x2");
    assert_string_equal(
        rows_with(import_text(TABLE "1,cs,1,9,9\nYhteensä,cs,1,9,9\n"), DC_CODE_INPUT_DOUBTFUL),
        "cs");
    assert_contains(import_refusal("4      cs\nMean:  4      cs\nMean:  5      faults\n"),
                    "input:2: ");
}

static void a_programs_words_are_not_counts(void **state)
{
    (void)state;
    struct dc_dataset *dataset =
        import_text("took 1,234 cycles\n  120 main.c\n12 page faults\n" RUN("4      cs\n"));
    assert_string_equal(rows_of(dataset), "cs 4");
    assert_int_equal(dataset->findings.len, 0);
    dataset = import_text("100 cycles\n" RUN("4      cs\n"));
    assert_string_equal(rows_of(dataset), "cs 4");
    assert_string_equal(rows_with(dataset, DC_CODE_INPUT_LEFT_OUT), "cs");
}

static void counts_after_an_unended_block_are_not_its_own(void **state)
{
    (void)state;
    struct dc_dataset *dataset =
        import_text(" Performance counter stats for './a':\n\n4      cs\nElsewhere:\n9      cs\n");
    assert_string_equal(rows_of(dataset), "cs 4; cs 9");
    assert_string_equal(dataset->series.at[1]->key.workload, "unnamed");
}

static void no_other_count_is_dropped(void **state)
{
    static const char *const cases[][2] = {
        {"#DIV/0!,,faults,9,100.00\n1,,cs,9,100.00\n", "input:1: "},
        {"#DIV/0!      faults\n1      cs\n", "input:1: "},
        {"100 cycles\n2,000 instructions\n", "input:1: "},
        {"result: 421,,cs,9,100.00\nresult: 422,,cs,8,100.00\n", "input:1: "},
        {"[ 50%] 421,,cs,9,100.00\n2,,faults,9,100.00\n", "input:1: "},
        {RUN("4      cs\n#   5      faults\n6      cycles\n"), "input:4: "},
        {RUN("4      cs\n") TABLE "1,cs,1,9,9\n", "input:7: "},
        {"CPU THREAD VAL ENA RUN TIME EVENT\n-1 7 1 1 1 1 cs\n2,,faults,9,100.00\n", "input:3: "},
        {"1,,cs,9,100.00\n> CPU THREAD VAL ENA RUN TIME EVENT\n", "input:2: "},
        {"Performance counter statistics:\n\n  1,234  cpu-cycles  # 1.2 GHz  (100%)\n",
         "simpleperf"},
    };
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_contains(import_refusal(cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aliases_have_one_name),
        cmocka_unit_test(aliases_pool_unless_one_run_has_both),
        cmocka_unit_test(a_truth_is_of_the_same_work),
        cmocka_unit_test(time_on_another_core_type_is_no_error),
        cmocka_unit_test(an_idle_thread_is_not_multiplexed),
        cmocka_unit_test(impossible_counts_are_implausible),
        cmocka_unit_test(totals_are_not_runs),
        cmocka_unit_test(a_programs_words_are_not_counts),
        cmocka_unit_test(counts_after_an_unended_block_are_not_its_own),
        cmocka_unit_test(no_other_count_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
