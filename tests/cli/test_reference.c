/* step:: and valgrind:: events. */
#include "support/reference.h"
#include "workloads/known.h"

#define RUN "detcount run -r 1 -w 0 --format json "

static const char *const sources[] = {"step", "valgrind"};

/* A test of either source takes its name as its state. */
static const char *source_of(void **state)
{
    need_counter(dc_format(test_pool(), "%s::instructions", (const char *)*state));
    return *state;
}

static double mean_of(json_t *report, const char *source, const char *what)
{
    return number_at(find_row(report, dc_format(test_pool(), "event=%s::%s", source, what)),
                     "mean");
}

static double instructions(const char *source, const char *arguments)
{
    return mean_of(shell_json(RUN "-e %s::instructions %s", source, arguments), source,
                   "instructions");
}

static void stepping_is_exact_on_the_known_workloads(void **state)
{
    (void)state;
    need_counter("step::loads");
    json_t *report = shell_json(RUN "-e 'step::*' -- known-short");
    assert_near(mean_of(report, "step", "instructions"), KNOWN_SHORT_INSTRUCTIONS, 0);
    assert_near(mean_of(report, "step", "branches"), KNOWN_SHORT_BRANCHES, 0);
    assert_near(mean_of(report, "step", "cond-branches"), KNOWN_SHORT_CONDITIONAL_BRANCHES, 0);
    assert_near(mean_of(report, "step", "loads"), KNOWN_SHORT_LOADS, 0);
    assert_near(mean_of(report, "step", "stores"), KNOWN_SHORT_STORES, 0);
}

static void valgrind_is_exact_on_the_known_loop(void **state)
{
    (void)state;
    need_counter("valgrind::instructions");
    json_t *report =
        shell_json("VALGRIND_OPTS=--collect-atstart=no " RUN "-e 'valgrind::*' -- known-loop");
    assert_near(mean_of(report, "valgrind", "instructions"), KNOWN_LOOP_INSTRUCTIONS, 0);
    assert_near(mean_of(report, "valgrind", "branches"), KNOWN_LOOP_CONDITIONAL_BRANCHES, 0);
    assert_near(mean_of(report, "valgrind", "loads"), KNOWN_LOOP_LOADS, 0);
    assert_near(mean_of(report, "valgrind", "stores"), KNOWN_LOOP_STORES, 0);
}

static void stepping_follows_code_that_changes(void **state)
{
    (void)state;
    need_counter("step::loads");
    /* The second time round, the NOPs are a load. CALL stores, and RET loads. */
    assemble("changes", "call 1f; movl $0x90240c8b, 1f; call 1f; lea (%rsp), %rdi; nopl (%rdi);"
                        "exit_process; 1: nop; nop; nop; nop; ret");
    json_t *report = shell_json(RUN "-e 'step::*' -- ./changes");
    assert_near(mean_of(report, "step", "instructions"), 8 + 5 + 3, 0);
    assert_near(mean_of(report, "step", "loads"), 3, 0);
    assert_near(mean_of(report, "step", "stores"), 3, 0);
    assert_near(mean_of(report, "step", "branches"), 4, 0);
}

static void a_repeated_instruction_retires_once(void **state)
{
    (void)state;
    need_counter("step::instructions");
    assemble("repeats", ".irp n, 0, 1, 3, 60000; lea -65536(%rsp), %rdi; mov $\\n, %ecx; rep stosb;"
                        ".endr; pushf; popf; lea -99(%rsp), %rdi; mov $20, %ecx; rep stosb;"
                        "exit_process");
    assert_near(instructions("step", "-- ./repeats"), 4 * 3 + 5 + 3, 0);
    need_counter("step::stores");
    assert_near(mean_of(shell_json(RUN "-e step::stores -- ./repeats"), "step", "stores"), 5 + 1,
                0);
}

static void stepping_counts_a_handler_and_not_a_fault(void **state)
{
    (void)state;
    need_counter("step::instructions");
    /* One handler for SIGTRAP and SIGILL, which skips two bytes. */
    assemble("faults", ".irp n, 4, 5; mov $\\n, %edi; mov $3f, %esi; xor %edx, %edx; mov $8, %r10d;"
                       "sys(rt_sigaction); .endr; ud2; int3; ud2; int3; ud2; exit_process;"
                       "1: addq $2, 168(%rdx); ret; 2: sys(rt_sigreturn);"
                       "3: .quad 1b, 0x04000004, 2b, 0");
    assert_near(instructions("step", "-- ./faults"), 2 * 6 + 2 + 3 * 4 + 3, 0);
}

static void a_fork_is_counted_once(void **state)
{
    const char *source = source_of(state);
    const char *const calls[] = {"fork", "vfork"};
    for (size_t i = 0; i < DC_LENGTH(calls); i++) {
        /* Under ptrace the child's end interrupts the sleep, and that must not show. */
        assemble("forks", dc_format(test_pool(),
                                    "rounds 100; sys(%s); test %%eax, %%eax; jz 3f;"
                                    "mov $4f, %%edi; xor %%esi, %%esi; sys(nanosleep);"
                                    "mov $-1, %%edi; xor %%edx, %%edx; xor %%r10d, %%r10d;"
                                    "sys(wait4); 3: rounds 10; exit_process; 4: .quad 0, 100000000",
                                    calls[i]));
        assert_near(instructions(source, "-- ./forks"), 1003 + 2 + 9 + 2 * (2 + 103 + 3), 0);
    }
}

static void work_before_an_exec_is_kept(void **state)
{
    const char *source = source_of(state);
    assemble("execs", "rounds 100; mov 16(%rsp), %rdi; lea 16(%rsp), %rsi; xor %edx, %edx;"
                      "sys(execve); exit_process");
    assert_near(instructions(source, "-- ./execs ./execs absent"), 2 * (1003 + 5) + 3, 0);
}

static void a_thread_is_counted(void **state)
{
    const char *source = source_of(state);
    /* The flags share memory, files and handlers. Each thread ends by itself, the first last. */
    assemble("threads", "mov $0x210f00, %edi; lea -4096(%rsp), %rsi; mov $4f, %r10d; sys(clone);"
                        "test %eax, %eax; jz 3f; mov %r10, %rdi; xor %esi, %esi; mov $1, %edx;"
                        "xor %r10d, %r10d; sys(futex); 3: rounds 100; xor %edi, %edi; sys(exit);"
                        ".balign 4096; 4: .long 1");
    assert_near(instructions(source, "-- ./threads"), 5 + 6 + 2 * (2 + 1003 + 3), 0);
}

static void a_libc_program_behaves_as_it_would_unstepped(void **state)
{
    (void)state;
    need_counter("step::instructions");
    need_program("cc");
    shell_ok("cc -O2 -pthread -static -o awkward '%s' || cc -O2 -pthread -o awkward '%s'",
             source_path("tests/guest/awkward.c"), source_path("tests/guest/awkward.c"));
    const char *const acts[] = {"threads", "alone", "thread-execs known-tiny",
                                "cpus $(env -u OMP_NUM_THREADS nproc)"};
    for (size_t i = 0; i < DC_LENGTH(acts); i++)
        shell_ok("env -i PATH=\"$PATH\" " RUN "-e step::instructions -- ./awkward %s", acts[i]);
}

static void input_controls_and_failure_work_as_usual(void **state)
{
    const char *source = source_of(state);
    /* It exits with the first byte of its input, plus 1 if addresses are not random. */
    assemble("reads", "xor %edi, %edi; mov %rsp, %rsi; mov $1, %edx; sys(read); mov $-1, %edi;"
                      "sys(personality); shr $18, %eax; mov (%rsp), %edi; add %eax, %edi;"
                      "sys(exit)");
    write_file("input", "A");
    assert_fails(shell(RUN "-e %s::instructions --input input --stabilize no-aslr,fixed-env,pin "
                           "-- ./reads",
                       source),
                 1, "(./reads) exited with status 66");
    assert_near(instructions(source, "--ignore-failure -- ./reads"), 13, 0);

    assemble("dies", "movb $0, 0");
    assert_fails(shell(RUN "-e %s::instructions -- ./dies", source), 1, "killed by signal 11");
    struct outcome outcome = shell(RUN "-e %s::instructions --ignore-failure -- ./dies", source);
    json_t *row = find_row(parse_json(outcome.out), "mux=off");
    assert_near(number_at(row, "failed"), 1, 0);
    assert_null(field(row, "mean"));
}

static void an_early_end_leaves_nothing_behind(void **state)
{
    const char *source = source_of(state);
    const char *run = dc_format(
        test_pool(), "TMPDIR=100%%p env --default-signal " RUN "-e %s::instructions ", source);
    /* Both processes hold the lock. The child leaves the session, says so, and spins. */
    assemble("hangs", "sys(fork); test %eax, %eax; jnz 2f; sys(setsid); mov $3f, %edi; sys(mkdir);"
                      "1: jmp 1b; 2: sys(pause); 3: .asciz \"hung\"");
    const char *clean = "flock -w 10 lock rmdir 100%p && mkdir 100%p && rm -rf hung";
    shell_ok("mkdir -p 100%%p");
    assert_fails(shell("exec 9>lock; flock 9; %s --timeout 1s -- ./hangs", run), 1, "timed out");
    shell_ok("%s", clean);
    assert_fails(shell("exec 9>lock; flock 9; %s -- ./hangs & for i in $(seq 3000); do "
                       "test -e hung && break; sleep 0.01; done; kill -INT $!; wait $!",
                       run),
                 130, "interrupted");
    shell_ok("%s", clean);

    assemble("leaves", "sys(fork); test %eax, %eax; 1: jz 1b; exit_process");
    assert_contains(shell_ok("exec 9>lock; flock 9; %s -- ./leaves", run).out, "still running");
    shell_ok("%s", clean);
}

static void rows_are_labelled_and_never_multiplexed(void **state)
{
    const char *source = source_of(state);
    json_t *report = shell_json(RUN "-e %s::instructions --mux shuffled -- known-tiny", source);
    assert_int_equal(json_array_size(field(report, "rows")), 1);
    json_t *row = find_row(report, "mux=off privilege=user");
    assert_string_equal(text_at(row, "source"), source);
    assert_null(field(row, "error"));
    assert_contains(notes_of(report), "never multiplexed");
    assert_contains(notes_of(report), dc_same(source, "step") ? "single-stepping" : "simulated");
}

static void a_missing_pmu_points_here_and_takes_no_substitute(void **state)
{
    (void)state;
    struct outcome outcome = shell(RUN "-e instructions:u --mux off -- known-tiny");
    if (outcome.status == 0) {
        find_row(parse_json(outcome.out), "event=instructions source=perf_event");
        return;
    }
    assert_fails(outcome, 4, "dbi::instructions");
    assert_int_equal(json_array_size(field(parse_json(outcome.out), "rows")), 1);
}

static void a_chain_of_fallbacks_names_the_one_used(void **state)
{
    (void)state;
    need_counter("step::instructions");
    const char *notes =
        notes_of(shell_json(RUN "-e 'no_such_one|no_such_two|step::instructions' -- known-tiny"));
    assert_contains(notes, "no_such_one does not count here, so step::instructions is measured");
    assert_lacks(notes, "no_such_two is measured");
}

static void the_step_limit_is_the_users(void **state)
{
    (void)state;
    need_counter("step::instructions");
    assert_fails(shell(RUN "-e step::instructions --step-limit %d -- known-tiny",
                       KNOWN_TINY_INSTRUCTIONS - 1),
                 4, "Raise --step-limit");
    shell_ok(RUN "-e step::instructions --step-limit %d -- known-tiny", KNOWN_TINY_INSTRUCTIONS);
}

static void valgrind_says_what_it_cannot_count(void **state)
{
    (void)state;
    assert_fails(shell("PATH=/absent \"$(command -v detcount)\" run -e valgrind::loads /bin/true"),
                 4, "apt install valgrind");
    need_counter("valgrind::instructions");
    const char *run = RUN "-e valgrind::instructions --ignore-failure";
    shell_ok("mkdir broken; ln -s /bin/false broken/valgrind");
    assert_fails(shell("PATH=broken:$PATH %s -- known-tiny", run), 4, "did not start");
    assert_fails(shell("mkfifo ready; %s -- sh -c '(echo >ready; while :; do :; done) & "
                       "read x <ready; kill -9 $!; wait'",
                       run),
                 4, "SIGKILL");
    assemble("modern", "vpxord %zmm0, %zmm0, %zmm0; exit_process");
    assert_fails(shell("%s -- ./modern", run), 4, "unhandled instruction");
}

#define for_both(test)                                                                             \
    {#test " (step)", test, NULL, NULL, (void *)sources[0]},                                       \
    {                                                                                              \
#test " (valgrind)", test, NULL, NULL, (void *)sources[1]                                  \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stepping_is_exact_on_the_known_workloads),
        cmocka_unit_test(valgrind_is_exact_on_the_known_loop),
        cmocka_unit_test(stepping_follows_code_that_changes),
        cmocka_unit_test(a_repeated_instruction_retires_once),
        cmocka_unit_test(stepping_counts_a_handler_and_not_a_fault),
        for_both(a_fork_is_counted_once),
        for_both(work_before_an_exec_is_kept),
        for_both(a_thread_is_counted),
        cmocka_unit_test(a_libc_program_behaves_as_it_would_unstepped),
        for_both(input_controls_and_failure_work_as_usual),
        for_both(an_early_end_leaves_nothing_behind),
        for_both(rows_are_labelled_and_never_multiplexed),
        cmocka_unit_test(a_missing_pmu_points_here_and_takes_no_substitute),
        cmocka_unit_test(a_chain_of_fallbacks_names_the_one_used),
        cmocka_unit_test(the_step_limit_is_the_users),
        cmocka_unit_test(valgrind_says_what_it_cannot_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
