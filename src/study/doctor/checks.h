/* The report as a list of checks, each failure with its fix. Pure. */
#pragma once

#include "study/doctor/doctor.h"

enum dc_check_state {
    DC_CHECK_FACT, /* neither good nor bad */
    DC_CHECK_OK,
    DC_CHECK_MISSING,
    DC_CHECK_UNKNOWN, /* it could not be tried */
};
/* A fact's name is NULL. */
extern const char *const dc_check_state_names[];

struct dc_check {
    const char *name;
    enum dc_check_state state;
    const char *summary;
    const char *command; /* that would fix it, or NULL */
    const char *core;    /* the core type, on a hybrid machine */
    /* Either part may be NULL. With one, the check is also a finding of that code. */
    struct dc_reason advice;
    enum dc_code code;
    const char *event; /* whose refusal is the advice, or NULL */
};
typedef DC_ARRAY(struct dc_check) dc_checks;

dc_checks dc_doctor_checks(struct dc_pool *pool, const struct dc_doctor_report *report);
/* One sentence on whether hardware events count. */
const char *dc_doctor_verdict(struct dc_pool *pool, const struct dc_doctor_report *report);
