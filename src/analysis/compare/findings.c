#include "analysis/compare/change.h"
#include "analysis/compare/compare.h"
#include "analysis/naming.h"

enum { MAX_NAMES = 4, MANY_TESTS = 10 };

struct notebook {
    struct dc_pool *pool;
    const struct dc_comparison *comparison;
    struct dc_naming naming;
    dc_strings notes;
};

#define note(book, ...) dc_add_once((book)->pool, &(book)->notes, __VA_ARGS__)

static void note_circumstances(struct notebook *book)
{
    const struct dc_comparison *comparison = book->comparison;
    if (comparison->other_machine)
        note(book, "The machines differ, so a change may be the machine's and not the program's.");
    dc_each (difference, &comparison->differences) {
        if (dc_same(difference->what, "workload"))
            note(book,
                 "Each side holds one workload, so they are compared although their names "
                 "differ: %s.",
                 comparison->lines.at->key.workload);
        if (dc_starts_with(difference->what, "controls"))
            note(book,
                 "The controls differ, which can move a count's level as well as its spread.");
    }
    dc_strings unknown = {0};
    dc_each (side, &comparison->sides)
        if (!side->summary->dataset->machine.len)
            dc_append(book->pool, &unknown, side->label);
    if (unknown.len)
        note(book, "The machine is not recorded for %s.",
             dc_join_prose(book->pool, &unknown, MAX_NAMES));
}

/* What readers and planners had to say, under the labels of the sides that it is about. */
static void note_sources(struct notebook *book)
{
    const dc_sides *sides = &book->comparison->sides;
    dc_each (side, sides) {
        dc_each (text, &side->summary->dataset->notes) {
            dc_strings labels = {0};
            dc_each (other, sides)
                if (dc_contains(&other->summary->dataset->notes, *text))
                    dc_append(book->pool, &labels, other->label);
            note(book, "%s: %s", dc_join_prose(book->pool, &labels, MAX_NAMES), *text);
        }
    }
}

/* Rows without a partner that look as if they had one. */
static void note_near_misses(struct notebook *book, size_t side)
{
    enum { MAX_TRIED = 1000 };
    DC_ARRAY(const struct dc_key *) ours = {0}, theirs = {0};
    bool any_pair = false;
    dc_each (line, &book->comparison->lines) {
        any_pair |= line->rows[0] && line->rows[side];
        if (line->rows[side] && !line->rows[0] && ours.len < MAX_TRIED)
            dc_append(book->pool, &ours, &line->key);
        if (line->rows[0] && !line->rows[side] && theirs.len < MAX_TRIED)
            dc_append(book->pool, &theirs, &line->key);
    }
    bool privileges = false, modes = false, configs = false;
    dc_each (a, &ours) {
        dc_each (b, &theirs) {
            if (!dc_same((*a)->event, (*b)->event))
                continue;
            bool level = (*a)->privilege == (*b)->privilege, mode = (*a)->mux == (*b)->mux;
            bool config = dc_key_same_configuration(*a, *b) && dc_same((*a)->set, (*b)->set);
            privileges |= !level && mode && config;
            modes |= !mode && level && config;
            configs |= !config && level && mode;
        }
    }
    const struct dc_side *sides = book->comparison->sides.at;
    if (!any_pair)
        note(book, "%s and %s have no row in common, so nothing of theirs was compared.",
             sides[0].label, sides[side].label);
    if (privileges)
        note(book, "Counts at different privileges (user, kernel, all) are different things and "
                   "are not compared. Measure both sides with the same --privilege.");
    if (modes)
        note(book, "Counts under different multiplexing modes are not compared. Measure both "
                   "sides with the same --mux.");
    if (configs)
        note(book, "Rows pair by workload, set and parameters. Give both sides the same names.");
}

static void note_rows(struct notebook *book, const dc_strings *names, const char *text)
{
    if (names->len)
        note(book, "%s: %s", dc_join_prose(book->pool, names, MAX_NAMES), text);
}

static void note_changes(struct notebook *book, size_t side)
{
    dc_strings converted = {0}, gaps = {0}, estimates = {0}, noisy = {0};
    size_t tests = 0, claims = 0;
    dc_each (line, &book->comparison->lines) {
        const struct dc_row *from = line->rows[0], *to = line->rows[side];
        if (!from || !to)
            continue;
        struct dc_change change = dc_change_of_count(book->pool, from, to);
        if (change.finding == DC_CHANGE_NOT_COMPARABLE)
            continue;
        const char *name = dc_row_name(book->pool, &book->naming, &line->key);
        if (!dc_same(from->series->method.unit, to->series->method.unit))
            dc_append(book->pool, &converted, name);
        if (from->uncounted || to->uncounted || from->series->failed || to->series->failed)
            dc_append(book->pool, &gaps, name);
        if (line->key.mux == DC_MUX_OFF && (from->running < 1 || to->running < 1))
            dc_append(book->pool, &estimates, name);
        if (from->error.runs && to->error.runs &&
            (from->error.noise_floor > 0 || to->error.noise_floor > 0))
            dc_append(book->pool, &noisy, name);
        if (change.finding == DC_CHANGE_UNKNOWN)
            note(book,
                 "Where %s there is no interval, and no claim. Measure each side with "
                 "'detcount run', or pool single runs by giving their files one label.",
                 change.why);
        tests += change.margin > 0;
        claims += change.margin > 0 && change.finding != DC_CHANGE_UNDETECTABLE;
    }
    note_rows(book, &converted, "the units differ, so differences are in the reference's unit.");
    note_rows(book, &gaps, "some runs gave no value, and the means leave them out.");
    note_rows(book, &estimates, "not counted all the time, so these means are estimates.");
    note_rows(book, &noisy,
              "the truth is from other runs, so a change of error may be one of the workload's "
              "own noise.");
    if (claims && tests >= MANY_TESTS)
        note(book, "Intervals are at 95%%, so about one unchanged row in twenty shows a change "
                   "by chance.");
}

dc_strings dc_comparison_notes(struct dc_pool *pool, const struct dc_comparison *comparison)
{
    struct notebook book = {.pool = pool, .comparison = comparison};
    dc_each (line, &comparison->lines)
        dc_naming_add(&book.naming, &line->key);
    for (size_t side = 1; side < comparison->sides.len; side++) {
        note_near_misses(&book, side);
        note_changes(&book, side);
    }
    note_circumstances(&book);
    note_sources(&book);
    return book.notes;
}
