/* A long list in a JSON object, taken an item at a time: jansson's tree of it all would be huge. */
#pragma once

#include "base/array.h"

/*
 * Takes the items out of the list that the object has under `name`, and leaves that list empty.
 * Nothing is checked: the text is sound only if what is left of it and every item are.
 */
dc_strings dc_json_take_items(struct dc_pool *pool, char *object, const char *name);
