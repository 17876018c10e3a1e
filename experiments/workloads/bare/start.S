/* The entry point moves to a stack at a fixed address, so that ASLR changes no fault count. */
#include <asm/unistd.h>

#define STACK_SIZE 4096

    .bss
    .balign STACK_SIZE
stack:
    .skip STACK_SIZE

    .text
    .globl _start, bare_syscall, bare_clone
    .type _start, %function
    .type bare_syscall, %function
    .type bare_clone, %function

#if defined(__x86_64__)

_start:
    mov %rsp, %rdi
    lea stack + STACK_SIZE(%rip), %rsp
    call bare_main
    .size _start, . - _start

bare_syscall:
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    mov 8(%rsp), %r9
    syscall
    ret
    .size bare_syscall, . - bare_syscall

bare_clone:
    mov %rdx, %r9
    mov %rcx, %r10
    mov $__NR_clone, %eax
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  call *%r9
    mov $__NR_exit, %eax
    xor %edi, %edi
    syscall
    .size bare_clone, . - bare_clone

#elif defined(__aarch64__)

_start:
    mov x0, sp
    adr x1, stack + STACK_SIZE
    mov sp, x1
    bl bare_main
    .size _start, . - _start

bare_syscall:
    mov x8, x0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    mov x4, x5
    mov x5, x6
    svc #0
    ret
    .size bare_syscall, . - bare_syscall

bare_clone:
    mov x5, x2
    mov x4, x3
    mov x8, #__NR_clone
    svc #0
    cbz x0, 1f
    ret
1:  blr x5
    mov x8, #__NR_exit
    mov x0, #0
    svc #0
    .size bare_clone, . - bare_clone

#else
#error "the workloads are written for x86-64 and arm64"
#endif
