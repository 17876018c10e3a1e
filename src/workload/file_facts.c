#include "workload/file_facts.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/text.h"

#define BLOCK (64 << 10)
#define MAX_SHEBANG 256 /* the kernel's limit */

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * DC_SECOND + (uint64_t)time.tv_nsec);
}

int64_t dc_file_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds(now);
}

int64_t dc_file_changed(const struct dc_file_facts *facts)
{
    return nanoseconds(facts->status.st_ctim);
}

static bool is_unchanged(const struct dc_file_facts *facts, const struct stat *now)
{
    const struct stat *then = &facts->status;
    return then->st_dev == now->st_dev && then->st_ino == now->st_ino &&
           then->st_size == now->st_size && dc_file_changed(facts) == nanoseconds(now->st_ctim);
}

/* Two writes within one tick get the same stamp, and some file systems tick in seconds. */
static bool is_settled(const struct dc_file_facts *facts)
{
    int64_t tick = (int64_t)(facts->status.st_ctim.tv_nsec ? 10 * DC_MS : 2 * DC_SECOND);
    return llabs(dc_file_clock() - dc_file_changed(facts)) > tick;
}

/* Only up to its stated size, since some files in /proc never end. NULL if it can't be read. */
static const char *digest_of(struct dc_pool *pool, int fd, off_t size)
{
    char block[BLOCK];
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        dc_out_of_memory();
    XXH3_128bits_reset(state);
    ssize_t got = 0;
    for (off_t at = 0; at < size && (got = pread(fd, block, sizeof(block), at)) > 0; at += got)
        XXH3_128bits_update(state, block, (size_t)got);
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    return got < 0 ? NULL : dc_format(pool, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

/* libc.so prints this line when it is run. */
static const char *glibc_release(struct dc_pool *pool, const char *file, size_t size)
{
    static const char opening[] = "GNU C Library ";
    const char *line = memmem(file, size, opening, sizeof(opening) - 1);
    const char *end = line ? memchr(line, '\n', DC_MIN(size - (size_t)(line - file), 200)) : NULL;
    return end ? dc_strndup(pool, line, (size_t)(end - line) - (end[-1] == '.')) : NULL;
}

static void read_elf(struct dc_pool *pool, int fd, const char *path, struct dc_file_facts *facts)
{
    size_t size;
    GElf_Phdr segment;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const char *file = elf && elf_kind(elf) == ELF_K_ELF ? elf_rawfile(elf, &size) : NULL;
    facts->is_elf = file;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP && segment.p_offset < size)
            facts->loader = dc_strndup(pool, file + segment.p_offset,
                                       DC_MIN(size - segment.p_offset, segment.p_filesz));
    if (file && strstr(path, "/libc.so"))
        facts->glibc = glibc_release(pool, file, size);
    elf_end(elf);
}

static void read_contents(struct dc_pool *pool, int fd, const char *path,
                          struct dc_file_facts *facts)
{
    char start[MAX_SHEBANG + 1] = "";
    facts->digest = digest_of(pool, fd, facts->status.st_size);
    if (facts->status.st_size < SELFMAG || pread(fd, start, MAX_SHEBANG, 0) < 0)
        return;
    if (dc_starts_with(start, "#!"))
        facts->shebang = dc_trim(dc_strndup(pool, start + 2, strcspn(start + 2, "\n")));
    else if (dc_starts_with(start, ELFMAG))
        read_elf(pool, fd, path, facts);
}

/* Leaves uncached pages so, or a --prepare that empties the page cache would be undone. */
static void read_without_caching(struct dc_pool *pool, int fd, const char *path,
                                 struct dc_file_facts *facts)
{
    size_t size = (size_t)facts->status.st_size, page = (size_t)getpagesize();
    size_t pages = (size + page - 1) / page;
    unsigned char *cached = dc_new(pool, unsigned char, pages);
    void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED || mincore(mapping, size, cached))
        pages = 0;
    if (mapping != MAP_FAILED)
        munmap(mapping, size);
    read_contents(pool, fd, path, facts);
    for (size_t first = 0, end; first < pages; first = end + 1) {
        for (end = first; end < pages && !(cached[end] & 1);)
            end++;
        if (end > first)
            posix_fadvise(fd, (off_t)(first * page), (off_t)((end - first) * page),
                          POSIX_FADV_DONTNEED);
    }
    dc_release(cached);
}

static void examine(struct dc_pool *pool, const char *path, struct dc_file_facts *facts)
{
    const struct stat *status = &facts->status;
    facts->is_settled = is_settled(facts);
    if (!S_ISREG(status->st_mode)) {
        facts->digest =
            dc_format(pool, "device %u:%u", major(status->st_rdev), minor(status->st_rdev));
        return;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0) {
        read_without_caching(pool, fd, path, facts);
        close(fd);
    }
    if (!facts->digest)
        facts->digest = dc_format(pool, "unreadable, %jd bytes, modified at %" PRId64,
                                  (intmax_t)status->st_size, nanoseconds(status->st_mtim));
}

const struct dc_file_facts *dc_file_facts(struct dc_pool *pool, struct dc_map *cache,
                                          const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return NULL;
    struct dc_map_entry *entry = dc_map_add(pool, cache, path);
    if (!entry->value) {
        entry->key = dc_strdup(pool, path);
        entry->value = dc_new(pool, struct dc_file_facts, 1);
    }
    struct dc_file_facts *facts = entry->value;
    if (!facts->is_settled || !is_unchanged(facts, &status)) {
        *facts = (struct dc_file_facts){.status = status};
        examine(pool, path, facts);
    }
    return facts;
}
