#include "symbol/function_search.h"

#include <string.h>

#include "symbol/function_name.h"

#define MAX_LISTED 4

struct searched_file {
    const struct dc_image *image;
    const char *name;
    bool is_program;
    dc_function_entries *entries; /* for each name */
    bool *is_searched;
};

static uint64_t hash_file(const void *file)
{
    return dc_hash_number(0, (uintptr_t)((const struct searched_file *)file)->image);
}

static bool is_same_file(const void *first, const void *second)
{
    const struct searched_file *a = first, *b = second;
    return a->image == b->image && a->is_program == b->is_program;
}

static struct searched_file *file_at(struct dc_function_search *search, const char *path,
                                     bool is_program)
{
    static const struct dc_map_type by_image = {hash_file, is_same_file};
    struct searched_file wanted = {.is_program = is_program};
    wanted.image = dc_object_image(search->objects, path, &wanted.name);
    search->files.type = &by_image;
    struct dc_map_entry *entry = dc_map_add(search->pool, &search->files, &wanted);
    if (!entry->value) {
        wanted.entries = dc_new(search->pool, dc_function_entries, search->names->len);
        wanted.is_searched = dc_new(search->pool, bool, search->names->len);
        entry->key = entry->value =
            memcpy(dc_new(search->pool, struct searched_file, 1), &wanted, sizeof(wanted));
    }
    return entry->value;
}

static uint64_t offset_of(const struct dc_image *image, uint64_t address)
{
    const struct dc_segment *segment = dc_image_segment(image, address);
    return segment && segment->executable ? address - segment->address + segment->offset : 0;
}

typedef DC_ARRAY(const struct dc_code_name *) code_names;

/* Among a library's thousands of methods, a bare word would be likely to match by chance. */
static code_names best_matches(struct dc_pool *pool, const struct searched_file *file,
                               const char *text)
{
    const struct dc_function_name name = dc_function_name(pool, text);
    enum dc_name_match best =
        file->is_program || strstr(text, "::") ? DC_MATCHES_END : DC_MATCHES_WHOLE;
    code_names matches = {0};
    dc_each (symbol, &file->image->names) {
        enum dc_name_match match = dc_function_name_match(pool, &name, symbol->name);
        matches.len = match > best ? 0 : matches.len;
        best = DC_MAX(best, match);
        if (match == best)
            dc_append(pool, &matches, symbol);
    }
    return matches;
}

static int refuse_indirect(const char *name, const struct searched_file *file,
                           struct dc_error *error)
{
    dc_fail(error, DC_USAGE,
            "--function: '%.200s' in %s is an IFUNC, which only chooses among other functions",
            name, file->name);
    return dc_remedy(error, "Name the one that it chooses here, which 'detcount sample' shows, or "
                            "its caller.");
}

static int search_file(struct dc_function_search *search, struct searched_file *file,
                       size_t function, struct dc_error *error)
{
    struct dc_pool *pool = search->pool;
    const char *name = search->names->at[function];
    dc_function_entries *entries = &file->entries[function];
    if (file->is_searched[function])
        return 0;
    file->is_searched[function] = true;
    code_names matches = best_matches(pool, file, name);
    dc_strings meanings = {0};
    dc_each (match, &matches) {
        uint64_t start = (*match)->start ? offset_of(file->image, (*match)->start) : 0;
        if (!start)
            continue;
        if ((*match)->is_indirect)
            return refuse_indirect(name, file, error);
        dc_add_once(pool, &meanings, "%s", dc_plain_function_name(pool, (*match)->name));
        bool is_new = true;
        dc_each (entry, entries)
            is_new &= entry->start != start;
        if (is_new)
            dc_append(pool, entries, {function, start, (*match)->size});
    }
    if (meanings.len < 2)
        return 0;
    dc_fail(error, DC_USAGE, "--function: '%.200s' may mean %.700s", name,
            dc_join_prose(pool, &meanings, MAX_LISTED));
    return dc_remedy(error, "Give one of them in full.");
}

int dc_function_search_in(struct dc_function_search *search, const char *program, const char *path,
                          dc_function_entries *entries, struct dc_error *error)
{
    struct searched_file *own = file_at(search, program, true);
    struct searched_file *file = dc_same(path, program) ? own : file_at(search, path, false);
    for (size_t function = 0; function < search->names->len; function++) {
        if (search_file(search, own, function, error))
            return -1;
        if (file != own && own->entries[function].len)
            continue;
        if (search_file(search, file, function, error))
            return -1;
        dc_each (entry, &file->entries[function])
            dc_append(search->pool, entries, *entry);
    }
    return 0;
}

/* A function that has the name as its end, or else a program's with a name much like it. */
static const char *suggestion(const struct dc_function_search *search, const char *text)
{
    const struct dc_function_name name = dc_function_name(search->pool, text);
    struct dc_nearest nearest = {.word = text};
    dc_each (entry, &search->files.entries) {
        const struct searched_file *file = entry->value;
        dc_each (symbol, &file->image->names) {
            if (symbol->start && dc_function_name_match(search->pool, &name, symbol->name))
                return dc_plain_function_name(search->pool, symbol->name);
            if (symbol->start && file->is_program)
                dc_nearest_offer(&nearest, dc_plain_function_name(search->pool, symbol->name));
        }
    }
    return nearest.best;
}

static int refuse_missing(const struct dc_function_search *search, const char *name,
                          struct dc_error *error)
{
    dc_strings programs = {0};
    bool has_symbols = false;
    dc_each (entry, &search->files.entries) {
        const struct searched_file *file = entry->value;
        if (file->is_program)
            dc_add_once(search->pool, &programs, "%s", file->name);
        has_symbols |= file->is_program && file->image->has_symbol_table;
    }
    const char *nearest = suggestion(search, name);
    dc_fail(error, DC_USAGE, "--function: '%.200s' was not found in %.600s or the libraries loaded",
            name, dc_join_prose(search->pool, &programs, MAX_LISTED));
    return dc_remedy(
        error, "%s%s", nearest ? dc_format(search->pool, "Did you mean '%.200s'? ", nearest) : "",
        has_symbols ? "A function that was inlined everywhere has no symbol: mark it "
                      "__attribute__((noinline)) or #[inline(never)], or name its caller."
                    : "The program is stripped: use a build with symbols, or install its debug "
                      "package. Even then, a function that was inlined has none.");
}

int dc_function_search_check(const struct dc_function_search *search, struct dc_error *error)
{
    for (size_t function = 0; function < search->names->len; function++) {
        bool is_found = false;
        dc_each (entry, &search->files.entries)
            is_found |= ((const struct searched_file *)entry->value)->entries[function].len > 0;
        if (!is_found)
            return refuse_missing(search, search->names->at[function], error);
    }
    return 0;
}

uint64_t dc_symbol_offset(struct dc_object_cache *objects, const char *path, const char *symbol)
{
    const struct dc_image *image = dc_object_image(objects, path, &(const char *){0});
    dc_each (name, &image->names)
        if (name->start && dc_same(name->name, symbol))
            return offset_of(image, name->start);
    return 0;
}
