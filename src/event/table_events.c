/* The events in a pmu-events folder, with the terms that perf makes of their fields. */
#include <inttypes.h>
#include <string.h>

#include "event/table_files.h"
#include "event/vendor.h"

/* The fields that each become a term, unless they are 0. */
static const struct dc_pair plain_fields[] = {
    {"UMask", "umask"},           {"CounterMask", "cmask"},
    {"EdgeDetect", "edge"},       {"Invert", "inv"},
    {"AnyThread", "any"},         {"Equal", "eq"},
    {"PortMask", "ch_mask"},      {"FCMask", "fc_mask"},
    {"NodeType", "type"},         {"RdWrMask", "rdwrmask"},
    {"EnAllCores", "enallcores"}, {"SliceId", "sliceid"},
    {"ThreadMask", "threadmask"}, {"EnAllSlices", "enallslices"},
};

/* The tables give these their fixed counters' numbers, but Linux wants the ordinary codes. */
static const struct dc_pair fixed_events[] = {
    {"inst_retired.any", "event=0xc0"},
    {"inst_retired.any_p", "event=0xc0"},
    {"cpu_clk_unhalted.thread", "event=0x3c"},
    {"cpu_clk_unhalted.core", "event=0x3c"},
    {"cpu_clk_unhalted.thread_any", "event=0x3c,any=1"},
    {"cpu_clk_unhalted.ref", "event=0,umask=3"},
};

/* The units whose PMU has another name. */
static const struct dc_pair units[] = {
    {"cbo", "uncore_cbox"},   {"sbo", "uncore_sbox"},   {"qpi ll", "uncore_qpi"},
    {"upi ll", "uncore_upi"}, {"imph-u", "uncore_arb"}, {"l3pmc", "amd_l3"},
    {"dfpmc", "amd_df"},      {"umcpmc", "amd_umc"},
};

#define FIND(table, name)                                                                          \
    dc_pairs_find(&(dc_pairs){(struct dc_pair *)(table), DC_LENGTH(table), 0}, name)

struct table_reader {
    struct dc_pool *pool;
    const char *core; /* the PMU of events that name no unit */
    bool has_units;   /* whether the events that do name one are wanted */
    dc_vendor_events *events;
    struct dc_error *error;
};

static const char *lower_text(struct dc_pool *pool, const json_t *item, const char *key)
{
    const char *text = json_string_value(json_object_get(item, key));
    return text ? dc_lower(pool, text) : NULL;
}

/* A missing field is 0. Of a list such as "0xB7, 0xBB" the kernel takes the first. */
static int read_number(const struct table_reader *reader, const json_t *item, const char *key,
                       uint64_t *number)
{
    const json_t *value = json_object_get(item, key);
    const char *text = json_string_value(value);
    *number = (uint64_t)json_integer_value(value);
    if (!value || (json_is_integer(value) && json_integer_value(value) >= 0) ||
        (text && dc_parse_integer(dc_split(reader->pool, text, ',').at[0], number)))
        return 0;
    return dc_fail(reader->error, DC_USAGE, "its %s is not a number", key);
}

static const char *register_term(struct dc_pool *pool, uint64_t index)
{
    enum { OFFCORE_0 = 0x1a6, OFFCORE_1 = 0x1a7, LOAD_LATENCY = 0x3f6, FRONTEND = 0x3f7 };
    if (index == OFFCORE_0 || index == OFFCORE_1)
        return "offcore_rsp";
    if (index == LOAD_LATENCY || index == FRONTEND)
        return index == FRONTEND ? "frontend" : "ldlat";
    /* No PMU has this term, so the event is refused and not counted without its register. */
    return dc_format(pool, "msr_%" PRIx64, index);
}

static int read_terms(const struct table_reader *reader, const json_t *item, dc_strings *terms)
{
    struct dc_pool *pool = reader->pool;
    struct dc_pair code = {"EventCode", "event"};
    if (json_object_get(item, "ConfigCode"))
        code = (struct dc_pair){"ConfigCode", "config"};
    else if (json_object_get(item, "EventidCode"))
        code = (struct dc_pair){"EventidCode", "eventid"};
    uint64_t value, extension, index;
    if (read_number(reader, item, code.name, &value) ||
        read_number(reader, item, "ExtSel", &extension))
        return -1;
    dc_add_once(pool, terms, "%s=0x%" PRIx64, code.value, value | extension << 8);
    for (size_t i = 0; i < DC_LENGTH(plain_fields); i++) {
        if (read_number(reader, item, plain_fields[i].name, &value))
            return -1;
        if (value)
            dc_add_once(pool, terms, "%s=0x%" PRIx64, plain_fields[i].value, value);
    }
    const char *filter = dc_json_text(pool, item, "Filter");
    if (filter && *filter)
        dc_append(pool, terms, filter);
    if (read_number(reader, item, "MSRIndex", &index) ||
        (index && read_number(reader, item, "MSRValue", &value)))
        return -1;
    if (index)
        dc_add_once(pool, terms, "%s=0x%" PRIx64, register_term(pool, index), value);
    return 0;
}

static int read_event(void *context, json_t *item, struct dc_error *error)
{
    const struct table_reader *reader = context;
    struct dc_pool *pool = reader->pool;
    const char *standard = lower_text(pool, item, "ArchStdEvent");
    if (standard)
        return dc_fail(error, DC_USAGE, "its architecture has no event '%s'", standard);
    const char *name = lower_text(pool, item, "EventName"), *unit = lower_text(pool, item, "Unit");
    if (!name && json_object_get(item, "EventCode"))
        return dc_fail(reader->error, DC_USAGE, "it has no EventName");
    if (!name || (unit && !reader->has_units))
        return 0;
    dc_strings terms = {0};
    if (read_terms(reader, item, &terms))
        return -1;
    dc_append(pool, reader->events,
              {name,
               !unit               ? reader->core
               : FIND(units, unit) ? FIND(units, unit)
                                   : unit,
               FIND(fixed_events, name) ? FIND(fixed_events, name) : dc_join(pool, &terms, ","),
               dc_json_text(pool, item, "BriefDescription"),
               dc_json_text(pool, item, "ScaleUnit")});
    return 0;
}

static int read_processor(struct table_reader *reader, const struct dc_machine *machine,
                          const char *folder, const struct dc_pmu *pmu)
{
    struct dc_table_files files;
    if (dc_table_files_find(reader->pool, folder, machine, pmu, &files, reader->error))
        return -1;
    reader->core = pmu ? pmu->name : "cpu";
    int status = dc_table_files_read(&files, read_event, reader, reader->error);
    reader->has_units = false;
    return status ? dc_remedy(reader->error, DC_TABLES_REMEDY) : 0;
}

/* Each type of core may have a table of its own, or none. */
int dc_pmu_events_read(struct dc_pool *pool, const struct dc_machine *machine, const char *folder,
                       dc_vendor_events *events, struct dc_error *error)
{
    struct table_reader reader = {
        .pool = pool, .has_units = true, .events = events, .error = error};
    int status = machine->core_pmus ? 0 : read_processor(&reader, machine, folder, NULL);
    dc_each (pmu, &machine->pmus)
        if (pmu->kind == DC_PMU_CORE && (!status || error->fault == DC_CANNOT))
            status = read_processor(&reader, machine, folder, pmu);
    return status && (error->fault != DC_CANNOT || !events->len) ? -1 : 0;
}
