/* Counts against a known one. Being repeatable and being correct are judged separately. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A median further than this share from the known count measures something else. */
#define DC_BROKEN_SHARE 0.1

enum dc_health {
    DC_HEALTH_UNKNOWN, /* too few runs */
    DC_HEALTH_EXACT,   /* the known count in every run */
    DC_HEALTH_OFFSET,  /* one count in every run, near the known one */
    DC_HEALTH_NOISY,   /* near the known count, but not always the same */
    DC_HEALTH_BROKEN,
};
extern const char *const dc_health_names[];

struct dc_known_count_result {
    enum dc_health health;
    bool repeatable, correct;
    bool is_zero;                    /* 0 in every run, which repeats and shows nothing */
    long double min, max, overcount; /* the last is the mean less the known count; NaN for no run */
};

/* Sorts the counts. */
struct dc_known_count_result dc_judge_counts(long double *counts, size_t runs, long double known);

enum dc_spec_lock_map { DC_SPEC_LOCK_MAP_UNKNOWN, DC_SPEC_LOCK_MAP_OFF, DC_SPEC_LOCK_MAP_ON };

/*
 * Zen's speculative locks make its branch counts overcount. Their own event stays at 0 when they
 * are off, but so does every event of a dead PMU: that needs a counter that was seen to work.
 */
enum dc_spec_lock_map dc_judge_spec_lock_map(const struct dc_known_count_result *commits,
                                             bool pmu_counts);
