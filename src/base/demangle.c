#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static char *demangle(struct dc_pool *pool, const char *symbol, int options)
{
    char *demangled = cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | options);
    char *name = dc_strdup(pool, demangled ? demangled : symbol);
    free(demangled);
    return name;
}

char *dc_demangle(struct dc_pool *pool, const char *symbol)
{
    return demangle(pool, symbol, DMGL_PARAMS);
}

static bool cut_ending(char *name, const char *ending)
{
    bool found = dc_ends_with(name, ending) && strlen(name) > strlen(ending);
    if (found)
        name[strlen(name) - strlen(ending)] = '\0';
    return found;
}

/* Only known words, since Go and others have dots in their own names. */
static bool cut_suffix(char *name)
{
    static const char *const numbered[] = {".constprop", ".isra", ".part",        ".lto_priv",
                                           ".clone",     ".llvm", ".specialized", ".__uniq"};
    char *dot = strrchr(name, '.');
    if (!dot || dot == name || !dot[1] || dot[1 + strspn(dot + 1, "0123456789")])
        return cut_ending(name, ".cold") || cut_ending(name, ".localalias");
    *dot = '\0';
    for (size_t i = 0; i < DC_LENGTH(numbered) && !cut_ending(name, numbered[i]); i++)
        continue;
    return true;
}

static char *without_suffixes(struct dc_pool *pool, const char *symbol, int options)
{
    char *bare = dc_strdup(pool, symbol);
    while (cut_suffix(bare))
        continue;
    char *name = demangle(pool, bare, options);
    dc_release(bare);
    return name;
}

char *dc_source_function(struct dc_pool *pool, const char *symbol)
{
    return without_suffixes(pool, symbol, DMGL_PARAMS);
}

char *dc_source_name(struct dc_pool *pool, const char *symbol, bool with_parameters)
{
    return without_suffixes(pool, symbol, with_parameters ? DMGL_PARAMS | DMGL_RET_DROP : 0);
}
