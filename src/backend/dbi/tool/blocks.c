#include "backend/dbi/tool/blocks.h"

#include "backend/dbi/tool/markers.h"
#include "backend/dbi/tool/pipe.h"

#define COUNTERS_IN_A_SLAB 8192

struct code_object {
    struct code_object *next;
    const HChar *path;
    struct block *blocks;
};

/* Counters lie apart from their blocks, so that those in use share cache lines. */
struct slab {
    struct slab *next;
    UInt used;
    ULong counters[COUNTERS_IN_A_SLAB];
};

static struct code_object *objects;
static struct slab *slabs;
static VgHashTable *blocks;
static XArray *numbered;

void blocks_set_up(void)
{
    blocks = VG_(HT_construct)("blocks");
    numbered = VG_(newXA)(VG_(malloc), "blocks", VG_(free), sizeof(struct block *));
}

const HChar *object_at(Addr address, ULong *offset)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
    *offset = path ? address - segment->start + segment->offset : address;
    /* The tool's own code stands in for the kernel's, as in the return from a signal handler. */
    return !path ? "[anon]" : segment->kind == SkFileV ? "[vdso]" : path;
}

/* The one found moves to the front, since the next block is likely to be in it too. */
static struct code_object *find_object(const HChar *path)
{
    struct code_object **link = &objects;
    while (*link && VG_(strcmp)((*link)->path, path))
        link = &(*link)->next;
    struct code_object *object = *link;
    if (object) {
        *link = object->next;
    } else {
        object = VG_(calloc)("object", 1, sizeof(*object));
        object->path = VG_(strdup)("object", path);
    }
    object->next = objects;
    return objects = object;
}

static ULong *new_counter(void)
{
    if (!slabs || slabs->used == COUNTERS_IN_A_SLAB) {
        struct slab *slab = VG_(calloc)("counters", 1, sizeof(*slab));
        slab->next = slabs;
        slabs = slab;
    }
    return &slabs->counters[slabs->used++];
}

static Word compare_blocks(const void *first, const void *second)
{
    const struct block *a = first, *b = second;
    return a->object != b->object || a->offset != b->offset || a->size != b->size ||
           a->instructions != b->instructions ||
           VG_(memcmp)(a->bytes, b->bytes, a->instructions + a->size);
}

const struct block *block_for(const struct stretch *stretch)
{
    static union {
        struct block block;
        UChar room[sizeof(struct block) + MAX_BLOCK_INSTRUCTIONS * (1 + MAX_INSTRUCTION_SIZE)];
    } scratch;
    struct block *wanted = &scratch.block;
    struct code_object *object = find_object(object_at(stretch->start, &wanted->offset));
    SizeT size = sizeof(*wanted) + stretch->instructions + stretch->size;
    tl_assert(size <= sizeof(scratch));
    wanted->by_address.key = stretch->start;
    wanted->object = object;
    wanted->instructions = stretch->instructions;
    wanted->size = stretch->size;
    VG_(memcpy)(wanted->bytes, stretch->lengths, stretch->instructions);
    VG_(memcpy)(wanted->bytes + stretch->instructions, pointer_to(stretch->start), stretch->size);

    struct block *block = VG_(HT_gen_lookup)(blocks, wanted, compare_blocks);
    if (block)
        return block;
    block = VG_(memcpy)(VG_(perm_malloc)(size, _Alignof(struct block)), wanted, size);
    block->number = VG_(addToXA)(numbered, &block) + 1;
    block->count = new_counter();
    block->next_in_object = object->blocks;
    object->blocks = block;
    VG_(HT_add_node)(blocks, block);
    return block;
}

void block_count_until(UWord number, Addr address)
{
    const struct block *block = *(struct block **)VG_(indexXA)(numbered, (Word)number - 1);
    struct stretch part = {.start = block->by_address.key};
    if (address <= part.start || address >= part.start + block->size)
        return;
    for (; part.start + part.size < address; part.instructions++)
        part.size += part.lengths[part.instructions] = block->bytes[part.instructions];
    block = block_for(&part);
    ++*block->count;
    markers_count(block);
}

void blocks_zero(void)
{
    for (struct slab *slab = slabs; slab; slab = slab->next)
        VG_(memset)(slab->counters, 0, slab->used * sizeof(*slab->counters));
}

static void send_object(const struct code_object *object)
{
    struct message message;
    message_start(&message, DC_DBI_BLOCKS, object->path);
    const UShort empty = message.header.size;
    for (const struct block *block = object->blocks; block; block = block->next_in_object) {
        if (!*block->count)
            continue;
        const struct dc_dbi_block head = {*block->count, block->offset, block->instructions,
                                          block->size};
        SizeT size = block->instructions + block->size;
        if (message.header.size + sizeof(head) + size > sizeof(message)) {
            message_send(&message);
            message.header.size = empty;
        }
        message_add(&message, &head, sizeof(head));
        message_add(&message, block->bytes, size);
    }
    if (message.header.size > empty)
        message_send(&message);
}

void blocks_send(void)
{
    for (const struct code_object *object = objects; object; object = object->next)
        send_object(object);
    blocks_zero();
}
