#include "support/models.h"

#include <stdlib.h>

typedef DC_ARRAY(json_t *) json_list;

static json_list rows_of(json_t *report, const char *mux, size_t wanted)
{
    json_list rows = {0};
    json_t *row;
    size_t i;
    json_array_foreach (field(report, "rows"), i, row)
        if (dc_same(text_at(row, "mux"), mux))
            dc_append(test_pool(), &rows, row);
    assert_int_equal(rows.len, wanted);
    return rows;
}

void assert_known_rows(json_t *report, const char *mux, size_t rows)
{
    json_list found = rows_of(report, mux, rows);
    dc_each (row, &found) {
        assert_near(number_at(*row, "min"), KNOWN_LOOP_INSTRUCTIONS, 0);
        assert_near(number_at(*row, "max"), KNOWN_LOOP_INSTRUCTIONS, 0);
    }
}

void assert_scaled_rows(json_t *report, const char *mux, size_t rows, double error)
{
    json_list found = rows_of(report, mux, rows);
    dc_each (row, &found) {
        assert_true(number_at(*row, "running") < 1);
        assert_near(number_at(*row, "error.max_abs"), 0, error);
    }
}

void assert_perf_counted(struct outcome perf, size_t counts)
{
    dc_strings lines = dc_split(test_pool(), perf.out, '\n');
    size_t counted = 0;
    dc_each (line, &lines) {
        if (**line && !(strtod(*line, NULL) > 0))
            fail_msg("perf gave:\n%s", perf.out);
        counted += **line != 0;
    }
    assert_int_equal(counted, counts);
}

void assert_turn_groups(json_t *report, const char *mux, const char *groups)
{
    json_list rows = rows_of(report, mux, dc_split(test_pool(), groups, ' ').len);
    dc_strings found = {0};
    dc_each (row, &rows)
        dc_append(test_pool(), &found,
                  field(*row, "turn_group")
                      ? dc_format(test_pool(), "%.0f", number_at(*row, "turn_group"))
                      : "-");
    assert_string_equal(dc_join(test_pool(), &found, " "), groups);
}
