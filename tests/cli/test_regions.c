/* run --regions, on programs that are built with detcount.h here. */
#include <stdlib.h>

#include "support/reference.h"

#define RUN "detcount run --regions -r 3 -w 0 --format json --privilege user "
#define FAULTS RUN "--mux off -e page-faults "
#define STRICT "-DDETCOUNT_WARNINGS_ -Wall -Wextra -pedantic -Wshadow -Werror "
#define BUILD "\"${PATH%%%%:*}\""

/* Programs have the first protocol's instructions built in, so this may never change. */
#ifdef __x86_64__
#define MARKER_COST 27
#else
#define MARKER_COST 18
#endif

static void compile(const char *compiler, const char *arguments)
{
    shell_ok("%s -I'%s' %s", compiler, source_path("src/region"), arguments);
}

/* Static, so that it is quick to step. */
static int build_marked(void **state)
{
    (void)state;
    compile("cc -O2 -static -pthread -o marked",
            dc_format(test_pool(), "'%s'", source_path("tests/fixtures/marked.c")));
    return 0;
}

static void assert_region(json_t *report, const char *row, double calls, double count)
{
    json_t *found = find_row(report, row);
    assert_near(number_at(found, "calls"), calls, 0);
    assert_near(number_at(found, "min"), count, 0);
    assert_near(number_at(found, "max"), count, 0);
}

static void assert_nested(json_t *report, double calls)
{
    assert_region(report, "region=outer", calls, 231 * calls);
    assert_region(report, "region=inner", calls, 201 * calls);
    assert_region(report, "region=empty", calls, 0);
    assert_near(number_at(find_row(report, "region=empty"), "overhead"), MARKER_COST * calls, 0);
}

static void reference_counters_are_exact(void **state)
{
    const char *event = *state;
    need_counter(event);
    assert_nested(shell_json(RUN "-r 1 -e %s -- ./marked threads 2", event), 24);
    assert_nested(shell_json(RUN "-r 1 -e %s -- ./marked children", event), 15);
    assert_region(shell_json(RUN "-r 1 -e %s -- ./marked recurse", event), "region=again", 2, 21);
}

static void kinds_of_instruction_are_exact(void **state)
{
    (void)state;
    need_counter("dbi::branches");
    need_counter("step::branches");
    json_t *report = shell_json(RUN "-r 1 -e 'dbi::*,step::*' -- ./marked children");
    assert_region(report, "region=outer event=dbi::branches", 15, 1500);
    assert_region(report, "region=outer event=step::cond-branches", 15, 1500);
    assert_region(report, "region=outer event=dbi::loads", 15, 0);
    assert_region(report, "region=outer event=step::loads", 15, 0);
}

static void page_faults_are_exact(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json("detcount run --regions -r 3 --format json -- ./marked touch 3");
    assert_region(report, "region=touch event=page-faults privilege=user mux=off", 3, 150);
    assert_null(field(find_row(report, "event=page-faults"), "calls"));
    /* More threads than descriptors, so those that have ended must give theirs back. */
    report = shell_json("ulimit -n 64; " FAULTS "-- ./marked threads 40");
    assert_region(report, "region=empty", 480, 0);
    assert_region(shell_json(FAULTS "-- ./marked children"), "region=empty", 15, 0);
}

static void the_markers_own_system_calls_are_taken_out(void **state)
{
    (void)state;
    need_event("raw_syscalls:sys_enter");
    json_t *report = shell_json("detcount run --regions -r 3 --format json --privilege all --mux "
                                "off -e raw_syscalls:sys_enter -- ./marked nest");
    assert_region(report, "region=outer", 3, 0);
    assert_near(number_at(find_row(report, "region=outer"), "overhead"), 15, 0);
}

static void a_region_with_no_turn_is_uncounted(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(RUN "-e page-faults,minor-faults --mux emulated --counters 1 "
                                    "--slice 60s -- ./marked touch 2");
    assert_region(report, "region=touch event=page-faults mux=emulated", 2, 100);
    json_t *waiting = find_row(report, "region=touch event=minor-faults mux=emulated");
    assert_null(field(waiting, "mean"));
    assert_near(number_at(waiting, "uncounted"), 3, 0);
}

static void what_was_not_counted_whole_has_no_number(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(FAULTS "-- ./marked unbalanced");
    assert_string_equal(text_at(find_row(report, "region=stray"), "invalid"), "unbalanced");
    assert_null(field(find_row(report, "region=stray"), "mean"));
    assert_null(field(find_row(report, "region=open"), "mean"));
    assert_region(report, "region=empty", 3, 0);

    report = shell_json(FAULTS "-- ./marked close");
    assert_string_equal(text_at(find_row(report, "region=lost"), "invalid"), "part-lost");
    assert_null(field(find_row(report, "region=lost"), "mean"));
    assert_region(report, "region=empty", 3, 0);

    assert_finding(shell_json(FAULTS "-- ./marked"), "no-regions", NULL);
    assert_no_finding(report, "no-regions", NULL);
}

static void names_are_text_and_have_limits(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_int_equal(json_array_size(field(shell_json(FAULTS "-- ./marked names 1024"), "rows")),
                     1025);
    assert_int_equal(shell(FAULTS "-- ./marked names 1025").status, 2);
    shell_ok(FAULTS "-- ./marked names 1 $(printf %%254s | tr ' ' x)");
    assert_int_equal(shell(FAULTS "-- ./marked names 1 $(printf %%255s | tr ' ' x)").status, 2);

    const char *live =
        shell_ok(
            FAULTS
            "--name odd --save odd.jsonl -- ./marked names 1 \"$(printf '\\033[1m\"\\n\\377')\"")
            .out;
    assert_string_equal(shell_ok("detcount report odd.jsonl --format json").out, live);
    assert_lacks(shell_ok("detcount report odd.jsonl").out, "\033");
}

static void files_resume_and_gate(void **state)
{
    (void)state;
    need_event("page-faults:u");
    write_file("regions.yaml", "workloads: [./marked touch 1]\nregions: true\nevents: "
                               "page-faults:u\nmux: off\nruns: 10\n");
    shell_ok("detcount run -f regions.yaml --save all.jsonl && head -4 all.jsonl > part.jsonl");
    json_t *report =
        shell_json("detcount run -f regions.yaml --save part.jsonl --resume --format json "
                   "--deterministic page-faults@touch --expect page-faults@touch=50");
    assert_near(number_at(find_row(report, "region=touch"), "runs"), 10, 0);
    assert_near(number_at(find_row(report, "region=touch"), "overcount"), 0, 0);
    shell_ok("for i in 1 2; do detcount run -f regions.yaml --shard $i/2 --save $i.jsonl; done");
    report = shell_json("detcount report 1.jsonl 2.jsonl --format json");
    assert_near(number_at(find_row(report, "region=touch"), "runs"), 10, 0);
}

static void what_cannot_be_right_is_refused(void **state)
{
    (void)state;
    const char *const options[] = {"-a",        "--by-function", "-D 5",
                                   "--control", "--per-thread",  "-e valgrind::instructions"};
    for (size_t i = 0; i < DC_LENGTH(options); i++)
        assert_fails(shell(FAULTS "--dry-run %s -- ./marked", options[i]), 2, "--regions");
}

#define MARKED(name, body) "detcount_begin(\"" name "\"); " body " detcount_end(\"" name "\");"
#define NOPS(count) "__asm__ __volatile__(\".rept " #count "\\nnop\\n.endr\");"

static void any_compiler_and_flags_give_the_same_count(void **state)
{
    (void)state;
    need_counter("dbi::instructions");
    need_program("c++");
    need_program("clang");
    write_file("one.c", "#include <detcount.h>\nvoid two(void);\nint main(void) {" MARKED(
                            "a", NOPS(3) MARKED("b", NOPS(4))) "two(); return 0; }\n");
    write_file("two.c", "#include <detcount.h>\nvoid two(void) {" MARKED("b", NOPS(5)) "}\n");
    const char *const builds[] = {"cc -std=c99 -O0",    "cc -std=c11 -O2 -flto -static",
                                  "cc -Os -fPIC",       "c++ -std=c++11 -O3 -x c++",
                                  "clang -std=c99 -O0", "clang -std=c++11 -O2 -x c++"};
    for (size_t i = 0; i < DC_LENGTH(builds); i++) {
        compile(builds[i], STRICT "one.c two.c -o both && ./both");
        json_t *report = shell_json(RUN "-r 1 -e dbi::instructions -- ./both");
        assert_region(report, "region=a", 1, 7);
        assert_region(report, "region=b", 2, 9);
    }
    compile("cc -DDETCOUNT_DISABLE", STRICT "one.c two.c -o both");
    assert_finding(shell_json(RUN "-r 1 -e dbi::instructions -- ./both"), "no-regions", NULL);
}

/* The first has made the process's state, and is gone before the second's markers run. */
static void libraries_share_a_threads_regions(void **state)
{
    (void)state;
    need_counter("dbi::instructions");
    write_file("first.c",
               "#include <detcount.h>\nvoid work(void) { detcount_begin(\"across\"); }\n");
    write_file("second.c",
               "#include <detcount.h>\n__thread char large[1 << 20];\n"
               "void work(void) {" MARKED("own", NOPS(6)) "detcount_end(\"across\"); }\n");
    write_file("host.c", "#include <dlfcn.h>\nint main(int argc, char **argv) { while (*++argv) {"
                         "void *library = dlopen(*argv, RTLD_NOW);"
                         "((void (*)(void))dlsym(library, \"work\"))(); dlclose(library); } }\n");
    compile("cc -O2 -shared -fPIC", "first.c -o first.so");
    compile("cc -O0 -shared -fPIC", "second.c -o second.so && cc host.c -o host -ldl");
    json_t *report = shell_json(RUN "-r 1 -e dbi::instructions -- ./host ./first.so ./second.so");
    assert_region(report, "region=own", 1, 6);
    assert_true(number_at(find_row(report, "region=across"), "mean") > 6);
}

static void assert_example(const char *command)
{
    need_event("page-faults:u");
    json_t *report = shell_json("LD_LIBRARY_PATH=" BUILD " " FAULTS "-- %s", command);
    double pages = (1 << 20) / strtod(shell_ok("getconf PAGESIZE").out, NULL);
    assert_near(number_at(find_row(report, "region=fill"), "mean"), pages, 20);
    assert_near(number_at(find_row(report, "region=search"), "calls"), 3, 0);
    assert_true(number_at(find_row(report, "region=search"), "mean") < 20);
    shell_ok("LD_LIBRARY_PATH=" BUILD " %s", command);
}

static void the_python_example_works(void **state)
{
    (void)state;
    assert_example(
        dc_format(test_pool(), "python3 '%s'", source_path("scripts/examples/regions.py")));
}

static void the_rust_example_works(void **state)
{
    (void)state;
    need_program("rustc");
    shell_ok("rustc -O '%s' -L " BUILD " -o rusty", source_path("scripts/examples/regions.rs"));
    assert_example("./rusty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"dbi_is_exact", reference_counters_are_exact, NULL, NULL, "dbi::instructions"},
        {"step_is_exact", reference_counters_are_exact, NULL, NULL, "step::instructions"},
        cmocka_unit_test(kinds_of_instruction_are_exact),
        cmocka_unit_test(page_faults_are_exact),
        cmocka_unit_test(the_markers_own_system_calls_are_taken_out),
        cmocka_unit_test(a_region_with_no_turn_is_uncounted),
        cmocka_unit_test(what_was_not_counted_whole_has_no_number),
        cmocka_unit_test(names_are_text_and_have_limits),
        cmocka_unit_test(files_resume_and_gate),
        cmocka_unit_test(what_cannot_be_right_is_refused),
        cmocka_unit_test(any_compiler_and_flags_give_the_same_count),
        cmocka_unit_test(libraries_share_a_threads_regions),
        cmocka_unit_test(the_python_example_works),
        cmocka_unit_test(the_rust_example_works),
    };
    return cmocka_run_group_tests(tests, build_marked, NULL);
}
