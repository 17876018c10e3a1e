/* Locked additions, on which Zen's raw event 0x510825 moves while SpecLockMap is on. x86-64 only. */
#include "bare/rounds.inc"
#include "known.h"

_start:
    mov $KNOWN_LOCKED_ADDS, %ecx
1:  lock addq $1, cells(%rip)
    dec %ecx
    jnz 1b
    exit_process
    .size _start, . - _start
