#include "record/line_functions.h"

#include "record/json.h"

/* It is added, as `make` gives it, if it is new. */
static json_t *member(json_t *object, const char *name, json_t *(*make)(void))
{
    json_t *text = dc_json_pack_text(name);
    const char *key = json_string_value(text);
    json_t *value = json_object_get(object, key);
    if (!value && json_object_set_new(object, key, value = make()))
        dc_out_of_memory();
    json_decref(text);
    return value;
}

json_t *dc_functions_pack(const struct dc_run *run)
{
    json_t *objects = NULL;
    dc_each (entry, &run->entries) {
        dc_each (function, &entry->functions) {
            objects = objects ? objects : json_object();
            json_t *counts = member(member(objects, function->object, json_object),
                                    function->function ? function->function : "", json_array);
            while (json_array_size(counts) < run->entries.len)
                json_array_append_new(counts, json_integer(0));
            json_t *count = json_array_get(counts, (size_t)(entry - run->entries.at));
            json_integer_set(count, json_integer_value(count) + (json_int_t)function->count);
        }
    }
    return objects;
}

static const char *keep_name(struct dc_pool *pool, struct dc_run *run, const char *key)
{
    dc_append(pool, &run->names, dc_json_unpack_text(pool, key));
    return run->names.at[run->names.len - 1];
}

static bool unpack_counts(struct dc_pool *pool, json_t *counts, struct dc_function_count function,
                          struct dc_run *run)
{
    if (!json_is_array(counts) || json_array_size(counts) != run->entries.len)
        return false;
    size_t row;
    json_t *count;
    json_array_foreach (counts, row, count) {
        if (!json_is_integer(count) || json_integer_value(count) < 0)
            return false;
        function.count = (uint64_t)json_integer_value(count);
        if (function.count)
            dc_append(pool, &run->entries.at[row].functions, function);
    }
    return true;
}

bool dc_functions_unpack(struct dc_pool *pool, json_t *objects, struct dc_run *run)
{
    while (run->names.len)
        dc_release((void *)run->names.at[--run->names.len]);
    const char *object, *symbol;
    json_t *symbols, *counts;
    json_object_foreach (objects, object, symbols) {
        struct dc_function_count function = {.object = keep_name(pool, run, object)};
        if (!json_is_object(symbols))
            return false;
        json_object_foreach (symbols, symbol, counts) {
            function.function = *symbol ? keep_name(pool, run, symbol) : NULL;
            if (!unpack_counts(pool, counts, function, run))
                return false;
        }
    }
    return json_is_object(objects);
}
