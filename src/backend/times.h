/* duration_time, user_time and system_time, which share the passes of the kernel's events. */
#pragma once

#include "backend/backend.h"

/* Fills their entries, which the back end has left empty, once the others are read. */
void dc_store_times(struct dc_job *job);
