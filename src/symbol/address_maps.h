/* What each process had mapped at each moment, and so what a sampled address was. */
#pragma once

#include "base/text.h"
#include "counter/decode.h"
#include "symbol/image.h"
#include "symbol/location.h"

/* The files that have been mapped, each read once for all runs. Set `pool` and zero the rest. */
struct dc_object_cache {
    struct dc_pool *pool;
    struct dc_image kernel; /* empty until it is asked for */
    bool has_read_kernel;
    dc_strings unreadable; /* files whose code was sampled and could not be read */
    struct dc_map by_version;
};

/* Empty for a word such as "[anon]". Sets `name` to the path without its folder. */
const struct dc_image *dc_object_image(struct dc_object_cache *objects, const char *path,
                                       const char **name);

/* The processes of one run. Set the first two and zero the rest. */
struct dc_address_maps {
    struct dc_pool *pool;
    struct dc_object_cache *objects;
    struct dc_map by_pid;
};

/* Reads the kernel's symbols, unless that has been done. It takes a tenth of a second. */
void dc_object_cache_read_kernel(struct dc_object_cache *objects);

/* Takes in a mapping, fork or exec. They may come in any order. */
void dc_address_maps_update(struct dc_address_maps *maps, const struct dc_record *record);

/* The function that a sample fell in. */
struct dc_location dc_locate_code(struct dc_address_maps *maps, const struct dc_record *sample);
/* The variable or page of its data address. */
struct dc_location dc_locate_data(struct dc_address_maps *maps, const struct dc_record *sample);
