/*
 * Where events count, on two sockets of two CPUs. With several CPUs the emulator's instruction
 * counts are not exact, so page faults stand in for them.
 */
#include "support/guest.h"

#define RUN "detcount run --format json -r 2 -w 0 --mux off -e page-faults:u "
#define ON_CPU_2 " -- taskset 4 touch-pages 5000"

/* taskset itself faults on whichever CPU it starts. */
enum { PAGES = 5000, STRAY = 200 };

static void assert_faults(json_t *report, const char *values, double pages)
{
    json_t *row = find_row(report, dc_format(test_pool(), "event=page-faults %s", values));
    assert_in_range(number_at(row, "mean"), pages, pages + STRAY);
    assert_null(field(row, "error"));
}

static size_t rows_in(json_t *report)
{
    return json_array_size(field(report, "rows"));
}

static const char *const cpus_choose_what_counts_commands[] = {
    RUN "-a" ON_CPU_2, RUN "-C 2" ON_CPU_2, RUN "-C 0-1,3" ON_CPU_2, RUN "-C 4" ON_CPU_2, NULL,
};

static void cpus_choose_what_counts(void **state)
{
    assert_faults(guest_json(state, 0), "status=ok", PAGES);
    assert_faults(guest_json(state, 1), "status=ok", PAGES);
    assert_faults(guest_json(state, 2), "status=ok", 0);
    assert_fails(guest_outcome(state, 3), 2, "0-3");
}

static const char *const rows_by_socket_and_cpu_commands[] = {
    RUN "-a --per-socket" ON_CPU_2,
    RUN "-C 0 --per-socket" ON_CPU_2,
    RUN "-a -A" ON_CPU_2,
    NULL,
};

static void rows_by_socket_and_cpu(void **state)
{
    json_t *sockets = guest_json(state, 0);
    assert_int_equal(rows_in(sockets), 2);
    assert_faults(sockets, "place=S0", 0);
    assert_faults(sockets, "place=S1", PAGES);

    assert_int_equal(rows_in(guest_json(state, 1)), 1);
    assert_faults(guest_json(state, 1), "place=S0", 0);

    json_t *cpus = guest_json(state, 2);
    assert_int_equal(rows_in(cpus), 4);
    for (int cpu = 0; cpu < 4; cpu++)
        assert_faults(cpus, dc_format(test_pool(), "place=CPU%d", cpu), cpu == 2 ? PAGES : 0);
}

static const char *const each_cpu_multiplexes_on_its_own_commands[] = {
    "taskset 1 hold-counters 3 detcount run --format json -r 2 -w 0 --mux kernel -a -A "
    "-e $(repeat 6 instructions:u) -- sh -c 'taskset 1 steady-load 10 & taskset 4 steady-load 10; "
    "wait'",
    NULL,
};

static void each_cpu_multiplexes_on_its_own(void **state)
{
    json_t *report = guest_json(state, 0);
    /* A partial round puts an event up to 6 ms ahead or behind, and the run takes over 90. */
    assert_near(number_at(find_row(report, "mux=kernel place=CPU0"), "running"), 0.5, 0.1);
    assert_near(number_at(find_row(report, "mux=kernel place=CPU2"), "running"), 1, 0);
    assert_near(number_at(find_row(report, "mux=off place=CPU0"), "running"), 1, 0);
}

static const char *const an_offline_cpu_is_left_out_commands[] = {
    "echo 0 >/sys/devices/system/cpu/cpu1/online;" RUN "-a -A" ON_CPU_2,
    RUN "-C 1" ON_CPU_2,
    NULL,
};

static void an_offline_cpu_is_left_out(void **state)
{
    assert_int_equal(rows_in(guest_json(state, 0)), 3);
    assert_faults(guest_json(state, 0), "place=CPU2", PAGES);
    assert_fails(guest_outcome(state, 1), 2, "0,2-3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(cpus_choose_what_counts),
        guest_test(rows_by_socket_and_cpu),
        guest_test(each_cpu_multiplexes_on_its_own),
        guest_test(an_offline_cpu_is_left_out),
    };
    guest_prepare(tests, DC_LENGTH(tests),
                  "--sockets 2 --cpus 4 --shift 3 --with \"$top/tests/guest/hold-counters.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
