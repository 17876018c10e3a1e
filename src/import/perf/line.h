/* One line of perf stat's output, in any of its three forms. */
#pragma once

#include <stdint.h>

#include "base/pool.h"
#include "import/digits.h"

/* Bytes in the name of an event, a unit, a place or a cgroup. */
#define DC_MAX_NAME 1024

/* Part of a line. */
struct dc_span {
    const char *at;
    size_t length;
};

enum dc_perf_state { DC_PERF_COUNTED, DC_PERF_NOT_COUNTED, DC_PERF_NOT_SUPPORTED };

/* What perf printed about one event. Start from dc_perf_blank. */
struct dc_perf_count {
    struct dc_span event, unit, place, cgroup;
    bool bare_cpu; /* the place is a CPU's number alone */
    enum dc_perf_state state;
    struct dc_digits count;
    double time;      /* the end of its interval, or NaN */
    double share;     /* of the time that it ran; NaN if not printed */
    uint64_t running; /* ns */
    bool has_running;
    bool repeated;    /* it has the spread that -r adds */
    bool ends_early;  /* the line stops before the share's second decimal */
    bool is_laid_out; /* text with perf's padding or metrics, unlike a sentence */
    bool is_total;    /* -x marks it as the summary of the intervals */
};
extern const struct dc_perf_count dc_perf_blank;

enum dc_perf_line {
    DC_PERF_FOREIGN, /* not in this form: the program's own output, as far as it can tell */
    DC_PERF_METRIC,  /* a further figure about the count before; `share` and `repeated` are its */
    DC_PERF_ASIDE,   /* perf's, but of no use */
    DC_PERF_UNSURE,  /* a count, or a program's words such as "100 cycles" */
    DC_PERF_DAMAGED, /* plainly meant as a count, but unreadable */
    DC_PERF_GARBLED, /* the same, where the cause is the mark between its digits */
    DC_PERF_COUNT,
};

/* What earlier lines of the file have shown. */
struct dc_perf_context {
    bool in_block;     /* between the heading of perf's text and its time elapsed */
    bool in_intervals; /* text with -I has begun */
    bool in_column;    /* the counts of this block stand at the right of a wide column */
    bool after_count;  /* the line before is a count in text, or one of its metrics */
    bool odd_place;    /* the last count in text has a place that may hold a prefix */
    char separator[9]; /* of -x, or "" */
    bool has_times;    /* -x lines have had a running time, so one without is damaged */
};

enum dc_perf_line dc_perf_parse_text(const char *line, struct dc_perf_context *context,
                                     struct dc_perf_count *count);
enum dc_perf_line dc_perf_parse_csv(const char *line, struct dc_perf_context *context,
                                    struct dc_perf_count *count);
enum dc_perf_line dc_perf_parse_json(const char *line, struct dc_perf_context *context,
                                     struct dc_perf_count *count);

/* The words that the forms share. */

bool dc_span_is(struct dc_span span, const char *text);
/* The length of "<not counted>" or "<not supported>" at the start of the text, or 0. */
size_t dc_perf_scan_state(const char *text, enum dc_perf_state *state);
/* Whether the text starts with a time as -I prints it, with nine decimals. */
bool dc_perf_scan_time(const char *text, struct dc_digits *time);

enum dc_perf_place {
    DC_PLACE_NONE,
    DC_PLACE_CPU,    /* CPU3 */
    DC_PLACE_GROUP,  /* S0, S0-D0-C1, N1: how many CPUs it has comes next */
    DC_PLACE_THREAD, /* gzip-4970 */
};
enum dc_perf_place dc_perf_place_kind(struct dc_span word);

/* Not a number, nor a line of -x: an event has separators only among its terms. */
bool dc_perf_may_be_event(struct dc_span word);
/* One of perf's own names, a raw code or pmu/terms/: hardly a word of any other program's. */
bool dc_perf_is_known_event(struct dc_span word);
/* The same, or a name with the punctuation of one, such as l2_rqsts.miss. */
bool dc_perf_is_like_event(struct dc_span word);
