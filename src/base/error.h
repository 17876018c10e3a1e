/* An error travels up as a value, with its cause and remedy. Functions that can fail return -1. */
#pragma once

#include "base/pool.h"

/* The values are the program's exit statuses. */
enum dc_fault {
    DC_OK = 0,
    DC_FAILURE = 1, /* the workload or I/O failed */
    DC_USAGE = 2,   /* bad usage or unreadable input */
    DC_GATE = 3,    /* a gate failed */
    DC_CANNOT = 4,  /* cannot be measured or judged here */
    DC_SIGNAL = 128 /* plus the signal's number */
};

struct dc_error {
    int fault;
    char cause[1024]; /* lower case, no full stop */
    char remedy[512]; /* a sentence, or empty */
};

void dc_error_set(struct dc_error *error, int fault, const char *format, ...) DC_PRINTF(3);
void dc_error_advise(struct dc_error *error, const char *format, ...) DC_PRINTF(2);
void dc_error_locate(struct dc_error *error, const char *format, ...) DC_PRINTF(2);

static inline int dc_failed(void)
{
    return -1;
}

/* Each gives -1, to be returned. Macros, so that static analysis sees the value. */
#define dc_fail(error, fault, ...) (dc_error_set(error, fault, __VA_ARGS__), dc_failed())
#define dc_remedy(error, ...) (dc_error_advise(error, __VA_ARGS__), dc_failed())
/* Puts "WHERE: " before the cause. */
#define dc_locate(error, ...) (dc_error_locate(error, __VA_ARGS__), dc_failed())
