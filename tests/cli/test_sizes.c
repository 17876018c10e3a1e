/* Limits are refused before the work, and large inputs give what small ones do. */
#include "support/support.h"

#define PLAN "detcount run --dry-run --privilege user --mux off "
#define POINTS "-L n=$(seq -s, 10000) -- true {n}"
#define TRACE(events)                                                                              \
    "for t in 1 2 3 4; do for e in $(seq " events "); do echo 0.0${t}0000000,$t,,e$e,10000000,"    \
    "100.00,,; done; done >trace.csv; "

static void too_many_rows_or_runs_are_refused(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(PLAN "-e $(yes page-faults | head -27 | paste -sd,) " POINTS), 2, "262144");
    assert_fails(shell(PLAN "-e page-faults -r 1001 " POINTS), 2, "10000000");
    assert_fails(shell(TRACE("20") "detcount replay -r 10000000 trace.csv"), 2, "100000000");
}

static void a_replay_of_many_events_tries_200_slots(void **state)
{
    (void)state;
    json_t *report = shell_json(TRACE("300") "detcount replay --mux emulated --format json "
                                             "trace.csv");
    json_t *row = find_row(report, "event=e1");
    assert_near(number_at(row, "places"), 300, 0);
    assert_near(number_at(row, "runs") + number_at(row, "uncounted"), 200, 0);
    /* The first 200 slots alone would get a turn in three runs of four. */
    assert_near(number_at(row, "runs"), 102, 2);
}

static void brackets_in_names_do_not_end_the_list_of_rows(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("detcount run -e page-faults:u --mux off -r1 --save runs "
             "--name '\"rows\":[{\\\\\"}],' -- true");
    json_t *row = find_row(shell_json("detcount report runs --format json"), "runs=1");
    assert_string_equal(text_at(row, "workload"), "\"rows\":[{\\\\\"}],");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_many_rows_or_runs_are_refused),
        cmocka_unit_test(a_replay_of_many_events_tries_200_slots),
        cmocka_unit_test(brackets_in_names_do_not_end_the_list_of_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
