/* What differs from one real processor to the next, on made-up machines. */
#include "backend/backend.h"
#include "plan/plan.h"
#include "support/machines.h"
#include "support/support.h"

static int quiet_cpu(const char *machine, const char *allowed)
{
    dc_cpus cpus;
    struct dc_error error;
    assert_int_equal(dc_cpus_parse(test_pool(), allowed, &cpus, &error), 0);
    return dc_machine_quiet_cpu(made_up_machine(machine), &cpus);
}

static void pin_chooses_the_last_of_the_fastest_cpus(void **state)
{
    (void)state;
    assert_int_equal(quiet_cpu("xeon", "0-7"), 7);
    assert_int_equal(quiet_cpu("alder-lake", "0-7"), 3);
    assert_int_equal(quiet_cpu("alder-lake", "1,5-6"), 1);
    assert_int_equal(quiet_cpu("alder-lake", "5-6"), 6);
    shell_ok("cd %s/sys/devices/system/cpu && for n in 0 1 2 3 4 5; do "
             "echo $((n == 2 ? 1024 : 400)) > cpu$n/cpu_capacity; done",
             machine_root("big-little"));
    assert_int_equal(quiet_cpu("big-little", "0-5"), 2);
}

static enum dc_status anything_counts(void *context, const dc_planned_events *events,
                                      struct dc_reason *why)
{
    (void)context, (void)events, (void)why;
    return DC_STATUS_OK;
}

static uint64_t emulated_slice(const struct dc_machine *machine)
{
    struct dc_pool *pool = test_pool();
    struct dc_configuration config = {.name = "w", .runs = 1};
    dc_append(pool, &config.sets, {"default", "r1,r2"});
    dc_append(pool, &config.muxes, DC_MUX_EMULATED);
    const struct dc_experiment experiment = {.configs = {&config, 1, 1}};
    const struct dc_prober prober = {.attempt = anything_counts, .descriptors = 1000};
    struct dc_catalog *catalog = dc_catalog_open(pool, machine, dc_backend_providers(pool));
    struct dc_plan plan;
    struct dc_error error;
    assert_int_equal(dc_plan_make(pool, &experiment, machine, catalog, &prober, &plan, &error), 0);
    dc_catalog_close(catalog);
    return plan.cells.at[plan.cells.len - 1]->slice_ns;
}

static void emulated_turns_last_as_long_as_the_kernel_s(void **state)
{
    (void)state;
    const char *pmus =
        dc_format(test_pool(), "%s/sys/bus/event_source/devices", machine_root("zen"));
    shell_ok("echo 1 > %s/cpu/perf_event_mux_interval_ms", pmus);
    assert_int_equal(emulated_slice(made_up_machine("zen")), 1000000);
    shell_ok("rm %s/cpu/perf_event_mux_interval_ms", pmus);
    assert_int_equal(emulated_slice(made_up_machine("zen")), 4000000);
}

static enum dc_quantity quantity(const char *machine, const char *name)
{
    return dc_event_quantity(made_up_machine(machine),
                             &(struct dc_event){.name = name, .kind = DC_EVENT_CORE});
}

static void stepping_is_a_truth_only_for_what_retires(void **state)
{
    (void)state;
    assert_int_equal(quantity("xeon", "inst_retired.any_p"), DC_INSTRUCTIONS);
    assert_int_equal(quantity("xeon", "skl::INST_RETIRED:ANY_P"), DC_INSTRUCTIONS);
    assert_int_equal(quantity("xeon", "inst_retired:any_p:c=2"), DC_QUANTITIES);
    assert_int_equal(quantity("xeon", "branch-instructions"), DC_BRANCHES);
    assert_int_equal(quantity("zen", "ex_ret_cond"), DC_COND_BRANCHES);
    assert_int_equal(quantity("xeon", "L1-dcache-loads"), DC_LOADS);
    assert_int_equal(quantity("xeon", "L1-dcache-stores"), DC_STORES);
    assert_int_equal(quantity("xeon", "L1-dcache-load-misses"), DC_QUANTITIES);
    assert_int_equal(quantity("zen", "L1-dcache-loads"), DC_QUANTITIES);
    assert_int_equal(quantity("big-little", "L1-dcache-stores"), DC_QUANTITIES);
}

static void recent_processors_have_a_trusted_event(void **state)
{
    (void)state;
    static const struct {
        struct dc_processor processor;
        uint64_t code, interrupts;
    } cases[] = {
        {{"Sapphire Rapids", DC_VENDOR_INTEL, 6, 0x8f, 0, false}, 0x11c4, 0},
        {{"Granite Rapids", DC_VENDOR_INTEL, 6, 0xad, 0, false}, 0x11c4, 0},
        {{"Sierra Forest", DC_VENDOR_INTEL, 6, 0xaf, 0, false}, 0x7ec4, 0},
        {{"Lunar Lake", DC_VENDOR_INTEL, 6, 0xbd, 0, false}, 0x100000011c4, 0},
        {{"Arrow Lake", DC_VENDOR_INTEL, 6, 0xc6, 0, false}, 0x100000011c4, 0},
        {{"Zen 5", DC_VENDOR_AMD, 0x1a, 0x44, 0, false}, 0xd1, 0x2c},
        {{"Neoverse N3", DC_VENDOR_ARM, 0x41, 0xd8e, 0, false}, 0x21, 0x86},
        {{"Neoverse V3", DC_VENDOR_ARM, 0x41, 0xd84, 0, false}, 0x21, 0x86},
        {{"AmpereOne", DC_VENDOR_ARM, 0xc0, 0xac3, 0, false}, 0x21, 0x86},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        const struct dc_core_design *design = dc_core_design(&cases[i].processor, NULL);
        assert_int_equal(design ? design->codes[design->trusted] : 0, cases[i].code);
        assert_int_equal(design ? design->interrupts : 0, cases[i].interrupts);
    }
    assert_null(
        dc_core_design(&(struct dc_processor){"", DC_VENDOR_ARM, 0xc0, 0xd8e, 0, false}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pin_chooses_the_last_of_the_fastest_cpus),
        cmocka_unit_test(emulated_turns_last_as_long_as_the_kernel_s),
        cmocka_unit_test(stepping_is_a_truth_only_for_what_retires),
        cmocka_unit_test(recent_processors_have_a_trusted_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
