#include "io/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "record/result.h"

struct destination {
    struct dc_pool *pool;
    const char *path; /* NULL for standard output */
    FILE *stream;
    bool held; /* a regular file's text waits in memory until it is whole */
    char *text;
    size_t length;
};

static int cannot_write(const char *path, int number, struct dc_error *error)
{
    dc_fail(error, DC_FAILURE, "can't write %s: %s", path ? path : "the output", strerror(number));
    if (number == ENOENT)
        return dc_remedy(error, "Make its folder first.");
    if (number == EPIPE)
        return dc_remedy(error, "The program that was reading it stopped early.");
    return dc_remedy(error, number == ENOSPC || number == EDQUOT
                                ? "Free some space, or write it elsewhere."
                                : "Write it elsewhere.");
}

static int spare_results(const char *path, struct dc_error *error)
{
    char start[4096];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return 0;
    ssize_t length = read(file, start, sizeof(start) - 1);
    close(file);
    start[DC_MAX(length, 0)] = '\0';
    size_t mark = dc_starts_with(start, "\xef\xbb\xbf") ? 3 : 0;
    if (length <= 0 || !dc_result_recognise(start + mark, (size_t)length - mark))
        return 0;
    dc_fail(error, DC_USAGE, "%s holds measured runs, which the output would replace", path);
    return dc_remedy(error, "Give the output another name.");
}

/* Opening /dev/stdout anew would lose its position, and so what a shell's >> was to keep. */
static FILE *standard_stream(const struct stat *status)
{
    FILE *const streams[] = {stdout, stderr};
    for (size_t i = 0; i < 2; i++) {
        struct stat standard;
        if (fstat(fileno(streams[i]), &standard) == 0 && standard.st_dev == status->st_dev &&
            standard.st_ino == status->st_ino)
            return streams[i];
    }
    return NULL;
}

/* Through any links, so that a link is never mistaken for the file behind it. */
static void remove_file(const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        unlink(real);
}

static int open_stream(struct destination *destination, struct dc_error *error)
{
    const char *path = destination->path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    destination->held = !exists || S_ISREG(status.st_mode);
    if (exists && destination->held && spare_results(path, error))
        return -1;
    destination->stream = exists ? standard_stream(&status) : NULL;
    if (destination->stream) {
        destination->held = false;
        return 0;
    }
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    if (file < 0)
        return cannot_write(path, errno, error);
    if (!exists)
        remove_file(path);
    if (destination->held)
        close(file);
    destination->stream = destination->held
                              ? open_memstream(&destination->text, &destination->length)
                              : fdopen(file, "w");
    if (!destination->stream)
        dc_out_of_memory();
    return 0;
}

struct destination *destination_open(struct dc_pool *pool, const char *path, struct dc_error *error)
{
    struct destination *destination = dc_new(pool, struct destination, 1);
    *destination = (struct destination){.pool = pool, .stream = stdout};
    if (!path || dc_same(path, "-"))
        return destination;
    if (!*path) {
        dc_fail(error, DC_USAGE, "the output's name is empty");
        dc_remedy(error, "Name a file, or - for standard output.");
        return NULL;
    }
    destination->path = path;
    return open_stream(destination, error) ? NULL : destination;
}

FILE *destination_stream(struct destination *destination)
{
    return destination->stream;
}

/* Closes the file. Gives 0 or an errno. */
static int write_text(const struct destination *destination, int file)
{
    struct stat status;
    bool regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    int number =
        (regular ? dc_write_over : dc_write_all)(file, destination->text, destination->length);
    return close(file) && !number ? errno : number;
}

/*
 * Writes beside the old file and renames, so that a full disk doesn't cost the old contents.
 * Gives 0, an errno, or -1 where a new file can't stand in for the old one.
 */
static int swap_in(const struct destination *destination, const struct stat *old)
{
    char real[PATH_MAX];
    if (old->st_nlink != 1 || !realpath(destination->path, real))
        return -1;
    char *beside = dc_format(destination->pool, "%s.XXXXXX", real);
    int file = mkostemp(beside, O_CLOEXEC);
    if (file < 0)
        return errno == ENOSPC || errno == EDQUOT ? errno : -1;
    bool alike = fchown(file, old->st_uid, old->st_gid) == 0 && fchmod(file, old->st_mode) == 0;
    int number = write_text(destination, file);
    if (!number && (!alike || rename(beside, real)))
        number = -1;
    if (number)
        unlink(beside);
    return number;
}

static int deliver(const struct destination *destination, struct dc_error *error)
{
    const char *path = destination->path;
    /* Again, since --save may have made it meanwhile. */
    if (spare_results(path, error))
        return -1;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int number = exists && S_ISREG(old.st_mode) ? swap_in(destination, &old) : -1;
    if (number < 0) {
        int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        number = file < 0 ? errno : write_text(destination, file);
        if (number && file >= 0 && !exists)
            remove_file(path);
    }
    return number ? cannot_write(path, number, error) : 0;
}

int destination_finish(struct destination *destination, struct dc_error *error)
{
    if (fflush(destination->stream) || ferror(destination->stream))
        return cannot_write(destination->path, errno, error);
    return destination->held ? deliver(destination, error) : 0;
}

void destination_close(struct destination *destination)
{
    if (!destination || !destination->stream)
        return;
    if (destination->stream != stdout && destination->stream != stderr)
        fclose(destination->stream);
    free(destination->text);
    *destination = (struct destination){0};
}
