#include "backend/step/isa.h"

#ifdef __x86_64__

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>

#ifdef DC_HAVE_ZYDIS
#include <Zydis/Zydis.h>
#endif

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

static bool is_prefix(const struct dc_cursor *cursor, uint8_t byte)
{
    static const uint8_t legacy[] = {0xf0, 0xf2, 0xf3, 0x26, 0x2e, 0x36,
                                     0x3e, 0x64, 0x65, 0x66, 0x67};
    return memchr(legacy, byte, sizeof(legacy)) || (!is_32_bit(cursor) && byte >> 4 == 4);
}

static enum dc_instruction_class manner_of(struct dc_cursor *cursor, struct code *code)
{
    size_t at = 0;
    bool repeats = false;
    for (; at < sizeof(code->bytes) - 2 && is_prefix(cursor, code->bytes[at]); at++) {
        repeats |= code->bytes[at] == 0xf2 || code->bytes[at] == 0xf3;
        if (at + 3 > code->size)
            fetch(cursor, code);
    }
    uint8_t first = code->bytes[at], second = code->bytes[at + 1];
    cursor->end = cursor->pc + at + 1;
    /* MOVS and CMPS; STOS, LODS and SCAS. */
    if (repeats && ((first >= 0xa4 && first <= 0xa7) || (first >= 0xaa && first <= 0xaf)))
        return DC_REPEATED;
    /* SYSCALL and SYSENTER; INT 0x80. */
    if ((first == 0x0f && (second == 0x05 || second == 0x34)) || (first == 0xcd && second == 0x80))
        return DC_SYSTEM_CALL;
    /* INT3, INT n and INT1. */
    return first == 0xcc || first == 0xcd || first == 0xf1 ? DC_TRAPPING : DC_PLAIN;
}

#ifdef DC_HAVE_ZYDIS

const bool dc_isa_has_kinds = true;

static struct dc_kinds kinds_of(const ZydisDecodedInstruction *instruction,
                                const ZydisDecodedOperand *operands)
{
    ZydisInstructionCategory category = instruction->meta.category;
    struct dc_kinds kinds = {.conditional_branches = category == ZYDIS_CATEGORY_COND_BR};
    kinds.branches = kinds.conditional_branches || category == ZYDIS_CATEGORY_UNCOND_BR ||
                     category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET;
    if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
        category == ZYDIS_CATEGORY_PREFETCH)
        return kinds;
    for (size_t i = 0; i < instruction->operand_count; i++) {
        if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        kinds.loads += (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
        kinds.stores += (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    }
    return kinds;
}

static bool find_kinds(struct dc_cursor *cursor, struct code *code)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZyanStatus status;
    if (is_32_bit(cursor))
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    do
        status = ZydisDecoderDecodeFull(&decoder, code->bytes, code->size, &instruction, operands);
    while (status == ZYDIS_STATUS_NO_MORE_DATA && fetch(cursor, code));
    if (ZYAN_SUCCESS(status))
        cursor->kinds = kinds_of(&instruction, operands);
    return ZYAN_SUCCESS(status);
}

#else

const bool dc_isa_has_kinds = false;

static bool find_kinds(struct dc_cursor *cursor, struct code *code)
{
    (void)cursor;
    (void)code;
    return false;
}

#endif

void dc_isa_decode(struct dc_cursor *cursor)
{
    struct code code = {0};
    cursor->kinds = (struct dc_kinds){0};
    cursor->class = fetch(cursor, &code) ? manner_of(cursor, &code) : DC_UNREADABLE;
    bool has_kinds = cursor->class == DC_PLAIN || cursor->class == DC_REPEATED;
    if (has_kinds && cursor->wants_kinds && !find_kinds(cursor, &code))
        cursor->class = DC_UNREADABLE;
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

#endif
