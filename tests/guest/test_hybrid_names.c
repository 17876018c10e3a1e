/* Names, pinning and permissions on the model of Alder Lake, whose last CPU is an E-core. */
#include <stdlib.h>

#include "support/guest.h"

#define RUN "detcount run -r 2 --mux off --privilege user --format json "

static const char *const pin_chooses_a_p_core_commands[] = {
    RUN "--stabilize pin -e cpu_core/instructions/,instructions -- known-loop", NULL};

static void pin_chooses_a_p_core(void **state)
{
    json_t *document = guest_json(state, 0);
    double all = number_at(find_row(document, "event=instructions"), "mean");
    assert_near(number_at(find_row(document, "event=cpu_core/instructions/"), "mean"), all,
                all / 20);
}

static const char *const a_cache_event_names_the_core_type_that_has_it_commands[] = {
    "detcount list --format json L1-dcache-load-misses L1-icache-loads "
    "cpu_core/L1-dcache-load-misses/",
    "taskset 1 perf stat -x, -e L1-dcache-load-misses known-loop 2>&1", NULL};

static void a_cache_event_names_the_core_type_that_has_it(void **state)
{
    json_t *document = guest_json(state, 0);
    assert_contains(text_at(find_row(document, "event=L1-dcache-load-misses"), "why"),
                    "cpu_core/L1-dcache-load-misses/");
    assert_contains(text_at(find_row(document, "event=L1-icache-loads"), "why"),
                    "cpu_atom/L1-icache-loads/");
    assert_true(
        json_is_true(field(find_row(document, "event=cpu_core/L1-dcache-load-misses/"), "opens")));
    assert_contains(guest_ok(state, 1).out, "cpu_core/L1-dcache-load-misses/");
}

static const char *const a_name_from_tables_counts_what_perf_counts_commands[] = {
    "mkdir t && echo '[{\"EventName\": \"SOME.EVENT\", \"EventCode\": \"0xc4\", \"Unit\": "
    "\"cpu_core\"}]' > t/x.json && " RUN
    "--stabilize pin --event-tables t -e some.event -- known-loop",
    "taskset 1 perf stat -x, -e cpu_core/event=0xc4/u known-loop 2>&1 | cut -d, -f1", NULL};

static void a_name_from_tables_counts_what_perf_counts(void **state)
{
    double perf = strtod(guest_ok(state, 1).out, NULL);
    assert_true(perf > 0);
    assert_near(number_at(find_row(guest_json(state, 0), "event=some.event"), "mean"), perf,
                perf / 20);
}

static const char *const a_total_ban_asks_for_the_capability_that_lifts_it_commands[] = {
    "echo 3 > /proc/sys/kernel/perf_event_paranoid; su user -c 'detcount run -e page-faults -- "
    "true'",
    NULL};

static void a_total_ban_asks_for_the_capability_that_lifts_it(void **state)
{
    assert_fails(guest_outcome(state, 0), 4, "CAP_SYS_ADMIN");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(pin_chooses_a_p_core),
        guest_test(a_cache_event_names_the_core_type_that_has_it),
        guest_test(a_name_from_tables_counts_what_perf_counts),
        guest_test(a_total_ban_asks_for_the_capability_that_lifts_it),
    };
    guest_prepare(tests, DC_LENGTH(tests), "--pmu alderlake --perf");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
