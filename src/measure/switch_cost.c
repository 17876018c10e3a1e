/* The job's own counters are switched on a probe: a process that only reads the clock. */
#include "measure/switch_cost.h"

#include <errno.h>
#include <gsl/gsl_statistics_ulong.h>
#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "measure/multiplexer.h"
#include "workload/supervise.h"

#define SWITCHES 48
#define PAUSE (200 * DC_US)
#define MAX_DRIFT 2.0
#define PATIENCE DC_SECOND

/* A step of the clock that is much longer than the shortest was an interruption. */
static _Noreturn void add_up_own_time(_Atomic uint64_t *worked, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
        _exit(1);
    for (uint64_t last = dc_now(), shortest = DC_MS, sum = 0;;) {
        uint64_t step = dc_now() - last;
        last += step;
        shortest = step ? DC_MIN(shortest, step) : shortest;
        sum += step < 4 * shortest + 200 ? step : 0;
        atomic_store_explicit(worked, sum, memory_order_relaxed);
    }
}

static int time_switches(struct dc_multiplexer *multiplexer, _Atomic uint64_t *worked,
                         struct dc_switch_cost *cost, struct dc_error *error)
{
    struct dc_job *job = multiplexer->job;
    unsigned long lost[SWITCHES], spent[SWITCHES];
    uint64_t now = dc_now(), work = *worked, give_up = now + PATIENCE;
    size_t count = 0;
    while (count < SWITCHES && now < give_up) {
        uint64_t began = now, work_before = work;
        multiplexer->turn_ends = now;
        if (dc_multiplexer_advance(multiplexer, now, error))
            return -1;
        spent[count] = dc_now() - began;
        if (dc_process_wait(&job->process, job->pool, &job->polled, dc_now() + PAUSE + spent[count],
                            error))
            return -1;
        now = dc_now();
        work = *worked;
        /* If it is waiting for a CPU it shows nothing, and in the end our own time has to do. */
        bool has_run = work > work_before;
        lost[count] =
            has_run ? now - began - DC_MIN(work - work_before, now - began) : spent[count];
        count += (multiplexer->going_off.len && has_run) || now >= give_up;
    }
    /* The lower quartile, since the timer tick and other programs interrupt the probe too. */
    cost->lost_ns = DC_MAX(gsl_stats_ulong_select(lost, 1, count, count / 4), 1);
    cost->spent_ns = (uint64_t)gsl_stats_ulong_median(spent, 1, count);
    return 0;
}

static int time_both_ways(struct dc_multiplexer *multiplexer, _Atomic uint64_t *worked,
                          struct dc_switch_costs *costs, struct dc_error *error)
{
    cpu_set_t allowed, here, others;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    bool pins = !sched_getaffinity(0, sizeof(allowed), &allowed) &&
                !sched_setaffinity(multiplexer->job->process.pid, sizeof(here), &here) &&
                !sched_setaffinity(0, sizeof(here), &here);
    costs->cpus = pins ? (unsigned)CPU_COUNT(&allowed) : 1;
    int status = time_switches(multiplexer, worked, &costs->local, error);
    costs->remote = costs->local;
    if (costs->cpus == 1)
        return status;
    CPU_XOR(&others, &allowed, &here);
    if (!status && !sched_setaffinity(0, sizeof(others), &others))
        status = time_switches(multiplexer, worked, &costs->remote, error);
    sched_setaffinity(0, sizeof(allowed), &allowed);
    return status;
}

static int probe_with(struct dc_job *job, _Atomic uint64_t *worked, struct dc_switch_costs *costs,
                      struct dc_error *error)
{
    struct dc_process *probe = &job->process;
    pid_t self = getpid();
    *probe = (struct dc_process){.launch = job->launch, .pid = fork()};
    if (probe->pid < 0) {
        dc_fail(error, DC_CANNOT, "can't measure what a switch of the counters costs: %s",
                strerror(errno));
        return dc_remedy(error, "Try again, or fix the length of a turn with --slice.");
    }
    if (!probe->pid)
        add_up_own_time(worked, self);

    dc_interrupting_signals(&probe->watched);
    job->state = dc_alloc(job->pool, 1, job->backend->state_size);
    /* The probe never execs, so only the switches enable its counters. */
    job->is_paused = true;
    struct dc_multiplexer multiplexer = dc_multiplexer_new(job, NULL);
    multiplexer.has_begun = true;
    int status = job->backend->attach(job, error);
    /* As in a run, where something is always polled. */
    job->polled.len = 0;
    dc_append(job->pool, &job->polled, {.fd = -1});
    dc_process_raise_priority(probe);
    status = status ? status : time_both_ways(&multiplexer, worked, costs, error);

    kill(probe->pid, SIGKILL);
    waitpid(probe->pid, NULL, 0);
    probe->pid = 0;
    dc_process_end(probe);
    job->backend->close(job);
    return status;
}

static int measure(struct dc_job job, struct dc_switch_costs *costs, struct dc_error *error)
{
    _Atomic uint64_t *worked =
        mmap(NULL, sizeof(*worked), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (worked == MAP_FAILED)
        dc_out_of_memory();
    job.pool = dc_pool_new();
    job.launch = &(struct dc_launch){.pool = job.pool};
    int status = probe_with(&job, worked, costs, error);
    dc_pool_free(job.pool);
    munmap((void *)worked, sizeof(*worked));
    return status;
}

/* All that decides which descriptors are switched. */
static char *name_of(struct dc_pool *pool, const struct dc_pass *pass)
{
    const struct dc_plan_cell *cell = pass->cell;
    dc_strings words = {0};
    dc_each (planned, &pass->events)
        dc_append(pool, &words,
                  dc_format(pool, "%s %d %d %u %zu", (*planned)->event->name, (*planned)->privilege,
                            (*planned)->event->group, (*planned)->pack, (*planned)->targets.len));
    return dc_format(pool, "%u/%u %d %s", cell->counters, cell->slots,
                     cell->config->scope.system_wide, dc_join(pool, &words, ","));
}

const struct dc_switch_costs *dc_switch_costs_of(struct dc_pool *pool, struct dc_map *known,
                                                 const struct dc_job *job, struct dc_error *error)
{
    struct dc_pool *scratch = dc_pool_new();
    const char *name = name_of(scratch, job->pass);
    struct dc_switch_costs *costs = dc_map_get(known, name);
    if (!costs) {
        costs = dc_new(pool, struct dc_switch_costs, 1);
        if (measure(*job, costs, error))
            costs = NULL;
        else
            dc_map_add(pool, known, dc_strdup(pool, name))->value = costs;
    }
    dc_pool_free(scratch);
    return costs;
}

bool dc_switch_was_local(const struct dc_switch_costs *costs, uint64_t spent_ns)
{
    /* A workload that is running elsewhere has to be interrupted and waited for. */
    return costs->cpus == 1 || 2 * spent_ns < costs->local.spent_ns + costs->remote.spent_ns;
}

double dc_remote_loss(const struct dc_switch_costs *costs, uint64_t spent_ns, double busy_cpus)
{
    /* Interrupts get slower and faster with the load on a hypervisor, at both of their ends. */
    double interrupted = fmax(1, fmin(busy_cpus, costs->cpus - 1));
    double drift =
        fmin((double)spent_ns / interrupted / (double)DC_MAX(costs->remote.spent_ns, 1), MAX_DRIFT);
    double local = (double)costs->local.lost_ns, remote = (double)costs->remote.lost_ns;
    /* With no CPU to spare, one thread also gives way while the others are interrupted. */
    double crowding = fmax(0, fmin(busy_cpus - (costs->cpus - 1), 1));
    double displaced = local + (double)costs->remote.spent_ns - (double)costs->local.spent_ns;
    return fmax(drift, 1 / MAX_DRIFT) *
           (remote + crowding * fmax(displaced - remote, 0) / costs->cpus);
}
