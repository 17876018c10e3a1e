#include "io/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/terms.h"
#include "io/destination.h"
#include "io/message.h"
#include "options/habits.h"
#include "table/render.h"
#include "table/shape.h"

enum { NARROWEST_TERMINAL = 40, PIPED_WIDTH = 100 };

static const struct format {
    const char *name;
    void (*render)(const struct dc_canvas *canvas, const struct dc_page *page);
    bool for_people; /* shows the page's sections */
    bool lacks_findings, flat;
    bool (*suits)(const struct dc_table *rows); /* for one whose fields are fixed */
} formats[] = {
    {"text", dc_render_text, .for_people = true},
    {"json", dc_render_json, .for_people = false},
    {"csv", dc_render_csv, .lacks_findings = true, .flat = true},
    {"markdown", dc_render_markdown, .for_people = true},
    {"latex", dc_render_latex, .for_people = true, .lacks_findings = true},
    {"github-benchmark", dc_render_github_benchmark, .lacks_findings = true,
     .suits = dc_suits_github_benchmark},
};

const struct option_group output_options = {
    "Output",
    (const struct option_spec[]){
        {"format", 0, OPTION_VALUE, "FORMAT",
         "text (the default), json, csv, markdown or latex; for run and report also "
         "github-benchmark"},
        {"output", 'o', OPTION_OUTPUT, "FILE", "Write the report here instead of standard output"},
        {"columns", 0, OPTION_LIST, "LIST", "One table of these JSON fields or swept parameters"},
        {"sort", 0, OPTION_LIST, "LIST", "Order rows by these columns; -NAME descends"},
        {"pivot", 0, OPTION_LIST, "LIST",
         "Put these across, such as workload, mux or a parameter; --columns names the values"},
        {"wide", 0, OPTION_FLAG, NULL, "Wrap nothing, and keep the columns that would not fit"},
        {"verbose", 'v', OPTION_FLAG, NULL, "Show every row, and every finding in full"},
        {0},
    },
};

struct output {
    struct dc_pool *pool;
    const struct format *format;
    struct destination *destination;
    setting_list settings;
    dc_strings columns, sort, pivot;
    dc_pairs *parameters; /* NULL until they are known */
    DC_ARRAY(struct output *) exports;
};

static int blame(const struct output *output, const char *option, struct dc_error *error)
{
    return option_blame(option_find(&output->settings, option), error);
}

static int choose_format(struct output *output, const char *name, struct dc_error *error)
{
    const char *names[DC_LENGTH(formats) + 1] = {0};
    for (size_t i = 0; i < DC_LENGTH(formats); i++)
        names[i] = formats[i].name;
    int found = name ? dc_term_parse(names, "format", name, error) : 0;
    if (found < 0)
        return blame(output, "format", error);
    output->format = &formats[found];
    if (!output->format->suits || (!output->columns.len && !output->pivot.len))
        return 0;
    dc_fail(error, DC_USAGE, "the fields of --format %s are fixed", name);
    return dc_remedy(error, "Leave out --columns and --pivot.");
}

static struct output *open_one(struct dc_pool *pool, const setting_list *settings,
                               const char *format, const char *path, struct dc_error *error)
{
    struct output *output = dc_new(pool, struct output, 1);
    output->pool = pool;
    dc_each (setting, settings)
        dc_append(pool, &output->settings, *setting);
    output->columns = option_values(pool, settings, "columns");
    output->sort = option_values(pool, settings, "sort");
    output->pivot = option_values(pool, settings, "pivot");
    if (choose_format(output, format, error))
        return NULL;
    output->destination = destination_open(pool, path, error);
    return output->destination ? output : NULL;
}

struct output *output_open(struct dc_pool *pool, const setting_list *settings,
                           struct dc_error *error)
{
    static const char *const hyperfines[] = {"null", "pipe", "inherit", NULL};
    const char *report = option_text(settings, "output");
    if (report && dc_term_find(hyperfines, report) >= 0)
        print_warning("the report goes to a file called '%s'. A workload's output is dropped "
                      "unless you give --show-output.",
                      report);
    struct output *output =
        open_one(pool, settings, option_text(settings, "format"), report, error);
    for (const struct option_spec *option = export_options.options; output && option->name;
         option++) {
        const char *path = option_text(settings, option->name);
        if (!path)
            continue;
        struct output *export =
            open_one(pool, settings, strchr(option->name, '-') + 1, path, error);
        if (!export) {
            output_close(output);
            return NULL;
        }
        dc_append(pool, &output->exports, export);
    }
    return output;
}

void output_expect_parameters(struct output *output, const dc_strings *names)
{
    output->parameters = dc_new(output->pool, dc_pairs, 1);
    dc_each (name, names)
        dc_append(output->pool, output->parameters, {*name, ""});
}

/* Gives the page's rows the order, columns and pivot that were asked for. */
static int shape_rows(const struct output *output, struct dc_page *page, struct dc_error *error)
{
    if (output->format->suits && !output->format->suits(page->rows)) {
        dc_fail(error, DC_USAGE, "this command has no %s form", output->format->name);
        dc_remedy(error, "Use it with run or report, or choose json.");
        return blame(output, "format", error);
    }
    if (output->sort.len)
        page->rows = dc_table_sort(page->rows, &output->sort, error);
    if (!page->rows)
        return blame(output, "sort", error);
    if (output->columns.len || output->pivot.len || output->format->flat)
        page->rows = dc_table_spread(page->rows);
    struct dc_table *selected = dc_table_select(page->rows, &output->columns, error);
    if (!selected)
        return blame(output, "columns", error);
    if (output->pivot.len)
        page->rows =
            dc_table_pivot(page->rows, &output->pivot, &output->columns, &page->findings, error);
    else if (output->columns.len)
        page->rows = selected;
    return page->rows ? 0 : blame(output, "pivot", error);
}

int output_check(const struct output *output, const struct dc_table *rows, struct dc_error *error)
{
    struct dc_page page = {.rows = dc_table_new(output->pool, rows->columns.at, rows->columns.len)};
    dc_each (row, &rows->rows)
        dc_append(output->pool, &page.rows->rows, *row);
    if (!rows->rows.len && dc_table_column(rows, "parameters") && !output->format->suits) {
        if (!output->parameters)
            return 0;
        dc_table_add_row(page.rows);
        dc_table_set(page.rows, "parameters",
                     (struct dc_cell){.kind = DC_CELL_PAIRS, .pairs = output->parameters});
    }
    return shape_rows(output, &page, error);
}

static void add_section(const struct output *output, struct dc_page *page, struct dc_table *table)
{
    if (table->rows.len && table->columns.len)
        dc_append(output->pool, &page->sections, table);
}

static struct dc_table *sorted_section(const struct output *output, struct dc_table *section,
                                       struct dc_findings *findings)
{
    if (!output->sort.len || section->rows.len < 2)
        return section;
    struct dc_error error;
    struct dc_table *sorted = dc_table_sort(section, &output->sort, &error);
    if (sorted)
        return sorted;
    const char *name =
        section->title ? dc_format(output->pool, "The table '%s'", section->title) : "A table";
    dc_finding_add(
        output->pool, findings, DC_CODE_DISPLAY,
        dc_format(output->pool, "%s is not sorted, as it lacks a column of --sort.", name),
        "--columns gives one that is.");
    return section;
}

static int shape_page(const struct output *output, const struct dc_page *page,
                      struct dc_page *shown, struct dc_error *error)
{
    *shown = (struct dc_page){
        .format = page->format,
        .heading = page->heading,
        .rows = page->rows ? page->rows : dc_table_new(output->pool, NULL, 0),
        .extra = page->extra,
        .configurations = page->configurations,
    };
    dc_findings_merge(output->pool, &shown->findings, &page->findings);
    if (shape_rows(output, shown, error))
        return -1;
    if (output->columns.len || output->pivot.len) {
        add_section(output, shown, shown->rows);
        return 0;
    }
    shown->answer = page->answer;
    shown->footer = page->footer;
    shown->folded = page->folded;
    if (!page->sections.len)
        add_section(output, shown, shown->rows);
    else if (output->format->for_people)
        dc_each (section, &page->sections)
            add_section(output, shown, sorted_section(output, *section, &shown->findings));
    return 0;
}

static struct dc_canvas canvas_for(const struct output *output, FILE *file)
{
    struct winsize window;
    bool has_size = ioctl(fileno(file), TIOCGWINSZ, &window) == 0 && window.ws_col;
    const char *no_colour = getenv("NO_COLOR");
    return (struct dc_canvas){
        .file = file,
        .pool = dc_pool_new(),
        .width = has_size ? DC_MAX(window.ws_col, NARROWEST_TERMINAL) : PIPED_WIDTH,
        .wide = option_find(&output->settings, "wide"),
        .verbose = option_find(&output->settings, "verbose"),
        .colour =
            isatty(fileno(file)) && !(no_colour && *no_colour) && !dc_same(getenv("TERM"), "dumb"),
    };
}

int output_print(struct output *output, const struct dc_page *page, struct dc_error *error)
{
    struct dc_page shown;
    if (shape_page(output, page, &shown, error))
        return -1;
    print_findings(&shown.findings, shown.configurations, DC_INVALID);
    struct dc_canvas canvas = canvas_for(output, output_stream(output));
    output->format->render(&canvas, &shown);
    dc_pool_free(canvas.pool);
    if (output_finish(output, error))
        return -1;
    if (output->format->lacks_findings)
        print_findings(&shown.findings, shown.configurations, DC_INFO);
    dc_each (export, &output->exports)
        if (output_print(*export, page, error))
            return -1;
    return 0;
}

FILE *output_stream(struct output *output)
{
    return destination_stream(output->destination);
}

int output_finish(struct output *output, struct dc_error *error)
{
    return destination_finish(output->destination, error);
}

void output_close(struct output *output)
{
    if (!output)
        return;
    destination_close(output->destination);
    dc_each (export, &output->exports)
        output_close(*export);
}
