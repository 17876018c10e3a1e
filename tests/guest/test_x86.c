/* CPU detection on x86 machines with model PMUs. There, events count only time. */
#include "support/support.h"

/* Leaves doctor.json, and run.json for the event. */
static void boot(const char *model, const char *event)
{
    struct outcome guest =
        shell("'%s' --x86 --pmu %s --fetch doctor.json --fetch run.json "
              "'detcount doctor --runs 3 --format json >doctor.json && "
              "detcount run -r 1 -w 0 --mux off --format json -e %s -- known-tiny >run.json'",
              source_path("scripts/guest"), model, event);
    if (guest.status == 77) {
        print_message("%s", guest.err);
        skip();
    }
    if (guest.status)
        fail_msg("scripts/guest: exit %d\n%s", guest.status, guest.err);
    assert_true(number_at(find_row(parse_json(read_file("run.json")), "status=ok"), "min") > 0);
}

static void assert_trusts(size_t core, const char *pmu, const char *event)
{
    json_t *report = parse_json(read_file("doctor.json"));
    json_t *type = json_array_get(field(report, "cores"), core);
    assert_string_equal(text_at(type, "pmu"), pmu);
    assert_string_equal(text_at(type, "trusted_event"), event);
    find_row(report, dc_format(test_pool(), "event=%s status=ok", event));
}

static void skylake_is_detected(void **state)
{
    (void)state;
    boot("skylake", "skl::BR_INST_RETIRED:COND");
    assert_trusts(0, "cpu", "r1c4");
}

static void alder_lake_has_two_designs(void **state)
{
    (void)state;
    boot("alderlake", "branches");
    assert_trusts(0, "cpu_atom", "cpu_atom/r7ec4/");
    assert_trusts(1, "cpu_core", "cpu_core/r11c4/");
}

static void zen_is_detected(void **state)
{
    (void)state;
    boot("zen", "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS");
    assert_trusts(0, "cpu", "rd1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skylake_is_detected),
        cmocka_unit_test(alder_lake_has_two_designs),
        cmocka_unit_test(zen_is_detected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
