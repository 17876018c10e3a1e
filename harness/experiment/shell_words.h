/* A command line as words, with no shell. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/*
 * Splits as sh would, honouring quotes and backslashes. Nothing is expanded, so whatever a shell
 * would act on outside quotes is refused rather than passed on as if it were an argument.
 */
int split_words(struct dc_pool *pool, const char *line, dc_strings *words, struct dc_error *error);
