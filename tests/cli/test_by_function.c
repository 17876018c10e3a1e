/* --by-function, on page faults and dbi:: events, which are exact without a PMU. */
#include "support/support.h"

#define RUN "detcount run -w 0 -r 3 --privilege user --mux off --format json "
#define SPLIT RUN "--by-function "

/* operator|(A, A) takes a page fault for each of PAGES, or of a number that changes each run. */
static const char source[] =
    "#include <stdio.h>\n"
    "#include <sys/mman.h>\n"
    "#include <unistd.h>\n"
    "void touch(volatile char *memory, long pages, long size) __asm__(\"_Zor1AS_\" SUFFIX);\n"
    "void touch(volatile char *memory, long pages, long size)\n"
    "{ for (long i = 0; i < pages; i++) memory[i * size] = 1; }\n"
    "int main(int argc, char **argv) {\n"
    "  long pages = PAGES, size = getpagesize();\n"
    "  if (argc > 1) { FILE *log = fopen(argv[1], \"a\"); fputc(0, log); fflush(log);\n"
    "                  pages += ftell(log) % 5 * 40; }\n"
    "  char *memory = mmap(0, pages * size, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
    "  madvise(memory, pages * size, MADV_NOHUGEPAGE);\n"
    "  touch(memory, pages, size); }\n";
#define TOUCH "operator|(A, A)"

static int build_twice(void **state)
{
    (void)state;
    write_file("touch.c", source);
    shell_ok("cc -DPAGES=1000 -DSUFFIX='\"\"' -o old touch.c && "
             "cc -DPAGES=1100 -DSUFFIX='\".isra.0\"' -o new touch.c");
    return 0;
}

static json_t *first_function(json_t *row)
{
    json_t *first = json_array_get(field(row, "functions"), 0);
    assert_non_null(first);
    return first;
}

static void assert_adds_up(json_t *row, const char *figure)
{
    size_t i;
    json_t *function;
    double sum = 0;
    json_array_foreach (field(row, "functions"), i, function)
        sum += number_at(function, figure);
    assert_near(sum, number_at(row, figure), 1e-6);
}

static void every_fault_is_in_a_function_also_after_resuming_shards(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *run = SPLIT "-e task-clock,page-faults,minor-faults -I 2ms";
    shell_ok("%s --shard 1/2 --save 1.jsonl -- sh -c './old; ./old' && sed -i '$d' 1.jsonl", run);
    shell_ok("%s --shard 1/2 --save 1.jsonl --resume -- sh -c './old; ./old'", run);
    shell_ok("%s --shard 2/2 --save 2.jsonl -- sh -c './old; ./old'", run);
    json_t *report = shell_json("detcount report 1.jsonl 2.jsonl --format json");
    json_t *row = find_row(report, "event=minor-faults runs=3"), *top = first_function(row);
    assert_adds_up(row, "mean");
    assert_string_equal(text_at(top, "function"), TOUCH);
    assert_string_equal(text_at(top, "object"), "old");
    assert_near(number_at(top, "min"), 2000, 2);
    assert_near(number_at(top, "max"), 2000, 2);
    assert_null(field(find_row(report, "event=task-clock"), "functions"));
    assert_finding(report, "option-unused", "task-clock");
    assert_contains(shell_ok("detcount report 1.jsonl").out, TOUCH);
}

static void the_total_is_what_it_would_be_without_the_flag(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *rest = "-e page-faults -- four-functions 100";
    json_t *plain = find_row(shell_json(RUN "%s", rest), "event=page-faults");
    json_t *split = find_row(shell_json(SPLIT "%s", rest), "event=page-faults");
    /* A random stack may cross a page. */
    assert_near(number_at(split, "mean"), number_at(plain, "mean"), 1);
    assert_null(field(plain, "functions"));
}

static void lost_samples_are_a_named_remainder(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_no_finding(shell_json(SPLIT "-e page-faults -- ./old"), "samples-lost", NULL);
    /* Stopped, detcount can't empty its rings. SIGTTOU discards the SIGCONT that would tell it. */
    write_file("flood.sh", "kill -STOP $PPID; for i in $(seq 80); do ./old; done; "
                           "kill -CONT $PPID; kill -TTOU $PPID");
    json_t *report =
        shell_json("trap '' TTOU; " SPLIT "-r 1 --stabilize pin -e page-faults -- sh flood.sh");
    assert_adds_up(find_row(report, "event=page-faults"), "mean");
    assert_finding(report, "samples-lost", "page-faults");
}

static void what_cannot_be_split_or_does_not_add_up_is_refused(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(SPLIT "-e task-clock -- true"), 2, "dbi::instructions");
    assert_fails(
        shell("detcount run --by-function --mux emulated -e page-faults,minor-faults true"), 2,
        "dbi::instructions");
    shell_ok(SPLIT "-e page-faults --save whole.jsonl -- ./old");
    shell_ok("sed '3s/\"_Zor1AS_\":\\[/&1/' whole.jsonl >more.jsonl");
    assert_fails(shell("detcount report more.jsonl"), 2, "more.jsonl:3");
    shell_ok(RUN "-e page-faults --save plain.jsonl -- ./old");
    assert_fails(shell("detcount report whole.jsonl plain.jsonl"), 2, "by_function");
}

static void compare_and_gates_name_the_function_that_changed(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(SPLIT "-e page-faults --save old.jsonl -- ./old");
    assert_fails(shell(SPLIT
                       "-e page-faults --save new.jsonl --baseline old.jsonl --max-change 1%% "
                       "-- ./new"),
                 3, TOUCH);
    json_t *row =
        find_row(shell_json("detcount compare a=old.jsonl b=new.jsonl --format json"), "file=b");
    assert_adds_up(row, "difference");
    assert_string_equal(text_at(first_function(row), "function"), TOUCH);
    assert_near(number_at(first_function(row), "difference"), 100, 1);
    assert_contains(shell_ok("detcount compare old.jsonl new.jsonl --format markdown").out,
                    "| operator\\|(A, A) ");

    struct outcome check = shell("detcount check new.jsonl --baseline old.jsonl --max-change 1%% "
                                 "--format json --junit gates.xml");
    row = find_row(parse_json(check.out), "outcome=failed");
    assert_string_equal(text_at(first_function(row), "function"), TOUCH);
    assert_contains(read_file("gates.xml"), TOUCH);
}

static void exact_counts_change_exactly(void **state)
{
    (void)state;
    need_event("dbi::stores");
    const char *run = SPLIT "-r 1 --stabilize fixed-env -e dbi::instructions,dbi::cond-branches";
    shell_ok("%s --save a.jsonl -- ./old && %s --save b.jsonl -- ./new", run, run);
    json_t *row = find_row(shell_json("detcount compare a=a.jsonl b=b.jsonl --format json"),
                           "file=b event=dbi::cond-branches");
    assert_adds_up(row, "difference");
    assert_string_equal(text_at(first_function(row), "function"), TOUCH);
    assert_near(number_at(first_function(row), "difference"), 100, 0);
}

static void explain_names_the_function_that_varies(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(
        "detcount explain -r 5 --stabilize no-thp --format json -e page-faults -- ./old log");
    json_t *top = first_function(find_row(report, "event=page-faults"));
    assert_string_equal(text_at(top, "function"), TOUCH);
    assert_near(number_at(top, "range"), 160, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fault_is_in_a_function_also_after_resuming_shards),
        cmocka_unit_test(the_total_is_what_it_would_be_without_the_flag),
        cmocka_unit_test(lost_samples_are_a_named_remainder),
        cmocka_unit_test(what_cannot_be_split_or_does_not_add_up_is_refused),
        cmocka_unit_test(compare_and_gates_name_the_function_that_changed),
        cmocka_unit_test(exact_counts_change_exactly),
        cmocka_unit_test(explain_names_the_function_that_varies),
    };
    return cmocka_run_group_tests(tests, build_twice, NULL);
}
