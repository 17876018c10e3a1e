/* The readings table, as programs write it and as spreadsheets save it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "import/import.h"
#include "support/datasets.h"
#include "support/imports.h"
#include "support/support.h"

#define HEADER "event,raw,enabled,running\n"
#define PICK(random, choices) (choices)[dc_random_below(random, DC_LENGTH(choices))]

static void runs_are_sorted_by_their_times(void **state)
{
    (void)state;
    struct dc_dataset *dataset = import_fixture("readings.csv");
    assert_string_equal(rows_of(dataset),
                        "cycles:u 1000000 x2; cycles:u 1100000 50%; branches 0% not-counted");
    assert_string_equal(dataset->series.at[0]->key.workload, "sort, then count");
    assert_near(summary_of(dataset)->rows.at[1].error.bias, 0.1, 1e-12);
}

static void timed_rows_are_totals(void **state)
{
    (void)state;
    struct dc_dataset *dataset = import_fixture("readings-timed.csv");
    const struct dc_row *row = summary_of(dataset)->rows.at;
    assert_near(row->mean, 80, 0);
    assert_near(row->error.covered, 1, 0);
    assert_int_equal(row->series->key.slice_ns, 400000);
    assert_near(row->series->intervals.at[1].reading.value, 60, 0);
    assert_near(row->series->intervals.at[1].time, 1.25, 0);
}

static void a_spreadsheets_habits_change_nothing(void **state)
{
    static const char *const tables[] = {
        HEADER "cycles,1234567,4000,2000",
        "\xef\xbb\xbf"
        "Event;RAW;Enabled;Running\r\ncycles;1.234.567;4000;2000\r\n",
        "Counts of Monday,,,\n,,,\n" HEADER ",,,\ncycles,\"1,234,567\",4000,2000\n\n",
        "\"running\"\t\"event\"\t\"raw\"\t\"enabled\"\r\"2000\"\t\"cycles\"\t\"1234567\"\t4000\r",
        "sep=;\nevent; raw; time enabled; time running;\ncycles; 1 234 567; 4000,0; 2e3;\n",
        ",event,raw,enabled,running\n0,cycles,1234567.0,4000.0,2000.0\n",
    };
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(tables); i++)
        assert_string_equal(rows_of(import_text(tables[i])), "cycles 2469134 50%");
}

static void a_header_may_begin_with_a_digit(void **state)
{
    (void)state;
    struct dc_dataset *dataset = import_text("0," HEADER "0,cycles,5,4,2\n"
                                             "0," HEADER "0,cycles,7,4,2\n");
    assert_string_equal(rows_of(dataset), "cycles 12 50% x2");
}

static void utf16_is_read_in_both_orders(void **state)
{
    (void)state;
    const char text[] = HEADER "cycles,5,4,2\r\n";
    for (size_t high = 0; high < 2; high++) {
        unsigned char bytes[2 * sizeof(text)] = {0};
        bytes[high] = 0xfe;
        bytes[!high] = 0xff;
        for (size_t i = 0; text[i]; i++)
            bytes[2 + 2 * i + !high] = (unsigned char)text[i];
        assert_string_equal(rows_of(import_bytes(bytes, sizeof(bytes))), "cycles 10 50%");
        assert_string_equal(rows_of(import_bytes(bytes + 2, sizeof(bytes) - 2)), "cycles 10 50%");
    }
}

static void the_largest_count_stays_exact(void **state)
{
    (void)state;
    const struct dc_dataset *dataset = import_text(HEADER "cycles,18446744073709551615,7,7\n");
    assert_true(dataset->series.at[0]->readings.at->value == UINT64_MAX);
}

static void doubtful_cells_are_refused_at_their_line(void **state)
{
    static const char *const cases[][2] = {
        {HEADER "cycles,1.23457E+11,9,9\n", "input:2: raw is '1.23457E+11', which a spreadsheet"},
        {HEADER "cycles,1.234,9,9\n", "input:2: raw is '1.234', which could have either"},
        {HEADER "cycles,1,234,9,9\n", "input:2: the row has 5 cells"},
        {HEADER "cycles,-1,9,9\n", "not a whole number"},
        {HEADER "cycles,18446744073709551616,9,9\n", "not a whole number"},
        {HEADER "cycles,,9,9\n", "no value for raw"},
        {HEADER "cycles,1,5,9\n", "running is more than enabled"},
        {HEADER "\"cycles,1,9,9\nbranches,1,9,9\n", "input:2: a quote opens here"},
        {HEADER, "input:1: no readings"},
        {"event,raw,enabled\ncycles,1,9\n", "no column named running"},
        {"run," HEADER "1,cycles,1,9,9\n1,cycles,2,9,9\n", "input:3: this run already has"},
        {"time," HEADER "1,cycles,5,9,9\n2,cycles,4,18,18\n", "input:3: the raw count is less"},
        {"mux," HEADER "off,cycles,5,9,4\n", "mux is off, but"},
    };
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_contains(import_refusal(cases[i][0]), cases[i][1]);
}

static struct dc_key random_key(struct dc_random *random, unsigned copy)
{
    static const char *const texts[] = {"plain",  "a,b;c", "say \"hi\"", "two\nlines", "=1+1",
                                        " edge ", "NA",    "#1",         "größe\\",    "'=x"};
    static const char *const events[] = {"cycles", "cpu/event=1,umask=2/", "sched:sched_switch"};
    static const char *const places[] = {NULL, "S0", "CPU1"};
    struct dc_key key = {.copy = copy};
    key.workload = PICK(random, texts);
    key.set = PICK(random, texts);
    key.event = PICK(random, events);
    key.place = PICK(random, places);
    key.privilege = (enum dc_privilege)dc_random_below(random, 3);
    key.mux = (enum dc_mux)dc_random_below(random, DC_MUX_ON);
    if (dc_random_below(random, 2))
        dc_append(test_pool(), &key.parameters, {"n", PICK(random, texts)});
    if (key.mux != DC_MUX_OFF) {
        key.counters = 4;
        key.slots = 16;
        key.slice_ns = 1 + dc_random_below(random, 4000000);
    }
    return key;
}

static void add_random_reading(struct dc_random *random, struct dc_dataset *dataset,
                               struct dc_series *series)
{
    struct dc_reading reading = {.run = dataset->runs++};
    reading.raw = dc_random_next(random);
    reading.raw >>= dc_random_below(random, 64);
    reading.enabled = 1 + dc_random_below(random, (size_t)1 << 40);
    reading.running = reading.enabled;
    if (series->key.mux != DC_MUX_OFF)
        reading.running = reading.enabled / 4 * dc_random_below(random, 4);
    reading.value = dc_scale(reading.raw, reading.enabled, reading.running) * series->method.scale;
    dc_append(dataset->pool, &series->readings, reading);
    if (series->key.mux != DC_MUX_OFF)
        dc_series_set_truth(dataset, series, dc_random_next(random));
    if (series->key.mux == DC_MUX_SHUFFLED)
        dc_series_set_run_interval(dataset, series,
                                   (struct dc_run_interval){.state = 1 + dc_random_below(random, 3),
                                                            .low = 0.1,
                                                            .high = 1e15 / 3});
}

static bool same_value(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void assert_same_series(const struct dc_series *a, const struct dc_series *b)
{
    assert_true(dc_key_equal(&a->key, &b->key) && a->method.scale == b->method.scale);
    assert_int_equal(a->method.first_slice_ns, b->method.first_slice_ns);
    assert_int_equal(a->readings.len, b->readings.len);
    for (size_t i = 0; i < a->readings.len; i++) {
        const struct dc_reading *x = &a->readings.at[i], *y = &b->readings.at[i];
        assert_true(x->raw == y->raw && x->enabled == y->enabled && x->running == y->running);
        assert_true(same_value(x->value, y->value) && x->flags == y->flags);
        assert_true(same_value(dc_series_truth(a, i), dc_series_truth(b, i)));
        struct dc_run_interval one = dc_series_run_interval(a, i),
                               other = dc_series_run_interval(b, i);
        assert_int_equal(one.state, other.state);
        assert_true(one.state != DC_RUN_INTERVAL_GIVEN ||
                    (one.low == other.low && one.high == other.high));
    }
    assert_int_equal(a->intervals.len, b->intervals.len);
    for (size_t i = 0; i < a->intervals.len; i++)
        assert_true(same_value(a->intervals.at[i].reading.value, b->intervals.at[i].reading.value));
}

static void assert_round_trip(const struct dc_dataset *dataset)
{
    char *table;
    size_t size;
    FILE *file = open_memstream(&table, &size);
    dc_readings_write(file, dataset, &dataset->findings);
    fclose(file);
    const struct dc_dataset *again = import_bytes(table, size);
    free(table);
    assert_int_equal(again->series.len, dataset->series.len);
    for (size_t i = 0; i < dataset->series.len; i++)
        assert_same_series(dataset->series.at[i], again->series.at[i]);
}

static void any_dataset_survives_a_round_trip(void **state)
{
    static const double scales[] = {1, 1, 0x1p-32, 1e-6};
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct dc_random random = dc_random_seed(seed, 0);
        struct dc_dataset *dataset = made_up_dataset();
        for (unsigned copy = 0; copy < 20; copy++) {
            struct dc_key key = random_key(&random, copy);
            struct dc_series *series = dc_dataset_series(dataset, &key, DC_SOURCE_PERF_EVENT);
            series->method.scale = PICK(&random, scales);
            series->method.first_slice_ns = key.slice_ns / 16;
            for (size_t runs = 1 + dc_random_below(&random, 4); runs; runs--)
                add_random_reading(&random, dataset, series);
        }
        assert_round_trip(dataset);
    }
}

static void so_does_what_perf_printed(void **state)
{
    static const char *const names[] = {"text.txt",   "text-repeated.txt", "intervals.csv",
                                        "cores.json", "text-sockets.txt",  "script.txt"};
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(names); i++)
        assert_round_trip(import_fixture(names[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_are_sorted_by_their_times),
        cmocka_unit_test(timed_rows_are_totals),
        cmocka_unit_test(a_spreadsheets_habits_change_nothing),
        cmocka_unit_test(a_header_may_begin_with_a_digit),
        cmocka_unit_test(utf16_is_read_in_both_orders),
        cmocka_unit_test(the_largest_count_stays_exact),
        cmocka_unit_test(doubtful_cells_are_refused_at_their_line),
        cmocka_unit_test(any_dataset_survives_a_round_trip),
        cmocka_unit_test(so_does_what_perf_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
