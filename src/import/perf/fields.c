#include "import/perf/fields.h"

#include <string.h>

#include "base/text.h"

static struct dc_span trimmed(const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    return (struct dc_span){start, (size_t)(end - start)};
}

static const char *find_separator(const char *text, const char *separator)
{
    if (!separator[1])
        return strchrnul(text, *separator);
    const char *found = strstr(text, separator);
    return found ? found : text + strlen(text);
}

/* Quotes come from a spreadsheet that saved the file again. */
void dc_perf_split(const char *text, const char *separator, struct dc_perf_row *row)
{
    row->separator = separator;
    row->commas_split = dc_same(separator, ",");
    row->split_decimal = false;
    row->length = 0;
    const char *end;
    do {
        enum dc_perf_state state;
        const char *quote = *text == '"' ? strchr(text + 1, '"') : NULL;
        end = find_separator(quote ? quote : text + dc_perf_scan_state(text, &state), separator);
        row->field[row->length++] = quote ? trimmed(text + 1, quote) : trimmed(text, end);
        text = *end ? end + strlen(separator) : end;
    } while (*end && row->length < DC_MAX_FIELDS);
    for (size_t i = 0; i < DC_LOOK_AHEAD; i++)
        row->field[row->length + i] = (struct dc_span){end, 0};
}

bool dc_span_is_whole(struct dc_span field)
{
    return field.length && dc_count_digits(field.at) == field.length;
}

bool dc_span_is_number(struct dc_span field, struct dc_digits *number)
{
    if (!field.length || !dc_is_digit(*field.at))
        return false;
    /* The scan must not go on into the next field. */
    char text[48];
    if (field.length >= sizeof(text))
        return false;
    *(char *)mempcpy(text, field.at, field.length) = '\0';
    return dc_scan_plain(text, number) && number->length == field.length;
}

size_t dc_perf_number_at(const struct dc_perf_row *row, size_t at, bool percent,
                         struct dc_digits *number)
{
    struct dc_span field = row->field[at], next = row->field[at + 1];
    size_t decimals = next.length - percent;
    bool joined = row->commas_split && dc_span_is_whole(field) &&
                  (decimals == 2 || decimals == 6) && next.at == field.at + field.length + 1 &&
                  dc_count_digits(next.at) == decimals;
    if (joined)
        field.length += 1 + next.length;
    if (percent && (!field.length || field.at[--field.length] != '%'))
        return 0;
    return dc_span_is_number(field, number) ? 1 + joined : 0;
}
