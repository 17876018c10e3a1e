/* What each process had mapped at each moment, and so what a sampled address was. */
#pragma once

#include "base/text.h"
#include "counter/decode.h"
#include "symbol/image.h"
#include "symbol/location.h"

/* The files that have been mapped, each read once for all runs. Set `pool` and zero the rest. */
struct dc_shelf {
    struct dc_pool *pool;
    struct dc_image kernel; /* for the caller to fill, if it wants names there */
    dc_strings unreadable;  /* files whose code was sampled and could not be read */
    void *tree;
};
void dc_shelf_close(struct dc_shelf *shelf);

/* The processes of one run. Set the first two and zero the rest. */
struct dc_spaces {
    struct dc_pool *pool;
    struct dc_shelf *shelf;
    void *tree;
};
void dc_spaces_close(struct dc_spaces *spaces);

/* Takes in a mapping, fork or exec. They may come in any order. */
void dc_spaces_note(struct dc_spaces *spaces, const struct dc_record *record);

/* The function that a sample fell in. */
struct dc_spot dc_spaces_code(struct dc_spaces *spaces, const struct dc_record *sample);
/* The variable or page of its data address. */
struct dc_spot dc_spaces_data(struct dc_spaces *spaces, const struct dc_record *sample);
