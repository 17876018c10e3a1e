/* Finds what is perf's in a line: in which form it is, and behind what prefix. */
#pragma once

#include "import/perf/prefix.h"

typedef enum dc_perf_line dc_perf_parser(const char *line, struct dc_perf_context *context,
                                         struct dc_perf_count *count);

/* What earlier lines have shown. A zeroed one is at the start of a file. */
struct dc_perf_scanner {
    struct dc_perf_context context;
    dc_perf_parser *form; /* of the last count */
    const char *prefix;   /* of the last count or heading, or NULL */
};

struct dc_perf_scanned {
    enum dc_perf_line kind;
    dc_perf_parser *form;
    struct dc_perf_count count;
    const char *text;          /* the line less its prefix */
    bool has_known_prefix;     /* one like the scanner's */
    struct dc_span new_prefix; /* any other, before a count */
};

/* Updates the scanner's context, but not its form or prefix. */
void dc_perf_scan(struct dc_perf_scanner *scanner, const char *line,
                  struct dc_perf_scanned *scanned);
