#include "report/summary_fold.h"

enum { MAX_NAMES = 2 };

const char *row_event_label(struct dc_pool *pool, const struct dc_row *row)
{
    const struct dc_key *key = &row->series->key;
    return dc_key_label(pool, &(struct dc_key){.event = key->event, .privilege = key->privilege});
}

bool row_never_happened(const struct dc_row *row)
{
    return row->runs && row->min == 0 && row->max == 0 && !row->error.runs;
}

/* `rows` maps keys to the rows that the report has, which a filter may have thinned. */
static const struct dc_row *unmultiplexed(const struct dc_map *rows, struct dc_key key)
{
    key.mux = DC_MUX_OFF;
    key.counters = key.slots = 0;
    key.slice_ns = 0;
    return dc_map_get(rows, &key);
}

static bool is_same_as_all(const struct dc_map *rows, const struct dc_row *row)
{
    struct dc_key key = row->series->key;
    if (row->series->method.filter != DC_FILTER_IGNORED || key.privilege == DC_ALL)
        return false;
    key.privilege = DC_ALL;
    const struct dc_row *all = dc_map_get(rows, &key);
    return all && all->runs && !all->invalid && all->verdict == row->verdict;
}

static bool is_too_short(const struct dc_map *rows, const struct dc_row *row)
{
    /* It is the whole run that has to outlast a turn. */
    struct dc_key whole = row->series->key;
    whole.region = whole.thread = NULL;
    row = dc_map_get(rows, &whole);
    if (!row)
        return false;
    const struct dc_series *series = row->series;
    uint64_t first = row->slices.first_ns;
    return row->seconds > 0 && row->seconds * 1e9 < (double)(first ? first : series->key.slice_ns);
}

static enum fold fold_of(const struct dc_map *rows, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    if (row->invalid)
        return FOLD_NONE;
    if (series->method.from_glob &&
        (row_never_happened(row) || (series->status != DC_STATUS_OK && series->why.text)))
        return FOLD_SURVEY;
    const struct dc_row *off =
        series->key.mux == DC_MUX_OFF ? NULL : unmultiplexed(rows, series->key);
    if (off && series->status != DC_STATUS_OK && off->series->status == series->status)
        return FOLD_REFUSED;
    if (off && off->runs && is_too_short(rows, row))
        return FOLD_TOO_SHORT;
    if (series->method.filter == DC_FILTER_KERNEL_ONLY && series->key.privilege == DC_USER &&
        row_never_happened(row))
        return FOLD_KERNEL_ONLY;
    if (is_same_as_all(rows, row))
        return FOLD_SAME_AS_ALL;
    return off && row_never_happened(off) && row_never_happened(row) ? FOLD_ZERO : FOLD_NONE;
}

enum fold *summary_folds(struct dc_pool *pool, const struct dc_summary *summary)
{
    enum fold *folds = dc_new(pool, enum fold, summary->rows.len);
    struct dc_map rows = {.type = &dc_key_map};
    dc_each (row, &summary->rows)
        dc_map_add(pool, &rows, &row->series->key)->value = row;
    bool any_left = false;
    for (size_t i = 0; i < summary->rows.len; i++) {
        folds[i] = fold_of(&rows, &summary->rows.at[i]);
        any_left |= folds[i] == FOLD_NONE;
    }
    dc_map_clear(&rows);
    /* Whoever asked for nothing else wants to see these. */
    for (size_t i = 0; !any_left && i < summary->rows.len; i++)
        if (folds[i] == FOLD_KERNEL_ONLY)
            folds[i] = FOLD_NONE;
    return folds;
}

static const char *names_text(struct dc_pool *pool, const struct dc_map *names)
{
    dc_strings list = {0};
    dc_each (name, &names->entries)
        dc_append(pool, &list, name->key);
    return dc_join_prose(pool, &list, MAX_NAMES);
}

void add_fold_footer(struct dc_pool *pool, struct dc_page *page, const struct dc_summary *summary,
                     const enum fold *folds)
{
    static const char *const reasons[FOLD_COUNT] = {
        [FOLD_KERNEL_ONLY] = "%s (always 0)",
        [FOLD_SAME_AS_ALL] = "%s (as under all)",
        [FOLD_TOO_SHORT] = "%s (ran for under a turn)",
        [FOLD_ZERO] = "multiplexed %s (always 0)",
    };
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map names[FOLD_COUNT] = {0};
    page->folded.type = &dc_key_map;
    for (size_t i = 0; i < summary->rows.len; i++) {
        const struct dc_row *row = &summary->rows.at[i];
        if (!reasons[folds[i]])
            continue;
        dc_map_add(scratch, &names[folds[i]],
                   folds[i] == FOLD_TOO_SHORT ? dc_mux_names[row->series->key.mux]
                                              : row_event_label(scratch, row));
        dc_map_add(pool, &page->folded, &row->series->key);
    }
    dc_strings parts = {0};
    for (enum fold fold = 0; fold < FOLD_COUNT; fold++)
        if (names[fold].entries.len)
            dc_append(scratch, &parts,
                      dc_format(scratch, reasons[fold], names_text(scratch, &names[fold])));
    if (parts.len)
        page->footer =
            dc_format(pool, "-v adds %zu row%s: %s", page->folded.entries.len,
                      dc_plural(page->folded.entries.len), dc_join(scratch, &parts, "; "));
    dc_pool_free(scratch);
}
