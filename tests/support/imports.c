#include "support/imports.h"

#include <string.h>

#include "import/import.h"
#include "support/datasets.h"
#include "support/support.h"

struct dc_dataset *try_import(const void *bytes, size_t size, struct dc_error *error)
{
    struct dc_dataset *dataset = made_up_dataset();
    dataset->keep_intervals = true;
    FILE *file = fmemopen((void *)bytes, size, "r");
    assert_non_null(file);
    int result = dc_import_stream(file, "input", dataset, error);
    fclose(file);
    return result == 0 ? dataset : NULL;
}

struct dc_dataset *import_bytes(const void *bytes, size_t size)
{
    struct dc_error error;
    struct dc_dataset *dataset = try_import(bytes, size, &error);
    if (!dataset)
        fail_msg("%s, in:\n%.*s", error.cause, (int)size, (const char *)bytes);
    return dataset;
}

struct dc_dataset *import_text(const char *text)
{
    return import_bytes(text, strlen(text));
}

struct dc_dataset *import_fixture(const char *name)
{
    struct dc_dataset *dataset = made_up_dataset();
    dataset->keep_intervals = true;
    struct dc_error error;
    const char *path = source_path(dc_format(test_pool(), "tests/fixtures/import/%s", name));
    if (dc_import_file(path, dataset, &error) < 0)
        fail_msg("%s", error.cause);
    return dataset;
}

const char *import_refusal(const char *text)
{
    struct dc_error error = {0};
    if (try_import(text, strlen(text), &error))
        fail_msg("accepted:\n%.1000s", text);
    assert_int_equal(error.fault, DC_USAGE);
    assert_true(error.remedy[0]);
    return dc_strdup(test_pool(), error.cause);
}

static const char *row_text(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    dc_strings words = {0};
    dc_append(pool, &words, dc_key_label(pool, &series->key));
    if (row->runs)
        dc_append(pool, &words, dc_format(pool, "%.18Lg", row->mean));
    if (series->method.unit)
        dc_append(pool, &words, series->method.unit);
    if (series->key.mux != DC_MUX_OFF)
        dc_append(pool, &words, dc_format(pool, "%.4g%%", 100 * row->running));
    if (row->status != DC_STATUS_OK)
        dc_append(pool, &words, dc_status_names[row->status]);
    if (row->runs > 1)
        dc_append(pool, &words, dc_format(pool, "x%zu", row->runs));
    return dc_join(pool, &words, " ");
}

const char *rows_of(struct dc_dataset *dataset)
{
    dc_strings rows = {0};
    const struct dc_summary *summary = summary_of(dataset);
    dc_each (row, &summary->rows)
        dc_append(test_pool(), &rows, row_text(test_pool(), row));
    return dc_join(test_pool(), &rows, "; ");
}

const char *rows_with(const struct dc_dataset *dataset, enum dc_code code)
{
    dc_strings labels = {0};
    dc_each (finding, &dataset->findings) {
        if (!dc_finding_is(*finding, code))
            continue;
        assert_true((*finding)->rows.len);
        dc_each (row, &(*finding)->rows)
            dc_add_once(test_pool(), &labels, "%s", dc_key_label(test_pool(), *row));
    }
    return dc_join(test_pool(), &labels, "; ");
}
