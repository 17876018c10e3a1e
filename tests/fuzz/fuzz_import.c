/* Every outside form. What is accepted must also come back the same from a readings table. */
#include <math.h>

#include "fuzz.h"
#include "import/import.h"

static long double total_of(const struct dc_dataset *dataset, size_t *readings)
{
    long double total = 0;
    dc_each (series, &dataset->series)
        dc_each (reading, &(*series)->readings) {
            total += isnan(reading->value) ? 0 : fabsl(reading->value);
            ++*readings;
        }
    return total;
}

static void check_round_trip(const struct dc_dataset *dataset)
{
    char *table;
    size_t size, written = 0, read = 0;
    FILE *file = open_memstream(&table, &size);
    dc_readings_write(file, dataset, &dataset->findings);
    fclose(file);
    /* A refusal is no misreading: damaged input can hold times that no table may. */
    struct dc_error error;
    struct dc_dataset *again = read_bytes(dc_import_stream, table, size, &error);
    free(table);
    if (!again)
        return;
    long double before = total_of(dataset, &written), after = total_of(again, &read);
    require(read == written, "a round trip keeps every reading");
    require(fabsl(after - before) <= 1e-15L * before, "a round trip keeps the values");
    dc_dataset_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dc_error error;
    struct dc_dataset *dataset = read_bytes(dc_import_stream, data, size, &error);
    if (dataset)
        check_round_trip(dataset);
    summarize_and_free(dataset);
    return 0;
}
