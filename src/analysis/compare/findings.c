#include "analysis/compare/findings.h"

#include "analysis/compare/change.h"
#include "analysis/drift.h"
#include "record/notes.h"

enum { MAX_NAMES = 4, MANY_TESTS = 10 };

enum dc_code dc_difference_code(const struct dc_difference *difference)
{
    if (dc_same(difference->name, "executable_digest"))
        return DC_CODE_EXECUTABLE_DIFFERS;
    for (const struct dc_field *field = dc_row_fields; field->name; field++)
        if (dc_same(field->name, difference->name))
            return field->roles & DC_ROLE_SHOULD_MATCH ? DC_CODE_ENVIRONMENT_DIFFERS
                                                       : DC_CODE_METHOD_DIFFERS;
    return dc_same(difference->name, "truth") ? DC_CODE_METHOD_DIFFERS : DC_CODE_MACHINE_DIFFERS;
}

static void add_identity_differences(struct dc_pool *pool, struct dc_findings *findings,
                                     const struct dc_comparison *comparison, enum dc_code code,
                                     const char *remedy)
{
    dc_strings names = {0};
    dc_each_field (field, DC_ROLE_IDENTITY | DC_ROLE_ESSENTIAL)
        dc_each (difference, &comparison->differences)
            if (dc_same(difference->name, field->name) && dc_difference_code(difference) == code)
                dc_add_once(pool, &names, "%s", field->name);
    if (names.len)
        dc_finding_add(pool, findings, code,
                       dc_format(pool, "The sides differ in %s, which may itself move the counts.",
                                 dc_join_prose(pool, &names, names.len)),
                       remedy);
}

static void add_differences(struct dc_pool *pool, struct dc_findings *findings,
                            const struct dc_comparison *comparison)
{
    if (comparison->other_machine)
        dc_finding_add(
            pool, findings, DC_CODE_MACHINE_DIFFERS,
            "The machines differ, so a change may be the machine's and not the program's.", NULL);
    dc_each (difference, &comparison->differences) {
        if (dc_same(difference->name, "workload"))
            dc_finding_add(pool, findings, DC_CODE_WORKLOAD_RENAMED,
                           dc_format(pool,
                                     "Each side holds one workload, so they are compared although "
                                     "their names differ: %s.",
                                     comparison->lines.at->key.workload),
                           NULL);
        if (dc_same(difference->name, "controls"))
            dc_finding_add(
                pool, findings, DC_CODE_METHOD_DIFFERS,
                "The controls differ, which can move a count's level as well as its spread.", NULL);
    }
    add_identity_differences(pool, findings, comparison, DC_CODE_METHOD_DIFFERS, NULL);
    add_identity_differences(pool, findings, comparison, DC_CODE_ENVIRONMENT_DIFFERS,
                             DC_ENVIRONMENT_REMEDY);
    dc_strings unknown = {0};
    dc_each (side, &comparison->sides)
        if (!comparison->whole && !side->summary->dataset->machine.len)
            dc_append(pool, &unknown, side->label);
    if (unknown.len)
        dc_finding_add(pool, findings, DC_CODE_MACHINE_UNKNOWN,
                       dc_format(pool, "The machine is not recorded for %s.",
                                 dc_join_prose(pool, &unknown, MAX_NAMES)),
                       NULL);
}

/* Rows without a partner that look as if they had one. */
static void add_near_misses(struct dc_pool *pool, struct dc_findings *findings,
                            const struct dc_comparison *comparison, size_t side)
{
    enum { MAX_TRIED = 1000 };
    DC_ARRAY(const struct dc_key *) ours = {0}, theirs = {0};
    bool any_pair = false;
    dc_each (line, &comparison->lines) {
        any_pair |= line->rows[0] && line->rows[side];
        if (line->rows[side] && !line->rows[0] && ours.len < MAX_TRIED)
            dc_append(pool, &ours, &line->key);
        if (line->rows[0] && !line->rows[side] && theirs.len < MAX_TRIED)
            dc_append(pool, &theirs, &line->key);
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
    if (!any_pair)
        dc_finding_add(pool, findings, DC_CODE_NOT_PAIRED,
                       dc_format(pool, "%s and %s have no row in common, so nothing was compared.",
                                 comparison->sides.at[0].label, comparison->sides.at[side].label),
                       NULL);
    if (privileges)
        dc_finding_add(pool, findings, DC_CODE_NOT_PAIRED,
                       "Counts at different privileges (user, kernel, all) are not compared.",
                       "Measure both sides with the same --privilege.");
    if (modes)
        dc_finding_add(pool, findings, DC_CODE_NOT_PAIRED,
                       "Counts under different multiplexing modes are not compared.",
                       "Measure both sides with the same --mux.");
    if (configs)
        dc_finding_add(pool, findings, DC_CODE_NOT_PAIRED,
                       "Rows pair by workload, set and parameters.",
                       "Give both sides the same names.");
}

static void add_pair(struct dc_pool *pool, struct dc_findings *findings, const struct dc_key *key,
                     const struct dc_row *from, const struct dc_row *to)
{
    if (!dc_same(from->series->method.unit, to->series->method.unit))
        dc_finding_add_row(pool, findings, DC_CODE_UNITS_CONVERTED, key,
                           "the units differ, so differences are in the reference's unit.", NULL);
    if (from->uncounted || to->uncounted || from->series->failed || to->series->failed)
        dc_finding_add_row(pool, findings, DC_CODE_VALUES_MISSING, key,
                           "some runs gave no value, and the means leave them out.", NULL);
    if (key->mux == DC_MUX_OFF && (from->running < 1 || to->running < 1))
        dc_finding_add_row(pool, findings, DC_CODE_ESTIMATE, key,
                           "not counted all the time, so these means are estimates.", NULL);
    if (from->error.runs && to->error.runs &&
        (from->error.noise_floor > 0 || to->error.noise_floor > 0))
        dc_finding_add_row(pool, findings, DC_CODE_SEPARATE_TRUTH, key,
                           "the truth is from other runs, so a change of error may be one of the "
                           "workload's own noise.",
                           NULL);
}

static void add_changes(struct dc_pool *pool, struct dc_findings *findings,
                        const struct dc_comparison *comparison, size_t side)
{
    size_t tests = 0, claims = 0;
    dc_each (line, &comparison->lines) {
        const struct dc_row *from = line->rows[0], *to = line->rows[side];
        if (!from || !to)
            continue;
        struct dc_change change = dc_change_of_count(pool, from, to);
        if (change.kind == DC_CHANGE_NOT_COMPARABLE)
            continue;
        const struct dc_key *key = comparison->whole ? &to->series->key : &line->key;
        add_pair(pool, findings, key, from, to);
        if (change.drifts)
            dc_add_drift_finding(pool, findings, key);
        if (change.pairs && change.pairs < DC_MAX(from->runs, to->runs))
            dc_finding_add_row(
                pool, findings, DC_CODE_VALUES_MISSING, key,
                "the change is from only the rounds in which both sides have a value.", NULL);
        if (change.kind == DC_CHANGE_UNKNOWN)
            dc_finding_add_row(
                pool, findings, DC_CODE_NO_INTERVAL, key,
                dc_format(pool, "%s, so there is no interval, and no claim.", change.why),
                "Measure each side with 'detcount run', or pool single runs by "
                "giving their files one label.");
        tests += change.margin > 0;
        claims += change.margin > 0 && change.kind != DC_CHANGE_UNDETECTABLE;
    }
    if (claims && tests >= MANY_TESTS)
        dc_finding_add(pool, findings, DC_CODE_MANY_TESTS,
                       "Intervals are at 95%, so about one unchanged row in twenty shows a change "
                       "by chance.",
                       NULL);
}

void dc_add_side_findings(struct dc_pool *pool, struct dc_findings *findings, const dc_sides *sides)
{
    struct dc_findings unlabelled = {0};
    DC_ARRAY(dc_strings) labels = {0}; /* follows `unlabelled` */
    dc_each (side, sides) {
        dc_notes notes = dc_notes_of(pool, &side->summary->findings,
                                     dc_count_configurations(side->summary->dataset));
        dc_each (note, &notes) {
            struct dc_finding worded = *note->finding;
            worded.text = note->text;
            worded.is_clause = false;
            size_t at = dc_map_number(pool, &unlabelled.index,
                                      dc_finding_merge(pool, &unlabelled, &worded));
            dc_add_once(pool, at < labels.len ? &labels.at[at] : dc_push(pool, &labels), "%s",
                        side->label);
        }
    }
    for (size_t i = 0; i < labels.len; i++) {
        struct dc_finding labelled = *unlabelled.at[i];
        labelled.text = dc_format(pool, "%s: %s", dc_join_prose(pool, &labels.at[i], sides->len),
                                  labelled.text);
        dc_finding_merge(pool, findings, &labelled);
    }
}

static void add_whole(struct dc_pool *pool, struct dc_findings *findings,
                      const struct dc_comparison *comparison)
{
    dc_strings left_out = {0};
    dc_each (row, &comparison->whole->rows) {
        const struct dc_key *key = &row->series->key;
        if (!dc_same(comparison->by, DC_BY_WORKLOAD) &&
            !dc_pairs_find(&key->parameters, comparison->by))
            dc_add_once(pool, &left_out, "%s", key->workload ? key->workload : "unnamed");
    }
    if (left_out.len)
        dc_finding_add(pool, findings, DC_CODE_NOT_PAIRED,
                       dc_format(pool, "Left out for lack of the parameter '%s': %s.",
                                 comparison->by, dc_join_prose(pool, &left_out, MAX_NAMES)),
                       NULL);
    dc_findings_merge(pool, findings, &comparison->whole->findings);
}

struct dc_findings dc_comparison_findings(struct dc_pool *pool,
                                          const struct dc_comparison *comparison)
{
    struct dc_findings findings = {0};
    for (size_t side = 1; side < comparison->sides.len; side++) {
        add_near_misses(pool, &findings, comparison, side);
        add_changes(pool, &findings, comparison, side);
    }
    add_differences(pool, &findings, comparison);
    if (comparison->whole)
        add_whole(pool, &findings, comparison);
    else
        dc_add_side_findings(pool, &findings, &comparison->sides);
    return findings;
}
