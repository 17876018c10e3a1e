#include "record/json_list.h"

#include <string.h>

#include "base/text.h"

#define SPACE " \t\r\n"

/* The first of the `marks` that is outside strings and brackets, or the end of the text. */
static char *next_mark(char *text, const char *marks)
{
    for (size_t depth = 0; *text && (depth || !strchr(marks, *text)); text++) {
        if (*text == '"') {
            for (text++; *text && *text != '"'; text++)
                text += *text == '\\' && text[1];
            if (!*text)
                break;
        }
        depth += *text == '[' || *text == '{';
        depth -= depth && (*text == ']' || *text == '}');
    }
    return text;
}

/* Just inside the list's bracket, or NULL. */
static char *find_list(char *object, const char *quoted_name)
{
    for (char *at = strchr(object, '{'); at && *at; at = next_mark(at, ",")) {
        at += 1 + strspn(at + 1, SPACE);
        if (dc_starts_with(at, quoted_name)) {
            at += strlen(quoted_name);
            at += strspn(at, ":" SPACE);
            return *at == '[' ? at + 1 : NULL;
        }
    }
    return NULL;
}

dc_strings dc_json_take_items(struct dc_pool *pool, char *object, const char *name)
{
    dc_strings items = {0};
    char *start = find_list(object, dc_format(pool, "\"%s\"", name)), *end = start;
    if (!start || start[strspn(start, SPACE)] == ']')
        return items;
    for (char *item = start; item == start || *end == ','; item = end + 1) {
        end = next_mark(item, ",]");
        dc_append(pool, &items, dc_strndup(pool, item, (size_t)(end - item)));
    }
    memmove(start, end, strlen(end) + 1);
    return items;
}
