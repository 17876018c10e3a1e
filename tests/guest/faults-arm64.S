/* A handler skips a load that faults in the middle of a block, and a breakpoint. */
#include <asm/unistd.h>

#define SIGTRAP 5
#define SIGSEGV 11
#define SA_SIGINFO 4
#define CONTEXT_PC 440

    .globl _start
_start:
    .irp signal, SIGTRAP, SIGSEGV
    mov x0, #\signal
    adr x1, action
    mov x2, #0
    mov x3, #8
    mov x8, #__NR_rt_sigaction
    svc #0
    .endr
    nop
    ldr x1, [x2]
    mov x1, #0
    brk #0
    mov x0, #0
    mov x8, #__NR_exit_group
    svc #0

skip:
    ldr x0, [x2, #CONTEXT_PC]
    add x0, x0, #4
    str x0, [x2, #CONTEXT_PC]
    ret

    .balign 8
action:
    .quad skip, SA_SIGINFO, 0, 0
