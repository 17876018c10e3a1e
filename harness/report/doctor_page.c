/* What people see of `doctor`: a verdict, the machine, the known counts, and what would fix. */
#include "report/doctor_page.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "study/doctor/checks.h"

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
    {"check", NULL, DC_STYLE_PLAIN, 0},   {"core", NULL, DC_STYLE_PLAIN, 0},
    {"state", NULL, DC_STYLE_PLAIN, 0},   {"finding", NULL, DC_STYLE_PLAIN, 0},
    {"command", NULL, DC_STYLE_PLAIN, 0}, {"advice", NULL, DC_STYLE_PLAIN, 0},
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
        dc_text_cell(test->event ? test->why : "no event is on record for this on this CPU."),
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
            check->name,    check->core,    dc_check_state_names[check->state],
            check->summary, check->command, check->advice};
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
            dc_number_cell(pmu && pmu->mux_ns ? (double)pmu->mux_ns / 1e9 : NAN),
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

static void add_view(struct dc_page *page, const struct dc_table *table, const char *title,
                     const char *columns, const bool *keep)
{
    struct dc_table *view = dc_table_view(table, columns, keep);
    view->title = title;
    dc_append(table->pool, &page->sections, view);
}

/* Whether a check has said why the test did not count. */
static bool is_explained(const struct dc_doctor_report *report, const struct dc_known_test *test)
{
    return (test->is_hardware && !dc_has_counters(report)) ||
           dc_same(test->why, report->user.why) ||
           (dc_same(test->quantity, "system-calls") && !report->tracefs.path);
}

static void note_untried(struct dc_pool *pool, const struct dc_doctor_report *report,
                         dc_strings *notes)
{
    dc_strings unnamed = {0};
    dc_each (test, &report->tests) {
        if (!test->event && dc_has_counters(report))
            dc_add_once(pool, &unnamed, "%s", test->quantity);
        else if (test->why && !is_explained(report, test))
            dc_add_once(pool, notes, "%s was not counted: %s", test->event, test->why);
    }
    if (unnamed.len)
        dc_add_once(pool, notes,
                    "No event for %s is on record for this CPU. If 'detcount list' has one, check "
                    "it with --try EVENT=%s.",
                    dc_join_prose(pool, &unnamed, unnamed.len), unnamed.at[0]);
}

static const char *with_counts(struct dc_pool *pool, const struct dc_known_test *test)
{
    const struct dc_known_count_result *result = &test->result;
    const char *min = dc_count_text(pool, result->min), *max = dc_count_text(pool, result->max);
    return result->repeatable ? dc_format(pool, "%s counted %s", test->event, min)
                              : dc_format(pool, "%s counted %s to %s", test->event, min, max);
}

/* Once for all the checks that share it. */
static void note_advice(struct dc_pool *pool, const dc_checks *checks, const char *advice,
                        dc_strings *notes)
{
    dc_strings names = {0};
    dc_each (check, checks)
        if (dc_same(check->advice, advice))
            dc_add_once(pool, &names, "%s", check->name);
    dc_add_once(pool, notes, "%s: %s", dc_join_prose(pool, &names, names.len), advice);
}

static void note_verdicts(struct dc_pool *pool, const struct dc_doctor_report *report,
                          dc_strings *notes)
{
    static const char *const meanings[] = {
        [DC_HEALTH_OFFSET] = "Such an event repeats, so it can show that two runs did the same "
                             "work, but its total is wrong.",
        [DC_HEALTH_NOISY] = "On x86 each interrupt or page fault may add one to a count. 'detcount "
                            "explain' looks for the cause.",
        [DC_HEALTH_BROKEN] =
            "Such an event opens with no error, and counts something else or nothing.",
    };
    for (enum dc_health health = DC_HEALTH_OFFSET; health <= DC_HEALTH_BROKEN; health++) {
        dc_strings events = {0};
        dc_each (test, &report->tests)
            if (test->result.health == health)
                dc_add_once(pool, &events, "%s", with_counts(pool, test));
        if (events.len)
            dc_add_once(pool, notes, "%s: %s. %s", dc_health_names[health],
                        dc_join(pool, &events, "; "), meanings[health]);
    }
}

static void note_next_step(struct dc_pool *pool, const struct dc_doctor_report *report,
                           dc_strings *notes)
{
    if (report->user.status == DC_STATUS_OK)
        dc_add_once(pool, notes,
                    "Next: 'detcount run -- YOUR COMMAND' measures a program of your own, and "
                    "'detcount list' shows the events.");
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
        if (check->advice)
            note_advice(pool, &checks, check->advice, &page.notes);
    }
    bool *counted = dc_new(pool, bool, report->tests.len);
    dc_each (test, &report->tests)
        counted[test - report->tests.at] = test->status == DC_STATUS_OK;
    add_view(&page, checked, "This machine", "check,+core,state,finding", NULL);
    add_view(&page, page.rows, "Programs whose counts are known",
             "event,quantity,verdict,repeatable,correct,runs,known,overcount", counted);
    add_view(&page, checked, "To mend what is lacking", "check,command", fixable);
    note_verdicts(pool, report, &page.notes);
    note_untried(pool, report, &page.notes);
    note_next_step(pool, report, &page.notes);

    page.extra = dc_table_new(pool, extra_columns, DC_LENGTH(extra_columns));
    struct dc_cell *extra = dc_table_add_row(page.extra);
    extra[0] = (struct dc_cell){DC_CELL_PAIRS, .pairs = facts};
    extra[1] = (struct dc_cell){DC_CELL_TABLE, .table = core_table(pool, report)};
    extra[2] = (struct dc_cell){DC_CELL_TABLE, .table = checked};
    return page;
}
