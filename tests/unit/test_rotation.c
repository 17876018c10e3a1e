#include "plan/rotation.h"
#include "support/support.h"

/* `digits` has a digit for each group's size. */
static struct dc_rotation rotation_of(enum dc_mux mux, const char *digits, unsigned counters,
                                      unsigned places, uint64_t seed)
{
    dc_indexes sizes = {0};
    for (; *digits; digits++)
        dc_append(test_pool(), &sizes, (size_t)(*digits - '0'));
    return dc_rotation_new(test_pool(), mux, &sizes, counters, places, dc_random_seed(seed, 0));
}

/* A word for each turn, with an x for each place that counts. */
static const char *turns_of(struct dc_rotation rotation, unsigned places, unsigned turns)
{
    char *text = dc_new(test_pool(), char, (size_t)turns *(places + 1)), *at = text;
    while (turns--) {
        dc_rotation_turn(&rotation);
        for (unsigned place = 0; place < places; place++)
            *at++ = dc_rotation_group_of(&rotation, place)->on ? 'x' : '.';
        *at++ = turns ? ' ' : '\0';
    }
    return text;
}

static void emulated_slides_by_one_from_the_open_order(void **state)
{
    (void)state;
    assert_string_equal(turns_of(rotation_of(DC_MUX_EMULATED, "11111", 2, 5, 1), 5, 6),
                        "xx... .xx.. ..xx. ...xx x...x xx...");
}

static void emulated_stops_at_the_first_group_that_does_not_fit(void **state)
{
    (void)state;
    assert_string_equal(turns_of(rotation_of(DC_MUX_EMULATED, "131", 3, 5, 1), 5, 4),
                        "x.... .xxx. x...x x....");
}

static void spare_places_take_turns_too(void **state)
{
    (void)state;
    assert_string_equal(turns_of(rotation_of(DC_MUX_EMULATED, "1", 1, 3, 1), 3, 4),
                        "x.. .x. ..x x..");
}

static void shuffled_is_fair_and_within_the_counters_for_any_shape(void **state)
{
    (void)state;
    enum { TURNS = 600 };
    const char *const shapes[] = {"", "2", "2131", "44"};
    for (unsigned places = 9; places <= 20; places++) {
        for (unsigned counters = 4; counters < places; counters++) {
            const char *sizes = shapes[(places + counters) % DC_LENGTH(shapes)];
            struct dc_rotation rotation = rotation_of(DC_MUX_SHUFFLED, sizes, counters, places, 7);
            unsigned turns[20] = {0};
            for (unsigned turn = 0; turn < TURNS; turn++) {
                unsigned on = 0;
                dc_rotation_turn(&rotation);
                for (unsigned place = 0; place < places; place++) {
                    on += dc_rotation_group_of(&rotation, place)->on;
                    turns[place] += dc_rotation_group_of(&rotation, place)->on;
                }
                assert_in_range(on, 1, counters);
            }
            for (unsigned place = 1; place < places; place++)
                assert_near(turns[place], turns[0], 1);
        }
    }
}

static void shuffled_keeps_groups_whole(void **state)
{
    (void)state;
    struct dc_rotation rotation = rotation_of(DC_MUX_SHUFFLED, "33311", 4, 16, 1);
    for (unsigned first = 0; first < 9; first += 3)
        assert_ptr_equal(dc_rotation_group_of(&rotation, first),
                         dc_rotation_group_of(&rotation, first + 2));
}

static void each_round_has_a_fresh_order_that_the_seed_decides(void **state)
{
    (void)state;
    const char *turns = turns_of(rotation_of(DC_MUX_SHUFFLED, "", 1, 4, 5), 4, 4 * 300);
    dc_strings orders = {0};
    for (size_t round = 0; round < 300; round++)
        dc_add_once(test_pool(), &orders, "%.19s", turns + 20 * round);
    assert_int_equal(orders.len, 24);
    assert_string_equal(turns, turns_of(rotation_of(DC_MUX_SHUFFLED, "", 1, 4, 5), 4, 4 * 300));
    assert_string_not_equal(turns, turns_of(rotation_of(DC_MUX_SHUFFLED, "", 1, 4, 6), 4, 4 * 300));
}

static void turns_lengthen_with_the_time_gone(void **state)
{
    (void)state;
    struct dc_rotation rotation = rotation_of(DC_MUX_SHUFFLED, "", 1, 4, 1);
    rotation.first_slice_ns = DC_LENGTHENING_TIME / 16;
    rotation.longest_slice_ns = DC_LENGTHENING_TIME;
    /* A quarter of the time has gone after the first round, and all of it after the second. */
    const uint64_t sixteenths[] = {1, 4, 16, 16};
    for (size_t turn = 0; turn < 4 * DC_LENGTH(sixteenths); turn++) {
        dc_rotation_turn(&rotation);
        assert_int_equal(rotation.slice_ns, sixteenths[turn / 4] * rotation.first_slice_ns);
    }
}

/* What the workload loses to switches of this cost, over the time that is left to it. */
static double paced_slowdown(double asked, double switch_ns, uint64_t length_ns)
{
    struct dc_rotation rotation = rotation_of(DC_MUX_SHUFFLED, "", 4, 16, 1);
    while (rotation.elapsed_ns < length_ns) {
        dc_rotation_pace(&rotation, asked, switch_ns);
        dc_rotation_turn(&rotation);
    }
    double lost = (double)rotation.turns * switch_ns;
    return lost / ((double)rotation.elapsed_ns - lost);
}

static void paced_turns_cost_what_was_asked_whatever_a_switch_costs(void **state)
{
    (void)state;
    const double asked[] = {0.01, 0.02, 0.08, 0.2}, costs[] = {5e3, 25e3, 100e3};
    for (size_t i = 0; i < DC_LENGTH(asked); i++)
        for (size_t j = 0; j < DC_LENGTH(costs); j++)
            for (uint64_t seconds = 1; seconds < 10; seconds *= 3)
                assert_near(paced_slowdown(asked[i], costs[j], seconds * DC_SECOND), asked[i],
                            asked[i] / 10);
}

static void no_paced_turn_is_shorter_than_two_switches(void **state)
{
    (void)state;
    assert_int_equal(dc_paced_slices(0.5, 300e3).first_ns, 600 * DC_US);
    assert_int_equal(dc_paced_slices(0.5, 1e3).full_ns, DC_MIN_SLICE);
}

static void a_group_that_is_ahead_gets_shorter_turns(void **state)
{
    (void)state;
    struct dc_rotation rotation = rotation_of(DC_MUX_SHUFFLED, "", 1, 4, 1);
    rotation.longest_slice_ns = 1000;
    /* A workload on two CPUs, and one switch that comes five turns late. */
    for (unsigned turn = 0; turn < 4 * 30; turn++) {
        dc_rotation_turn(&rotation);
        if (turn && turn % 4 == 0)
            dc_rotation_even_out(&rotation);
        assert_in_range(dc_rotation_slice(&rotation), 750, 1250);
        dc_each (group, &rotation.groups)
            group->had_ns +=
                group->on ? 2 * (dc_rotation_slice(&rotation) + (turn == 9 ? 5000 : 0)) : 0;
    }
    dc_each (group, &rotation.groups)
        assert_near(group->had_ns, rotation.groups.at[0].had_ns, 10);
}

static void a_late_or_slow_switch_leaves_the_next_turn_its_time(void **state)
{
    (void)state;
    assert_int_equal(dc_turn_end(DC_MUX_EMULATED, 100, 1000, 1130, 1135), 1200);
    assert_int_equal(dc_turn_end(DC_MUX_SHUFFLED, 100, 1000, 1130, 1135), 1230);
    assert_int_equal(dc_turn_end(DC_MUX_SHUFFLED, 100, 1000, 1000, 1300), 1600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(emulated_slides_by_one_from_the_open_order),
        cmocka_unit_test(emulated_stops_at_the_first_group_that_does_not_fit),
        cmocka_unit_test(spare_places_take_turns_too),
        cmocka_unit_test(shuffled_is_fair_and_within_the_counters_for_any_shape),
        cmocka_unit_test(shuffled_keeps_groups_whole),
        cmocka_unit_test(each_round_has_a_fresh_order_that_the_seed_decides),
        cmocka_unit_test(turns_lengthen_with_the_time_gone),
        cmocka_unit_test(paced_turns_cost_what_was_asked_whatever_a_switch_costs),
        cmocka_unit_test(no_paced_turn_is_shorter_than_two_switches),
        cmocka_unit_test(a_group_that_is_ahead_gets_shorter_turns),
        cmocka_unit_test(a_late_or_slow_switch_leaves_the_next_turn_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
