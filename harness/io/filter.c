#include "io/filter.h"

#include "io/message.h"

const struct option_group filter_options = {
    "Which rows",
    (const struct option_spec[]){
        {"events", 'e', OPTION_REPEATED, "LIST", "Only these events; each may be a glob, with :u"},
        {"mux", 0, OPTION_LIST, "LIST", "Only these modes; on means all but off"},
        {"privilege", 0, OPTION_LIST, "LIST", "Only these of user, kernel and all"},
        {0},
    },
};

bool filter_has(const struct setting *setting)
{
    for (const struct option_spec *option = filter_options.options; option->name; option++)
        if (option == setting->option)
            return true;
    return false;
}

static int check_terms(const dc_strings *terms, const char *const *names, const char *option,
                       struct dc_error *error)
{
    dc_each (term, terms)
        if (dc_term_parse(names, option, *term, error) < 0)
            return -1;
    return 0;
}

int filter_read(struct dc_pool *pool, const setting_list *settings, struct row_filter *filter,
                struct dc_error *error)
{
    *filter = (struct row_filter){.modes = option_values(pool, settings, "mux"),
                                  .privileges = option_values(pool, settings, "privilege")};
    dc_strings lists = option_values(pool, settings, "events");
    dc_each (list, &lists) {
        dc_strings patterns = dc_events_split(pool, *list);
        if (!patterns.len) /* or it would mean every event */
            dc_append(pool, &patterns, *list);
        dc_each (pattern, &patterns)
            dc_append(pool, &filter->events, *pattern);
    }
    if (check_terms(&filter->modes, dc_mux_names, "mux", error))
        return -1;
    return check_terms(&filter->privileges, dc_privilege_names, "privilege", error);
}

typedef bool key_test(const struct dc_key *key, const char *term);

static bool has_mode(const struct dc_key *key, const char *mode)
{
    return dc_same(mode, dc_mux_names[key->mux]) ||
           (key->mux != DC_MUX_OFF && dc_same(mode, "on")) ||
           (dc_is_packed(key->mux) && dc_same(mode, "packed"));
}

static bool has_privilege(const struct dc_key *key, const char *privilege)
{
    return dc_same(privilege, dc_privilege_names[key->privilege]);
}

static bool passes(const struct dc_key *key, key_test *test, const dc_strings *terms)
{
    dc_each (term, terms)
        if (test(key, *term))
            return true;
    return !terms->len;
}

static bool any_row(const summary_list *summaries, key_test *test, const char *term)
{
    dc_each (summary, summaries)
        dc_each (row, &(*summary)->rows)
            if (test(&row->series->key, term))
                return true;
    return false;
}

static int refuse_pattern(const summary_list *summaries, const char *pattern,
                          struct dc_error *error)
{
    struct dc_nearest nearest = {.word = pattern};
    dc_each (summary, summaries)
        dc_each (row, &(*summary)->rows)
            dc_nearest_offer(&nearest, row->series->key.event);
    dc_fail(error, DC_USAGE, "--events: no event matches '%s'", pattern);
    if (nearest.best)
        return dc_remedy(error, "Did you mean '%s'?", nearest.best);
    return dc_remedy(error, "'detcount report' shows the events that a file holds.");
}

/* The keys of the summary's rows, and of those that their figures were worked out from. */
static struct dc_map needed_rows(struct dc_pool *pool, const struct dc_summary *summary)
{
    struct dc_map needed = {.type = &dc_key_map};
    dc_each (row, &summary->rows) {
        dc_map_add(pool, &needed, &row->series->key);
        if (row->error.truth_series)
            dc_map_add(pool, &needed, &row->error.truth_series->key);
    }
    /* Backwards, since a formula comes after its operands, which may be formulas too. */
    for (size_t i = summary->dataset->series.len; i-- > 0;) {
        const struct dc_series *series = summary->dataset->series.at[i];
        dc_each (derived, &series->derived)
            if (dc_map_find(&needed, &(*derived)->key))
                dc_map_add(pool, &needed, &series->key);
    }
    return needed;
}

static void keep_findings(struct dc_summary *summary)
{
    struct dc_pool *pool = summary->dataset->pool;
    struct dc_map needed = needed_rows(pool, summary);
    struct dc_findings kept = {0};
    dc_each (finding, &summary->findings) {
        struct dc_finding narrowed = dc_finding_without_rows(*finding);
        dc_each (key, &(*finding)->rows)
            if (dc_map_find(&needed, *key) || !dc_dataset_find(summary->dataset, *key))
                dc_finding_cover(pool, &narrowed, *key);
        if (narrowed.rows.len || !(*finding)->rows.len)
            dc_finding_merge(pool, &kept, &narrowed);
    }
    summary->findings = kept;
    dc_map_clear(&needed);
}

static size_t keep_rows(const struct row_filter *filter, struct dc_summary *summary)
{
    size_t kept = 0;
    dc_each (row, &summary->rows) {
        const struct dc_key *key = &row->series->key;
        if (passes(key, has_mode, &filter->modes) &&
            passes(key, has_privilege, &filter->privileges) &&
            passes(key, dc_key_matches, &filter->events))
            summary->rows.at[kept++] = *row;
    }
    summary->rows.len = kept;
    keep_findings(summary);
    return kept;
}

static void warn_of_unused(const summary_list *summaries, key_test *test, const dc_strings *terms,
                           const char *option)
{
    dc_each (term, terms)
        if (!any_row(summaries, test, *term))
            print_warning("--%s %s matches none of the rows", option, *term);
}

int filter_apply(const struct row_filter *filter, const summary_list *summaries,
                 struct dc_error *error)
{
    if (!filter->events.len && !filter->modes.len && !filter->privileges.len)
        return 0;
    dc_each (pattern, &filter->events)
        if (!any_row(summaries, dc_key_matches, *pattern))
            return refuse_pattern(summaries, *pattern, error);
    size_t kept = 0;
    dc_each (summary, summaries)
        kept += keep_rows(filter, *summary);
    if (!kept) {
        dc_fail(error, DC_USAGE, "no row matches the filters");
        return dc_remedy(error, "'detcount report FILE --columns event,privilege,mux' shows what a "
                                "file holds.");
    }
    warn_of_unused(summaries, dc_key_matches, &filter->events, "events");
    warn_of_unused(summaries, has_mode, &filter->modes, "mux");
    warn_of_unused(summaries, has_privilege, &filter->privileges, "privilege");
    return 0;
}
