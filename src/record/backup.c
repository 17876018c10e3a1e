#include "record/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"

static int copy(int from, off_t length, int to)
{
    char block[64 << 10];
    int cause = 0;
    for (off_t at = 0; at < length && !cause;) {
        ssize_t got = pread(from, block, (size_t)DC_MIN(length - at, (off_t)sizeof(block)), at);
        cause = got > 0 ? dc_write_all(to, block, (size_t)got) : EIO;
        at += got;
    }
    return cause;
}

FILE *dc_backup_open(int fd, off_t length)
{
    FILE *backup = tmpfile();
    if (!backup ||
        (!fcntl(fileno(backup), F_SETFD, FD_CLOEXEC) && !copy(fd, length, fileno(backup))))
        return backup;
    fclose(backup);
    return NULL;
}

int dc_backup_restore(FILE *backup, int fd)
{
    if (!backup || fflush(backup) || ferror(backup))
        return ENODATA;
    return copy(fileno(backup), lseek(fileno(backup), 0, SEEK_CUR), fd);
}
