#include "report/run_comparison.h"

#include <math.h>
#include <string.h>

#include "analysis/compare/change.h"
#include "analysis/compare/findings.h"
#include "base/number.h"
#include "report/cells.h"
#include "report/compare_page.h"

/* With more of either, the table says it better. */
enum { MAX_ANSWERED_SIDES = 4, MAX_NAMES = 6 };

static struct dc_comparison lines_where(struct dc_pool *pool,
                                        const struct dc_comparison *comparison, bool multiplexed,
                                        const struct dc_map *folded)
{
    struct dc_comparison part = *comparison;
    part.lines = (__typeof__(part.lines)){0};
    dc_each (line, &comparison->lines) {
        bool is_shown = !folded;
        for (size_t side = 0; !is_shown && side < comparison->sides.len; side++)
            is_shown = line->rows[side] && !dc_map_find(folded, &line->rows[side]->series->key);
        if (is_shown && (line->key.mux != DC_MUX_OFF) == multiplexed)
            dc_append(pool, &part.lines, *line);
    }
    return part;
}

/* "task-clock +12.0% and page-faults -3.1%". It claims nothing of invalid counts. */
static const char *changes_text(struct dc_pool *pool, const struct dc_comparison *comparison,
                                size_t side)
{
    dc_strings changes = {0};
    size_t unknown = 0;
    dc_each (line, &comparison->lines) {
        const struct dc_row *from = line->rows[0], *to = line->rows[side];
        struct dc_change change = {.kind = DC_CHANGE_UNKNOWN};
        if (from && to && !from->invalid && !to->invalid)
            change = dc_change_of_count(pool, from, to);
        if (change.kind == DC_CHANGE_HIGHER || change.kind == DC_CHANGE_LOWER)
            dc_append(pool, &changes,
                      dc_format(pool, "%s %s", dc_key_label(pool, &line->key),
                                isfinite(change.share) ? dc_share_text(pool, change.share, true)
                                                       : dc_change_names[change.kind]));
        unknown += change.kind == DC_CHANGE_UNKNOWN || change.kind == DC_CHANGE_NOT_COMPARABLE;
    }
    if (unknown == comparison->lines.len)
        return "can't tell";
    const char *text =
        changes.len ? dc_join_prose(pool, &changes, MAX_NAMES) : "none that is detectable";
    return unknown ? dc_format(pool, "%s; can't tell for %zu more", text, unknown) : text;
}

static void add_answer(struct dc_pool *pool, struct dc_page *page,
                       const struct dc_comparison *comparison)
{
    const dc_sides *sides = &comparison->sides;
    dc_pairs answer = {0};
    for (size_t side = 1; side < sides->len; side++)
        dc_append(pool, &answer,
                  {"Change", dc_format(pool, "%s against %s: %s", sides->at[side].label,
                                       sides->at->label, changes_text(pool, comparison, side))});
    dc_each (line, &page->answer)
        dc_append(pool, &answer, *line);
    page->answer = answer;
}

void add_comparison(struct dc_pool *pool, struct dc_page *page,
                    const struct dc_comparison *comparison)
{
    bool multiplexed = !lines_where(pool, comparison, false, NULL).lines.len;
    struct dc_comparison judged = lines_where(pool, comparison, multiplexed, NULL);
    struct dc_comparison shown = lines_where(pool, comparison, multiplexed, &page->folded);
    /* In a sweep, an event's name would not say which row it is. */
    if (!multiplexed && comparison->sides.len <= MAX_ANSWERED_SIDES &&
        page->configurations == comparison->sides.len)
        add_answer(pool, page, &shown);
    struct dc_table *changes = mean_changes(pool, &shown, multiplexed);
    changes->title =
        dc_format(pool, "Changes from %s, with 95%% intervals", comparison->sides.at->label);
    dc_append(pool, &page->sections, NULL);
    memmove(page->sections.at + 1, page->sections.at,
            (page->sections.len - 1) * sizeof(struct dc_table *));
    page->sections.at[0] = changes;

    add_extra(pool, page, "comparison",
              (struct dc_cell){DC_CELL_TABLE, .table = compare_table(pool, comparison)});
    struct dc_findings findings = dc_comparison_findings(pool, &judged);
    dc_each (finding, &findings)
        if (!dc_map_find(&comparison->whole->findings.index, *finding))
            dc_finding_merge(pool, &page->findings, *finding);
}
