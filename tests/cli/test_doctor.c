/* doctor and list on this machine, whatever it has. tests/guest/ has them on a PMU. */
#include <string.h>

#include "support/support.h"

static json_t *examination(void)
{
    static json_t *report;
    if (!report)
        report = shell_json("detcount doctor --format json");
    return report;
}

static json_t *check_of(json_t *report, const char *name)
{
    json_t *checks = json_pack("{sO}", "rows", field(report, "checks"));
    json_t *check = find_row(checks, dc_format(test_pool(), "check=%s", name));
    json_decref(checks);
    return check;
}

static bool counts(const char *options)
{
    return shell("detcount run --mux off -r 1 -w 0 %s -- true", options).status == 0;
}

static void it_claims_no_counters_where_there_are_none(void **state)
{
    (void)state;
    json_t *report = examination(),
           *row = find_row(report, "quantity=instructions workload=known-loop");
    if (!dc_same(text_at(report, "machine.pmu"), "none")) {
        print_message("needs a machine without a PMU\n");
        skip();
    }
    assert_true(number_at(json_array_get(field(report, "cores"), 0), "counters") == 0);
    assert_string_equal(text_at(check_of(report, "counters"), "state"), "lacking");
    assert_string_not_equal(text_at(row, "status"), "ok");
    assert_null(field(row, "repeatable"));
    assert_null(field(row, "correct"));
    assert_null(field(row, "overcount"));
    assert_contains(shell_ok("detcount doctor").out, "Hardware events do not count here.");
    assert_true(json_is_false(field(
        find_row(shell_json("detcount list generic --format json"), "event=cycles"), "opens")));
}

static void events_that_need_no_pmu_are_exact(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *row = find_row(examination(), "event=page-faults");
    assert_string_equal(text_at(row, "verdict"), "exact");
    assert_true(json_is_true(field(row, "repeatable")) && json_is_true(field(row, "correct")));
    assert_true(number_at(row, "runs") == 10 && number_at(row, "min") == 100);
    assert_true(number_at(row, "overcount") == 0);
}

static void reference_counters_are_exact(void **state)
{
    (void)state;
    need_event("dbi::instructions");
    find_row(examination(), "event=dbi::instructions verdict=exact min=1006");
    need_event("valgrind::instructions");
    find_row(examination(), "event=valgrind::instructions verdict=exact min=1006");
    need_event("step::instructions");
    find_row(examination(), "event=step::instructions verdict=exact min=1006");
}

static void it_agrees_with_run_on_what_is_permitted(void **state)
{
    (void)state;
    static const struct dc_pair tries[] = {
        {"user-mode", "-e page-faults:u"},
        {"kernel-mode", "-e page-faults:k"},
        {"system-wide", "-a -e page-faults"},
        {"breakpoints", "-e mem:0x10000000/8:w:u"},
    };
    for (size_t i = 0; i < DC_LENGTH(tries); i++) {
        json_t *check = check_of(examination(), tries[i].name);
        bool is_ok = dc_same(text_at(check, "state"), "ok");
        assert_int_equal(is_ok, counts(tries[i].value));
        if (!is_ok && !dc_same(tries[i].name, "breakpoints"))
            assert_true(field(check, "command") || field(check, "advice"));
    }
}

static void an_event_that_counts_something_else_is_broken(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *options = "-r 3 --try minor-faults=stores --try dummy=loads";
    json_t *report = shell_json("detcount doctor %s --format json", options);
    json_t *row = find_row(report, "event=minor-faults quantity=stores verdict=broken");
    assert_true(json_is_false(field(row, "correct")));
    assert_near(number_at(row, "overcount"), -300000, 100);
    assert_null(field(find_row(report, "event=dummy verdict=broken"), "repeatable"));
    find_row(report, "event=dummy min=0 max=0");
    assert_finding(report, "known-count", "dummy");
    assert_no_finding(report, "known-count", "page-faults");
}

static void it_changes_no_mount(void **state)
{
    (void)state;
    shell_ok("mounted() { grep -c tracefs /proc/mounts; }; before=$(mounted); "
             "detcount list sched_switch; detcount doctor -r 3 && test $(mounted) = $before");
}

static void bad_usage_has_a_remedy(void **state)
{
    (void)state;
    assert_fails(shell("detcount doctor ls"), 2, "run --expect");
    assert_fails(shell("detcount doctor -r 2"), 2, "3");
    assert_fails(shell("detcount doctor --try cycles"), 2, "EVENT=QUANTITY");
    assert_fails(shell("detcount doctor --try cycles=store"), 2, "stores");
    assert_fails(shell("detcount doctor --try cycles:k=stores"), 2, "in user mode");
    assert_fails(shell("detcount doctor --columns verdikt"), 2, "verdict");
    assert_fails(shell("detcount list page-fautls"), 2, "Did you mean 'page-faults'?");
    assert_fails(shell("detcount list 'no-such-*'"), 2, "no event matches");
    assert_fails(shell("cp \"$(command -v detcount)\" alone && ./alone doctor"), 1, "make install");
}

static void list_agrees_with_run(void **state)
{
    (void)state;
    static const char *const names[] = {"page-faults", "instructions", "r11c4",
                                        "mem:0x10000000/8:w", "mem:0x10000000/8:r"};
    for (size_t i = 0; i < DC_LENGTH(names); i++) {
        json_t *report = shell_json("detcount list %s --format json", names[i]);
        json_t *row = find_row(report, dc_format(test_pool(), "event=%s", names[i]));
        bool opens = json_is_true(field(row, "opens"));
        assert_int_equal(opens, counts(dc_format(test_pool(), "-e %s", names[i])));
        assert_int_equal(opens, !field(row, "why"));
        assert_int_equal(opens, !finding_in(report, "unavailable", names[i]));
    }
}

static void the_overview_is_short_and_the_data_whole(void **state)
{
    (void)state;
    const char *page = shell_ok("detcount list").out;
    assert_contains(page, "page faults of every kind");
    assert_contains(page, "step::instructions");
    assert_lacks(page, "sched_switch");
    assert_contains(page, "racepoints");
    need_event("sched:sched_switch");
    find_row(shell_json("detcount list --format json"), "event=sched:sched_switch kind=tracepoint");
}

static size_t tried_of(const char *pattern, size_t *rows)
{
    json_t *all = field(shell_json("detcount list %s --format json", pattern), "rows");
    size_t tried = 0;
    *rows = json_array_size(all);
    for (size_t i = 0; i < *rows; i++)
        tried += json_is_true(field(json_array_get(all, i), "tried"));
    return tried;
}

static void one_tracepoint_is_tried_for_many(void **state)
{
    (void)state;
    size_t rows;
    need_event("syscalls:sys_enter_getppid");
    assert_int_equal(tried_of("'syscalls:*'", &rows), 1);
    assert_true(rows > 100);
    assert_contains(shell_ok("detcount list 'syscalls:*'").out, "likely");
    assert_int_equal(tried_of("'syscalls:*_getppid'", &rows), 2);
    assert_int_equal(rows, 2);
}

static void every_format_prints(void **state)
{
    (void)state;
    assert_contains(shell_ok("detcount doctor -r 3 --format markdown").out, "| watchdog ");
    assert_contains(shell_ok("detcount doctor -r 3 --format csv").out, "event,quantity,core,");
    assert_contains(shell_ok("detcount list software --format latex").out, "page-faults");
    assert_string_equal(
        shell_ok("detcount list minor-faults --format csv --columns event,kind").out,
        "event,kind\nminor-faults,software\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_claims_no_counters_where_there_are_none),
        cmocka_unit_test(events_that_need_no_pmu_are_exact),
        cmocka_unit_test(reference_counters_are_exact),
        cmocka_unit_test(it_agrees_with_run_on_what_is_permitted),
        cmocka_unit_test(an_event_that_counts_something_else_is_broken),
        cmocka_unit_test(it_changes_no_mount),
        cmocka_unit_test(bad_usage_has_a_remedy),
        cmocka_unit_test(list_agrees_with_run),
        cmocka_unit_test(the_overview_is_short_and_the_data_whole),
        cmocka_unit_test(one_tracepoint_is_tried_for_many),
        cmocka_unit_test(every_format_prints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
