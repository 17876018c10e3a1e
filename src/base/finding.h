/* What a reader should know about a number: collected anywhere, and printed in one place. */
#pragma once

#include "base/codes.h"
#include "base/map.h"

enum dc_severity {
    DC_INFO,    /* worth knowing */
    DC_WARNING, /* the number may mislead */
    DC_INVALID, /* the number is known to be wrong, so no gate passes on it */
};
extern const char *const dc_severity_names[];

#define DC_URGENT 1
#define DC_CODE_CONSTANT(name, ...) DC_CODE_##name,
enum dc_code { DC_CODES(DC_CODE_CONSTANT) DC_CODE_COUNT };

/* Why something is so, and what to do about it. Zeroed, there is no reason. */
struct dc_reason {
    const char *text, *remedy; /* the remedy may be NULL */
};
/* The two as one text, or NULL. */
const char *dc_reason_text(struct dc_pool *pool, struct dc_reason reason);

struct dc_error;
/* An error's cause and remedy, copied. */
struct dc_reason dc_error_reason(struct dc_pool *pool, const struct dc_error *error);

struct dc_key;

struct dc_finding {
    const char *code; /* a later version's file may hold one that is not in codes.h */
    enum dc_severity severity;
    bool is_urgent;
    bool is_clause; /* its text follows the names of its rows: "cycles:u: always 0." */
    const char *text, *remedy;
    DC_ARRAY(const struct dc_key *) rows; /* borrowed; with none it is about every row */
};

/* Starts zeroed. Findings that differ only in their rows become one. */
struct dc_findings {
    struct dc_finding **at;
    size_t len, cap;
    struct dc_map index;
};

/* A finding of that code, with no text yet. */
struct dc_finding dc_finding_of(enum dc_code code);
/* A shallow copy, to be given rows of its own. */
struct dc_finding dc_finding_without_rows(const struct dc_finding *finding);
bool dc_finding_is(const struct dc_finding *finding, enum dc_code code);

/* `text` is whole sentences, and `remedy` is too, or NULL. Both are copied. */
struct dc_finding *dc_finding_add(struct dc_pool *pool, struct dc_findings *findings,
                                  enum dc_code code, const char *text, const char *remedy);
/* Says that such a finding is about this row. */
void dc_finding_cover(struct dc_pool *pool, struct dc_finding *finding, const struct dc_key *row);
/* The same with a clause, which is printed after the names of all the rows that share it. */
void dc_finding_add_row(struct dc_pool *pool, struct dc_findings *findings, enum dc_code code,
                        const struct dc_key *row, const char *clause, const char *remedy);

/* Adds a copy of the finding, or its rows to the one that says the same. */
struct dc_finding *dc_finding_merge(struct dc_pool *pool, struct dc_findings *findings,
                                    const struct dc_finding *finding);
void dc_findings_merge(struct dc_pool *pool, struct dc_findings *findings,
                       const struct dc_findings *more);

/* The first of that code, or NULL. */
const struct dc_finding *dc_findings_find(const struct dc_findings *findings, enum dc_code code);
