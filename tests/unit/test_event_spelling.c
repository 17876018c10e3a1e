#include "event/event.h"
#include "support/support.h"

static void privilege_is_split_from_the_name(void **state)
{
    (void)state;
    static const struct {
        const char *text, *name;
        enum dc_privilege privilege;
    } cases[] = {
        {"cycles:u", "cycles", DC_USER},
        {"cycles:k", "cycles", DC_KERNEL},
        {"cycles:uk", "cycles", DC_ALL},
        {"cycles:ukh", "cycles", DC_ALL},
        {"cycles:ppuD", "cycles:ppD", DC_USER},
        {"cpu/cycles/k", "cpu/cycles/", DC_KERNEL},
        {"cpu/event=0x3c/:u", "cpu/event=0x3c/", DC_USER},
        {"cpu/cycles/up", "cpu/cycles/p", DC_USER},
        {"sched:sched_switch:k", "sched:sched_switch", DC_KERNEL},
        {"mem:0x1000/8:w:u", "mem:0x1000/8:w", DC_USER},
        {"mem:0x1000:u", "mem:0x1000", DC_USER},
        {"step::loads:u", "step::loads", DC_USER},
        {"syscalls:*:u", "syscalls:*", DC_USER},
        {"br_inst_retired.all_branches:upp", "br_inst_retired.all_branches:pp", DC_USER},
        {"skl::INST_RETIRED:ANY_P:u:c=1", "skl::INST_RETIRED:ANY_P:c=1", DC_USER},
        {"INST_RETIRED:u=1:k=0", "INST_RETIRED", DC_USER},
        {"INST_RETIRED:u=0", "INST_RETIRED", DC_KERNEL},
        {"INST_RETIRED:u:k", "INST_RETIRED", DC_ALL},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        const char *name;
        enum dc_privilege privilege;
        assert_true(dc_event_split_privilege(test_pool(), cases[i].text, &name, &privilege));
        assert_string_equal(name, cases[i].name);
        assert_int_equal(privilege, cases[i].privilege);
    }
}

static void what_only_looks_like_modifiers_stays(void **state)
{
    (void)state;
    const char *texts[] = {"cycles",     "cycles:pp",   "cycles:",      "probe_app:up", "probe:k",
                           "usb:hub",    "mine:keep",   "L2_LINES:UP",  "cpu/u/",       "u",
                           "mem:0x10:w", "step::loads", "inst:u=0:k=0", "skl::uk",      ""};
    for (size_t i = 0; i < DC_LENGTH(texts); i++) {
        const char *name;
        enum dc_privilege privilege;
        assert_false(dc_event_split_privilege(test_pool(), texts[i], &name, &privilege));
        assert_string_equal(name, texts[i]);
        assert_int_equal(privilege, DC_ALL);
    }
}

static void assert_filter(enum dc_filter filter, const char *names)
{
    dc_strings list = dc_split(test_pool(), names, ' ');
    dc_each (name, &list)
        if (dc_event_filter(*name) != filter)
            fail_msg("%s is '%s'", *name, dc_filter_names[dc_event_filter(*name)]);
}

static void filters_are_known_by_name(void **state)
{
    (void)state;
    assert_filter(DC_FILTER_APPLIES, "cycles page-faults faults r1c4 inst_retired:stores cpu/cs/ "
                                     "mem:0x10:w step::loads l1d:replacement A - B");
    assert_filter(DC_FILTER_IGNORED, "task-clock cpu-clock:D syscalls:sys_enter_read uprobes:f "
                                     "probe_libc:malloc duration_time perf::task-clock");
    assert_filter(DC_FILTER_KERNEL_ONLY, "cs context-switches migrations cpu-migrations "
                                         "raw_syscalls:sys_enter sched:sched_switch kmem:kfree "
                                         "exceptions:page_fault_user gpio:gpio_value probe:f "
                                         "msr:read_msr power:cpu_idle");
    assert_filter(DC_FILTER_REFUSED, "msr/tsc/ power/energy-pkg/ uncore_imc_0/cas_count_read/ "
                                     "unc_m_cas_count.rd skx_unc_imc0::UNC_M_CAS_COUNT:RD");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(privilege_is_split_from_the_name),
        cmocka_unit_test(what_only_looks_like_modifiers_stays),
        cmocka_unit_test(filters_are_known_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
