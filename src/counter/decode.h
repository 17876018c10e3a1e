/* From the bytes of a ring's record to what it says. */
#pragma once

#include "counter/ring.h"

/* What every event of a sampler asks for. It may add PERF_SAMPLE_PERIOD and DC_DATA_FIELDS. */
#define DC_BASIC_FIELDS                                                                            \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define DC_DATA_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)

enum dc_record_kind {
    DC_RECORD_OTHER, /* of no interest, or cut short */
    DC_RECORD_SAMPLE,
    DC_RECORD_MAP,
    DC_RECORD_EXEC,
    DC_RECORD_FORK,
    DC_RECORD_EXIT,    /* of any thread */
    DC_RECORD_OVERRUN, /* the ring was full */
    DC_RECORD_DROPPED, /* the hardware lost samples */
    DC_RECORD_THROTTLE,
    DC_RECORD_RENAME,
};

/* Fields that a kind lacks are 0. */
struct dc_record {
    enum dc_record_kind kind;
    uint64_t id, time; /* `id` is the event's */
    uint32_t pid, parent;
    uint32_t running; /* the thread that caused it, unless it is a sample */
    uint32_t thread;  /* that got `name`, by an exec or a renaming */
    const char *name; /* within the raw record */
    uint64_t lost;
    struct {
        bool in_kernel;
        uint64_t ip, period, address, latency, source;
    } sample;
    struct {
        bool executable;
        uint64_t start, length, offset;
        const char *path; /* within the raw record */
    } map;
};

/* `fields` is the event's sample_type; sample_id_all must be set. */
struct dc_record dc_record_decode(const union dc_raw_record *raw, uint64_t fields);

/* Where a sample's data came from, such as "L2" or "remote RAM". NULL if it does not say. */
const char *dc_memory_level(uint64_t source);
