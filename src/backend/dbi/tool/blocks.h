/* Runs of instructions that have one counter. They outlive Valgrind's translations of them. */
#pragma once

#include "backend/dbi/tool/core.h"

#define MAX_BLOCK_INSTRUCTIONS 64
#define MAX_INSTRUCTION_SIZE 15

/* Consecutive instructions in the workload's memory. */
struct stretch {
    Addr start;
    UShort instructions, size;
    UChar lengths[MAX_BLOCK_INSTRUCTIONS];
};

struct block {
    VgHashNode by_address;
    const struct code_object *object;
    struct block *next_in_object;
    ULong *count;
    ULong offset;
    UInt number; /* from 1; unlike a pointer, it is stored by one instruction */
    UShort instructions, size;
    UChar bytes[]; /* the lengths, and then the code */
};

void blocks_set_up(void);

/* Code that is translated again gets the block that it had, so memory grows only with new code. */
const struct block *block_for(const struct stretch *stretch);
/* Counts once those instructions of the block that come before the address. */
void block_count_until(UWord number, Addr address);

void blocks_zero(void);
/* Sends the counts, and zeroes them. */
void blocks_send(void);

/* The object that holds the address, and the offset in its file. */
const HChar *object_at(Addr address, ULong *offset);
