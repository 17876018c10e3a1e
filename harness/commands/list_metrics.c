#include "commands/list_metrics.h"

#include <fnmatch.h>
#include <string.h>

#include "formula/constants.h"
#include "formula/formula.h"
#include "io/metric_options.h"
#include "report/cells.h"
#include "study/doctor/availability.h"

static const struct dc_column columns[] = {
    {"metric", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"pmu", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"from", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {.name = "parses"},
    {.name = "measurable"},
    {"finding", "measurable", DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
    {.name = "why"},
    {.name = "system_wide"},
    {.name = "groups"},
    {.name = "parent"},
    {.name = "scale"},
    {.name = "unit"},
    {.name = "events"},
    {.name = "formula"},
    {.name = "description"},
    {"summary", "description", DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
};

static const struct dc_pair origins[] = {
    {DC_FROM_FILE, "Metrics of --metric-file"},
    {DC_FROM_BUILT_IN, "detcount's own metrics, of generic events"},
    {DC_FROM_PERF, "This processor's metrics, from perf"},
    {DC_FROM_TABLES, "This processor's metrics, from --event-tables"},
};

struct metric_listing {
    struct dc_pool *pool;
    struct dc_host *host;
    struct dc_formula_scope scope;
    struct dc_map tried; /* the availability of each event */
    struct dc_page page;
};

static const struct dc_availability *try_event(struct metric_listing *listing, const char *name)
{
    struct dc_host *host = listing->host;
    struct dc_map_entry *entry = dc_map_add(listing->pool, &listing->tried, name);
    if (!entry->value) {
        struct dc_availability *found = entry->value =
            dc_new(listing->pool, struct dc_availability, 1);
        *found =
            (dc_machine_is_borrowed(host->machine) ? dc_foresee_event : dc_try_event)(host, name);
    }
    return entry->value;
}

static void set_availability(struct metric_listing *listing, const struct dc_metric *metric)
{
    struct dc_pool *pool = listing->pool;
    struct dc_table *table = listing->page.rows;
    struct dc_formula formula;
    struct dc_error error;
    bool failed = dc_metric_compile(pool, metric, &listing->scope, &formula, &error),
         is_wide = false;
    const char *why = failed ? dc_reason_text(pool, dc_error_reason(pool, &error)) : NULL;
    dc_strings *events = dc_new(pool, dc_strings, 1);
    for (size_t i = 0; !failed && i < formula.operands.len; i++) {
        const char *name = formula.operands.at[i].text;
        const struct dc_availability *found = try_event(listing, name);
        dc_append(pool, events, name);
        is_wide |= found->system_wide;
        if (!why && found->status != DC_STATUS_OK)
            why = dc_format(pool, "%s: %s", name, found->why.text);
    }
    bool is_unknown = !why && dc_machine_is_borrowed(listing->host->machine);
    dc_table_set(table, "parses", dc_bool_cell(!failed || error.fault != DC_USAGE));
    dc_table_set(table, "measurable", is_unknown ? dc_text_cell(NULL) : dc_bool_cell(!why));
    set_text(table, "finding", why ? "no" : is_unknown ? "likely" : is_wide ? "with -a" : "yes");
    set_text(table, "why", why);
    dc_table_set(table, "system_wide", dc_bool_cell(is_wide));
    dc_table_set(table, "events", dc_strings_cell(pool, events));
}

static void add_row(struct metric_listing *listing, const struct dc_metric *metric)
{
    struct dc_table *table = listing->page.rows;
    const char *description = metric->description;
    const char *stop = description ? strstr(description, ". ") : NULL;
    dc_table_add_row(table);
    set_text(table, "metric", metric->name);
    set_text(table, "pmu", metric->pmu);
    set_text(table, "from", metric->from);
    dc_table_set(table, "groups", dc_strings_cell(listing->pool, &metric->groups));
    set_text(table, "parent", metric->parent);
    dc_table_set(table, "scale",
                 metric->scale ? dc_number_cell(metric->scale) : dc_text_cell(NULL));
    set_text(table, "unit", metric->unit);
    set_text(table, "formula", metric->formula);
    set_text(table, "description", description);
    set_text(table, "summary",
             stop ? dc_strndup(listing->pool, description, (size_t)(stop - description))
                  : description);
    set_availability(listing, metric);
}

/* A part of its name, or one of its groups. Either may be a glob. */
static bool matches(const struct dc_metric *metric, const char *pattern)
{
    dc_each (group, &metric->groups)
        if (fnmatch(pattern, *group, FNM_CASEFOLD) == 0)
            return true;
    return strcasestr(metric->name, pattern) || fnmatch(pattern, metric->name, FNM_CASEFOLD) == 0;
}

static int choose(struct dc_pool *pool, const struct dc_metrics *all, const dc_strings *patterns,
                  struct dc_metrics *chosen, struct dc_error *error)
{
    dc_each (pattern, patterns) {
        bool found = false;
        dc_each (metric, all)
            if (matches(*metric, *pattern))
                found = dc_metrics_add(pool, chosen, *metric);
        if (!found) {
            dc_fail(error, DC_USAGE, "no metric or metric group matches '%.200s'", *pattern);
            return dc_remedy(error, "'detcount list --metrics' shows them all.");
        }
    }
    return 0;
}

static void add_sections(struct metric_listing *listing, const struct dc_metrics *chosen)
{
    struct dc_pool *pool = listing->pool;
    dc_strings groups = {0};
    for (size_t origin = 0; origin < DC_LENGTH(origins); origin++) {
        bool *keep = dc_new(pool, bool, chosen->len), any = false;
        for (size_t i = 0; i < chosen->len; i++)
            any |= keep[i] = dc_same(chosen->at[i]->from, origins[origin].name);
        if (any)
            add_section(
                &listing->page,
                dc_table_view(listing->page.rows, "metric,+pmu,finding,+unit,+summary", keep),
                origins[origin].value);
    }
    dc_each (metric, chosen)
        dc_each (group, &(*metric)->groups)
            dc_add_once(pool, &groups, "%s", *group);
    dc_finding_add(pool, &listing->page.findings, DC_CODE_DISPLAY,
                   groups.len ? dc_format(pool, "-M also takes their groups: %s.",
                                          dc_join(pool, &groups, ", "))
                              : "They are in no group.",
                   "--columns metric,why,events,formula shows more of each.");
}

int list_metrics(struct invocation *invocation, struct dc_host *host, struct output *output,
                 struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    struct dc_metrics all = {0}, chosen = {0};
    struct dc_live_constants live = {pool, host->machine, host->catalog,
                                     dc_machine_constants(pool, host->machine, false)};
    struct metric_listing listing = {
        pool,
        host,
        {&all, dc_live_constant, &live},
        .page = {.format = "detcount-metrics",
                 .rows = dc_table_new(pool, columns, DC_LENGTH(columns))},
    };
    dc_strings patterns =
        invocation->operands.len ? invocation->operands : dc_split(pool, "*", ' ');
    struct dc_metric_request request;
    struct dc_reason missing;
    if (output_check(output, listing.page.rows, error) ||
        metric_request_read(pool, &invocation->settings, &request, error) ||
        dc_metrics_list(pool, &request, host->machine, &all, &missing, error) ||
        choose(pool, &all, &patterns, &chosen, error))
        return -1;
    dc_each (metric, &chosen)
        add_row(&listing, *metric);
    add_sections(&listing, &chosen);
    if (missing.text)
        dc_finding_add(pool, &listing.page.findings, DC_CODE_UNAVAILABLE, missing.text,
                       missing.remedy);
    return output_print(output, &listing.page, error);
}
