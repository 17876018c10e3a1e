#include "formula/select.h"

#include <string.h>
#include <strings.h>

#include "formula/formula.h"
#include "formula/sources.h"

/* In the order in which a name is looked for. */
enum source { FILES, SAVED, BUILT_IN, PROCESSOR, SOURCES };

struct selection {
    struct dc_pool *pool;
    const struct dc_metric_request *request;
    const struct dc_machine *machine;
    struct dc_metrics sources[SOURCES];
    bool has_asked;           /* for the processor's, which takes time */
    struct dc_reason missing; /* why there are none */
    struct dc_metrics *metrics;
    struct dc_error *error;
};

static int read_own_sources(struct selection *selection)
{
    dc_built_in_metrics(selection->pool, &selection->sources[BUILT_IN]);
    return dc_file_metrics(selection->pool, &selection->request->files, &selection->sources[FILES],
                           selection->error);
}

/* Only a folder that can't be used is an error. */
static int read_processor(struct selection *selection)
{
    struct dc_pool *pool = selection->pool;
    struct dc_metrics *metrics = &selection->sources[PROCESSOR];
    struct dc_error *error = selection->error;
    const char *folder = selection->request->event_tables;
    if (selection->has_asked)
        return 0;
    selection->has_asked = true;
    if (!(folder ? dc_table_metrics(pool, selection->machine, folder, metrics, error)
                 : dc_perf_metrics(pool, selection->machine, metrics, error)))
        return 0;
    selection->missing = (struct dc_reason){
        dc_format(pool, "perf's metrics are not known: %s.", error->cause),
        "Install a recent perf, or give --metric-file a file of its tools/perf/pmu-events."};
    return folder && error->fault != DC_CANNOT ? dc_locate(error, "--event-tables") : 0;
}

static const char *no_constant(void *context, const char *name)
{
    (void)context, (void)name;
    return NULL;
}

/* A fault in the user's own file is refused, even where the metric came with a group. */
static int check_formula(const struct selection *selection, const struct dc_metric *metric)
{
    const struct dc_formula_scope scope = {&selection->sources[FILES], no_constant, NULL};
    struct dc_formula formula;
    bool is_bad = dc_metric_compile(selection->pool, metric, &scope, &formula, selection->error) &&
                  selection->error->fault == DC_USAGE;
    return is_bad ? dc_locate(selection->error, "--metric-file") : 0;
}

/* The user's file takes the place of what a result file kept; perf's present formulas don't. */
static void take_source(const struct selection *selection, enum source source)
{
    dc_each (metric, &selection->sources[source]) {
        struct dc_metric *kept = dc_metrics_add(selection->pool, selection->metrics, *metric);
        if (source != FILES)
            continue;
        const struct dc_metric before = *kept;
        *kept = **metric;
        kept->namesake = before.namesake;
        kept->is_shown = before.is_shown;
        kept->is_optional = before.is_optional;
    }
}

static void show(const struct selection *selection, const struct dc_metric *metric,
                 bool is_optional)
{
    struct dc_metric *kept = dc_metrics_add(selection->pool, selection->metrics, metric);
    kept->is_optional = is_optional && (kept->is_optional || !kept->is_shown);
    for (struct dc_metric *it = dc_metrics_named(selection->metrics, kept->name); it;
         it = it->namesake)
        it->is_shown &= !dc_same(it->name, kept->name) || !dc_same(it->pmu, kept->pmu);
    kept->is_shown = true;
}

static bool is_in_group(const struct dc_metric *metric, const char *name,
                        int (*compare)(const char *, const char *))
{
    dc_each (group, &metric->groups)
        if (compare(*group, name) == 0)
            return true;
    return false;
}

/* 1 if the source has the name, 0 if not, or -1. A result file may have only part of a group. */
static int find(struct selection *selection, enum source source, const char *name,
                int (*compare)(const char *, const char *))
{
    int found = 0;
    if (source == PROCESSOR && read_processor(selection))
        return -1;
    dc_each (each, &selection->sources[source]) {
        const struct dc_metric *metric = *each;
        bool is_named = compare(metric->name, name) == 0;
        if (!is_named && (source == SAVED || !is_in_group(metric, name, compare)))
            continue;
        if (source == FILES && check_formula(selection, metric))
            return -1;
        if (!found++)
            take_source(selection, source);
        /* One core type's may be lacking, as on a machine whose other cores are off. */
        show(selection, metric, !is_named || metric->pmu);
    }
    return found > 0;
}

static int refuse_name(const struct selection *selection, const char *name)
{
    struct dc_nearest nearest = {.word = name};
    for (enum source source = 0; source < SOURCES; source++) {
        dc_each (metric, &selection->sources[source]) {
            dc_nearest_offer(&nearest, (*metric)->name);
            dc_each (group, &(*metric)->groups)
                dc_nearest_offer(&nearest, *group);
        }
    }
    dc_fail(selection->error, DC_USAGE, "no metric or metric group is called '%.200s'", name);
    if (!name[strspn(name, "0123456789")] && *name)
        return dc_remedy(selection->error, "-M is perf's. For hyperfine's most runs, use -r N.");
    const char *missing = dc_reason_text(selection->pool, selection->missing);
    if (!missing && !nearest.best &&
        (strcasestr(name, "topdown") || strcasestr(name, "pipeline") || strcasestr(name, "tma_")))
        missing = "Top-down is TopdownL1 on Intel, and PipelineL1 on AMD from Zen 4 on. It needs a "
                  "PMU, and a perf that knows the processor or --metric-file.";
    return dc_remedy(selection->error, "%s%s%s",
                     nearest.best ? dc_format(selection->pool, "Did you mean '%s'?", nearest.best)
                                  : "'detcount list --metrics' shows them.",
                     missing ? " " : "", missing ? missing : "");
}

static int select_name(struct selection *selection, const char *name)
{
    int found = 0;
    for (enum source source = 0; source < SOURCES && !found; source++) {
        found = find(selection, source, name, strcmp);
        /* As in perf, case is ignored; but IPC is perf's where it has one, and ipc is ours. */
        if (!found && source != BUILT_IN)
            found = find(selection, source, name, strcasecmp);
    }
    found = found ? found : find(selection, BUILT_IN, name, strcasecmp);
    dc_each (saved, &selection->sources[SAVED])
        found = found ? found : (*saved)->is_shown && is_in_group(*saved, name, strcasecmp);
    return found ? DC_MIN(found, 0) : refuse_name(selection, name);
}

int dc_metrics_select(struct dc_pool *pool, const struct dc_metric_request *request,
                      const struct dc_machine *machine, struct dc_metrics *metrics,
                      struct dc_error *error)
{
    struct selection selection = {pool, request, machine, .metrics = metrics, .error = error};
    dc_metrics_merge(pool, &selection.sources[SAVED], metrics);
    if (read_own_sources(&selection))
        return -1;
    if (request->files.len && !request->names.len) {
        dc_fail(error, DC_USAGE, "--metric-file only says what metrics there are");
        return dc_remedy(error, "Name some with -M, as in -M %.200s.",
                         selection.sources[FILES].at[0]->name);
    }
    dc_each (name, &request->names)
        if (select_name(&selection, *name))
            return -1;
    return 0;
}

int dc_metrics_list(struct dc_pool *pool, const struct dc_metric_request *request,
                    const struct dc_machine *machine, struct dc_metrics *metrics,
                    struct dc_reason *missing, struct dc_error *error)
{
    struct selection selection = {pool, request, machine, .metrics = metrics, .error = error};
    if (read_own_sources(&selection) || read_processor(&selection))
        return -1;
    for (enum source source = 0; source < SOURCES; source++)
        take_source(&selection, source);
    *missing = selection.missing;
    return 0;
}
