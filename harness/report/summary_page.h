/* The report of `run`, `report` and `replay`. */
#pragma once

#include "analysis/summary/summary.h"
#include "options/options.h"
#include "table/table.h"

/* Every field of the summary. `intervals` adds that column. */
struct dc_table *summary_table(struct dc_pool *pool, const struct dc_summary *summary,
                               bool intervals);

enum { SUMMARY_INTERVALS = 1 << 0, SUMMARY_EVERY_ROW = 1 << 1 };
/* What --show-intervals and --verbose ask for. */
unsigned summary_detail(const setting_list *settings);
struct dc_page summary_page(struct dc_pool *pool, const struct dc_summary *summary,
                            unsigned detail);
/* Leaves the summary's page with one table: the verdicts, events by workloads. */
int summary_grid(struct dc_pool *pool, const struct dc_summary *summary, struct dc_page *page,
                 struct dc_error *error);

/* Adds nothing for an empty fingerprint. */
void add_machine_heading(struct dc_pool *pool, struct dc_page *page, const dc_pairs *machine);

/* The share of an interval that was counted; NaN if the task slept through it. */
double interval_running(const struct dc_interval *interval);
