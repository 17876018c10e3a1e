/* What people see of `doctor`: a verdict, the machine, the known counts, and what would fix. */
#include "report/doctor_page.h"

#include <string.h>

#include "report/cells.h"
#include "study/doctor/checks.h"
#include "study/event_key.h"

static const struct dc_column test_columns[] = {
    {"event", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"quantity", "counts", DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"core", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"workload", NULL, DC_STYLE_PLAIN, 0},
    {"baseline", NULL, DC_STYLE_PLAIN, 0},
    {"trusted", NULL, DC_STYLE_PLAIN, 0},
    {"status", NULL, DC_STYLE_PLAIN, 0},
    {"verdict", NULL, DC_STYLE_PLAIN, 0},
    {"repeatable", NULL, DC_STYLE_PLAIN, 0},
    {"correct", NULL, DC_STYLE_PLAIN, 0},
    {"runs", NULL, DC_STYLE_PLAIN, 0},
    {"known", NULL, DC_STYLE_PLAIN, 0},
    {"min", NULL, DC_STYLE_PLAIN, 0},
    {"max", NULL, DC_STYLE_PLAIN, 0},
    {"overcount", NULL, DC_STYLE_SIGNED, 0},
    {"why", NULL, DC_STYLE_PLAIN, 0},
};

static const struct dc_column check_columns[] = {
    {"check", NULL, DC_STYLE_PLAIN, 0},
    {"core", NULL, DC_STYLE_PLAIN, 0},
    {"state", NULL, DC_STYLE_PLAIN, 0},
    {"finding", NULL, DC_STYLE_PLAIN, 0},
    {"command", NULL, DC_STYLE_PLAIN, DC_COLUMN_COMMAND},
    {"advice", NULL, DC_STYLE_PLAIN, 0},
};

static const struct dc_column core_columns[] = {
    {"pmu", NULL, DC_STYLE_PLAIN, 0},           {"cpus", NULL, DC_STYLE_PLAIN, 0},
    {"counters", NULL, DC_STYLE_PLAIN, 0},      {"dedicated", NULL, DC_STYLE_PLAIN, 0},
    {"rotation", NULL, DC_STYLE_SECONDS, 0},    {"design", NULL, DC_STYLE_PLAIN, 0},
    {"trusted_event", NULL, DC_STYLE_PLAIN, 0}, {"interrupt_event", NULL, DC_STYLE_PLAIN, 0},
};

static const struct dc_column extra_columns[] = {
    {"machine", NULL, DC_STYLE_PLAIN, 0},
    {"cores", NULL, DC_STYLE_PLAIN, 0},
    {"checks", NULL, DC_STYLE_PLAIN, 0},
};

static void add_test(struct dc_table *table, const struct dc_known_test *test)
{
    const struct dc_known_count_result *result = &test->result;
    const struct dc_cell none = {0};
    bool is_judged = result->health != DC_HEALTH_UNKNOWN;
    const struct dc_cell values[DC_LENGTH(test_columns)] = {
        dc_text_cell(test->event),
        dc_text_cell(test->quantity),
        dc_text_cell(test->core ? test->core->name : NULL),
        dc_text_cell(test->workload),
        dc_text_cell(test->baseline),
        dc_bool_cell(test->is_trusted),
        dc_text_cell(dc_status_names[test->status]),
        dc_text_cell(dc_health_names[result->health]),
        /* 0 in every run repeats, and shows nothing. */
        is_judged && !result->is_zero ? dc_bool_cell(result->repeatable) : none,
        is_judged ? dc_bool_cell(result->correct) : none,
        dc_number_cell(test->runs),
        dc_number_cell(test->known),
        dc_number_cell(result->min),
        dc_number_cell(result->max),
        dc_number_cell(result->overcount),
        dc_text_cell(dc_reason_text(table->pool, test->why)),
    };
    memcpy(dc_table_add_row(table), values, sizeof(values));
}

struct dc_table *doctor_table(struct dc_pool *pool, const struct dc_doctor_report *report)
{
    struct dc_table *table = dc_table_new(pool, test_columns, DC_LENGTH(test_columns));
    for (size_t i = 0; report && i < report->tests.len; i++)
        add_test(table, &report->tests.at[i]);
    return table;
}

static struct dc_table *check_table(struct dc_pool *pool, const dc_checks *checks)
{
    struct dc_table *table = dc_table_new(pool, check_columns, DC_LENGTH(check_columns));
    dc_each (check, checks) {
        const char *texts[DC_LENGTH(check_columns)] = {
            check->name,
            check->core,
            dc_check_state_names[check->state],
            check->summary,
            check->command,
            check->advice.text ? dc_reason_text(pool, check->advice) : check->advice.remedy};
        struct dc_cell *cells = dc_table_add_row(table);
        for (size_t i = 0; i < DC_LENGTH(texts); i++)
            cells[i] = dc_text_cell(texts[i]);
    }
    return table;
}

static struct dc_table *core_table(struct dc_pool *pool, const struct dc_doctor_report *report)
{
    struct dc_table *table = dc_table_new(pool, core_columns, DC_LENGTH(core_columns));
    dc_each (core, &report->cores) {
        const struct dc_pmu *pmu = core->pmu;
        const struct dc_core_design *design = core->design;
        bool has_trusted = design && design->trusted != DC_QUANTITIES;
        const struct dc_cell values[DC_LENGTH(core_columns)] = {
            dc_text_cell(pmu ? pmu->name : NULL),
            dc_text_cell(pmu && pmu->cpus.len ? dc_cpus_text(pool, &pmu->cpus) : NULL),
            dc_number_cell(core->counters < 0 ? NAN : (double)core->counters),
            dc_strings_cell(pool, &core->dedicated),
            positive_cell(pmu ? (double)pmu->mux_ns / 1e9 : 0),
            dc_text_cell(design ? design->name : NULL),
            dc_text_cell(has_trusted ? dc_core_test(report, core, design->trusted)->event : NULL),
            dc_text_cell(core->interrupt_event),
        };
        memcpy(dc_table_add_row(table), values, sizeof(values));
    }
    return table;
}

static const char *machine_line(struct dc_pool *pool, const dc_pairs *facts)
{
    const char *hypervisor = dc_pairs_find(facts, "hypervisor"),
               *cpus = dc_pairs_find(facts, "cpus");
    const char *where = dc_same(hypervisor, "none") ? "no sign of a hypervisor"
                        : dc_same(hypervisor, "unknown")
                            ? "a virtual machine"
                            : dc_format(pool, "a virtual machine (%s)", hypervisor);
    return dc_format(pool, "%s, %s CPU%s, %s, Linux %s, %s", dc_pairs_find(facts, "cpu"), cpus,
                     dc_same(cpus, "1") ? "" : "s", dc_pairs_find(facts, "arch"),
                     dc_pairs_find(facts, "kernel"), where);
}

/* Whether a check has said why the test did not count. */
static bool is_explained(const struct dc_doctor_report *report, const struct dc_known_test *test)
{
    return (test->is_hardware && !dc_has_counters(report)) ||
           dc_same(test->why.text, report->user.why.text) ||
           (dc_same(test->quantity, "system-calls") && !report->tracefs.path);
}

static void find_untried(struct dc_pool *pool, const struct dc_doctor_report *report,
                         struct dc_findings *findings)
{
    dc_strings unnamed = {0};
    dc_each (test, &report->tests) {
        if (!test->event && dc_has_counters(report))
            dc_add_once(pool, &unnamed, "%s", test->quantity);
        else if (test->event && test->why.text && !is_explained(report, test))
            dc_finding_add_row(pool, findings, DC_CODE_UNAVAILABLE, dc_name_key(pool, test->event),
                               test->why.text, test->why.remedy);
    }
    if (unnamed.len)
        dc_finding_add(pool, findings, DC_CODE_UNAVAILABLE,
                       dc_format(pool, "No event for %s is on record for this CPU.",
                                 dc_join_prose(pool, &unnamed, unnamed.len)),
                       dc_format(pool, "If 'detcount list' has one, check it with --try EVENT=%s.",
                                 unnamed.at[0]));
}

static void find_advice(struct dc_pool *pool, const struct dc_check *check,
                        struct dc_findings *findings)
{
    const struct dc_reason *advice = &check->advice;
    if (check->event && advice->text)
        dc_finding_add_row(pool, findings, check->code, dc_name_key(pool, check->event),
                           advice->text, advice->remedy);
    else if (advice->text || advice->remedy)
        dc_finding_add(pool, findings, check->code,
                       advice->text ? dc_format(pool, "%s: %s", check->name, advice->text)
                                    : dc_format(pool, "%s: %s.", check->name, check->summary),
                       advice->remedy);
}

static void find_miscount(struct dc_pool *pool, const struct dc_known_test *test,
                          struct dc_findings *findings)
{
    static const struct dc_reason meanings[] = {
        [DC_HEALTH_OFFSET] = {"offset. Such an event repeats, so it can show that two runs did the "
                              "same work, but its total is wrong.",
                              NULL},
        [DC_HEALTH_NOISY] = {"noisy. On x86 each interrupt or page fault may add one to a count.",
                             "'detcount explain' looks for the cause."},
        [DC_HEALTH_BROKEN] =
            {"broken. Such an event opens with no error, and counts something else or nothing.",
             NULL},
    };
    const struct dc_reason *meaning = &meanings[test->result.health];
    if (meaning->text)
        dc_finding_add_row(pool, findings, DC_CODE_KNOWN_COUNT, dc_name_key(pool, test->event),
                           meaning->text, meaning->remedy);
}

struct dc_page doctor_page(struct dc_pool *pool, const struct dc_doctor_report *report)
{
    struct dc_page page = {.format = "detcount-doctor", .rows = doctor_table(pool, report)};
    dc_pairs *facts = dc_new(pool, dc_pairs, 1);
    *facts = dc_machine_fingerprint(pool, report->machine);
    dc_append(pool, &page.heading, machine_line(pool, facts));
    dc_append(pool, &page.heading, dc_doctor_verdict(pool, report));

    dc_checks checks = dc_doctor_checks(pool, report);
    struct dc_table *checked = check_table(pool, &checks);
    bool *fixable = dc_new(pool, bool, checks.len);
    dc_each (check, &checks) {
        fixable[check - checks.at] = check->command;
        find_advice(pool, check, &page.findings);
    }
    bool *counted = dc_new(pool, bool, report->tests.len);
    dc_each (test, &report->tests) {
        counted[test - report->tests.at] = test->status == DC_STATUS_OK;
        find_miscount(pool, test, &page.findings);
    }
    add_section(&page, dc_table_view(checked, "check,+core,state,finding", NULL), "This machine");
    add_section(
        &page,
        dc_table_view(page.rows,
                      "event,quantity,verdict,~repeatable,~correct,runs,known,min,max,overcount",
                      counted),
        "Programs whose counts are known");
    add_section(&page, dc_table_view(checked, "check,command", fixable), "To fix what is missing");
    find_untried(pool, report, &page.findings);
    if (report->user.status == DC_STATUS_OK)
        dc_finding_add(pool, &page.findings, DC_CODE_HINT,
                       "Next: 'detcount run -- YOUR COMMAND' measures a program of your own, and "
                       "'detcount list' shows the events.",
                       NULL);

    page.extra = dc_table_new(pool, extra_columns, DC_LENGTH(extra_columns));
    dc_table_add_row(page.extra)[0] = (struct dc_cell){DC_CELL_PAIRS, .pairs = facts};
    set_table(page.extra, "cores", core_table(pool, report));
    set_table(page.extra, "checks", checked);
    return page;
}
