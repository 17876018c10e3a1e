/* Runs of one executable, input, --prepare and scope are never mixed with another's. */
#include "support/support.h"

#define RUN "detcount run -e page-faults:u --mux off -r 3 "
#define JSON " --format json"

static int start_afresh(void **state)
{
    (void)state;
    return shell("rm -rf ./*; cp /bin/true prog; echo one >in").status;
}

static void test_another_workload_is_neither_pooled_nor_resumed(void **state)
{
    static const struct {
        const char *before, *run, *change, *named;
    } cases[] = {
        {"true", "-- ./prog", "echo >>prog", "executable"},
        {"true", "--input in -- ./prog", "echo two >in", "input"},
        {"true", "--prepare 'cp prog made' -- ./made", "echo >>prog", "executable"},
        {"true", "--prepare 'cp in made' --input made -- true", "echo two >in", "input"},
        {"echo '#!./prog' >s; chmod +x s", "-- ./s", "echo >>prog", "interpreter"},
        {"echo '#!/usr/bin/env prog' >s; chmod +x s", "--env PATH=. -- ./s", "echo >>prog",
         "interpreter"},
    };
    need_event("page-faults:u");
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        start_afresh(state);
        const char *run = cases[i].run;
        shell_ok("%s; " RUN "--save a %s && " RUN "--save same %s", cases[i].before, run, run);
        json_t *pooled = shell_json("detcount report a same" JSON);
        assert_int_equal(number_at(find_row(pooled, "event=page-faults"), "runs"), 6);
        assert_contains(shell_ok(RUN "--save a --resume %s", run).err, "no run");

        shell_ok("%s; " RUN "--save b %s", cases[i].change, run);
        assert_fails(shell("detcount report a b"), 2, cases[i].named);
        assert_fails(shell(RUN "--save a --resume %s", run), 2, cases[i].named);
        assert_contains(shell_ok("detcount compare a b").out, cases[i].named);
    }
}

static void test_settings_count_in_both_versions_of_the_file(void **state)
{
    static const char *const changes[][2] = {
        {"--input in", "input"}, {"--prepare true", "prepare"}, {"", "scope"}};
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--save a -- true");
    for (size_t i = 0; i < DC_LENGTH(changes); i++) {
        shell_ok(RUN "--force --save b %s -- true", changes[i][0]);
        if (!*changes[i][0])
            shell_ok("sed -i 's/\"settings\":{/&\"cpus\":\"0\",/; s/the workload/CPUs 0/' b");
        assert_fails(shell("detcount report a b"), 2, changes[i][1]);
        shell_ok("sed -E '1s/\"version\":2/\"version\":1/; "
                 "1s/\"controls\":\"none\",.*\"reference\"/\"controls\":\"none\",\"reference\"/; "
                 "s/,\"identity\":.*/}/' b >old");
        assert_fails(shell("detcount report a old"), 2, changes[i][1]);
    }
}

static void test_an_input_goes_by_its_contents(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--save a --input in -- true; cp in copy; " RUN "--save b --input copy -- true");
    shell_ok("detcount report a b");
    assert_no_finding(shell_json("detcount compare a b" JSON), "method-differs", NULL);
    /* As xxh128sum prints it. */
    write_file("empty", "");
    shell_ok(RUN "--save c --input empty -- true");
    assert_contains(read_file("c"), "99aa06d3014798d86001c324468d497f");
    shell_ok(RUN "--save d --input /dev/zero -- true; " RUN "--save e --input /dev/null -- true");
    assert_fails(shell("detcount report d e"), 2, "input");
}

static void test_another_build_is_no_truth(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--save off -- ./prog; echo >>prog; " RUN
                 "--mux emulated --counters 1/2 --save rotated -- ./prog");
    assert_fails(shell("detcount report off rotated"), 2, "executable");
}

static void test_a_change_during_the_experiment_stops_it(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(RUN "--prepare 'echo >>prog' -- ./prog"), 2, "executable");
    assert_fails(shell(RUN "--warmup 0 --save a --input in -- sh -c 'echo >>in'"), 2, "input");
    json_t *kept = shell_json("detcount report a" JSON);
    assert_int_equal(number_at(find_row(kept, "event=page-faults"), "runs"), 1);
    /* Each point has its own, written over the last within one tick of the clock. */
    json_t *sweep = shell_json(RUN JSON " -L n=1,2,3 --prepare 'echo {n} >in' --input in -- true");
    assert_no_finding(sweep, "input-varies", NULL);
}

static void test_prepare_may_make_a_new_input_each_time(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *run = RUN JSON " --warmup 0 --prepare 'echo >>in' --input in --resume";
    assert_finding(shell_json("%s --save a -- true", run), "input-varies", NULL);
    shell_ok("sed -i 4d a; %s --save a -- true && %s --save b -- true", run, run);
    assert_finding(shell_json("detcount report a b" JSON), "input-varies", NULL);
}

static void test_another_environment_is_a_warning(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--save a -- true; MORE=1 " RUN "--save b -- true");
    assert_finding(shell_json("detcount report a b" JSON), "environment-differs", NULL);
    assert_finding(shell_json("detcount compare a b" JSON), "environment-differs", NULL);
    assert_finding(shell_json("detcount check b --baseline a --max-change 90%%" JSON),
                   "environment-differs", NULL);
    shell_ok("sed -i 4d a; MORE=1 " RUN "--save a --resume -- true");
    assert_finding(shell_json("detcount report a" JSON), "environment-differs", NULL);

    const char *fixed = RUN "--stabilize fixed-env --save";
    shell_ok("%s c -- true; MORE=1 %s d -- true", fixed, fixed);
    assert_no_finding(shell_json("detcount compare c d" JSON), "environment-differs", NULL);
    shell_ok("sed -i 's/\"libc\":\"/&other /' d");
    assert_finding(shell_json("detcount report c d" JSON), "environment-differs", NULL);
}

static void test_a_baseline_expects_another_executable(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--save a -- ./prog; echo >>prog; " RUN "--save b -- ./prog");
    json_t *check = shell_json("detcount check b --baseline a --max-change 90%%" JSON);
    assert_finding(check, "executable-differs", NULL);
    assert_no_finding(check, "method-differs", NULL);
    assert_no_finding(shell_json("detcount compare a b" JSON), "method-differs", NULL);
}

static void test_valgrind_gives_its_version(void **state)
{
    (void)state;
    need_program("valgrind");
    shell_ok("detcount run -e valgrind::instructions -r 1 --warmup 0 --save a -- true");
    assert_contains(read_file("a"), dc_trim(shell_ok("valgrind --version").out));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_another_workload_is_neither_pooled_nor_resumed, start_afresh),
        cmocka_unit_test_setup(test_settings_count_in_both_versions_of_the_file, start_afresh),
        cmocka_unit_test_setup(test_an_input_goes_by_its_contents, start_afresh),
        cmocka_unit_test_setup(test_another_build_is_no_truth, start_afresh),
        cmocka_unit_test_setup(test_a_change_during_the_experiment_stops_it, start_afresh),
        cmocka_unit_test_setup(test_prepare_may_make_a_new_input_each_time, start_afresh),
        cmocka_unit_test_setup(test_another_environment_is_a_warning, start_afresh),
        cmocka_unit_test_setup(test_a_baseline_expects_another_executable, start_afresh),
        cmocka_unit_test_setup(test_valgrind_gives_its_version, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
