#include "backend/reference_regions.h"

#include "backend/reference.h"

_Static_assert(sizeof((struct dc_marker_reading){0}.of) == sizeof(struct dc_totals),
               "a reading has each quantity");

static int join(struct dc_job *job, struct dc_marked_thread *thread, struct dc_error *error)
{
    (void)job, (void)error;
    dc_marked_thread_add(
        thread, (struct detcount_source_){DC_MARKER_FD, 1 + DC_QUANTITIES, 0, DC_MARKER_ID});
    return 0;
}

static void add(struct dc_job *job, const struct dc_marked_thread *thread,
                const struct dc_region_sums *region, size_t event, struct dc_part *part)
{
    size_t word = thread->words - DC_QUANTITIES + dc_quantity_of(job->pass->events.at[event]);
    /* Enabled and running are equal, so nothing is ever scaled. */
    if (!part->entry.counts.len)
        dc_append(job->pool, &part->entry.counts, {0, 1, 1});
    part->entry.counts.at->raw += region->sums[word];
    part->overhead += region->segments * region->empty[word];
}

const struct dc_region_counter dc_reference_region_counter = {.join = join, .add = add};
