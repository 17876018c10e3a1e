/* Which events to try on which workloads. */
#include "study/doctor/doctor.h"
#include "workloads/known.h"

static const long double loop_counts[DC_QUANTITIES] = {
    KNOWN_LOOP_INSTRUCTIONS, KNOWN_LOOP_BRANCHES, KNOWN_LOOP_CONDITIONAL_BRANCHES,
    KNOWN_LOOP_LOADS,        KNOWN_LOOP_STORES,
};
static const long double tiny_counts[DC_QUANTITIES] = {
    KNOWN_TINY_INSTRUCTIONS, KNOWN_TINY_BRANCHES, KNOWN_TINY_CONDITIONAL_BRANCHES,
    KNOWN_TINY_LOADS,        KNOWN_TINY_STORES,
};

/* The architecture gives these their numbers, and lets a core leave them out and read 0. */
static const unsigned arm_codes[DC_QUANTITIES] = {[DC_LOADS] = 0x06, [DC_STORES] = 0x07};

const char *dc_core_event(struct dc_pool *pool, const struct dc_core_report *core, const char *name)
{
    return core->prefix && name ? dc_format(pool, "%s/%s/", core->prefix, name) : name;
}

static const char *event_for(struct dc_pool *pool, const struct dc_core_design *design,
                             enum dc_vendor vendor, enum dc_quantity quantity)
{
    unsigned long long code = design ? design->codes[quantity] : 0;
    if (!code && vendor == DC_VENDOR_ARM)
        code = arm_codes[quantity];
    if (code)
        return dc_format(pool, "r%llx", code);
    return quantity <= DC_BRANCHES ? dc_quantity_names[quantity] : NULL;
}

static struct dc_known_test on_tiny(const char *event, enum dc_quantity quantity)
{
    return (struct dc_known_test){event, dc_quantity_names[quantity], "known-tiny",
                                  .known = tiny_counts[quantity]};
}

static struct dc_known_test on_loop(const char *event, enum dc_quantity quantity)
{
    return (struct dc_known_test){event, dc_quantity_names[quantity], "known-loop",
                                  .known = loop_counts[quantity]};
}

static void add_core(struct dc_pool *pool, struct dc_doctor_report *report,
                     const struct dc_pmu *pmu)
{
    struct dc_processor processor = dc_processor_of(pool, report->machine, pmu);
    struct dc_core_report core = {
        .pmu = pmu,
        .design = dc_core_design(&processor, pmu),
        .prefix = pmu && report->machine->core_pmus > 1 ? pmu->name : NULL,
        .counters = -1,
    };
    if (core.design && core.design->interrupts)
        core.interrupt_event =
            dc_core_event(pool, &core, dc_format(pool, "r%x", core.design->interrupts));
    for (enum dc_quantity quantity = 0; quantity < DC_QUANTITIES; quantity++) {
        const char *name = event_for(pool, core.design, processor.vendor, quantity);
        struct dc_known_test test = on_loop(dc_core_event(pool, &core, name), quantity);
        test.core = core.prefix ? pmu : NULL;
        test.is_hardware = true;
        test.is_trusted = core.design && core.design->trusted == quantity;
        dc_append(pool, &report->tests, test);
    }
    dc_append(pool, &report->cores, core);
}

static void add_software(struct dc_pool *pool, dc_known_tests *tests)
{
    const char *breakpoint = dc_format(pool, "mem:%#x/8:w", STORE_LOOP_ADDRESS);
    const struct dc_known_test software[] = {
        {"page-faults", "page-faults", "touch-pages 100", "touch-pages 0", .known = 100},
        {"syscalls:sys_enter_getppid", "system-calls", "steady-load 1", "steady-load 0",
         .known = 100},
        {breakpoint, dc_quantity_names[DC_STORES], "store-loop 10", NULL, .known = 10},
    };
    for (size_t i = 0; i < DC_LENGTH(software); i++)
        dc_append(pool, tests, software[i]);
}

/* The first of its events whose count is known. */
static void add_provided(struct dc_pool *pool, dc_known_tests *tests,
                         const struct dc_provider *provider)
{
    for (const struct dc_pair *event = provider->events; event->name; event++) {
        int quantity = dc_term_find(dc_quantity_names, event->name);
        if (quantity >= 0) {
            dc_append(pool, tests,
                      on_tiny(dc_format(pool, "%s::%s", provider->name, event->name),
                              (enum dc_quantity)quantity));
            return;
        }
    }
}

static bool is_slow(struct dc_pool *pool, const char *event)
{
    const struct dc_backend *backend = dc_backend_named(dc_split(pool, event, ':').at[0]);
    return backend && backend->provider.abilities & DC_IS_SLOW;
}

struct dc_doctor_report dc_doctor_prepare(struct dc_pool *pool, const struct dc_machine *machine,
                                          const dc_pairs *events)
{
    struct dc_doctor_report report = {.machine = machine};
    dc_each (pmu, &machine->pmus)
        if (pmu->kind == DC_PMU_CORE)
            add_core(pool, &report, pmu);
    if (!report.cores.len)
        add_core(pool, &report, NULL);
    dc_each (event, events) {
        enum dc_quantity quantity = DC_MAX(dc_term_find(dc_quantity_names, event->value), 0);
        struct dc_known_test test =
            (is_slow(pool, event->name) ? on_tiny : on_loop)(event->name, quantity);
        dc_each (core, &report.cores)
            if (core->prefix && dc_starts_with(event->name, dc_format(pool, "%s/", core->prefix)))
                test.core = core->pmu;
        dc_append(pool, &report.tests, test);
    }
    add_software(pool, &report.tests);
    dc_providers providers = dc_backend_providers(pool);
    dc_each (provider, &providers)
        add_provided(pool, &report.tests, *provider);
    return report;
}

const struct dc_known_test *dc_core_test(const struct dc_doctor_report *report,
                                         const struct dc_core_report *core,
                                         enum dc_quantity quantity)
{
    return &report->tests.at[(size_t)(core - report->cores.at) * DC_QUANTITIES + quantity];
}

bool dc_test_works(const struct dc_known_test *test)
{
    enum dc_health health = test->result.health;
    return health != DC_HEALTH_UNKNOWN && health != DC_HEALTH_BROKEN;
}

bool dc_has_counters(const struct dc_doctor_report *report)
{
    dc_each (core, &report->cores)
        if (core->counters > 0)
            return true;
    return false;
}
