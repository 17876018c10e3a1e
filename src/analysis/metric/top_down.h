/* Whether multiplexing changes the diagnosis. */
#pragma once

#include "analysis/summary/summary.h"

/* Adds a finding where the largest of some top-down siblings is not the largest in their truth. */
void dc_note_largest_changed(struct dc_summary *summary);
