/* Reading text as a file, and what came of it. */
#pragma once

#include "analysis/summary/summary.h"

/* NULL if it is refused. */
struct dc_dataset *try_import(const void *bytes, size_t size, struct dc_error *error);
/* Each must be accepted. Intervals are kept. */
struct dc_dataset *import_bytes(const void *bytes, size_t size);
struct dc_dataset *import_text(const char *text);
/* A file of tests/fixtures/import/. */
struct dc_dataset *import_fixture(const char *name);

/* It must be refused as bad input, with a remedy. Gives the cause, which starts "input:LINE: ". */
const char *import_refusal(const char *text);

/*
 * The rows, joined by "; ". Each is its label and mean, then what is not the usual: the unit, the
 * share if it was multiplexed, the status, and "x3" for three runs.
 */
const char *rows_of(struct dc_dataset *dataset);
/* The labels of the rows that findings of this code cover, joined by "; ". "" if there is none. */
const char *rows_with(const struct dc_dataset *dataset, enum dc_code code);
