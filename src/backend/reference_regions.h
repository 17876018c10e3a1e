/* Regions without a PMU: the back end itself answers a marker's read, with the thread's totals. */
#pragma once

#include "backend/marker_read.h"
#include "backend/markers.h"

extern const struct dc_region_counter dc_reference_region_counter;
