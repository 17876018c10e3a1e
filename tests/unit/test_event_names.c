/* The expected numbers are those of linux/perf_event.h and of the made-up machines' files. */
#include <linux/hw_breakpoint.h>

#include "support/events.h"
#include "support/support.h"

static struct perf_event_attr attr_of(const char *text)
{
    struct dc_event event = parse_event("xeon", text);
    assert_int_equal(event.status, DC_STATUS_OK);
    return event.encodings.at[0].attr;
}

static void generic_names_and_their_aliases(void **state)
{
    (void)state;
    assert_string_equal(encodings_of("xeon", "cpu-cycles"), "0:0");
    assert_string_equal(encodings_of("xeon", "branch-misses"), "0:5");
    assert_string_equal(encodings_of("xeon", "cs"), "1:3");
    assert_string_equal(encodings_of("xeon", "r1c4"), "4:1c4");
    assert_string_equal(encodings_of("xeon", "L1-dcache-load-misses"), "3:10000");
    assert_string_equal(encodings_of("xeon", "dtlb-write"), "3:103");
    assert_string_equal(encodings_of("xeon", "LLC-prefetch-misses"), "3:10202");
    assert_string_equal(encodings_of("xeon", "branch-load-misses"), "3:10005");
    assert_string_equal(parse_event("xeon", "task-clock").unit, "ns");
    assert_int_equal(parse_event("xeon", "software/config=3/").filter, DC_FILTER_KERNEL_ONLY);
    assert_string_equal(parse_event("xeon", "cycles").encodings.at[0].pmu->name, "cpu");
    assert_null(parse_event("vm", "cycles").encodings.at[0].pmu);
}

static void a_hybrid_machine_gets_one_encoding_for_each_core_type(void **state)
{
    (void)state;
    assert_string_equal(encodings_of("alder-lake", "instructions"), "0:a00000001 0:400000001");
    assert_string_equal(encodings_of("alder-lake", "LLC-loads"), "3:a00000002 3:400000002");
    assert_string_equal(encodings_of("alder-lake", "rc4"), "10:c4 4:c4");
    assert_string_equal(encodings_of("alder-lake", "faults"), "1:2");
    assert_string_equal(encodings_of("alder-lake", "cpu_atom/cycles/"), "0:a00000000");
    assert_string_equal(encodings_of("alder-lake", "cpu_atom/r7ec4/"), "10:7ec4");
    assert_string_equal(encodings_of("big-little", "br_retired"), "8:21 9:21");
    assert_string_equal(encodings_of("big-little", "instructions"), "8:8 9:8");
    assert_string_equal(encodings_of("big-little", "bus-cycles"), "0:800000006 0:900000006");
    assert_contains(parse_event("alder-lake", "cpu/event=1/").why.text, "cpu_atom, cpu_core");
}

static void terms_fill_the_bits_of_their_formats(void **state)
{
    (void)state;
    assert_string_equal(encodings_of("xeon", "cpu/event=0xa8, umask=1,cmask=10,inv/"), "4:a8001a8");
    assert_string_equal(encodings_of("zen", "cpu/event=0x28f,umask=3/"), "4:20000038f");
    assert_string_equal(encodings_of("xeon", "msr/event=0xffffffffffffffff/"),
                        "7:ffffffffffffffff");
    assert_int_equal(attr_of("cpu/mem-loads/").config1, 3);
    assert_int_equal(attr_of("cpu/ldlat=48,mem-loads/").config1, 48);
    assert_int_equal(attr_of("uncore_imc_1/on_channel,channel=2/").config2, 0x20);
    assert_string_equal(names_of("xeon", "cpu/event=1,name='a,b/c'/u,cs"), "a,b/c cs");

    assert_contains(refusal_of("xeon", "cpu/event=0x100/"), "The most is 0xff");
    assert_contains(refusal_of("xeon", "cpu/event=3c/"), "'3c' is not a number");
    assert_contains(refusal_of("xeon", "cpu/event=-1/"), "not a number");
    assert_contains(refusal_of("xeon", "uncore_imc/on_channel/"), "needs a value for 'channel'");
    assert_contains(refusal_of("xeon", "cpu/cpu-cycles,instructions/"), "a second event");
    assert_contains(refusal_of("xeon", "cpu//"), "no event is between");
    assert_contains(refusal_of("xeon", "cpu/event=1"), "closing slash");
    assert_contains(refusal_of("xeon", "cpu/event=1,freq=9/"), "for sampling");
}

static void an_uncore_name_covers_every_box(void **state)
{
    (void)state;
    const char *names[] = {"uncore_imc/cas_count_read/", "uncore_imc_*/cas_count_read/",
                           "imc/cas_count_read/", "cas_count_read"};
    for (size_t i = 0; i < DC_LENGTH(names); i++) {
        assert_string_equal(encodings_of("xeon", names[i]), "20:304 21:304 22:304 23:304");
        struct dc_event event = parse_event("xeon", names[i]);
        assert_int_equal(event.kind, DC_EVENT_UNCORE);
        assert_int_equal(event.filter, DC_FILTER_REFUSED);
        assert_string_equal(event.unit, "MiB");
        assert_true(event.scale == 64.0 / (1 << 20));
    }
    assert_string_equal(encodings_of("xeon", "uncore_imc_1/cas_count_read/"), "21:304");
    assert_true(parse_event("xeon", "power/energy-pkg/").scale == 0x1p-32);
    assert_int_equal(parse_event("xeon", "msr/tsc/").kind, DC_EVENT_SOFTWARE);
    assert_int_equal(parse_event("xeon", "msr/tsc/").filter, DC_FILTER_REFUSED);
}

static void tracepoints_come_from_tracefs(void **state)
{
    (void)state;
    assert_string_equal(encodings_of("xeon", "sched:sched_switch:k"), "2:13c");
    assert_int_equal(parse_event("xeon", "sched:sched_switch").filter, DC_FILTER_KERNEL_ONLY);
    assert_int_equal(parse_event("xeon", "syscalls:sys_enter_read").filter, DC_FILTER_IGNORED);
    struct dc_event probe = parse_event("xeon", "mine:up");
    assert_string_equal(probe.name, "mine:up");
    assert_false(probe.has_privilege);
    assert_int_equal(probe.filter, DC_FILTER_IGNORED);
}

static void breakpoints_take_perf_s_defaults(void **state)
{
    (void)state;
    struct perf_event_attr plain = attr_of("mem:4096"), full = attr_of("mem:0x404040/8:w:u");
    assert_true(plain.bp_addr == 4096 && plain.bp_len == 4 && plain.bp_type == HW_BREAKPOINT_RW);
    assert_true(full.bp_addr == 0x404040 && full.bp_len == 8 && full.bp_type == HW_BREAKPOINT_W);
    assert_int_equal(attr_of("mem:0x1001:x").bp_len, sizeof(long));
    assert_string_equal(names_of("xeon", "mem:8/8:w,mem:16/8:w"), "mem:8/8:w mem:16/8:w");
    assert_contains(refusal_of("xeon", "mem:main"), "'main' is not an address");
    assert_contains(refusal_of("xeon", "mem:0x10/3"), "1, 2, 4 or 8");
    assert_contains(refusal_of("xeon", "mem:0x10:wx"), "r, w, rw and x");
    assert_contains(refusal_of("xeon", "mem:0x11/8:w"), "mem:0x11/1");
}

static void modifiers_go_in_the_attr_or_are_refused(void **state)
{
    (void)state;
    struct perf_event_attr attr = attr_of("cycles:uppDIHe");
    assert_int_equal(attr.precise_ip, 2);
    assert_true(attr.pinned && attr.exclusive && attr.exclude_idle && attr.exclude_guest);
    assert_false(attr.exclude_kernel || attr.exclude_user || attr.exclude_hv || attr.exclude_host);
    assert_true(attr_of("cpu/event=1/G").exclude_host);
    assert_contains(refusal_of("xeon", "cycles:uh"), "hypervisor");
    assert_contains(refusal_of("xeon", "cycles:S"), "not supported");
    assert_contains(refusal_of("vm", "cpu/event=1/b"), "not supported");
    assert_contains(refusal_of("xeon", "cycles:pppp"), ":ppp.");
    assert_contains(refusal_of("xeon", "cycles:uu"), "repeated");
    assert_contains(refusal_of("xeon", "cycles:"), "no modifier follows");
}

static void reference_counters_see_user_mode_only(void **state)
{
    (void)state;
    struct dc_event event = parse_event("vm", "step::cond-branches");
    assert_string_equal(event.provider->name, "step");
    assert_true(event.has_privilege && event.privilege == DC_USER && !event.encodings.len);
    assert_string_equal(parse_event("vm", "valgrind::loads:u").provided, "loads");
    assert_contains(refusal_of("vm", "step::loads:k"), "user mode only");
    assert_contains(refusal_of("vm", "valgrind::cond-branches"), "There are valgrind::");
}

static void another_machine_s_name_gets_a_status(void **state)
{
    (void)state;
    static const struct {
        const char *machine, *name, *why;
        enum dc_status status;
    } cases[] = {
        {"vm", "cpu/event=0x3c/", "no PMU named 'cpu'", DC_STATUS_NOT_SUPPORTED},
        {"zen", "uncore_imc/cas_count_read/", "amd_l3", DC_STATUS_NOT_SUPPORTED},
        {"xeon", "kvm:kvm_exit", "module", DC_STATUS_NOT_SUPPORTED},
        {"vm", "sched:sched_switch", "mount -t tracefs", DC_STATUS_NOT_PERMITTED},
        {"vm", "wireless:made_up", "mount -t tracefs", DC_STATUS_NOT_PERMITTED},
        {"vm", "syscalls:*", "mount -t tracefs", DC_STATUS_NOT_PERMITTED},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        struct dc_event event = parse_event(cases[i].machine, cases[i].name);
        assert_string_equal(event.name, cases[i].name);
        assert_int_equal(event.status, cases[i].status);
        assert_contains(dc_reason_text(test_pool(), event.why), cases[i].why);
        assert_int_equal(event.encodings.len, 0);
    }
}

static void a_misspelt_name_gets_the_nearest(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cycels:u", "cycles"},
        {"pagefaults", "page-faults"},
        {"L1-dcache-load-mises", "L1-dcache-load-misses"},
        {"cycles:U", ":u"},
        {"cpy/event=1/", "cpu"},
        {"uncore_icm/cas_count_read/", "uncore_imc"},
        {"cpu/evnet=1/", "event"},
        {"uncore_imc/cas_count_raed/", "cas_count_read"},
        {"cas_cuont_read", "uncore_imc/cas_count_read/"},
        {"sched:sched_swich", "sched:sched_switch"},
        {"shed:sched_switch", "sched:sched_switch"},
        {"sched_switch", "sched:sched_switch"},
        {"syscalls:openat", "syscalls:sys_enter_openat"},
        {"sycalls:*", "syscalls:*"},
        {"step::instructons", "step::instructions"},
        {"valgrid::loads", "valgrind"},
        {"instrucions|step::instructions", "instructions"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_contains(refusal_of("xeon", cases[i][0]),
                        dc_format(test_pool(), "Did you mean '%s'?", cases[i][1]));
    assert_contains(refusal_of("xeon", "qqqqqqqqqq"), "detcount list");
    assert_contains(refusal_of("xeon", "duration-time"), "'duration_time'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generic_names_and_their_aliases),
        cmocka_unit_test(a_hybrid_machine_gets_one_encoding_for_each_core_type),
        cmocka_unit_test(terms_fill_the_bits_of_their_formats),
        cmocka_unit_test(an_uncore_name_covers_every_box),
        cmocka_unit_test(tracepoints_come_from_tracefs),
        cmocka_unit_test(breakpoints_take_perf_s_defaults),
        cmocka_unit_test(modifiers_go_in_the_attr_or_are_refused),
        cmocka_unit_test(reference_counters_see_user_mode_only),
        cmocka_unit_test(another_machine_s_name_gets_a_status),
        cmocka_unit_test(a_misspelt_name_gets_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
