/*
 * What naming and planning know of a back end. Each back end's row starts with one of these, and
 * the catalog is given them all, so nothing above backend/ names any.
 */
#pragma once

#include "base/text.h"

enum dc_ability {
    DC_COUNTS_KERNEL_EVENTS = 1 << 0, /* those without a prefix; only they are multiplexed */
    DC_SAMPLES_KERNEL_EVENTS = 1 << 1,
    DC_IS_EXACT_TRUTH = 1 << 2, /* what --truth step measures with */
    DC_NEEDS_NO_PERMISSION = 1 << 3,
    DC_IS_SLOW = 1 << 4, /* only for programs of a few million instructions */
    DC_COUNTS_BY_FUNCTION = 1 << 5,
    DC_SPLITS_KERNEL_EVENTS = 1 << 6, /* counts them, also by function */
    DC_COUNTS_REGIONS = 1 << 7,       /* between markers, and of --function */
    DC_PROBES_KERNEL_EVENTS = 1 << 8, /* counts them, also in the calls of --function */
};

struct dc_provider {
    const char *name;  /* its rows' "source", and the prefix of its own events */
    const char *title; /* in `list` */
    /* NULL, or its own events without the prefix, each with a description, up to a NULL name. */
    const struct dc_pair *events;
    unsigned abilities;
};

typedef DC_ARRAY(const struct dc_provider *) dc_providers;
