#include "counter/decode.h"

#include <string.h>
#include <sys/mman.h>

#include "base/pool.h"

/* What sample_id_all appends to other records: pid and tid, time, id. */
#define TRAILER (3 * sizeof(uint64_t))

struct cursor {
    const unsigned char *at, *end;
    bool ran_out;
};

static void take(struct cursor *cursor, void *value, size_t size)
{
    cursor->ran_out |= (size_t)(cursor->end - cursor->at) < size;
    if (cursor->ran_out)
        return;
    memcpy(value, cursor->at, size);
    cursor->at += size;
}

static uint64_t word(struct cursor *cursor)
{
    uint64_t value = 0;
    take(cursor, &value, sizeof(value));
    return value;
}

static uint32_t half_word(struct cursor *cursor)
{
    uint32_t value = 0;
    take(cursor, &value, sizeof(value));
    return value;
}

static const char *last_text(struct cursor *cursor)
{
    cursor->ran_out |= !memchr(cursor->at, '\0', (size_t)(cursor->end - cursor->at));
    return (const char *)cursor->at;
}

static void read_sample(struct cursor *cursor, uint64_t fields, struct dc_record *record)
{
    record->kind = DC_RECORD_SAMPLE;
    record->id = word(cursor);
    record->sample.ip = word(cursor);
    record->pid = half_word(cursor);
    half_word(cursor); /* the thread */
    record->time = word(cursor);
    record->sample.address = fields & PERF_SAMPLE_ADDR ? word(cursor) : 0;
    record->sample.period = fields & PERF_SAMPLE_PERIOD ? word(cursor) : 0;
    record->sample.latency = fields & PERF_SAMPLE_WEIGHT ? word(cursor) : 0;
    record->sample.source = fields & PERF_SAMPLE_DATA_SRC ? word(cursor) : 0;
}

static void read_map(struct cursor *cursor, struct dc_record *record)
{
    uint64_t device_and_inode[3];
    record->kind = DC_RECORD_MAP;
    record->pid = half_word(cursor);
    half_word(cursor); /* the thread */
    record->map.start = word(cursor);
    record->map.length = word(cursor);
    record->map.offset = word(cursor);
    take(cursor, device_and_inode, sizeof(device_and_inode));
    record->map.executable = half_word(cursor) & PROT_EXEC;
    half_word(cursor); /* flags */
    record->map.path = last_text(cursor);
}

static void read_other(struct cursor *cursor, const struct perf_event_header *header,
                       struct dc_record *record)
{
    cursor->ran_out = header->size < sizeof(*header) + TRAILER;
    if (cursor->ran_out)
        return;
    struct cursor trailer = {cursor->end - TRAILER, cursor->end, false};
    cursor->end = trailer.at;
    half_word(&trailer); /* its process */
    record->running = half_word(&trailer);
    record->time = word(&trailer);
    record->id = word(&trailer);
    switch (header->type) {
    case PERF_RECORD_MMAP2:
        read_map(cursor, record);
        break;
    case PERF_RECORD_COMM:
        record->kind =
            header->misc & PERF_RECORD_MISC_COMM_EXEC ? DC_RECORD_EXEC : DC_RECORD_RENAME;
        record->pid = half_word(cursor);
        record->thread = half_word(cursor);
        record->name = last_text(cursor);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->kind = header->type == PERF_RECORD_FORK ? DC_RECORD_FORK : DC_RECORD_EXIT;
        record->pid = half_word(cursor);
        record->parent = half_word(cursor);
        break;
    case PERF_RECORD_LOST:
        record->kind = DC_RECORD_OVERRUN;
        record->id = word(cursor);
        record->lost = word(cursor);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        record->kind = DC_RECORD_DROPPED;
        record->lost = word(cursor);
        break;
    case PERF_RECORD_THROTTLE:
        record->kind = DC_RECORD_THROTTLE;
        break;
    default:
        break;
    }
}

struct dc_record dc_record_decode(const union dc_raw_record *raw, uint64_t fields)
{
    const struct perf_event_header *header = &raw->header;
    struct cursor cursor = {raw->bytes + sizeof(*header), raw->bytes + header->size, false};
    struct dc_record record = {0};
    if (header->type == PERF_RECORD_SAMPLE) {
        read_sample(&cursor, fields, &record);
        record.sample.in_kernel =
            (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    } else {
        read_other(&cursor, header, &record);
    }
    return cursor.ran_out ? (struct dc_record){0} : record;
}

/* By PERF_MEM_LVLNUM_, some of which are newer than the headers that we may be built with. */
static const char *const numbered_levels[16][2] = {
    [1] = {"L1", "remote cache"},
    [2] = {"L2", "remote cache"},
    [3] = {"L3", "remote cache"},
    [4] = {"L4", "remote cache"},
    [5] = {"L2 miss buffer", "remote cache"},
    [6] = {"memory-side cache", "remote cache"},
    [8] = {"uncached", "uncached"},
    [9] = {"CXL", "remote CXL"},
    [10] = {"I/O", "remote I/O"},
    [11] = {"some cache", "remote cache"},
    [12] = {"fill buffer", "remote cache"},
    [13] = {"RAM", "remote RAM"},
    [14] = {"persistent memory", "remote persistent memory"},
};

/* The older form, a bit for each level. The farthest comes first. */
static const struct {
    uint64_t bits;
    const char *hit, *miss;
} flagged_levels[] = {
    {PERF_MEM_LVL_UNC, "uncached", "uncached"},
    {PERF_MEM_LVL_IO, "I/O", "I/O"},
    {PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2, "remote cache", "remote cache"},
    {PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2, "remote RAM", "remote RAM"},
    {PERF_MEM_LVL_LOC_RAM, "RAM", "RAM"},
    {PERF_MEM_LVL_L3, "L3", "beyond L3"},
    {PERF_MEM_LVL_L2, "L2", "beyond L2"},
    {PERF_MEM_LVL_LFB, "fill buffer", "fill buffer"},
    {PERF_MEM_LVL_L1, "L1", "beyond L1"},
};

const char *dc_memory_level(uint64_t source)
{
    union perf_mem_data_src parts = {.val = source};
    bool missed = parts.mem_lvl & PERF_MEM_LVL_MISS && !(parts.mem_lvl & PERF_MEM_LVL_HIT);
    const char *numbered = numbered_levels[parts.mem_lvl_num][parts.mem_remote];
    if (numbered && !missed)
        return numbered;
    for (size_t i = 0; i < DC_LENGTH(flagged_levels); i++)
        if (parts.mem_lvl & flagged_levels[i].bits)
            return missed ? flagged_levels[i].miss : flagged_levels[i].hit;
    return NULL;
}
