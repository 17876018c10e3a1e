#include "measure/by_function.h"

#include <string.h>

#include "backend/backend.h"
#include "plan/by_function.h"

static int refuse(struct dc_pool *pool, const struct dc_key *key, struct dc_reason why,
                  struct dc_error *error)
{
    const struct dc_backend *exact = dc_backend_with(DC_COUNTS_BY_FUNCTION);
    dc_fail(error, DC_USAGE, "--by-function can split none of these counts: %s is %.*s",
            dc_key_label(pool, key), (int)strlen(why.text) - 1, why.text);
    return dc_remedy(
        error,
        "Measure %s::instructions, a software event such as page-faults, or a tracepoint, with "
        "--mux off and without -a or -C.",
        exact->provider.name);
}

int dc_check_by_function(struct dc_pool *pool, const struct dc_plan *plan, struct dc_header *header,
                         struct dc_error *error)
{
    const struct dc_key *first = NULL;
    struct dc_reason first_why = {0};
    bool splits_any = false;
    dc_each (cell, &plan->cells) {
        dc_each (each, &(*cell)->events) {
            const struct dc_planned_event *planned = *each;
            if (!(*cell)->config->by_function || !planned->recorded)
                continue;
            struct dc_reason why = dc_why_not_split(*cell, planned);
            splits_any |= !why.text;
            for (size_t place = 0; why.text && place < planned->places.len; place++) {
                const struct dc_key *key = &header->rows.at[planned->row + place].series.key;
                first_why = first ? first_why : why;
                first = first ? first : key;
                dc_finding_add_row(pool, &header->findings, DC_CODE_OPTION_UNUSED, key, why.text,
                                   why.remedy);
            }
        }
    }
    return first && !splits_any ? refuse(pool, first, first_why, error) : 0;
}
