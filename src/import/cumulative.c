#include "import/cumulative.h"

#include <math.h>

static struct dc_reading difference(const struct dc_reading *before, const struct dc_reading *after,
                                    double scale)
{
    struct dc_reading part = {
        .raw = after->raw - before->raw,
        .enabled = after->enabled - before->enabled,
        .running = after->running - before->running,
        .flags = after->flags & ~(uint32_t)DC_READING_PARTIAL,
    };
    if (!part.running)
        part.value = part.enabled ? NAN : 0;
    else if (part.flags & DC_READING_NO_RAW)
        part.value = after->value - (isnan(before->value) ? 0 : before->value);
    else
        part.value = dc_scale(part.raw, part.enabled, part.running) * scale;
    return part;
}

int dc_totals_advance(struct dc_reader *reader, struct dc_totals_so_far *totals, double time,
                      struct dc_reading total, double scale)
{
    const struct dc_reading *before = &totals->total;
    const char *fallen = total.raw < before->raw           ? "raw count"
                         : total.enabled < before->enabled ? "time enabled"
                         : total.running < before->running ? "time running"
                                                           : NULL;
    if (fallen)
        return dc_refuse(reader,
                         "Readings over time must be totals since the start of the run, as read(2) "
                         "returns them, not the amounts of each interval.",
                         "the %s is less than it was earlier in the run", fallen);
    if (reader->dataset->keep_intervals)
        dc_append(reader->dataset->pool, &totals->intervals,
                  {difference(before, &total, scale), time});
    totals->total = total;
    totals->time = time;
    totals->started = true;
    return 0;
}
