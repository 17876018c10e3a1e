#include "base/pool.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each block is a malloc of its own, so that it can grow and sanitizers still see its bounds. */
struct link {
    alignas(max_align_t) struct link *previous;
    struct link *next;
};

struct dc_pool {
    struct link ring;
};

__attribute__((weak)) _Noreturn void dc_out_of_memory(void)
{
    abort();
}

struct dc_pool *dc_pool_new(void)
{
    struct dc_pool *pool = malloc(sizeof(*pool));
    if (!pool)
        dc_out_of_memory();
    pool->ring.previous = pool->ring.next = &pool->ring;
    return pool;
}

void dc_pool_free(struct dc_pool *pool)
{
    if (!pool)
        return;
    for (struct link *link = pool->ring.next, *next; link != &pool->ring; link = next) {
        next = link->next;
        free(link);
    }
    free(pool);
}

static struct link *detach(void *block)
{
    if (!block)
        return NULL;
    struct link *link = (struct link *)block - 1;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    return link;
}

void *dc_resize(struct dc_pool *pool, void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(bytes, sizeof(struct link), &bytes))
        dc_out_of_memory();
    struct link *link = realloc(detach(block), bytes);
    if (!link)
        dc_out_of_memory();
    link->previous = &pool->ring;
    link->next = pool->ring.next;
    link->previous->next = link->next->previous = link;
    return link + 1;
}

void *dc_alloc(struct dc_pool *pool, size_t count, size_t size)
{
    return memset(dc_resize(pool, NULL, count, size), 0, count * size);
}

void dc_release(void *block)
{
    free(detach(block));
}

char *dc_strdup(struct dc_pool *pool, const char *text)
{
    return text ? dc_strndup(pool, text, strlen(text)) : NULL;
}

char *dc_strndup(struct dc_pool *pool, const char *text, size_t length)
{
    length = strnlen(text, length);
    return memcpy(dc_alloc(pool, length + 1, 1), text, length);
}

char *dc_vformat(struct dc_pool *pool, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        dc_out_of_memory();
    char *kept = dc_strdup(pool, text);
    free(text);
    return kept;
}

char *dc_format(struct dc_pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = dc_vformat(pool, format, arguments);
    va_end(arguments);
    return text;
}
