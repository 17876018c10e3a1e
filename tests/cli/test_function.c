/* --function, with the kernel's events and the reference counters. */
#include "support/support.h"

#define RUN "detcount run -w 0 -r 1 --privilege user --format json "
#define FAULTS RUN "--mux off -e page-faults "
/* From tests/fixtures/called.c. */
#define LEAF 2001

/* The first has no count of instructions, but still one of calls. */
static const char *const events[] = {"page-faults", "dbi::instructions", "step::instructions"};

static int build(void **state)
{
    (void)state;
    const char *source = source_path("tests/fixtures/called.c");
    shell_ok("cc -O2 -pthread -o called %s && cc -O2 -pthread -static -o static %s", source,
             source);
    return 0;
}

static json_t *row_of(json_t *report, const char *function)
{
    size_t i;
    json_t *row;
    json_array_foreach (field(report, "rows"), i, row)
        if (dc_same(json_string_value(field(row, "region")), function))
            return row;
    fail_msg("no row for %s", function);
    return NULL;
}

static void assert_calls(json_t *report, const char *function, int calls, int instructions)
{
    json_t *row = row_of(report, function);
    assert_near(number_at(row, "calls"), calls, 0);
    if (dc_ends_with(text_at(row, "event"), "instructions"))
        assert_near(number_at(row, "mean"), instructions, 0);
}

static json_t *measure(void **state, const char *rest)
{
    need_event(*state);
    return shell_json(RUN "--mux off -e %s %s", (const char *)*state, rest);
}

static void callees_tail_calls_and_recursion_count_once(void **state)
{
    json_t *report = measure(
        state, "--function leaf --function tail --function outer --function recur ./static");
    assert_calls(report, "leaf", 9, 9 * LEAF);
    assert_calls(report, "tail", 3, 3 * (LEAF + 1));
    assert_calls(report, "outer", 3, 3 * (LEAF + 5));
    assert_calls(report, "recur", 3, 3 * 6003);
}

static void threads_children_and_handlers_are_followed(void **state)
{
    assert_calls(measure(state, "--function leaf ./static threads"), "leaf", 100, 100 * LEAF);
    assert_calls(measure(state, "--function leaf ./static children"), "leaf", 3, 3 * LEAF);
}

static void a_library_that_is_loaded_later_is_found(void **state)
{
    write_file("late.c", "__asm__(\".globl library_leaf; .type library_leaf, %function\\n\"\n"
                         "#ifdef __x86_64__\n"
                         "\"library_leaf: 0: dec %rdi; jnz 0b; ret\");\n"
                         "#else\n"
                         "\"library_leaf: 0: subs x0, x0, 1; b.ne 0b; ret\");\n"
                         "#endif\n");
    shell_ok("cc -shared -o late.so late.c");
    assert_calls(measure(state, "--function library_leaf ./called load ./late.so"), "library_leaf",
                 2, 2 * LEAF);
}

static void a_call_that_never_returns_gives_no_number(void **state)
{
    json_t *report = measure(state, "--function jumps --function catches ./static jump");
    assert_null(field(row_of(report, "jumps"), "mean"));
    assert_finding(report, "unbalanced", NULL);
    assert_near(number_at(row_of(report, "catches"), "calls"), 1, 0);
    assert_non_null(field(row_of(report, "catches"), "mean"));
    assert_finding(measure(state, "--function exit ./static jump"), "unbalanced", NULL);
}

static void a_function_that_is_absent_or_idle_is_named(void **state)
{
    assert_finding(measure(state, "--function unused ./static jump"), "never-called", NULL);
    assert_fails(shell(RUN "-e %s --function lef ./static jump", (const char *)*state), 2,
                 "'leaf'");
}

static void assert_faults(json_t *report, const char *function, int calls, int faults)
{
    /* Its code and stack may take a few more. */
    assert_near(number_at(row_of(report, function), "mean"), faults + 10, 10);
    assert_near(number_at(row_of(report, function), "calls"), calls, 0);
}

static void cxx_names_and_exceptions(void **state)
{
    (void)state;
    need_program("c++");
    need_event("page-faults:u");
    shell_ok("c++ -o named %s", source_path("tests/fixtures/named.cc"));
    json_t *report = shell_json(FAULTS "--function Grid::fill --function geo::scale ./named");
    assert_faults(report, "Grid::fill", 2, 500);
    assert_faults(report, "geo::scale", 2, 1600);
    report = shell_json(FAULTS "--function 'Grid::fill(const char *)' --function label ./named");
    assert_faults(report, "Grid::fill(const char *)", 1, 300);
    assert_faults(report, "label", 1, 600);
    assert_fails(shell(FAULTS "--function fill ./named"), 2, "geo::Line::fill");
    for (size_t i = 0; i < 2; i++) {
        report = measure((void **)&events[i], "--function throws --function catches ./named");
        assert_null(field(row_of(report, "throws"), "mean"));
        assert_non_null(field(row_of(report, "catches"), "mean"));
    }
}

static void the_defaults_work_from_an_experiment_file(void **state)
{
    (void)state;
    need_event("page-faults:u");
    write_file("x.yaml",
               "function: [touch, mmap]\nworkloads: {x: sh -c './called faults; true'}\n");
    json_t *report = shell_json("detcount run -r 2 -f x.yaml --format json --save x.jsonl");
    const char *wanted = "region=touch event=page-faults privilege=user mux=off";
    assert_near(number_at(find_row(report, wanted), "mean"), 1002, 2);
    assert_true(number_at(row_of(report, "mmap"), "calls") >= 10);
    assert_finding(report, "probes-counted", "task-clock");
    assert_true(json_equal(find_row(report, wanted),
                           find_row(shell_json("detcount report x.jsonl --format json"), wanted)));
}

static void multiplexed_calls_are_scaled_once(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(RUN "-e page-faults,minor-faults --mux off,emulated,shuffled "
                                    "--slice 200us -I 5 --function touch ./static faults 3000");
    double truth = number_at(find_row(report, "region=touch event=page-faults mux=off"), "mean");
    assert_near(truth, 30002, 2);
    static const char *const modes[] = {"emulated", "shuffled"};
    for (size_t i = 0; i < DC_LENGTH(modes); i++) {
        json_t *row = find_row(
            report, dc_format(test_pool(), "region=touch event=page-faults mux=%s", modes[i]));
        /* On a busy machine it may have had no turn. */
        if (!field(row, "mean"))
            continue;
        double mean = number_at(row, "mean");
        assert_near(mean / (1 + number_at(row, "error.bias")), truth, 3);
        assert_near(mean * number_at(row, "running"), number_at(row, "raw_mean"), 1);
    }
}

static void runs_with_other_functions_are_not_pooled(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(FAULTS "--function leaf --save a.jsonl ./static");
    shell_ok(FAULTS "--function tail --save b.jsonl ./static");
    assert_fails(shell("detcount report a.jsonl b.jsonl"), 2, "probed");
}

static void what_cannot_be_right_is_refused(void **state)
{
    (void)state;
    static const char *const options[] = {"-D 5",
                                          "--control",
                                          "-a",
                                          "--by-function",
                                          "--per-thread",
                                          "--regions",
                                          "--function ''",
                                          "-e valgrind::instructions",
                                          "-e mem:0x1000:w"};
    for (size_t i = 0; i < DC_LENGTH(options); i++)
        assert_fails(shell("detcount run --dry-run --function leaf %s ./static", options[i]), 2,
                     "--function");
    need_event("page-faults:u");
    assert_fails(shell(FAULTS "--function strlen ./called"), 2, "IFUNC");

    const char *many = "", *source = "int main(void) { return 0; }\n";
    for (int i = 0; i <= 16; i++) {
        many = dc_format(test_pool(), "%s --function f%d", many, i);
        source = dc_format(test_pool(), "%svoid f%d(void) {}\n", source, i);
    }
    write_file("many.c", source);
    shell_ok("cc -o many many.c");
    assert_fails(shell(FAULTS "%s ./many", many), 4, "debug registers");
}

#define WITH(test, index)                                                                          \
    {                                                                                              \
#test "_" #index, test, NULL, NULL, (void *)events[index]                                  \
    }
#define WITH_EACH_EVENT(test) WITH(test, 0), WITH(test, 1), WITH(test, 2)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_EVENT(callees_tail_calls_and_recursion_count_once),
        WITH_EACH_EVENT(threads_children_and_handlers_are_followed),
        WITH_EACH_EVENT(a_library_that_is_loaded_later_is_found),
        WITH_EACH_EVENT(a_call_that_never_returns_gives_no_number),
        WITH_EACH_EVENT(a_function_that_is_absent_or_idle_is_named),
        cmocka_unit_test(cxx_names_and_exceptions),
        cmocka_unit_test(the_defaults_work_from_an_experiment_file),
        cmocka_unit_test(multiplexed_calls_are_scaled_once),
        cmocka_unit_test(runs_with_other_functions_are_not_pooled),
        cmocka_unit_test(what_cannot_be_right_is_refused),
    };
    return cmocka_run_group_tests(tests, build, NULL);
}
