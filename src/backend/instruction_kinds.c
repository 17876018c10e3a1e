#include "backend/instruction_kinds.h"

#ifdef DC_HAVE_ZYDIS

#include <Zydis/Zydis.h>

const bool dc_can_tell_kinds = true;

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

bool dc_kinds_find(struct dc_x86_code code, struct dc_kinds *kinds)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    *kinds = (struct dc_kinds){0};
    enum dc_instruction_class class = dc_x86_class(code);
    if (class == DC_SYSTEM_CALL || class == DC_TRAPPING)
        return true;
    if (code.is_32_bit)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, code.bytes, code.size, &instruction, operands)))
        return false;
    *kinds = kinds_of(&instruction, operands);
    return true;
}

#else

const bool dc_can_tell_kinds = false;

bool dc_kinds_find(struct dc_x86_code code, struct dc_kinds *kinds)
{
    (void)code, (void)kinds;
    return false;
}

#endif
