#include "experiment/attach.h"

#include <inttypes.h>

#include "base/number.h"
#include "experiment/configuration.h"

#define MIN_DURATION DC_MS

const struct option_group attach_options = {
    "What is already running",
    (const struct option_spec[]){
        {"pid", 'p', OPTION_LIST, "PID,...",
         "Count these processes and their children. COMMAND is then an uncounted load generator, "
         "and a run lasts as long as it does"},
        {"tid", 't', OPTION_LIST, "TID,...", "The same for these threads"},
        {"cgroup", 'G', OPTION_VALUE, "CGROUP", "The same for a cgroup and those below it"},
        {"duration", 0, OPTION_VALUE, "TIME", "The length of a run, where there is no COMMAND"},
        {"per-thread", 0, OPTION_FLAG, NULL,
         "Also give rows for each thread name, of these or of a COMMAND that is counted"},
        {0},
    },
};

static enum dc_attach first_kind(const setting_list *settings)
{
    for (enum dc_attach kind = DC_ATTACH_PROCESSES; kind <= DC_ATTACH_CGROUP; kind++)
        if (option_find(settings, dc_attach_names[kind]))
            return kind;
    return DC_ATTACH_NONE;
}

bool settings_attach(const setting_list *settings)
{
    return first_kind(settings) || option_find(settings, "duration");
}

static dc_strings names_of(struct dc_pool *pool, const setting_list *settings)
{
    dc_strings given = option_values(pool, settings, dc_attach_names[first_kind(settings)]);
    dc_strings names = {0};
    dc_each (name, &given)
        dc_add_once(pool, &names, "%s", *name);
    return names;
}

const char *attach_name(struct dc_pool *pool, const setting_list *settings, const char *command)
{
    if (!first_kind(settings))
        return command;
    dc_strings names = names_of(pool, settings);
    return dc_format(pool, "%s %s%s%s", dc_attach_names[first_kind(settings)],
                     dc_join(pool, &names, ","), *command ? " under " : "", command);
}

static int read_names(struct dc_pool *pool, const setting_list *settings,
                      struct dc_attach_to *attach, struct dc_error *error)
{
    const struct setting *setting = option_find(settings, dc_attach_names[attach->kind]);
    attach->names = names_of(pool, settings);
    if (attach->kind == DC_ATTACH_CGROUP) {
        if (attach->names.len == 1 && **attach->names.at)
            return 0;
        dc_fail(error, DC_USAGE, "it takes one cgroup");
        dc_remedy(error, "For several, write -L group=A,B -G '{group}'.");
        return option_blame(setting, error);
    }
    dc_each (name, &attach->names) {
        uint64_t number;
        if (dc_parse_count(*name, &number) && number >= 1 && number <= INT32_MAX)
            continue;
        dc_fail(error, DC_USAGE, "'%s' is not the number of a process or thread", *name);
        dc_remedy(error, "Give numbers with commas between, as 'pgrep -d, NAME' prints them. For "
                         "hyperfine's -p, write --prepare.");
        return option_blame(setting, error);
    }
    return 0;
}

enum { PID = 1 << 0, TID = 1 << 1, CGROUP = 1 << 2, NO_COMMAND = 1 << 3, PER_THREAD = 1 << 4 };
#define ATTACHED (PID | TID | CGROUP)
#define ONE_KIND "only one of -p, -t and -G can be given", "Give each a workload of its own."
#define NOT_STARTED                                                                                \
    "it works only on a program that detcount starts", "Leave it out, or -p, -t and -G."
#define ONE_SPLIT "it does not go with --per-thread", "Measure each by itself."
#define WHOLE_CPUS                                                                                 \
    "it counts whole CPUs, not tasks", "Leave it out, or -p, -t, -G and --per-thread."
#define FOR_COMMAND "it is for a command, and there is none", "Leave it out."

/* Options that can't be made right in some of these cases. */
static const struct conflict {
    const char *option;
    unsigned cases;
    const char *cause, *remedy;
} conflicts[] = {
    {"tid", PID, ONE_KIND},
    {"cgroup", PID | TID, ONE_KIND},
    {"per-thread", CGROUP, "the kernel counts a cgroup as a whole", "Give its processes to -p."},
    {"all-cpus", PID | TID | PER_THREAD, WHOLE_CPUS},
    {"cpu", ATTACHED | PER_THREAD, WHOLE_CPUS},
    {"per-socket", CGROUP, WHOLE_CPUS},
    {"per-core", CGROUP, WHOLE_CPUS},
    {"no-aggr", CGROUP, WHOLE_CPUS},
    {"stabilize", ATTACHED, "detcount changes nothing about a program that it did not start",
     "Start that program under setarch -R, taskset or the like."},
    {"by-function", ATTACHED, NOT_STARTED},
    {"function", ATTACHED, NOT_STARTED},
    {"regions", ATTACHED, NOT_STARTED},
    {"by-function", PER_THREAD, ONE_SPLIT},
    {"function", PER_THREAD, ONE_SPLIT},
    {"regions", PER_THREAD, ONE_SPLIT},
    {"input", NO_COMMAND, FOR_COMMAND},
    {"env", NO_COMMAND, FOR_COMMAND},
    {"control", NO_COMMAND, FOR_COMMAND},
};

static int refuse_conflicts(const setting_list *settings, const struct dc_configuration *config,
                            struct dc_error *error)
{
    const struct dc_workload *workload = &config->workload;
    unsigned cases = 1U << workload->attach.kind >> 1 | (*workload->argv ? 0 : NO_COMMAND) |
                     (config->per_thread ? PER_THREAD : 0);
    for (const struct conflict *it = conflicts; it < conflicts + DC_LENGTH(conflicts); it++) {
        const struct setting *setting = option_find(settings, it->option);
        if (!setting || !(it->cases & cases) ||
            (dc_same(it->option, "stabilize") && dc_same(setting->value, "none")))
            continue;
        dc_fail(error, DC_USAGE, "%s", it->cause);
        dc_remedy(error, "%s", it->remedy);
        return option_blame(setting, error);
    }
    return 0;
}

static int read_duration(const setting_list *settings, struct dc_workload *workload,
                         struct dc_error *error)
{
    uint64_t *duration = &workload->attach.duration_ns;
    if (option_time(settings, "duration", 0, duration, error))
        return -1;
    if (!*duration && !*workload->argv) {
        dc_fail(error, DC_USAGE, "nothing says how long a run is");
        return dc_remedy(error, "Add --duration 1s, or give a load generator after --.");
    }
    if (!*duration)
        return 0;
    if (!workload->attach.kind) {
        dc_fail(error, DC_USAGE, "there is nothing to attach to");
        dc_remedy(error, "Add -p, -t or -G. A command is counted to its end, and for whole CPUs "
                         "it may be: -a -- sleep 1.");
    } else if (*workload->argv) {
        dc_fail(error, DC_USAGE, "a run already lasts as long as the load generator");
        dc_remedy(error, "Give either --duration or a command.");
    } else if (*duration < MIN_DURATION) {
        dc_fail(error, DC_USAGE, "it is too short to keep");
        dc_remedy(error, "Give 1ms or more.");
    } else {
        return 0;
    }
    return option_blame(option_find(settings, "duration"), error);
}

int attach_from_settings(struct dc_pool *pool, const setting_list *settings,
                         struct dc_configuration *config, struct dc_error *error)
{
    struct dc_attach_to *attach = &config->workload.attach;
    attach->kind = first_kind(settings);
    config->per_thread = option_find(settings, "per-thread");
    if ((attach->kind && read_names(pool, settings, attach, error)) ||
        read_duration(settings, &config->workload, error) ||
        refuse_conflicts(settings, config, error))
        return -1;
    if (!attach->kind)
        return 0;
    /* perf wants -a with -G. */
    config->scope.system_wide = false;
    if (attach->duration_ns && !option_find(settings, "warmup"))
        config->warmup = 0;
    /* Another window is other work. */
    if (config->truth == DC_TRUTH_AUTO)
        config->truth = DC_TRUTH_TWIN;
    return 0;
}
