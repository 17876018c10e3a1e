#include <errno.h>
#include <string.h>
#include <strings.h>

#include "analysis/compare/findings.h"
#include "io/destination.h"
#include "io/inputs.h"
#include "io/message.h"
#include "io/python.h"
#include "report/plot_input.h"
#include "table/render.h"

static const char *const kinds[] = {"svg", "png", "pdf", "html", NULL};
static const char *const figures[] = {"runs", "error", "sweep", "intervals", "grid", NULL};

static const struct option_group plot_options = {
    "What to draw",
    (const struct option_spec[]){
        {"output", 'o', OPTION_OUTPUT, "FILE", "Its ending chooses svg, png, pdf or html"},
        {"format", 0, OPTION_VALUE, "FORMAT", "One of those, whatever the file is called"},
        {"figure", 0, OPTION_LIST, "LIST",
         "runs, error, sweep, intervals, grid; by default the first four, or for many rows the "
         "grid"},
        {"title", 0, OPTION_VALUE, "TEXT", "A title above everything"},
        {0},
    },
};

struct plot {
    struct dc_pool *pool;
    const setting_list *settings;
    const char *kind;
    dc_strings figures;
    input_sets sources;
    FILE *input, *drawing;
};

static int choose_kind(struct plot *plot, struct dc_error *error)
{
    const char *path = option_text(plot->settings, "output");
    const struct setting *format = option_find(plot->settings, "format");
    if (format && dc_term_parse(kinds, "format", format->value, error) < 0)
        return option_blame(format, error);
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (const char *const *kind = kinds; *kind; kind++)
        if (format ? dc_same(*kind, format->value) : ending && !strcasecmp(*kind, ending + 1))
            plot->kind = *kind;
    if (path && plot->kind)
        return 0;
    if (path)
        dc_fail(error, DC_USAGE, "can't tell what kind of file %s should be", path);
    else
        dc_fail(error, DC_USAGE, "plot needs a file to write");
    return dc_remedy(error, "Give -o a name that ends in .svg, .png, .pdf or .html.");
}

static int read_figures(struct plot *plot, struct dc_error *error)
{
    plot->figures = option_values(plot->pool, plot->settings, "figure");
    dc_each (figure, &plot->figures)
        if (dc_term_parse(figures, "figure", *figure, error) < 0)
            return -1;
    return 0;
}

static int read_sources(struct plot *plot, struct dc_table *table, struct dc_error *error)
{
    bool intervals = !plot->figures.len || dc_contains(&plot->figures, "intervals");
    if (inputs_load(&plot->sources, plot->settings, intervals, error))
        return -1;
    /* A figure has no place for findings, as the HTML page has. */
    struct dc_findings findings = {0};
    dc_sides sides = inputs_sides(plot->pool, &plot->sources);
    dc_add_side_findings(plot->pool, &findings, &sides);
    print_findings(&findings, 0, dc_same(plot->kind, "html") ? DC_INVALID : DC_WARNING);
    dc_each (source, &plot->sources)
        plot_sources_add(table, source->label, &source->summary);
    return 0;
}

static int write_input(struct plot *plot, struct dc_error *error)
{
    static const struct dc_column requests[] = {{.name = "title"}, {.name = "figures"}};
    struct dc_page page = {.format = "detcount-plot",
                           .rows = plot_sources_new(plot->pool),
                           .extra = dc_table_new(plot->pool, requests, DC_LENGTH(requests))};
    dc_table_add_row(page.extra);
    dc_table_set(page.extra, "title", dc_text_cell(option_text(plot->settings, "title")));
    dc_table_set(page.extra, "figures", dc_strings_cell(plot->pool, &plot->figures));
    if (read_sources(plot, page.rows, error))
        return -1;
    dc_render_json(&(struct dc_canvas){.file = plot->input, .pool = plot->pool}, &page);
    if (fflush(plot->input) || ferror(plot->input))
        return dc_fail(error, DC_FAILURE, "can't hand the runs to Python: %s", strerror(errno));
    return 0;
}

static int draw(struct plot *plot, struct destination *destination, struct dc_error *error)
{
    plot->input = python_file(error);
    plot->drawing = plot->input ? python_file(error) : NULL;
    if (!plot->drawing || write_input(plot, error))
        return -1;
    int status = python_plot(plot->pool, plot->kind, plot->input, plot->drawing, error);
    if (status == SCRIPT_NOTHING_TO_DRAW) {
        dc_fail(error, DC_CANNOT, "there is nothing to draw");
        return dc_remedy(error,
                         "'runs' and 'grid' need a count, 'error' a multiplexed one with a truth, "
                         "'sweep' a swept parameter, and 'intervals' a run with -I.");
    }
    if (status)
        return -1;
    char bytes[BUFSIZ];
    rewind(plot->drawing);
    for (size_t count; (count = fread(bytes, 1, sizeof(bytes), plot->drawing));)
        fwrite(bytes, 1, count, destination_stream(destination));
    return destination_finish(destination, error);
}

static int plot_files(struct invocation *invocation, struct dc_error *error)
{
    struct plot plot = {.pool = invocation->pool, .settings = &invocation->settings};
    if (!invocation->operands.len) {
        dc_fail(error, DC_USAGE, "no file to plot");
        return dc_remedy(error, "Keep the runs with 'detcount run --save FILE', and name FILE.");
    }
    if (choose_kind(&plot, error) || read_figures(&plot, error) ||
        inputs_parse_labels(plot.pool, &invocation->operands, &plot.sources, error))
        return -1;
    struct destination *destination =
        destination_open(plot.pool, option_text(plot.settings, "output"), error);
    int status = destination ? draw(&plot, destination, error) : -1;
    destination_close(destination);
    if (plot.input)
        fclose(plot.input);
    if (plot.drawing)
        fclose(plot.drawing);
    inputs_free(&plot.sources);
    return status;
}

const struct command plot_command = {
    .name = "plot",
    .summary = "Draw figures, or write one HTML page, from saved runs",
    .usage = "[LABEL=]FILE... -o OUT",
    .examples = "  detcount plot runs.jsonl -o report.html\n"
                "  detcount plot runs.jsonl --figure error -e 'page-faults:u' -o error.pdf\n"
                "  detcount plot zen=a.jsonl skylake=b.jsonl -o machines.svg\n",
    .groups = (const struct option_group *const[]){&plot_options, &filter_options, &metric_options,
                                                   &analysis_options, NULL},
    .run = plot_files,
};
