/* What a count that still varies moves with. Pure. */
#pragma once

#include "study/explain/search.h"

/* How far an event's count can be taken at its word. */
enum dc_nature {
    DC_NATURE_HARDWARE, /* may miscount */
    DC_NATURE_SOFTWARE, /* exact, but may count what the system does to the program */
    DC_NATURE_WORK,     /* exact, and the program's own doing: system calls, stepped instructions */
    DC_NATURE_TIME,
};

enum dc_covariate_kind {
    DC_COVARIATE_CALLS,
    DC_COVARIATE_FAULTS,
    DC_COVARIATE_DISK, /* faults that had to wait for it */
    DC_COVARIATE_SCHEDULER,
    DC_COVARIATE_INTERRUPTS,
};

struct dc_covariate {
    const char *name;
    enum dc_privilege privilege;
    enum dc_covariate_kind kind;
    struct dc_history history;
    /* Against the event, run for run. NaN where that can't be had. */
    double correlation, slope;
    bool follows; /* closely, and not by chance */
};
typedef DC_ARRAY(struct dc_covariate) dc_covariates;

enum dc_cause {
    DC_CAUSE_UNKNOWN,
    DC_CAUSE_WORK,    /* the program did different work */
    DC_CAUSE_COUNTER, /* the counter miscounted */
    DC_CAUSE_SYSTEM,  /* the scheduler, interrupts or the page cache */
    DC_CAUSE_TIME,    /* it is a clock */
    DC_CAUSE_DRIFT,
};
extern const char *const dc_cause_names[];

struct dc_evidence {
    enum dc_nature nature;
    const struct dc_history *plain; /* with no control, from the very first run */
    /* In the covariates' runs, one for one, if `is_paired`; otherwise in any. */
    const struct dc_history *counts;
    bool is_paired;
    dc_covariates covariates;
};

struct dc_diagnosis {
    enum dc_cause cause;
    dc_covariates moving; /* the closest to the event first */
    bool is_tentative;    /* some covariate is close, but in so few runs that it may be chance */
    const struct dc_covariate *likely_cause; /* that the cause rests on, or NULL */
    /* For a miscount: the covariates whose subtraction leaves least, and the range that is left. */
    dc_strings subtracted;
    long double range_left;
    double drift;         /* counts a run, where they rise or fall steadily; else NaN */
    size_t settles_after; /* runs, where only the first few differed; else 0 */
};

struct dc_diagnosis dc_diagnose(struct dc_pool *pool, const struct dc_evidence *evidence);
