/*
 * The steps for hybrid CPUs against a real kernel. sysfs is made to show the one PMU as two, with
 * a CPU each. With two CPUs the emulator's instruction counts are not exact.
 */
#include "support/guest.h"

#define SPLIT_PMU                                                                                  \
    "real=/sys/bus/event_source/devices; mkdir split; "                                            \
    "for cpu in 0 1; do pmu=split/armv8_type$cpu; mkdir -p $pmu/events; echo $cpu >$pmu/cpus; "    \
    "cp -r $real/armv8_pmuv3/type $real/armv8_pmuv3/format $pmu/; "                                \
    "cp $real/armv8_pmuv3/events/* $pmu/events/; done; mount --bind split $real; "

static const char *const doctor_tries_each_core_type_commands[] = {
    SPLIT_PMU "detcount doctor --format json", "taskset 1 detcount doctor --format json", NULL};
static void doctor_tries_each_core_type(void **state)
{
    json_t *report = guest_json(state, 0);
    for (size_t type = 0; type < 2; type++) {
        json_t *row =
            find_row(report, dc_format(test_pool(), "event=armv8_type%zu/instructions/", type));
        assert_string_equal(text_at(row, "status"), "ok");
        assert_true(number_at(row, "min") >= number_at(row, "known"));
        assert_true(number_at(json_array_get(field(report, "cores"), type), "counters") == 6);
    }
    json_t *confined = guest_json(state, 1);
    find_row(confined, "event=armv8_type0/instructions/ status=ok");
    assert_contains(text_at(find_row(confined, "event=armv8_type1/instructions/"), "why"),
                    "affinity");
    assert_null(field(json_array_get(field(confined, "cores"), 1), "counters"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {guest_test(doctor_tries_each_core_type)};
    guest_prepare(tests, DC_LENGTH(tests), "--cpus 2");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
