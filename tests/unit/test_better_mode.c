#include "support/datasets.h"
#include "support/support.h"

#define LARGE "150/100 152/100 148/100 151/100"
#define SMALL "110/100 111/100 109/100 110/100"

static const struct dc_finding *advice(enum dc_mux loose, const char *theirs, enum dc_mux mode,
                                       const char *ours)
{
    struct dc_dataset *dataset = made_up_dataset();
    add_series(dataset, "e", loose, theirs);
    add_series(dataset, "e", mode, ours);
    return dc_findings_find(&summary_of(dataset)->findings, DC_CODE_BETTER_MODE);
}

static void a_clear_gain_is_given_with_its_size(void **state)
{
    (void)state;
    const struct dc_finding *found = advice(DC_MUX_KERNEL, LARGE, DC_MUX_KERNEL_PACKED, SMALL);
    assert_non_null(found);
    assert_int_equal(found->rows.at[0]->mux, DC_MUX_KERNEL_PACKED);
    assert_contains(found->text, "80%");
    assert_non_null(advice(DC_MUX_KERNEL, LARGE, DC_MUX_SHUFFLED, SMALL));
    assert_non_null(advice(DC_MUX_EMULATED, LARGE, DC_MUX_EMULATED_PACKED, SMALL));
}

static void noise_and_missed_turns_are_no_gain(void **state)
{
    (void)state;
    assert_null(advice(DC_MUX_KERNEL, SMALL, DC_MUX_KERNEL_PACKED, LARGE));
    assert_null(advice(DC_MUX_KERNEL, "100/100 200/100 101/100 199/100", DC_MUX_SHUFFLED, SMALL));
    assert_null(advice(DC_MUX_KERNEL, "150/100", DC_MUX_SHUFFLED, "110/100"));
    assert_null(advice(DC_MUX_KERNEL, LARGE, DC_MUX_KERNEL_PACKED, SMALL " -"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clear_gain_is_given_with_its_size),
        cmocka_unit_test(noise_and_missed_turns_are_no_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
