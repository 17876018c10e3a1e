#include "backend/instruction_class.h"

static bool is_prefix(uint8_t byte, bool is_32_bit)
{
    static const uint8_t legacy[] = {0xf0, 0xf2, 0xf3, 0x26, 0x2e, 0x36,
                                     0x3e, 0x64, 0x65, 0x66, 0x67};
    for (size_t i = 0; i < sizeof(legacy); i++)
        if (byte == legacy[i])
            return true;
    return !is_32_bit && byte >> 4 == 4;
}

size_t dc_x86_prefixes(struct dc_x86_code code)
{
    size_t count = 0;
    while (count < code.size && is_prefix(code.bytes[count], code.is_32_bit))
        count++;
    return count;
}

enum dc_instruction_class dc_x86_class(struct dc_x86_code code)
{
    size_t at = dc_x86_prefixes(code);
    bool repeats = false;
    for (size_t i = 0; i < at; i++)
        repeats |= code.bytes[i] == 0xf2 || code.bytes[i] == 0xf3;
    uint8_t first = at < code.size ? code.bytes[at] : 0;
    uint8_t second = at + 1 < code.size ? code.bytes[at + 1] : 0;
    /* MOVS and CMPS; STOS, LODS and SCAS. */
    if (repeats && ((first >= 0xa4 && first <= 0xa7) || (first >= 0xaa && first <= 0xaf)))
        return DC_REPEATED;
    /* SYSCALL and SYSENTER; INT 0x80. */
    if ((first == 0x0f && (second == 0x05 || second == 0x34)) || (first == 0xcd && second == 0x80))
        return DC_SYSTEM_CALL;
    /* INT3, INT n and INT1. */
    return first == 0xcc || first == 0xcd || first == 0xf1 ? DC_TRAPPING : DC_PLAIN;
}
