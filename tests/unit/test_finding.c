#include "record/dataset.h"
#include "support/support.h"

static size_t rows_after_merging(bool first_names_a_row, bool second_names_a_row)
{
    static const struct dc_key keys[2];
    const bool names_a_row[] = {first_names_a_row, second_names_a_row};
    struct dc_findings findings = {0};
    for (size_t i = 0; i < DC_LENGTH(keys); i++) {
        struct dc_finding finding = dc_finding_of(DC_CODE_COUNTERS_LOST);
        finding.text = "The same.";
        if (names_a_row[i])
            dc_finding_cover(test_pool(), &finding, &keys[i]);
        dc_finding_merge(test_pool(), &findings, &finding);
    }
    assert_int_equal(findings.len, 1);
    return findings.at[0]->rows.len;
}

static void test_a_finding_about_every_row_stays_so(void **state)
{
    (void)state;
    assert_int_equal(rows_after_merging(true, true), 2);
    assert_int_equal(rows_after_merging(false, true), 0);
    assert_int_equal(rows_after_merging(true, false), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_finding_about_every_row_stays_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
