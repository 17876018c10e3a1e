/* What single-stepping must know of the instruction set: isa_x86.c or isa_arm64.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

#include "backend/instruction_kinds.h"

/* Instructions between an exclusive load and its store. */
#define DC_LONGEST_TRAIL 32

/* Where a stopped thread is, and the instruction that it will run next. Starts zeroed. */
struct dc_cursor {
    pid_t tid;
    bool wants_kinds;
    struct user_regs_struct registers;
    uint64_t pc;
    enum dc_instruction_class class;
    struct dc_kinds kinds;

    /* The rest is for running to a breakpoint. */
    uint64_t end;
    uint32_t word;
    struct user_regs_struct rewound;
    bool x7_is_false; /* at a system call's stop, arm64 puts a mark of its own there */
    size_t trail_length, breakpoints;
    struct {
        uint64_t address;
        uint64_t other; /* where a conditional branch might have gone instead, or 0 */
    } trail[DC_LONGEST_TRAIL];
};

/* Reads the registers and sets `pc`. If it can't, errno is ESRCH where the thread is gone. */
bool dc_isa_locate(struct dc_cursor *cursor);
/* Reads the instruction at `pc`: anew each time, so that code may change. */
void dc_isa_decode(struct dc_cursor *cursor);
/* Once located at the end of a system call: its result, or 0 if it was a return from a handler. */
long dc_isa_result(const struct dc_cursor *cursor);

/*
 * Code that is slow or impossible to step runs freely to a hardware breakpoint. Call this after
 * each decoding; `stepped` says that the thread came here by one step. 1 if a breakpoint is set, 0
 * if the instruction is to be stepped, -1 if it needs a breakpoint and can't have one.
 */
int dc_isa_set_breakpoint(struct dc_cursor *cursor, bool stepped);
/* Once located at that breakpoint. Gives what to add to the count of instructions. */
int dc_isa_reach_breakpoint(struct dc_cursor *cursor);

/* At a function's first instruction: what identifies this call of it. */
void dc_isa_read_call(const struct dc_cursor *cursor, uint64_t *sp, uint64_t *return_address);
/* 1 if that call has just returned, -1 if a longjmp or an exception has left it, else 0. */
int dc_isa_ends_call(const struct dc_cursor *cursor, uint64_t sp, uint64_t return_address);
