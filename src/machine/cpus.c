#include "machine/cpus.h"

#include "base/number.h"
#include "base/text.h"

/* Above any kernel's NR_CPUS. */
enum { CPU_LIMIT = 16384 };

static bool mark_range(struct dc_pool *pool, const char *range, bool *present)
{
    dc_strings ends = dc_split(pool, range, '-');
    uint64_t first, last;
    if (ends.len > 2 || !dc_parse_count(ends.at[0], &first) ||
        !dc_parse_count(ends.at[ends.len - 1], &last) || first > last || last >= CPU_LIMIT)
        return false;
    while (first <= last)
        present[first++] = true;
    return true;
}

int dc_cpus_parse(struct dc_pool *pool, const char *text, dc_cpus *cpus, struct dc_error *error)
{
    bool present[CPU_LIMIT] = {0};
    dc_strings ranges = dc_split(pool, text, ',');
    dc_each (range, &ranges) {
        if (!mark_range(pool, *range, present)) {
            dc_fail(error, DC_USAGE, "'%s' is not a list of CPUs", text);
            return dc_remedy(error, "Give numbers below %d and rising ranges, such as 0-3,8.",
                             CPU_LIMIT);
        }
    }
    *cpus = (dc_cpus){0};
    for (int cpu = 0; cpu < CPU_LIMIT; cpu++)
        if (present[cpu])
            dc_append(pool, cpus, cpu);
    return 0;
}

char *dc_cpus_text(struct dc_pool *pool, const dc_cpus *cpus)
{
    dc_strings ranges = {0};
    for (size_t i = 0; i < cpus->len; i++) {
        int first = cpus->at[i];
        while (i + 1 < cpus->len && cpus->at[i + 1] == cpus->at[i] + 1)
            i++;
        dc_append(pool, &ranges,
                  cpus->at[i] == first ? dc_format(pool, "%d", first)
                                       : dc_format(pool, "%d-%d", first, cpus->at[i]));
    }
    return dc_join(pool, &ranges, ",");
}

bool dc_cpus_has(const dc_cpus *cpus, int cpu)
{
    dc_each (listed, cpus)
        if (*listed == cpu)
            return true;
    return false;
}
