#include "analysis/summary/subjects.h"

#include <stdlib.h>
#include <string.h>

#define NAMED_IN_A_NOTE 4

void dc_subjects_add(struct dc_pool *pool, dc_row_labels *subjects, const struct dc_key *key)
{
    const char *config = key->workload;
    if (key->parameters.len)
        config = dc_format(pool, "%s (%s)", config, dc_pairs_text(pool, &key->parameters));
    dc_append(pool, subjects, {dc_key_label(pool, key), config, subjects->len});
}

static int by_order(const void *a, const void *b)
{
    const struct dc_row_label *x = a, *y = b;
    return (x->order > y->order) - (x->order < y->order);
}

static int names_differ(const struct dc_row_label *a, const struct dc_row_label *b)
{
    int order = strcmp(a->label, b->label);
    return order ? order : strcmp(a->config, b->config);
}

static int by_name(const void *a, const void *b)
{
    int order = names_differ(a, b);
    return order ? order : by_order(a, b);
}

static void drop_repeats(dc_row_labels *subjects)
{
    size_t kept = 0;
    if (subjects->len)
        qsort(subjects->at, subjects->len, sizeof(*subjects->at), by_name);
    dc_each (subject, subjects)
        if (!kept || names_differ(subject, &subjects->at[kept - 1]))
            subjects->at[kept++] = *subject;
    subjects->len = kept;
}

size_t dc_count_configs(const struct dc_dataset *dataset)
{
    struct dc_pool *pool = dc_pool_new();
    dc_row_labels all = {0};
    dc_each (series, &dataset->series) {
        const struct dc_key *key = &(*series)->key;
        dc_subjects_add(pool, &all,
                        &(struct dc_key){
                            .workload = key->workload, .parameters = key->parameters, .event = ""});
    }
    drop_repeats(&all);
    dc_pool_free(pool);
    return all.len;
}

const char *dc_subjects_text(struct dc_pool *pool, dc_row_labels *subjects, size_t configs)
{
    dc_row_labels named = {0};
    drop_repeats(subjects);
    for (size_t first = 0, end = 0; first < subjects->len; first = end) {
        struct dc_row_label bare = {subjects->at[first].label, NULL, SIZE_MAX};
        for (; end < subjects->len && dc_same(subjects->at[end].label, bare.label); end++)
            bare.order = DC_MIN(bare.order, subjects->at[end].order);
        if (end - first == configs)
            dc_append(pool, &named, bare);
        else
            for (size_t i = first; i < end; i++)
                dc_append(pool, &named, subjects->at[i]);
    }
    if (named.len)
        qsort(named.at, named.len, sizeof(*named.at), by_order);
    dc_strings texts = {0};
    dc_each (subject, &named)
        dc_append(pool, &texts,
                  subject->config ? dc_format(pool, "%s in %s", subject->label, subject->config)
                                  : subject->label);
    return dc_join_prose(pool, &texts, NAMED_IN_A_NOTE);
}
