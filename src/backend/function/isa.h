/* How a call and its return look on this processor, and how to stop at them: isa_ARCH.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define DC_MAX_BREAKPOINTS 16

struct dc_breakpoint {
    uint64_t address;
    bool is_data;
};

/* A thread's debug registers. Zeroed, none is in use. */
struct dc_breakpoints {
    struct dc_breakpoint at[DC_MAX_BREAKPOINTS];
    size_t len;
};

/* Where a thread has stopped. */
struct dc_position {
    pid_t tid;
    uint64_t pc, sp;
    uint64_t link; /* arm64's x30 */
    size_t word;   /* the size of an address */
};

/* A call that has not returned. */
struct dc_call {
    size_t function;
    uint64_t start, size; /* of the function's code */
    uint64_t sp, return_address;
};

enum dc_call_state { DC_CALL_GOES_ON, DC_CALL_RETURNED, DC_CALL_ABANDONED };

/* If it can't, errno is ESRCH where the thread is gone. So it is with the others that can fail. */
bool dc_calls_locate(struct dc_position *position);
/* At a function's first instruction. */
uint64_t dc_calls_return_address(const struct dc_position *position);
/* Those that stop the thread when the call returns, or another takes its place. Gives how many. */
size_t dc_calls_guards(const struct dc_call *call, struct dc_breakpoint guards[2]);
/* After a trap at one of `armed`. */
enum dc_call_state dc_calls_state(const struct dc_position *position,
                                  const struct dc_breakpoints *armed, const struct dc_call *call);

/* How many breakpoints a thread can have. */
size_t dc_calls_capacity(pid_t tid);
bool dc_calls_arm(pid_t tid, const struct dc_breakpoints *armed,
                  const struct dc_breakpoints *wanted);
/* Whether a thread gets past the breakpoint that stopped it only by a step without that. */
extern const bool dc_calls_need_step;
/* Makes that breakpoint stop it again at once. */
void dc_calls_repeat_trap(pid_t tid);
