/* Every command that reads the same runs tells of the same findings. */
#include <string.h>

#include "support/support.h"

#define RUN "detcount run -e page-faults:u --mux off -r 3 -w 0 --name job "
#define LEAVES_A_CHILD "-- sh -c 'sleep 60 &'"
#define INVALID "detcount: invalid: "

/* `turn` misses a run, which is a warning, and `none` is always 0, which is info. */
static int write_readings(void **state)
{
    (void)state;
    write_file("runs.csv", "run,event,mux,raw,enabled,running\n"
                           "1,some,off,5,9,9\n2,some,off,5,9,9\n3,some,off,5,9,9\n"
                           "1,none,off,0,9,9\n2,none,off,0,9,9\n3,none,off,0,9,9\n"
                           "4,turn,kernel,5,8,4\n5,turn,kernel,0,8,0\n");
    return 0;
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *text_of(const char *code)
{
    json_t *finding = finding_in(shell_json("detcount report runs.csv --format json"), code, NULL);
    assert_non_null(finding);
    return text_at(finding, "text");
}

static void assert_has_all_of(json_t *document, json_t *report, const char *label)
{
    json_t *wanted, *found;
    size_t i, j;
    assert_true(json_array_size(field(report, "findings")) >= 2);
    json_array_foreach (field(report, "findings"), i, wanted) {
        json_t *labelled = json_copy(wanted);
        json_object_set_new(labelled, "text", json_sprintf("%s%s", label, text_at(wanted, "text")));
        size_t matches = 0;
        json_array_foreach (field(document, "findings"), j, found)
            matches += json_equal(found, labelled);
        json_decref(labelled);
        assert_int_equal(matches, 1);
    }
}

static void compare_and_check_have_the_findings_of_report(void **state)
{
    (void)state;
    json_t *report = shell_json("detcount report runs.csv --format json");
    assert_finding(report, "no-turn", "turn");
    assert_finding(report, "always-zero", "none");
    assert_has_all_of(shell_json("detcount compare a=runs.csv b=runs.csv --format json"), report,
                      "a and b: ");
    json_t *check = shell_json("detcount check runs.csv --baseline runs.csv --max-change some=1%% "
                               "--format json");
    assert_has_all_of(check, report, "");
    assert_has_all_of(check, report, "baseline: ");
}

static void a_gate_that_passes_still_prints_the_warnings(void **state)
{
    (void)state;
    const char *log = shell_ok("detcount check runs.csv --max-cv some=1%% --junit gates.xml").err;
    const char *warning = dc_format(test_pool(), "warning: %s", text_of("no-turn"));
    assert_int_equal(occurrences(log, warning), 1);
    assert_lacks(log, text_of("always-zero"));
    assert_contains(read_file("gates.xml"), warning);
}

static void plot_has_them_in_its_page_or_on_stderr(void **state)
{
    (void)state;
    struct outcome page = shell("detcount plot runs.csv -o page.html");
    if (strstr(page.err, "plots need Python"))
        skip();
    assert_lacks(page.err, text_of("no-turn"));
    assert_contains(read_file("page.html"), "<li data-code=\"no-turn\"><b class=\"warning\">");
    assert_contains(read_file("page.html"), "<li data-code=\"always-zero\"><span>");
    const char *log = shell_ok("detcount plot runs.csv -o figure.svg").err;
    assert_int_equal(occurrences(log, text_of("no-turn")), 1);
    assert_lacks(log, text_of("always-zero"));
}

static void an_invalid_finding_reaches_stderr_once_and_stops_every_gate(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--save good -- sh -c :");
    struct outcome run = shell(RUN "--save bad --max-cv 99%% --format csv " LEAVES_A_CHILD);
    assert_int_equal(run.status, 4);
    assert_int_equal(occurrences(run.err, INVALID), 1);
    const struct {
        const char *command;
        int status;
    } cases[] = {
        {"report bad", 0},
        {"report bad --format csv", 0},
        {"report bad --readings", 0},
        {"compare good bad", 0},
        {"check bad --max-cv 99%", 4},
        {"check good --baseline bad --max-change 999% --format csv", 4},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        struct outcome outcome = shell("detcount %s", cases[i].command);
        assert_int_equal(outcome.status, cases[i].status);
        assert_int_equal(occurrences(outcome.err, INVALID), 1);
    }
    assert_contains(shell_ok("detcount compare good bad | grep '^page-faults'").out,
                    "children-killed");
    json_t *row = find_row(shell_json("detcount compare good bad --format json"), "file=bad");
    assert_contains(text_at(row, "reason"), "children-killed");
}

static void an_invalid_row_stays_out_of_a_benchmark_history(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--force --save left " LEAVES_A_CHILD);
    json_t *row = find_row(shell_json("detcount report left --format json"), "event=page-faults");
    assert_string_equal(text_at(row, "invalid"), "children-killed");
    json_t *entries = shell_json("detcount report left --format github-benchmark");
    assert_true(json_is_array(entries) && !json_array_size(entries));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_invalid_row_stays_out_of_a_benchmark_history),
        cmocka_unit_test(compare_and_check_have_the_findings_of_report),
        cmocka_unit_test(a_gate_that_passes_still_prints_the_warnings),
        cmocka_unit_test(plot_has_them_in_its_page_or_on_stderr),
        cmocka_unit_test(an_invalid_finding_reaches_stderr_once_and_stops_every_gate),
    };
    return cmocka_run_group_tests(tests, write_readings, NULL);
}
