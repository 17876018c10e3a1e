/* From a stored run to readings: every derived number is worked out here, when it is read. */
#pragma once

#include "record/header.h"
#include "record/run.h"

void dc_fold(struct dc_dataset *dataset, struct dc_series *series, enum dc_combine combine,
             const struct dc_run *run, const struct dc_entry *entry);
