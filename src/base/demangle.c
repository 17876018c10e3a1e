#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

char *dc_demangle(struct dc_pool *pool, const char *symbol)
{
    char *demangled = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
    char *name = dc_strdup(pool, demangled ? demangled : symbol);
    free(demangled);
    return name;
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

char *dc_source_function(struct dc_pool *pool, const char *symbol)
{
    char *bare = dc_strdup(pool, symbol);
    while (cut_suffix(bare))
        continue;
    char *name = dc_demangle(pool, bare);
    dc_release(bare);
    return name;
}
