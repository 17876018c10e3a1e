/* The events in what `perf list` prints: JSON from perf 6.2 on, and text before. */
#include <string.h>

#include "event/generic.h"
#include "event/perf_program.h"
#include "event/pmu_terms.h"
#include "event/vendor.h"
#include "machine/processor.h"

/* `encoding` is "pmu/terms/". */
static void add(struct dc_pool *pool, dc_vendor_events *events, struct dc_vendor_event event,
                const char *encoding)
{
    const char *open = encoding ? strchr(encoding, '/') : NULL;
    const char *close = open ? strchr(open + 1, '/') : NULL;
    if (!close || !event.name || strpbrk(event.name, "/ "))
        return;
    if (!event.unit)
        event.unit = dc_strndup(pool, encoding, (size_t)(open - encoding));
    event.terms = dc_strndup(pool, open + 1, (size_t)(close - open - 1));
    dc_append(pool, events, event);
}

static bool read_json(struct dc_pool *pool, const char *text, dc_vendor_events *events)
{
    json_t *list = json_loads(text, 0, NULL), *item;
    size_t i;
    json_array_foreach (list, i, item)
        add(pool, events,
            (struct dc_vendor_event){
                .name = dc_json_text(pool, item, "EventName"),
                .unit = dc_json_text(pool, item, "Unit"),
                .description = dc_json_text(pool, item, "BriefDescription"),
                .scale_unit = dc_json_text(pool, item, "ScaleUnit"),
            },
            json_string_value(json_object_get(item, "Encoding")));
    bool is_list = json_is_array(list);
    json_decref(list);
    return is_list;
}

/* The encoding names one box even where all have the event, but its description ends "Unit: X". */
static const char *unit_in(const char *description)
{
    static const char mark[] = "Unit:";
    const char *space = strrchr(description, ' '), *last = NULL;
    for (const char *at = description; (at = strstr(at, mark)); at++)
        last = at;
    return last && last + strlen(mark) == space ? space + 1 : NULL;
}

/* `lines` are a name, a [description] that may be wrapped, and an encoding. */
static void add_entry(struct dc_pool *pool, const dc_strings *lines, dc_vendor_events *events)
{
    if (lines->len < 2)
        return;
    struct dc_vendor_event event = {.name = lines->at[0]};
    char *description = dc_join(pool, &(dc_strings){lines->at + 1, lines->len - 2, 0}, " ");
    if (*description == '[' && dc_ends_with(description, "]")) {
        description[strlen(description) - 1] = '\0';
        event.description = dc_trim(description + 1);
        event.unit = unit_in(description);
    }
    add(pool, events, event, lines->at[lines->len - 1]);
}

/* A name is indented by two spaces, what belongs to it by more, and a heading by none. */
static void read_text(struct dc_pool *pool, char *text, dc_vendor_events *events)
{
    dc_strings entry = {0};
    while (text) {
        char *line = strsep(&text, "\n");
        size_t indent = strspn(line, " ");
        if (indent <= 2) {
            add_entry(pool, &entry, events);
            entry.len = 0;
        }
        if (indent == 2 || (indent > 2 && entry.len))
            dc_append(pool, &entry, dc_trim(line));
    }
    add_entry(pool, &entry, events);
}

/* perf also prints the events of sysfs, whether or not it knows the processor. */
static bool has_core_names(const struct dc_machine *machine, const dc_vendor_events *events)
{
    dc_each (event, events) {
        const struct dc_pmu *pmu = dc_machine_pmu(machine, event->unit);
        struct perf_event_attr generic;
        if (pmu && pmu->kind == DC_PMU_CORE && !dc_pmu_has_alias(pmu, event->name) &&
            !dc_generic_find(event->name, &generic))
            return true;
    }
    return false;
}

int dc_perf_list_events(struct dc_pool *pool, const struct dc_machine *machine,
                        dc_vendor_events *events, struct dc_error *error)
{
    static const char *const as_json[] = {"list", "--json", "--deprecated", "pmu", NULL};
    static const char *const as_text[] = {"list", "--details", "--deprecated", "pmu", NULL};
    char *output;
    enum dc_program_outcome outcome = dc_perf_ask(pool, machine, as_json, &output, error);
    if (outcome == DC_PROGRAM_UNUSABLE)
        return -1;
    if (outcome == DC_PROGRAM_ANSWERED && read_json(pool, output, events)) {
        dc_release(output);
    } else {
        if (dc_perf_ask(pool, machine, as_text, &output, error) != DC_PROGRAM_ANSWERED)
            return -1;
        read_text(pool, output, events);
    }
    if (machine->core_pmus ? has_core_names(machine, events) : events->len)
        return 0;
    return dc_fail(error, DC_CANNOT,
                   "'perf list' shows none with an encoding for this processor (%s)",
                   dc_processor_id(pool, machine, NULL));
}
