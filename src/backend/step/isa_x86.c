#include "backend/step/isa.h"

#ifdef __x86_64__

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#define WORD sizeof(long)
#define SEGMENT_OF_32_BIT_CODE 0x23
/* Fewer are quicker to step. */
#define REPEATS_WORTH_A_LEAP 8

struct code {
    uint8_t bytes[2 * WORD];
    size_t size;
};

static bool is_32_bit(const struct dc_cursor *cursor)
{
    return cursor->registers.cs == SEGMENT_OF_32_BIT_CODE;
}

bool dc_isa_locate(struct dc_cursor *cursor)
{
    if (ptrace(PTRACE_GETREGS, cursor->tid, NULL, &cursor->registers))
        return false;
    cursor->pc = cursor->registers.rip;
    return true;
}

long dc_isa_result(const struct dc_cursor *cursor)
{
    if ((int)cursor->registers.orig_rax == -1)
        return 0;
    return is_32_bit(cursor) ? (int)cursor->registers.rax : (long)cursor->registers.rax;
}

/* Adds a word, or as much of one as there is before the end of the mapping. */
static bool fetch(const struct dc_cursor *cursor, struct code *code)
{
    uint64_t address = cursor->pc + code->size;
    const size_t offsets[] = {0, address % WORD};
    for (size_t i = 0; i < 2 && code->size <= WORD; i++) {
        errno = 0;
        long word = ptrace(PTRACE_PEEKTEXT, cursor->tid, address - offsets[i], NULL);
        if (errno)
            continue;
        memcpy(code->bytes + code->size, (char *)&word + offsets[i], WORD - offsets[i]);
        code->size += WORD - offsets[i];
        return true;
    }
    return false;
}

static struct dc_x86_code so_far(const struct dc_cursor *cursor, const struct code *code)
{
    return (struct dc_x86_code){code->bytes, code->size, is_32_bit(cursor)};
}

static enum dc_instruction_class classify(struct dc_cursor *cursor)
{
    struct code code = {0};
    if (!fetch(cursor, &code))
        return DC_UNREADABLE;
    if (dc_x86_prefixes(so_far(cursor, &code)) + 2 > code.size)
        fetch(cursor, &code);
    while (cursor->wants_kinds && !dc_kinds_find(so_far(cursor, &code), &cursor->kinds))
        if (!fetch(cursor, &code))
            return DC_UNREADABLE;
    cursor->end = cursor->pc + dc_x86_prefixes(so_far(cursor, &code)) + 1;
    return dc_x86_class(so_far(cursor, &code));
}

void dc_isa_decode(struct dc_cursor *cursor)
{
    cursor->kinds = (struct dc_kinds){0};
    cursor->class = classify(cursor);
}

static bool set_debug_register(const struct dc_cursor *cursor, size_t number, uint64_t value)
{
    return ptrace(PTRACE_POKEUSER, cursor->tid, offsetof(struct user, u_debugreg) + number * WORD,
                  value) == 0;
}

int dc_isa_set_breakpoint(struct dc_cursor *cursor, bool stepped)
{
    (void)stepped;
    return cursor->class == DC_REPEATED && cursor->registers.rcx >= REPEATS_WORTH_A_LEAP &&
           set_debug_register(cursor, 0, cursor->end) && set_debug_register(cursor, 7, 1);
}

int dc_isa_reach_breakpoint(struct dc_cursor *cursor)
{
    set_debug_register(cursor, 7, 0);
    return cursor->pc == cursor->end;
}

void dc_isa_read_call(const struct dc_cursor *cursor, uint64_t *sp, uint64_t *return_address)
{
    *sp = cursor->registers.rsp;
    *return_address = 0;
    process_vm_readv(cursor->tid, &(struct iovec){return_address, is_32_bit(cursor) ? 4 : 8}, 1,
                     &(struct iovec){(void *)*sp, 8}, 1, 0); /* NOLINT(performance-no-int-to-ptr) */
}

/* The stack pointer must pass here before the same call can be made again. */
int dc_isa_ends_call(const struct dc_cursor *cursor, uint64_t sp, uint64_t return_address)
{
    if (cursor->registers.rsp != sp + (is_32_bit(cursor) ? 4 : 8))
        return 0;
    return cursor->pc == return_address ? 1 : -1;
}

#endif
