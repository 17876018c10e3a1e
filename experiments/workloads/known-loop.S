/* About a million instructions. known.h has the counts. */
#include "bare/rounds.inc"
#include "known.h"

_start:
    rounds KNOWN_LOOP_ROUNDS
    exit_process
    .size _start, . - _start
