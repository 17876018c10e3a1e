#include <string.h>

#include "base/number.h"
#include "commands/list_metrics.h"
#include "io/metric_options.h"
#include "machine/sysfs.h"
#include "machine/tracefs.h"
#include "report/cells.h"
#include "study/doctor/listing.h"
#include "study/event_key.h"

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
    {"encodings", NULL, DC_STYLE_PLAIN, 0},
    {"encoding", NULL, DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
};

static const struct dc_column encoding_columns[] = {
    {.name = "pmu"}, {.name = "type"}, {.name = "config"}, {.name = "config1"}, {.name = "from"},
};

static const struct option_group list_options = {
    "Names",
    (const struct option_spec[]){
        {"metrics", 'M', OPTION_FLAG, NULL, "List metrics, and whether each can be measured here"},
        METRIC_FILE_OPTION,
        EVENT_TABLES_OPTION,
        {0},
    },
};

/* In the order of the page. The back ends' own events follow, and then tracepoints. */
static const struct dc_pair kinds[] = {
    {"typed", "As typed"},
    {"generic", "Hardware events"},
    {"cache", "Cache events"},
    {"software", "Software events"},
    {"time", "Times"},
    {"sysfs", "Events that PMUs name in sysfs"},
    {"perf", "This processor's events, from perf's tables"},
    {"libpfm4", "This processor's events, from libpfm4"},
};

struct list_layout {
    struct dc_pool *pool;
    const struct dc_host *host;
    const dc_listing *listing;
    bool is_borrowed; /* the machine is another, so nothing was opened */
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

static struct dc_cell encodings_cell(struct dc_pool *pool, const dc_encoding_labels *labels)
{
    struct dc_table *table = dc_table_new(pool, encoding_columns, DC_LENGTH(encoding_columns));
    dc_each (label, labels) {
        const struct dc_cell values[DC_LENGTH(encoding_columns)] = {
            dc_text_cell(label->pmu),     dc_number_cell(label->type), dc_text_cell(label->config),
            dc_text_cell(label->config1), dc_text_cell(label->from),
        };
        memcpy(dc_table_add_row(table), values, sizeof(values));
    }
    return (struct dc_cell){DC_CELL_TABLE, .table = table};
}

static void add_row(struct list_layout *layout, const struct dc_listed_event *event)
{
    struct dc_pool *pool = layout->pool;
    const struct dc_availability *found = &event->availability;
    bool opens = found->status == DC_STATUS_OK;
    dc_encoding_labels labels = {0};
    if (found->event)
        labels = dc_event_labels(pool, layout->host->machine, found->event);
    const struct dc_cell values[DC_LENGTH(columns)] = {
        dc_text_cell(event->known.name),
        dc_text_cell(event->known.origin),
        layout->is_borrowed && opens ? dc_text_cell(NULL) : dc_bool_cell(opens),
        dc_text_cell(layout->is_borrowed && opens ? NULL : verdict_of(event)),
        dc_text_cell(dc_status_names[found->status]),
        dc_bool_cell(event->tried),
        dc_text_cell(opens ? dc_privilege_names[found->privilege] : NULL),
        dc_bool_cell(found->system_wide),
        dc_text_cell(found->unit),
        dc_text_cell(event->known.description),
        dc_text_cell(dc_reason_text(pool, found->why)),
        encodings_cell(pool, &labels),
        dc_text_cell(labels.len ? dc_labels_text(pool, &labels) : NULL),
    };
    memcpy(dc_table_add_row(layout->page.rows), values, sizeof(values));
    if (found->event && found->event->remark.text)
        dc_finding_add_row(pool, &layout->page.findings, found->event->remark_code,
                           dc_name_key(pool, event->known.name), found->event->remark.text,
                           found->event->remark.remedy);
}

static void fold_tracepoints(struct list_layout *layout, const bool *keep, size_t count, bool open)
{
    struct dc_pool *pool = layout->pool;
    dc_strings systems = {0};
    dc_each (event, layout->listing)
        if (keep[event - layout->listing->at])
            dc_add_once(pool, &systems, "%.*s", (int)strcspn(event->known.name, ":"),
                        event->known.name);
    dc_finding_add(pool, &layout->page.findings, DC_CODE_DISPLAY,
                   dc_format(pool, "There are also %s tracepoints, %s.", dc_count_text(pool, count),
                             open ? "and the one that was tried opens" : "which do not open"),
                   dc_format(pool, "\"detcount list 'SYSTEM:*'\" shows those of one system: %s.",
                             dc_join(pool, &systems, ", ")));
}

static void add_kind(struct list_layout *layout, const char *kind, const char *title)
{
    struct dc_pool *pool = layout->pool;
    struct dc_page *page = &layout->page;
    bool *keep = dc_new(pool, bool, layout->listing->len);
    size_t count = 0, opening = 0;
    bool is_sampled = false;
    dc_each (event, layout->listing) {
        if (!dc_same(event->known.origin, kind))
            continue;
        keep[event - layout->listing->at] = true;
        count++;
        opening += event->availability.status == DC_STATUS_OK;
        is_sampled |= !event->tried && !layout->is_borrowed;
    }
    bool is_long = dc_same(kind, "perf") || dc_same(kind, "libpfm4") || dc_same(kind, "cache");
    if (!count)
        return;
    if (layout->is_overview && dc_same(kind, "tracepoint")) {
        fold_tracepoints(layout, keep, count, opening);
    } else if (layout->is_overview && is_long && !opening) {
        dc_finding_add(
            pool, &page->findings, DC_CODE_DISPLAY,
            dc_format(pool, "None of the %s %s events opens.", dc_count_text(pool, count), kind),
            dc_format(pool, "'detcount list %s' shows them.", kind));
    } else {
        const char *shown =
            layout->is_borrowed ? "event,encoding,+description" : "event,finding,+description";
        add_section(page, dc_table_view(page->rows, shown, keep), title);
        if (is_sampled)
            dc_finding_add(pool, &page->findings, DC_CODE_HINT,
                           "Closing a tracepoint is slow, so one was tried for all.",
                           dc_format(pool, "A pattern that matches %d or fewer has each tried.",
                                     DC_MAX_TRACEPOINTS_TRIED));
    }
}

static void find_refusals(struct list_layout *layout)
{
    enum { MAX_REASONS = 6 };
    struct dc_pool *pool = layout->pool;
    struct dc_findings all = {0};
    dc_each (event, layout->listing) {
        struct dc_reason why = event->availability.why;
        if (why.text)
            dc_finding_add_row(pool, &all, DC_CODE_UNAVAILABLE,
                               dc_name_key(pool, event->known.name), why.text,
                               dc_same(why.remedy, DC_SEE_LIST) ? NULL : why.remedy);
    }
    for (size_t i = 0; i < DC_MIN(all.len, MAX_REASONS); i++)
        dc_finding_merge(pool, &layout->page.findings, all.at[i]);
    if (all.len > MAX_REASONS)
        dc_finding_add(pool, &layout->page.findings, DC_CODE_DISPLAY,
                       "Other events have other reasons.", "--columns event,why gives them.");
}

static void find_limits(struct list_layout *layout)
{
    struct dc_pool *pool = layout->pool;
    struct dc_findings *findings = &layout->page.findings;
    const struct dc_reason *ban = &layout->host->no_kernel;
    bool hardware_opens = false, lists_tracepoints = false;
    dc_each (event, layout->listing) {
        const char *origin = event->known.origin;
        lists_tracepoints |= dc_same(origin, "tracepoint");
        if (event->availability.status != DC_STATUS_OK)
            continue;
        hardware_opens |=
            dc_same(origin, "generic") || dc_same(origin, "perf") || dc_same(origin, "libpfm4");
        if (event->availability.stays_zero && ban->text)
            dc_finding_add_row(
                pool, findings, DC_CODE_ALWAYS_ZERO, dc_name_key(pool, event->known.name),
                dc_format(pool,
                          "such an event reads 0, since it happens only in the kernel, and %s",
                          ban->text),
                ban->remedy);
    }
    if (hardware_opens)
        dc_finding_add(pool, findings, DC_CODE_HINT,
                       "A hardware event can open and still count nonsense.",
                       "'detcount doctor' checks some against known counts.");
    if (lists_tracepoints)
        return;
    struct dc_tracefs tracefs = dc_tracefs_open(pool, layout->host->machine);
    if (!tracefs.path)
        dc_finding_add(pool, findings, DC_CODE_UNAVAILABLE,
                       dc_format(pool, "Tracepoints are not listed: %s.", tracefs.cause),
                       dc_tracefs_remedy(pool, &tracefs));
    dc_tracefs_close(&tracefs);
}

static void find_missing_names(struct list_layout *layout)
{
    struct dc_reason missing = dc_catalog_missing(layout->host->catalog);
    /* On a machine with no PMU, nothing would help. */
    if (missing.remedy || (missing.text && layout->is_borrowed))
        dc_finding_add(layout->pool, &layout->page.findings, DC_CODE_UNAVAILABLE, missing.text,
                       missing.remedy);
    if (layout->is_borrowed)
        dc_finding_add(layout->pool, &layout->page.findings, DC_CODE_HINT,
                       "SYSFS_PATH or PERF_CPUID names another machine, so no event was opened.",
                       NULL);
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
        .is_borrowed = dc_machine_is_borrowed(host->machine),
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
        add_row(&layout, event);
    find_refusals(&layout);
    find_missing_names(&layout);
    if (!layout.is_borrowed)
        find_limits(&layout);
    for (size_t i = 0; i < DC_LENGTH(kinds); i++)
        add_kind(&layout, kinds[i].name, kinds[i].value);
    dc_providers providers = dc_catalog_providers(host->catalog);
    dc_each (provider, &providers)
        add_kind(&layout, (*provider)->name, (*provider)->title);
    add_kind(&layout, "tracepoint", "Tracepoints");
    return output_print(output, &layout.page, error);
}

static int list(struct invocation *invocation, struct dc_error *error)
{
    const struct dc_machine *machine = dc_machine_from_environment(invocation->pool);
    if (!dc_same(machine->sysfs, "/sys") &&
        !dc_sysfs_exists("%s/bus/event_source/devices", machine->sysfs)) {
        dc_fail(error, DC_USAGE, "SYSFS_PATH: %s has no bus/event_source/devices", machine->sysfs);
        return dc_remedy(error, "Set it to a copy of a machine's /sys, or unset it.");
    }
    bool wants_metrics = option_find(&invocation->settings, "metrics") ||
                         option_find(&invocation->settings, "metric-file");
    return run_on_host(invocation, machine, wants_metrics ? list_metrics : print, error);
}

const struct command list_command = {
    .name = "list",
    .summary = "List events or metrics, and whether each opens here",
    .usage = "[PATTERN...]",
    .examples =
        "  detcount list\n"
        "  detcount list branch\n"
        "  detcount list 'syscalls:sys_enter_open*' software\n"
        "  detcount list --metrics TopdownL1\n"
        "  detcount list r11c4 --columns event,opens,why\n\n"
        "A pattern is a part of a name, a glob, a whole event, or a kind: generic, cache,\n"
        "software, sysfs, perf, libpfm4, tracepoint, or a prefix such as step. Case is ignored.\n"
        "As in perf, SYSFS_PATH and PERF_CPUID give another machine's names.\n",
    .groups = (const struct option_group *const[]){&list_options, &output_options, NULL},
    .run = list,
};
