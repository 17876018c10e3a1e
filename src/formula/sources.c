/* Metrics in perf's JSON, from files and from perf 6.2 on, and in the text of earlier perfs. */
#include "formula/sources.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "event/perf_program.h"
#include "event/table_files.h"
#include "event/vendor.h"
#include "machine/processor.h"

#define FILE_REMEDY                                                                                \
    "Give a list of objects with MetricName and MetricExpr, as in Linux's tools/perf/pmu-events."

struct metric_reader {
    struct dc_pool *pool;
    const char *from;
    struct dc_metrics *metrics;
};

/* Some perfs tell a hybrid metric's core type only at the end of its description. */
static const char *core_type(struct dc_pool *pool, const char *unit, const char *description)
{
    const char *mark = !unit && description ? strstr(description, "Unit: cpu_") : NULL;
    unit = mark ? dc_trim(dc_strdup(pool, mark + strlen("Unit:"))) : unit;
    return unit && dc_starts_with(unit, "cpu_") ? unit : NULL;
}

/* perf lists a metric once for each of its groups. */
static void add(const struct metric_reader *reader, struct dc_metric metric, const char *groups)
{
    metric.from = reader->from;
    struct dc_metric *kept = dc_metrics_add(reader->pool, reader->metrics, &metric);
    kept->is_ambiguous |= !dc_metrics_agree(kept, &metric);
    dc_strings names = dc_split(reader->pool, groups ? groups : "", ';');
    dc_each (name, &names)
        if (**name && !dc_same(*name, "No_group"))
            dc_add_once(reader->pool, &kept->groups, "%s", *name);
}

static int read_scale(struct dc_pool *pool, const char *text, struct dc_metric *metric,
                      struct dc_error *error)
{
    char *unit;
    metric->scale = strtod(text ? text : "1", &unit);
    unit = dc_trim(dc_strdup(pool, unit));
    metric->unit = *unit ? unit : NULL;
    if (metric->scale > 0 && isfinite(metric->scale))
        return 0;
    return dc_fail(error, DC_USAGE,
                   "its ScaleUnit does not start with a factor, as \"100%%\" does");
}

static int read_entry(void *context, json_t *item, struct dc_error *error)
{
    static const char *const keys[] = {"MetricName", "MetricExpr", "MetricGroup", "ScaleUnit"};
    const struct metric_reader *reader = context;
    struct dc_pool *pool = reader->pool;
    for (size_t i = 0; i < DC_LENGTH(keys); i++)
        if (json_object_get(item, keys[i]) && !json_is_string(json_object_get(item, keys[i])))
            return dc_fail(error, DC_USAGE, "its %s is not a string", keys[i]);
    struct dc_metric metric = {
        .name = dc_json_text(pool, item, "MetricName"),
        .formula = dc_json_text(pool, item, "MetricExpr"),
        .description = dc_json_text(pool, item, "BriefDescription"),
    };
    if (!metric.name && !metric.formula)
        return 0;
    metric.name = metric.name ? metric.name : dc_json_text(pool, item, "ArchStdEvent");
    if (!metric.name || !*metric.name || !metric.formula)
        return dc_fail(error, DC_USAGE, "it has no %s", metric.formula ? keys[0] : keys[1]);
    metric.pmu = core_type(pool, dc_json_text(pool, item, "Unit"), metric.description);
    if (read_scale(pool, dc_json_text(pool, item, "ScaleUnit"), &metric, error))
        return -1;
    add(reader, metric, dc_json_text(pool, item, "MetricGroup"));
    return 0;
}

/* Under "GROUP:", a name is indented by two spaces, and "[description]" and "[formula]" by more. */
static void read_text(const struct metric_reader *reader, char *text)
{
    const char *group = NULL, *name = NULL, *description = NULL;
    while (text) {
        char *line = strsep(&text, "\n");
        size_t indent = strspn(line, " ");
        line = dc_trim(line);
        char *last = *line ? line + strlen(line) - 1 : line;
        bool is_detail = indent > 2 && name && *line == '[' && *last == ']';
        if (is_detail || (!indent && *last == ':'))
            *last = '\0';
        if (!indent) {
            group = dc_same(line, "Metrics") ? NULL : line;
        } else if (indent == 2) {
            name = line;
            description = NULL;
        } else if (is_detail && !description) {
            description = line + 1;
        } else if (is_detail) {
            add(reader,
                (struct dc_metric){name, dc_trim(line + 1), .description = description,
                                   .pmu = core_type(reader->pool, NULL, description)},
                group);
        }
    }
}

static bool is_top_level(const char *group)
{
    return !strcasecmp(group, "TopdownL1") || !strcasecmp(group, "Topdown_L1") ||
           !strcasecmp(group, "PipelineL1");
}

/* The children of a metric are in the group that has its name and "_group". */
static void link_tree(struct dc_pool *pool, const struct dc_metrics *metrics)
{
    dc_each (each, metrics) {
        struct dc_metric *metric = *each;
        dc_each (group, &metric->groups) {
            const struct dc_metric *parent =
                dc_ends_with(*group, "_group")
                    ? dc_metric_referred(
                          metrics, metric,
                          dc_strndup(pool, *group, strlen(*group) - strlen("_group")))
                    : NULL;
            metric->parent = parent && parent != metric ? parent->name : metric->parent;
            metric->is_top_down |= metric->parent || is_top_level(*group);
        }
        /* Old perfs don't tell scales, but these are all fractions that they print in percent. */
        if (!metric->scale && metric->is_top_down && dc_starts_with(metric->name, "tma_")) {
            metric->scale = 100;
            metric->unit = "%";
        }
    }
}

static int read_json_list(const struct metric_reader *reader, const char *text,
                          struct dc_error *error)
{
    json_t *list = json_loads(text, 0, NULL);
    int status = json_is_array(list) ? 0 : -1;
    /* An entry that makes no sense is no reason to lose the rest. */
    for (size_t i = 0; i < json_array_size(list); i++)
        (void)read_entry((void *)reader, json_array_get(list, i), error);
    json_decref(list);
    return status;
}

int dc_perf_metrics(struct dc_pool *pool, const struct dc_machine *machine,
                    struct dc_metrics *metrics, struct dc_error *error)
{
    static const char *const as_json[] = {"list", "--json", "metric", NULL};
    /* With no kind after it, 6.1 also says which metrics each group has. */
    static const char *const as_text[] = {"list", "--details", NULL};
    const struct metric_reader reader = {pool, DC_FROM_PERF, metrics};
    size_t before = metrics->len;
    char *output;
    enum dc_program_outcome outcome = dc_perf_ask(pool, machine, as_json, &output, error);
    if (outcome == DC_PROGRAM_UNUSABLE)
        return -1;
    if (outcome != DC_PROGRAM_ANSWERED || read_json_list(&reader, output, error)) {
        if (dc_perf_ask(pool, machine, as_text, &output, error) != DC_PROGRAM_ANSWERED)
            return -1;
        read_text(&reader, strstr(output, "Metric Groups:"));
    }
    link_tree(pool, metrics);
    if (metrics->len > before)
        return 0;
    return dc_fail(error, DC_CANNOT, "'perf list' shows none for this processor (%s)",
                   dc_processor_id(pool, machine, NULL));
}

int dc_table_metrics(struct dc_pool *pool, const struct dc_machine *machine, const char *folder,
                     struct dc_metrics *metrics, struct dc_error *error)
{
    struct dc_table_files files;
    struct metric_reader reader = {pool, DC_FROM_TABLES, metrics};
    if (dc_table_files_find(pool, folder, machine, NULL, &files, error))
        return -1;
    if (dc_table_files_read(&files, read_entry, &reader, error))
        return dc_remedy(error, DC_TABLES_REMEDY);
    link_tree(pool, metrics);
    return 0;
}

int dc_file_metrics(struct dc_pool *pool, const dc_strings *paths, struct dc_metrics *metrics,
                    struct dc_error *error)
{
    struct metric_reader reader = {pool, DC_FROM_FILE, metrics};
    dc_each (path, paths) {
        struct dc_metrics own = {0};
        reader.metrics = &own;
        if (dc_table_files_read(&(struct dc_table_files){.own = {path, 1, 1}}, read_entry, &reader,
                                error))
            return dc_remedy(error, FILE_REMEDY);
        if (!own.len) {
            dc_fail(error, DC_USAGE, "%s holds no metric", *path);
            return dc_remedy(error, FILE_REMEDY);
        }
        dc_metrics_merge(pool, metrics, &own);
    }
    link_tree(pool, metrics);
    return 0;
}
