/* -a, -C, -A and --per-socket on this machine. Others' work counts too, so bounds are one-sided. */
#include <stdlib.h>

#include "machine/machine.h"
#include "support/support.h"

#define RUN "detcount run --mux off --privilege all -r 1 -w 0 --format json "
#define text(...) dc_format(test_pool(), __VA_ARGS__)

enum { PAGES = 3000, NAP_NS = 50000000 };

static const struct dc_machine *need_whole_cpus(void)
{
    if (shell(RUN "-a -e page-faults -- true").status == 4) {
        print_message("needs permission to count whole CPUs\n");
        skip();
    }
    return dc_machine_read(test_pool(), "");
}

static int allowed_cpu(void)
{
    return (int)strtol(shell_ok("sed -n 's/^Cpus_allowed_list:.//p' /proc/self/status").out, NULL,
                       10);
}

static size_t rows_of(json_t *report)
{
    return json_array_size(field(report, "rows"));
}

static void all_cpus_add_up_their_time(void **state)
{
    (void)state;
    const struct dc_machine *machine = need_whole_cpus();
    json_t *report = shell_json(RUN "-a -e cpu-clock -- sleep 0.05");
    json_t *row = find_row(report, "event=cpu-clock");
    assert_int_equal(rows_of(report), 1);
    assert_null(field(row, "place"));
    assert_true(number_at(row, "mean") >= (double)machine->cpus.len * NAP_NS);
    assert_true(number_at(row, "running") == 1);
    assert_contains(notes_of(report), "everything on those CPUs counts");
}

static void a_saved_file_gives_the_same_total(void **state)
{
    (void)state;
    need_whole_cpus();
    json_t *report = shell_json(RUN "-a -e page-faults --save all.jsonl -- touch-pages %d", PAGES);
    json_t *row = find_row(report, "event=page-faults");
    assert_true(number_at(row, "mean") >= PAGES);
    assert_true(number_at(row, "mean") == number_at(row, "raw_mean"));
    assert_true(json_equal(report, shell_json("detcount report all.jsonl --format json")));
}

static void each_cpu_gets_a_row(void **state)
{
    (void)state;
    const struct dc_machine *machine = need_whole_cpus();
    int pinned = allowed_cpu();
    json_t *report = shell_json(RUN "-a -A -e page-faults,cpu-clock --stabilize pin=%d -- sh -c "
                                    "'touch-pages %d; sleep 0.05'",
                                pinned, PAGES);
    assert_int_equal(rows_of(report), 2 * machine->cpus.len);
    dc_each (cpu, &machine->cpus)
        assert_true(number_at(find_row(report, text("event=cpu-clock place=CPU%d", cpu->id)),
                              "mean") >= NAP_NS);
    assert_true(number_at(find_row(report, text("event=page-faults place=CPU%d", pinned)),
                          "mean") >= PAGES);
}

static void a_cpu_list_counts_only_there(void **state)
{
    (void)state;
    need_whole_cpus();
    int pinned = allowed_cpu();
    json_t *report = shell_json(RUN "-C %d -A -e page-faults --stabilize pin=%d -- touch-pages %d",
                                pinned, pinned, PAGES);
    assert_int_equal(rows_of(report), 1);
    assert_true(number_at(find_row(report, text("place=CPU%d", pinned)), "mean") >= PAGES);
}

static void each_socket_gets_a_row(void **state)
{
    (void)state;
    const struct dc_machine *machine = need_whole_cpus();
    json_t *report = shell_json(RUN "-a --per-socket -e cpu-clock -- sleep 0.05");
    dc_strings sockets = {0};
    dc_each (cpu, &machine->cpus) {
        double siblings = 0;
        dc_each (other, &machine->cpus)
            siblings += other->socket == cpu->socket;
        dc_add_once(test_pool(), &sockets, "S%d", cpu->socket);
        assert_true(number_at(find_row(report, text("place=S%d", cpu->socket)), "mean") >=
                    siblings * NAP_NS);
    }
    assert_int_equal(rows_of(report), sockets.len);
}

static void the_time_stamp_counter_is_measured_once(void **state)
{
    (void)state;
    const struct dc_machine *machine = need_whole_cpus();
    need_event("msr/tsc/");
    json_t *report =
        shell_json("detcount run --mux off -r 1 --format json -a -A -e msr/tsc/ -- sleep 0.05");
    assert_int_equal(rows_of(report), machine->cpus.len);
    /* No such counter is slower than 100 MHz. */
    dc_each (cpu, &machine->cpus)
        assert_true(number_at(find_row(report, text("privilege=all place=CPU%d", cpu->id)),
                              "mean") > NAP_NS / 10.0);
    assert_contains(notes_of(report), "can't tell user from kernel");
}

static void an_ordinary_user_is_told_what_would_allow_it(void **state)
{
    (void)state;
    struct outcome outcome = shell(RUN "-a -e page-faults:u -- true");
    if (outcome.status == 0) {
        print_message("needs a user who may not count whole CPUs\n");
        skip();
    }
    assert_fails(outcome, 4, "PERFMON");
    assert_string_equal(text_at(find_row(parse_json(outcome.out), "event=page-faults"), "status"),
                        "not-permitted");
}

static void bad_scopes_are_refused(void **state)
{
    (void)state;
    assert_fails(shell(RUN "--per-socket -e page-faults -- true"), 2, "needs -a or -C");
    assert_fails(shell(RUN "-a -A --per-socket -e page-faults -- true"), 2, "only one way");
    assert_fails(shell(RUN "-C 16000 -e page-faults -- true"), 2, "CPU 16000 is not online");
    assert_fails(shell(RUN "-C first -e page-faults -- true"), 2, "not a list of CPUs");
    assert_fails(shell(RUN "-a -e step::instructions -- true"), 2, "follows one program");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_cpus_add_up_their_time),
        cmocka_unit_test(a_saved_file_gives_the_same_total),
        cmocka_unit_test(each_cpu_gets_a_row),
        cmocka_unit_test(a_cpu_list_counts_only_there),
        cmocka_unit_test(each_socket_gets_a_row),
        cmocka_unit_test(the_time_stamp_counter_is_measured_once),
        cmocka_unit_test(an_ordinary_user_is_told_what_would_allow_it),
        cmocka_unit_test(bad_scopes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
