/* Seeded random numbers (SplitMix64). Saved seeds depend on this sequence: it must not change. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct dc_random {
    uint64_t state;
};

/* Different streams of one seed are unrelated. */
struct dc_random dc_random_seed(uint64_t seed, uint64_t stream);
uint64_t dc_random_next(struct dc_random *random);
/* From 0 to limit - 1. */
size_t dc_random_below(struct dc_random *random, size_t limit);
void dc_shuffle(struct dc_random *random, size_t *items, size_t count);
