/* scripts/test and scripts/deps, on stand-ins for test programs and for the package manager. */
#include "support/support.h"

#define PASSES "[ RUN      ] a\n[       OK ] a\n"
#define FAILS "[ RUN      ] b\n1 != 2\n[  FAILED  ] b\n"
#define SKIPS "[ RUN      ] c\nneeds a PMU\n[  SKIPPED ] c\n"
#define ENDS "[==========] 2 test(s) run.\n"

static struct outcome test_with(const char *options, const char *output, const char *ending)
{
    shell_ok("mkdir -p guest");
    write_file("guest/program", dc_format(test_pool(), "#!/bin/sh\necho '%s'\n%s", output, ending));
    return shell("chmod +x guest/program; '%s' %s ./guest/program", source_path("scripts/test"),
                 options);
}

static void totals_close_the_output(void **state)
{
    (void)state;
    struct outcome outcome = test_with("", PASSES SKIPS ENDS "[  SKIPPED ] c", "");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "SKIPPED c: needs a PMU");
    assert_true(dc_ends_with(outcome.out, "\n1 passed, 0 failed, 1 skipped\n"));
}

static void no_failure_passes(void **state)
{
    (void)state;
    const struct outcome outcomes[] = {
        test_with("", PASSES FAILS ENDS "[  FAILED  ] b", "exit 1"),
        test_with("", PASSES ENDS, "exit 23"),
        test_with("", PASSES, "kill -KILL $$"),
        test_with("", PASSES, "exit 0"),
        test_with("--no-skips guest", PASSES SKIPS ENDS, ""),
        test_with("--timeout 0.1", "", "exec sleep 100"),
    };
    for (size_t i = 0; i < DC_LENGTH(outcomes); i++) {
        assert_int_equal(outcomes[i].status, 1);
        assert_true(dc_ends_with(outcomes[i].out, " passed, 1 failed, 0 skipped\n"));
    }
}

/* A machine whose compiler finds no yaml.h until something is installed. */
static struct outcome deps(const char *user, const char *arguments)
{
    shell_ok("mkdir -p bin; rm -f log");
    write_file("bin/cc", "#!/bin/sh\ncase $* in *yaml.h*) test -e installed; esac\n");
    write_file("bin/apt-get", "#!/bin/sh\necho \"$*\" >>log; touch installed\n");
    write_file("bin/sudo", "#!/bin/sh\necho sudo >>log; exec \"$@\"\n");
    write_file("bin/id", dc_format(test_pool(), "#!/bin/sh\necho %s\n", user));
    return shell("chmod +x bin/*; touch log; CC=cc PATH=$PWD/bin:$PATH '%s' %s",
                 source_path("scripts/deps"), arguments);
}

static void installs_only_what_is_missing(void **state)
{
    (void)state;
    assert_fails(deps("1000", "--check build"), 1, "sudo apt-get install libyaml-dev\n");
    assert_string_equal(read_file("log"), "");

    assert_string_equal(deps("1000", "build").out, "Installing with sudo apt-get: libyaml-dev\n");
    assert_contains(read_file("log"), "sudo\n");
    assert_contains(read_file("log"), "install --no-install-recommends libyaml-dev\n");

    assert_int_equal(deps("1000", "build").status, 0);
    assert_string_equal(read_file("log"), "");

    shell_ok("rm installed");
    assert_int_equal(deps("0", "build").status, 0);
    assert_lacks(read_file("log"), "sudo");
    assert_fails(deps("0", "biuld"), 1, "Groups: build");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_close_the_output),
        cmocka_unit_test(no_failure_passes),
        cmocka_unit_test(installs_only_what_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
