/* Encodings as text. */
#include "event/catalog.h"

static const char *pmu_name(const struct dc_machine *machine, const struct dc_encoding *encoding)
{
    if (encoding->pmu)
        return encoding->pmu->name;
    dc_each (pmu, &machine->pmus)
        if (pmu->type == encoding->attr.type)
            return pmu->name;
    return NULL;
}

dc_encoding_labels dc_event_labels(struct dc_pool *pool, const struct dc_machine *machine,
                                   const struct dc_event *event)
{
    dc_encoding_labels labels = {0};
    dc_each (encoding, &event->encodings)
        dc_append(pool, &labels,
                  {pmu_name(machine, encoding), encoding->attr.type,
                   dc_format(pool, "0x%llx", encoding->attr.config),
                   dc_format(pool, "0x%llx", encoding->attr.config1), event->from});
    return labels;
}

const char *dc_labels_text(struct dc_pool *pool, const dc_encoding_labels *labels)
{
    dc_strings parts = {0};
    dc_each (label, labels) {
        /* Tracepoints, and the PMUs in a hybrid's generic configs, are numbered at each boot. */
        if (label->type == PERF_TYPE_TRACEPOINT || label->type == PERF_TYPE_HARDWARE ||
            label->type == PERF_TYPE_HW_CACHE)
            dc_add_once(pool, &parts, "the kernel's");
        else if (dc_same(label->config1, "0x0"))
            dc_add_once(pool, &parts, "%s", label->config);
        else
            dc_add_once(pool, &parts, "%s/%s", label->config, label->config1);
    }
    return dc_join(pool, &parts, ", ");
}

static const char *configs_text(struct dc_pool *pool, const struct perf_event_attr *attr)
{
    return attr->config1 ? dc_format(pool, "0x%llx/0x%llx", attr->config, attr->config1)
                         : dc_format(pool, "0x%llx", attr->config);
}

bool dc_same_configs(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
    return a->config == b->config && a->config1 == b->config1;
}

void dc_lookup_overrule(struct dc_lookup *lookup, const struct perf_event_attr *used,
                        const struct perf_event_attr *overruled)
{
    struct dc_pool *pool = lookup->pool;
    lookup->event.remark_code = DC_CODE_ENCODING_DIFFERS;
    lookup->event.remark =
        (struct dc_reason){dc_format(pool, "perf's encoding, %s, is used; libpfm4's is %s.",
                                     configs_text(pool, used), configs_text(pool, overruled)),
                           NULL};
}
