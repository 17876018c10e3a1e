/* Registers a model's PMUs and their sysfs files. It can't be unloaded, so nothing is freed. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/version.h>

#include "model.h"

enum { MAX_PMUS = 4, MAX_CPUS = 8, MAX_FILES = 32, FOLDERS = 4 };

static struct model_pmu pmus[MAX_PMUS];
static int pmu_count;
int ibs_type;

static char *model_name = "";
module_param_named(model, model_name, charp, 0444);

/* A mask of the general counters that run and stay at 0, as when a hypervisor doesn't back them. */
unsigned dead_counters;
module_param(dead_counters, uint, 0644);

/* Of perf_event_overflow, which is not exported to modules. */
unsigned long overflow_address;
module_param(overflow_address, ulong, 0);

static int watchdog;

/* Like Linux's own, the watchdog is a pinned cycles event on each CPU. */
static int set_watchdog(const char *text, const struct kernel_param *parameter)
{
    static struct perf_event *held[MAX_CPUS];
    int failure = param_set_int(text, parameter), cpu;
    for (struct model_pmu *model = pmus; !failure && model < pmus + pmu_count; model++) {
        if (model->design->kind != CORE)
            continue;
        struct perf_event_attr cycles = {
            .size = sizeof(cycles), .config = (u64)model->pmu.type << 32, .pinned = 1};
        for_each_cpu (cpu, &model->cpus) {
            if (!IS_ERR_OR_NULL(held[cpu]))
                perf_event_release_kernel(held[cpu]);
            held[cpu] =
                watchdog ? perf_event_create_kernel_counter(&cycles, cpu, NULL, NULL, NULL) : NULL;
            failure = failure ?: PTR_ERR_OR_ZERO(held[cpu]);
        }
    }
    return failure;
}
static const struct kernel_param_ops watchdog_ops = {.set = set_watchdog, .get = param_get_int};
module_param_cb(watchdog, &watchdog_ops, &watchdog, 0644);

struct folder {
    struct attribute_group group;
    struct attribute *list[MAX_FILES + 1];
    struct dev_ext_attribute files[MAX_FILES];
};

struct sysfs_tree {
    const struct attribute_group *list[FOLDERS + 1];
    struct folder folders[FOLDERS];
    int len;
    char cpus[4 * MAX_CPUS];
};

static ssize_t show(struct device *device, struct device_attribute *file, char *page)
{
    return sysfs_emit(page, "%s\n",
                      (char *)container_of(file, struct dev_ext_attribute, attr)->var);
}

static void add_folder(struct sysfs_tree *tree, const char *name, const struct sysfs_file *files)
{
    if (!files || !files->name)
        return;
    struct folder *folder = &tree->folders[tree->len];
    folder->group = (struct attribute_group){.name = name, .attrs = folder->list};
    for (int i = 0; files[i].name; i++) {
        folder->files[i] = (struct dev_ext_attribute){
            {.attr = {.name = files[i].name, .mode = 0444}, .show = show}, (void *)files[i].text};
        folder->list[i] = &folder->files[i].attr.attr;
    }
    tree->list[tree->len++] = &folder->group;
}

static int make_sysfs(struct model_pmu *model)
{
    const struct design *design = model->design;
    struct sysfs_tree *tree = kzalloc(sizeof(*tree), GFP_KERNEL);
    if (!tree)
        return -ENOMEM;
    scnprintf(tree->cpus, sizeof(tree->cpus), "%*pbl", cpumask_pr_args(&model->cpus));
    const struct sysfs_file cpus[] = {{design->kind == CORE ? "cpus" : "cpumask", tree->cpus}, {}};
    add_folder(tree, NULL, design->placement == EVERY_CPU ? NULL : cpus);
    add_folder(tree, "format", design->format);
    add_folder(tree, "events", design->events);
    add_folder(tree, "caps", design->caps);
    model->pmu.attr_groups = tree->list;
    return 0;
}

static bool is_placed_on(enum placement placement, int cpu)
{
    if (placement == EACH_SOCKET)
        return cpu == cpumask_first(topology_core_cpumask(cpu));
    return placement == EVERY_CPU || (placement == FIRST_HALF) == (2 * cpu < num_online_cpus());
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
static int runs_here(struct perf_event *event)
{
    return cpumask_test_cpu(smp_processor_id(), &model_of(event->pmu)->cpus);
}

static void keep_to_own_cpus(struct pmu *pmu)
{
    pmu->capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS;
    pmu->filter_match = runs_here;
}
#else
static bool is_foreign(struct pmu *pmu, int cpu)
{
    return !cpumask_test_cpu(cpu, &model_of(pmu)->cpus);
}

static void keep_to_own_cpus(struct pmu *pmu)
{
    pmu->filter = is_foreign;
}
#endif

static int add_pmu(const struct design *design)
{
    struct model_pmu *model = &pmus[pmu_count++];
    int cpu;
    model->design = design;
    for_each_online_cpu (cpu)
        if (is_placed_on(design->placement, cpu))
            cpumask_set_cpu(cpu, &model->cpus);
    model->pmu = (struct pmu){
        .event_init = model_event_init,
        .task_ctx_nr = design->kind == UNCORE ? perf_invalid_context : perf_hw_context,
        .capabilities =
            design->kind == CORE ? PERF_PMU_CAP_EXTENDED_HW_TYPE : PERF_PMU_CAP_NO_EXCLUDE,
    };
    if (design->kind != UNCORE)
        keep_to_own_cpus(&model->pmu);
    int failure = model_counters_init(model) ?: make_sysfs(model);
    if (!failure)
        failure = perf_pmu_register(&model->pmu, design->name, model == pmus ? PERF_TYPE_RAW : -1);
    if (design->kind == IBS)
        ibs_type = model->pmu.type;
    return failure;
}

static int __init load(void)
{
    int failure = 0;
    for (const struct design *design = designs; !failure && design->model; design++)
        if (strcmp(design->model, model_name) == 0)
            failure = add_pmu(design);
    return pmu_count ? failure : -EINVAL;
}
module_init(load);

MODULE_DESCRIPTION("Model PMUs for detcount's tests");
/* The perf core exports its functions to no other modules. */
MODULE_LICENSE("GPL");
