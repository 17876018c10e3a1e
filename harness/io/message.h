/* Warnings and errors on stderr, with control characters made visible. */
#pragma once

#include "base/error.h"
#include "base/finding.h"

/* "detcount: warning: ..." */
void print_warning(const char *format, ...) DC_PRINTF(1);
void print_urgent(const struct dc_findings *findings);
void print_error(const struct dc_error *error);
