#include "record/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/line.h"
#include "record/result.h"

struct dc_writer {
    struct dc_dataset *dataset;
    const char *path;
    int fd;
    bool regular, created, has_runs;
    struct dc_result_set *resumed;
    off_t length;       /* of the whole lines */
    bool lacks_newline; /* after a last line that is whole */
    char *header;       /* until the first run is there to go with it */
};

static int fail_to_write(const struct dc_writer *writer, int cause, struct dc_error *error)
{
    dc_fail(error, DC_FAILURE, "can't write %s: %s", writer->path, strerror(cause));
    if (writer->regular && writer->length)
        return dc_remedy(error, "The runs so far are in it. Make room, and go on with --resume.");
    return dc_remedy(error, "Give --save a file in a folder that exists, is yours and has room.");
}

/* A writer that was just killed may hold the lock for a moment more. */
static int lock(const struct dc_writer *writer, struct dc_error *error)
{
    for (int tries = 0; flock(writer->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; tries++) {
        if (tries == 25) {
            dc_fail(error, DC_USAGE, "another detcount is writing %s", writer->path);
            return dc_remedy(error, "Wait for it to end, or save to another file.");
        }
        usleep(10000);
    }
    return 0;
}

/* Where the last newline ends, or 0. */
static off_t whole_lines(int fd, off_t length)
{
    char block[4096];
    while (length > 0) {
        off_t start = DC_MAX(0, length - (off_t)sizeof(block));
        ssize_t got = pread(fd, block, (size_t)(length - start), start);
        const char *newline = got > 0 ? memrchr(block, '\n', (size_t)got) : NULL;
        if (newline)
            return start + (newline - block) + 1;
        length = start;
    }
    return 0;
}

/* The writer was killed while it wrote the header, so there is nothing to keep. */
static bool is_cut_header(int fd, off_t size)
{
    static const char opening[] = "{\"format\":\"detcount-result\"";
    char start[sizeof(opening) - 1];
    ssize_t got = pread(fd, start, sizeof(start), 0);
    return got > 0 && memcmp(start, opening, (size_t)got) == 0 && !whole_lines(fd, size);
}

static int read_back(struct dc_writer *writer, off_t size, struct dc_error *error)
{
    struct dc_dataset *dataset = writer->dataset;
    if (is_cut_header(writer->fd, size))
        return 0;
    FILE *file = fopen(writer->path, "re");
    if (!file)
        return fail_to_write(writer, errno, error);

    int status = dc_result_read(file, writer->path, dataset, error);
    fclose(file);
    if (status)
        return dc_locate(error, "can't resume");
    if (dataset->run_index->sets.len > 1) {
        dc_fail(error, DC_USAGE, "can't resume %s: it holds several experiments", writer->path);
        return dc_remedy(error, "Resume the files that it was joined from.");
    }
    writer->resumed = dataset->run_index->sets.at[0];
    writer->length = whole_lines(writer->fd, size);
    writer->lacks_newline = writer->length < size && !writer->resumed->is_cut;
    if (writer->lacks_newline)
        writer->length = size;
    /* The cut run is made again, so it is not lost. */
    writer->resumed->is_cut = false;
    return 0;
}

static int claim(struct dc_writer *writer, enum dc_save_mode mode, struct dc_error *error)
{
    struct stat status;
    writer->fd = open(writer->path, O_RDWR | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool created = writer->fd >= 0;
    if (!created && errno == EEXIST) {
        bool is_stream = stat(writer->path, &status) == 0 && !S_ISREG(status.st_mode);
        writer->fd = open(writer->path, (is_stream ? O_WRONLY : O_RDWR) | O_APPEND | O_CLOEXEC);
    }
    if (writer->fd < 0 || fstat(writer->fd, &status))
        return fail_to_write(writer, errno, error);
    writer->regular = S_ISREG(status.st_mode);
    if (!writer->regular)
        return 0;
    if (lock(writer, error))
        return -1;
    if (fstat(writer->fd, &status))
        return fail_to_write(writer, errno, error);
    writer->created = created && !status.st_size;
    if (!status.st_size || mode == DC_SAVE_FORCE)
        return 0;
    if (mode == DC_SAVE_RESUME)
        return read_back(writer, status.st_size, error);
    dc_fail(error, DC_USAGE, "%s exists already", writer->path);
    return dc_remedy(error, "Go on with it with --resume, replace it with --force, or save to "
                            "another file.");
}

struct dc_writer *dc_writer_open(const char *path, enum dc_save_mode mode,
                                 struct dc_dataset *dataset, struct dc_error *error)
{
    struct dc_writer *writer = dc_new(dataset->pool, struct dc_writer, 1);
    writer->dataset = dataset;
    writer->path = path;
    if (claim(writer, mode, error) == 0)
        return writer;
    if (writer->fd >= 0)
        close(writer->fd);
    return NULL;
}

static int append(struct dc_writer *writer, const char *text, struct dc_error *error)
{
    size_t length = strlen(text);
    for (size_t done = 0; done < length;) {
        ssize_t wrote = write(writer->fd, text + done, length - done);
        if (wrote < 0) {
            int cause = errno;
            /* If this fails too, readers drop the cut line. */
            if (writer->regular && ftruncate(writer->fd, writer->length))
                errno = cause;
            return fail_to_write(writer, cause, error);
        }
        done += (size_t)wrote;
    }
    writer->length += (off_t)length;
    return 0;
}

/* Drops a cut line, or what --force replaces, and writes the header if it is due. */
static int make_ready(struct dc_writer *writer, struct dc_error *error)
{
    if (writer->regular && ftruncate(writer->fd, writer->length))
        return fail_to_write(writer, errno, error);
    const char *due = writer->header ? writer->header : writer->lacks_newline ? "\n" : "";
    writer->header = NULL;
    writer->lacks_newline = false;
    return append(writer, due, error);
}

static const char *resume_obstacle(const struct dc_writer *writer, const struct dc_header *header,
                                   bool seed_given)
{
    struct dc_pool *pool = writer->dataset->pool;
    const struct dc_header *saved = &writer->resumed->header;
    const char *difference = dc_header_difference(pool, saved, header);
    if (difference)
        return dc_format(pool, "it holds another experiment (%s)", difference);
    if (saved->shard != header->shard || saved->shards != header->shards)
        return dc_format(pool, "it holds shard %" PRIu64 "/%" PRIu64, saved->shard, saved->shards);
    if (seed_given && saved->seed != header->seed)
        return dc_format(pool, "it holds another experiment (its seed is %" PRIu64 ")",
                         saved->seed);
    difference = dc_header_machine_difference(pool, saved, header);
    if (difference)
        return dc_format(pool, "it is from another machine (%s)", difference);

    bool same = saved->rows.len == header->rows.len && saved->passes.len == header->passes.len;
    for (size_t i = 0; same && i < saved->rows.len; i++)
        same = dc_key_equal(&saved->rows.at[i].series.key, &header->rows.at[i].series.key);
    for (size_t i = 0; same && i < saved->passes.len; i++) {
        const struct dc_header_pass *a = &saved->passes.at[i], *b = &header->passes.at[i];
        same = a->rounds == b->rounds && a->rows.len == b->rows.len && a->rows.len &&
               memcmp(a->rows.at, b->rows.at, a->rows.len * sizeof(size_t)) == 0;
    }
    if (!same)
        return "the counters or permissions available have changed since it began";
    for (size_t i = 0; i < saved->rows.len && !difference; i++)
        difference = dc_series_pool_method(writer->dataset, writer->resumed->series[i],
                                           &header->rows.at[i].series, DC_ROLES_OF_POOLING);
    return difference ? dc_format(pool, "it was measured differently (%s)", difference) : NULL;
}

struct dc_result_set *dc_writer_start(struct dc_writer *writer, const struct dc_header *header,
                                      bool seed_given, struct dc_error *error)
{
    struct dc_pool *pool = writer->dataset->pool;
    if (writer->resumed) {
        const char *obstacle = resume_obstacle(writer, header, seed_given);
        if (!obstacle)
            return make_ready(writer, error) ? NULL : writer->resumed;
        dc_fail(error, DC_USAGE, "can't resume %s: %s", writer->path, obstacle);
        dc_remedy(error, "Repeat the command that began it, or save to another file.");
        return NULL;
    }
    writer->header = dc_format(pool, "%s\n", dc_header_write(pool, header));
    /* What --force replaces stays until there is a run to replace it with. */
    bool replaces = writer->regular && lseek(writer->fd, 0, SEEK_END) > 0;
    if (!replaces && make_ready(writer, error))
        return NULL;
    return dc_result_set_open(writer->dataset, header, writer->path, error);
}

int dc_writer_add(struct dc_writer *writer, const struct dc_run *run, struct dc_error *error)
{
    if (writer->header && make_ready(writer, error))
        return -1;
    writer->has_runs = true;
    char *line = dc_line_write(writer->dataset->pool, run);
    int status;
    if (strlen(line) > DC_MAX_RESULT_LINE) {
        dc_fail(error, DC_FAILURE, "one run takes over %d MB to save", DC_MAX_RESULT_LINE >> 20);
        status = dc_remedy(error, "Use a longer --interval.");
    } else {
        status = append(writer, line, error);
    }
    dc_release(line);
    return status;
}

int dc_writer_close(struct dc_writer *writer, bool keep_empty, struct dc_error *error)
{
    if (!writer)
        return 0;
    int status = keep_empty && writer->header ? make_ready(writer, error) : 0;
    if (writer->created && !writer->has_runs && !keep_empty)
        unlink(writer->path);
    /* Network file systems report a full disk only here. */
    if (close(writer->fd) && status == 0)
        status = fail_to_write(writer, errno, error);
    return status;
}
