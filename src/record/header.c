#include "record/header.h"

#include <stdlib.h>

#include "record/json.h"

#define FORMAT "detcount-result"

#define HEADER(member) offsetof(struct dc_header, member)
static const struct dc_json_field header_fields[] = {
    {"id", DC_JSON_TEXT, HEADER(id), NULL},
    {"date", DC_JSON_TEXT, HEADER(date), NULL},
    {"seed", DC_JSON_U64, HEADER(seed), NULL},
    {"shard", DC_JSON_U64, HEADER(shard), NULL},
    {"shards", DC_JSON_U64, HEADER(shards), NULL},
    {"machine", DC_JSON_PAIRS, HEADER(machine), NULL},
    {"derive", DC_JSON_STRINGS, HEADER(derive), NULL},
    {"expect", DC_JSON_STRINGS, HEADER(expect), NULL},
    {"notes", DC_JSON_STRINGS, HEADER(notes), NULL},
    {"warnings", DC_JSON_STRINGS, HEADER(warnings), NULL},
    {0},
};

static const struct dc_json_field config_fields[] = {{"settings", DC_JSON_PAIRS, 0, NULL}, {0}};

#define ROW(member) offsetof(struct dc_header_row, series.member)
static const struct dc_json_field row_fields[] = {
    {"workload", DC_JSON_TEXT, ROW(key.workload), NULL},
    {"set", DC_JSON_TEXT, ROW(key.set), NULL},
    {"parameters", DC_JSON_PAIRS, ROW(key.parameters), NULL},
    {"event", DC_JSON_TEXT, ROW(key.event), NULL},
    {"copy", DC_JSON_UNSIGNED, ROW(key.copy), NULL},
    {"privilege", DC_JSON_TERM, ROW(key.privilege), dc_privilege_names},
    {"mux", DC_JSON_TERM, ROW(key.mux), dc_mux_names},
    {"counters", DC_JSON_UNSIGNED, ROW(key.counters), NULL},
    {"places", DC_JSON_UNSIGNED, ROW(key.slots), NULL},
    {"slice_ns", DC_JSON_U64, ROW(key.slice_ns), NULL},
    {"place", DC_JSON_OPTIONAL_TEXT, ROW(key.place), NULL},
    {"source", DC_JSON_TEXT, ROW(method.source), NULL},
    {"status", DC_JSON_TERM, ROW(status), dc_status_names},
    {"why", DC_JSON_OPTIONAL_TEXT, ROW(why.text), NULL},
    {"remedy", DC_JSON_OPTIONAL_TEXT, ROW(why.remedy), NULL},
    {"unit", DC_JSON_OPTIONAL_TEXT, ROW(method.unit), NULL},
    {"scale", DC_JSON_DOUBLE, ROW(method.scale), NULL},
    {"group", DC_JSON_INT, ROW(method.group), NULL},
    {"filter", DC_JSON_TERM, ROW(method.filter), dc_filter_names},
    {"command", DC_JSON_TEXT, ROW(method.command), NULL},
    {"controls", DC_JSON_TEXT, ROW(method.controls), NULL},
    {"reference", DC_JSON_OPTIONAL_TEXT, ROW(method.reference), NULL},
    {"from_glob", DC_JSON_BOOL, ROW(method.from_glob), NULL},
    {"system_wide", DC_JSON_BOOL, ROW(method.system_wide), NULL},
    {"intervals", DC_JSON_BOOL, ROW(method.has_intervals), NULL},
    {"off_passes", DC_JSON_UNSIGNED, ROW(method.passes), NULL},
    {"order", DC_JSON_UNSIGNED, ROW(method.order), NULL},
    {"round_turns", DC_JSON_UNSIGNED, ROW(method.round_turns), NULL},
    {"first_slice_ns", DC_JSON_U64, ROW(method.first_slice_ns), NULL},
    {"combine", DC_JSON_TERM, offsetof(struct dc_header_row, combine), dc_combine_names},
    {0},
};

#define PASS(member) offsetof(struct dc_header_pass, member)
static const struct dc_json_field pass_fields[] = {
    {"rows", DC_JSON_INDEXES, PASS(rows), NULL},
    {"rounds", DC_JSON_U64, PASS(rounds), NULL},
    {"first_shard", DC_JSON_U64, PASS(first_shard), NULL},
    {0},
};

#define FINDING(member) offsetof(struct dc_finding, member)
static const struct dc_json_field finding_fields[] = {
    {"code", DC_JSON_TEXT, FINDING(code), NULL},
    {"severity", DC_JSON_TERM, FINDING(severity), dc_severity_names},
    {"urgent", DC_JSON_BOOL, FINDING(is_urgent), NULL},
    {"text", DC_JSON_TEXT, FINDING(text), NULL},
    {"remedy", DC_JSON_OPTIONAL_TEXT, FINDING(remedy), NULL},
    {0},
};

char *dc_header_write(struct dc_pool *pool, const struct dc_header *header)
{
    json_t *configs = json_array(), *rows = json_array(), *passes = json_array();
    dc_each (config, &header->configs)
        json_array_append_new(configs, dc_json_pack(config_fields, config));
    dc_each (row, &header->rows)
        json_array_append_new(rows, dc_json_pack(row_fields, row));
    dc_each (pass, &header->passes)
        json_array_append_new(passes, dc_json_pack(pass_fields, pass));

    json_t *json = json_pack("{s:s, s:i, s:s}", "format", FORMAT, "version", DC_RESULT_VERSION,
                             "detcount", DC_VERSION);
    json_object_update_new(json, dc_json_pack(header_fields, header));
    json_object_set_new(json, "experiment", configs);
    json_t *findings = json_array();
    dc_each (finding, &header->findings)
        json_array_append_new(findings, dc_json_pack(finding_fields, *finding));
    json_object_set_new(json, "findings", findings);
    json_object_set_new(json, "rows", rows);
    json_object_set_new(json, "passes", passes);
    char *text = json_dumps(json, JSON_COMPACT);
    if (!text)
        dc_out_of_memory();
    char *line = dc_strdup(pool, text);
    free(text);
    json_decref(json);
    return line;
}

static int check_numbers(const struct dc_header *header, struct dc_error *error)
{
    bool sound = header->shard >= 1 && header->shard <= header->shards &&
                 header->shards <= DC_MAX_SHARDS && header->rows.len <= DC_MAX_SERIES;
    uint64_t runs = 0;
    dc_each (pass, &header->passes) {
        runs += pass->rounds;
        sound &= runs <= DC_MAX_RUNS;
        dc_each (row, &pass->rows)
            sound &= *row < header->rows.len;
    }
    dc_each (row, &header->rows)
        sound &= row->series.method.scale > 0;
    return sound ? 0 : dc_fail(error, DC_USAGE, "its shard, rows or passes are out of range");
}

static int unpack(struct dc_pool *pool, json_t *json, struct dc_header *header,
                  struct dc_error *error)
{
    json_t *configs, *rows, *passes, *item;
    size_t i;
    if (dc_json_unpack(pool, json, header_fields, header, error))
        return -1;
    if (json_unpack(json, "{s:o, s:o, s:o}", "experiment", &configs, "rows", &rows, "passes",
                    &passes))
        return dc_fail(error, DC_USAGE, "\"experiment\", \"rows\" or \"passes\" is missing");
    json_array_foreach (configs, i, item)
        if (dc_json_unpack(pool, item, config_fields, dc_push(pool, &header->configs), error))
            return -1;
    json_array_foreach (rows, i, item)
        if (dc_json_unpack(pool, item, row_fields, dc_push(pool, &header->rows), error))
            return -1;
    json_array_foreach (passes, i, item)
        if (dc_json_unpack(pool, item, pass_fields, dc_push(pool, &header->passes), error))
            return -1;
    json_array_foreach (json_object_get(json, "findings"), i, item) {
        struct dc_finding finding = {0};
        if (dc_json_unpack(pool, item, finding_fields, &finding, error))
            return -1;
        dc_finding_merge(pool, &header->findings, &finding);
    }
    return check_numbers(header, error);
}

static int read_json(struct dc_pool *pool, json_t *json, struct dc_header *header,
                     struct dc_error *error)
{
    json_int_t version = json_integer_value(json_object_get(json, "version"));
    if (!dc_same(json_string_value(json_object_get(json, "format")), FORMAT) || version < 1) {
        dc_fail(error, DC_USAGE, "not a result file: no \"format\" and \"version\" of one");
        return dc_remedy(error, "Give a file that 'detcount run --save' wrote.");
    }
    if (version > DC_RESULT_VERSION) {
        dc_fail(error, DC_USAGE,
                "result format version %lld is newer than version %d, which detcount %s reads",
                version, DC_RESULT_VERSION, DC_VERSION);
        return dc_remedy(error, "Upgrade detcount to read it.");
    }
    if (unpack(pool, json, header, error)) {
        dc_remedy(error, "Use the file as 'detcount run --save' wrote it.");
        return dc_locate(error, "the header is damaged");
    }
    return 0;
}

int dc_header_read(struct dc_pool *pool, const char *line, struct dc_header *header,
                   struct dc_error *error)
{
    json_error_t problem;
    json_t *json = json_loads(line, JSON_REJECT_DUPLICATES, &problem);
    if (!json) {
        dc_fail(error, DC_USAGE, "the header is not one whole line of JSON (%s)", problem.text);
        return dc_remedy(error, "Use the file as 'detcount run --save' wrote it; if it was "
                                "pretty-printed, 'jq -c .' undoes that.");
    }
    *header = (struct dc_header){0};
    int status = read_json(pool, json, header, error);
    json_decref(json);
    return status;
}

bool dc_header_has_run(const struct dc_header *header, uint64_t pass, uint64_t round)
{
    if (pass >= header->passes.len)
        return false;
    const struct dc_header_pass *found = &header->passes.at[pass];
    return round < found->rounds &&
           (found->first_shard + round) % header->shards == header->shard - 1;
}

const char *dc_header_difference(struct dc_pool *pool, const struct dc_header *a,
                                 const struct dc_header *b)
{
    if (a->configs.len != b->configs.len)
        return dc_format(pool, "%zu workloads against %zu", a->configs.len, b->configs.len);
    for (size_t i = 0; i < a->configs.len; i++) {
        const char *difference =
            dc_pairs_difference(pool, &a->configs.at[i], &b->configs.at[i], NULL);
        if (difference)
            return difference;
    }
    if (!dc_same(dc_join(pool, &a->derive, "\n"), dc_join(pool, &b->derive, "\n")))
        return "what --derive asks for";
    return NULL;
}
