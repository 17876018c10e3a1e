/* dbi:: events, against step:: wherever that can judge. */
#include "support/reference.h"

#define RUN "detcount run -r 1 -w 0 --format json "
#define COUNT RUN "-e dbi::instructions "

/* Installs the handler at label 8 for these signals. It gets the context in %rdx. */
#define HANDLE(signals)                                                                            \
    "jmp 6f; 7: sys(rt_sigreturn); 9: .quad 8f, 0x44000004, 7b, 0; 6: .irp n, " signals ";"        \
    "mov $\\n, %edi; mov $9b, %esi; xor %edx, %edx; mov $8, %r10d; sys(rt_sigaction); .endr;"
#define AWAIT_CHILD "mov $-1, %edi; xor %esi, %esi; xor %edx, %edx; xor %r10d, %r10d; sys(wait4);"
#define FORK "sys(fork); test %eax, %eax; jz 5f;" AWAIT_CHILD "exit_process; 5:"
#define EXEC_ARGUMENTS                                                                             \
    "mov (%rsp), %rdx; lea 16(%rsp,%rdx,8), %rdx; mov 16(%rsp), %rdi; lea 16(%rsp), %rsi;"         \
    "sys(execve);"
#define MAP(protection, flags, fd)                                                                 \
    "xor %edi, %edi; mov $4096, %esi; mov $" protection ", %edx; mov $" flags ", %r10d;"           \
    "mov " fd ", %r8; xor %r9d, %r9d; sys(mmap);"

struct program {
    const char *name, *body, *arguments;
};

static struct program programs[] = {
    {"repeats",
     "sub $65536, %rsp; .irp n, 0, 1, 3, 60000; mov %rsp, %rdi; mov $\\n, %ecx; rep stosb;"
     "mov %rsp, %rdi; mov %rdi, %rsi; mov $\\n, %ecx; jmp 1f; 1: repe cmpsb;"
     "mov $\\n, %ecx; mov %rsp, %rdi; repne scasb; .endr; exit_process",
     ""},
    {"loops-on-itself",
     "mov $9, %ecx; 1: loop 1b; mov $99, %ecx; 2: dec %ecx; jnz 2b; exit_process", ""},
    {"locks",
     "lock incl (%rsp); xchg %eax, (%rsp); lock cmpxchg %ecx, (%rsp); lock xadd %eax, (%rsp);"
     "lock btsl $3, (%rsp); movaps (%rsp), %xmm0; stmxcsr (%rsp); ldmxcsr (%rsp);"
     "pause; prefetcht0 (%rsp); exit_process",
     ""},
    {"long-block", ".rept 300; push %rax; pop %rbx; .endr; exit_process", ""},
    {"client-request",
     "push $0; mov %rsp, %rax; rol $3, %rdi; rol $13, %rdi; rol $61, %rdi;"
     "rol $51, %rdi; xchg %rcx, %rcx; exit_process",
     ""},
    {"forks", "rounds 100;" FORK "rounds 7;" FORK "rounds 3; exit_process", ""},
    {"vforks", "rounds 100; sys(vfork); test %eax, %eax; jz 3f;" AWAIT_CHILD "3: exit_process", ""},
    {"execs", "rounds 100;" EXEC_ARGUMENTS "rounds 5; exit_process", "./execs execs absent"},
    {"threads",
     "mov $0x210f00, %edi; lea -4096(%rsp), %rsi; mov $4f, %r10d; sys(clone);"
     "test %eax, %eax; jz 3f; mov %r10, %rdi; xor %esi, %esi; mov $1, %edx;"
     "xor %r10d, %r10d; sys(futex); 3: rounds 100; xor %edi, %edi; sys(exit);"
     ".balign 4096; 4: .long 1",
     ""},
    {"signals",
     HANDLE("10, 11") ".irp n, 10, 11, 28; sys(getpid); mov %eax, %edi; mov $\\n, %esi;"
                      "sys(kill); .endr; exit_process; 8: push %rax; pop %rax; ret",
     ""},
    /* Each of these is two bytes, which the handler skips unless it is a trap. */
    {"skips-faults",
     HANDLE(
         "4, 5, 8, 11") "xor %ebx, %ebx; push %rax; ud2; pop %rax; int3; nop;"
                        "push %rax; div %ebx; pop %rax; mov (%rbx), %eax; xor %eax, %eax; nop;"
                        "mov %eax, (%rbx); lea 1(%rsp), %rcx; movaps (%rcx), %xmm0; exit_process;"
                        "8: cmp $5, %edi; je 1f; mov 168(%rdx), %rax; cmpw $0x280f, (%rax); jne 2f;"
                        "incq 168(%rdx); 2: addq $2, 168(%rdx); 1: ret",
     ""},
    /* The loop's length is in a register that is set before the fault and again after it. */
    {"resumes",
     HANDLE("11")
         MAP("0", "0x22",
             "$-1") "mov %rax, %rbx; mov $9, %r12d;"
                    "movl $1, (%rbx); mov %r12d, %ecx; xor %r12d, %r12d; inc %ecx; 1: loop 1b;"
                    "xor %edx, %edx; call 2f; mov %rbx, %rdi; mov $50, %ecx; rep stosb;"
                    "xor %edx, %edx; call 2f; nop; lock incl (%rbx); exit_process;"
                    "8: mov $3, %edx; 2: mov %rbx, %rdi; mov $4096, %esi; sys(mprotect); ret",
     ""},
    {"child-faults", FORK "push %rax; nop; movb $0, 0; nop; exit_process", ""},
    {"child-execs-and-faults",
     "cmpl $1, (%rsp); je 1f;" FORK EXEC_ARGUMENTS "1: push %rax; movb $0, 0; nop; exit_process",
     "./child-execs-and-faults"},
    {"child-runs-old-code",
     "mov %rsp, %rbx; call 1f;" FORK "xor %ebx, %ebx; call 1f; 1: nop; nop; incb (%rbx); ret", ""},
    {"child-divides", FORK "push %rax; nop; div %eax; push %rax; exit_process", ""},
    {"changes-its-file",
     "call 1f; movl $0x90240c8b, 1f; call 1f; exit_process;"
     "1: nop; nop; nop; nop; ret",
     ""},
    {"patches-ahead",
     "lea 1f(%rip), %rax; nop; movl $0x90240c8b, (%rax); 1: nop; nop; nop; nop; exit_process", ""},
    {"generates-code",
     MAP("7", "0x22", "$-1") "movl $0xc3909090, (%rax); call *%rax;"
                             "movl $0xc3240c8b, (%rax); call *%rax; exit_process",
     ""},
    {"maps-code-twice",
     "mov $1f, %edi; xor %esi, %esi; sys(memfd_create); mov %rax, %rbp;"
     "mov %eax, %edi; mov $4096, %esi; sys(ftruncate);" MAP("3", "1", "%rbp") "mov %rax, %rbx;" MAP(
         "5", "1", "%rbp") "movl $0xc3909090, (%rbx);"
                           "call *%rax; movl $0xc3240c8b, (%rbx); call *%rax; exit_process;"
                           "1: .asciz \"code\"",
     ""},
    {"tidies-up",
     "xor %ebx, %ebx; 1: mov %ebx, %edi; sys(close); inc %ebx; cmp $40, %ebx; jb 1b;"
     "xor %edi, %edi; mov $-1, %esi; xor %edx, %edx; sys(close_range);"
     "mov $2f, %edi; sys(chdir);" FORK "mov 16(%rsp), %rdi; lea 16(%rsp), %rsi;"
     "xor %edx, %edx; sys(execve); 2: .asciz \"/\"",
     "\"$(command -v known-tiny)\""},
};

static void equals_stepping(void **state)
{
    static const char *const events[] = {"instructions", "branches", "cond-branches", "loads",
                                         "stores"};
    const struct program *program = *state;
    need_counter("step::loads");
    need_counter("dbi::loads");
    assemble(program->name, program->body);
    json_t *report = shell_json("ulimit -c 0; " RUN "-e 'step::*,dbi::*' -- ./%s %s", program->name,
                                program->arguments);
    for (size_t i = 0; i < DC_LENGTH(events); i++) {
        json_t *ours = find_row(report, dc_format(test_pool(), "event=dbi::%s", events[i]));
        json_t *stepped = find_row(report, dc_format(test_pool(), "event=step::%s", events[i]));
        assert_near(number_at(ours, "mean"), number_at(stepped, "mean"), 0);
    }
}

static const char *output_of(const char *command)
{
    return shell_ok(COUNT "--show-output --stabilize fixed-env %s", command).err;
}

static void a_program_gets_its_own_name_and_environment(void **state)
{
    (void)state;
    need_counter("dbi::instructions");
    need_program("bash");
    const char *const commands[] = {
        "-- env",
        "--env LD_PRELOAD=libm.so.6 -- env env",
        "-- env -i env",
        "-- sh -c 'echo $0'",
        "-- bash -c 'exec -a a-name-longer-than-the-path sh -c \"echo \\$0\"'",
        "-- ./script a"};
    shell_ok("printf '#!/bin/sh -e\\necho $0 $1' >script; chmod +x script");
    need_event("page-faults:u");
    for (size_t i = 0; i < DC_LENGTH(commands); i++) {
        const char *native = shell_ok(RUN "-e page-faults:u --mux off --show-output "
                                          "--stabilize fixed-env %s",
                                      commands[i])
                                 .err;
        assert_string_equal(output_of(commands[i]), native);
    }
}

static void assert_refused(const char *command, const char *cause)
{
    struct outcome outcome = shell("ulimit -c 0; " COUNT "--ignore-failure -- %s", command);
    assert_fails(outcome, 4, cause);
    assert_lacks(outcome.out, "\"mean\"");
}

static void a_count_with_a_part_missing_is_refused(void **state)
{
    (void)state;
    need_counter("dbi::instructions");
    assemble("ignores", FORK EXEC_ARGUMENTS "exit_process");
    assert_refused("sh -c 'mkfifo ready; (echo >ready; while :; do :; done) & read x <ready;"
                   "kill -9 $!; wait'",
                   "SIGKILL");
    assemble("leaves", "sys(fork); test %eax, %eax; 1: jz 1b; exit_process");
    assert_refused("./leaves", "left processes running");
    assemble("modern", "vpxord %zmm0, %zmm0, %zmm0; exit_process");
    assert_refused("./modern", "modern+0x");
    assert_refused("./ignores ./modern", "modern+0x");
    assemble("probes", HANDLE("4") "vpxord %zmm0, %zmm0, %zmm0; 8: exit_process");
    assert_refused("./probes", "probes+0x");
    shell_ok("cp \"$(command -v known-tiny)\" privileged; chmod u+s privileged");
    assert_refused("./privileged", "set-uid");
    assert_refused("./ignores ./privileged", "privileged is set-uid");
    write_file("old.s", ".globl _start; _start: mov $1, %eax; xor %ebx, %ebx; int $0x80\n");
    shell_ok("cc -m32 -static -nostdlib -o old old.s");
    assert_refused("./old", "32-bit");
    assert_refused("./ignores ./old", "32-bit");
}

static double part_of(json_t *row, const char *function, const char *object)
{
    size_t i;
    json_t *part;
    json_array_foreach (field(row, "functions"), i, part)
        if (dc_same(text_at(part, "function"), function) &&
            dc_same(text_at(part, "object"), object))
            return number_at(part, "mean");
    return -1;
}

static void each_instruction_counts_for_its_own_function(void **state)
{
    (void)state;
    need_counter("dbi::instructions");
    /* The first function runs on into the second, which calls generated code and a stripped
     * program. */
    assemble("stripped", "exit_process");
    write_file("named.S",
               "#include <asm/unistd.h>\n#define sys(name) mov $__NR_##name, %eax; syscall\n"
               ".globl _start; _start: nop; nop; second:" MAP(
                   "7", "0x22", "$-1") "movl $0xc3909090, (%rax); call *%rax;" EXEC_ARGUMENTS "\n");
    shell_ok("cc -static-pie -nostdlib -o named named.S");
    json_t *row = find_row(shell_json(COUNT "--by-function -- ./named ./stripped"), "source=dbi");
    assert_near(part_of(row, "_start", "named"), 2, 0);
    assert_near(part_of(row, "second", "named"), 8 + 2 + 6, 0);
    assert_near(part_of(row, "[no symbol]", "[anon]"), 4, 0);
    assert_near(part_of(row, "[no symbol]", "stripped"), 3, 0);
    assert_near(number_at(row, "mean"), 2 + 16 + 4 + 3, 0);
}

/* The wrappers rely on Valgrind's private functions, and do nothing if the core stops calling them.
 */
static void valgrind_reads_no_symbols(void **state)
{
    (void)state;
    need_counter("dbi::instructions");
    const char *log = shell_ok("\"$(dirname \"$(command -v detcount)\")/detcount-dbi\" --tool=none "
                               "-v --vgdb=no --pipe=9 --argv0=true /bin/true 9>/dev/null")
                          .err;
    assert_contains(log, "Command: /bin/true");
    assert_lacks(log, "Reading syms");
}

static void a_missing_tool_says_what_to_install(void **state)
{
    (void)state;
    assert_fails(
        shell("cp \"$(command -v detcount)\" alone; ./alone run -e dbi::instructions true"), 4,
        "apt install valgrind");
}

int main(void)
{
    struct CMUnitTest tests[5 + DC_LENGTH(programs)] = {
        cmocka_unit_test(a_program_gets_its_own_name_and_environment),
        cmocka_unit_test(a_count_with_a_part_missing_is_refused),
        cmocka_unit_test(each_instruction_counts_for_its_own_function),
        cmocka_unit_test(valgrind_reads_no_symbols),
        cmocka_unit_test(a_missing_tool_says_what_to_install),
    };
    struct CMUnitTest *next = tests + DC_LENGTH(tests) - DC_LENGTH(programs);
    for (size_t i = 0; i < DC_LENGTH(programs); i++)
        next[i] = (struct CMUnitTest){programs[i].name, equals_stepping, NULL, NULL, &programs[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
