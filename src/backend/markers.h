/* detcount's end of the protocol in region/detcount.h, for one run under --regions. */
#pragma once

#include "backend/backend.h"
#include "region/detcount.h"

/* A thread that has reached its first marker. */
struct dc_marked_thread {
    struct dc_pool *pool; /* lasts as long as the thread does */
    pid_t pid, tid;
    DC_ARRAY(struct detcount_source_) sources;
    dc_fds fds;     /* to send it, one for each source without its own */
    uint64_t words; /* of a reading */
    void *counters; /* the back end's own */
    struct detcount_block_ *block;
};

/* What one thread added up for one region. The lists have an item for each word of a reading. */
struct dc_region_sums {
    uint64_t segments;
    const uint64_t *sums, *changes;
    const uint64_t *empty; /* the sums of one segment with nothing in it */
};

/* How a back end counts regions. Only `join` and `add` are needed. */
struct dc_region_counter {
    /* After the back end's `attach`. */
    dc_job_step *calibrate;
    /* Gives the thread its sources. 1 if it has ended since it asked. */
    int (*join)(struct dc_job *job, struct dc_marked_thread *thread, struct dc_error *error);
    /* Adds to the part of the pass's event with this index. */
    void (*add)(struct dc_job *job, const struct dc_marked_thread *thread,
                const struct dc_region_sums *region, size_t event, struct dc_part *part);
    /* Also if `join` failed. */
    void (*leave)(struct dc_job *job, struct dc_marked_thread *thread);
};

/*
 * Sets a datagram socket that the job polls, and gives its abstract name, or NULL on failure. It
 * needs no file, and a program that closes its descriptors still finds it.
 */
const char *dc_job_listen(struct dc_job *job, int *fd, struct dc_error *error);

/* Gives the index of the source's first word in a reading. */
uint64_t dc_marked_thread_add(struct dc_marked_thread *thread, struct detcount_source_ source);
/* Writes the sources to a zeroed block. */
void dc_marked_thread_describe(const struct dc_marked_thread *thread,
                               struct detcount_block_ *block);

/*
 * The runner calls these in this order, and each does nothing without --regions. The first sets
 * the job's `markers` and gives it a launch with the variable; the last is always due.
 */
int dc_marker_server_open(struct dc_job *job, struct dc_error *error);
int dc_marker_server_calibrate(struct dc_job *job, struct dc_error *error);
int dc_marker_server_serve(struct dc_job *job, struct dc_error *error);
/* Before and after each switch of counters. */
void dc_marker_server_note_switch(const struct dc_job *job);
/* Gives the run's entries their parts. */
int dc_marker_server_read(struct dc_job *job, struct dc_error *error);
void dc_marker_server_close(struct dc_job *job);
