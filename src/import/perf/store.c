/* One run of perf's into the dataset. */
#include <ctype.h>
#include <string.h>

#include "import/perf/runs.h"

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '-';
}

/* In each of perf's forms, it is the last word that starts with a letter. */
void dc_perf_note_metric(struct dc_perf_runs *runs)
{
    static const char key[] = "\"metric-unit\" : \"";
    const char *text = runs->reader->line.text, *unit = strstr(text, key);
    const char *start = unit ? unit + strlen(key) : strchr(text, '#') ? strchr(text, '#') : text;
    const char *end = start + strcspn(start, unit ? "\"" : ""), *word = end;
    while (word > start && (word == end || !isalpha((unsigned char)*word))) {
        for (end = word; end > start && !is_in_name(end[-1]);)
            end--;
        for (word = end; word > start && is_in_name(word[-1]);)
            word--;
    }
    if (word < end)
        dc_append(runs->reader->pool, &runs->printed,
                  {runs->reader->line.number,
                   dc_strndup(runs->reader->pool, word, (size_t)(end - word))});
}

/* Only where an event came several times does it matter which copy a metric stood beside. */
static void store_metrics(struct dc_perf_runs *runs, const struct dc_perf_entry *entries,
                          size_t count)
{
    bool has_copies = false;
    for (size_t i = 0; i < count; i++)
        has_copies |= entries[i].label->listing->copies > 1;
    const struct dc_perf_entry *next = entries + count;
    bool is_last = runs->trace || next == runs->entries.at + runs->entries.len;
    for (size_t at = 0; runs->printed_stored < runs->printed.len; runs->printed_stored++) {
        const struct dc_perf_printed *printed = &runs->printed.at[runs->printed_stored];
        if (!is_last && printed->line >= next->line)
            break;
        while (at + 1 < count && entries[at + 1].line <= printed->line)
            at++;
        if (has_copies)
            dc_dataset_note_printed(runs->reader->dataset, printed->name, &entries[at].reading);
    }
}

/* The means of -r have no spread to pool with that of single runs, so the later kind moves out. */
static void keep_summaries_apart(const struct dc_dataset *dataset, struct dc_key *key,
                                 bool repeated)
{
    const struct dc_series *series = dc_dataset_find_alias(dataset, key);
    if (series && series->readings.len && series->method.is_summary != repeated)
        key->set = repeated ? "perf stat -r" : "single runs";
}

static int store_entry(struct dc_perf_runs *runs, struct dc_perf_entry *entry, struct dc_key key,
                       bool repeated)
{
    struct dc_reader *reader = runs->reader;
    const struct dc_perf_label *label = entry->label;
    bool supported = entry->state != DC_PERF_NOT_SUPPORTED;
    key.event = label->event;
    key.privilege = label->privilege;
    key.place = label->place;
    key.copy = dc_perf_count_copy(runs, entry);
    key.mux = supported ? dc_mux_of(&entry->reading) : DC_MUX_OFF;
    keep_summaries_apart(reader->dataset, &key, repeated);
    if (!supported && dc_dataset_find_alias(reader->dataset, &key))
        return 0;
    long double factor;
    struct dc_series *series =
        dc_reader_series(reader, &key, reader->dataset->runs, label->unit, &factor);
    if (!series)
        return -1;
    if (entry->finding)
        dc_finding_cover(reader->pool, entry->finding, &series->key);
    if (!series->method.command && runs->command && key.workload == runs->command)
        series->method.command = series->key.workload;
    series->method.system_wide = dc_workload_is_system_wide(key.workload);
    if (!supported) {
        series->status = DC_STATUS_NOT_SUPPORTED;
        return 0;
    }
    series->method.is_summary = repeated;
    entry->reading.value *= factor;
    entry->reading.run = reader->dataset->runs;
    dc_each (interval, &entry->intervals)
        interval->reading.value *= factor;
    dc_reader_add(reader, series, entry->reading, &entry->intervals);
    return 0;
}

int dc_perf_store(struct dc_perf_runs *runs, struct dc_perf_entry *entries, size_t count,
                  const char *command, bool repeated)
{
    const struct dc_key key = {.workload = command ? command : DC_UNNAMED, .set = "default"};
    for (size_t i = 0; i < count; i++) {
        repeated |= entries[i].repeated;
        entries[i].reading.position = (uint16_t)DC_MIN(i + 1, UINT16_MAX);
    }
    runs->round++;
    for (size_t i = 0; i < count; i++)
        if (store_entry(runs, &entries[i], key, repeated) < 0) {
            runs->reader->line.number = entries[i].line;
            return -1;
        }
    store_metrics(runs, entries, count);
    runs->reader->dataset->runs++;
    runs->stored++;
    return 0;
}
