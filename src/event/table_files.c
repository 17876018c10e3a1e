#include "event/table_files.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/decoder.h"
#include "event/catalog.h"
#include "machine/processor.h"
#include "machine/sysfs.h"

/* The whole file as UTF-8, with line feeds. NULL on failure. */
static char *read_text(struct dc_pool *pool, const char *path, struct dc_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        dc_fail(error, DC_USAGE, "can't read %s: %s", path, strerror(errno));
        dc_remedy(error, DC_TABLES_REMEDY);
        return NULL;
    }
    struct dc_decoder *decoder = dc_decoder_open(file, DC_STRAY_REPLACED, error);
    dc_strings lines = {0};
    struct dc_line line;
    int status = -1;
    while (decoder && (status = dc_decoder_line(decoder, &line)) > 0)
        dc_append(pool, &lines, dc_strdup(pool, line.text));
    if (decoder)
        dc_decoder_close(decoder);
    (void)fclose(file);
    if (status < 0)
        dc_locate(error, "%s", path);
    return status < 0 ? NULL : dc_join(pool, &lines, "\n");
}

static json_t *load(const char *path, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    const char *text = read_text(pool, path, error);
    json_error_t problem;
    json_t *json = text ? json_loads(text, JSON_REJECT_DUPLICATES, &problem) : NULL;
    if (text && !json) {
        dc_fail(error, DC_USAGE, "%s:%d: not JSON: %s", path, problem.line, problem.text);
        dc_remedy(error, DC_TABLES_REMEDY);
    }
    dc_pool_free(pool);
    return json;
}

static dc_strings json_files(struct dc_pool *pool, const char *folder)
{
    dc_strings names = dc_sysfs_list(pool, "%s", folder), paths = {0};
    dc_each (name, &names)
        if (dc_ends_with(*name, ".json"))
            dc_append(pool, &paths, dc_format(pool, "%s/%s", folder, *name));
    return paths;
}

static bool is_arm(const char *cpuid)
{
    return dc_starts_with(cpuid, "0x");
}

/* Arm's revisions share a table, as most of x86's steppings do. */
int dc_table_pattern_matches(struct dc_pool *pool, const char *pattern, const char *cpuid)
{
    enum { VARIANT_AND_REVISION = 0xf0000f };
    if (is_arm(cpuid))
        return !((strtoull(pattern, NULL, 16) ^ strtoull(cpuid, NULL, 16)) & ~VARIANT_AND_REVISION);
    regex_t regex;
    if (regcomp(&regex, dc_format(pool, "^(%s)(-[[:xdigit:]]+)?$", pattern),
                REG_EXTENDED | REG_NOSUB))
        return -1;
    bool found = regexec(&regex, cpuid, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

static const char *unquoted(struct dc_pool *pool, const char *cell)
{
    return *cell == '"' && dc_ends_with(cell + 1, "\"")
               ? dc_strndup(pool, cell + 1, strlen(cell) - 2)
               : cell;
}

/* After a header, each line of the map is "pattern,version,folder,type". The first match counts. */
static int look_up(struct dc_pool *pool, const char *map, const char *cpuid, const char **folder,
                   struct dc_error *error)
{
    const char *text = read_text(pool, map, error);
    if (!text)
        return -1;
    dc_strings lines = dc_split(pool, text, '\n');
    dc_each (line, &lines) {
        if (!**line || **line == '#')
            continue;
        dc_strings cells = dc_split(pool, *line, ',');
        int found =
            cells.len < 3 ? -1 : dc_table_pattern_matches(pool, unquoted(pool, cells.at[0]), cpuid);
        if (found < 0) {
            dc_fail(error, DC_USAGE,
                    "%s:%td: not a pattern, a version and a folder, with commas between", map,
                    line - lines.at + 1);
            return dc_remedy(error, DC_TABLES_REMEDY);
        }
        if (found) {
            *folder = unquoted(pool, cells.at[2]);
            return 0;
        }
    }
    return dc_fail(error, DC_CANNOT, "%s does not list this processor (%s)", map, cpuid);
}

int dc_table_files_find(struct dc_pool *pool, const char *folder, const struct dc_machine *machine,
                        const struct dc_pmu *pmu, struct dc_table_files *files,
                        struct dc_error *error)
{
    const char *cpuid = dc_processor_id(pool, machine, pmu), *own = NULL;
    const char *architecture = folder;
    if (dc_sysfs_exists("%s/arch", folder))
        architecture = dc_format(pool, "%s/arch/%s", folder, is_arm(cpuid) ? "arm64" : "x86");
    const char *map = dc_format(pool, "%s/mapfile.csv", architecture);
    *files = (struct dc_table_files){0};
    if (dc_sysfs_exists("%s", map)) {
        if (look_up(pool, map, cpuid, &own, error))
            return -1;
        folder = dc_format(pool, "%s/%s", architecture, own);
        files->standard = json_files(pool, architecture);
    } else if (architecture != folder) {
        return dc_fail(error, DC_CANNOT, "there is no %s", map);
    }
    files->own = json_files(pool, folder);
    if (files->own.len)
        return 0;
    dc_fail(error, DC_USAGE,
            dc_sysfs_exists("%s/.", folder) ? "%s holds no event tables" : "%s is not a folder",
            folder);
    return dc_remedy(error, DC_TABLES_REMEDY);
}

static int read_files(const dc_strings *paths, dc_table_taker *take, void *context,
                      struct dc_error *error)
{
    int status = 0;
    for (size_t file = 0; !status && file < paths->len; file++) {
        const char *path = paths->at[file];
        /* It describes the groups of metrics, and is the only file that is no list. */
        if (dc_ends_with(path, "metricgroups.json"))
            continue;
        json_t *list = load(path, error);
        if (!list)
            return -1;
        if (!json_is_array(list))
            status = dc_fail(error, DC_USAGE, "%s is not a list of events or metrics", path);
        for (size_t i = 0; !status && i < json_array_size(list); i++) {
            json_t *item = json_array_get(list, i);
            if (json_is_object(item) ? take(context, item, error)
                                     : dc_fail(error, DC_USAGE, "it is not an object"))
                status = dc_locate(error, "%s: entry %zu", path, i + 1);
        }
        json_decref(list);
    }
    return status;
}

struct standard_entries {
    struct dc_pool *pool;
    json_t *by_name; /* in lower case */
    dc_table_taker *take;
    void *context;
};

static int keep_standard(void *context, json_t *item, struct dc_error *error)
{
    const struct standard_entries *standard = context;
    const char *name = json_string_value(json_object_get(item, "EventName"));
    (void)error;
    name = name ? name : json_string_value(json_object_get(item, "MetricName"));
    if (name)
        json_object_set(standard->by_name, dc_lower(standard->pool, name), item);
    return 0;
}

static int complete(void *context, json_t *item, struct dc_error *error)
{
    const struct standard_entries *standard = context;
    const char *name = json_string_value(json_object_get(item, "ArchStdEvent"));
    json_t *fields =
        name ? json_object_get(standard->by_name, dc_lower(standard->pool, name)) : NULL;
    if (fields && json_object_update_missing(item, fields) == 0)
        json_object_del(item, "ArchStdEvent");
    return standard->take(standard->context, item, error);
}

int dc_table_files_read(const struct dc_table_files *files, dc_table_taker *take, void *context,
                        struct dc_error *error)
{
    struct standard_entries standard = {dc_pool_new(), json_object(), take, context};
    bool failed = read_files(&files->standard, keep_standard, &standard, error) ||
                  read_files(&files->own, complete, &standard, error);
    json_decref(standard.by_name);
    dc_pool_free(standard.pool);
    return failed ? -1 : 0;
}
