/* Which controls make a count repeat. Pure: it asks for runs and makes none. */
#pragma once

#include "analysis/summary/summary.h"
#include "plan/controls.h"

/* A bit for each enum dc_control. */
typedef unsigned dc_control_set;
#define DC_CONTROL_SETS (1U << DC_CONTROLS)

/* One event's counts in the order of their runs. Starts zeroed. */
struct dc_history {
    DC_ARRAY(long double) values;
    size_t odd; /* those that are not the commonest value */
};
void dc_history_add(struct dc_pool *pool, struct dc_history *history, long double value);
/* The figures of its values. The row has no series. */
struct dc_row dc_history_describe(const struct dc_history *history);

/* Every run made under one set of controls. */
struct dc_condition {
    dc_control_set controls;
    size_t attempts;
    const char *failure;       /* how the workload failed under it, or NULL */
    struct dc_history *events; /* for each event */
};

enum dc_conclusion {
    DC_FOUND_UNCOUNTED,     /* too few runs had a reading */
    DC_FOUND_ZERO,          /* always 0, which shows nothing */
    DC_FOUND_DETERMINISTIC, /* with no control */
    DC_FOUND_EXPLAINED,
    DC_FOUND_UNCONFIRMED, /* a set never varied, but that may be luck */
    DC_FOUND_UNEXPLAINED,
};
extern const char *const dc_conclusion_names[];

struct dc_answer {
    enum dc_conclusion conclusion;
    /* Where unexplained: the set under which to study what is left. */
    dc_control_set controls;
    dc_control_set doubtful; /* those of the set that it has not been shown to need */
    bool helps;              /* unexplained, but clearly steadier under that set than under none */
    bool exhaustive; /* every set was tried, or every smaller one where there is an answer */
    size_t fresh;    /* equal runs made after the set was chosen */
    /* That the runs would favour the set so, were one of its controls idle. NaN if untested. */
    double chance;
};

struct dc_search {
    size_t events;
    dc_control_set allowed;
    unsigned runs;
    bool is_costly; /* skip the runs that no conclusion rests on */
    uint64_t seed;
    double patience; /* seconds after which runs that controls have slowed end the search early */
    /*
     * Runs the workload once, and gives each event's count or NaN, and the time taken. Under some
     * control it may set `failure` instead.
     */
    int (*measure)(void *context, dc_control_set controls, long double *counts, double *seconds,
                   const char **failure, struct dc_error *error);
    void *context;

    DC_ARRAY(struct dc_condition) conditions; /* smallest first, so the first has no control */
    struct dc_answer *answers;                /* for each event */
};

/* Fills in the conditions and the answers. */
int dc_search_run(struct dc_pool *pool, struct dc_search *search, struct dc_error *error);
struct dc_condition *dc_search_condition(const struct dc_search *search, dc_control_set controls);
/* The most runs that a search makes. */
size_t dc_search_limit(unsigned runs);
