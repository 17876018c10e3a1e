/* Short enough for `doctor` to single-step in a moment. known.h has the counts. */
#include "bare/rounds.inc"
#include "known.h"

_start:
    rounds KNOWN_TINY_ROUNDS
    exit_process
    .size _start, . - _start
