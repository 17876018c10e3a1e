#include <stdlib.h>

#include "backend/backend.h"
#include "measure/layout.h"
#include "support/machines.h"
#include "support/support.h"

/* A PMU with this many free counters. */
static enum dc_status attempt(void *counters, const dc_planned_events *events,
                              struct dc_reason *why)
{
    if (dc_competitors(test_pool(), events).len <= *(unsigned *)counters)
        return DC_STATUS_OK;
    *why = (struct dc_reason){"it does not fit.", NULL};
    return DC_STATUS_NOT_SUPPORTED;
}

struct request {
    const char *events, *muxes, *privileges, *derive, *no_kernel;
    struct dc_configuration config;
    size_t descriptors;
};

struct planned {
    struct dc_plan plan;
    struct dc_header header;
    struct dc_error error;
    const char *passes; /* "off:u a b; kernel:u a+ b+", with a + for a twin */
};

static const char *passes_of(const struct dc_plan *plan)
{
    struct dc_pool *pool = test_pool();
    dc_strings passes = {0};
    dc_each (pass, &plan->passes) {
        const char *text = dc_format(pool, "%s:%c", dc_mux_names[pass->cell->mux],
                                     *dc_privilege_names[pass->cell->privilege]);
        dc_each (planned, &pass->events)
            if ((*planned)->recorded)
                text = dc_format(pool, "%s %s%s", text, (*planned)->event->name,
                                 (*planned)->has_twin ? "+" : "");
        dc_append(pool, &passes, text);
    }
    return dc_join(pool, &passes, "; ");
}

/* On four counters. */
static struct planned plan(struct request request)
{
    struct dc_pool *pool = test_pool();
    struct dc_configuration *config = dc_new(pool, struct dc_configuration, 1);
    struct dc_experiment experiment = {.configs = {config, 1, 1}};
    struct planned planned = {0};
    *config = request.config;
    config->name = "w";
    config->workload.argv = (const char *const[]){"w", NULL};
    config->runs = config->runs ? config->runs : 5;
    dc_append(pool, &config->sets, {"default", request.events});
    dc_strings muxes = dc_split(pool, request.muxes, ',');
    dc_each (mux, &muxes)
        dc_append(pool, &config->muxes, dc_term_find(dc_mux_names, *mux));
    dc_strings privileges = dc_split(pool, request.privileges ? request.privileges : "user", ',');
    dc_each (privilege, &privileges)
        if (**privilege)
            dc_append(pool, &config->privileges, dc_term_find(dc_privilege_names, *privilege));
    if (request.derive)
        experiment.derive = dc_split(pool, request.derive, ';');

    unsigned counters = 4;
    const struct dc_prober prober = {&counters,
                                     attempt,
                                     request.descriptors ? request.descriptors : 1000,
                                     {request.no_kernel, NULL},
                                     NULL};
    const struct dc_machine *machine = made_up_machine("xeon");
    struct dc_catalog *catalog = dc_catalog_open(pool, machine, dc_backend_providers(pool));
    if (!dc_plan_make(pool, &experiment, machine, catalog, &prober, &planned.plan,
                      &planned.error) &&
        !dc_lay_out(pool, &experiment, machine, &planned.plan, &planned.header, &planned.error))
        planned.passes = passes_of(&planned.plan);
    dc_catalog_close(catalog);
    return planned;
}

#define PLAN(...) plan((struct request){.events = __VA_ARGS__})

static void off_takes_the_fewest_passes_with_groups_whole(void **state)
{
    (void)state;
    assert_string_equal(PLAN("r1,r2,{r3,r4,r5},cs,{r6,r7,r8}", .muxes = "off").passes,
                        "off:u r3 r4 r5 r1 cs; off:u r6 r7 r8 r2");
}

static void operands_stay_in_one_pass(void **state)
{
    (void)state;
    assert_string_equal(PLAN("r1,r2,r3,r4,r5", .muxes = "off", .derive = "d = r1 - r5").passes,
                        "off:u r1 r5 r2 r3; off:u r4");
}

static void few_descriptors_mean_more_passes(void **state)
{
    (void)state;
    assert_string_equal(PLAN("cs,faults,task-clock", .muxes = "off", .descriptors = 2).passes,
                        "off:u cs faults; off:u task-clock");
}

static void on_is_the_kernel_only_where_the_pmu_is_overfilled(void **state)
{
    (void)state;
    assert_string_equal(PLAN("r1,r2,r3,r4,r5", .muxes = "on").passes,
                        "off:u r1 r2 r3 r4; off:u r5; kernel:u r1 r2 r3 r4 r5");
    assert_string_equal(PLAN("r1,cs", .muxes = "on").passes, "off:u r1 cs; emulated:u r1 cs+");
}

static void a_free_twin_saves_the_separate_runs(void **state)
{
    (void)state;
    assert_string_equal(PLAN("cs,faults", .muxes = "shuffled").passes, "shuffled:u cs+ faults+");
    assert_string_equal(PLAN("cs", .muxes = "shuffled", .config.truth = DC_TRUTH_SEPARATE).passes,
                        "off:u cs; shuffled:u cs");
}

static void counters_default_to_half_within_the_hardware(void **state)
{
    (void)state;
    const struct dc_plan_cell *one = PLAN("cs", .muxes = "emulated").plan.cells.at[0];
    assert_int_equal(one->counters, 1);
    assert_int_equal(one->slots, 2);
    assert_int_equal(PLAN("r1,r2,r3,r4,r5", .muxes = "emulated").plan.cells.at[1]->counters, 3);
    assert_int_equal(
        PLAN("r1,r2,r3,r4,r5", .muxes = "emulated", .config.slots = 16).plan.cells.at[1]->counters,
        4);
    assert_int_equal(
        PLAN("r1,r2,r3,r4,r5,r6", .muxes = "emulated", .config.counters = 5).error.fault,
        DC_CANNOT);
}

static void enough_counters_multiplex_nothing_and_say_so(void **state)
{
    (void)state;
    struct planned planned = PLAN("cs,faults", .muxes = "emulated", .config.counters = 2);
    assert_string_equal(planned.passes, "emulated:u cs faults");
    assert_non_null(dc_findings_find(&planned.plan.findings, DC_CODE_NOT_MULTIPLEXED));
}

static void an_event_with_its_own_privilege_is_measured_once(void **state)
{
    (void)state;
    assert_string_equal(PLAN("r1,r2:k,cs:u", .muxes = "off", .privileges = "").passes,
                        "off:u r1 r2 cs; off:a r1");
}

static void without_the_kernel_the_default_is_user_with_a_note(void **state)
{
    (void)state;
    struct planned planned = PLAN("r1", .muxes = "off", .privileges = "", .no_kernel = "paranoid.");
    assert_string_equal(planned.passes, "off:u r1");
    assert_contains(dc_findings_find(&planned.plan.findings, DC_CODE_USER_ONLY)->text, "paranoid.");
}

static void a_group_too_large_does_not_stop_the_rest(void **state)
{
    (void)state;
    struct planned planned = PLAN("{r1,r2,r3,r4,r5},r6", .muxes = "off");
    assert_string_equal(planned.passes, "off:u r6");
    assert_int_not_equal(planned.header.rows.at->series.status, DC_STATUS_OK);
    assert_contains(planned.header.rows.at->series.why.text, "{group} of 5");
}

static void shards_split_the_runs_and_keep_a_truth_with_what_it_judges(void **state)
{
    (void)state;
    struct planned planned =
        PLAN("r1,r2,r3,r4,r5", .muxes = "kernel", .privileges = "user,all", .config.runs = 7);
    struct dc_header *header = &planned.header;
    unsigned owners[6][7] = {{0}};
    assert_int_equal(header->passes.len, 6);
    header->shards = 3;
    for (header->shard = 1; header->shard <= 3; header->shard++) {
        for (size_t pass = 0; pass < 6; pass++) {
            for (size_t round = 0; round < 7; round++) {
                bool has = dc_header_has_run(header, pass, round);
                owners[pass][round] += has;
                assert_int_equal(has, dc_header_has_run(header, pass / 3 * 3, round));
            }
        }
    }
    for (size_t pass = 0; pass < 6; pass++)
        for (size_t round = 0; round < 7; round++)
            assert_int_equal(owners[pass][round], 1);
}

static void no_pass_is_favoured_with_an_early_place(void **state)
{
    (void)state;
    size_t order[4], firsts[4] = {0};
    for (uint64_t round = 0; round < 4000; round++) {
        dc_round_order(1, round, order, 4);
        firsts[order[0]]++;
    }
    for (size_t pass = 0; pass < 4; pass++)
        assert_in_range(firsts[pass], 900, 1100);
}

static const char *perf_command_of(struct planned planned)
{
    dc_each (row, &planned.header.rows)
        if (row->series.method.perf_command)
            return row->series.method.perf_command;
    return "none";
}

/* Of the multiplexed rows, in the order listed. */
static const char *turn_groups_of(struct planned planned)
{
    const char *text = "";
    dc_each (row, &planned.header.rows)
        if (row->series.key.mux != DC_MUX_OFF)
            text = dc_format(test_pool(), "%s%u", text, row->series.method.turn_group);
    return text;
}

static void packed_fills_groups_and_keeps_the_users_whole(void **state)
{
    (void)state;
    struct planned planned = PLAN("r1,r2,{r3,r4,r5},cs,{r6,r7},r8:k", .muxes = "packed");
    assert_contains(planned.passes, "kernel-packed:u cs r1 r3 r4 r5 r2 r6 r7 r8");
    assert_string_equal(turn_groups_of(planned), "121110222");
    assert_string_equal(perf_command_of(planned),
                        "perf stat -e 'cs:u,{r1:u,r3:u,r4:u,r5:u},{r2:u,r6:u,r7:u,r8:k}' -- w");
    assert_string_equal(perf_command_of(PLAN("r1,r2,r3,r4,r5", .muxes = "on")), "none");
    assert_string_equal(turn_groups_of(PLAN("r1,{r2,r3},r4,r5", .muxes = "on")), "01100");
}

static void as_many_formulas_stay_whole_as_fit(void **state)
{
    (void)state;
    /* All but x want cs. Keeping y whole would split two of a, b and c. */
    struct planned planned = PLAN(
        "cs,task-clock,cpu-clock,faults,minor-faults,major-faults", .muxes = "packed",
        .config.counters = 4,
        .derive = "x = task-clock / cpu-clock;y = x / cs;a = faults / cs;b = minor-faults / cs;"
                  "c = major-faults / cs");
    assert_string_equal(turn_groups_of(planned), "122111");
}

static void shuffled_is_regrouped_only_for_formulas(void **state)
{
    (void)state;
    const char *events = "cs,faults,task-clock,cpu-clock";
    struct planned planned = PLAN(events, .muxes = "shuffled");
    assert_string_equal(planned.passes, "shuffled:u cs+ faults+ task-clock+ cpu-clock+");
    assert_string_equal(turn_groups_of(planned), "1122");
    planned = PLAN(events, .muxes = "shuffled", .derive = "d = cs / cpu-clock");
    assert_string_equal(planned.passes, "shuffled:u cs+ cpu-clock+ faults+ task-clock+");
    assert_string_equal(turn_groups_of(planned), "1221");
    assert_string_equal(
        turn_groups_of(PLAN(events, .muxes = "emulated", .derive = "d = cs / cpu-clock")), "0000");
}

static void idle_slots_are_packed_too(void **state)
{
    (void)state;
    struct planned planned =
        PLAN("cs", .muxes = "packed", .config.counters = 4, .config.slots = 16);
    struct dc_rotation rotation =
        dc_cell_rotation(test_pool(), planned.plan.cells.at[0], (struct dc_random){0});
    for (unsigned turn = 0; turn < 9; turn++) {
        dc_rotation_turn(&rotation);
        for (unsigned slot = 0; slot < 16; slot++)
            assert_int_equal(dc_rotation_group_of(&rotation, slot)->on, slot / 4 == turn % 4);
    }
    assert_int_equal(planned.header.rows.at[0].series.method.round_turns, 4);
}

static void perf_gets_the_scope_and_names_that_it_knows(void **state)
{
    (void)state;
    assert_string_equal(
        perf_command_of(
            PLAN("CYCLES:pp,cpu/event=0xc4/k,l1-dcache-loads", .muxes = "packed",
                 .privileges = "all", .config.counters = 2,
                 .config.scope = {.system_wide = true, .cpus = "0-2", .split = DC_SPLIT_SOCKET},
                 .config.workload.input = "my file")),
        "perf stat -C 0-2 --per-socket -e '{cycles:pp,cpu/event=0xc4/k},L1-dcache-loads' -- w "
        "< 'my file'");
    assert_contains(perf_command_of(PLAN("skl::BR_INST_RETIRED:COND:c=2", .muxes = "packed")),
                    "cpu/config=0x20001c4,name=skl::BR_INST_RETIRED:COND:c_2/u");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(off_takes_the_fewest_passes_with_groups_whole),
        cmocka_unit_test(operands_stay_in_one_pass),
        cmocka_unit_test(few_descriptors_mean_more_passes),
        cmocka_unit_test(on_is_the_kernel_only_where_the_pmu_is_overfilled),
        cmocka_unit_test(a_free_twin_saves_the_separate_runs),
        cmocka_unit_test(counters_default_to_half_within_the_hardware),
        cmocka_unit_test(enough_counters_multiplex_nothing_and_say_so),
        cmocka_unit_test(an_event_with_its_own_privilege_is_measured_once),
        cmocka_unit_test(without_the_kernel_the_default_is_user_with_a_note),
        cmocka_unit_test(a_group_too_large_does_not_stop_the_rest),
        cmocka_unit_test(shards_split_the_runs_and_keep_a_truth_with_what_it_judges),
        cmocka_unit_test(no_pass_is_favoured_with_an_early_place),
        cmocka_unit_test(packed_fills_groups_and_keeps_the_users_whole),
        cmocka_unit_test(as_many_formulas_stay_whole_as_fit),
        cmocka_unit_test(shuffled_is_regrouped_only_for_formulas),
        cmocka_unit_test(idle_slots_are_packed_too),
        cmocka_unit_test(perf_gets_the_scope_and_names_that_it_knows),
    };
    setenv("LIBPFM_FORCE_PMU", "skl", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
