#include <stdio.h>
#include <string.h>

#include "analysis/summary/summary.h"
#include "base/random.h"
#include "record/line.h"
#include "record/result.h"
#include "support/datasets.h"
#include "support/support.h"

static char *version_1(void)
{
    shell_ok("cp '%s' v1", source_path("tests/fixtures/version-1.jsonl"));
    return read_file("v1");
}

/* NULL if it is refused. */
static struct dc_dataset *read_text(char *text, size_t length, struct dc_error *error)
{
    struct dc_dataset *dataset = made_up_dataset();
    FILE *file = fmemopen(text, length, "r");
    assert_non_null(file);
    int status = dc_result_read(file, "f", dataset, error);
    fclose(file);
    return status ? NULL : dataset;
}

static void add_counts(struct dc_random *random, dc_counts *counts, size_t count)
{
    while (count--)
        dc_append(
            test_pool(), counts,
            {dc_random_next(random), dc_random_next(random) >> 20, dc_random_next(random) >> 40});
}

static void a_run_survives_its_line_to_the_last_digit(void **state)
{
    (void)state;
    struct dc_random random = dc_random_seed(1, 0);
    struct dc_run back = {0};
    struct dc_error error;
    for (int i = 0; i < 200; i++) {
        struct dc_run run = {.pass = dc_random_next(&random), .clock_ns = dc_random_next(&random)};
        for (size_t marks = dc_random_below(&random, 3); marks--;)
            dc_append(test_pool(), &run.marks, {dc_random_next(&random), dc_random_next(&random)});
        for (size_t entries = 1 + dc_random_below(&random, 20); entries--;) {
            struct dc_entry *entry = dc_push(test_pool(), &run.entries);
            add_counts(&random, &entry->counts, 2);
            add_counts(&random, &entry->twin, dc_random_below(&random, 3));
            add_counts(&random, &entry->marks, 2 * run.marks.len);
            entry->turns =
                (struct dc_turn_sums){9, 1, 2, (double)dc_random_next(&random) / 7, -0.1, 3};
        }
        const char *line = dc_line_write(test_pool(), &run);
        assert_int_equal(dc_line_read(test_pool(), line, &back, &error), 0);
        assert_int_equal(back.entries.len, run.entries.len);
        dc_each (entry, &run.entries) {
            const struct dc_entry *read = &back.entries.at[entry - run.entries.at];
            assert_memory_equal(read->counts.at, entry->counts.at, 2 * sizeof(struct dc_count));
            assert_memory_equal(&read->turns, &entry->turns, sizeof(entry->turns));
        }
        assert_string_equal(dc_line_write(test_pool(), &back), line);
    }
}

static void a_file_cut_anywhere_loses_only_the_cut_run(void **state)
{
    (void)state;
    char *text = version_1();
    size_t header = strcspn(text, "\n") + 1, whole = 0;
    struct dc_error error;
    assert_null(read_text(text, header / 2, &error));
    for (size_t length = header; text[length]; length++) {
        whole += text[length] == '\n';
        if (length % 97 && text[length] != '\n')
            continue;
        struct dc_dataset *dataset = read_text(text, length, &error);
        assert_non_null(dataset);
        assert_int_equal(dataset->runs, whole);
        assert_int_equal(dataset->warnings.len, text[length] != '\n' && text[length - 1] != '\n');
    }
    assert_true(whole > 10);
}

static void damage_before_the_end_is_refused_with_its_line(void **state)
{
    (void)state;
    char *text = version_1();
    struct dc_error error;
    strstr(text, "\"counts\":[[")[11] = 'x';
    assert_null(read_text(text, strlen(text), &error));
    assert_contains(error.cause, "f:2: not a whole run");
}

static void a_doubled_run_is_refused(void **state)
{
    (void)state;
    version_1();
    char *text = shell_ok("cat v1; tail -n 1 v1").out;
    struct dc_error error;
    assert_null(read_text(text, strlen(text), &error));
    assert_contains(error.cause, "twice");
}

static void a_newer_version_is_refused_by_name(void **state)
{
    (void)state;
    char text[] = "{\"format\":\"detcount-result\",\"version\":99}\n";
    struct dc_error error;
    assert_null(read_text(text, strlen(text), &error));
    assert_int_equal(error.fault, DC_USAGE);
    assert_contains(error.cause, "version 99");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_survives_its_line_to_the_last_digit),
        cmocka_unit_test(a_file_cut_anywhere_loses_only_the_cut_run),
        cmocka_unit_test(damage_before_the_end_is_refused_with_its_line),
        cmocka_unit_test(a_doubled_run_is_refused),
        cmocka_unit_test(a_newer_version_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
