/* The small files of /sys and /proc. Each function takes its path as a format. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

/* The contents, trimmed. NULL, with errno set, if the file can't be read. */
char *dc_sysfs_text(struct dc_pool *pool, const char *format, ...) DC_PRINTF(2);
/* A decimal number, or `otherwise`. */
long dc_sysfs_number(long otherwise, const char *format, ...) DC_PRINTF(2);
/* A folder's entries, with box_2 before box_10. Empty if it can't be read. */
dc_strings dc_sysfs_list(struct dc_pool *pool, const char *format, ...) DC_PRINTF(2);
bool dc_sysfs_exists(const char *format, ...) DC_PRINTF(1);
