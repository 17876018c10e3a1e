/* What /sys and /proc say about a machine. Nothing here proves that an event counts. */
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "machine/cpus.h"

enum dc_pmu_kind {
    DC_PMU_CORE,   /* a CPU's own counters; a hybrid machine has several */
    DC_PMU_UNCORE, /* belongs to a socket or die, not to a task */
    DC_PMU_OTHER,  /* software, tracepoint, breakpoint, msr and the like */
};

struct dc_pmu {
    const char *name, *directory;
    uint32_t type;
    enum dc_pmu_kind kind;
    dc_cpus cpus;    /* core: those of its type, if it says; uncore: its cpumask */
    uint64_t mux_ns; /* the kernel's rotation interval, or 0 if unknown */
};

struct dc_cpu {
    int id, socket, die, core;
};

struct dc_machine {
    const char *root;  /* "" for this machine, or a folder that holds sys/ and proc/ */
    const char *sysfs; /* its sys/, unless perf's SYSFS_PATH names another */
    const char *cpuid; /* NULL, unless perf's PERF_CPUID names another processor */
    DC_ARRAY(struct dc_pmu) pmus;
    DC_ARRAY(struct dc_cpu) cpus; /* those online */
    size_t core_pmus;             /* 0: no PMU; above 1: hybrid */
    int paranoid;                 /* kernel.perf_event_paranoid; INT_MIN if absent */
    bool watchdog;                /* kernel.nmi_watchdog */
};

/* Files that are missing leave their fields empty, so this can't fail. */
struct dc_machine *dc_machine_read(struct dc_pool *pool, const char *root);
/* This machine with the sysfs, the processor or both of another. Either may be NULL. */
struct dc_machine *dc_machine_borrow(struct dc_pool *pool, const char *sysfs, const char *cpuid);
/* The same, as perf's SYSFS_PATH and PERF_CPUID have it. */
struct dc_machine *dc_machine_from_environment(struct dc_pool *pool);
bool dc_machine_is_borrowed(const struct dc_machine *machine);
const struct dc_pmu *dc_machine_pmu(const struct dc_machine *machine, const char *name);
const struct dc_cpu *dc_machine_cpu(const struct dc_machine *machine, int id);

/* Of these CPUs, one of the fastest kind: the last, because the first takes most interrupts. */
int dc_machine_quiet_cpu(const struct dc_machine *machine, const dc_cpus *allowed);
/* How long a turn lasts when Linux multiplexes this machine's counters. 0 if unknown. */
uint64_t dc_machine_mux_ns(const struct dc_machine *machine);

/*
 * What tells this machine from another, for result files: "host", "arch", "cpu" (the model's name),
 * "cpus", "kernel", "hypervisor" and "pmu" (the core PMUs' names); the last two may be "none".
 */
dc_pairs dc_machine_fingerprint(struct dc_pool *pool, const struct dc_machine *machine);
