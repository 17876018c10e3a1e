/* perf's modifier letters, other than u and k. */
#include <ctype.h>
#include <string.h>

#include "event/catalog.h"
#include "event/spelling.h"

static const struct {
    char letter;
    const char *meaning, *remedy;
} refused[] = {
    {'h', "hypervisor mode", "Use :u, :k or :uk; the last includes the hypervisor."},
    {'P', "the highest precision there is", "Choose the level with :p, :pp or :ppp."},
    {'S', "read on each sample", "Leave it out."},
    {'W', "weak group", "Leave out the braces, and the events are placed as they fit."},
    {'b', "count with BPF", "Leave it out."},
};

int dc_modifiers_reject(const char *letters, struct dc_error *error)
{
    const char *bad = letters + strspn(letters, DC_MODIFIERS ":");
    if (!*bad && strpbrk(letters, DC_MODIFIERS))
        dc_fail(error, DC_USAGE, "a modifier is repeated in '%s'", letters);
    else if (!*bad)
        dc_fail(error, DC_USAGE, "no modifier follows the colon");
    else
        dc_fail(error, DC_USAGE, "unknown modifier '%s'", letters);
    int first = tolower((unsigned char)*letters);
    if (*bad && (first == 'u' || first == 'k'))
        return dc_remedy(error, "Did you mean ':%c'?", first);
    return dc_remedy(error, "The modifiers are u (user), k (kernel), p (precise), D (pinned), "
                            "e (exclusive), G (guest), H (host) and I (not idle).");
}

bool dc_is_ibs(const struct dc_machine *machine, const struct dc_encoding *encoding)
{
    bool is_precise =
        encoding->attr.precise_ip && encoding->pmu && encoding->pmu->kind == DC_PMU_CORE;
    dc_each (pmu, &machine->pmus)
        if (dc_starts_with(pmu->name, "ibs_") && (is_precise || pmu->type == encoding->attr.type))
            return true;
    return false;
}

int dc_modifiers_apply(struct dc_lookup *lookup)
{
    const char *letters = lookup->modifiers;
    for (size_t i = 0; i < DC_LENGTH(refused); i++) {
        if (strchr(letters, refused[i].letter)) {
            dc_fail(lookup->error, DC_USAGE, "the modifier %c (%s) is not supported",
                    refused[i].letter, refused[i].meaning);
            return dc_remedy(lookup->error, "%s", refused[i].remedy);
        }
    }
    unsigned precision = 0;
    for (const char *c = letters; *c; c++)
        precision += *c == 'p';
    if (precision > 3) {
        dc_fail(lookup->error, DC_USAGE, "there is no precision %u", precision);
        return dc_remedy(lookup->error, "The highest is :ppp.");
    }
    bool guest = strchr(letters, 'G'), host = strchr(letters, 'H');
    dc_each (encoding, &lookup->event.encodings) {
        struct perf_event_attr *attr = &encoding->attr;
        attr->precise_ip = precision ? precision : attr->precise_ip;
        if (dc_is_ibs(lookup->machine, encoding))
            lookup->event.filter = DC_FILTER_REFUSED;
        attr->pinned |= strchr(letters, 'D') != NULL;
        attr->exclusive |= strchr(letters, 'e') != NULL;
        attr->exclude_idle |= strchr(letters, 'I') != NULL;
        attr->exclude_host |= guest && !host;
        attr->exclude_guest |= host && !guest;
    }
    return 0;
}
