#include "io/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define BAR_WIDTH 24
#define REDRAW (100 * DC_MS)

struct progress progress_new(bool wanted)
{
    return (struct progress){.enabled = wanted && isatty(STDERR_FILENO) &&
                                        !dc_same(getenv("TERM"), "dumb")};
}

static const char *time_left(struct dc_pool *pool, const struct progress *progress, uint64_t done,
                             uint64_t total)
{
    if (done <= progress->first_done)
        return "";
    double each = (double)(dc_now() - progress->began) / (double)(done - progress->first_done);
    uint64_t seconds = (uint64_t)(each * (double)(total - done) / 1e9) + 1;
    return dc_format(pool, ", %" PRIu64 ":%02" PRIu64 " left", seconds / 60, seconds % 60);
}

void progress_show(void *context, uint64_t done, uint64_t total, const char *detail)
{
    struct progress *progress = context;
    if (!progress->enabled)
        return;
    uint64_t now = dc_now();
    /* The estimate starts with the first counted run, and again when a new stretch begins. */
    if (!progress->began || done < progress->first_done ||
        (done == progress->first_done && !detail)) {
        progress->began = now;
        progress->first_done = done;
    }
    if (now - progress->drawn < REDRAW)
        return;
    progress->drawn = now;
    progress->shown = true;

    char bar[BAR_WIDTH + 1] = {0};
    for (uint64_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = (i + 1) * total <= done * BAR_WIDTH && total ? '#' : '.';
    struct winsize window;
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col ? 80 : window.ws_col;
    struct dc_pool *pool = dc_pool_new();
    const char *line =
        dc_format(pool, "[%s] %" PRIu64 "/%" PRIu64 " runs%s%s%s", bar, done, total,
                  time_left(pool, progress, done, total), detail ? ", " : "", detail ? detail : "");
    fprintf(stderr, "\r%.*s\033[K", width - 1, line);
    dc_pool_free(pool);
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
