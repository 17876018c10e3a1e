/* doctor, list and surveys on a PMU that counts instructions and cycles, and reads 0 for the rest.
 */
#include "support/guest.h"
#include "workloads/known.h"

#define DOCTOR "detcount doctor --format json"

static json_t *core_of(json_t *report)
{
    return json_array_get(field(report, "cores"), 0);
}

static const char *const instructions_are_exact_and_dead_codes_broken_commands[] = {
    DOCTOR " --try r21=branches --try r8=instructions --try cycles=stores", "detcount doctor",
    NULL};
static void instructions_are_exact_and_dead_codes_broken(void **state)
{
    json_t *report = guest_json(state, 0), *row = find_row(report, "event=instructions");
    assert_true(json_is_true(field(row, "repeatable")) && json_is_true(field(row, "correct")));
    assert_true(number_at(row, "min") == KNOWN_LOOP_INSTRUCTIONS &&
                number_at(row, "overcount") == 0);
    find_row(report, "event=r8 verdict=exact");
    find_row(report, "event=cycles verdict=broken");
    find_row(report, "event=r21 verdict=broken status=ok max=0");
    find_row(report, "event=r6 quantity=loads verdict=broken status=ok max=0");
    row = find_row(report, "event=r7 quantity=stores verdict=broken");
    assert_true(number_at(row, "overcount") == -KNOWN_LOOP_STORES);
    assert_contains(guest_ok(state, 1).out,
                    "Hardware events count here. Exact: instructions. Broken: r6 and r7.");
}

static const char *const only_free_counters_are_claimed_commands[] = {
    DOCTOR, "hold-counters 2 " DOCTOR, "hold-counters 6 " DOCTOR, "hold-counters 6 detcount doctor",
    NULL};
static void only_free_counters_are_claimed(void **state)
{
    json_t *core = core_of(guest_json(state, 0));
    assert_true(number_at(core, "counters") == 6);
    assert_string_equal(json_string_value(json_array_get(field(core, "dedicated"), 0)), "cycles");
    assert_near(number_at(core, "rotation"), 0.004, 1e-9);
    assert_true(number_at(core_of(guest_json(state, 1)), "counters") == 4);
    assert_true(number_at(core_of(guest_json(state, 2)), "counters") == 0);
    assert_contains(guest_ok(state, 3).out, "No hardware counter is free.");
}

/* Each `sudo` line that doctor prints for the user is run, as root, and must do what it says. */
static const char *const its_commands_fix_what_is_missing_commands[] = {
    "echo 3 >/proc/sys/kernel/perf_event_paranoid; su user -c '" DOCTOR "'",
    "su user -c 'detcount doctor' | sed -n 's/^user-mode  *sudo //p' | sh >/dev/null; su user -c "
    "'" DOCTOR "'",
    "su user -c 'detcount list context-switches'",
    "su user -c 'detcount doctor' | sed -n '/^To fix/,/^$/p' | sed '1,2d; s/^[a-z-]*//' | "
    "sed \"s/sudo "
    "//g; s/\\$(id -g)/$(id -g user)/\" | sh >/dev/null; su user -c 'detcount doctor'",
    NULL};
static void its_commands_fix_what_is_missing(void **state)
{
    assert_null(field(core_of(guest_json(state, 0)), "counters"));
    find_row(guest_json(state, 0), "event=instructions status=not-permitted");
    assert_true(number_at(core_of(guest_json(state, 1)), "counters") == 6);
    find_row(guest_json(state, 1), "event=instructions verdict=exact");
    assert_contains(guest_ok(state, 2).out, "reads 0");
    assert_lacks(guest_ok(state, 3).out, "lacking");
    assert_contains(guest_ok(state, 3).out, "syscalls:sys_enter_getppid  system-calls  exact");
}

static const char *const list_says_what_opens_commands[] = {
    "detcount list --format json", "hold-counters 6 detcount list generic --format json", NULL};
static void list_says_what_opens(void **state)
{
    json_t *all = guest_json(state, 0);
    find_row(all, "event=instructions status=ok privilege=all");
    find_row(all, "event=cache-misses status=not-supported");
    find_row(all, "event=armv8_pmuv3/inst_retired/ kind=sysfs status=ok");
    assert_non_null(
        text_at(find_row(all, "event=INST_RETIRED kind=libpfm4 status=ok"), "description"));
    assert_contains(notes_of(all), "can open and still count nonsense");
    find_row(guest_json(state, 1), "event=instructions status=not-counted");
    find_row(guest_json(state, 1), "event=cycles status=ok");
}

static const char *const a_glob_surveys_the_processor_commands[] = {
    "detcount run -e 'inst_*:u,l1d_*:u' -r 3 --format json -- known-loop", NULL};
static void a_glob_surveys_the_processor(void **state)
{
    json_t *report = guest_json(state, 0);
    json_t *row = find_row(report, "event=INST_RETIRED verdict=deterministic");
    assert_true(number_at(row, "mean") == KNOWN_LOOP_INSTRUCTIONS);
    assert_true(number_at(find_row(report, "event=L1D_CACHE_ACCESS verdict=zero"), "running") == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(instructions_are_exact_and_dead_codes_broken),
        guest_test(only_free_counters_are_claimed),
        guest_test(its_commands_fix_what_is_missing),
        guest_test(list_says_what_opens),
        guest_test(a_glob_surveys_the_processor),
    };
    guest_prepare(tests, DC_LENGTH(tests), "--with \"$top/tests/guest/hold-counters.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
