#include "record/json.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "base/terms.h"
#include "base/text.h"

/* JSON holds only UTF-8, so in other text byte 0xNN above 0x7f is kept as private-use U+EFNN. */
static bool is_escaped_byte(const unsigned char *at)
{
    return at[0] == 0xee && (at[1] | 1) == 0xbf && at[2];
}

static json_t *pack_text(const char *text)
{
    bool clashes = false;
    for (const char *at = text; *at; at++)
        clashes |= is_escaped_byte((const unsigned char *)at);
    json_t *json = clashes ? NULL : json_string(text);
    if (json)
        return json;
    struct dc_pool *pool = dc_pool_new();
    unsigned char *escaped = dc_alloc(pool, strlen(text) + 1, 3), *end = escaped;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at >= 0x80) {
            *end++ = 0xee;
            *end++ = 0xbc | *at >> 6;
        }
        *end++ = *at >= 0x80 ? 0x80 | (*at & 0x3f) : *at;
    }
    json = json_string((const char *)escaped);
    dc_pool_free(pool);
    return json;
}

static const char *unpack_text(struct dc_pool *pool, const char *escaped)
{
    if (!escaped)
        return NULL;
    unsigned char *text = dc_alloc(pool, strlen(escaped) + 1, 1), *end = text;
    for (const unsigned char *at = (const unsigned char *)escaped; *at;) {
        bool is_byte = is_escaped_byte(at);
        *end++ = is_byte ? (unsigned char)(at[1] << 6 | (at[2] & 0x3f)) : *at;
        at += is_byte ? 3 : 1;
    }
    return (const char *)text;
}

static json_t *pack_collection(enum dc_json_type type, const void *value)
{
    json_t *json = type == DC_JSON_PAIRS ? json_object() : json_array();
    if (type == DC_JSON_PAIRS) {
        dc_each (pair, (const dc_pairs *)value)
            json_object_set_new(json, pair->name, pack_text(pair->value));
    } else if (type == DC_JSON_STRINGS) {
        dc_each (text, (const dc_strings *)value)
            json_array_append_new(json, pack_text(*text));
    } else {
        dc_each (index, (const dc_indexes *)value)
            json_array_append_new(json, json_integer((json_int_t)*index));
    }
    return json;
}

static json_t *pack_value(const struct dc_json_field *field, const void *value)
{
    switch (field->type) {
    case DC_JSON_TEXT:
    case DC_JSON_OPTIONAL_TEXT:
        return *(const char *const *)value ? pack_text(*(const char *const *)value) : json_null();
    case DC_JSON_BOOL:
        return json_boolean(*(const bool *)value);
    case DC_JSON_INT:
        return json_integer(*(const int *)value);
    case DC_JSON_UNSIGNED:
        return json_integer(*(const unsigned *)value);
    case DC_JSON_U64:
        return json_integer((json_int_t)(*(const uint64_t *)value));
    case DC_JSON_DOUBLE:
        return json_real(*(const double *)value);
    case DC_JSON_TERM:
        return json_string(field->terms[*(const unsigned *)value]);
    default:
        return pack_collection(field->type, value);
    }
}

json_t *dc_json_pack(const struct dc_json_field *fields, const void *object)
{
    json_t *json = json_object();
    for (; fields->name; fields++)
        json_object_set_new(json, fields->name,
                            pack_value(fields, (const char *)object + fields->offset));
    return json;
}

static bool is_between(const json_t *json, json_int_t least, json_int_t most)
{
    return json_is_integer(json) && json_integer_value(json) >= least &&
           json_integer_value(json) <= most;
}

static bool unpack_pairs(struct dc_pool *pool, json_t *json, dc_pairs *pairs)
{
    const char *name;
    json_t *item;
    json_object_foreach (json, name, item) {
        if (!json_is_string(item))
            return false;
        dc_append(pool, pairs, {dc_strdup(pool, name), unpack_text(pool, json_string_value(item))});
    }
    return json_is_object(json);
}

static bool unpack_list(struct dc_pool *pool, json_t *json, enum dc_json_type type, void *list)
{
    size_t index;
    json_t *item;
    json_array_foreach (json, index, item) {
        if (type == DC_JSON_STRINGS && json_is_string(item))
            dc_append(pool, (dc_strings *)list, unpack_text(pool, json_string_value(item)));
        else if (type == DC_JSON_INDEXES && is_between(item, 0, INT_MAX))
            dc_append(pool, (dc_indexes *)list, (size_t)json_integer_value(item));
        else
            return false;
    }
    return json_is_array(json);
}

static bool unpack_value(struct dc_pool *pool, json_t *json, const struct dc_json_field *field,
                         void *value)
{
    switch (field->type) {
    case DC_JSON_TEXT:
    case DC_JSON_OPTIONAL_TEXT:
        *(const char **)value = unpack_text(pool, json_string_value(json));
        return json_is_string(json) ||
               ((!json || json_is_null(json)) && field->type != DC_JSON_TEXT);
    case DC_JSON_BOOL:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case DC_JSON_INT:
        *(int *)value = (int)json_integer_value(json);
        return is_between(json, INT_MIN, INT_MAX);
    case DC_JSON_UNSIGNED:
        *(unsigned *)value = (unsigned)json_integer_value(json);
        return is_between(json, 0, INT_MAX);
    case DC_JSON_U64:
        *(uint64_t *)value = (uint64_t)json_integer_value(json);
        return is_between(json, 0, INT64_MAX);
    case DC_JSON_DOUBLE:
        *(double *)value = json_number_value(json);
        return json_is_number(json);
    case DC_JSON_TERM:
        *(int *)value = dc_term_find(field->terms, json_string_value(json));
        return *(int *)value >= 0;
    case DC_JSON_PAIRS:
        return unpack_pairs(pool, json, value);
    default:
        return unpack_list(pool, json, field->type, value);
    }
}

int dc_json_unpack(struct dc_pool *pool, const json_t *json, const struct dc_json_field *fields,
                   void *object, struct dc_error *error)
{
    for (; fields->name; fields++)
        if (!unpack_value(pool, json_object_get(json, fields->name), fields,
                          (char *)object + fields->offset))
            return dc_fail(error, DC_USAGE, "\"%s\" is missing or has a wrong value", fields->name);
    return 0;
}
