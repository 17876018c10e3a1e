/* Tests on the model PMUs, where every core event counts retired instructions. */
#pragma once

#include "support/guest.h"
#include "workloads/known.h"

#define RUN "detcount run --format json -r 2 -w 0 --privilege user "
#define KNOWN " -- known-loop"
/* At --shift 3, 130 ms of user mode with no system call and no fault. */
#define STEADY " -- store-loop 100000"
/* Prints "EVENT=COUNT" for each line of perf stat, unscaled. */
#define PERF(arguments)                                                                            \
    "perf stat -x';' --no-scale -o perf.out " arguments                                            \
    " && awk -F';' 'NF > 2 { print $3 \"=\" $1 }' perf.out"
/* Prints the report of --mux packed. PACKED_PERF then runs the perf command that it gave. */
#define PACKED(arguments) RUN "--mux packed " arguments " >packed.json && cat packed.json"
#define PACKED_PERF PACKED_PERF_UNDER("")
#define PACKED_PERF_UNDER(wrapper)                                                                 \
    "eval \"" wrapper                                                                              \
    "perf stat -x';' -o perf.out $(grep -o '\"perf_command\": *\"[^\"]*' packed.json | "           \
    "head -n 1 | sed 's/.*\"perf stat//')\" && awk -F';' 'NF > 2 { print $1 }' perf.out"
/* Run a command with the watchdog on, or with a mask of dead counters. */
#define WITH_PARAMETER(name, value, command)                                                       \
    "file=/sys/module/model_pmu/parameters/" name "; echo " value " >$file; "                      \
    "trap 'echo 0 >$file' EXIT; " command
#define WITH_WATCHDOG(command) WITH_PARAMETER("watchdog", "1", command)
#define WITH_DEAD(mask, command) WITH_PARAMETER("dead_counters", mask, command)

/* The report must have this many rows of the mode, each with known-loop's count in every run. */
void assert_known_rows(json_t *report, const char *mux, size_t rows);
/* The same for rows that were multiplexed, each within `error` of its truth. */
void assert_scaled_rows(json_t *report, const char *mux, size_t rows, double error);
/* The output of PACKED_PERF must have this many counts above 0, and nothing else. */
void assert_perf_counted(struct outcome perf, size_t counts);
/* The rows of the mode must have these turn groups, as "1 1 2 2 -". */
void assert_turn_groups(json_t *report, const char *mux, const char *groups);
