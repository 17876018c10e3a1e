/*
 * Any trap between an exclusive load and its store makes the store fail, so a stepped loop of them
 * never ends. Nothing in between writes memory, though. So we step as far as the store, noting the
 * trail; put the registers back; and run the same stretch freely, to a breakpoint at each way out.
 */
#include "backend/step/isa.h"

#ifdef __aarch64__

#include <asm/ptrace.h>
#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#define SIZE 4
/* Enabled, in user mode, on all four bytes. */
#define BREAK_ON_EXECUTION (1 | 2 << 1 | 0xf << 5)

static bool transfer(int request, const struct dc_cursor *cursor, long set, void *data, size_t size)
{
    struct iovec vector = {data, size};
    return ptrace(request, cursor->tid, set, &vector) == 0 && vector.iov_len == size;
}

bool dc_isa_locate(struct dc_cursor *cursor)
{
    errno = ENOEXEC; /* unless ptrace fails: a 32-bit thread has fewer registers */
    if (!transfer(PTRACE_GETREGSET, cursor, NT_PRSTATUS, &cursor->registers,
                  sizeof(cursor->registers)))
        return false;
    cursor->pc = cursor->registers.pc;
    return true;
}

long dc_isa_result(const struct dc_cursor *cursor)
{
    int number = -1;
    transfer(PTRACE_GETREGSET, cursor, NT_ARM_SYSTEM_CALL, &number, sizeof(number));
    return number == -1 ? 0 : (long)cursor->registers.regs[0];
}

void dc_isa_decode(struct dc_cursor *cursor)
{
    errno = 0;
    unsigned long pair = ptrace(PTRACE_PEEKTEXT, cursor->tid, cursor->pc & ~7UL, NULL);
    cursor->word = (uint32_t)(pair >> (cursor->pc & SIZE ? 32 : 0));
    bool is_svc = (cursor->word & 0xffe0001f) == 0xd4000001;
    cursor->class = errno ? DC_UNREADABLE : is_svc ? DC_SYSTEM_CALL : DC_PLAIN;
}

/* Of one register or a pair. CASP shares the pair's encoding, with bit 31 clear. */
static bool is_exclusive(uint32_t word, bool load)
{
    return (word & 0x3f800000) == 0x08000000 && (word & 0x80200000) != 0x00200000 &&
           (word >> 22 & 1) == load;
}

/* Where the instruction goes if it is a conditional branch that is taken; else 0. */
static uint64_t target_of(uint32_t word, uint64_t pc)
{
    if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
        return pc + (uint64_t)((int32_t)(word << 8) >> 13) * SIZE; /* B.cond, CBZ, CBNZ */
    if ((word & 0x7e000000) == 0x36000000)
        return pc + (uint64_t)((int32_t)(word << 13) >> 18) * SIZE; /* TBZ, TBNZ */
    return 0;
}

/* How many instructions of the trail come before the address, or -1. */
static int place_on_trail(const struct dc_cursor *cursor, uint64_t address)
{
    for (size_t i = 0; i < cursor->trail_length; i++)
        if (cursor->trail[i].address == address)
            return (int)i;
    return address == cursor->end ? (int)cursor->trail_length : -1;
}

static bool set_breakpoints(const struct dc_cursor *cursor, struct user_hwdebug_state *state)
{
    return transfer(PTRACE_SETREGSET, cursor, NT_ARM_HW_BREAK, state,
                    offsetof(struct user_hwdebug_state, dbg_regs) +
                        cursor->breakpoints * sizeof(state->dbg_regs[0]));
}

static bool rewind_and_arm(struct dc_cursor *cursor)
{
    struct user_hwdebug_state state = {0};
    cursor->end = cursor->pc + SIZE;
    cursor->breakpoints = 0;
    for (size_t i = 0; i < cursor->trail_length; i++) {
        uint64_t way_out = i + 1 < cursor->trail_length ? cursor->trail[i].other : cursor->end;
        if (i + 1 < cursor->trail_length && (!way_out || place_on_trail(cursor, way_out) >= 0))
            continue;
        if (cursor->breakpoints == sizeof(state.dbg_regs) / sizeof(state.dbg_regs[0]))
            return false;
        state.dbg_regs[cursor->breakpoints].addr = way_out;
        state.dbg_regs[cursor->breakpoints++].ctrl = BREAK_ON_EXECUTION;
    }
    return set_breakpoints(cursor, &state) && transfer(PTRACE_SETREGSET, cursor, NT_PRSTATUS,
                                                       &cursor->rewound, sizeof(cursor->rewound));
}

int dc_isa_set_breakpoint(struct dc_cursor *cursor, bool stepped)
{
    size_t *length = &cursor->trail_length;
    if (is_exclusive(cursor->word, true)) {
        cursor->rewound = cursor->registers;
        cursor->x7_is_false = !stepped;
        *length = 0;
    } else if (!*length || !stepped || *length == DC_LONGEST_TRAIL) {
        *length = 0;
        return 0;
    } else {
        if (cursor->trail[*length - 1].other == cursor->pc)
            cursor->trail[*length - 1].other = cursor->trail[*length - 1].address + SIZE;
        if (*length == 1 && cursor->x7_is_false)
            cursor->rewound.regs[7] = cursor->registers.regs[7];
    }
    cursor->trail[*length].address = cursor->pc;
    cursor->trail[(*length)++].other = target_of(cursor->word, cursor->pc);
    if (!is_exclusive(cursor->word, false))
        return 0;
    return rewind_and_arm(cursor) ? 1 : -1;
}

int dc_isa_reach_breakpoint(struct dc_cursor *cursor)
{
    struct user_hwdebug_state none = {0};
    set_breakpoints(cursor, &none);
    int retired = place_on_trail(cursor, cursor->pc);
    for (size_t i = 0; retired < 0 && i < cursor->trail_length; i++)
        if (cursor->trail[i].other == cursor->pc)
            retired = (int)i + 1;
    /* All of the trail but the store was counted when it was stepped. */
    int counted = (int)cursor->trail_length - 1;
    cursor->trail_length = 0;
    return retired < 0 ? 0 : retired - counted;
}

/* Above these bits, x30 may hold an authentication code. */
static uint64_t link_of(const struct dc_cursor *cursor)
{
    return cursor->registers.regs[30] & ((UINT64_C(1) << 48) - 1);
}

void dc_isa_read_call(const struct dc_cursor *cursor, uint64_t *sp, uint64_t *return_address)
{
    *sp = cursor->registers.sp;
    *return_address = link_of(cursor);
}

int dc_isa_ends_call(const struct dc_cursor *cursor, uint64_t sp, uint64_t return_address)
{
    if (cursor->registers.sp != sp ||
        (cursor->pc != return_address && cursor->pc != return_address - SIZE))
        return 0;
    return cursor->pc == link_of(cursor) ? 1 : -1;
}

#endif
