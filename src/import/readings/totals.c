/* Rows of totals and means, which would pass for runs. */
#include <string.h>
#include <strings.h>

#include "import/digits.h"
#include "import/forms.h"
#include "import/readings/row.h"

static bool is_total_word(const char *word, size_t length)
{
    static const char *const words[] = {
        "total",   "totals", "subtotal", "sum",   "summary", "overall", "all",     "mean",
        "average", "avg",    "median",   "min",   "max",     "minimum", "maximum", "stddev",
        "stdev",   "std",    "sd",       "summe", "gesamt",  "somme",   "moyenne", "mittelwert",
    };
    for (size_t i = 0; i < DC_LENGTH(words); i++)
        if (*words[i] == (*word | 0x20) && strncasecmp(word, words[i], length) == 0 &&
            !words[i][length])
            return true;
    return false;
}

bool dc_names_total(const char *label)
{
    label += strspn(label, " \t*");
    const char *blank = strrchr(label, ' '), *last = blank ? blank + 1 : label;
    /* "max 3" and "sum-1" may be runs, unlike "Mean of 3". */
    size_t first = strcspn(label, " :.(*");
    bool numbered = label[first] && dc_is_digit(label[first + 1]);
    return (is_total_word(label, first) && !numbered) || is_total_word(last, strcspn(last, ":*"));
}

/* The cell that calls the row a total, or NULL. */
static const char *find_total(const struct dc_readings_layout *layout, const char *run)
{
    if (run[dc_count_digits(run)] && dc_names_total(run))
        return run;
    const char *first = layout->sheet.cells.at->text;
    /* A column that is not ours may name programs, such as "max". */
    if (layout->first_is_ignored && !*run && strlen(first) > 3 && dc_names_total(first))
        return first;
    const char *event = dc_readings_cell(layout, layout->event).text;
    /* A numbered run is no total, whatever its event is called. */
    if (dc_is_digit(*run))
        return NULL;
    bool is_ours = *dc_readings_cell(layout, layout->source).text;
    return !is_ours && !strpbrk(event, ".-_/") && dc_names_total(event) ? event : NULL;
}

/* A total in another language shows only by having no number. */
static void watch_run(struct dc_readings_layout *layout, const char *run)
{
    struct dc_reader *reader = layout->sheet.reader;
    bool numbered = dc_is_digit(*run) || strpbrk(run, "0123456789");
    if (*run && !numbered && layout->has_numbered_runs && !layout->has_named_runs)
        dc_reader_finding(
            reader, DC_CODE_INPUT_DOUBTFUL, "If it is a total or a mean, remove it.",
            "In %s, '%.40s' on line %zu follows numbered runs, and was read as a run.",
            reader->name, run, reader->line.number);
    layout->has_numbered_runs |= numbered;
    layout->has_named_runs |= !numbered;
}

bool dc_readings_skip_total(struct dc_readings_layout *layout)
{
    struct dc_reader *reader = layout->sheet.reader;
    const char *run = dc_readings_cell(layout, DC_READINGS_RUN).text;
    const char *total = find_total(layout, run);
    if (!total)
        watch_run(layout, run);
    else if (!layout->has_totals)
        dc_reader_finding(reader, DC_CODE_INPUT_LEFT_OUT, "If it is a run, give it another name.",
                          "In %s, rows of totals or means were left out, from '%.40s' on line %zu.",
                          reader->name, total, reader->line.number);
    layout->has_totals |= total != NULL;
    return total;
}
