/* What stands between the slashes of pmu/terms/, read against that PMU's folder in sysfs. */
#pragma once

#include "event/catalog.h"

/* Adds the event's encoding on the PMU, and sets its name, scale and unit where terms give them. */
int dc_pmu_terms_encode(struct dc_lookup *lookup, const struct dc_pmu *pmu, const char *terms);
/* Takes the event's name from a name= term, if there is one. */
void dc_pmu_terms_name(struct dc_lookup *lookup, const char *terms);
/* The events that the PMU names itself. */
dc_strings dc_pmu_aliases(struct dc_pool *pool, const struct dc_pmu *pmu);
bool dc_pmu_has_alias(const struct dc_pmu *pmu, const char *name);
/* The name as sysfs has it, which may be in lower case. NULL if the PMU has no such alias. */
const char *dc_pmu_alias(struct dc_pool *pool, const struct dc_pmu *pmu, const char *name);
