/* What one instruction adds to the counts of branches, loads and stores. */
#pragma once

#include "backend/instruction_class.h"

struct dc_kinds {
    uint8_t branches, conditional_branches, loads, stores;
};
/* Whether this build can tell those. */
extern const bool dc_can_tell_kinds;

/* False if the code ends too soon or can't be decoded. */
bool dc_kinds_find(struct dc_x86_code code, struct dc_kinds *kinds);
