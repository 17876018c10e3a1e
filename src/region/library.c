/* libdetcount: the markers as functions, for languages that can't include the header. */
#include "region/detcount.h"

void(detcount_begin)(const char *name)
{
    detcount_begin(name);
}

void(detcount_end)(const char *name)
{
    detcount_end(name);
}
