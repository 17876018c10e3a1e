/*
 * Each CPU has its own rings, so records arrive out of order. Sorting would mean keeping samples.
 * Instead each process keeps its history, and a sample is looked up as of its own time.
 */
#include "symbol/address_maps.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A fault that grows the stack comes before its mmap record. Nothing else is mapped this near. */
#define STACK_ROOM (64 << 20)
#define MAX_NUMBERED 1024

struct object {
    const char *path, *name;
    struct {
        uint64_t inode, size, seconds, nanoseconds;
    } version; /* a workload may rebuild a program and run it again */
    bool is_file, is_read, is_missed;
    struct dc_image image;
};

/* A mapping; or without an object, the start of the process or of a new program in it. */
struct change {
    uint64_t time, start, length, offset;
    struct object *object;
    bool has_bias;
    uint64_t bias;
    uint32_t parent; /* after a fork, whose mappings it has; 0 after an exec */
};
typedef DC_ARRAY(struct change) history;

enum { CODE, ANY };

struct extent {
    uint64_t start, length;
};

struct process_maps {
    uint32_t pid;
    history histories[2];
    DC_ARRAY(struct extent) anonymous; /* each once, as first met */
};

static uint64_t hash_object(const void *object)
{
    return dc_hash_text(0, ((const struct object *)object)->path);
}

static bool is_same_object(const void *first, const void *second)
{
    const struct object *a = first, *b = second;
    return memcmp(&a->version, &b->version, sizeof(a->version)) == 0 && dc_same(a->path, b->path);
}

static struct object *find_object(struct dc_object_cache *objects, const char *path)
{
    static const struct dc_map_type by_version = {hash_object, is_same_object};
    objects->by_version.type = &by_version;
    struct object wanted = {.path = path, .is_file = *path == '/'};
    struct stat status;
    if (wanted.is_file && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        wanted.version = (__typeof__(wanted.version)){
            status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    struct dc_map_entry *entry = dc_map_add(objects->pool, &objects->by_version, &wanted);
    if (entry->value)
        return entry->value;
    struct object *object = dc_new(objects->pool, struct object, 1);
    *object = wanted;
    object->path = dc_strdup(objects->pool, path);
    object->name = wanted.is_file ? strrchr(object->path, '/') + 1 : object->path;
    entry->key = entry->value = object;
    return object;
}

static void read_once(struct dc_object_cache *objects, struct object *object)
{
    if (object->version.size && !object->is_read)
        object->image = dc_image_read(objects->pool, object->path);
    object->is_read = true;
}

const struct dc_image *dc_object_image(struct dc_object_cache *objects, const char *path,
                                       const char **name)
{
    struct object *object = find_object(objects, path);
    read_once(objects, object);
    *name = object->name;
    return &object->image;
}

void dc_object_cache_read_kernel(struct dc_object_cache *objects)
{
    if (!objects->has_read_kernel)
        objects->kernel = dc_image_of_kernel(objects->pool, "/proc/kallsyms");
    objects->has_read_kernel = true;
}

static uint64_t hash_pid(const void *pid)
{
    return dc_hash_number(0, *(const uint32_t *)pid);
}

static bool is_same_pid(const void *a, const void *b)
{
    return *(const uint32_t *)a == *(const uint32_t *)b;
}

static struct process_maps *process_of(struct dc_address_maps *maps, uint32_t pid)
{
    static const struct dc_map_type by_pid = {hash_pid, is_same_pid};
    maps->by_pid.type = &by_pid;
    struct dc_map_entry *entry = dc_map_add(maps->pool, &maps->by_pid, &pid);
    if (!entry->value) {
        struct process_maps *process = entry->value = dc_new(maps->pool, struct process_maps, 1);
        process->pid = pid;
        entry->key = &process->pid;
    }
    return entry->value;
}

static void insert(struct dc_pool *pool, history *changes, struct change change)
{
    struct change *at = dc_push(pool, changes);
    for (; at > changes->at && at[-1].time > change.time; at--)
        *at = at[-1];
    *at = change;
}

/* Addresses differ from run to run, so it goes by its size and its order among equals. */
static const char *anonymous_name(struct dc_pool *pool, struct process_maps *process,
                                  struct extent extent)
{
    size_t number = 1;
    bool known = false;
    dc_each (earlier, &process->anonymous) {
        known |= earlier->length == extent.length && earlier->start == extent.start;
        number += earlier->length == extent.length && !known;
    }
    if (!known && process->anonymous.len == MAX_NUMBERED)
        return "[anon, later ones]";
    if (!known)
        dc_append(pool, &process->anonymous, extent);
    return dc_format(pool, "[anon %" PRIu64 "K #%zu]", extent.length >> 10, number);
}

static void describe_mapping(struct dc_address_maps *maps, const struct dc_record *record,
                             struct change *change)
{
    struct dc_object_cache *objects = maps->objects;
    const char *path = record->map.path;
    if (dc_same(path, "//anon"))
        path = record->map.executable
                   ? "[anon]"
                   : anonymous_name(maps->pool, process_of(maps, record->pid),
                                    (struct extent){record->map.start, record->map.length});
    struct object *object = change->object = find_object(objects, path);
    change->start = record->map.start;
    change->length = record->map.length;
    change->offset = object->is_file ? record->map.offset : 0;
    if (dc_same(path, "[stack]") && change->start > STACK_ROOM && change->length < STACK_ROOM) {
        change->start -= STACK_ROOM - change->length;
        change->length = STACK_ROOM;
    }
    if (!record->map.executable)
        return;
    /* At once: the file may not outlast the run. */
    read_once(objects, object);
    change->has_bias = dc_image_bias(&object->image, change->start, change->offset, &change->bias);
}

void dc_address_maps_update(struct dc_address_maps *maps, const struct dc_record *record)
{
    struct change change = {.time = record->time, .parent = record->parent};
    bool is_map = record->kind == DC_RECORD_MAP;
    bool is_process = record->kind == DC_RECORD_FORK && record->pid != record->parent;
    if (is_map)
        describe_mapping(maps, record, &change);
    else if (!is_process && record->kind != DC_RECORD_EXEC)
        return;
    struct process_maps *process = process_of(maps, record->pid);
    insert(maps->pool, &process->histories[ANY], change);
    if (!is_map || record->map.executable)
        insert(maps->pool, &process->histories[CODE], change);
}

static bool covers(const struct change *change, uint64_t address)
{
    return address - change->start < change->length;
}

/* Whether it is anywhere in the program or library of which this maps the code. */
static bool loads(const struct change *change, uint64_t address)
{
    return change->has_bias && dc_image_segment(&change->object->image, address - change->bias);
}

/* The latest mapping before the sample that passes the test, or NULL. */
static const struct change *look_back(struct dc_address_maps *maps, const struct dc_record *sample,
                                      int which, bool (*test)(const struct change *, uint64_t),
                                      uint64_t address)
{
    const history *changes = &process_of(maps, sample->pid)->histories[which];
    uint64_t time = sample->time;
    for (size_t left = changes->len; left;) {
        const struct change *change = &changes->at[--left];
        if (change->time > time)
            continue;
        if (change->object && test(change, address))
            return change;
        if (change->object)
            continue;
        if (!change->parent || !change->time)
            break;
        time = change->time - 1;
        changes = &process_of(maps, change->parent)->histories[which];
        left = changes->len;
    }
    return NULL;
}

static struct dc_location at_offset(const struct object *object, uint64_t offset, uint64_t address)
{
    return (struct dc_location){object->name, NULL, true, (int64_t)offset, address, 0};
}

struct dc_location dc_locate_code(struct dc_address_maps *maps, const struct dc_record *sample)
{
    uint64_t ip = sample->sample.ip;
    if (sample->sample.in_kernel) {
        const struct dc_symbol *symbol = dc_symbol_at(&maps->objects->kernel.functions, ip);
        return (struct dc_location){.object = "[kernel]", .symbol = symbol ? symbol->name : NULL};
    }
    const struct change *change = look_back(maps, sample, CODE, covers, ip);
    if (!change || !change->object->is_file)
        return (struct dc_location){.object = change ? change->object->name : "[unknown]"};
    struct object *object = change->object;
    if (!change->has_bias) {
        if (!object->is_missed)
            dc_add_once(maps->objects->pool, &maps->objects->unreadable, "%s", object->path);
        object->is_missed = true;
        return at_offset(object, ip - change->start + change->offset, 0);
    }
    ip -= change->bias;
    const struct dc_symbol *symbol = dc_symbol_at(&object->image.functions, ip);
    if (symbol)
        return (struct dc_location){.object = object->name, .symbol = symbol->name};
    symbol = dc_symbol_at(&object->image.frames, ip);
    return at_offset(object, symbol ? symbol->start : ip, 0);
}

/* A library that was unloaded leaves no record, so what was mapped last must be its own. */
static bool is_part_of(const struct change *mapping, const struct change *code, uint64_t address)
{
    const struct dc_segment *segment = dc_image_segment(&code->object->image, address - code->bias);
    bool is_zero_filled = address - code->bias - segment->address >= segment->file_size;
    return !mapping || mapping->object == code->object ||
           (is_zero_filled && !mapping->object->is_file);
}

struct dc_location dc_locate_data(struct dc_address_maps *maps, const struct dc_record *sample)
{
    uint64_t address = sample->sample.address, page = address & -(uint64_t)getpagesize();
    const struct change *mapping = look_back(maps, sample, ANY, covers, address);
    const struct change *code = look_back(maps, sample, CODE, loads, address);
    if (code && is_part_of(mapping, code, address)) {
        const struct dc_image *image = &code->object->image;
        const struct dc_symbol *symbol = dc_symbol_at(&image->variables, address - code->bias);
        if (!symbol)
            return at_offset(code->object, page - code->bias, page);
        return (struct dc_location){code->object->name, symbol->name,
                                    .address = symbol->start + code->bias};
    }
    if (!mapping && address >> 63)
        return (struct dc_location){.object = "[kernel]"};
    if (!mapping) /* mremap leaves no record */
        return at_offset(&(struct object){.name = "[unknown]"}, page, page);
    /* A stack grows down from its end. */
    bool is_stack = dc_same(mapping->object->path, "[stack]");
    uint64_t origin = mapping->start + (is_stack ? mapping->length : 0);
    return at_offset(mapping->object, page - origin + mapping->offset, page);
}
