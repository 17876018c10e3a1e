/* Plain structs to JSON objects and back, from one table of their fields. */
#pragma once

#include <jansson.h>

#include "base/error.h"

enum dc_json_type {
    DC_JSON_TEXT,          /* const char *, which must be there */
    DC_JSON_OPTIONAL_TEXT, /* const char *, or NULL */
    DC_JSON_BOOL,
    DC_JSON_INT,
    DC_JSON_UNSIGNED,
    DC_JSON_U64, /* below 2^63 */
    DC_JSON_DOUBLE,
    DC_JSON_TERM, /* an enumeration, by name */
    DC_JSON_PAIRS,
    DC_JSON_STRINGS,
    DC_JSON_INDEXES,
};

/* A table ends with a zeroed field. */
struct dc_json_field {
    const char *name;
    enum dc_json_type type;
    size_t offset;
    const char *const *terms;
};

/* Any bytes survive the round trip, UTF-8 or not. */
json_t *dc_json_pack(const struct dc_json_field *fields, const void *object);
int dc_json_unpack(struct dc_pool *pool, const json_t *json, const struct dc_json_field *fields,
                   void *object, struct dc_error *error);
