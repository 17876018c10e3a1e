/*
 * Load, clock speed and caches change more slowly than runs follow each other. So the runs of one
 * measurement share an error, which no number of them averages out.
 */
#pragma once

#include "analysis/stats.h"
#include "record/dataset.h"

/* Whether the row's count depends on time or load. */
bool dc_may_drift(const struct dc_series *series);

/* The sample, with its spread widened so that the interval of its mean covers the shared error. */
struct dc_moments dc_with_drift(struct dc_moments sample);

/* Whether load that lasted through all the runs of one side, and so left no sign, may be why. */
bool dc_within_drift(long double from, long double to);

void dc_add_drift_finding(struct dc_pool *pool, struct dc_findings *findings,
                          const struct dc_key *row);
