#include "backend/dbi/tally.h"

#include <inttypes.h>
#include <string.h>

#include "backend/dbi/protocol.h"

/* The names are the object cache's, so their addresses identify them. */
struct function_totals {
    const char *function, *object;
    struct dc_totals totals;
};

/* The object of one message, and the function that its last instruction was in. */
struct code_reader {
    struct dc_dbi_tally *tally;
    const char *path, *name;
    const struct dc_image *image;
    struct function_totals *last;
};

static uint64_t hash_function(const void *key)
{
    const struct function_totals *totals = key;
    return dc_hash_number(dc_hash_number(0, (uintptr_t)totals->function),
                          (uintptr_t)totals->object);
}

static bool is_same_function(const void *first, const void *second)
{
    const struct function_totals *a = first, *b = second;
    return a->function == b->function && a->object == b->object;
}

static struct dc_totals *function_at(struct code_reader *reader, uint64_t offset)
{
    static const struct dc_map_type by_address = {hash_function, is_same_function};
    struct dc_dbi_tally *tally = reader->tally;
    uint64_t bias;
    const struct dc_symbol *symbol = dc_image_bias(reader->image, offset, offset, &bias)
                                         ? dc_symbol_at(&reader->image->functions, offset - bias)
                                         : NULL;
    const char *function = symbol ? symbol->name : NULL;
    if (reader->last && reader->last->function == function)
        return &reader->last->totals;
    const struct function_totals wanted = {.function = function, .object = reader->name};
    tally->functions.type = &by_address;
    struct dc_map_entry *entry = dc_map_add(tally->pool, &tally->functions, &wanted);
    if (!entry->value)
        entry->key = entry->value =
            memcpy(dc_new(tally->pool, struct function_totals, 1), &wanted, sizeof(wanted));
    reader->last = entry->value;
    return &reader->last->totals;
}

static bool add_block(struct code_reader *reader, const struct dc_dbi_block *block,
                      const uint8_t *lengths)
{
    struct dc_dbi_tally *tally = reader->tally;
    const uint8_t *code = lengths + block->instructions;
    for (size_t i = 0, at = 0; i < block->instructions; at += lengths[i++]) {
        struct dc_kinds kinds = {0};
        if (at + lengths[i] > block->code_size)
            return false;
        if (tally->wants_kinds && !tally->undecoded &&
            !dc_kinds_find((struct dc_x86_code){code + at, lengths[i], false}, &kinds))
            tally->undecoded =
                dc_format(tally->pool, "%s+0x%" PRIx64, reader->path, block->offset + at);
        dc_totals_add(&tally->totals, kinds, block->count);
        if (reader->image)
            dc_totals_add(function_at(reader, block->offset + at), kinds, block->count);
    }
    return true;
}

bool dc_dbi_tally_add(struct dc_dbi_tally *tally, const char *path, const uint8_t *blocks,
                      size_t size)
{
    struct code_reader reader = {.tally = tally, .path = path};
    if (tally->objects)
        reader.image = dc_object_image(tally->objects, path, &reader.name);
    struct dc_dbi_block block;
    while (size >= sizeof(block)) {
        memcpy(&block, blocks, sizeof(block));
        size_t whole = sizeof(block) + block.instructions + block.code_size;
        if (whole > size || !add_block(&reader, &block, blocks + sizeof(block)))
            return false;
        blocks += whole;
        size -= whole;
    }
    return size == 0;
}

dc_function_counts dc_dbi_tally_functions(const struct dc_dbi_tally *tally,
                                          enum dc_quantity quantity)
{
    dc_function_counts counts = {0};
    dc_each (entry, &tally->functions.entries) {
        const struct function_totals *found = entry->value;
        if (found->totals.of[quantity])
            dc_append(tally->pool, &counts,
                      {found->function, found->object, found->totals.of[quantity]});
    }
    return counts;
}
