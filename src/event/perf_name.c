#include "event/perf_name.h"

#include <ctype.h>
#include <string.h>

#include "event/generic.h"
#include "event/spelling.h"

bool dc_perf_knows(const char *from)
{
    return !dc_same(from, "libpfm4") && !dc_same(from, "corrected") &&
           !dc_same(from, "event-tables");
}

/* perf labels the count with the term `name`, which takes few marks. */
static const char *label_of(struct dc_pool *pool, const char *name)
{
    char *label = dc_strdup(pool, name);
    for (char *c = label; *c; c++)
        *c = isalnum((unsigned char)*c) || strchr(".:", *c) ? *c : '_';
    return label;
}

static const char *by_config(struct dc_pool *pool, const struct dc_encoding *encoding,
                             const char *name)
{
    const struct perf_event_attr *attr = &encoding->attr;
    struct perf_event_attr generic;
    /* perf would read a label such as r1c4 as an event. */
    bool has_label = !dc_generic_find(name, &generic) && !strchr(name, '/');
    return dc_format(pool, "%s/config=0x%llx%s%s%s/", encoding->pmu->name, attr->config,
                     attr->config1 ? dc_format(pool, ",config1=0x%llx", attr->config1) : "",
                     attr->config2 ? dc_format(pool, ",config2=0x%llx", attr->config2) : "",
                     has_label ? dc_format(pool, ",name=%s", label_of(pool, name)) : "");
}

/* perf knows these in one case only, and not by libpfm4's names. */
static const char *generic_name(struct dc_pool *pool, const struct dc_event *event,
                                struct perf_event_attr attr, const char *name)
{
    bool is_plain = attr.type != PERF_TYPE_HW_CACHE && dc_same(event->from, "generic") &&
                    !name[strspn(name, "abcdefghijklmnopqrstuvwxyz-")];
    attr.config &= UINT32_MAX; /* the rest names a core type */
    return is_plain || dc_starts_with(name, "software/") ? name : dc_generic_name(pool, &attr);
}

static const char *unmodified(struct dc_pool *pool, const struct dc_event *event,
                              const struct dc_encoding *encoding, bool is_hybrid)
{
    const char *name = dc_spelling_read(pool, event->name, event->kind == DC_EVENT_TRACEPOINT).base;
    if (!encoding)
        return name;
    const struct dc_pmu *pmu = encoding->pmu;
    bool names_pmu = pmu && (event->kind == DC_EVENT_CORE ? is_hybrid : event->encodings.len > 1);
    uint32_t type = encoding->attr.type;
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_SOFTWARE)
        name = generic_name(pool, event, encoding->attr, name);
    else if (pmu && (!dc_perf_knows(event->from) || dc_same(event->from, "generic") ||
                     (names_pmu && dc_same(event->from, "typed") && !strchr(name, '/'))))
        return by_config(pool, encoding, name);
    if (!names_pmu)
        return name;
    const char *terms = strchr(name, '/');
    return terms ? dc_format(pool, "%s%s", pmu->name, terms)
                 : dc_format(pool, "%s/%s/", pmu->name, name);
}

const char *dc_with_modifiers(struct dc_pool *pool, const char *name, enum dc_privilege privilege,
                              const char *letters)
{
    static const char *const modes[] = {[DC_USER] = "u", [DC_KERNEL] = "k", [DC_ALL] = ""};
    bool needs_colon = (privilege != DC_ALL || *letters) && name[strlen(name) - 1] != '/';
    return dc_format(pool, "%s%s%s%s", name, needs_colon ? ":" : "", modes[privilege], letters);
}

const char *dc_perf_name(struct dc_pool *pool, const struct dc_event *event,
                         const struct dc_encoding *encoding, bool is_hybrid,
                         enum dc_privilege privilege, bool leads)
{
    const struct perf_event_attr *attr = &event->encodings.at->attr;
    const char *letters = dc_format(
        pool, "%.*s%s%s%s%s%s", (int)attr->precise_ip, "ppp", leads && attr->pinned ? "D" : "",
        leads && attr->exclusive ? "e" : "", attr->exclude_idle ? "I" : "",
        attr->exclude_host ? "G" : "", attr->exclude_guest ? "H" : "");
    return dc_with_modifiers(pool, unmodified(pool, event, encoding, is_hybrid), privilege,
                             letters);
}
