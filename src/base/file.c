#include "base/file.h"

#include <errno.h>
#include <unistd.h>

int dc_write_all(int fd, const char *text, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, text + done, length - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

int dc_write_over(int fd, const char *text, size_t length)
{
    off_t old = lseek(fd, 0, SEEK_END);
    if (old < 0)
        return errno;
    /* A trial after the old contents. Network file systems report a full disk only at the sync. */
    int cause = old ? dc_write_all(fd, text, length) : 0;
    if (old && !cause && fdatasync(fd) && errno != EINVAL)
        cause = errno;
    if (!cause)
        cause = ftruncate(fd, 0) ? errno : dc_write_all(fd, text, length);
    else if (ftruncate(fd, old))
        return errno;
    return cause;
}
