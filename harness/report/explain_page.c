#include "report/explain_page.h"

#include <math.h>
#include <string.h>

#include "report/cells.h"
#include "report/explain_text.h"
#include "report/function_tables.h"

#define PLAIN DC_STYLE_PLAIN, 0
#define KEY DC_STYLE_PLAIN, DC_COLUMN_KEY
#define PEOPLE DC_STYLE_PLAIN, DC_COLUMN_PEOPLE
#define FIGURES                                                                                    \
    {"runs", NULL, PLAIN}, {"odd_runs", "odd runs", PLAIN}, {"median", NULL, PLAIN},               \
        {"min", NULL, PLAIN}, {"max", NULL, PLAIN}, {"range", NULL, PLAIN},                        \
    {                                                                                              \
        "stddev", NULL, PLAIN                                                                      \
    }

enum { COVARIATES_SHOWN = 6 };

static const struct dc_column columns[] = {
    {"workload", NULL, KEY},
    {"event", NULL, KEY},
    {"copy", NULL, KEY},
    {"privilege", NULL, KEY},
    {"source", NULL, PLAIN},
    {"status", NULL, PLAIN},
    {"explained", NULL, PLAIN},
    {"finding", NULL, PLAIN},
    {"controls", NULL, PLAIN},
    {"best_controls", NULL, PLAIN},
    {"doubtful_controls", NULL, PLAIN},
    FIGURES,
    {"fresh_runs", NULL, PLAIN},
    {"outlier_bound", NULL, DC_STYLE_SHARE, 0},
    {"chance", NULL, DC_STYLE_SHARE, 0},
    {"cause", NULL, PLAIN},
    {"witness", "covariate", PLAIN},
    {"drift", NULL, DC_STYLE_SIGNED, 0},
    {"command", NULL, PLAIN},
    {"steps", NULL, PLAIN},
    {"witnesses", NULL, PLAIN},
    {"functions", NULL, PLAIN},
    {"result", "finding", PEOPLE},
    {"under", "controls", PEOPLE},
};

static const struct dc_column step_columns[] = {
    {"controls", NULL, PLAIN}, {"under", "controls", PEOPLE}, {"verdict", NULL, PLAIN}, FIGURES,
    {"failure", NULL, PLAIN},
};

static const struct dc_column covariate_columns[] = {
    {"event", "covariate", PLAIN}, {"privilege", NULL, PLAIN},          {"follows", NULL, PLAIN},
    {"correlation", NULL, PLAIN},  {"slope", "counts for each", PLAIN}, FIGURES,
};

struct explain_layout {
    struct dc_pool *pool;
    const struct dc_explainer *explainer;
    const setting_list *settings;
    struct dc_page page;
    struct dc_table *commands;
};

struct dc_table *explain_table(struct dc_pool *pool)
{
    return dc_table_new(pool, columns, DC_LENGTH(columns));
}

static void set_controls(const struct explain_layout *layout, struct dc_table *table,
                         const char *column, dc_control_set controls)
{
    dc_strings names = dc_explainer_words(layout->explainer, controls, true);
    dc_table_set(table, column, dc_strings_cell(layout->pool, &names));
}

static struct dc_row set_figures(struct dc_table *table, const struct dc_history *history)
{
    struct dc_row row = dc_history_describe(history);
    set_number(table, "runs", row.runs);
    set_number(table, "odd_runs", row.runs ? history->odd : NAN);
    set_number(table, "median", row.median);
    set_number(table, "min", row.min);
    set_number(table, "max", row.max);
    set_number(table, "range", row.max - row.min);
    set_number(table, "stddev", row.stddev);
    return row;
}

/* People see no control, each alone and the outcome; the other sets would bury those. */
static struct dc_table *add_steps(struct explain_layout *layout,
                                  const struct dc_explain_subject *subject, bool shown)
{
    struct dc_pool *pool = layout->pool;
    struct dc_table *table = dc_table_new(pool, step_columns, DC_LENGTH(step_columns));
    dc_control_set chosen = dc_subject_answer(subject).controls;
    bool keep[DC_CONTROL_SETS];
    size_t hidden = 0;
    dc_each (condition, &subject->search->conditions) {
        if (!condition->attempts)
            continue;
        keep[table->rows.len] = __builtin_popcount(condition->controls) <= 1 ||
                                condition->controls == chosen || condition->failure;
        hidden += !keep[table->rows.len];
        dc_table_add_row(table);
        set_controls(layout, table, "controls", condition->controls);
        set_text(table, "under", controls_text(layout->explainer, condition->controls));
        struct dc_row row = set_figures(table, &condition->events[subject->index]);
        set_text(table, "verdict",
                 condition->failure ? "failed" : dc_verdict_names[row.runs ? row.verdict : 0]);
        set_text(table, "failure", condition->failure);
    }
    struct dc_table *view = dc_table_view(table, "under,verdict,runs,odd_runs,median,range", keep);
    view->title = dc_format(
        pool, "%s: steps%s", dc_planned_label(pool, subject->planned),
        hidden ? dc_format(pool, " (and %zu more set%s, in JSON)", hidden, dc_plural(hidden)) : "");
    if (shown)
        dc_append(pool, &layout->page.sections, view);
    return table;
}

static struct dc_table *add_covariates(struct explain_layout *layout,
                                       const struct dc_explain_subject *subject)
{
    struct dc_pool *pool = layout->pool;
    struct dc_table *table = dc_table_new(pool, covariate_columns, DC_LENGTH(covariate_columns));
    const dc_covariates *moving = &subject->diagnosis.moving;
    bool *keep = dc_new(pool, bool, moving->len), is_paired = subject->evidence.is_paired;
    dc_each (covariate, moving) {
        keep[table->rows.len] = table->rows.len < COVARIATES_SHOWN;
        dc_table_add_row(table);
        set_text(table, "event", covariate->name);
        set_text(table, "privilege", dc_privilege_names[covariate->privilege]);
        if (is_paired)
            dc_table_set(table, "follows", dc_bool_cell(covariate->follows));
        set_number(table, "correlation", roundl(covariate->correlation * 1000) / 1000);
        set_number(table, "slope", covariate->follows ? covariate->slope : NAN);
        set_figures(table, &covariate->history);
    }
    struct dc_table *view =
        dc_table_view(table, "event,+follows,+correlation,+slope,odd_runs,median,range", keep);
    if (moving->len) {
        view->title = dc_format(pool, "%s: %zu of %zu covariates moved, in %zu %s",
                                dc_planned_label(pool, subject->planned), moving->len,
                                subject->evidence.covariates.len, moving->at->history.values.len,
                                is_paired ? "runs beside it" : "native runs without it");
        dc_append(pool, &layout->page.sections, view);
    }
    return table;
}

static void add_functions(struct explain_layout *layout, const struct dc_explain_subject *subject)
{
    struct dc_pool *pool = layout->pool;
    const struct dc_function_profile *profile = dc_subject_functions(layout->explainer, subject);
    dc_table_set(layout->page.rows, "functions", varying_functions_cell(pool, profile));
    struct dc_table *table = varying_functions(pool, profile);
    if (table)
        add_section(&layout->page, table,
                    dc_format(pool, "%s: functions that vary, in %zu runs with no control",
                              dc_planned_label(pool, subject->planned), profile->runs));
}

/* A name that a name= term gave means nothing without the other terms. */
static const char *spelling_of(const struct explain_layout *layout, const struct dc_event *event)
{
    dc_each (set, &layout->explainer->experiment.configs.at->sets) {
        dc_strings items = dc_events_split(layout->pool, set->value);
        dc_each (item, &items) {
            char *text = dc_strdup(layout->pool, *item + (**item == '{'));
            text[strcspn(text, "}")] = '\0';
            dc_events events = {0};
            struct dc_error ignored;
            if (!strstr(text, "name=") ||
                dc_events_parse(layout->explainer->session.host.catalog, text, &events, &ignored))
                continue;
            dc_each (named, &events)
                if (dc_same(named->name, event->name))
                    return text;
        }
    }
    return event->name;
}

static const char *run_command_for(const struct explain_layout *layout,
                                   const struct dc_explain_subject *subject,
                                   dc_control_set controls)
{
    static const char *const repeated[] = {"warmup",      "prepare", "input",      "timeout",
                                           "env",         "name",    "step-limit", "ignore-failure",
                                           "show-output", NULL};
    struct dc_pool *pool = layout->pool;
    const char *privilege = dc_privilege_names[subject->planned->privilege];
    const char *const start[] = {"detcount",    "run",
                                 "-e",          spelling_of(layout, subject->planned->event),
                                 "--privilege", privilege,
                                 "--mux",       "off",
                                 "--stabilize", controls_text(layout->explainer, controls)};
    dc_strings words = {0};
    for (size_t i = 0; i < DC_LENGTH(start) - (controls ? 0 : 2); i++)
        dc_append(pool, &words, start[i]);
    dc_each (setting, layout->settings) {
        if (dc_term_find(repeated, setting->option->name) < 0)
            continue;
        dc_append(pool, &words, dc_format(pool, "--%s", setting->option->name));
        if (setting->option->type != OPTION_FLAG)
            dc_append(pool, &words, setting->value);
    }
    dc_append(pool, &words, "--");
    for (const char *const *word = layout->explainer->experiment.configs.at->workload.argv; *word;
         word++)
        dc_append(pool, &words, *word);
    dc_append(pool, &words, NULL);
    return dc_quote_command(pool, words.at);
}

/* A survey's events that give no trouble would bury the rest. */
static bool is_folded(const struct dc_explain_subject *subject)
{
    return subject->planned->event->from_glob &&
           dc_subject_answer(subject).conclusion == DC_FOUND_ZERO;
}

static void set_diagnosis(struct explain_layout *layout, const struct dc_explain_subject *subject)
{
    struct dc_table *table = layout->page.rows;
    const struct dc_diagnosis *diagnosis = &subject->diagnosis;
    set_text(table, "cause", dc_cause_names[diagnosis->cause]);
    set_text(table, "witness",
             diagnosis->likely_cause     ? diagnosis->likely_cause->name
             : diagnosis->subtracted.len ? diagnosis->subtracted.at[0]
                                         : NULL);
    set_number(table, "drift", diagnosis->drift);
    set_table(table, "witnesses", add_covariates(layout, subject));
}

static void set_outcome(struct explain_layout *layout, const struct dc_explain_subject *subject)
{
    struct dc_table *table = layout->page.rows;
    struct dc_answer answer = dc_subject_answer(subject);
    bool varied = answer.conclusion >= DC_FOUND_EXPLAINED;
    bool is_steadier = answer.conclusion == DC_FOUND_UNEXPLAINED ? answer.helps : varied;
    dc_control_set best = is_steadier ? answer.controls : 0;
    set_controls(layout, table, "best_controls", best);
    set_controls(layout, table, "doubtful_controls", answer.doubtful);
    set_text(table, "under", controls_text(layout->explainer, best));
    set_figures(table, dc_subject_history(subject, best));
    set_number(table, "fresh_runs", answer.fresh ? answer.fresh : NAN);
    set_number(table, "outlier_bound", outlier_bound(subject));
    set_number(table, "chance", answer.chance);
    add_functions(layout, subject);
    set_table(table, "steps", add_steps(layout, subject, varied));
    if (answer.conclusion == DC_FOUND_UNEXPLAINED)
        set_diagnosis(layout, subject);
    if (!is_steadier && answer.conclusion != DC_FOUND_DETERMINISTIC)
        return;
    const char *command = run_command_for(layout, subject, best);
    set_text(table, "command", command);
    if (is_steadier)
        *dc_table_add_row(layout->commands) = dc_text_cell(command);
}

static void add_row(struct explain_layout *layout, const struct dc_explain_subject *subject)
{
    struct dc_table *table = layout->page.rows;
    const struct dc_planned_event *planned = subject->planned;
    struct dc_answer answer = dc_subject_answer(subject);
    bool counted = answer.conclusion != DC_FOUND_UNCOUNTED;
    bool explained =
        answer.conclusion == DC_FOUND_EXPLAINED || answer.conclusion == DC_FOUND_DETERMINISTIC;
    const char *status =
        dc_status_names[planned->status || counted ? planned->status : DC_STATUS_NOT_COUNTED];
    dc_table_add_row(table);
    set_text(table, "workload", layout->explainer->experiment.configs.at->name);
    set_text(table, "event", planned->event->name);
    set_number(table, "copy", planned->copy);
    set_text(table, "privilege", dc_privilege_names[planned->privilege]);
    set_text(table, "source", dc_planned_source(planned));
    set_text(table, "status", status);
    dc_table_set(table, "explained", dc_bool_cell(explained));
    set_text(table, "finding", counted ? dc_conclusion_names[answer.conclusion] : NULL);
    set_text(table, "result", counted ? dc_conclusion_names[answer.conclusion] : status);
    set_controls(layout, table, "controls", explained ? answer.controls : 0);
    if (counted)
        set_outcome(layout, subject);
}

static void find_failed_controls(struct explain_layout *layout,
                                 const struct dc_explain_subject *subject)
{
    struct dc_pool *pool = layout->pool;
    dc_each (condition, &subject->search->conditions) {
        if (!condition->failure)
            continue;
        const char *text =
            dc_format(pool, "Under %s, %s. No set that includes this was tried further.",
                      controls_text(layout->explainer, condition->controls), condition->failure);
        const char *remedy = condition->controls & 1U << DC_FIXED_ENV
                                 ? "--env NAME keeps a variable that it needs."
                                 : NULL;
        dc_finding_cover(
            pool,
            dc_finding_add(pool, &layout->page.findings, DC_CODE_CONTROL_FAILED, text, remedy),
            dc_planned_key(pool, subject->planned));
    }
}

struct dc_page explain_page(const struct dc_explainer *explainer,
                            const dc_explain_subjects *subjects, const setting_list *settings)
{
    static const struct dc_column to_use = {"command", "To measure with these controls",
                                            DC_STYLE_PLAIN, DC_COLUMN_COMMAND};
    struct dc_pool *pool = explainer->pool;
    struct explain_layout layout = {pool,
                                    explainer,
                                    settings,
                                    {.format = "detcount-explain", .rows = explain_table(pool)},
                                    dc_table_new(pool, &to_use, 1)};
    struct dc_page *page = &layout.page;
    bool *keep = dc_new(pool, bool, subjects->len);
    dc_append(pool, &page->sections, NULL); /* the conclusions come first */
    dc_each (subject, subjects) {
        keep[subject - subjects->at] = !is_folded(subject);
        add_row(&layout, subject);
        add_conclusion(explainer, subject, &page->findings);
    }
    page->sections.at[0] = dc_table_view(
        page->rows, "event,privilege,result,+under,+runs,+median,+range,+cause,+witness", keep);
    if (layout.commands->rows.len)
        dc_append(pool, &page->sections, layout.commands);

    dc_add_once(pool, &page->heading, "Workload: %s", explainer->experiment.configs.at->name);
    dc_strings allowed = dc_explainer_words(explainer, explainer->allowed, false);
    dc_add_once(pool, &page->heading, "Controls to try: %s",
                allowed.len ? dc_join(pool, &allowed, ", ") : "none");
    dc_each (subject, subjects)
        if (subject->search)
            find_failed_controls(&layout, subject);
    dc_findings_merge(pool, &page->findings, &explainer->findings);
    return *page;
}
