/* Memory with one owner: everything taken from a pool is freed with it. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define DC_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define DC_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define DC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define DC_MAX(a, b) ((a) > (b) ? (a) : (b))

struct dc_pool;

struct dc_pool *dc_pool_new(void);
void dc_pool_free(struct dc_pool *pool);

/* No allocation returns NULL; this is called instead. It aborts unless the program has its own. */
_Noreturn void dc_out_of_memory(void);

/* Zeroed. */
void *dc_alloc(struct dc_pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
#define dc_new(pool, type, count) ((type *)dc_alloc(pool, count, sizeof(type)))

/* Like realloc: `block` may be NULL, and added bytes are not zeroed. */
void *dc_resize(struct dc_pool *pool, void *block, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Gives one block back before its pool goes. Takes NULL. */
void dc_release(void *block);

/* NULL gives NULL. */
char *dc_strdup(struct dc_pool *pool, const char *text);
char *dc_strndup(struct dc_pool *pool, const char *text, size_t length)
    __attribute__((returns_nonnull));
char *dc_format(struct dc_pool *pool, const char *format, ...) DC_PRINTF(2)
    __attribute__((returns_nonnull));
char *dc_vformat(struct dc_pool *pool, const char *format, va_list arguments);
