/* The two halves of known-loop and known-short. */
#include <asm/unistd.h>

#if defined(__x86_64__)

/* 3 instructions, and 10 a round. */
.macro rounds count
    mov $(\count), %ecx
    lea cells(%rip), %rsi
    xor %eax, %eax
1:  mov (%rsi), %r8
    mov 8(%rsi), %r9
    mov 16(%rsi), %r10
    mov 24(%rsi), %r11
    jmp 2f
    ud2
2:  mov %r8, 32(%rsi)
    mov %r9, 40(%rsi)
    mov %r10, 48(%rsi)
    dec %ecx
    jnz 1b
.endm

/* 3 instructions. */
.macro exit_process
    mov $__NR_exit_group, %eax
    xor %edi, %edi
    syscall
.endm

#elif defined(__aarch64__)

.macro rounds count
    movz w2, #(\count & 0xffff)
    movk w2, #(\count >> 16), lsl #16
    adr x1, cells
1:  ldr x3, [x1]
    ldr x4, [x1, #8]
    ldr x5, [x1, #16]
    ldr x6, [x1, #24]
    b 2f
    brk #0
2:  str x3, [x1, #32]
    str x4, [x1, #40]
    str x5, [x1, #48]
    subs w2, w2, #1
    b.ne 1b
.endm

.macro exit_process
    mov x8, #__NR_exit_group
    mov x0, #0
    svc #0
.endm

#else
#error "the workloads are written for x86-64 and arm64"
#endif

    .bss
    .balign 4096
cells:
    .skip 4096

    .text
    .globl _start
    .type _start, %function
