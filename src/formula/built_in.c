/* Metrics of Linux's generic events, so they mean about the same on every processor. */
#include "formula/sources.h"

/* No processor retires this many instructions in a cycle. */
#define MAX_IPC 20

#define RATE(groups, misses, accesses, what)                                                       \
    misses " / " accesses, "rates," groups, 100, "%", 0, "The share of " what
#define MPKI(misses, what)                                                                         \
    "1000 * " misses " / instructions", "mpki", 1, NULL, 0, what " per thousand instructions"

static const struct {
    const char *name, *formula, *groups;
    double scale;
    const char *unit;
    double most;
    const char *description;
} built_in[] = {
    {"ipc", "instructions / cycles", "basic", 1, NULL, MAX_IPC, "Instructions per cycle"},
    {"cpi", "cycles / instructions", "", 1, NULL, 0, "Cycles per instruction"},
    {"branch_miss_rate",
     RATE("basic", "branch\\-misses", "branches", "branches that were mispredicted")},
    {"cache_miss_rate", RATE("basic", "cache\\-misses", "cache\\-references",
                             "cache references that missed, most often at the last level")},
    {"l1d_miss_rate", RATE("detailed", "L1\\-dcache\\-load\\-misses", "L1\\-dcache\\-loads",
                           "loads that missed the first data cache")},
    {"llc_miss_rate", RATE("detailed", "LLC\\-load\\-misses", "LLC\\-loads",
                           "loads from the last cache that missed it")},
    {"l1i_miss_rate", RATE("detailed2", "L1\\-icache\\-load\\-misses", "L1\\-icache\\-loads",
                           "fetches that missed the first instruction cache")},
    {"dtlb_miss_rate",
     RATE("detailed2", "dTLB\\-load\\-misses", "dTLB\\-loads", "loads that missed the data TLB")},
    {"itlb_miss_rate", RATE("detailed2", "iTLB\\-load\\-misses", "iTLB\\-loads",
                            "accesses that missed the instruction TLB")},
    {"l1d_prefetch_miss_rate",
     RATE("detailed3", "L1\\-dcache\\-prefetch\\-misses", "L1\\-dcache\\-prefetches",
          "prefetches that missed the first data cache")},
    {"branch_mpki", MPKI("branch\\-misses", "Mispredicted branches")},
    {"cache_mpki", MPKI("cache\\-misses", "Cache misses")},
    {"l1d_mpki", MPKI("L1\\-dcache\\-load\\-misses", "Loads that missed the first data cache")},
    {"l1i_mpki", MPKI("L1\\-icache\\-load\\-misses", "Misses in the first instruction cache")},
    {"llc_mpki", MPKI("LLC\\-load\\-misses", "Loads that missed the last cache")},
    {"dtlb_mpki", MPKI("dTLB\\-load\\-misses", "Loads that missed the data TLB")},
    {"itlb_mpki", MPKI("iTLB\\-load\\-misses", "Misses in the instruction TLB")},
};

void dc_built_in_metrics(struct dc_pool *pool, struct dc_metrics *metrics)
{
    for (size_t i = 0; i < DC_LENGTH(built_in); i++) {
        const struct dc_metric metric = {
            .name = built_in[i].name,
            .formula = built_in[i].formula,
            .from = DC_FROM_BUILT_IN,
            .description = built_in[i].description,
            .groups =
                *built_in[i].groups ? dc_split(pool, built_in[i].groups, ',') : (dc_strings){0},
            .scale = built_in[i].scale,
            .unit = built_in[i].unit,
            .most = built_in[i].most,
        };
        dc_metrics_add(pool, metrics, &metric);
    }
}
