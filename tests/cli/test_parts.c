/* Rows of regions and threads, from a result file that was written by hand. */
#include "support/support.h"

static json_t *report(const char *options)
{
    shell_ok("cp '%s' parts", source_path("tests/fixtures/results/parts.jsonl"));
    return shell_json("detcount report parts --format json %s", options);
}

static void overhead_is_taken_out_and_the_rest_scaled_once(void **state)
{
    (void)state;
    json_t *document = report("--expect instructions@hot=1000");
    json_t *hot = find_row(document, "event=instructions mux=off region=hot");
    assert_near(number_at(hot, "mean"), 1000, 0);
    assert_near(number_at(hot, "calls"), 2, 0);
    assert_near(number_at(hot, "overhead"), 10, 0);
    assert_near(number_at(hot, "overcount"), 0, 0);
    assert_string_equal(text_at(hot, "verdict"), "deterministic");

    json_t *whole = find_row(document, "event=instructions mux=off");
    assert_null(field(whole, "region"));
    assert_null(field(whole, "calls"));
    assert_null(field(whole, "overcount"));

    json_t *scaled = find_row(document, "mux=kernel region=hot");
    assert_near(number_at(scaled, "mean"), 1100, 0);
    assert_near(number_at(scaled, "uncounted"), 1, 0);
    assert_near(number_at(scaled, "error.bias"), 0.1, 1e-9);
}

static void a_name_that_a_run_lacks_counts_0_there(void **state)
{
    (void)state;
    json_t *document = report("");
    json_t *rare = find_row(document, "event=instructions mux=off region=rare");
    assert_near(number_at(rare, "runs"), 3, 0);
    assert_near(number_at(rare, "min"), 0, 0);
    assert_near(number_at(rare, "max"), 70, 0);
    assert_near(number_at(rare, "calls"), 1.0 / 3, 1e-9);
    assert_near(number_at(find_row(document, "event=branches region=rare"), "runs"), 3, 0);
    assert_near(number_at(find_row(document, "event=branches thread=worker"), "max"), 0, 0);
    assert_near(number_at(find_row(document, "event=instructions thread=asleep"), "runs"), 3, 0);
    assert_int_equal(json_array_size(field(report("-e duration_time"), "rows")), 1);
}

static void an_unbalanced_region_has_no_number_and_findings_cover_parts(void **state)
{
    (void)state;
    json_t *document = report("");
    json_t *open = find_row(document, "event=instructions mux=off region=open");
    assert_null(field(open, "mean"));
    assert_string_equal(text_at(open, "invalid"), "unbalanced");
    assert_contains(text_at(finding_in(document, "unbalanced", NULL), "text"), "'open'");
    assert_string_equal(text_at(find_row(document, "event=branches region=hot"), "invalid"),
                        "children-killed");
}

static void a_gate_can_name_one_region(void **state)
{
    (void)state;
    report("");
    const struct {
        const char *pattern;
        int status;
    } cases[] = {{"instructions:u@hot", 0}, {"instructions@h*", 0},   {"instructions@", 3},
                 {"instructions", 3},       {"instructions@rare", 3}, {"instructions@open", 4},
                 {"instructions@cold", 4}};
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_int_equal(
            shell("detcount check parts --min-runs 3 --deterministic '%s'", cases[i].pattern)
                .status,
            cases[i].status);
}

static void they_pass_through_readings_baselines_and_pooling(void **state)
{
    (void)state;
    json_t *direct = find_row(report(""), "mux=kernel region=hot");
    shell_ok("detcount report parts --readings > table.csv");
    json_t *again =
        find_row(shell_json("detcount report table.csv --format json"), "mux=kernel region=hot");
    const char *const same[] = {"mean", "calls", "overhead", "uncounted", "error.bias"};
    for (size_t i = 0; i < DC_LENGTH(same); i++)
        assert_near(number_at(again, same[i]), number_at(direct, same[i]), 0);

    shell_ok("sed 's/1010,/1110,/; s/\"id\":\"parts/&2/' parts > later");
    assert_int_equal(
        shell("detcount check later --baseline parts --max-increase instructions@hot=9%%").status,
        3);
    shell_ok("detcount check later --baseline parts --max-increase instructions@hot=11%%");
    json_t *pooled = shell_json("detcount report parts later --format json");
    assert_near(number_at(find_row(pooled, "event=instructions mux=off region=hot"), "mean"), 1050,
                0);
}

static void damaged_parts_are_refused(void **state)
{
    (void)state;
    report("");
    const char *const edits[] = {"s/\"row\":0/\"row\":1/",   "s/\"row\":0/\"row\":7/",
                                 "s/\"rare\"/\"hot\"/",      "s/\"rare\"/\"\"/",
                                 "s/\"region\":\"rare\",//", "s/1010,10,10/1010,10/"};
    for (size_t i = 0; i < DC_LENGTH(edits); i++)
        assert_int_equal(shell("sed '%s' parts > bad && detcount report bad", edits[i]).status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overhead_is_taken_out_and_the_rest_scaled_once),
        cmocka_unit_test(a_name_that_a_run_lacks_counts_0_there),
        cmocka_unit_test(an_unbalanced_region_has_no_number_and_findings_cover_parts),
        cmocka_unit_test(a_gate_can_name_one_region),
        cmocka_unit_test(they_pass_through_readings_baselines_and_pooling),
        cmocka_unit_test(damaged_parts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
