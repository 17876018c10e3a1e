/* What --stabilize and --env ask for. workload/controls.c carries them out. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum dc_control {
    DC_NO_ASLR,
    DC_FIXED_ENV,
    DC_PIN,
    DC_NO_THP,
    DC_HASH_SEEDS,
    DC_FIFO,
    DC_PORTABLE_LIBC,
    DC_CONTROLS /* how many there are */
};
extern const char *const dc_control_names[];
/* What "all" stands for, a bit for each. The others must be asked for by name. */
#define DC_USUAL_CONTROLS ((1U << DC_FIFO) - 1)

struct dc_controls {
    bool on[DC_CONTROLS];
    bool has_cpu; /* pin=CPU; otherwise the last CPU that detcount may use */
    int cpu;
    dc_strings env; /* NAME or NAME=VALUE */
};

/* Adds one word of --stabilize: a control, "pin=CPU", "all" or "none". */
int dc_controls_add(struct dc_controls *controls, const char *word, struct dc_error *error);
int dc_controls_add_env(struct dc_pool *pool, struct dc_controls *controls, const char *variable,
                        struct dc_error *error);

/* "no-aslr,pin=1" or "none". Variables follow by name; a value may be secret, so it is a digest. */
char *dc_controls_text(struct dc_pool *pool, const struct dc_controls *controls);
