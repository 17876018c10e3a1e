/* Growable arrays in a pool. A zeroed array is empty. Growing may move the elements. */
#pragma once

#include "base/pool.h"

#define DC_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t len, cap;                                                                           \
    }

/* Adds a zeroed element and gives its address. */
#define dc_push(pool, array)                                                                       \
    ((array)->at = dc_grow(pool, (array)->at, (array)->len, &(array)->cap, sizeof(*(array)->at)),  \
     &(array)->at[(array)->len++])

/* The value is worked out first, so it may depend on the array. */
#define dc_append(pool, array, ...)                                                                \
    do {                                                                                           \
        __typeof__(*(array)->at) appended_ = __VA_ARGS__;                                          \
        *dc_push(pool, array) = appended_;                                                         \
    } while (0)

/* `it` points at each element in turn. */
#define dc_each(it, array)                                                                         \
    for (__typeof__((array)->at + 0) it = (array)->at; it && it < (array)->at + (array)->len; it++)

typedef DC_ARRAY(const char *) dc_strings;
typedef DC_ARRAY(size_t) dc_indexes;

void *dc_grow(struct dc_pool *pool, void *at, size_t len, size_t *cap, size_t size)
    __attribute__((returns_nonnull));
