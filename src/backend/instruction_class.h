/* Instructions that retire in a way of their own. This needs no libc, so it can run in Valgrind. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum dc_instruction_class {
    DC_PLAIN,
    DC_SYSTEM_CALL,
    DC_REPEATED,  /* stops at each repeat, and retires after the last */
    DC_TRAPPING,  /* retires, and raises a SIGTRAP of the program's own */
    DC_UNREADABLE /* which does no harm if it faults */
};

/* The start of an x86 instruction, or more. */
struct dc_x86_code {
    const uint8_t *bytes;
    size_t size;
    bool is_32_bit;
};

/* How many bytes come before the opcode: all of them, if the code ends too soon. */
size_t dc_x86_prefixes(struct dc_x86_code code);
enum dc_instruction_class dc_x86_class(struct dc_x86_code code);
