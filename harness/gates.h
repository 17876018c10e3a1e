/* The gates that `check` and `run` share. */
#pragma once

#include "analysis/summary.h"
#include "options.h"

extern const struct option_group gate_options;

struct gates;

/* Reads the limits and any baseline, and opens --junit: call it before measuring. */
struct gates *gates_open(struct dc_pool *pool, const setting_list *settings,
                         struct dc_error *error);
/*
 * For `run`: names each gate that did not pass on stderr, and writes --junit. Gives 0, DC_GATE or
 * DC_CANNOT (0 if there are no gates), or -1 with an error.
 */
int gates_enforce(struct gates *gates, const struct dc_summary *summary, struct dc_error *error);
/* Takes NULL. */
void gates_close(struct gates *gates);
