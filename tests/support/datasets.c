#include "support/datasets.h"

#include <math.h>
#include <stdlib.h>

#include "event/event.h"
#include "support/support.h"

static DC_ARRAY(struct dc_dataset *) datasets;

static void free_datasets(void)
{
    dc_each (dataset, &datasets)
        dc_dataset_free(*dataset);
}

struct dc_dataset *made_up_dataset(void)
{
    dc_append(test_pool(), &datasets, dc_dataset_new());
    /* After the pool's own handler, so that it runs while the list is still there. */
    if (datasets.len == 1)
        assert_int_equal(atexit(free_datasets), 0);
    return datasets.at[datasets.len - 1];
}

struct dc_series *add_keyed_series(struct dc_dataset *dataset, struct dc_key key,
                                   const char *values)
{
    enum { RUNS_PER_MODE = 1000, TIME = 1000 };
    key.workload = key.workload ? key.workload : "w";
    key.set = key.set ? key.set : "default";
    dc_event_split_privilege(dataset->pool, key.event, &key.event, &key.privilege);
    struct dc_series *series = dc_dataset_series(dataset, &key, DC_SOURCE_PERF_EVENT);
    dc_strings words = dc_split(dataset->pool, values, ' ');
    for (uint32_t i = 0; *values && i < words.len; i++) {
        if (dc_same(words.at[i], "."))
            continue;
        struct dc_reading reading = {
            .value = NAN, .enabled = TIME, .run = key.mux * RUNS_PER_MODE + i};
        char *rest = NULL;
        if (!dc_same(words.at[i], "-")) {
            reading.value = strtold(words.at[i], &rest);
            reading.running = key.mux == DC_MUX_OFF ? TIME : TIME / 2;
        }
        dc_append(dataset->pool, &series->readings, reading);
        if (rest && *rest == '/')
            dc_series_set_truth(dataset, series, strtold(rest + 1, NULL));
    }
    return series;
}

struct dc_series *add_series(struct dc_dataset *dataset, const char *event, enum dc_mux mux,
                             const char *values)
{
    return add_keyed_series(dataset, (struct dc_key){.event = event, .mux = mux}, values);
}

const struct dc_summary *summary_of(struct dc_dataset *dataset)
{
    struct dc_summary *summary = dc_new(dataset->pool, struct dc_summary, 1);
    struct dc_error error;
    if (dc_summarize(dataset, summary, &error))
        fail_msg("%s", error.cause);
    return summary;
}

const char *lines_of(const dc_strings *notes)
{
    return dc_join(test_pool(), notes, "\n");
}
