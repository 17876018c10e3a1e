#include "record/header.h"
#include "base/number.h"

#include <stdlib.h>

#include "record/json.h"
#include "record/json_list.h"

#define FORMAT "detcount-result"

#define HEADER(member) .offset = offsetof(struct dc_header, member)
static const struct dc_field header_fields[] = {
    {"id", DC_FIELD_TEXT, HEADER(id), DC_ROLE_REQUIRED},
    {"date", DC_FIELD_TEXT, HEADER(date)},
    {"seed", DC_FIELD_U64, HEADER(seed)},
    {"shard", DC_FIELD_U64, HEADER(shard)},
    {"shards", DC_FIELD_U64, HEADER(shards)},
    {"machine", DC_FIELD_PAIRS, HEADER(machine)},
    {"derive", DC_FIELD_STRINGS, HEADER(derive)},
    {"expect", DC_FIELD_STRINGS, HEADER(expect)},
    {"constants", DC_FIELD_PAIRS, HEADER(constants)},
    {0},
};

#define METRIC(member) .offset = offsetof(struct dc_metric, member)
static const struct dc_field metric_fields[] = {
    {"name", DC_FIELD_TEXT, METRIC(name), DC_ROLE_REQUIRED},
    {"formula", DC_FIELD_TEXT, METRIC(formula), DC_ROLE_REQUIRED},
    {"from", DC_FIELD_TEXT, METRIC(from), DC_ROLE_REQUIRED},
    {"pmu", DC_FIELD_TEXT, METRIC(pmu)},
    {"groups", DC_FIELD_STRINGS, METRIC(groups)},
    {"scale", DC_FIELD_REAL, METRIC(scale)},
    {"unit", DC_FIELD_TEXT, METRIC(unit)},
    {"most", DC_FIELD_REAL, METRIC(most)},
    {"top_down", DC_FIELD_BOOL, METRIC(is_top_down)},
    {"parent", DC_FIELD_TEXT, METRIC(parent)},
    {"shown", DC_FIELD_BOOL, METRIC(is_shown)},
    {0},
};

static const struct dc_field config_fields[] = {{"settings", DC_FIELD_PAIRS, .offset = 0}, {0}};
static const struct dc_field requires_fields[] = {{"requires", DC_FIELD_STRINGS, .offset = 0}, {0}};

/* What a row has beside its key and method. */
#define ROW(member) .offset = offsetof(struct dc_header_row, member)
static const struct dc_field row_fields[] = {
    {"status", DC_FIELD_TERM, ROW(series.status), .terms = dc_status_names},
    {"why", DC_FIELD_TEXT, ROW(series.why.text)},
    {"remedy", DC_FIELD_TEXT, ROW(series.why.remedy)},
    {"combine", DC_FIELD_TERM, ROW(combine), DC_ROLE_REQUIRED, dc_combine_names},
    {0},
};

#define PASS(member) .offset = offsetof(struct dc_header_pass, member)
static const struct dc_field pass_fields[] = {
    {"rows", DC_FIELD_INDEXES, PASS(rows), DC_ROLE_REQUIRED},
    {"rounds", DC_FIELD_U64, PASS(rounds), DC_ROLE_REQUIRED},
    {"first_shard", DC_FIELD_U64, PASS(first_shard)},
    {0},
};

struct saved_finding {
    struct dc_finding finding;
    dc_indexes rows;
};

#define FINDING(member) .offset = offsetof(struct saved_finding, member)
static const struct dc_field finding_fields[] = {
    {"code", DC_FIELD_TEXT, FINDING(finding.code), DC_ROLE_REQUIRED},
    {"severity", DC_FIELD_TERM, FINDING(finding.severity), DC_ROLE_REQUIRED, dc_severity_names},
    {"urgent", DC_FIELD_BOOL, FINDING(finding.is_urgent)},
    {"clause", DC_FIELD_BOOL, FINDING(finding.is_clause)},
    {"text", DC_FIELD_TEXT, FINDING(finding.text), DC_ROLE_REQUIRED},
    {"remedy", DC_FIELD_TEXT, FINDING(finding.remedy)},
    {"rows", DC_FIELD_INDEXES, FINDING(rows)},
    {0},
};

/* The fields in use that a reader can't skip without merging rows or misreading their counts. */
static dc_strings requirements(struct dc_pool *pool, const struct dc_header *header)
{
    const struct dc_series plain = dc_series_of((struct dc_key){0}, NULL);
    dc_strings names = {0};
    dc_each_field (field, DC_ROLE_KEY | DC_ROLE_ESSENTIAL) {
        bool is_used = false;
        dc_each (row, &header->rows)
            is_used |= !dc_field_equal(field, &row->series, &plain);
        if (is_used)
            dc_append(pool, &names, field->name);
    }
    return names;
}

static json_t *pack_findings(struct dc_pool *pool, const struct dc_header *header)
{
    struct dc_map rows = {.type = &dc_key_map};
    dc_each (row, &header->rows)
        dc_map_add(pool, &rows, &row->series.key)->value = row;
    json_t *findings = json_array();
    dc_each (finding, &header->findings) {
        struct saved_finding saved = {.finding = **finding};
        dc_each (key, &(*finding)->rows) {
            const struct dc_header_row *row = dc_map_get(&rows, *key);
            if (row)
                dc_append(pool, &saved.rows, (size_t)(row - header->rows.at));
        }
        json_array_append_new(findings, dc_json_pack(finding_fields, &saved));
    }
    dc_map_clear(&rows);
    return findings;
}

char *dc_header_write(struct dc_pool *pool, const struct dc_header *header)
{
    json_t *configs = json_array(), *rows = json_array(), *passes = json_array();
    dc_each (config, &header->configs)
        json_array_append_new(configs, dc_json_pack(config_fields, config));
    dc_each (row, &header->rows) {
        json_t *item = dc_json_pack(dc_row_fields, &row->series);
        json_object_update_new(item, dc_json_pack(row_fields, row));
        json_array_append_new(rows, item);
    }
    dc_each (pass, &header->passes)
        json_array_append_new(passes, dc_json_pack(pass_fields, pass));

    json_t *json = json_pack("{s:s, s:i, s:s}", "format", FORMAT, "version", DC_RESULT_VERSION,
                             "detcount", DC_VERSION);
    const dc_strings required = requirements(pool, header);
    json_object_update_new(json, dc_json_pack(requires_fields, &required));
    json_object_update_new(json, dc_json_pack(header_fields, header));
    json_object_set_new(json, "experiment", configs);
    json_t *metrics = json_array();
    dc_each (metric, &header->metrics)
        json_array_append_new(metrics, dc_json_pack(metric_fields, *metric));
    json_object_set_new(json, "metrics", metrics);
    json_object_set_new(json, "findings", pack_findings(pool, header));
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

static int refuse_damage(const char *cause, struct dc_error *error)
{
    dc_fail(error, DC_USAGE, "%s", cause);
    return dc_remedy(error, "Use the file as 'detcount run --save' wrote it.");
}

static int check_requirements(struct dc_pool *pool, json_t *json, struct dc_error *error)
{
    dc_strings required = {0};
    if (dc_json_unpack(pool, json, requires_fields, &required, error))
        return -1;
    dc_each (name, &required) {
        bool is_known = false;
        dc_each_field (field, DC_ROLE_KEY | DC_ROLE_ESSENTIAL)
            is_known |= dc_same(field->name, *name);
        if (!is_known) {
            dc_fail(error, DC_USAGE,
                    "its counts depend on '%.100s', which detcount %s does not know", *name,
                    DC_VERSION);
            return dc_remedy(error, "Upgrade detcount to read it.");
        }
    }
    return 0;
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
    return sound ? 0 : refuse_damage("its shard, rows or passes are out of range", error);
}

/* Version 1 kept sentences, in two lists. Its only warning was about set-uid programs. */
static int unpack_sentences(struct dc_pool *pool, json_t *json, const char *name, enum dc_code code,
                            struct dc_findings *findings, struct dc_error *error)
{
    const struct dc_field fields[] = {{name, DC_FIELD_STRINGS, .offset = 0}, {0}};
    dc_strings sentences = {0};
    if (dc_json_unpack(pool, json, fields, &sentences, error))
        return -1;
    dc_each (sentence, &sentences)
        dc_finding_add(pool, findings, code, *sentence, NULL);
    return 0;
}

static int unpack_finding(struct dc_pool *pool, json_t *json, struct dc_header *header,
                          struct dc_error *error)
{
    struct saved_finding saved = {0};
    if (dc_json_unpack(pool, json, finding_fields, &saved, error))
        return -1;
    dc_each (row, &saved.rows) {
        if (*row >= header->rows.len)
            return refuse_damage("a finding is about a row that is not there", error);
        dc_finding_cover(pool, &saved.finding, &header->rows.at[*row].series.key);
    }
    dc_finding_merge(pool, &header->findings, &saved.finding);
    return 0;
}

static int unpack_row(struct dc_pool *pool, json_t *json, struct dc_header *header,
                      struct dc_error *error)
{
    struct dc_header_row *row = dc_push(pool, &header->rows);
    struct dc_key key = {.set = "default",
                         .event = json_string_value(json_object_get(json, "event"))};
    row->series = dc_series_of(key, NULL);
    if (dc_json_unpack(pool, json, dc_row_fields, &row->series, error))
        return -1;
    return dc_json_unpack(pool, json, row_fields, row, error);
}

/* Without a target's numbers, so that --name can pool a server's runs across its restarts. */
static const char *scope_of(struct dc_pool *pool, const dc_pairs *settings)
{
    const char *cpus = dc_pairs_find(settings, "cpus");
    const char *duration = dc_pairs_find(settings, "duration");
    const char *what = dc_pairs_find(settings, "pid")      ? "processes (-p)"
                       : dc_pairs_find(settings, "tid")    ? "threads (-t)"
                       : dc_pairs_find(settings, "cgroup") ? "a cgroup (-G)"
                                                           : "the workload";
    uint64_t ns;
    if (cpus)
        return dc_same(cpus, "all") ? "all CPUs (-a)" : dc_format(pool, "CPUs %s (-C)", cpus);
    if (duration && !dc_parse_time(duration, 0, &ns, &(struct dc_error){0}))
        what = dc_format(pool, "%s for %s", what, dc_time_text(pool, ns));
    return dc_pairs_find(settings, "per-thread") ? dc_format(pool, "%s, by thread", what) : what;
}

void dc_method_take_settings(struct dc_pool *pool, struct dc_method *method,
                             const dc_pairs *settings)
{
    const char *input = dc_pairs_find(settings, "input");
    const char *setup = dc_pairs_find(settings, "setup"),
               *prepare = dc_pairs_find(settings, "prepare");
    method->input_name = input ? input : "none";
    method->setup = setup ? setup : "none";
    method->prepare = prepare ? prepare : "none";
    method->probed = dc_pairs_find(settings, "function");
    const char *delay = dc_pairs_find(settings, "delay");
    if (dc_pairs_find(settings, "control"))
        method->window = dc_format(pool, "--control -D %s", delay ? delay : "0");
    else if (delay)
        method->window = dc_format(pool, "-D %s", delay);
    method->scope = scope_of(pool, settings);
}

static const char *config_name(struct dc_pool *pool, const char *workload, const char *parameters)
{
    return dc_format(pool, "%s\n%s", workload ? workload : "", parameters ? parameters : "");
}

/* Version 1 has these only in each workload's settings. */
static void copy_settings_to_rows(struct dc_pool *pool, struct dc_header *header)
{
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map configs = {0};
    dc_each (config, &header->configs)
        dc_map_add(scratch, &configs,
                   config_name(scratch, dc_pairs_find(config, "name"),
                               dc_pairs_find(config, "parameters")))
            ->value = config;
    dc_each (row, &header->rows) {
        const struct dc_key *key = &row->series.key;
        const dc_pairs *settings =
            dc_map_get(&configs, config_name(scratch, key->workload,
                                             dc_pairs_text(scratch, &key->parameters)));
        if (settings)
            dc_method_take_settings(pool, &row->series.method, settings);
    }
    dc_pool_free(scratch);
}

static json_t *load(const char *text, struct dc_error *error)
{
    json_error_t problem;
    json_t *json = dc_json_load(text, &problem);
    if (json)
        return json;
    dc_fail(error, DC_USAGE, "the header is not one whole line of JSON (%s)", problem.text);
    dc_remedy(error, "Use the file as 'detcount run --save' wrote it; if it was pretty-printed, "
                     "'jq -c .' undoes that.");
    return NULL;
}

static int unpack_rows(struct dc_pool *pool, const dc_strings *texts, struct dc_header *header,
                       struct dc_error *error)
{
    dc_each (text, texts) {
        json_t *json = load(*text, error);
        int status = json ? unpack_row(pool, json, header, error) : -1;
        json_decref(json);
        if (status)
            return -1;
    }
    return 0;
}

static int unpack(struct dc_pool *pool, json_t *json, const dc_strings *row_texts,
                  struct dc_header *header, struct dc_error *error)
{
    json_t *rows = json_object_get(json, "rows"), *passes = json_object_get(json, "passes");
    json_t *findings = json_object_get(json, "findings"), *item;
    size_t i;
    if (check_requirements(pool, json, error) ||
        dc_json_unpack(pool, json, header_fields, header, error))
        return -1;
    if (!json_is_array(rows) || json_array_size(rows) || !json_is_array(passes) ||
        (findings && !json_is_null(findings) && !json_is_array(findings)))
        return refuse_damage("\"rows\", \"passes\" or \"findings\" is not a list", error);
    json_array_foreach (json_object_get(json, "experiment"), i, item)
        if (dc_json_unpack(pool, item, config_fields, dc_push(pool, &header->configs), error))
            return -1;
    json_array_foreach (json_object_get(json, "metrics"), i, item) {
        /* The file must open, whatever becomes of one of them. */
        struct dc_metric metric = {.is_optional = true};
        if (dc_json_unpack(pool, item, metric_fields, &metric, error))
            return -1;
        dc_metrics_add(pool, &header->metrics, &metric);
    }
    if (unpack_rows(pool, row_texts, header, error))
        return -1;
    json_array_foreach (passes, i, item)
        if (dc_json_unpack(pool, item, pass_fields, dc_push(pool, &header->passes), error))
            return -1;
    json_array_foreach (findings, i, item)
        if (unpack_finding(pool, item, header, error))
            return -1;
    if (json_integer_value(json_object_get(json, "version")) == 1) {
        if (unpack_sentences(pool, json, "warnings", DC_CODE_SET_UID, &header->findings, error) ||
            unpack_sentences(pool, json, "notes", DC_CODE_SAVED_NOTE, &header->findings, error))
            return -1;
        copy_settings_to_rows(pool, header);
    }
    return check_numbers(header, error);
}

static int read_json(struct dc_pool *pool, json_t *json, const dc_strings *row_texts,
                     struct dc_header *header, struct dc_error *error)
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
    return unpack(pool, json, row_texts, header, error) ? dc_locate(error, "can't use the header")
                                                        : 0;
}

int dc_header_read(struct dc_pool *pool, const char *line, struct dc_header *header,
                   struct dc_error *error)
{
    struct dc_pool *scratch = dc_pool_new();
    char *rest = dc_strdup(scratch, line);
    dc_strings row_texts = dc_json_take_items(scratch, rest, "rows");
    json_t *json = load(rest, error);
    *header = (struct dc_header){.shard = 1, .shards = 1};
    int status = json ? read_json(pool, json, &row_texts, header, error) : -1;
    json_decref(json);
    dc_pool_free(scratch);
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

const char *dc_header_machine_difference(struct dc_pool *pool, const struct dc_header *a,
                                         const struct dc_header *b)
{
    /* A cluster runs the shards of one experiment on like machines with different names. */
    return dc_pairs_difference(pool, &a->machine, &b->machine, a->shards > 1 ? "host" : NULL);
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
    bool same = a->metrics.len == b->metrics.len;
    for (size_t i = 0; same && i < a->metrics.len; i++)
        same = dc_same(a->metrics.at[i]->name, b->metrics.at[i]->name) &&
               dc_metrics_agree(a->metrics.at[i], b->metrics.at[i]);
    return same ? NULL : "the metrics or their formulas";
}

bool dc_header_is_sibling_shard(struct dc_pool *pool, const struct dc_header *a,
                                const struct dc_header *b)
{
    return a->shards > 1 && a->shards == b->shards && !dc_header_difference(pool, a, b);
}
