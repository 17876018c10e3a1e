/* A line that may or may not be a count of perf's, which the line after it decides. */
#pragma once

#include "import/perf/scan.h"
#include "import/reader.h"

struct dc_perf_doubtful {
    size_t line; /* 0 while none waits */
    enum dc_perf_line kind;
    char text[201], event[64];
    bool has_mark; /* its new prefix ends as a log's does */
    bool is_tight; /* a program's last digits could have run into its count */
    size_t left_out, first_left_out;
    char before[DC_MAX_PREFIX + 2]; /* the start of the last line that was no count */
};

/* Decides on the line that waits, if one does, and notes the reader's if it has to wait. */
int dc_perf_doubtful_take(struct dc_perf_doubtful *doubtful, struct dc_reader *reader,
                          const struct dc_perf_scanned *scanned, const char *prefix);
/* At a heading, or at the end of the file. */
int dc_perf_doubtful_settle(struct dc_perf_doubtful *doubtful, struct dc_reader *reader,
                            bool same_prefix);
void dc_perf_doubtful_finish(const struct dc_perf_doubtful *doubtful, struct dc_reader *reader);

/* Fails for the reader's line. */
int dc_perf_refuse_count(struct dc_reader *reader, const char *text, enum dc_perf_line kind);
