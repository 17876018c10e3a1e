#include "machine/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

/* A path that doesn't fit becomes "", which names no file. */
#define FORMAT_PATH(path, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        if (vsnprintf(path, sizeof(path), format, arguments) >= (int)sizeof(path))                 \
            (path)[0] = '\0';                                                                      \
        va_end(arguments);                                                                         \
    } while (0)

enum { CHUNK = 4096 };

char *dc_sysfs_text(struct dc_pool *pool, const char *format, ...)
{
    char path[PATH_MAX];
    FORMAT_PATH(path, format);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    char *buffer = NULL;
    size_t length = 0;
    ssize_t got = 0;
    do {
        length += (size_t)got;
        buffer = dc_resize(pool, buffer, length + CHUNK, 1);
        got = read(fd, buffer + length, CHUNK);
    } while (got > 0);
    int cause = errno;
    close(fd);
    buffer[length] = '\0';
    char *text = got < 0 ? NULL : dc_strdup(pool, dc_trim(buffer));
    dc_release(buffer);
    errno = cause;
    return text;
}

long dc_sysfs_number(long otherwise, const char *format, ...)
{
    char path[PATH_MAX], text[32] = "", *end;
    FORMAT_PATH(path, format);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return otherwise;
    ssize_t got = read(fd, text, sizeof(text) - 1);
    close(fd);
    long number = strtol(text, &end, 10);
    return got > 0 && end != text ? number : otherwise;
}

dc_strings dc_sysfs_list(struct dc_pool *pool, const char *format, ...)
{
    char path[PATH_MAX];
    FORMAT_PATH(path, format);
    dc_strings names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            dc_append(pool, &names, dc_strdup(pool, entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return names;
}

bool dc_sysfs_exists(const char *format, ...)
{
    char path[PATH_MAX];
    FORMAT_PATH(path, format);
    return access(path, F_OK) == 0;
}
