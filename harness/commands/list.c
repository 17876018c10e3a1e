#include <string.h>

#include "base/number.h"
#include "io/output.h"
#include "machine/tracefs.h"
#include "options/command.h"
#include "study/doctor/listing.h"

static const struct dc_column columns[] = {
    {"event", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"kind", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"opens", NULL, DC_STYLE_PLAIN, 0},
    {"finding", "opens", DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
    {"status", NULL, DC_STYLE_PLAIN, 0},
    {"tried", NULL, DC_STYLE_PLAIN, 0},
    {"privilege", NULL, DC_STYLE_PLAIN, 0},
    {"system_wide", NULL, DC_STYLE_PLAIN, 0},
    {"unit", NULL, DC_STYLE_PLAIN, 0},
    {"description", NULL, DC_STYLE_PLAIN, 0},
    {"why", NULL, DC_STYLE_PLAIN, 0},
};

/* In the order of the page. */
static const struct dc_pair kinds[] = {
    {"typed", "As typed"},
    {"generic", "Hardware events"},
    {"cache", "Cache events"},
    {"software", "Software events"},
    {"sysfs", "Events that PMUs name in sysfs"},
    {"libpfm4", "This processor's events, from libpfm4"},
    {"step", "Counted by single-stepping"},
    {"valgrind", "Counted by Valgrind"},
    {"tracepoint", "Tracepoints"},
};

struct list_layout {
    struct dc_pool *pool;
    const struct dc_host *host;
    const dc_listing *listing;
    bool is_overview; /* no pattern was given, so what would bury the rest is folded */
    struct dc_page page;
};

static const char *verdict_of(const struct dc_listed_event *event)
{
    const struct dc_availability *found = &event->availability;
    if (found->status == DC_STATUS_NOT_PERMITTED)
        return "not permitted";
    if (found->status != DC_STATUS_OK)
        return found->status == DC_STATUS_NOT_COUNTED ? "never runs" : "no";
    if (found->stays_zero)
        return "reads 0";
    if (!event->tried)
        return "likely";
    return found->system_wide ? "with -a" : "yes";
}

static void add_row(struct dc_table *table, const struct dc_listed_event *event)
{
    const struct dc_availability *found = &event->availability;
    bool opens = found->status == DC_STATUS_OK;
    const struct dc_cell values[DC_LENGTH(columns)] = {
        dc_text_cell(event->known.name),
        dc_text_cell(event->known.origin),
        dc_bool_cell(opens),
        dc_text_cell(verdict_of(event)),
        dc_text_cell(dc_status_names[found->status]),
        dc_bool_cell(event->tried),
        dc_text_cell(opens ? dc_privilege_names[found->privilege] : NULL),
        dc_bool_cell(found->system_wide),
        dc_text_cell(found->unit),
        dc_text_cell(event->known.description),
        dc_text_cell(found->why),
    };
    memcpy(dc_table_add_row(table), values, sizeof(values));
}

static void note_systems(struct list_layout *layout, const bool *keep, size_t count, bool open)
{
    dc_strings systems = {0};
    for (size_t i = 0; i < layout->listing->len; i++) {
        const struct dc_listed_event *event = &layout->listing->at[i];
        if (!keep[i])
            continue;
        const char *name = event->known.name;
        dc_add_once(layout->pool, &systems, "%.*s", (int)strcspn(name, ":"), name);
    }
    dc_add_once(layout->pool, &layout->page.notes,
                "There are also %s tracepoints, %s. \"detcount list 'SYSTEM:*'\" shows those of "
                "one system: %s.",
                dc_count_text(layout->pool, count),
                open ? "and the one that was tried opens" : "which do not open",
                dc_join(layout->pool, &systems, ", "));
}

static void add_section(struct list_layout *layout, const struct dc_pair *kind)
{
    struct dc_pool *pool = layout->pool;
    bool *keep = dc_new(pool, bool, layout->listing->len);
    size_t count = 0, opening = 0;
    bool is_sampled = false;
    dc_each (event, layout->listing) {
        if (!dc_same(event->known.origin, kind->name))
            continue;
        keep[event - layout->listing->at] = true;
        count++;
        opening += event->availability.status == DC_STATUS_OK;
        is_sampled |= !event->tried;
    }
    bool is_long = dc_same(kind->name, "libpfm4") || dc_same(kind->name, "cache");
    if (!count)
        return;
    if (layout->is_overview && dc_same(kind->name, "tracepoint")) {
        note_systems(layout, keep, count, opening);
    } else if (layout->is_overview && is_long && !opening) {
        dc_add_once(pool, &layout->page.notes,
                    "None of the %s %s events opens. 'detcount list %s' shows them.",
                    dc_count_text(pool, count), kind->name, kind->name);
    } else {
        struct dc_table *view =
            dc_table_view(layout->page.rows, "event,finding,+description", keep);
        view->title = kind->value;
        dc_append(pool, &layout->page.sections, view);
        if (is_sampled)
            dc_add_once(pool, &layout->page.notes,
                        "Closing a tracepoint is slow, so one was tried for all. A pattern that "
                        "matches %d or fewer has each tried.",
                        DC_MAX_TRACEPOINTS_TRIED);
    }
}

/* A reason written for `run` may end by sending the reader here. */
static const char *less_pointer(struct dc_pool *pool, const char *why)
{
    const char *pointer = strstr(why, " 'detcount list'");
    return pointer ? dc_strndup(pool, why, (size_t)(pointer - why)) : why;
}

static void note_refusals(struct list_layout *layout)
{
    enum { MAX_REASONS = 6, MAX_NAMES = 3 };
    struct dc_pool *pool = layout->pool;
    dc_strings reasons = {0};
    dc_each (event, layout->listing)
        if (event->availability.why)
            dc_add_once(pool, &reasons, "%s", event->availability.why);
    for (size_t i = 0; i < DC_MIN(reasons.len, MAX_REASONS); i++) {
        dc_strings names = {0};
        dc_each (event, layout->listing)
            if (dc_same(event->availability.why, reasons.at[i]))
                dc_append(pool, &names, event->known.name);
        dc_add_once(pool, &layout->page.notes, "%s: %s", dc_join_prose(pool, &names, MAX_NAMES),
                    less_pointer(pool, reasons.at[i]));
    }
    if (reasons.len > MAX_REASONS)
        dc_add_once(pool, &layout->page.notes, "--columns event,why gives the other reasons.");
}

static void note_limits(struct list_layout *layout)
{
    struct dc_pool *pool = layout->pool;
    dc_strings *notes = &layout->page.notes;
    bool hardware_opens = false, lists_tracepoints = false;
    dc_each (event, layout->listing) {
        const char *origin = event->known.origin;
        lists_tracepoints |= dc_same(origin, "tracepoint");
        if (event->availability.status != DC_STATUS_OK)
            continue;
        hardware_opens |= dc_same(origin, "generic") || dc_same(origin, "libpfm4");
        if (event->availability.stays_zero && layout->host->no_kernel.text)
            dc_add_once(pool, notes, "An event that 'reads 0' happens only in the kernel, and %s",
                        dc_reason_text(pool, layout->host->no_kernel));
    }
    if (hardware_opens)
        dc_add_once(pool, notes,
                    "A hardware event can open and still count nonsense. 'detcount doctor' checks "
                    "some against known counts.");
    if (lists_tracepoints)
        return;
    struct dc_tracefs tracefs = dc_tracefs_open(pool, layout->host->machine);
    if (!tracefs.path)
        dc_add_once(pool, notes, "Tracepoints are not listed: %s.%s%s", tracefs.cause,
                    tracefs.command ? " Run as root, or run: " : "",
                    tracefs.command ? tracefs.command : "");
    dc_tracefs_close(&tracefs);
}

static int print(struct invocation *invocation, struct dc_host *host, struct output *output,
                 struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    dc_strings patterns = invocation->operands;
    dc_known_events events = {0};
    struct list_layout layout = {
        .pool = pool,
        .host = host,
        .is_overview = !patterns.len,
        .page = {.format = "detcount-list",
                 .rows = dc_table_new(pool, columns, DC_LENGTH(columns))},
    };
    if (layout.is_overview)
        patterns = dc_split(pool, "*", ' ');
    if (output_check(output, layout.page.rows, error) ||
        dc_find_events(host->catalog, pool, &patterns, &events, error))
        return -1;
    dc_listing listing = dc_try_events(host, &events);
    layout.listing = &listing;
    dc_each (event, &listing)
        add_row(layout.page.rows, event);
    note_refusals(&layout);
    note_limits(&layout);
    for (size_t i = 0; i < DC_LENGTH(kinds); i++)
        add_section(&layout, &kinds[i]);
    return output_print(output, &layout.page, error);
}

static int list(struct invocation *invocation, struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    struct output *output = output_open(pool, &invocation->settings, error);
    if (!output)
        return -1;
    struct dc_host host = dc_host_open(pool, dc_machine_read(pool, ""), DC_COUNTS_KERNEL_EVENTS);
    int status = print(invocation, &host, output, error);
    output_close(output);
    dc_host_close(&host);
    return status;
}

const struct command list_command = {
    .name = "list",
    .summary = "List events, and whether each opens here",
    .usage = "[PATTERN...]",
    .examples = "  detcount list\n"
                "  detcount list branch\n"
                "  detcount list 'syscalls:sys_enter_open*' software\n"
                "  detcount list r11c4 --columns event,opens,why\n\n"
                "A pattern is a part of a name, a glob, a whole event, or a kind: generic, cache,\n"
                "software, sysfs, libpfm4, step, valgrind or tracepoint. Case is ignored.\n",
    .groups = (const struct option_group *const[]){&output_options, NULL},
    .run = list,
};
