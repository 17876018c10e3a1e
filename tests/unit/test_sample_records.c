/* The ring, its records and the naming of addresses, on constructed input. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/sample/sampler.h"
#include "support/support.h"
#include "symbol/address_maps.h"

#define PAIR(low, high) ((uint64_t)(high) << 32 | (low))
#define RECORD(type, misc, ...)                                                                    \
    build(type, misc, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))
#define TRAILER(time, id) PAIR(1, 1), time, id

static union dc_raw_record *build(uint32_t type, uint16_t misc, const uint64_t *words, size_t size)
{
    union dc_raw_record *raw = dc_new(test_pool(), union dc_raw_record, 1);
    raw->header = (struct perf_event_header){type, misc, (uint16_t)(sizeof(raw->header) + size)};
    memcpy(raw->bytes + sizeof(raw->header), words, size);
    return raw;
}

static void write_to(struct dc_ring *ring, const union dc_raw_record *raw)
{
    for (size_t i = 0; i < raw->header.size; i++)
        ((unsigned char *)ring->data)[ring->control->data_head++ % ring->size] = raw->bytes[i];
}

static struct dc_ring small_ring(void)
{
    return (struct dc_ring){.control = dc_new(test_pool(), struct perf_event_mmap_page, 1),
                            .data = dc_alloc(test_pool(), 128, 1),
                            .size = 128};
}

/* 40-byte records in 128 bytes meet the end at every one of their words. */
static void records_that_wrap_are_read_whole(void **state)
{
    (void)state;
    struct dc_ring ring = small_ring();
    union dc_raw_record *got = dc_new(test_pool(), union dc_raw_record, 1);
    for (uint64_t i = 1; i <= 32; i++) {
        const union dc_raw_record *sent = RECORD(PERF_RECORD_SAMPLE, 0, i, ~i, i << 40, i * i);
        write_to(&ring, sent);
        assert_false(dc_ring_next(&ring, got));
        dc_ring_mark(&ring);
        assert_true(dc_ring_next(&ring, got));
        assert_memory_equal(got, sent, 40);
        assert_int_equal(ring.control->data_tail, 40 * i);
    }
}

static void an_impossible_size_ends_the_reading(void **state)
{
    (void)state;
    struct dc_ring ring = small_ring();
    ring.control->data_head = 64;
    dc_ring_mark(&ring);
    assert_false(dc_ring_next(&ring, dc_new(test_pool(), union dc_raw_record, 1)));
    assert_int_equal(ring.control->data_tail, 64);
}

static void a_memory_sample_is_decoded(void **state)
{
    (void)state;
    const uint64_t fields = DC_BASIC_FIELDS | DC_DATA_FIELDS | PERF_SAMPLE_PERIOD;
    const uint64_t source = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L3);
    union dc_raw_record *raw = RECORD(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 7, 0x401000,
                                      PAIR(20, 21), 999, 0xdead0, 1009, 74, source);
    struct dc_record record = dc_record_decode(raw, fields);
    assert_int_equal(record.kind, DC_RECORD_SAMPLE);
    assert_int_equal(record.id, 7);
    assert_int_equal(record.sample.ip, 0x401000);
    assert_int_equal(record.pid, 20);
    assert_int_equal(record.time, 999);
    assert_int_equal(record.sample.address, 0xdead0);
    assert_int_equal(record.sample.period, 1009);
    assert_int_equal(record.sample.latency, 74);
    assert_string_equal(dc_memory_level(record.sample.source), "L3");
    assert_false(record.sample.in_kernel);
    while ((raw->header.size -= 8))
        assert_int_equal(dc_record_decode(raw, fields).kind, DC_RECORD_OTHER);
}

static void memory_levels_are_named(void **state)
{
    (void)state;
    const uint64_t hit = PERF_MEM_S(LVL, HIT), remote = PERF_MEM_S(REMOTE, REMOTE);
    assert_string_equal(dc_memory_level(hit | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1)), "L1");
    assert_string_equal(dc_memory_level(hit | PERF_MEM_S(LVL, LFB)), "fill buffer");
    assert_string_equal(dc_memory_level(hit | PERF_MEM_S(LVL, LOC_RAM)), "RAM");
    assert_string_equal(dc_memory_level(hit | PERF_MEM_S(LVL, REM_RAM1)), "remote RAM");
    assert_string_equal(dc_memory_level(PERF_MEM_S(LVLNUM, RAM) | remote), "remote RAM");
    assert_string_equal(dc_memory_level(PERF_MEM_S(LVLNUM, ANY_CACHE) | remote), "remote cache");
    assert_string_equal(
        dc_memory_level(PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3)),
        "beyond L3");
    assert_null(dc_memory_level(PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA)));
    assert_null(dc_memory_level(0));
}

static void sideband_are_decoded(void **state)
{
    (void)state;
    uint64_t path = 0;
    memcpy(&path, "/bin/x", sizeof("/bin/x"));
    struct dc_record map =
        dc_record_decode(RECORD(PERF_RECORD_MMAP2, 0, PAIR(5, 6), 0x1000, 0x2000, 0x3000, 0, 0, 0,
                                PAIR(PROT_EXEC, 0), path, TRAILER(77, 3)),
                         DC_BASIC_FIELDS);
    assert_int_equal(map.kind, DC_RECORD_MAP);
    assert_true(map.pid == 5 && map.time == 77 && map.map.executable);
    assert_true(map.map.start == 0x1000 && map.map.length == 0x2000 && map.map.offset == 0x3000);
    assert_string_equal(map.map.path, "/bin/x");
    struct dc_record unended = dc_record_decode(
        RECORD(PERF_RECORD_MMAP2, 0, 0, 0, 0, 0, 0, 0, 0, 0, UINT64_MAX, TRAILER(0, 0)), 0);
    assert_int_equal(unended.kind, DC_RECORD_OTHER);
    struct dc_record fork =
        dc_record_decode(RECORD(PERF_RECORD_FORK, 0, PAIR(9, 5), PAIR(9, 5), 1, TRAILER(1, 3)), 0);
    assert_true(fork.kind == DC_RECORD_FORK && fork.pid == 9 && fork.parent == 5);
    struct dc_record renamed =
        dc_record_decode(RECORD(PERF_RECORD_COMM, 0, 5, 0, TRAILER(1, 3)), 0);
    assert_int_equal(renamed.kind, DC_RECORD_RENAME);
}

static void a_loss_that_is_reported_thrice_counts_once(void **state)
{
    (void)state;
    struct dc_record full = dc_record_decode(RECORD(PERF_RECORD_LOST, 0, 3, 40, TRAILER(1, 3)), 0);
    struct dc_record dropped =
        dc_record_decode(RECORD(PERF_RECORD_LOST_SAMPLES, 0, 40, TRAILER(1, 3)), 0);
    assert_true(full.kind == DC_RECORD_OVERRUN && dropped.kind == DC_RECORD_DROPPED);
    const struct dc_sampled_event sampled = {.overrun = full.lost, .dropped = dropped.lost};
    assert_int_equal(dc_samples_lost(&sampled, false, 0), 40);
    assert_int_equal(dc_samples_lost(&sampled, true, 42), 42);
}

static void map_code(struct dc_address_maps *maps, uint32_t pid, uint64_t time, const char *path)
{
    dc_address_maps_update(maps, &(struct dc_record){DC_RECORD_MAP, .time = time, .pid = pid,
                                                     .map = {true, 0x1000, 0x1000, 0x5000, path}});
}

static const char *code_at(struct dc_address_maps *maps, uint32_t pid, uint64_t time)
{
    struct dc_location location =
        dc_locate_code(maps, &(struct dc_record){.time = time, .pid = pid, .sample.ip = 0x1010});
    return dc_location_name(test_pool(), &location);
}

static void a_sample_is_named_as_of_its_own_time(void **state)
{
    (void)state;
    struct dc_object_cache objects = {.pool = test_pool()};
    struct dc_address_maps maps = {.pool = test_pool(), .objects = &objects};
    /* Latest first, as other CPUs' rings may have it. */
    dc_address_maps_update(&maps,
                           &(struct dc_record){DC_RECORD_FORK, .time = 90, .pid = 2, .parent = 1});
    map_code(&maps, 2, 60, "/absent/child");
    dc_address_maps_update(&maps, &(struct dc_record){DC_RECORD_EXEC, .time = 50, .pid = 2});
    map_code(&maps, 1, 30, "/absent/later");
    dc_address_maps_update(&maps,
                           &(struct dc_record){DC_RECORD_FORK, .time = 20, .pid = 2, .parent = 1});
    map_code(&maps, 1, 10, "/absent/parent");
    assert_string_equal(code_at(&maps, 1, 5), "[unknown]");
    assert_string_equal(code_at(&maps, 1, 40), "later+0x5010");
    assert_string_equal(code_at(&maps, 2, 40), "parent+0x5010");
    assert_string_equal(code_at(&maps, 2, 55), "[unknown]");
    assert_string_equal(code_at(&maps, 2, 70), "child+0x5010");
    assert_string_equal(code_at(&maps, 2, 95), "later+0x5010"); /* its number, used again */
    assert_int_equal(objects.unreadable.len, 3);
}

static void offsets_are_kept_up_to_a_limit(void **state)
{
    (void)state;
    struct dc_locations locations = {.pool = test_pool(), .max_offsets = 4};
    for (int i = 0; i < 1000; i++)
        dc_location_number(&locations,
                           (struct dc_location){"[heap]", .has_offset = true, .offset = i});
    assert_int_equal(locations.all.len, 5);
    assert_string_equal(dc_location_name(test_pool(), locations.all.at[4]), "[further addresses]");
}

static void kernel_symbols_need_addresses(void **state)
{
    (void)state;
    struct dc_image image = dc_image_of_kernel(
        test_pool(), write_file("syms", "ff00 T first\nff80 t second\t[module]\nffc0 D datum\n"));
    assert_string_equal(dc_symbol_at(&image.functions, 0xff7f)->name, "first");
    assert_string_equal(dc_symbol_at(&image.functions, 0xff80)->name, "second");
    assert_null(dc_symbol_at(&image.functions, 0xfeff));
    image = dc_image_of_kernel(test_pool(), write_file("hidden", "0000 T first\n"));
    assert_int_equal(image.functions.len, 0);
}

/* A workload may map anything as code. */
static void damaged_programs_are_survived(void **state)
{
    (void)state;
    const char *self = dc_format(test_pool(), "/proc/%d/exe", getpid());
    assert_true(dc_image_read(test_pool(), self).frames.len > 10);
    assert_int_equal(dc_image_read(test_pool(), write_file("text", "hello\n")).segments.len, 0);
    for (int size = 1; size < 100000; size *= 3) {
        shell_ok("head -c %d %s >cut", size, self);
        assert_int_equal(dc_image_read(test_pool(), scratch_path("cut")).functions.len, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_that_wrap_are_read_whole),
        cmocka_unit_test(an_impossible_size_ends_the_reading),
        cmocka_unit_test(a_memory_sample_is_decoded),
        cmocka_unit_test(memory_levels_are_named),
        cmocka_unit_test(sideband_are_decoded),
        cmocka_unit_test(a_loss_that_is_reported_thrice_counts_once),
        cmocka_unit_test(a_sample_is_named_as_of_its_own_time),
        cmocka_unit_test(offsets_are_kept_up_to_a_limit),
        cmocka_unit_test(kernel_symbols_need_addresses),
        cmocka_unit_test(damaged_programs_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
