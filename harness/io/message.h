/* Warnings and errors on stderr, with control characters made visible. */
#pragma once

#include "base/error.h"
#include "base/finding.h"

/* "detcount: warning: ..." */
void print_warning(const char *format, ...) DC_PRINTF(1);
/*
 * Prints the findings that are urgent, or at least this severe. None is printed twice by one
 * process, so a command may tell of one early and again with its page.
 */
void print_findings(const struct dc_findings *findings, size_t configurations,
                    enum dc_severity least);
/* Only the urgent and the invalid ones. output_print does this for every page. */
void print_urgent(const struct dc_findings *findings);
void print_error(const struct dc_error *error);
