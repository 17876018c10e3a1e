#include "record/notes.h"

#include <string.h>

#define MAX_NAMES 4

/* Each holds for every clause of its code. Without a remedy, the finding's own stays. */
static const struct {
    enum dc_code code;
    struct dc_reason words;
} brief_clauses[] = {
    {DC_CODE_NO_TURN,
     {"got no turn in some runs, which are uncounted, not 0.",
      "Use a longer workload or fewer events."}},
    {DC_CODE_ORDER_BIAS,
     {"biased, since the rotation starts with the same events in every run.",
      "--mux shuffled has no such bias."}},
    {DC_CODE_IN_STEP,
     {"the workload may be in step with the rotation, or work in bursts.",
      "--mux shuffled helps with both."}},
    {DC_CODE_DISTURBED,
     {"multiplexing moved the true count itself, which the error leaves out.", NULL}},
    {DC_CODE_COUNTER_TAKEN, {"did not count all the time in some runs, although it fitted.", NULL}},
};

static const char *configuration_of(struct dc_pool *pool, const struct dc_key *key)
{
    const char *workload = key->workload ? key->workload : "";
    if (!key->parameters.len)
        return workload;
    return dc_format(pool, "%s (%s)", workload, dc_pairs_text(pool, &key->parameters));
}

size_t dc_count_configurations(const struct dc_dataset *dataset)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_map seen = {0};
    dc_each (series, &dataset->series)
        dc_map_add(pool, &seen, configuration_of(pool, &(*series)->key));
    dc_pool_free(pool);
    return seen.entries.len;
}

static dc_strings keys_of(struct dc_pool *pool, const struct dc_map *map)
{
    dc_strings keys = {0};
    dc_each (entry, &map->entries)
        dc_append(pool, &keys, entry->key);
    return keys;
}

/* The finding, less the regions and threads of rows that it names anyway. */
static const struct dc_finding *without_parts(struct dc_pool *pool,
                                              const struct dc_finding *finding)
{
    struct dc_map named = {.type = &dc_key_map};
    dc_each (row, &finding->rows)
        dc_map_add(pool, &named, *row);
    struct dc_finding *fewer = dc_new(pool, struct dc_finding, 1);
    *fewer = dc_finding_without_rows(finding);
    dc_each (row, &finding->rows) {
        struct dc_key whole = **row;
        whole.region = whole.thread = NULL;
        if (!((*row)->region || (*row)->thread) || !dc_map_find(&named, &whole))
            dc_finding_cover(pool, fewer, *row);
    }
    dc_map_clear(&named);
    return fewer;
}

static const char *after_names(struct dc_pool *pool, const struct dc_finding *finding,
                               size_t configurations)
{
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map labels = {0}, names = {0}; /* each label has a map of its configurations */
    finding = without_parts(scratch, finding);
    dc_each (row, &finding->rows) {
        struct dc_map_entry *label = dc_map_add(scratch, &labels, dc_key_label(scratch, *row));
        if (!label->value)
            label->value = dc_new(scratch, struct dc_map, 1);
        dc_map_add(scratch, label->value, configuration_of(scratch, *row));
    }
    dc_each (row, &finding->rows) {
        const char *label = dc_key_label(scratch, *row);
        const struct dc_map *where = dc_map_get(&labels, label);
        if (where->entries.len < configurations)
            label = dc_format(scratch, "%s in %s", label, configuration_of(scratch, *row));
        dc_map_add(scratch, &names, label);
    }
    dc_strings list = keys_of(scratch, &names);
    const char *text =
        dc_format(pool, "%s: %s", dc_join_prose(scratch, &list, MAX_NAMES), finding->text);
    dc_pool_free(scratch);
    return text;
}

static struct dc_note note_of(struct dc_pool *pool, const struct dc_finding *finding,
                              size_t configurations)
{
    struct dc_map events = {0};
    dc_each (row, &finding->rows)
        dc_map_add(pool, &events, (*row)->event);
    struct dc_note note = {finding, keys_of(pool, &events), finding->text};
    dc_map_clear(&events);
    if (finding->is_clause)
        note.text = after_names(pool, finding, configurations);
    return note;
}

dc_notes dc_notes_of(struct dc_pool *pool, const struct dc_findings *findings,
                     size_t configurations)
{
    dc_notes notes = {0};
    for (int severity = DC_INVALID; severity >= DC_INFO; severity--)
        dc_each (finding, findings)
            if ((int)(*finding)->severity == severity)
                dc_append(pool, &notes, note_of(pool, *finding, configurations));
    return notes;
}

const char *dc_note_text(struct dc_pool *pool, const struct dc_note *note)
{
    return dc_reason_text(pool, (struct dc_reason){note->text, note->finding->remedy});
}

/* " in gzip" or " in some configurations", or nothing where each event is there for all. */
static const char *brief_place(struct dc_pool *pool, const struct dc_finding *finding,
                               size_t events, size_t configurations)
{
    struct dc_map places = {0}, pairs = {0};
    dc_each (row, &finding->rows) {
        const char *place = configuration_of(pool, *row);
        dc_map_add(pool, &places, place);
        dc_map_add(pool, &pairs, dc_format(pool, "%s in %s", dc_key_label(pool, *row), place));
    }
    if (pairs.entries.len >= events * configurations)
        return "";
    if (places.entries.len == 1)
        return dc_format(pool, " in %s", (const char *)places.entries.at->key);
    return " in some configurations";
}

const char *dc_note_brief(struct dc_pool *pool, const struct dc_note *note, size_t configurations,
                          size_t room)
{
    const struct dc_finding *finding = note->finding;
    const char *text = dc_note_text(pool, note);
    if (strlen(text) <= room || !finding->is_clause || finding->severity == DC_INVALID)
        return text;
    struct dc_reason rest = {finding->text, finding->remedy};
    for (size_t i = 0; i < DC_LENGTH(brief_clauses); i++) {
        if (!dc_finding_is(finding, brief_clauses[i].code))
            continue;
        rest.text = brief_clauses[i].words.text;
        if (brief_clauses[i].words.remedy)
            rest.remedy = brief_clauses[i].words.remedy;
    }
    struct dc_map labels = {0};
    finding = without_parts(pool, finding);
    dc_each (row, &finding->rows)
        dc_map_add(pool, &labels, dc_key_label(pool, *row));
    dc_strings names = keys_of(pool, &labels);
    const char *place = brief_place(pool, finding, names.len, configurations);
    for (size_t most = MAX_NAMES; most >= 2 && strlen(text) > room; most--)
        text = dc_format(pool, "%s%s: %s", dc_join_prose(pool, &names, most), place,
                         dc_reason_text(pool, rest));
    return text;
}
