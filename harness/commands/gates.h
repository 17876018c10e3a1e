/* The gates that `check` and `run` share. */
#pragma once

#include "analysis/gate/gate.h"
#include "options/options.h"

extern const struct option_group gate_options;

struct gates;

/* Reads the limits and any baseline, and opens --junit: call it before measuring. */
struct gates *gates_open(struct dc_pool *pool, const setting_list *settings,
                         struct dc_error *error);
/* Whether a change is limited with no --baseline, and so is from the first workload. */
bool gates_compare_workloads(const struct gates *gates);
/* Fails if one is, and that many workloads can't be compared. */
int gates_check_workloads(const struct gates *gates, size_t workloads, struct dc_error *error);
/*
 * For `run`: names on stderr each warning and each gate that did not pass, and writes --junit.
 * Gives 0, DC_GATE or DC_CANNOT (0 if there are no gates), or -1 with an error.
 */
int gates_enforce(struct gates *gates, const struct dc_summary *summary, struct dc_error *error);
/* Takes NULL. If no gate was evaluated --junit says so, lest an earlier pass be taken for this one.
 */
void gates_close(struct gates *gates);

/* The rest is for `check`, which prints the results itself. */
bool gates_given(const struct gates *gates);
struct dc_gate_report gates_evaluate(const struct gates *gates, const struct dc_summary *summary);
/* "1 failed, 3 passed". */
const char *gates_tally(struct dc_pool *pool, const struct dc_gate_report *report);
/* Names on stderr the warnings, and what did not pass. */
void gates_print(const struct dc_gate_report *report);
/* Writes --junit, and gives what gates_enforce does. */
int gates_conclude(struct gates *gates, const struct dc_gate_report *report,
                   struct dc_error *error);
