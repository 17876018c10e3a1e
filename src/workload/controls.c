#include "workload/controls.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

static const char *const fixed_environment[] = {("PATH=" DC_FIXED_PATH), "LC_ALL=C", "TZ=UTC"};
static const char *const hash_seeds[] = {"PYTHONHASHSEED=0", "PERL_HASH_SEED=0",
                                         "PERL_PERTURB_KEYS=0", "QT_HASH_SEED=0"};

/* glibc passes over the names that its version lacks. */
static const char portable_tunables[] =
#ifdef __aarch64__
    "glibc.cpu.name=generic";
#else
    /* Features, and then the preferences that come with a model. */
    "glibc.cpu.hwcaps=-AVX,-AVX2,-AVX512F,-AVX512CD,-AVX512BW,-AVX512DQ,-AVX512VL,-BMI1,-BMI2,"
    "-ERMS,-FMA,-FMA4,-LZCNT,-MOVBE,-POPCNT,-RTM,-SSE4_1,-SSE4_2,-SSSE3,-XSAVEC,"
    "-AVX_Fast_Unaligned_Load,-Fast_Copy_Backward,-Fast_Rep_String,-Fast_Unaligned_Copy,"
    "-Fast_Unaligned_Load,-Prefer_PMINUB_for_stringop,-Slow_BSF,"
    /* That list ends in a comma, or glibc 2.36 reads on. These follow the caches otherwise. */
    ":glibc.cpu.x86_data_cache_size=0x8000:glibc.cpu.x86_shared_cache_size=0x100000"
    ":glibc.cpu.x86_non_temporal_threshold=0xc0000";
#endif

void dc_environment_put(struct dc_pool *pool, dc_strings *environment, const char *assignment)
{
    size_t name = strcspn(assignment, "=") + 1;
    dc_each (entry, environment) {
        if (strncmp(*entry, assignment, name) == 0) {
            *entry = assignment;
            return;
        }
    }
    dc_append(pool, environment, assignment);
}

static int build_environment(struct dc_launch *launch, struct dc_error *error)
{
    const struct dc_controls *controls = &launch->workload.controls;
    struct dc_pool *pool = launch->pool;
    dc_strings environment = {0};
    for (char **entry = environ; !controls->on[DC_FIXED_ENV] && *entry; entry++)
        dc_append(pool, &environment, *entry);
    for (size_t i = 0; controls->on[DC_FIXED_ENV] && i < DC_LENGTH(fixed_environment); i++)
        dc_environment_put(pool, &environment, fixed_environment[i]);
    for (size_t i = 0; controls->on[DC_HASH_SEEDS] && i < DC_LENGTH(hash_seeds); i++)
        dc_environment_put(pool, &environment, hash_seeds[i]);
    /* The user's own tunables stay. Of two settings of one, glibc takes the later. */
    const char *tunables = controls->on[DC_FIXED_ENV] ? NULL : getenv("GLIBC_TUNABLES");
    if (controls->on[DC_PORTABLE_LIBC])
        dc_environment_put(pool, &environment,
                           dc_format(pool, "GLIBC_TUNABLES=%s%s%s", tunables ? tunables : "",
                                     tunables ? ":" : "", portable_tunables));
    dc_each (variable, &controls->env) {
        const char *value = strchr(*variable, '=') ? NULL : getenv(*variable);
        if (!value && !strchr(*variable, '=')) {
            dc_fail(error, DC_USAGE, "--env: %s is not set, so it can't be passed on", *variable);
            return dc_remedy(error, "Export it, or give --env %s=VALUE.", *variable);
        }
        dc_environment_put(pool, &environment,
                           value ? dc_format(pool, "%s=%s", *variable, value) : *variable);
    }
    dc_append(pool, &environment, NULL);
    launch->envp = environment.at;
    return 0;
}

int dc_controls_prepare(struct dc_launch *launch, const struct dc_machine *machine,
                        struct dc_error *error)
{
    const struct dc_controls *controls = &launch->workload.controls;
    cpu_set_t allowed;
    launch->cpu = controls->has_cpu ? controls->cpu : -1;
    if (controls->on[DC_PIN] && !controls->has_cpu) {
        if (sched_getaffinity(0, sizeof(allowed), &allowed))
            return dc_controls_blame(DC_PIN, errno, error);
        dc_cpus cpus = {0};
        for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &allowed))
                dc_append(launch->pool, &cpus, cpu);
        launch->cpu = dc_machine_quiet_cpu(machine, &cpus);
    }
    return build_environment(launch, error);
}

static bool without_aslr(const struct dc_launch *launch)
{
    const unsigned long query = 0xffffffff;
    (void)launch;
    return personality((unsigned long)personality(query) | ADDR_NO_RANDOMIZE) >= 0 &&
           personality(query) & ADDR_NO_RANDOMIZE;
}

static bool pinned(const struct dc_launch *launch)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    if (launch->cpu < CPU_SETSIZE)
        CPU_SET(launch->cpu, &one);
    return sched_setaffinity(0, sizeof(one), &one) == 0 &&
           sched_getaffinity(0, sizeof(one), &one) == 0 && CPU_COUNT(&one) == 1;
}

static bool without_thp(const struct dc_launch *launch)
{
    (void)launch;
    return prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0 && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) > 0;
}

static bool real_time(const struct dc_launch *launch)
{
    const struct sched_param lowest = {.sched_priority = 1};
    (void)launch;
    return sched_setscheduler(0, SCHED_FIFO, &lowest) == 0 && sched_getscheduler(0) == SCHED_FIFO;
}

/* Those that only set variables have no row. */
static const struct {
    bool (*apply)(const struct dc_launch *launch);
    const char *remedy;
} table[DC_CONTROLS] = {
    [DC_NO_ASLR] = {without_aslr, "A container's seccomp filter may forbid personality(2); with "
                                  "Docker, add --security-opt seccomp=unconfined."},
    [DC_PIN] = {pinned, "Give pin=CPU a CPU that is online and in this process's cpuset."},
    [DC_NO_THP] = {without_thp, "It needs prctl(PR_SET_THP_DISABLE); leave it out here."},
    [DC_FIFO] = {real_time, "Run as root or with CAP_SYS_NICE, or raise 'ulimit -r' to 2. A "
                            "cgroup without real-time budget forbids it even then."},
};

int dc_controls_apply(const struct dc_launch *launch)
{
    for (int control = 0; control < DC_CONTROLS; control++) {
        errno = EPERM;
        if (launch->workload.controls.on[control] && table[control].apply &&
            !table[control].apply(launch))
            return control;
    }
    return -1;
}

int dc_controls_blame(enum dc_control control, int cause, struct dc_error *error)
{
    dc_fail(error, DC_CANNOT, "the control %s can't be applied: %s", dc_control_names[control],
            control == DC_PIN && cause == EINVAL ? "that CPU is not available" : strerror(cause));
    return dc_remedy(error, "%s", table[control].remedy);
}
