/* Prints the nanoseconds of a pair: of bare reads, of markers, of nested markers, and of PAPI's. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "region/detcount.h"

#ifdef WITH_PAPI
#include <dlfcn.h>
#include <papi.h>
#include <perfmon/pfmlib.h>
#endif

enum { PAIRS = 2000, ROUNDS = 101 };

static int counter;

static void bare_reads(void)
{
    for (int i = 0; i < 2 * PAIRS; i++) {
        uint64_t reading[3];
        if (read(counter, reading, sizeof(reading)) != sizeof(reading))
            exit(1);
    }
}

static void markers(void)
{
    for (int i = 0; i < PAIRS; i++) {
        detcount_begin("a-region");
        detcount_end("a-region");
    }
}

static void nested_markers(void)
{
    detcount_begin("outer");
    markers();
    detcount_end("outer");
}

#ifdef WITH_PAPI
/* PAPI gives up on a CPU that libpfm4 does not know, so the software events stand in for its. */
pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *output)
{
    __typeof__(pfm_get_pmu_info) *real = dlsym(RTLD_NEXT, "pfm_get_pmu_info");
    pfm_err_t status = real(pmu, output);
    if (status == PFM_SUCCESS && pmu == PFM_PMU_PERF_EVENT)
        output->type = PFM_PMU_TYPE_CORE;
    return status;
}

static void papi(void)
{
    for (int i = 0; i < PAIRS; i++)
        if (PAPI_hl_region_begin("a-region") != PAPI_OK ||
            PAPI_hl_region_end("a-region") != PAPI_OK)
            exit(1);
}
#endif

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* A line for each round, in which the ways take turns so that drift favours none. */
int main(int argc, char **argv)
{
    void (*const ways[])(void) = {
        bare_reads,
        markers,
        nested_markers,
#ifdef WITH_PAPI
        papi,
#endif
    };
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(attr),
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_kernel = 1,
    };
    counter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    FILE *out = argc == 2 ? fopen(argv[1], "w") : NULL;
    for (int round = 0; out && round < ROUNDS; round++) {
        for (size_t way = 0; way < sizeof(ways) / sizeof(*ways); way++) {
            double start = now();
            ways[way]();
            fprintf(out, "%.1f ", (now() - start) / PAIRS);
        }
        fputc('\n', out);
    }
    return !out || fclose(out);
}
