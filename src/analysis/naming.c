#include "analysis/naming.h"

void dc_naming_add(struct dc_naming *naming, const struct dc_key *key)
{
    if (!naming->first)
        naming->first = key;
    naming->workloads |= !dc_same(key->workload, naming->first->workload);
    naming->sets |= !dc_same(key->set, naming->first->set);
}

char *dc_row_name(struct dc_pool *pool, const struct dc_naming *naming, const struct dc_key *key)
{
    dc_strings context = {0};
    if (naming->workloads && key->workload)
        dc_append(pool, &context, key->workload);
    if (key->parameters.len)
        dc_append(pool, &context, dc_pairs_text(pool, &key->parameters));
    if (naming->sets && key->set)
        dc_append(pool, &context, dc_format(pool, "set %s", key->set));
    if (key->mux != DC_MUX_OFF)
        dc_append(pool, &context, dc_format(pool, "mux %s", dc_mux_names[key->mux]));
    char *label = dc_key_label(pool, key);
    return context.len ? dc_format(pool, "%s (%s)", label, dc_join(pool, &context, ", ")) : label;
}
