/*
 * A call is guarded by a watchpoint on the stack slot of its return address. The return reads that,
 * also after a tail call, and whatever call follows a longjmp or an exception overwrites it.
 */
#include "backend/function/isa.h"

#ifdef __x86_64__

#include <sys/ptrace.h>
#include <sys/user.h>

#define REGISTERS 4
#define STATUS 6
#define CONTROL 7
#define ON_ACCESS_TO_4_BYTES 0xfUL
#define RESUME_FLAG (1L << 16)
#define SEGMENT_OF_32_BIT_CODE 0x23
#define DEBUG_REGISTER(number) (offsetof(struct user, u_debugreg) + (number) * sizeof(long))

const bool dc_calls_need_step = false;

bool dc_calls_locate(struct dc_position *position)
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, position->tid, NULL, &registers))
        return false;
    position->pc = registers.rip;
    position->sp = registers.rsp;
    position->word = registers.cs == SEGMENT_OF_32_BIT_CODE ? 4 : 8;
    return true;
}

static uint64_t address_at(const struct dc_position *position, uint64_t slot)
{
    uint64_t word = (uint64_t)ptrace(PTRACE_PEEKDATA, position->tid, slot, NULL);
    return position->word == 4 ? (uint32_t)word : word;
}

uint64_t dc_calls_return_address(const struct dc_position *position)
{
    return address_at(position, position->sp);
}

size_t dc_calls_guards(const struct dc_call *call, struct dc_breakpoint guards[2])
{
    guards[0] = (struct dc_breakpoint){call->sp & ~UINT64_C(3), true};
    return 1;
}

static bool has_hit_guard(const struct dc_position *position, const struct dc_breakpoints *armed,
                          const struct dc_call *call)
{
    for (size_t i = 0; i < armed->len; i++)
        if (armed->at[i].is_data && armed->at[i].address == (call->sp & ~UINT64_C(3)))
            return ptrace(PTRACE_PEEKUSER, position->tid, DEBUG_REGISTER(STATUS), NULL) >> i & 1;
    return false;
}

enum dc_call_state dc_calls_state(const struct dc_position *position,
                                  const struct dc_breakpoints *armed, const struct dc_call *call)
{
    if (position->pc == call->return_address && position->sp == call->sp + position->word)
        return DC_CALL_RETURNED;
    if (!has_hit_guard(position, armed, call))
        return DC_CALL_GOES_ON;
    /* The function may read its return address, and so does an unwinder. */
    bool is_within = position->pc > call->start && position->pc < call->start + call->size;
    bool is_called_again = position->sp == call->sp && !is_within;
    return is_called_again || address_at(position, call->sp) != call->return_address
               ? DC_CALL_ABANDONED
               : DC_CALL_GOES_ON;
}

size_t dc_calls_capacity(pid_t tid)
{
    (void)tid;
    return REGISTERS;
}

static bool set_debug_register(pid_t tid, size_t number, uint64_t value)
{
    return ptrace(PTRACE_POKEUSER, tid, DEBUG_REGISTER(number), value) == 0;
}

bool dc_calls_arm(pid_t tid, const struct dc_breakpoints *armed,
                  const struct dc_breakpoints *wanted)
{
    /* The kernel checks each address against the length that its register has at the time. */
    if (armed->len && !set_debug_register(tid, CONTROL, 0))
        return false;
    uint64_t control = 0;
    for (size_t i = 0; i < wanted->len; i++) {
        bool is_set = i < armed->len && armed->at[i].address == wanted->at[i].address;
        if (!is_set && !set_debug_register(tid, i, wanted->at[i].address))
            return false;
        control |=
            1UL << 2 * i | (wanted->at[i].is_data ? ON_ACCESS_TO_4_BYTES << (16 + 4 * i) : 0);
    }
    return set_debug_register(tid, CONTROL, control);
}

void dc_calls_repeat_trap(pid_t tid)
{
    const size_t flags = offsetof(struct user, regs.eflags);
    ptrace(PTRACE_POKEUSER, tid, flags, ptrace(PTRACE_PEEKUSER, tid, flags, NULL) & ~RESUME_FLAG);
}

#endif
