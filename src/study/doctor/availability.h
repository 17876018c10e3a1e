/* Whether events open here, found by opening them. `doctor` and `list` both ask. */
#pragma once

#include "backend/backend.h"

struct dc_availability {
    enum dc_status status;
    struct dc_reason why;        /* unless the status is OK */
    enum dc_privilege privilege; /* the widest that this user may ask of it */
    bool system_wide;            /* it was tried on whole CPUs, as uncore events must be */
    bool stays_zero;             /* it happens only in the kernel, which may not be counted */
    const char *unit;
    const struct dc_provider *provider; /* NULL for the kernel's events */
    const struct dc_event *event;       /* NULL if its name is refused */
};

struct dc_availability dc_try_event(struct dc_host *host, const char *name);
struct dc_availability dc_try_system_wide(struct dc_host *host, const char *name);
/* What the name alone tells, with nothing opened. */
struct dc_availability dc_foresee_event(struct dc_host *host, const char *name);

/* Adds the event to `held` if they all count at once, all the time, in user mode. */
bool dc_try_holding(struct dc_host *host, dc_planned_events *held, const char *name);
