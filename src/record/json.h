/* Plain structs to JSON objects and back, from one table of their fields. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "record/fields.h"

/* Any bytes survive the round trip, UTF-8 or not. */
json_t *dc_json_pack_text(const char *text);
const char *dc_json_unpack_text(struct dc_pool *pool, const char *escaped);

json_t *dc_json_pack(const struct dc_field *fields, const void *object);
/* A field that is missing or null keeps the value that it has. Other keys are skipped. */
int dc_json_unpack(struct dc_pool *pool, const json_t *json, const struct dc_field *fields,
                   void *object, struct dc_error *error);

/* As json_loads, but a whole number of 2^63 or more becomes a real instead of an error. */
json_t *dc_json_load(const char *text, json_error_t *problem);
