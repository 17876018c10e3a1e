#include <limits.h>

#include "machine/core_design.h"
#include "machine/tracefs.h"
#include "support/machines.h"
#include "support/support.h"

static const char *cpus_read_back(const char *text)
{
    dc_cpus cpus;
    struct dc_error error;
    if (dc_cpus_parse(test_pool(), text, &cpus, &error) < 0)
        return "refused";
    return dc_cpus_text(test_pool(), &cpus);
}

static void cpu_lists_are_sorted_and_merged(void **state)
{
    (void)state;
    assert_string_equal(cpus_read_back("8, 2-3,0,1,3"), "0-3,8");
    assert_string_equal(cpus_read_back("16383"), "16383");
    const char *bad[] = {"", "1,", "3-1", "-1", "1-", "1-2-3", "a", "0x1", "0-99999999999"};
    for (size_t i = 0; i < DC_LENGTH(bad); i++)
        assert_string_equal(cpus_read_back(bad[i]), "refused");
}

static void a_xeon_has_sockets_and_boxes(void **state)
{
    (void)state;
    const struct dc_machine *xeon = made_up_machine("xeon");
    assert_int_equal(xeon->core_pmus, 1);
    assert_int_equal(xeon->paranoid, 2);
    assert_true(xeon->watchdog);
    assert_int_equal(dc_machine_cpu(xeon, 5)->socket, 0);
    assert_int_equal(dc_machine_cpu(xeon, 6)->socket, 1);
    assert_int_equal(dc_machine_pmu(xeon, "cpu")->mux_ns, 4000000);
    assert_int_equal(dc_machine_pmu(xeon, "msr")->kind, DC_PMU_OTHER);
    const struct dc_pmu *box = dc_machine_pmu(xeon, "uncore_imc_10");
    assert_int_equal(box->kind, DC_PMU_UNCORE);
    assert_int_equal(box->type, 23);
    assert_string_equal(dc_cpus_text(test_pool(), &box->cpus), "0,2");
}

static void core_types_and_offline_cpus_are_seen(void **state)
{
    (void)state;
    const struct dc_machine *arm = made_up_machine("big-little"), *zen = made_up_machine("zen");
    assert_int_equal(arm->core_pmus, 2);
    assert_true(dc_cpus_has(&dc_machine_pmu(arm, "armv8_cortex_a76")->cpus, 5));
    assert_int_equal(dc_machine_pmu(arm, "arm_spe_0")->kind, DC_PMU_OTHER);
    assert_int_equal(dc_machine_cpu(arm, 0)->socket, 0);
    assert_int_equal(zen->cpus.len, 3);
    assert_null(dc_machine_cpu(zen, 2));
}

static void an_empty_root_is_an_empty_machine(void **state)
{
    (void)state;
    const struct dc_machine *machine = dc_machine_read(test_pool(), scratch_path("nothing"));
    assert_int_equal(machine->pmus.len + machine->cpus.len, 0);
    assert_int_equal(machine->paranoid, INT_MIN);
    assert_int_equal(dc_tracefs_open(test_pool(), machine).status, DC_STATUS_NOT_SUPPORTED);
}

static const char *fact(const char *machine, const char *name)
{
    dc_pairs facts = dc_machine_fingerprint(test_pool(), made_up_machine(machine));
    return dc_pairs_find(&facts, name);
}

static void fingerprints_name_the_processor(void **state)
{
    (void)state;
    assert_string_equal(fact("xeon", "cpu"), "Xeon Gold 6130");
    assert_string_equal(fact("xeon", "hypervisor"), "none");
    assert_string_equal(fact("alder-lake", "cpu"), "Core i3-1215U");
    assert_string_equal(fact("alder-lake", "pmu"), "cpu_atom,cpu_core");
    assert_string_equal(fact("big-little", "cpu"), "Cortex-A55 + Cortex-A76");
    assert_string_equal(fact("vm", "hypervisor"), "kvm");
    assert_string_equal(fact("vm", "pmu"), "none");
    assert_string_equal(fact("vm", "kernel"), "6.1.0");
}

/* The code of the trusted event, or 0. */
static uint64_t trusted(const char *name, const char *pmu_name)
{
    const struct dc_machine *machine = made_up_machine(name);
    const struct dc_pmu *pmu = dc_machine_pmu(machine, pmu_name);
    struct dc_processor processor = dc_processor_of(test_pool(), machine, pmu);
    const struct dc_core_design *design = dc_core_design(&processor, pmu);
    return design ? design->codes[design->trusted] : 0;
}

static void each_core_type_has_its_own_trusted_event(void **state)
{
    (void)state;
    assert_int_equal(trusted("xeon", "cpu"), 0x1c4);
    assert_int_equal(trusted("alder-lake", "cpu_core"), 0x11c4);
    assert_int_equal(trusted("alder-lake", "cpu_atom"), 0x7ec4);
    assert_int_equal(trusted("zen", "cpu"), 0xd1);
    assert_int_equal(trusted("big-little", "armv8_cortex_a76"), 0x21);
    assert_int_equal(trusted("big-little", "armv8_cortex_a55"), 0);
}

static void an_interrupt_event_must_serve_every_core(void **state)
{
    (void)state;
    assert_string_equal(dc_interrupt_event(test_pool(), made_up_machine("xeon")), "r1cb");
    assert_string_equal(dc_interrupt_event(test_pool(), made_up_machine("zen")), "r2c");
    assert_null(dc_interrupt_event(test_pool(), made_up_machine("big-little")));
    assert_null(dc_interrupt_event(test_pool(), made_up_machine("vm")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpu_lists_are_sorted_and_merged),
        cmocka_unit_test(a_xeon_has_sockets_and_boxes),
        cmocka_unit_test(core_types_and_offline_cpus_are_seen),
        cmocka_unit_test(an_empty_root_is_an_empty_machine),
        cmocka_unit_test(fingerprints_name_the_processor),
        cmocka_unit_test(each_core_type_has_its_own_trusted_event),
        cmocka_unit_test(an_interrupt_event_must_serve_every_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
