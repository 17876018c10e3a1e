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

static const char *by_config(struct dc_pool *pool, const struct dc_event *event,
                             const struct dc_encoding *encoding, const char *name)
{
    const struct perf_event_attr *attr = &encoding->attr;
    const char *pmu = encoding->pmu->name, *number = strrchr(pmu, '_');
    if (event->kind == DC_EVENT_UNCORE && event->encodings.len > 1 && number)
        pmu = dc_strndup(pool, pmu, (size_t)(number - pmu));
    struct perf_event_attr generic;
    return dc_format(pool, "%s/config=0x%llx%s%s%s/", pmu, attr->config,
                     attr->config1 ? dc_format(pool, ",config1=0x%llx", attr->config1) : "",
                     attr->config2 ? dc_format(pool, ",config2=0x%llx", attr->config2) : "",
                     /* perf would read a label such as r1c4 as an event. */
                     dc_generic_find(name, &generic) || strchr(name, '/')
                         ? ""
                         : dc_format(pool, ",name=%s", label_of(pool, name)));
}

static const char *unmodified(struct dc_pool *pool, const struct dc_machine *machine,
                              const struct dc_event *event, const struct dc_encoding *encoding)
{
    const char *name = dc_spelling_read(pool, event->name, event->kind == DC_EVENT_TRACEPOINT).base;
    struct perf_event_attr attr = encoding->attr;
    bool by_type = machine->core_pmus > 1 && event->kind == DC_EVENT_CORE && encoding->pmu;
    if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE ||
        attr.type == PERF_TYPE_SOFTWARE) {
        /* perf knows these in one case only. The upper half of the config names a core type. */
        bool is_plain = attr.type != PERF_TYPE_HW_CACHE && dc_same(event->from, "generic") &&
                        !name[strspn(name, "abcdefghijklmnopqrstuvwxyz-")];
        attr.config &= UINT32_MAX;
        name = is_plain || strncmp(name, "software/", 9) == 0 ? name : dc_generic_name(pool, &attr);
        return by_type ? dc_format(pool, "%s/%s/", encoding->pmu->name, name) : name;
    }
    bool is_known = dc_perf_knows(event->from) && !dc_same(event->from, "generic");
    if (!encoding->pmu || (is_known && (!by_type || strchr(name, '/'))))
        return name;
    if (is_known && !dc_same(event->from, "typed"))
        return dc_format(pool, "%s/%s/", encoding->pmu->name, name);
    return by_config(pool, event, encoding, name);
}

const char *dc_with_modifiers(struct dc_pool *pool, const char *name, enum dc_privilege privilege,
                              const char *letters)
{
    static const char *const modes[] = {[DC_USER] = "u", [DC_KERNEL] = "k", [DC_ALL] = ""};
    bool needs_colon = (privilege != DC_ALL || *letters) && name[strlen(name) - 1] != '/';
    return dc_format(pool, "%s%s%s%s", name, needs_colon ? ":" : "", modes[privilege], letters);
}

const char *dc_perf_name(struct dc_pool *pool, const struct dc_machine *machine,
                         const struct dc_event *event, const struct dc_encoding *encoding,
                         enum dc_privilege privilege, bool leads)
{
    const struct perf_event_attr *attr = &encoding->attr;
    const char *letters = dc_format(
        pool, "%.*s%s%s%s%s%s", (int)attr->precise_ip, "ppp", leads && attr->pinned ? "D" : "",
        leads && attr->exclusive ? "e" : "", attr->exclude_idle ? "I" : "",
        attr->exclude_host ? "G" : "", attr->exclude_guest ? "H" : "");
    return dc_with_modifiers(pool, unmodified(pool, machine, event, encoding), privilege, letters);
}
