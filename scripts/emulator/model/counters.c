/* Counting and sampling. Every counter of a model reads one of the same few sources. */
#include <asm/irq_regs.h>
#include <linux/sched/clock.h>

#include "model.h"

/* The sources have 32 bits and tick at most once a nanosecond. */
enum { MIN_WAIT_NS = 5000, MAX_WAIT_NS = NSEC_PER_SEC };

#ifdef CONFIG_ARM64
/* The guest boots without Arm's driver, so QEMU's counters 0 and 1 are free. */
static void start_sources(void *unused)
{
    enum { INST_RETIRED = 8, NOT_USER = 30, NOT_KERNEL = 31 };
    write_sysreg(INST_RETIRED | BIT(NOT_KERNEL), pmevtyper0_el0);
    write_sysreg(INST_RETIRED | BIT(NOT_USER), pmevtyper1_el0);
    write_sysreg(BIT(0) | BIT(1), pmcntenset_el0);
    write_sysreg(1, pmcr_el0);
}

static u32 instructions(const struct perf_event_attr *attr)
{
    isb();
    u32 user = read_sysreg(pmevcntr0_el0), kernel = read_sysreg(pmevcntr1_el0);
    return user * !attr->exclude_user + kernel * !attr->exclude_kernel;
}
#else
/* QEMU has no x86 counters, so time stands in. */
static void start_sources(void *unused)
{
}

static u32 instructions(const struct perf_event_attr *attr)
{
    return local_clock();
}
#endif

static u32 source(const struct perf_event *event)
{
    return model_of(event->pmu)->design->kind == UNCORE ? local_clock()
                                                        : instructions(&event->attr);
}

static void model_read(struct perf_event *event)
{
    u32 now = source(event), passed = now - local64_xchg(&event->hw.prev_count, now);
    bool is_dead =
        model_of(event->pmu)->design->kind == CORE && dead_counters & BIT_ULL(event->hw.idx);
    if (event->hw.state & PERF_HES_STOPPED || is_dead)
        return;
    local64_add(passed, &event->count);
    local64_sub(passed, &event->hw.period_left);
}

/* A timer stands in for the overflow interrupt: it can't be late, and is set again if early. */
static void set_timer(struct counters *counters)
{
    s64 wait = MAX_WAIT_NS;
    for (int i = 0; i < counters->active.len; i++) {
        struct perf_event *event = counters->active.at[i];
        if (is_sampling_event(event) && !event->hw.state)
            wait = min_t(s64, wait, local64_read(&event->hw.period_left));
    }
    hrtimer_start(&counters->timer, max_t(s64, wait, MIN_WAIT_NS), HRTIMER_MODE_REL_PINNED_HARD);
}

static void model_start(struct perf_event *event, int flags)
{
    struct counters *counters = this_cpu_ptr(model_of(event->pmu)->counters);
    event->hw.state = 0;
    if (is_sampling_event(event) || !hrtimer_is_queued(&counters->timer))
        set_timer(counters);
    local64_set(&event->hw.prev_count, source(event));
}

static void model_stop(struct perf_event *event, int flags)
{
    model_read(event);
    event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static void sample_if_due(struct perf_event *event)
{
    struct hw_perf_event *hw = &event->hw;
    struct perf_sample_data data;
    if (!is_sampling_event(event) || hw->state || local64_read(&hw->period_left) > 0)
        return;
    perf_sample_data_init(&data, 0, hw->last_period);
    hw->last_period = hw->sample_period;
    if (local64_add_return(hw->sample_period, &hw->period_left) <= 0)
        local64_set(&hw->period_left, hw->sample_period);
    if (((typeof(&perf_event_overflow))overflow_address)(event, &data, get_irq_regs()))
        model_stop(event, 0);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
    struct counters *counters = container_of(timer, struct counters, timer);
    for (int i = 0; i < counters->active.len; i++) {
        model_read(counters->active.at[i]);
        sample_if_due(counters->active.at[i]);
    }
    if (counters->active.len)
        set_timer(counters);
    return HRTIMER_NORESTART;
}

static int model_add(struct perf_event *event, int flags)
{
    struct model_pmu *model = model_of(event->pmu);
    struct event_list *active = &this_cpu_ptr(model->counters)->active;
    int indexes[MAX_EVENTS];
    if (model->design->kind == CORE && !cpumask_test_cpu(smp_processor_id(), &model->cpus))
        return -ENOENT;
    active->at[active->len++] = event;
    if (!model_assign(active, indexes)) {
        active->len--;
        return -EAGAIN;
    }
    event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
    for (int i = 0; i < active->len; i++) {
        struct perf_event *moved = active->at[i];
        if (moved != event && moved->hw.idx != indexes[i])
            model_read(moved);
        moved->hw.idx = indexes[i];
    }
    if (flags & PERF_EF_START)
        model_start(event, 0);
    return 0;
}

static void model_del(struct perf_event *event, int flags)
{
    struct event_list *active = &this_cpu_ptr(model_of(event->pmu)->counters)->active;
    int kept = 0;
    model_stop(event, 0);
    for (int i = 0; i < active->len; i++)
        if (active->at[i] != event)
            active->at[kept++] = active->at[i];
    active->len = kept;
}

int model_counters_init(struct model_pmu *model)
{
    int cpu;
    model->counters = alloc_percpu(struct counters);
    if (!model->counters)
        return -ENOMEM;
    for_each_possible_cpu (cpu) {
        struct hrtimer *timer = &per_cpu_ptr(model->counters, cpu)->timer;
        hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
        timer->function = on_timer;
    }
    on_each_cpu(start_sources, NULL, true);
    model->pmu.add = model_add;
    model->pmu.del = model_del;
    model->pmu.start = model_start;
    model->pmu.stop = model_stop;
    model->pmu.read = model_read;
    return 0;
}
