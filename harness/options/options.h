/* Options are declared once, in groups; flags, experiment files and help all come from them. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

enum option_type {
    OPTION_FLAG,     /* no value */
    OPTION_VALUE,    /* the last one given counts */
    OPTION_PATH,     /* the same; in an experiment file it is relative to the file */
    OPTION_OUTPUT,   /* a path that the command writes to, so it may name no other of its files */
    OPTION_LIST,     /* comma-separated, and repeats add up */
    OPTION_REPEATED, /* repeats add up, and commas mean nothing */
};

struct option_spec {
    const char *name;
    char letter; /* or 0 */
    enum option_type type;
    const char *argument, *help;
};

struct option_group {
    const char *title;
    const struct option_spec *options; /* ends with a zeroed one */
};

/* One option as it was given. */
struct setting {
    const struct option_spec *option;
    const char *value;  /* "" for a flag */
    const char *origin; /* "FILE:LINE", or NULL for the command line */
};
typedef DC_ARRAY(struct setting) setting_list;

/* `groups` ends with NULL. An unknown name fails with the nearest right one, after `prefix`. */
const struct option_spec *option_lookup(const struct option_group *const *groups, const char *name,
                                        const char *prefix, struct dc_error *error);

/* The last setting of an option, or NULL. */
const struct setting *option_find(const setting_list *settings, const char *name);
/* Its value, or NULL. */
const char *option_text(const setting_list *settings, const char *name);
/* Every value given, with those of an OPTION_LIST split at their commas. */
dc_strings option_values(struct dc_pool *pool, const setting_list *settings, const char *name);

/* These leave the result alone where the option was not given. */
int option_count(const setting_list *settings, const char *name, uint64_t least, uint64_t most,
                 uint64_t *count, struct dc_error *error);
int option_time(const setting_list *settings, const char *name, uint64_t bare_unit, uint64_t *ns,
                struct dc_error *error);

/* Says in an error which flag or line of a file it is about. Gives -1. */
int option_blame(const struct setting *setting, struct dc_error *error);
