/* Where events count, on made-up machines: from a name to descriptors, and from those to a row. */
#include <math.h>

#include "analysis/summary/summary.h"
#include "backend/backend.h"
#include "measure/layout.h"
#include "plan/plan.h"
#include "record/run_index.h"
#include "support/events.h"
#include "support/machines.h"
#include "support/support.h"

#define text(...) dc_format(test_pool(), __VA_ARGS__)
#define ALL_CPUS ((struct dc_scope){.system_wide = true})
#define ON_CPUS(list) ((struct dc_scope){.system_wide = true, .cpus = (list)})
#define SPLIT(how) ((struct dc_scope){.system_wide = true, .split = (how)})
#define TASK ((struct dc_scope){0})
#define READS "uncore_imc/cas_count_read/"

enum { COUNTERS = 4, SECOND = 1000000000 };

static int place(const char *machine, const char *name, struct dc_scope scope,
                 struct dc_planned_event *planned, struct dc_error *error)
{
    dc_events events = parse_events(machine, name);
    return dc_planned_event_init(test_pool(), planned, events.at, DC_USER, &scope,
                                 made_up_machine(machine), error);
}

static struct dc_planned_event planned_of(const char *machine, const char *name,
                                          struct dc_scope scope)
{
    struct dc_planned_event planned;
    struct dc_error error;
    if (place(machine, name, scope, &planned, &error))
        fail_msg("%s: %s", name, error.cause);
    return planned;
}

/* Each descriptor as TYPE@CPU, with =PLACE where rows are split. */
static const char *targets_of(const char *machine, const char *name, struct dc_scope scope)
{
    struct dc_planned_event planned = planned_of(machine, name, scope);
    dc_strings words = {0};
    dc_each (target, &planned.targets) {
        const struct dc_encoding *encoding = target->encoding;
        const char *row = planned.places.at[target->place];
        dc_append(test_pool(), &words,
                  text("%u@%d%s%s", encoding->pmu ? encoding->pmu->type : encoding->attr.type,
                       target->cpu, row ? "=" : "", row ? row : ""));
    }
    return dc_join(test_pool(), &words, " ");
}

/* A kernel whose PMUs each have a few counters on each CPU, and whose uncore takes no filter. */
static enum dc_status attempt(void *context, const dc_planned_events *events, struct dc_reason *why)
{
    (void)context;
    dc_strings taken = {0};
    (void)why;
    dc_each (planned, events) {
        if ((*planned)->event->filter == DC_FILTER_REFUSED && (*planned)->privilege != DC_ALL)
            return DC_STATUS_NOT_SUPPORTED;
        dc_each (target, &(*planned)->targets)
            if (target->encoding->pmu)
                dc_append(test_pool(), &taken,
                          text("%s@%d", target->encoding->pmu->name, target->cpu));
    }
    dc_each (counter, &taken) {
        size_t users = 0;
        dc_each (other, &taken)
            users += dc_same(*counter, *other);
        if (users > COUNTERS)
            return DC_STATUS_NOT_COUNTED;
    }
    return DC_STATUS_OK;
}

struct setup {
    const char *machine, *events;
    struct dc_scope scope;
    enum dc_mux mux;
    struct dc_count (*count)(const struct dc_fd_target *target); /* what each descriptor reads */
};

struct planned {
    struct dc_plan plan;
    struct dc_header header;
};

static struct planned plan_of(struct setup setup)
{
    static const char *const argv[] = {"true", NULL};
    struct dc_pool *pool = test_pool();
    struct dc_experiment *experiment = dc_new(pool, struct dc_experiment, 1);
    struct dc_configuration *config = dc_push(pool, &experiment->configs);
    *config = (struct dc_configuration){
        .name = "true", .workload.argv = argv, .runs = 1, .scope = setup.scope};
    dc_append(pool, &config->sets, {"default", setup.events});
    dc_append(pool, &config->muxes, setup.mux);

    const struct dc_machine *machine = made_up_machine(setup.machine);
    const struct dc_prober prober = {.attempt = attempt, .descriptors = 1000};
    struct dc_catalog *catalog = dc_catalog_open(pool, machine, dc_backend_providers(pool));
    struct planned planned;
    struct dc_error error;
    if (dc_plan_make(pool, experiment, machine, catalog, &prober, &planned.plan, &error) ||
        dc_lay_out(pool, experiment, machine, &planned.plan, &planned.header, &error))
        fail_msg("%s: %s", setup.events, error.cause);
    dc_catalog_close(catalog);
    return planned;
}

static struct dc_run run_of(const struct setup *setup, const struct dc_plan *plan, size_t pass)
{
    struct dc_run run = {.pass = pass, .clock_ns = SECOND};
    dc_each (each, &plan->passes.at[pass].events) {
        const struct dc_planned_event *planned = *each;
        for (size_t row = 0; planned->recorded && row < planned->places.len; row++) {
            struct dc_entry *entry = dc_push(test_pool(), &run.entries);
            dc_each (target, &planned->targets)
                if (target->place == row)
                    dc_append(test_pool(), &entry->counts, setup->count(target));
        }
    }
    return run;
}

/* Each row of the mode as "LABEL MEAN UNIT", then the notes. */
static const char *report_of(struct setup setup)
{
    struct planned planned = plan_of(setup);
    struct dc_dataset *dataset = dc_dataset_new();
    struct dc_error error;
    struct dc_summary summary;
    struct dc_result_set *book = dc_result_set_open(dataset, &planned.header, "made up", &error);
    assert_non_null(book);
    for (size_t pass = 0; pass < planned.plan.passes.len; pass++) {
        struct dc_run run = run_of(&setup, &planned.plan, pass);
        assert_int_equal(dc_result_set_add(dataset, book, &run, &error), 0);
    }
    assert_int_equal(dc_summarize(dataset, &summary, &error), 0);
    dc_strings lines = {0};
    dc_each (row, &summary.rows)
        if (row->series->key.mux == setup.mux)
            dc_append(test_pool(), &lines,
                      text("%s %.10Lg%s", dc_key_label(test_pool(), &row->series->key), row->mean,
                           row->series->method.unit ? row->series->method.unit : ""));
    const char *report =
        text("%s\n%s", dc_join(test_pool(), &lines, ", "), findings_text(&summary.findings));
    dc_dataset_free(dataset);
    return report;
}

#define assert_rows(report, rows)                                                                  \
    assert_string_equal(dc_split(test_pool(), report, '\n').at[0], rows)

static void uncore_opens_once_for_each_socket_and_box(void **state)
{
    (void)state;
    assert_string_equal(targets_of("xeon", READS, ALL_CPUS),
                        "20@0 21@0 22@0 23@0 20@2 21@2 22@2 23@2");
    assert_string_equal(targets_of("xeon", "uncore_imc_10/cas_count_read/", ALL_CPUS), "23@0 23@2");
    assert_string_equal(targets_of("xeon", "power/energy-pkg/", SPLIT(DC_SPLIT_SOCKET)),
                        "11@0=S0 11@2=S1");
    assert_string_equal(targets_of("xeon", "power/energy-pkg/", SPLIT(DC_SPLIT_CPU)),
                        "11@0=CPU0 11@2=CPU2");
}

static void a_cpu_list_chooses_the_sockets_that_hold_it(void **state)
{
    (void)state;
    assert_string_equal(targets_of("xeon", READS, ON_CPUS("0")), "20@0 21@0 22@0 23@0");
    assert_string_equal(targets_of("xeon", "energy-pkg", ON_CPUS("7")), "11@2");
    assert_string_equal(targets_of("xeon", "energy-pkg", ON_CPUS("0-1,4-5")), "11@0");
    assert_string_equal(targets_of("xeon", "energy-pkg", ON_CPUS("5,6")), "11@0 11@2");
    /* A socket with two level 3 caches. */
    assert_string_equal(targets_of("zen", "amd_l3/config=4/", ON_CPUS("1")), "12@0 12@3");
}

static void a_pmu_of_each_core_keeps_to_the_chosen_cores(void **state)
{
    (void)state;
    assert_string_equal(targets_of("xeon", "cstate_core/config=1/", ON_CPUS("5")), "12@1");
    assert_string_equal(targets_of("xeon", "cstate_core/config=1/", ALL_CPUS),
                        "12@0 12@1 12@2 12@3");
}

static void a_pmu_with_no_reader_is_not_opened(void **state)
{
    (void)state;
    struct dc_planned_event planned = planned_of("xeon", "offline_box/config=1/", ALL_CPUS);
    assert_int_equal(planned.targets.len, 0);
    assert_int_equal(planned.status, DC_STATUS_NOT_SUPPORTED);
    assert_contains(planned.why.remedy, "cpumask");
}

static void other_events_open_on_each_chosen_cpu(void **state)
{
    (void)state;
    assert_string_equal(targets_of("zen", "cycles", ALL_CPUS), "4@0 4@1 4@3");
    assert_string_equal(targets_of("zen", "page-faults", SPLIT(DC_SPLIT_CPU)),
                        "1@0=CPU0 1@1=CPU1 1@3=CPU3");
    assert_string_equal(targets_of("xeon", "msr/tsc/", ON_CPUS("5-6")), "7@5 7@6");
    struct dc_scope by_core = {true, "1,2,5", DC_SPLIT_CORE};
    assert_string_equal(targets_of("xeon", "cycles", by_core),
                        "4@1=S0-D0-C1 4@2=S1-D0-C0 4@5=S0-D0-C1");
    assert_int_equal(planned_of("xeon", "cycles", by_core).places.len, 2);
}

static void assert_refused(const char *machine, const char *name, struct dc_scope scope,
                           const char *cause, const char *remedy)
{
    struct dc_planned_event planned;
    struct dc_error error;
    assert_int_equal(place(machine, name, scope, &planned, &error), -1);
    assert_int_equal(error.fault, DC_USAGE);
    assert_contains(error.cause, cause);
    assert_contains(error.remedy, remedy);
}

static void what_cannot_count_there_is_refused(void **state)
{
    (void)state;
    assert_refused("xeon", READS, TASK, "belongs to a socket, not to a process", "Add -a");
    assert_refused("zen", "cycles", ON_CPUS("1-2"), "CPU 2 is not online", "CPUs 0-1,3");
    assert_refused("zen", "cycles", ON_CPUS("3-1"), "not a list of CPUs", "0-3,8");
    assert_refused("zen", "step::instructions", ALL_CPUS, "follows one program", "Leave out -a");
}

/* 1 MiB of cache lines on each box of socket 0, and 2 on each of socket 1. */
static struct dc_count lines_by_socket(const struct dc_fd_target *target)
{
    return (struct dc_count){target->cpu ? 32768 : 16384, SECOND, SECOND};
}

static void sockets_add_up_in_the_unit_of_sysfs(void **state)
{
    (void)state;
    struct setup setup = {"xeon", READS, ALL_CPUS, DC_MUX_OFF, lines_by_socket};
    assert_rows(report_of(setup), READS " 12MiB");
    setup.scope = SPLIT(DC_SPLIT_SOCKET);
    assert_rows(report_of(setup), READS " on S0 4MiB, " READS " on S1 8MiB");
    setup.scope = ON_CPUS("0");
    assert_rows(report_of(setup), READS " 4MiB");
}

static void a_pmu_that_refuses_filters_is_measured_once(void **state)
{
    (void)state;
    const char *report = report_of(
        (struct setup){"xeon", "msr/tsc/,page-faults", TASK, DC_MUX_OFF, lines_by_socket});
    assert_rows(report, "page-faults:u 32768, msr/tsc/ 32768, page-faults 32768");
    assert_contains(report, "msr/tsc/: its PMU can't tell user from kernel");
    assert_int_equal(planned_of("xeon", "power/energy-pkg/u", ALL_CPUS).privilege, DC_ALL);
    assert_int_equal(
        plan_of((struct setup){"xeon", READS, ALL_CPUS, DC_MUX_OFF, NULL}).plan.passes.len, 1);
}

static size_t passes_for(const char *machine, const char *events, struct dc_scope scope)
{
    return plan_of((struct setup){machine, events, scope, DC_MUX_OFF, NULL}).plan.passes.len;
}

static void each_pmu_fills_its_own_counters(void **state)
{
    (void)state;
    const char *four = "imc/event=1/,imc/event=2/,imc/event=3/,imc/event=4/";
    assert_int_equal(passes_for("xeon", text("%s,{r1,r2,r3,r4}:uk", four), ALL_CPUS), 1);
    assert_int_equal(passes_for("xeon", text("%s,imc/event=5/", four), ALL_CPUS), 2);
    assert_int_equal(passes_for("alder-lake", "{r1,r2,r3}:u,cpu_core/r4/u,cpu_atom/r5/u", TASK), 1);
    assert_int_equal(passes_for("alder-lake", "{r1,r2,r3}:u,cpu_core/r4/u,r5:u", TASK), 2);
}

/* A busy CPU that rotates much, and an idle one that does not. */
static struct dc_count uneven_rotation(const struct dc_fd_target *target)
{
    return target->cpu ? (struct dc_count){10, SECOND, SECOND}
                       : (struct dc_count){1000, SECOND, SECOND / 4};
}

static void each_descriptor_is_scaled_before_adding(void **state)
{
    (void)state;
    /* Scaling the sum would give 1,616. */
    struct setup setup = {"xeon", "cycles:u", ON_CPUS("0-1"), DC_MUX_KERNEL, uneven_rotation};
    assert_rows(report_of(setup), "cycles:u 4010");
    setup = (struct setup){"xeon", "imc/event=1/", ALL_CPUS, DC_MUX_KERNEL, uneven_rotation};
    assert_rows(report_of(setup), "imc/event=1/ 16040");

    const struct dc_count one_never_ran[] = {{1000, SECOND, SECOND}, {0, SECOND, 0}};
    assert_true(isnan(dc_estimate(one_never_ran, 2, DC_COMBINE_SCALED, 0).value));
}

static void an_unmultiplexed_run_that_lost_a_counter_says_so(void **state)
{
    (void)state;
    const char *report =
        report_of((struct setup){"xeon", "cycles:u", ALL_CPUS, DC_MUX_OFF, uneven_rotation});
    assert_rows(report, "cycles:u nan");
    assert_contains(report, "another program or the NMI watchdog held a counter");
}

static void hybrid_events_open_on_each_core_type(void **state)
{
    (void)state;
    assert_string_equal(targets_of("alder-lake", "instructions", TASK), "10@-1 4@-1");
    assert_string_equal(targets_of("big-little", "br_retired", TASK), "8@-1 9@-1");
    assert_string_equal(targets_of("alder-lake", "instructions", ON_CPUS("3-4")), "4@3 10@4");
    assert_string_equal(targets_of("big-little", "armv8_cortex_a76/br_retired/", ALL_CPUS),
                        "9@4 9@5");
    struct dc_planned_event elsewhere =
        planned_of("alder-lake", "cpu_atom/cycles/", ON_CPUS("0-3"));
    assert_int_equal(elsewhere.status, DC_STATUS_NOT_SUPPORTED);
    assert_contains(elsewhere.why.remedy, "a CPU of that core type");
}

/* A task that spent three quarters of its time on the first CPUs' core type. */
static struct dc_count mostly_on_one_type(const struct dc_fd_target *target)
{
    return dc_cpus_has(&target->encoding->pmu->cpus, 0)
               ? (struct dc_count){900, SECOND, SECOND / 4 * 3}
               : (struct dc_count){100, SECOND, SECOND / 4};
}

static struct dc_count and_rotated_by_half(const struct dc_fd_target *target)
{
    struct dc_count count = mostly_on_one_type(target);
    return (struct dc_count){count.raw / 2, count.enabled, count.running / 2};
}

static void time_on_another_core_type_is_not_multiplexing(void **state)
{
    (void)state;
    /* Scaling each would give 1,600. */
    struct setup setup = {"alder-lake", "instructions:u", TASK, DC_MUX_OFF, mostly_on_one_type};
    assert_string_equal(report_of(setup), "instructions:u 1000\n");
    setup.machine = "big-little";
    assert_string_equal(report_of(setup), "instructions:u 1000\n");
    setup.mux = DC_MUX_KERNEL;
    setup.count = and_rotated_by_half;
    assert_rows(report_of(setup), "instructions:u 1000");

    const char *report = report_of((struct setup){"alder-lake", "cpu_atom/instructions/u", TASK,
                                                  DC_MUX_OFF, mostly_on_one_type});
    assert_rows(report, "cpu_atom/instructions/u 100");
    assert_contains(report, "counts only while the workload is on its core type");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uncore_opens_once_for_each_socket_and_box),
        cmocka_unit_test(a_cpu_list_chooses_the_sockets_that_hold_it),
        cmocka_unit_test(a_pmu_of_each_core_keeps_to_the_chosen_cores),
        cmocka_unit_test(a_pmu_with_no_reader_is_not_opened),
        cmocka_unit_test(other_events_open_on_each_chosen_cpu),
        cmocka_unit_test(what_cannot_count_there_is_refused),
        cmocka_unit_test(sockets_add_up_in_the_unit_of_sysfs),
        cmocka_unit_test(a_pmu_that_refuses_filters_is_measured_once),
        cmocka_unit_test(each_pmu_fills_its_own_counters),
        cmocka_unit_test(each_descriptor_is_scaled_before_adding),
        cmocka_unit_test(an_unmultiplexed_run_that_lost_a_counter_says_so),
        cmocka_unit_test(hybrid_events_open_on_each_core_type),
        cmocka_unit_test(time_on_another_core_type_is_not_multiplexing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
