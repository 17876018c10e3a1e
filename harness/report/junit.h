/* JUnit XML, which CI systems show as a list of tests. */
#pragma once

#include <stdio.h>

#include "analysis/gate/gate.h"

/* One test for each result. An undecided one is an error, so that no viewer shows it as a pass. */
void junit_write(FILE *file, const struct dc_gate_report *report);
