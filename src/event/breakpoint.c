/* mem:ADDRESS[/LENGTH][:ACCESS], with perf's defaults. */
#include <linux/hw_breakpoint.h>
#include <string.h>

#include "event/catalog.h"

static int reject(struct dc_lookup *lookup, const char *text, const char *what)
{
    dc_fail(lookup->error, DC_USAGE, "'%s' is not %s", text, what);
    return dc_remedy(lookup->error, "Write mem:ADDRESS[/LENGTH][:ACCESS], as in mem:0x404040/8:w.");
}

static uint32_t access_type(const char *letters)
{
    if (dc_same(letters, "rw") || dc_same(letters, "wr"))
        return HW_BREAKPOINT_RW;
    if (dc_same(letters, "r"))
        return HW_BREAKPOINT_R;
    if (dc_same(letters, "w"))
        return HW_BREAKPOINT_W;
    return dc_same(letters, "x") ? HW_BREAKPOINT_X : HW_BREAKPOINT_EMPTY;
}

int dc_breakpoint_find(struct dc_lookup *lookup, const char *name)
{
    if (!dc_starts_with(name, "mem:"))
        return 0;
    lookup->event.kind = DC_EVENT_BREAKPOINT;
    char *letters = dc_strdup(lookup->pool, name + strlen("mem:"));
    char *length_text = strsep(&letters, ":");
    const char *address_text = strsep(&length_text, "/");

    uint32_t type = letters ? access_type(letters) : HW_BREAKPOINT_RW;
    uint64_t address, length = type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
    if (!dc_parse_integer(address_text, &address))
        return reject(lookup, address_text, "an address");
    if (length_text && !dc_parse_integer(length_text, &length))
        length = 0;
    if (length != 1 && length != 2 && length != 4 && length != 8)
        return reject(lookup, length_text, "a length of 1, 2, 4 or 8 bytes");
    if (type == HW_BREAKPOINT_EMPTY)
        return reject(lookup, letters, "one of the accesses r, w, rw and x");
    if (type != HW_BREAKPOINT_X && address % length) {
        dc_fail(lookup->error, DC_USAGE, "%s is not a multiple of the length, %u", address_text,
                (unsigned)length);
        return dc_remedy(lookup->error, "Watch fewer bytes, as in mem:%s/1.", address_text);
    }
#ifdef __x86_64__
    if (type == HW_BREAKPOINT_R)
        return dc_lookup_absent(lookup, DC_STATUS_NOT_SUPPORTED, "x86 cannot watch reads alone.",
                                "Count :rw and :w, and subtract.");
#endif
    struct perf_event_attr attr = {
        .type = PERF_TYPE_BREAKPOINT, .bp_type = type, .bp_addr = address, .bp_len = length};
    dc_lookup_encode(lookup, attr, NULL);
    return 1;
}
