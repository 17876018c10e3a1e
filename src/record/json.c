#include "record/json.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/terms.h"
#include "event/event.h"

#define LABEL(member) .offset = offsetof(struct dc_encoding_label, member)
static const struct dc_field label_fields[] = {
    {"pmu", DC_FIELD_TEXT, LABEL(pmu)},
    {"type", DC_FIELD_NUMBER, LABEL(type), DC_ROLE_REQUIRED},
    {"config", DC_FIELD_TEXT, LABEL(config), DC_ROLE_REQUIRED},
    {"config1", DC_FIELD_TEXT, LABEL(config1), DC_ROLE_REQUIRED},
    {"from", DC_FIELD_TEXT, LABEL(from)},
    {0},
};

/* JSON holds only UTF-8, so in other text byte 0xNN above 0x7f is kept as private-use U+EFNN. */
static bool is_escaped_byte(const unsigned char *at)
{
    return at[0] == 0xee && (at[1] | 1) == 0xbf && at[2];
}

json_t *dc_json_pack_text(const char *text)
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

const char *dc_json_unpack_text(struct dc_pool *pool, const char *escaped)
{
    unsigned char *text = dc_alloc(pool, strlen(escaped) + 1, 1), *end = text;
    for (const unsigned char *at = (const unsigned char *)escaped; *at;) {
        bool is_byte = is_escaped_byte(at);
        *end++ = is_byte ? (unsigned char)(at[1] << 6 | (at[2] & 0x3f)) : *at;
        at += is_byte ? 3 : 1;
    }
    return (const char *)text;
}

static json_t *pack_collection(const struct dc_field *field, const void *object)
{
    json_t *json = field->type == DC_FIELD_PAIRS ? json_object() : json_array();
    if (field->type == DC_FIELD_PAIRS) {
        dc_each (pair, &DC_MEMBER(dc_pairs, field, object))
            json_object_set_new(json, pair->name, dc_json_pack_text(pair->value));
    } else if (field->type == DC_FIELD_STRINGS) {
        dc_each (text, &DC_MEMBER(dc_strings, field, object))
            json_array_append_new(json, dc_json_pack_text(*text));
    } else if (field->type == DC_FIELD_ENCODINGS) {
        dc_each (label, &DC_MEMBER(dc_encoding_labels, field, object))
            json_array_append_new(json, dc_json_pack(label_fields, label));
    } else {
        dc_each (index, &DC_MEMBER(dc_indexes, field, object))
            json_array_append_new(json, json_integer((json_int_t)*index));
    }
    return json;
}

static json_t *pack_value(const struct dc_field *field, const void *object)
{
    switch (field->type) {
    case DC_FIELD_TEXT: {
        const char *text = DC_MEMBER(const char *, field, object);
        return text ? dc_json_pack_text(text) : json_null();
    }
    case DC_FIELD_BOOL:
        return json_boolean(DC_MEMBER(bool, field, object));
    case DC_FIELD_INDEX:
        return json_integer(DC_MEMBER(int, field, object));
    case DC_FIELD_NUMBER:
    case DC_FIELD_COUNT:
        return json_integer(DC_MEMBER(unsigned, field, object));
    case DC_FIELD_TIME:
    case DC_FIELD_U64:
        return json_integer((json_int_t)DC_MEMBER(uint64_t, field, object));
    case DC_FIELD_REAL:
        return json_real(DC_MEMBER(double, field, object));
    case DC_FIELD_TERM:
        return json_string(field->terms[DC_MEMBER(unsigned, field, object)]);
    default:
        return pack_collection(field, object);
    }
}

struct json_key {
    char text[64];
};

static struct json_key key_of(const struct dc_field *field)
{
    struct json_key key;
    stpcpy(stpcpy(key.text, field->name), field->type == DC_FIELD_TIME ? "_ns" : "");
    return key;
}

json_t *dc_json_pack(const struct dc_field *fields, const void *object)
{
    json_t *json = json_object();
    for (; fields->name; fields++)
        if (!(fields->roles & DC_ROLE_IDENTITY && dc_field_is_none(fields, object)))
            json_object_set_new(json, key_of(fields).text, pack_value(fields, object));
    return json;
}

static bool is_text(const json_t *json)
{
    return json_is_string(json) && strlen(json_string_value(json)) == json_string_length(json);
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
        if (!is_text(item))
            return false;
        dc_append(pool, pairs,
                  {dc_strdup(pool, name), dc_json_unpack_text(pool, json_string_value(item))});
    }
    return json_is_object(json);
}

static bool unpack_list(struct dc_pool *pool, json_t *json, enum dc_field_type type, void *list)
{
    size_t index;
    json_t *item;
    json_array_foreach (json, index, item) {
        if (type == DC_FIELD_STRINGS && is_text(item))
            dc_append(pool, (dc_strings *)list, dc_json_unpack_text(pool, json_string_value(item)));
        else if (type == DC_FIELD_INDEXES && is_between(item, 0, INT_MAX))
            dc_append(pool, (dc_indexes *)list, (size_t)json_integer_value(item));
        else
            return false;
    }
    return json_is_array(json);
}

static bool unpack_labels(struct dc_pool *pool, json_t *json, dc_encoding_labels *labels)
{
    size_t index;
    json_t *item;
    struct dc_error ignored;
    json_array_foreach (json, index, item)
        if (dc_json_unpack(pool, item, label_fields, dc_push(pool, labels), &ignored))
            return false;
    return json_is_array(json);
}

static bool unpack_value(struct dc_pool *pool, json_t *json, const struct dc_field *field,
                         void *value)
{
    switch (field->type) {
    case DC_FIELD_TEXT:
        *(const char **)value =
            is_text(json) ? dc_json_unpack_text(pool, json_string_value(json)) : NULL;
        return is_text(json);
    case DC_FIELD_BOOL:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case DC_FIELD_INDEX:
        *(int *)value = (int)json_integer_value(json);
        return is_between(json, -1, INT_MAX);
    case DC_FIELD_NUMBER:
    case DC_FIELD_COUNT:
        *(unsigned *)value = (unsigned)json_integer_value(json);
        return is_between(json, 0, INT_MAX);
    case DC_FIELD_TIME:
    case DC_FIELD_U64:
        *(uint64_t *)value = (uint64_t)json_integer_value(json);
        return is_between(json, 0, INT64_MAX);
    case DC_FIELD_REAL:
        *(double *)value = json_number_value(json);
        return json_is_number(json);
    case DC_FIELD_TERM:
        *(int *)value = dc_term_find(field->terms, json_string_value(json));
        return is_text(json) && *(int *)value >= 0;
    case DC_FIELD_PAIRS:
        return unpack_pairs(pool, json, value);
    case DC_FIELD_ENCODINGS:
        return unpack_labels(pool, json, value);
    default:
        return unpack_list(pool, json, field->type, value);
    }
}

int dc_json_unpack(struct dc_pool *pool, const json_t *json, const struct dc_field *fields,
                   void *object, struct dc_error *error)
{
    for (; fields->name; fields++) {
        const struct json_key key = key_of(fields);
        json_t *value = json_object_get(json, key.text);
        bool is_missing = !value || json_is_null(value);
        if (is_missing ? !(fields->roles & DC_ROLE_REQUIRED)
                       : unpack_value(pool, value, fields, &DC_MEMBER(char, fields, object)))
            continue;
        if (fields->type == DC_FIELD_TERM && is_text(value)) {
            dc_fail(error, DC_USAGE, "detcount %s does not know the %s '%.100s'", DC_VERSION,
                    key.text, json_string_value(value));
            return dc_remedy(error, "If a later release wrote the file, upgrade to read it.");
        }
        dc_fail(error, DC_USAGE, "\"%s\" is missing or has a wrong value", key.text);
        return dc_remedy(error, "Use the file as 'detcount run --save' wrote it.");
    }
    return 0;
}

/* Turns the last two digits of each whole number that jansson can't hold into an exponent. */
static void widen_numbers(char *text)
{
    for (bool in_string = false; *text; text++) {
        size_t length = in_string ? 0 : strspn(text, "-+.eE0123456789");
        if (length) {
            char *end;
            errno = 0;
            (void)strtoll(text, &end, 10);
            if (errno == ERANGE && end == text + length) {
                end[-2] = 'e';
                end[-1] = '2';
            }
            text += length - 1;
        }
        in_string ^= *text == '"';
        text += *text == '\\' && text[1];
    }
}

json_t *dc_json_load(const char *text, json_error_t *problem)
{
    struct dc_pool *pool = dc_pool_new();
    char *copy = dc_strdup(pool, text);
    widen_numbers(copy);
    json_t *json = json_loads(copy, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, problem);
    dc_pool_free(pool);
    return json;
}
