/*
 * Model PMUs: a kernel module for scripts/guest, never for a real machine. Linux's perf core
 * schedules them as it would Intel's and AMD's, whose rules are those of arch/x86/events/.
 */
#pragma once

#include <linux/perf_event.h>

/* A set of counters is a mask, with the general ones from bit 0. */
#define FIXED(n) BIT_ULL(32 + (n))
#define METRIC(n) BIT_ULL(48 + (n))
#define GENERAL GENMASK_ULL(31, 0)

enum { MAX_EVENTS = 24, SLOTS = 0x400, FIRST_METRIC = 0x8000 };

enum kind {
    CORE,   /* counts the retired instructions of the modes asked for */
    IBS,    /* the same, but it only samples, and in all modes */
    UNCORE, /* counts nanoseconds */
};

enum placement { EVERY_CPU, FIRST_HALF, SECOND_HALF, EACH_SOCKET };

/* Lists of these three end with an empty one. */
struct sysfs_file {
    const char *name, *text;
};

/* A generic or cache event, and the raw one that stands for it. */
struct generic_event {
    u32 type;
    u64 config, raw;
};

/* The counters for a config that, under the mask, is from `first` to `last`. */
struct constraint {
    u64 mask, first, last, counters;
};

struct design {
    const char *model, *name;
    enum kind kind;
    enum placement placement;
    u64 counters;
    bool forwards_to_ibs;
    const struct constraint *constraints; /* the first that matches applies */
    const struct generic_event *generic;
    const struct sysfs_file *format, *events, *caps;
};
extern const struct design designs[];

struct event_list {
    struct perf_event *at[MAX_EVENTS];
    int len;
};

/* One PMU's state on one CPU. */
struct counters {
    struct event_list active;
    struct hrtimer timer;
};

struct model_pmu {
    struct pmu pmu;
    const struct design *design;
    cpumask_t cpus;
    struct counters __percpu *counters;
};

static inline struct model_pmu *model_of(struct pmu *pmu)
{
    return container_of(pmu, struct model_pmu, pmu);
}

/* module.c */
extern unsigned dead_counters;
extern unsigned long overflow_address;
extern int ibs_type;

/* events.c: which events are accepted, and on which counters. */
int model_event_init(struct perf_event *event);
bool model_assign(const struct event_list *events, int *indexes);

/* counters.c: sets up the counting, and fills in the PMU's callbacks for it. */
int model_counters_init(struct model_pmu *model);
