#pragma once

#include "study/doctor/doctor.h"
#include "table/table.h"

/* The known-count rows of the report; none for NULL. */
struct dc_table *doctor_table(struct dc_pool *pool, const struct dc_doctor_report *report);
struct dc_page doctor_page(struct dc_pool *pool, const struct dc_doctor_report *report);
