/* What counts here, found by counting: CPUID and libpfm4 claim counters that aren't there. */
#pragma once

#include "counter/fd_set.h"

struct dc_probe;

/* Raises the limit on open files as far as it may, until the probe is closed. */
struct dc_probe *dc_probe_open(struct dc_pool *pool, const struct dc_machine *machine,
                               dc_providers providers);
/* Slow if tracepoints were tried, at some 40 ms each: print any report first. Takes NULL. */
void dc_probe_close(struct dc_probe *probe);
/* How many such tracepoints there are. Takes NULL. */
size_t dc_probe_slow_closes(const struct dc_probe *probe);

/*
 * OK if the events all count together, all the time. Otherwise why not; the status
 * is NOT_COUNTED where they would, if others did not hold counters.
 */
enum dc_status dc_probe_attempt(struct dc_probe *probe, const dc_planned_events *events,
                                struct dc_reason *why);

/* How many descriptors one run may take. */
size_t dc_probe_descriptors(const struct dc_probe *probe);
/* The limit on open files from before it was raised, which workloads should have. */
uint64_t dc_probe_file_limit(const struct dc_probe *probe);
/* Why only user mode may be counted, where that is so. */
struct dc_reason dc_probe_no_kernel(struct dc_probe *probe);
