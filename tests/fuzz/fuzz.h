/* What the fuzz targets share. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/summary/summary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "broken: %s\n", what);
    abort();
}

typedef int file_reader(FILE *file, const char *name, struct dc_dataset *dataset,
                        struct dc_error *error);

/* NULL if the bytes are refused, which must then be as bad input. */
static inline struct dc_dataset *read_bytes(file_reader *read, const void *bytes, size_t size,
                                            struct dc_error *error)
{
    struct dc_dataset *dataset = dc_dataset_new();
    dataset->keep_intervals = true;
    FILE *file = fmemopen((void *)bytes, size, "r");
    require(file, "fmemopen");
    int result = read(file, "input", dataset, error);
    fclose(file);
    if (result == 0)
        return dataset;
    require(error->fault == DC_USAGE && *error->cause, "a refusal has status 2 and a cause");
    dc_dataset_free(dataset);
    return NULL;
}

/* Whatever a reader accepts must be safe to analyse. Takes NULL. */
static inline void summarize_and_free(struct dc_dataset *dataset)
{
    struct dc_summary summary;
    struct dc_error error;
    if (!dataset)
        return;
    dc_summarize(dataset, &summary, &error);
    dc_dataset_free(dataset);
}
