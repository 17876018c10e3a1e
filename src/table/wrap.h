/* Measuring and wrapping text that has been through dc_visible. */
#pragma once

#include "base/array.h"

/* In a terminal's columns. */
size_t dc_text_width(const char *text);

/* One line at least. It breaks after a semicolon, at a space, or in a word, but not in a number. */
dc_strings dc_wrap(struct dc_pool *pool, const char *text, size_t width);
/* Breaks only between a shell's words, and ends those lines with a backslash. */
dc_strings dc_wrap_command(struct dc_pool *pool, const char *text, size_t width);
