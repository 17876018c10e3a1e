/* Nothing that was measured or saved is lost to a full disk, or to a file that goes away. */
#include "support/support.h"

#define RUN "detcount run -e page-faults:u --mux off --warmup 0 "
/* Counts lines in a file that is safe from the commands under test. */
#define ON_THIRD_RUN(command) "--prepare 'echo >>turns; [ $(wc -l <turns) != 3 ] || " command "' "

static int clear_folder(void **state)
{
    (void)state;
    return shell("rm -rf ./*").status;
}

static double runs_in(const char *file)
{
    json_t *report = shell_json("detcount report --format json %s", file);
    assert_no_finding(report, "incomplete", NULL);
    return number_at(find_row(report, "event=page-faults"), "runs");
}

static void test_no_room_leaves_the_old_file(void **state)
{
    (void)state;
    need_event("page-faults:u");
    static const char *const options[] = {"--force --save old", "--format json -o old",
                                          "--max-cv 99% -L n=1,2,3,4 --junit old"};
    write_file("old", "precious\n");
    /* A second name, so that a new file can't be renamed into its place. */
    shell_ok("ln old link");
    for (size_t i = 0; i < DC_LENGTH(options); i++) {
        const char *workload = i == 2 ? "true {n}" : "true";
        assert_int_equal(
            shell("ulimit -f 1; " RUN "-r 3 %s -- %s >/dev/null 2>&1", options[i], workload).status,
            1);
        assert_string_equal(read_file("old"), "precious\n");
    }
    shell_ok(RUN "-r 3 --force --save old -- true");
    assert_int_equal(runs_in("link"), 3);
}

static void test_a_deleted_or_emptied_file_is_put_back(void **state)
{
    (void)state;
    need_event("page-faults:u");
    static const char *const options[] = {"--prepare 'rm -f f'", "--prepare ': >f'",
                                          ON_THIRD_RUN("rm f")};
    for (size_t i = 0; i < DC_LENGTH(options); i++) {
        assert_contains(shell_ok(RUN "-r 40 --force --save f %s -- true", options[i]).err,
                        "deleted");
        assert_int_equal(runs_in("f"), 40);
    }
}

static void test_resumed_runs_are_put_back_too(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *run = RUN "-r 9 --save f --resume --prepare '[ ! -e now ] || rm -f f' -- true";
    shell_ok("%s && sed -i 5,\\$d f && touch now && %s", run, run);
    assert_int_equal(runs_in("f"), 9);
}

static void test_another_file_of_that_name_is_left_alone(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(RUN "-r 5 --save f " ON_THIRD_RUN("echo theirs >f") "-- true"), 1,
                 "./detcount-");
    assert_string_equal(read_file("f"), "theirs\n");
    assert_int_equal(runs_in("detcount-*.jsonl"), 5);
}

static void test_an_output_name_is_not_swept(void **state)
{
    (void)state;
    assert_fails(shell(RUN "-L n=1,2 --save 'o{n}.jsonl' -- true {n}"), 2, "--save");
    assert_fails(shell(RUN "-L n=1,2 -o 'o{n}.txt' -- true {n}"), 2, "{n}");
    assert_string_equal(shell_ok("ls").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_no_room_leaves_the_old_file, clear_folder),
        cmocka_unit_test_setup(test_a_deleted_or_emptied_file_is_put_back, clear_folder),
        cmocka_unit_test_setup(test_resumed_runs_are_put_back_too, clear_folder),
        cmocka_unit_test_setup(test_another_file_of_that_name_is_left_alone, clear_folder),
        cmocka_unit_test_setup(test_an_output_name_is_not_swept, clear_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
