/* --stabilize and --env, as the workload sees them. */
#include <sched.h>
#include <unistd.h>

#include "support/support.h"

#define RUN "detcount run -e page-faults:u --mux off -w0 "

/* What the command prints in each of two runs. Skips where a container forbids the control. */
static const char *seen(const char *flags, const char *command)
{
    need_event("page-faults:u");
    struct outcome outcome = shell(RUN "-r2 --show-output %s -- %s", flags, command);
    if (outcome.status == 4) {
        print_message("%s", outcome.err);
        skip();
    }
    assert_int_equal(outcome.status, 0);
    return outcome.err;
}

static void assert_twice(const char *text, const char *once)
{
    assert_string_equal(text, dc_format(test_pool(), "%s%s", once, once));
}

static int allowed_cpu(bool last)
{
    cpu_set_t allowed;
    int found = -1;
    assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && (last || found < 0))
            found = cpu;
    return found;
}

static void no_aslr_fixes_the_addresses_of_children_too(void **state)
{
    (void)state;
    dc_strings lines = dc_split(
        test_pool(), seen("--stabilize no-aslr", "sh -c 'grep stack /proc/self/maps; :'"), '\n');
    assert_contains(lines.at[0], "[stack]");
    assert_string_equal(lines.at[0], lines.at[1]);
    assert_twice(seen("--stabilize no-aslr", "cat /proc/self/personality"), "00040000\n");
}

static void fixed_env_keeps_only_what_is_named(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *environment = shell_ok("KEPT=1 LOST=2 " RUN "-r1 --show-output --stabilize "
                                       "fixed-env --env KEPT --env 'SET=a,b=c' --env TZ=CET -- env")
                                  .err;
    assert_string_equal(environment,
                        "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n"
                        "LC_ALL=C\nTZ=CET\nKEPT=1\nSET=a,b=c\n");
}

static void env_alone_changes_one_variable(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_string_equal(
        shell_ok("A=1 AB=2 " RUN "-r1 --show-output --env A=3 -- printenv A AB").err, "3\n2\n");
    assert_fails(shell(RUN "--env NOT_SET_ANYWHERE -- true"), 2, "NOT_SET_ANYWHERE is not set");
    assert_fails(shell(RUN "--env =1 -- true"), 2, "has no name");
}

static void pin_takes_the_last_cpu_or_the_one_given(void **state)
{
    (void)state;
    const char *command = "grep Cpus_allowed_list /proc/self/status";
    struct dc_pool *pool = test_pool();
    assert_twice(seen("--stabilize pin", command),
                 dc_format(pool, "Cpus_allowed_list:\t%d\n", allowed_cpu(true)));
    assert_twice(seen(dc_format(pool, "--stabilize pin=%d", allowed_cpu(false)), command),
                 dc_format(pool, "Cpus_allowed_list:\t%d\n", allowed_cpu(false)));
}

static void no_thp_does_not_leak_into_other_runs(void **state)
{
    (void)state;
    if (shell("grep -q 'THP_enabled:.1' /proc/self/status").status) {
        print_message("transparent huge pages are off already\n");
        skip();
    }
    seen("-L control=no-thp,none --stabilize {control}",
         "sh -c 'grep THP_enabled /proc/self/status >>{control}'");
    assert_twice(read_file("no-thp"), "THP_enabled:\t0\n");
    assert_twice(read_file("none"), "THP_enabled:\t1\n");
}

static void hash_seeds_fix_the_order_of_perls_keys(void **state)
{
    (void)state;
    need_program("perl");
    assert_twice(seen("--stabilize hash-seeds", "printenv PYTHONHASHSEED"), "0\n");
    const char *keys = "perl -le '@h{a..z} = (); print keys %h'";
    dc_strings fixed = dc_split(test_pool(), seen("--stabilize hash-seeds", keys), '\n');
    assert_string_equal(fixed.at[0], fixed.at[1]);
}

static void portable_libc_gives_one_memmove_on_any_cpu(void **state)
{
    (void)state;
#ifndef __x86_64__
    print_message("the features are x86-64's\n");
    skip();
#endif
    need_program("cc");
    /* It prints where in libc the chosen routines are. */
    write_file(
        "chosen.c",
        "#include <stdio.h>\n#include <string.h>\n"
        "#define AT(f) ((char *)f - (char *)puts)\n"
        "int main(void) { printf(\"%td %td %td\\n\", AT(memmove), AT(strlen), AT(strcmp)); }");
    shell_ok("cc -fPIE -pie -o chosen chosen.c");
    const char *usual = seen("--stabilize all", "./chosen");
    const char *portable = seen("--stabilize portable-libc", "./chosen");
    assert_twice(usual, shell_ok("./chosen").out);
    assert_string_not_equal(portable, usual);
    /* Valgrind shows it another CPU. */
    need_event("dbi::instructions");
    assert_twice(portable, shell_ok("detcount run -r 1 -w 0 -e dbi::instructions --show-output "
                                    "--stabilize portable-libc -- ./chosen")
                               .err);
}

static void fifo_is_real_time_and_times_out(void **state)
{
    (void)state;
    /* The fields are the real-time priority and the policy. */
    const char *policy = "cut -d' ' -f40,41 /proc/self/stat";
    assert_twice(seen("--stabilize all", policy), "0 0\n");
    assert_twice(seen("--stabilize fifo", policy), "1 1\n");
    assert_fails(shell(RUN "--stabilize pin,fifo --timeout 100ms -- sh -c 'while :; do :; done'"),
                 1, "timed out");
}

static void a_control_that_cannot_be_applied_exits_4_and_runs_nothing(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(RUN "--stabilize pin=99999 -- touch ran"), 4, "pin can't be applied");
    need_program("setpriv");
    assert_fails(shell("ulimit -r 0; %s " RUN "--stabilize fifo -- touch ran",
                       geteuid() ? "" : "setpriv --bounding-set -sys_nice --inh-caps -sys_nice"),
                 4, "fifo can't be applied");
    shell_ok("test ! -e ran");
}

static void a_misspelt_control_is_refused(void **state)
{
    (void)state;
    assert_fails(shell(RUN "--stabilize aslr -- true"), 2, "Did you mean 'no-aslr'?");
    assert_fails(shell(RUN "--stabilize pin=0-1 -- true"), 2, "one CPU");
}

static void controls_are_recorded_and_values_are_not(void **state)
{
    (void)state;
    seen("--stabilize all --env TOKEN=secret-word --save with.jsonl", "true");
    seen("--save without.jsonl", "true");
    json_t *row = find_row(shell_json("detcount report with.jsonl --format json"), "mux=off");
    assert_contains(text_at(row, "controls"), "no-aslr,fixed-env,pin,no-thp,hash-seeds,env:TOKEN");
    assert_contains(shell_ok("detcount report with.jsonl").out, "Controls: no-aslr,");
    assert_lacks(read_file("with.jsonl"), "secret-word");
    assert_fails(shell("detcount report with.jsonl without.jsonl"), 2, "controls");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_aslr_fixes_the_addresses_of_children_too),
        cmocka_unit_test(fixed_env_keeps_only_what_is_named),
        cmocka_unit_test(env_alone_changes_one_variable),
        cmocka_unit_test(pin_takes_the_last_cpu_or_the_one_given),
        cmocka_unit_test(no_thp_does_not_leak_into_other_runs),
        cmocka_unit_test(hash_seeds_fix_the_order_of_perls_keys),
        cmocka_unit_test(portable_libc_gives_one_memmove_on_any_cpu),
        cmocka_unit_test(fifo_is_real_time_and_times_out),
        cmocka_unit_test(a_control_that_cannot_be_applied_exits_4_and_runs_nothing),
        cmocka_unit_test(a_misspelt_control_is_refused),
        cmocka_unit_test(controls_are_recorded_and_values_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
