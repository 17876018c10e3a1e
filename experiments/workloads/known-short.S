/* Short enough to single-step. known.h has the counts. */
#include "bare/rounds.inc"
#include "known.h"

_start:
    rounds KNOWN_SHORT_ROUNDS
#ifdef __x86_64__
    /* A single-stepper stops at every repeat, and must still count one instruction. */
    mov %rsi, %rdi
    mov $KNOWN_SHORT_REPEATS, %ecx
    rep stosb
#else
    nop
    nop
    nop
#endif
    exit_process
    .size _start, . - _start
