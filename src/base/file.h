/* Writing to a descriptor so that a full disk costs nothing that is there. Each gives 0 or an
 * errno. */
#pragma once

#include <stddef.h>

int dc_write_all(int fd, const char *text, size_t length);

/* Replaces a regular file's contents, if there is room for the new beside the old. Needs O_APPEND.
 */
int dc_write_over(int fd, const char *text, size_t length);
