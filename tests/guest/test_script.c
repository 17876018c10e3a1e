/* scripts/guest itself. */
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

static void refuses_what_cannot_work(void **state)
{
    (void)state;
    assert_fails(guest("--with absent true"), 2, "absent: no such file");
    assert_fails(guest("--fetch ../x true"), 2, "within /work");
    assert_fails(guest("--cpus 3 --sockets 2 true"), 2, "multiple of --sockets");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_on_bytes_files_and_status),
        cmocka_unit_test(stops_a_command_that_hangs),
        cmocka_unit_test(refuses_what_cannot_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
