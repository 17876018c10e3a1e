/* libpfm4's names, with libpfm4 told which processor it is on. Codes are from Intel's manual. */
#include <perfmon/pfmlib.h>
#include <stdlib.h>

#include "machine/core_design.h"
#include "support/events.h"
#include "support/machines.h"
#include "support/support.h"

static void pretend(const char *pmu)
{
    pfm_terminate();
    setenv("LIBPFM_FORCE_PMU", pmu, 1);
#ifndef __x86_64__
    skip(); /* libpfm4 holds the tables of one architecture */
#endif
}

static void unit_masks_and_modifiers_are_encoded(void **state)
{
    (void)state;
    pretend("skl");
    assert_string_equal(encodings_of("xeon", "BR_INST_RETIRED:CONDITIONAL"), "4:1c4");
    assert_string_equal(encodings_of("xeon", "skl::mem_inst_retired.all_stores"), "4:82d0");
    assert_string_equal(encodings_of("xeon", "inst_retired:any_p:c=2:e:i"), "4:28400c0");
    struct dc_event event = parse_event("xeon", "inst_retired:any_p:u=1:k=0:D");
    assert_string_equal(event.name, "inst_retired:any_p:D");
    assert_true(event.has_privilege && event.privilege == DC_USER);
    assert_int_equal(event.kind, DC_EVENT_CORE);
    assert_int_equal(event.filter, DC_FILTER_APPLIES);
    struct perf_event_attr attr = event.encodings.at[0].attr;
    assert_true(attr.pinned);
    assert_false(attr.exclude_kernel || attr.exclude_hv || attr.exclude_guest);
}

static void a_name_stays_on_the_core_type_it_was_made_for(void **state)
{
    (void)state;
    pretend("skl");
    assert_string_equal(encodings_of("alder-lake", "br_inst_retired:conditional"), "4:1c4");
    assert_string_equal(encodings_of("big-little", "cpu_clk_unhalted:thread_p"), "8:3c 9:3c");
    assert_contains(parse_event("big-little", "br_inst_retired:conditional").why.text, "each type");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    pretend("skl");
    assert_contains(refusal_of("xeon", "br_inst_retierd"), "Did you mean 'BR_INST_RETIRED'?");
    assert_contains(refusal_of("xeon", "br_inst_retired:condtional"), "mean 'CONDITIONAL'?");
    assert_contains(refusal_of("xeon", "br_inst_retierd:conditional"), "mean 'BR_INST_RETIRED:");
    assert_contains(refusal_of("xeon", "skk::inst_retired"), "Did you mean 'skl'?");
    assert_contains(refusal_of("xeon", "inst_retired:c=999"), "invalid event attribute value");
    assert_contains(refusal_of("xeon", "inst_retired:U"), "lower case");
    assert_contains(refusal_of("xeon", "inst_retired:period=9"), "not supported");
}

static void another_processor_s_name_gets_a_status(void **state)
{
    (void)state;
    pretend("skl");
    const char *names[] = {"inst_retired:stores", "core::inst_retired:any_p"};
    for (size_t i = 0; i < DC_LENGTH(names); i++) {
        struct dc_event event = parse_event("xeon", names[i]);
        assert_int_equal(event.status, DC_STATUS_NOT_SUPPORTED);
        assert_contains(event.why.text, "other processors");
    }
}

static void every_name_of_a_glob_has_its_unit_mask(void **state)
{
    (void)state;
    pretend("skl");
    assert_contains(names_of("xeon", "br_inst_retired*"), "BR_INST_RETIRED:NEAR_CALL");
    assert_contains(names_of("xeon", "br_inst_retired.*:u"), "BR_INST_RETIRED:NEAR_CALL");
    assert_contains(names_of("xeon", "skl::br_inst*"), "skl::BR_INST_RETIRED:NEAR_CALL");
    dc_events events = parse_events("xeon", "skl::*");
    assert_true(events.len > 200);
    dc_each (event, &events)
        assert_false(event->has_privilege);
}

static void assert_codes(const char *pmu, struct dc_processor processor, const char *names)
{
    pretend(pmu);
    const struct dc_core_design *design = dc_core_design(&processor, NULL);
    const unsigned long long codes[] = {design->codes[DC_COND_BRANCHES], design->codes[DC_LOADS],
                                        design->codes[DC_STORES], design->interrupts};
    dc_strings list = dc_split(test_pool(), names, ' ');
    for (size_t i = 0; i < list.len; i++)
        if (!dc_same(list.at[i], "-"))
            assert_string_equal(
                encodings_of("xeon", dc_format(test_pool(), "%s::%s", pmu, list.at[i])),
                dc_format(test_pool(), "4:%llx", codes[i]));
}

static struct dc_processor intel(unsigned model)
{
    return (struct dc_processor){.vendor = DC_VENDOR_INTEL, .family = 6, .model = model};
}

static void the_table_of_trusted_events_agrees_with_libpfm4(void **state)
{
    (void)state;
    assert_codes("core", intel(0x17), "- inst_retired:loads inst_retired:stores hw_int_rcv");
    assert_codes("wsm", intel(0x25),
                 "br_inst_retired:conditional mem_inst_retired:loads mem_inst_retired:stores");
    assert_codes("skl", intel(0x5e),
                 "br_inst_retired:conditional mem_inst_retired:all_loads "
                 "mem_inst_retired:all_stores hw_interrupts:received");
    assert_codes("icl", intel(0x7e),
                 "br_inst_retired:cond mem_inst_retired:all_loads mem_inst_retired:all_stores");
    assert_codes("slm", intel(0x37),
                 "br_inst_retired:jcc mem_uop_retired:any_ld mem_uop_retired:any_st");
    assert_codes("glm", intel(0x5c),
                 "br_inst_retired:jcc mem_uops_retired:all_loads mem_uops_retired:all_stores "
                 "hw_interrupts:received");
    assert_codes("amd64_fam19h_zen3", (struct dc_processor){.vendor = DC_VENDOR_AMD, .family = 25},
                 "retired_conditional_branch_instructions - - interrupt_taken");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unit_masks_and_modifiers_are_encoded),
        cmocka_unit_test(a_name_stays_on_the_core_type_it_was_made_for),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(another_processor_s_name_gets_a_status),
        cmocka_unit_test(every_name_of_a_glob_has_its_unit_mask),
        /* Last, since libpfm4 never forgets a PMU that it was once told to use. */
        cmocka_unit_test(the_table_of_trusted_events_agrees_with_libpfm4),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
