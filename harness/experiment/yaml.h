/* A YAML file as a tree of text, within limits that keep a bad file from costing much. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum node_kind { NODE_NOTHING, NODE_TEXT, NODE_LIST, NODE_MAPPING };

struct node;

/* An item of a list has no key. */
struct entry {
    const struct node *key, *value;
};

/* Aliases and `<<` are resolved, keys are text, and no mapping has a key twice. */
struct node {
    enum node_kind kind;
    const char *origin; /* "FILE:LINE" */
    const char *text;   /* as written: `off` and `010` are not turned into anything */
    bool bare_braces;   /* `{a}` or `{a,b}`: a mapping that was surely meant as text */
    DC_ARRAY(struct entry) entries;
    size_t weight; /* about its bytes with every alias written out */
};

/* "-" is standard input. NULL on failure. */
const struct node *node_tree_read(struct dc_pool *pool, const char *path, struct dc_error *error);

/* A mapping's value for a key, or NULL. */
const struct node *node_find(const struct node *mapping, const char *key);
