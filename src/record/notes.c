#include "record/notes.h"

#define MAX_NAMES 4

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

static const char *after_names(struct dc_pool *pool, const struct dc_finding *finding,
                               size_t configurations)
{
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map labels = {0}, names = {0}; /* each label has a map of its configurations */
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
