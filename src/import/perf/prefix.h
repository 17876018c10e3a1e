/* What a log, a mail or a web page does to perf's lines. */
#pragma once

#include "import/perf/line.h"

/* How far into a line a prefix is looked for. */
#define DC_MAX_PREFIX 256

/* Takes out colours, and makes no-break spaces plain. */
void dc_perf_clean_line(char *text);

/* What follows a prefix like the known one, or the whole line. `known` may be NULL. */
const char *dc_prefix_skip(const char *line, const char *known);
/* Whether a prefix could end before `at` without taking part of a word or of a number. */
bool dc_prefix_may_end(const char *line, const char *at);
/* Whether any word has the looks of a log's or a mail's: a time of day, ">", "[main]". */
bool dc_prefix_has_mark(struct dc_span text);
/* The same for the last word, after which no program's unfinished line can stand. */
bool dc_prefix_ends_in_mark(struct dc_span prefix);
