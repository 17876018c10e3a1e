#include "io/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/notes.h"
#include "table/escape.h"

static void print_line(const char *prefix, const char *text)
{
    struct dc_pool *pool = dc_pool_new();
    fprintf(stderr, "%s%s\n", prefix, dc_visible(pool, text));
    dc_pool_free(pool);
}

void print_warning(const char *format, ...)
{
    struct dc_pool *pool = dc_pool_new();
    va_list arguments;
    va_start(arguments, format);
    print_line("detcount: warning: ", dc_vformat(pool, format, arguments));
    va_end(arguments);
    dc_pool_free(pool);
}

void print_urgent(const struct dc_findings *findings)
{
    struct dc_pool *pool = dc_pool_new();
    dc_notes notes = dc_notes_of(pool, findings, 0);
    dc_each (note, &notes)
        if (note->finding->is_urgent)
            print_warning("%s", dc_note_text(pool, note));
    dc_pool_free(pool);
}

void print_error(const struct dc_error *error)
{
    print_line("detcount: ", error->cause);
    if (*error->remedy)
        print_line("  ", error->remedy);
}

_Noreturn void dc_out_of_memory(void)
{
    fputs("detcount: out of memory\n  Use fewer runs or events, or a longer interval.\n", stderr);
    _exit(DC_FAILURE);
}
