#include "output.h"

#include <sys/ioctl.h>

#include "base/terms.h"
#include "destination.h"
#include "table/render.h"

enum { NARROWEST_PROSE = 40, WIDEST_PROSE = 100 };

static const struct format {
    const char *name;
    void (*render)(const struct dc_canvas *canvas, const struct dc_page *page);
} formats[] = {
    {"text", dc_render_text},
    {"json", dc_render_json},
};

const struct option_group output_options = {
    "Output",
    (const struct option_spec[]){
        {"format", 0, OPTION_VALUE, "FORMAT", "text (the default) or json"},
        {"output", 'o', OPTION_PATH, "FILE", "Write the report here instead of standard output"},
        {0},
    },
};

struct output {
    struct dc_pool *pool;
    const struct format *format;
    struct destination *destination;
};

static const struct format *choose_format(const setting_list *settings, struct dc_error *error)
{
    const struct setting *setting = option_find(settings, "format");
    const char *names[DC_LENGTH(formats) + 1] = {0};
    for (size_t i = 0; i < DC_LENGTH(formats); i++)
        names[i] = formats[i].name;
    int found = setting ? dc_term_parse(names, "format", setting->value, error) : 0;
    if (found >= 0)
        return &formats[found];
    option_blame(setting, error);
    return NULL;
}

struct output *output_open(struct dc_pool *pool, const setting_list *settings,
                           struct dc_error *error)
{
    struct output *output = dc_new(pool, struct output, 1);
    output->pool = pool;
    output->format = choose_format(settings, error);
    if (output->format)
        output->destination = destination_open(pool, option_text(settings, "output"), error);
    return output->destination ? output : NULL;
}

int output_check(const struct output *output, const struct dc_table *rows, struct dc_error *error)
{
    (void)output, (void)rows, (void)error;
    return 0;
}

static size_t prose_width(FILE *file)
{
    struct winsize window;
    if (ioctl(fileno(file), TIOCGWINSZ, &window) || window.ws_col < NARROWEST_PROSE)
        return WIDEST_PROSE;
    return DC_MIN(window.ws_col, WIDEST_PROSE);
}

int output_print(struct output *output, const struct dc_page *page, struct dc_error *error)
{
    struct dc_page shown = *page;
    if (!shown.rows)
        shown.rows = dc_table_new(output->pool, NULL, 0);
    if (!page->sections.len)
        dc_append(output->pool, &shown.sections, shown.rows);
    struct dc_table **sections = shown.sections.at;
    size_t count = shown.sections.len;
    shown.sections = (__typeof__(shown.sections)){0};
    for (size_t i = 0; i < count; i++)
        if (sections[i]->rows.len && sections[i]->columns.len)
            dc_append(output->pool, &shown.sections, sections[i]);
    FILE *file = output_stream(output);
    struct dc_canvas canvas = {.file = file, .pool = dc_pool_new(), .width = prose_width(file)};
    output->format->render(&canvas, &shown);
    dc_pool_free(canvas.pool);
    return output_finish(output, error);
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
    if (output)
        destination_close(output->destination);
}
