/* A nameless copy of a result file, for when a workload or its --prepare deletes the file. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

/* Starts with the first `length` bytes of `fd`. Add to it with fputs. NULL if /tmp is unusable. */
FILE *dc_backup_open(int fd, off_t length);
/* Writes it to an empty file. Gives 0 or an errno. */
int dc_backup_restore(FILE *backup, int fd);
