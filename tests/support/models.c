#include "support/models.h"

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
