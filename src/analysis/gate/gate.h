/* Limits on results, for CI. A gate passes only on evidence: it never passes for want of any. */
#pragma once

#include "analysis/compare/compare.h"

enum dc_gate_kind {
    DC_GATE_DETERMINISTIC,
    DC_GATE_CV,
    DC_GATE_CHANGE,
    DC_GATE_INCREASE,
    DC_GATE_DECREASE,
    /* From here on, gates are about multiplexed rows. */
    DC_GATE_ERROR,
    DC_GATE_WORST_ERROR,
    DC_GATE_BIAS,
    DC_GATE_RUNNING,
};
/* The options' names. */
extern const char *const dc_gate_names[];
bool dc_gate_is_on_change(enum dc_gate_kind kind);

struct dc_gate {
    enum dc_gate_kind kind;
    const char *text;   /* as typed: "--max-cv cycles=1%" */
    const char *events; /* a name or a glob, with any privilege; NULL for every event */
    double limit;       /* a fraction; NaN for determinism */
    bool has_sign;      /* the limit was typed with a plus, which means nothing */
};

struct dc_gates {
    DC_ARRAY(struct dc_gate) list;
    size_t min_runs; /* 0: DC_DETERMINISM_RUNS, or the fewest that give a figure */
    /* What changes are from. Without one, they are from the first workload. */
    const struct dc_summary *baseline;
};
#define DC_DETERMINISM_RUNS 10

/* Adds the gates of one option: "[EVENT=]P%", or a list of events for determinism. */
int dc_gates_add(struct dc_pool *pool, struct dc_gates *gates, enum dc_gate_kind kind,
                 const char *value, struct dc_error *error);

/* From the best to the worst. */
enum dc_outcome { DC_SKIPPED, DC_PASSED, DC_UNDECIDED, DC_FAILED };
extern const char *const dc_outcome_names[];

/* What one gate made of one row. A figure that does not exist is NaN. */
struct dc_gate_result {
    const struct dc_gate *gate;
    const struct dc_key *key;      /* NULL where the result is about the gate as a whole */
    const struct dc_row *row;      /* NULL also where only the baseline has it */
    const struct dc_row *baseline; /* or NULL */
    const char *subject;           /* the row's name, or the gate's events */
    enum dc_outcome outcome;
    const char *reason;      /* a clause, with the figure */
    double value, low, high; /* the figure that the limit is on, and its 95% interval */
    size_t runs_needed;      /* about how many would decide; 0 if that is not the trouble */
};

/* An undecided result about the gate as a whole, with no figures. */
struct dc_gate_result dc_gate_blank_result(const struct dc_gate *gate);

/* Adds the baseline's findings, under that label. */
void dc_add_baseline_findings(struct dc_pool *pool, struct dc_findings *findings,
                              const struct dc_summary *baseline);

struct dc_gate_report {
    DC_ARRAY(struct dc_gate_result) results;
    enum dc_outcome outcome; /* the worst of them */
    size_t counts[DC_FAILED + 1];
    struct dc_findings findings; /* the summary's, the baseline's and the gates' own */
    size_t configurations;       /* see dc_notes_of */
};

struct dc_gate_report dc_gates_evaluate(struct dc_pool *pool, const struct dc_gates *gates,
                                        const struct dc_summary *summary);
