/* The models, with the encodings, constraints and sysfs files that Linux's drivers have. */
#include "model.h"

/* clang-format off */
#define HARDWARE(name, raw) {PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name, raw}
#define LOADS(cache, result, raw) \
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16, \
     raw}
#define L1D_STORES(raw) {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_OP_WRITE << 8, raw}
#define LIST(type, ...) ((const struct type[]){__VA_ARGS__, {}})
#define FILES(...) LIST(sysfs_file, __VA_ARGS__)

#define CODES(first, last, counters) {0xff, first, last, counters}
#define CODE_AND_UMASK(config, counters) {0xffff, config, config, counters}
/* A fixed counter has no edge, inv or cmask. */
#define EXACTLY(config, counters) {~0ULL, config, config, counters}

#define INTEL_FIXED \
    EXACTLY(0xc0, GENERAL | FIXED(0)), EXACTLY(0x3c, GENERAL | FIXED(1)), \
    EXACTLY(0x300, FIXED(2)), EXACTLY(SLOTS, FIXED(3))
#define INTEL_GENERIC \
    HARDWARE(CPU_CYCLES, 0x3c), HARDWARE(INSTRUCTIONS, 0xc0), HARDWARE(CACHE_REFERENCES, 0x4f2e), \
    HARDWARE(CACHE_MISSES, 0x412e), HARDWARE(BRANCH_INSTRUCTIONS, 0xc4), \
    HARDWARE(BRANCH_MISSES, 0xc5), HARDWARE(BUS_CYCLES, 0x13c), HARDWARE(REF_CPU_CYCLES, 0x300), \
    LOADS(L1D, ACCESS, 0x81d0), L1D_STORES(0x82d0)
#define X86_FORMAT \
    {"umask", "config:8-15"}, {"edge", "config:18"}, {"inv", "config:23"}, {"cmask", "config:24-31"}
#define INTEL_FORMAT \
    X86_FORMAT, {"event", "config:0-7"}, {"pc", "config:19"}, {"offcore_rsp", "config1:0-63"}, \
    {"ldlat", "config1:0-15"}
#define P_CORE_FORMAT INTEL_FORMAT, {"frontend", "config1:0-23"}
#define INTEL_EVENTS \
    {"cpu-cycles", "event=0x3c"}, {"instructions", "event=0xc0"}, \
    {"cache-references", "event=0x2e,umask=0x4f"}, {"cache-misses", "event=0x2e,umask=0x41"}, \
    {"branch-instructions", "event=0xc4"}, {"branch-misses", "event=0xc5"}, \
    {"bus-cycles", "event=0x3c,umask=0x01"}, {"ref-cycles", "event=0x00,umask=0x03"}
#define TOP_DOWN_EVENTS \
    {"slots", "event=0x00,umask=0x4"}, {"topdown-retiring", "event=0x00,umask=0x80"}, \
    {"topdown-bad-spec", "event=0x00,umask=0x81"}, {"topdown-fe-bound", "event=0x00,umask=0x82"}, \
    {"topdown-be-bound", "event=0x00,umask=0x83"}
#define INTEL_CAPS(name) FILES({"max_precise", "3"}, {"pmu_name", name})

#define MEMORY_CONTROLLER(of, number) { \
    of, "uncore_imc_" number, UNCORE, EACH_SOCKET, .counters = 0xf, \
    .format = FILES({"event", "config:0-7"}, {"umask", "config:8-15"}, {"edge", "config:18"}, \
                    {"inv", "config:23"}, {"thresh", "config:24-31"}), \
    .events = FILES({"cas_count_read", "event=0x04,umask=0x03"}, \
                    {"cas_count_read.scale", "6.103515625e-5"}, {"cas_count_read.unit", "MiB"}, \
                    {"cas_count_write", "event=0x04,umask=0x0c"}, \
                    {"cas_count_write.scale", "6.103515625e-5"}, {"cas_count_write.unit", "MiB"})}

/* A model's first PMU has the type PERF_TYPE_RAW. */
const struct design designs[] = {
    {"skylake", "cpu", CORE, EVERY_CPU,
     .counters = 0xf | (FIXED(3) - FIXED(0)),
     /* The last is Haswell's, so that two different events can need the same counter. */
     .constraints = LIST(constraint, INTEL_FIXED, CODE_AND_UMASK(0x1c0, 0x2),
                         CODES(0x48, 0x48, 0x4)),
     .generic = LIST(generic_event, INTEL_GENERIC, LOADS(L1D, MISS, 0x151),
                     LOADS(L1I, MISS, 0x283)),
     .format = FILES(P_CORE_FORMAT, {"any", "config:21"}),
     .events = FILES(INTEL_EVENTS),
     .caps = INTEL_CAPS("skylake")},
    MEMORY_CONTROLLER("skylake", "0"),
    MEMORY_CONTROLLER("skylake", "1"),

    {"icelake", "cpu", CORE, EVERY_CPU,
     .counters = 0xff | (FIXED(4) - FIXED(0)) | (METRIC(4) - METRIC(0)),
     .constraints = LIST(constraint, INTEL_FIXED, EXACTLY(0x100, FIXED(0)), CODES(0x03, 0x0a, 0xf),
                         CODES(0x1f, 0x28, 0xf), CODES(0x48, 0x56, 0xf), CODES(0x60, 0x8b, 0xf),
                         CODES(0xb7, 0xbd, 0xf), CODES(0xd0, 0xe6, 0xf)),
     .generic = LIST(generic_event, INTEL_GENERIC, LOADS(L1D, MISS, 0x151),
                     LOADS(L1I, MISS, 0x283)),
     .format = FILES(P_CORE_FORMAT),
     .events = FILES(INTEL_EVENTS, TOP_DOWN_EVENTS),
     .caps = INTEL_CAPS("icelake")},
    MEMORY_CONTROLLER("icelake", "0"),
    MEMORY_CONTROLLER("icelake", "1"),

    {"alderlake", "cpu_core", CORE, FIRST_HALF,
     .counters = 0xff | (FIXED(4) - FIXED(0)) | (METRIC(8) - METRIC(0)),
     .constraints = LIST(constraint, INTEL_FIXED, EXACTLY(0x100, FIXED(0)),
                         CODES(0x2e, 0x2e, GENERAL), CODES(0x3c, 0x3c, GENERAL),
                         CODES(0x01, 0x8f, 0xf), CODES(0xd0, 0xdf, 0xf),
                         CODE_AND_UMASK(0x4a4, 0x1), CODE_AND_UMASK(0x8a4, 0x1)),
     .generic = LIST(generic_event, INTEL_GENERIC, LOADS(L1D, MISS, 0xe124),
                     LOADS(L1I, MISS, 0xe424)),
     .format = FILES(P_CORE_FORMAT),
     .events = FILES(INTEL_EVENTS, TOP_DOWN_EVENTS, {"topdown-heavy-ops", "event=0x00,umask=0x84"},
                     {"topdown-br-mispredict", "event=0x00,umask=0x85"},
                     {"topdown-fetch-lat", "event=0x00,umask=0x86"},
                     {"topdown-mem-bound", "event=0x00,umask=0x87"}),
     .caps = INTEL_CAPS("alderlake_hybrid")},
    {"alderlake", "cpu_atom", CORE, SECOND_HALF,
     .counters = 0x3f | (FIXED(3) - FIXED(0)),
     .constraints = LIST(constraint, INTEL_FIXED),
     .generic = LIST(generic_event, INTEL_GENERIC, LOADS(L1I, ACCESS, 0x380),
                     LOADS(L1I, MISS, 0x280)),
     .format = FILES(INTEL_FORMAT),
     .events = FILES(INTEL_EVENTS, {"topdown-retiring", "event=0xc2,umask=0x0"},
                     {"topdown-bad-spec", "event=0x73,umask=0x0"},
                     {"topdown-fe-bound", "event=0x71,umask=0x0"},
                     {"topdown-be-bound", "event=0x74,umask=0x0"}),
     .caps = INTEL_CAPS("alderlake_hybrid")},

    {"zen", "cpu", CORE, EVERY_CPU,
     .counters = 0x3f,
     .forwards_to_ibs = true,
     .generic = LIST(generic_event, HARDWARE(CPU_CYCLES, 0x76), HARDWARE(INSTRUCTIONS, 0xc0),
                     HARDWARE(CACHE_REFERENCES, 0xff60), HARDWARE(CACHE_MISSES, 0x964),
                     HARDWARE(BRANCH_INSTRUCTIONS, 0xc2), HARDWARE(BRANCH_MISSES, 0xc3),
                     LOADS(L1D, ACCESS, 0x40), LOADS(L1D, MISS, 0xc860)),
     .format = FILES(X86_FORMAT, {"event", "config:0-7,32-35"}),
     .events = FILES({"cpu-cycles", "event=0x76"}, {"instructions", "event=0xc0"},
                     {"cache-references", "event=0x60,umask=0xff"},
                     {"cache-misses", "event=0x64,umask=0x09"},
                     {"branch-instructions", "event=0xc2"}, {"branch-misses", "event=0xc3"}),
     .caps = FILES({"max_precise", "0"})},
    {"zen", "ibs_op", IBS, EVERY_CPU, .counters = 0x1, .format = FILES({"cnt_ctl", "config:19"})},
    {"zen", "ibs_fetch", IBS, EVERY_CPU, .counters = 0x1, .format = FILES({"rand_en", "config:57"})},
    {"zen", "amd_l3", UNCORE, EACH_SOCKET, .counters = 0x3f,
     .format = FILES({"event", "config:0-7"}, {"umask", "config:8-15"})},
    {},
};
/* clang-format on */
