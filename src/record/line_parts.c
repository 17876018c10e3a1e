#include "record/line_parts.h"

#include "record/json.h"

#define PART(member) .offset = offsetof(struct dc_part, member)
static const struct dc_field fields[] = {
    {"region", DC_FIELD_TEXT, PART(region)},
    {"thread", DC_FIELD_TEXT, PART(thread)},
    {"calls", DC_FIELD_U64, PART(calls)},
    {"overhead", DC_FIELD_U64, PART(overhead)},
    {"twin_overhead", DC_FIELD_U64, PART(twin_overhead)},
    {"unbalanced", DC_FIELD_U64, PART(unbalanced)},
    {"lost", DC_FIELD_U64, PART(lost)},
    {"clock_ns", DC_FIELD_U64, PART(clock_ns)},
    {"turns_ns", DC_FIELD_U64, PART(turns_ns)},
    {0},
};

static json_t *pack_counts(const dc_counts *counts)
{
    json_t *list = json_array();
    dc_each (count, counts) {
        json_array_append_new(list, json_integer((json_int_t)count->raw));
        json_array_append_new(list, json_integer((json_int_t)count->enabled));
        json_array_append_new(list, json_integer((json_int_t)count->running));
    }
    return list;
}

static json_t *pack(const struct dc_part *part, size_t row)
{
    const struct dc_turn_sums *sums = &part->entry.turns;
    json_t *json = json_pack("{s:I}", "row", (json_int_t)row);
    for (const struct dc_field *field = fields; field->name; field++)
        if (field->type == DC_FIELD_TEXT ? !dc_field_is_none(field, part)
                                         : DC_MEMBER(uint64_t, field, part) != 0)
            json_object_update_new(json, dc_json_pack((struct dc_field[]){*field, {0}}, part));
    if (part->entry.counts.len)
        json_object_set_new(json, "counts", pack_counts(&part->entry.counts));
    if (part->entry.twin.len)
        json_object_set_new(json, "twins", pack_counts(&part->entry.twin));
    if (sums->turns > 0)
        json_object_set_new(json, "turns",
                            json_pack("[ffffff]", sums->turns, sums->first, sums->largest,
                                      sums->count_steps, sums->cross_steps, sums->length_steps));
    return json;
}

json_t *dc_parts_pack(const struct dc_run *run)
{
    json_t *list = NULL;
    dc_each (entry, &run->entries) {
        dc_each (part, &entry->parts) {
            list = list ? list : json_array();
            json_array_append_new(list, pack(part, (size_t)(entry - run->entries.at)));
        }
    }
    return list;
}

static bool unpack_whole(const json_t *json, uint64_t *value)
{
    *value = (uint64_t)json_integer_value(json);
    return json_is_integer(json) && *value <= INT64_MAX;
}

static bool unpack_counts(struct dc_pool *pool, const json_t *list, dc_counts *counts)
{
    for (size_t i = 0; i < json_array_size(list); i += 3) {
        struct dc_count *count = dc_push(pool, counts);
        if (!unpack_whole(json_array_get(list, i), &count->raw) ||
            !unpack_whole(json_array_get(list, i + 1), &count->enabled) ||
            !unpack_whole(json_array_get(list, i + 2), &count->running))
            return false;
    }
    return !list || json_is_array(list);
}

static bool unpack_turns(json_t *list, struct dc_turn_sums *sums)
{
    return !list || (!json_unpack(list, "[FFFFFF!]", &sums->turns, &sums->first, &sums->largest,
                                  &sums->count_steps, &sums->cross_steps, &sums->length_steps) &&
                     sums->turns < 1e12);
}

bool dc_parts_unpack(struct dc_pool *pool, json_t *list, struct dc_run *run)
{
    size_t index;
    json_t *json;
    json_array_foreach (list, index, json) {
        uint64_t row;
        if (!unpack_whole(json_object_get(json, "row"), &row) || row >= run->entries.len)
            return false;
        struct dc_part *part = dc_push(pool, &run->entries.at[row].parts);
        if (dc_json_unpack(pool, json, fields, part, &(struct dc_error){0}) ||
            !unpack_counts(pool, json_object_get(json, "counts"), &part->entry.counts) ||
            !unpack_counts(pool, json_object_get(json, "twins"), &part->entry.twin) ||
            !unpack_turns(json_object_get(json, "turns"), &part->entry.turns))
            return false;
    }
    return json_is_array(list);
}

void dc_parts_release(struct dc_entry *entry)
{
    dc_each (part, &entry->parts) {
        dc_release((void *)part->region);
        dc_release((void *)part->thread);
        dc_release(part->entry.counts.at);
        dc_release(part->entry.twin.at);
    }
    entry->parts.len = 0;
}
