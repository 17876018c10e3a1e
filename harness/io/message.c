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

static bool is_new(const struct dc_finding *finding)
{
    static struct dc_pool *pool; /* lasts as long as the process */
    static struct dc_findings printed;
    if (!pool)
        pool = dc_pool_new();
    struct dc_finding words = *finding;
    words.rows.len = 0;
    size_t known = printed.len;
    dc_finding_merge(pool, &printed, &words);
    return printed.len > known;
}

void print_findings(const struct dc_findings *findings, size_t configurations,
                    enum dc_severity least)
{
    static const char *const prefixes[] = {[DC_INFO] = "detcount: note: ",
                                           [DC_WARNING] = "detcount: warning: ",
                                           [DC_INVALID] = "detcount: invalid: "};
    struct dc_pool *pool = dc_pool_new();
    dc_notes notes = dc_notes_of(pool, findings, configurations);
    dc_each (note, &notes) {
        const struct dc_finding *finding = note->finding;
        if ((finding->is_urgent || finding->severity >= least) && is_new(finding))
            print_line(prefixes[finding->severity], dc_note_text(pool, note));
    }
    dc_pool_free(pool);
}

void print_urgent(const struct dc_findings *findings)
{
    print_findings(findings, 0, DC_INVALID);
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
