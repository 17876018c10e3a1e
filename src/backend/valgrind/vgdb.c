#include "backend/valgrind/vgdb.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "machine/sysfs.h"

/* Each goes on with PID-by-USER-on-HOST. */
#define FROM_SERVER DC_VGDB_PREFIX "-to-vgdb-from-"
#define TO_SERVER DC_VGDB_PREFIX "-from-vgdb-to-"
#define SHARED_MEMORY DC_VGDB_PREFIX "-shared-mem-vgdb-"

/* A process that is held answers at once, unless it is writing a large profile. */
#define PATIENCE_MS 60000

const char *dc_vgdb_make_folder(struct dc_pool *pool, struct dc_error *error)
{
    const char *parent = getenv("TMPDIR");
    char full[PATH_MAX];
    parent = parent && *parent ? parent : "/tmp";
    char *folder =
        realpath(parent, full) ? mkdtemp(dc_format(pool, "%s/detcount-XXXXXX", full)) : NULL;
    if (!folder) {
        dc_error_set(error, DC_FAILURE, "can't make a folder for Valgrind in %s: %s", parent,
                     strerror(errno));
        dc_error_advise(error, "Set TMPDIR to a folder that you may write in.");
    }
    return folder;
}

void dc_vgdb_remove_folder(const char *folder)
{
    struct dc_pool *pool = dc_pool_new();
    dc_strings names = dc_sysfs_list(pool, "%s", folder);
    dc_each (name, &names)
        unlink(dc_format(pool, "%s/%s", folder, *name));
    rmdir(folder);
    dc_pool_free(pool);
}

/* It can't fail: the FIFO always has a reader, and never holds more than two short packets. */
static void put(const struct dc_vgdb *link, const char *text)
{
    ssize_t written = write(link->out, text, strlen(text));
    (void)written;
}

static int connect_to(struct dc_pool *pool, const char *folder, const char *identity,
                      struct dc_vgdb *link, struct dc_error *error)
{
    const char *in = dc_format(pool, "%s/" FROM_SERVER "%s", folder, identity);
    const char *out = dc_format(pool, "%s/" TO_SERVER "%s", folder, identity);
    *link = (struct dc_vgdb){.pid = (pid_t)strtol(identity, NULL, 10)};
    link->in = open(in, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    /* As a reader too, so that writing works before the server has opened it and after its end. */
    link->out = link->in < 0 ? -1 : open(out, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (link->out >= 0) {
        /* A forked child first repeats its parent's stop, and takes nothing else for an answer. */
        put(link, "+");
        dc_vgdb_send(link, "QPassSignals:");
        return 1;
    }
    int cause = errno;
    dc_vgdb_close(link);
    if (cause == ENOENT)
        return 0;
    dc_fail(error, DC_FAILURE, "can't connect to a process under Valgrind: %s", strerror(cause));
    return dc_remedy(error, "Each live process takes two descriptors; check 'ulimit -n'.");
}

int dc_vgdb_accept(const char *folder, struct dc_vgdb *link, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    dc_strings names = dc_sysfs_list(pool, "%s", folder);
    int found = 0;
    for (size_t i = 0; i < names.len && !found; i++) {
        if (!dc_starts_with(names.at[i], SHARED_MEMORY))
            continue;
        found = connect_to(pool, folder, names.at[i] + strlen(SHARED_MEMORY), link, error);
        /* The server has this file mapped and needs its name no more, so no name means taken. */
        if (found > 0)
            unlink(dc_format(pool, "%s/%s", folder, names.at[i]));
    }
    dc_pool_free(pool);
    return found;
}

void dc_vgdb_close(struct dc_vgdb *link)
{
    if (link->in >= 0)
        close(link->in);
    if (link->out >= 0)
        close(link->out);
    link->in = link->out = -1;
}

void dc_vgdb_send(const struct dc_vgdb *link, const char *packet)
{
    char framed[128];
    unsigned char sum = 0;
    for (const char *c = packet; *c; c++)
        sum += (unsigned char)*c;
    snprintf(framed, sizeof(framed), "$%s#%02x", packet, sum);
    put(link, framed);
}

static void keep(struct dc_vgdb *link, char byte)
{
    /* After '*' comes a count, plus 29, of further copies of the byte before. */
    int copies = link->repeats ? byte - 29 : byte != '*';
    if (link->repeats && link->length)
        byte = link->packet[link->length - 1];
    link->repeats = !link->repeats && byte == '*';
    for (; copies > 0 && link->length + 1 < sizeof(link->packet); copies--)
        link->packet[link->length++] = byte;
}

/* Acknowledgements and checksums lie between packets and are skipped: a FIFO garbles nothing. */
int dc_vgdb_receive(struct dc_vgdb *link)
{
    char byte;
    ssize_t got;
    while ((got = read(link->in, &byte, 1)) == 1) {
        if (byte == '$') {
            link->within = true;
            link->length = 0;
        } else if (link->within && byte == '#') {
            link->within = false;
            link->packet[link->length] = '\0';
            put(link, "+");
            /* 'O' and hexadecimal digits are words for a console. */
            if (*link->packet != 'O' || dc_same(link->packet, "OK"))
                return 1;
        } else if (link->within) {
            keep(link, byte);
        }
    }
    return got < 0 && errno == EAGAIN ? 0 : -1;
}

bool dc_vgdb_ask(struct dc_vgdb *link, const char *format, ...)
{
    char packet[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(packet, sizeof(packet), format, arguments);
    va_end(arguments);
    dc_vgdb_send(link, packet);
    struct pollfd ready = {.fd = link->in, .events = POLLIN};
    int got = 0;
    while (!got && poll(&ready, 1, PATIENCE_MS) > 0)
        got = dc_vgdb_receive(link);
    return got > 0;
}

bool dc_vgdb_monitor(struct dc_vgdb *link, const char *command)
{
    char digits[48] = "";
    for (size_t at = 0; *command && at + 2 < sizeof(digits); at += 2)
        snprintf(digits + at, 3, "%02x", (unsigned char)*command++);
    return dc_vgdb_ask(link, "qRcmd,%s", digits) && dc_same(link->packet, "OK");
}
