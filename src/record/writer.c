#include "record/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "record/backup.h"
#include "record/line.h"
#include "record/result.h"

struct dc_writer {
    struct dc_dataset *dataset;
    const char *path;
    int fd;
    bool regular, created, is_started, has_runs;
    struct dc_result_set *resumed;
    off_t length;       /* of the whole lines */
    bool lacks_newline; /* after a last line that is whole */
    char *header;       /* until the first run is there to go with it */
    FILE *backup;
    bool is_lost;      /* the path no longer leads to what was written */
    off_t restored_at; /* the length when it was last put back, or 0 */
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

/* Not deleted, replaced, emptied or added to by another. */
static bool is_intact(const struct dc_writer *writer)
{
    struct stat named, held;
    return stat(writer->path, &named) == 0 && fstat(writer->fd, &held) == 0 &&
           named.st_dev == held.st_dev && named.st_ino == held.st_ino &&
           (writer->header || held.st_size == writer->length);
}

/* Writes the file anew from the backup, unless another has taken its name. */
static void restore(struct dc_writer *writer)
{
    struct stat status;
    close(writer->fd);
    writer->fd = open(writer->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    writer->is_lost = writer->fd < 0 || flock(writer->fd, LOCK_EX | LOCK_NB) ||
                      fstat(writer->fd, &status) || !S_ISREG(status.st_mode) || status.st_size ||
                      dc_backup_restore(writer->backup, writer->fd);
    writer->restored_at = DC_MAX(writer->length, 1);
}

/* A --prepare may delete it before every run, so it is put back only each time it has doubled. */
static void check_file(struct dc_writer *writer)
{
    writer->is_lost = writer->regular && (writer->is_lost || !is_intact(writer));
    if (writer->is_lost && writer->length >= 2 * writer->restored_at)
        restore(writer);
}

static int append(struct dc_writer *writer, const char *text, struct dc_error *error)
{
    size_t length = strlen(text);
    bool replaces = writer->regular && !writer->length;
    int cause = writer->is_lost ? 0
                : replaces      ? dc_write_over(writer->fd, text, length)
                                : dc_write_all(writer->fd, text, length);
    /* If this fails too, readers drop the cut line. */
    if (cause && writer->regular && !writer->header && ftruncate(writer->fd, writer->length))
        errno = cause;
    if (cause)
        return fail_to_write(writer, cause, error);
    if (writer->backup)
        fputs(text, writer->backup);
    writer->length += (off_t)length;
    writer->header = NULL;
    writer->is_started = true;
    return 0;
}

/* Drops a cut line, or ends a whole one. */
static int make_ready(struct dc_writer *writer, struct dc_error *error)
{
    if (ftruncate(writer->fd, writer->length))
        return fail_to_write(writer, errno, error);
    writer->backup = dc_backup_open(writer->fd, writer->length);
    return append(writer, writer->lacks_newline ? "\n" : "", error);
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
    char *line = dc_format(pool, "%s\n", dc_header_write(pool, header));
    writer->backup = writer->regular ? dc_backup_open(writer->fd, 0) : NULL;
    /* What --force replaces stays until there is a run to replace it with. */
    if (writer->regular && lseek(writer->fd, 0, SEEK_END) > 0)
        writer->header = line;
    else if (append(writer, line, error))
        return NULL;
    return dc_result_set_open(writer->dataset, header, writer->path, error);
}

int dc_writer_add(struct dc_writer *writer, const struct dc_run *run, struct dc_error *error)
{
    struct dc_pool *pool = writer->dataset->pool;
    char *line = dc_line_write(pool, run);
    if (strlen(line) > DC_MAX_RESULT_LINE) {
        dc_fail(error, DC_FAILURE, "one run takes over %d MB to save", DC_MAX_RESULT_LINE >> 20);
        return dc_remedy(error, "Use a longer --interval.");
    }
    check_file(writer);
    int status = append(
        writer, writer->header ? dc_format(pool, "%s%s", writer->header, line) : line, error);
    writer->has_runs |= !status;
    dc_release(line);
    return status;
}

static int save_elsewhere(struct dc_writer *writer, struct dc_error *error)
{
    static const char *const folders[] = {".", P_tmpdir};
    dc_fail(error, DC_FAILURE, "%s was deleted or replaced during the run, and can't be put back",
            writer->path);
    for (size_t i = 0; i < DC_LENGTH(folders); i++) {
        char *path = dc_format(writer->dataset->pool, "%s/detcount-XXXXXX.jsonl", folders[i]);
        int fd = mkstemps(path, sizeof(".jsonl") - 1);
        if (fd < 0)
            continue;
        int cause = dc_backup_restore(writer->backup, fd);
        if (close(fd) == 0 && !cause)
            return dc_remedy(error, "All its runs are in %s.", path);
        unlink(path);
    }
    return dc_remedy(error, "Save to a file that the workload and --prepare leave alone.");
}

static int finish(struct dc_writer *writer, bool keep_empty, struct dc_error *error)
{
    if (keep_empty && writer->header && append(writer, writer->header, error))
        return -1;
    if (!writer->regular)
        return 0;
    if (writer->created && !writer->has_runs && !keep_empty) {
        if (is_intact(writer))
            unlink(writer->path);
        return 0;
    }
    if (writer->is_started && writer->length && (writer->is_lost || !is_intact(writer)))
        restore(writer);
    return writer->is_lost ? save_elsewhere(writer, error) : 0;
}

int dc_writer_close(struct dc_writer *writer, bool keep_empty, struct dc_error *error)
{
    if (!writer)
        return 0;
    int status = finish(writer, keep_empty, error);
    if (writer->backup)
        fclose(writer->backup);
    /* Network file systems report a full disk only here. */
    if (writer->fd >= 0 && close(writer->fd) && status == 0)
        status = fail_to_write(writer, errno, error);
    return status;
}

bool dc_writer_was_restored(const struct dc_writer *writer)
{
    return writer && writer->restored_at && !writer->is_lost;
}
