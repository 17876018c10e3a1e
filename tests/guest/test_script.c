/* scripts/guest itself. */
#include <stdlib.h>

#include "support/support.h"

static struct outcome guest(const char *arguments)
{
    struct outcome outcome = shell("'%s' %s", source_path("scripts/guest"), arguments);
    if (outcome.status == 77) {
        print_message("%s", outcome.err);
        skip();
    }
    return outcome;
}

static void passes_on_bytes_files_and_status(void **state)
{
    (void)state;
    write_file("seven.c", "int main(void) { return 7; }\n");
    shell_ok("for i in $(seq 0 255); do printf \"\\\\$(printf %%o $i)\"; done >'all bytes';"
             "test $(wc -c <'all bytes') = 256");
    struct outcome outcome = guest("--with seven.c --with 'all bytes' --fetch made >got "
                                   "'cat all*; mkdir made; cp all* made/copy; echo hm >&2; seven'");
    assert_fails(outcome, 7, "hm\n");
    shell_ok("cmp got 'all bytes' && cmp made/copy 'all bytes'");
}

static void stops_a_command_that_hangs(void **state)
{
    (void)state;
    struct outcome outcome = guest("--timeout 0.1 'while :; do :; done'");
    assert_fails(outcome, 124, "stopped after 0.1 s");
}

static void the_phase_moves_the_workload(void **state)
{
    (void)state;
    write_file("phases", "print-phase\n"
                         "for phase in 0 0 1000 2000 3000; do\n"
                         "    DETCOUNT_GUEST_PHASE=$phase await-phase\n"
                         "    detcount run -e instructions:u --mux off -r 1 -w 0 --show-output "
                         "-- print-phase 2>&1 >/dev/null\n"
                         "done\n");
    struct outcome outcome =
        guest(dc_format(test_pool(), "--phase 2000 --with '%s' --with phases '. ./phases'",
                        source_path("tests/guest/print-phase.c")));
    assert_int_equal(outcome.status, 0);
    char *line = outcome.out;
    assert_in_range(strtol(line, &line, 10), 2000, 3999);
    (void)strtol(line, &line, 10); /* The first use of a counter takes longer. */
    long first = strtol(line, &line, 10);
    /* Each start must be nearer to its own phase than to the next one tried. */
    for (long phase = 1000; phase < 4000; phase += 1000)
        assert_near((strtol(line, &line, 10) - first + 4000) % 4000, phase, 499);
}

static void refuses_what_cannot_work(void **state)
{
    (void)state;
    assert_fails(guest("--with absent true"), 2, "absent: no such file");
    assert_fails(guest("--fetch ../x true"), 2, "within /work");
    assert_fails(guest("--dead-counter true"), 2, "need --pmu");
    assert_fails(guest("--pmu alderlake --cpus 1 true"), 2, "--cpus 2");
    assert_fails(guest("--phase 4000 true"), 2, "0 to 3999");
    assert_fails(guest("--cpus 3 --sockets 2 true"), 2, "multiple of --sockets");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_on_bytes_files_and_status),
        cmocka_unit_test(stops_a_command_that_hangs),
        cmocka_unit_test(the_phase_moves_the_workload),
        cmocka_unit_test(refuses_what_cannot_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
