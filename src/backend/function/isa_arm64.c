/*
 * A call is guarded by breakpoints on its return address and on the call before that. Reaching the
 * call again with the same stack pointer shows that a longjmp or an exception has left the first.
 */
#include "backend/function/isa.h"

#ifdef __aarch64__

#include <asm/ptrace.h>
#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#define SIZE 4
/* Enabled, in user mode, on all four bytes. */
#define BREAK_ON_EXECUTION (1 | 2 << 1 | 0xf << 5)
/* Above these, x30 may hold an authentication code. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

const bool dc_calls_need_step = true;

bool dc_calls_locate(struct dc_position *position)
{
    struct user_pt_regs registers;
    struct iovec vector = {&registers, sizeof(registers)};
    errno = ENOEXEC; /* unless ptrace fails: a 32-bit thread has fewer registers */
    if (ptrace(PTRACE_GETREGSET, position->tid, (long)NT_PRSTATUS, &vector) ||
        vector.iov_len != sizeof(registers))
        return false;
    *position = (struct dc_position){position->tid, registers.pc, registers.sp,
                                     registers.regs[30] & ADDRESS_BITS, sizeof(uint64_t)};
    return true;
}

uint64_t dc_calls_return_address(const struct dc_position *position)
{
    return position->link;
}

size_t dc_calls_guards(const struct dc_call *call, struct dc_breakpoint guards[2])
{
    guards[0] = (struct dc_breakpoint){call->return_address, false};
    guards[1] = (struct dc_breakpoint){call->return_address - SIZE, false};
    return call->return_address ? 2 : 0;
}

enum dc_call_state dc_calls_state(const struct dc_position *position,
                                  const struct dc_breakpoints *armed, const struct dc_call *call)
{
    (void)armed;
    if (position->sp != call->sp)
        return DC_CALL_GOES_ON;
    /* A handler may jump there too, but then x30 is another call's. */
    if (position->pc == call->return_address)
        return position->link == position->pc ? DC_CALL_RETURNED : DC_CALL_ABANDONED;
    return position->pc == call->return_address - SIZE ? DC_CALL_ABANDONED : DC_CALL_GOES_ON;
}

size_t dc_calls_capacity(pid_t tid)
{
    static struct user_hwdebug_state state;
    struct iovec vector = {&state, sizeof(state)};
    if (!state.dbg_info)
        ptrace(PTRACE_GETREGSET, tid, (long)NT_ARM_HW_BREAK, &vector);
    return state.dbg_info & 0xff;
}

bool dc_calls_arm(pid_t tid, const struct dc_breakpoints *armed,
                  const struct dc_breakpoints *wanted)
{
    struct user_hwdebug_state state = {0};
    for (size_t i = 0; i < wanted->len; i++) {
        state.dbg_regs[i].addr = wanted->at[i].address;
        state.dbg_regs[i].ctrl = BREAK_ON_EXECUTION;
    }
    size_t count = armed->len > wanted->len ? armed->len : wanted->len;
    struct iovec vector = {&state, offsetof(struct user_hwdebug_state, dbg_regs) +
                                       count * sizeof(state.dbg_regs[0])};
    return ptrace(PTRACE_SETREGSET, tid, (long)NT_ARM_HW_BREAK, &vector) == 0;
}

void dc_calls_repeat_trap(pid_t tid)
{
    (void)tid;
}

#endif
