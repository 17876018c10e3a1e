/* The options that describe one configuration. */
#include "experiment/configuration.h"

#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "experiment/attach.h"
#include "io/assets.h"
#include "plan/rotation.h"
#include "record/header.h"

#define MIN_OVERHEAD 0.1
#define MAX_OVERHEAD 50
#define MIN_INTERVAL (100 * DC_US)

const struct option_group event_options = {
    "What to measure",
    (const struct option_spec[]){
        {"events", 'e', OPTION_REPEATED, "LIST",
         "Events in perf's or libpfm4's syntax, with {groups} and globs"},
        EVENT_TABLES_OPTION,
        {"runs", 'r', OPTION_VALUE, "N", "How often to run each combination"},
        {"warmup", 'w', OPTION_VALUE, "N", "Uncounted runs before those (1)"},
        {"privilege", 0, OPTION_LIST, "LIST", "Any of user, kernel and all"},
        {"seed", 0, OPTION_VALUE, "N", "Seeds the order of runs and of shuffled turns"},
        {0},
    },
};

const struct option_group mux_options = {
    "Multiplexing",
    (const struct option_spec[]){
        {"mux", 0, OPTION_LIST, "LIST",
         "Any of off, kernel, emulated (Linux's rule, on any event), shuffled, on (kernel where "
         "a PMU is overfilled, else emulated) and packed (on, with the events in full groups)"},
        {"counters", 0, OPTION_VALUE, "K[/N]",
         "Where detcount rotates: K counters shared by N slots (half of the set)"},
        {"slice", 0, OPTION_VALUE, "TIME",
         "The length of one of their turns (emulated: the kernel's, often 4ms; shuffled: as "
         "--overhead allows)"},
        {"overhead", 0, OPTION_VALUE, "P%",
         "How much shuffled may slow the workload down; more gives a smaller error (3%)"},
        {0},
    },
};

const struct option_group workload_options = {
    "The workload",
    (const struct option_spec[]){
        {"name", 0, OPTION_VALUE, "NAME", "What to call it, or the next --command (its command)"},
        {"setup", 0, OPTION_VALUE, "CMD",
         "A shell command to run once before the runs. A server that it starts lives through them"},
        {"cleanup", 0, OPTION_VALUE, "CMD", "One to run after them, even if they failed"},
        {"prepare", 0, OPTION_VALUE, "CMD", "A shell command to run, uncounted, before each run"},
        {"input", 0, OPTION_PATH, "FILE", "Its standard input (none)"},
        {"show-output", 0, OPTION_FLAG, NULL, "Pass its output on, to stderr"},
        {"timeout", 0, OPTION_VALUE, "TIME",
         "Kill a run that takes longer, with all its processes"},
        {"ignore-failure", 'i', OPTION_FLAG, NULL,
         "Count a run that exits non-zero, and go on past one that is killed"},
        {"stabilize", 0, OPTION_LIST, "LIST",
         "Any of no-aslr, fixed-env, pin, pin=CPU, no-thp, hash-seeds, fifo, portable-libc and "
         "all (all but those two)"},
        {"env", 0, OPTION_REPEATED, "NAME[=VALUE]", "Set a variable, or keep it under fixed-env"},
        {0},
    },
};

const struct option_group reference_options = {
    "Reference counters",
    (const struct option_spec[]){
        {"step-limit", 0, OPTION_VALUE, "N", "Give up on a step:: run after N instructions"},
        {0},
    },
};

const struct option_group matrix_options = {
    "The experiment",
    (const struct option_spec[]){
        {"set", 0, OPTION_REPEATED, "NAME=LIST", "A further set of events, measured on its own"},
        {"parameter", 'L', OPTION_REPEATED, "NAME=A,B",
         "Sweep {NAME} in the command and options through these values"},
        {"truth", 0, OPTION_VALUE, "KIND",
         "What multiplexed counts are judged against: twin (an always-on copy), separate (the off "
         "runs), step, or auto (a twin where it takes no counter, or with -p, -t or -G)"},
        {"interval", 'I', OPTION_VALUE, "TIME",
         "Also keep readings over time; a bare number is ms"},
        {"function", 0, OPTION_REPEATED, "NAME",
         "Also count this function of the program or a library, from entry to return, with its "
         "callees"},
        {"delay", 'D', OPTION_VALUE, "TIME",
         "Start counting this long after the exec; a bare number is ms, and -1 waits for "
         "--control"},
        {"control", 0, OPTION_FLAG, NULL,
         "Let the workload send perf's 'enable' and 'disable' to $PERF_CTL_FD. Counting starts "
         "off, unless -D says otherwise"},
        {"by-function", 0, OPTION_FLAG, NULL,
         "Also keep each function's count, for dbi:: events, software events and tracepoints"},
        {"regions", 0, OPTION_FLAG, NULL,
         "Also count each region between detcount_begin and detcount_end, from <detcount.h>"},
        {"all-cpus", 'a', OPTION_FLAG, NULL, "Count everything on all CPUs"},
        {"cpu", 'C', OPTION_LIST, "CPUS", "Count everything on these CPUs"},
        {"per-socket", 0, OPTION_FLAG, NULL, "With -a or -C: a row for each socket"},
        {"per-core", 0, OPTION_FLAG, NULL, "With -a or -C: a row for each core"},
        {"no-aggr", 'A', OPTION_FLAG, NULL, "With -a or -C: a row for each CPU"},
        {0},
    },
};

struct config_reader {
    struct dc_pool *pool;
    const setting_list *settings;
    struct dc_configuration *config;
    struct dc_error *error;
};

static int blame(const struct config_reader *reader, const char *option)
{
    return option_blame(option_find(reader->settings, option), reader->error);
}

static int read_sets(const struct config_reader *reader)
{
    struct dc_pool *pool = reader->pool;
    dc_pairs *sets = &reader->config->sets;
    dc_strings events = option_values(pool, reader->settings, "events");
    dc_strings named = option_values(pool, reader->settings, "set");
    reader->config->event_tables = option_text(reader->settings, "event-tables");
    if (events.len)
        dc_append(pool, sets, {"default", dc_join(pool, &events, ",")});
    dc_each (text, &named) {
        size_t length = strcspn(*text, "=/,{");
        const char *name = dc_trim(dc_strndup(pool, *text, length));
        if (!*name || (*text)[length] != '=' || dc_pairs_find(sets, name)) {
            dc_fail(reader->error, DC_USAGE, "'%s' has no name of its own", *text);
            dc_remedy(reader->error, "Give each set one: --set faults=minor-faults,major-faults.");
            return blame(reader, "set");
        }
        dc_append(pool, sets, {name, *text + length + 1});
    }
    return 0;
}

static int read_modes(const struct config_reader *reader)
{
    static const char *const truths[] = {"auto", "twin", "separate", "step", NULL};
    struct dc_pool *pool = reader->pool;
    struct dc_configuration *config = reader->config;
    dc_strings privileges = option_values(pool, reader->settings, "privilege");
    dc_strings muxes = option_values(pool, reader->settings, "mux");
    dc_each (word, &privileges) {
        int found = dc_term_parse(dc_privilege_names, "privilege", *word, reader->error);
        if (found < 0)
            return blame(reader, "privilege");
        dc_append(pool, &config->privileges, (enum dc_privilege)found);
    }
    dc_each (word, &muxes) {
        int found = dc_term_parse(dc_mux_names, "mode", *word, reader->error);
        if (found < 0)
            return blame(reader, "mux");
        dc_append(pool, &config->muxes, (enum dc_mux)found);
    }
    config->by_function = option_find(reader->settings, "by-function");
    config->has_regions = option_find(reader->settings, "regions");
    const char *truth = option_text(reader->settings, "truth");
    int found = truth ? dc_term_parse(truths, "truth", truth, reader->error) : DC_TRUTH_AUTO;
    if (found < 0)
        return blame(reader, "truth");
    config->truth = (enum dc_truth)found;
    const char *counters = option_text(reader->settings, "counters");
    if (counters && dc_counters_parse(counters, &config->counters, &config->slots, reader->error))
        return blame(reader, "counters");
    return 0;
}

static int read_time(const struct config_reader *reader, const char *option, uint64_t bare_unit,
                     uint64_t shortest, uint64_t *ns)
{
    if (option_time(reader->settings, option, bare_unit, ns, reader->error))
        return -1;
    if (!*ns || *ns >= shortest)
        return 0;
    dc_fail(reader->error, DC_USAGE, "%s is too short to keep", dc_time_text(reader->pool, *ns));
    dc_remedy(reader->error, "Give %s or more.", dc_time_text(reader->pool, shortest));
    return blame(reader, option);
}

static int read_numbers(const struct config_reader *reader)
{
    struct dc_configuration *config = reader->config;
    const setting_list *settings = reader->settings;
    uint64_t runs = config->runs, warmup = 1;
    if (option_count(settings, "runs", 1, DC_MAX_RUNS, &runs, reader->error) ||
        option_count(settings, "warmup", 0, DC_MAX_RUNS, &warmup, reader->error) ||
        option_count(settings, "step-limit", 1, INT64_MAX, &config->step_limit, reader->error) ||
        read_time(reader, "slice", 0, DC_MIN_SLICE, &config->slice_ns) ||
        read_time(reader, "interval", DC_MS, MIN_INTERVAL, &config->interval_ns) ||
        read_time(reader, "timeout", 0, 1, &config->workload.timeout_ns))
        return -1;
    config->runs = (unsigned)runs;
    config->warmup = (unsigned)warmup;
    return 0;
}

static int read_overhead(const struct config_reader *reader)
{
    struct dc_configuration *config = reader->config;
    const char *text = option_text(reader->settings, "overhead");
    long double percent;
    if (!text)
        return 0;
    if (!dc_ends_with(text, "%") ||
        !dc_parse_real(dc_strndup(reader->pool, text, strlen(text) - 1), &percent) ||
        !((double)percent >= MIN_OVERHEAD && percent <= MAX_OVERHEAD)) {
        dc_fail(reader->error, DC_USAGE, "can't use '%s'", text);
        dc_remedy(reader->error, "Give a percentage from %g%% to %d%%, with its sign: 2%%.",
                  MIN_OVERHEAD, MAX_OVERHEAD);
        return blame(reader, "overhead");
    }
    config->slowdown = (double)(percent / 100);
    if (!config->slice_ns)
        return 0;
    dc_fail(reader->error, DC_USAGE, "it chooses the length of a turn, which --slice fixes");
    dc_remedy(reader->error, "Give only one of them.");
    return blame(reader, "overhead");
}

static int read_scope(const struct config_reader *reader)
{
    static const char *const splits[] = {
        [DC_SPLIT_SOCKET] = "per-socket", [DC_SPLIT_CORE] = "per-core", [DC_SPLIT_CPU] = "no-aggr"};
    struct dc_scope *scope = &reader->config->scope;
    dc_strings cpus = option_values(reader->pool, reader->settings, "cpu");
    scope->cpus = cpus.len ? dc_join(reader->pool, &cpus, ",") : NULL;
    scope->system_wide = scope->cpus || option_find(reader->settings, "all-cpus");
    for (enum dc_split split = DC_SPLIT_SOCKET; split <= DC_SPLIT_CPU; split++) {
        if (!option_find(reader->settings, splits[split]))
            continue;
        if (scope->split || !scope->system_wide) {
            dc_fail(reader->error, DC_USAGE, "%s",
                    scope->split ? "rows can be split only one way" : "it needs -a or -C");
            dc_remedy(reader->error, "Give -a or -C, and one of --per-socket, --per-core and -A.");
            return blame(reader, splits[split]);
        }
        scope->split = split;
    }
    return 0;
}

static int read_workload(const struct config_reader *reader, const dc_strings *command)
{
    struct dc_pool *pool = reader->pool;
    const setting_list *settings = reader->settings;
    struct dc_workload *workload = &reader->config->workload;
    if (!command->len && !settings_attach(settings)) {
        dc_fail(reader->error, DC_USAGE, "no command to measure");
        return dc_remedy(reader->error, "Put it after --, as in: -e page-faults -- gcc -c some.c");
    }
    const char **argv = dc_new(pool, const char *, command->len + 1);
    workload->argv = command->len ? memcpy(argv, command->at, command->len * sizeof(*argv)) : argv;
    workload->bundled = asset_folder(pool, ASSET_WORKLOADS);
    workload->setup = option_text(settings, "setup");
    workload->cleanup = option_text(settings, "cleanup");
    workload->prepare = option_text(settings, "prepare");
    workload->input = option_text(settings, "input");
    workload->show_output = option_find(settings, "show-output");
    workload->ignore_failure = option_find(settings, "ignore-failure");
    const char *name = option_text(settings, "name");
    reader->config->name = name ? name : attach_name(pool, settings, dc_quote_command(pool, argv));

    dc_strings controls = option_values(pool, settings, "stabilize");
    dc_strings variables = option_values(pool, settings, "env");
    dc_each (word, &controls)
        if (dc_controls_add(&workload->controls, *word, reader->error))
            return blame(reader, "stabilize");
    dc_each (variable, &variables)
        if (dc_controls_add_env(pool, &workload->controls, *variable, reader->error))
            return blame(reader, "env");
    return 0;
}

static int read_functions(const struct config_reader *reader)
{
    dc_strings names = option_values(reader->pool, reader->settings, "function");
    dc_each (name, &names) {
        if (!(*name)[strspn(*name, " ")]) {
            dc_fail(reader->error, DC_USAGE, "the name is empty");
            dc_remedy(reader->error, "Give a function's name, such as main or ns::Class::method.");
            return blame(reader, "function");
        }
        dc_add_once(reader->pool, &reader->config->functions, "%s", *name);
    }
    if (reader->config->functions.len <= DC_MAX_FUNCTIONS)
        return 0;
    dc_fail(reader->error, DC_USAGE, "there are more than %d names", DC_MAX_FUNCTIONS);
    dc_remedy(reader->error, "--by-function gives every function's own count.");
    return blame(reader, "function");
}

static int read_window(const struct config_reader *reader)
{
    struct dc_workload *workload = &reader->config->workload;
    const char *delay = option_text(reader->settings, "delay"), *program = workload->argv[0];
    workload->has_control = option_find(reader->settings, "control");
    if (workload->has_control &&
        (dc_starts_with(program, "fd:") || dc_starts_with(program, "fifo:"))) {
        dc_fail(reader->error, DC_USAGE, "it takes no value, since detcount makes the pipes");
        dc_remedy(reader->error, "The workload finds them in $PERF_CTL_FD and $PERF_ACK_FD.");
        return blame(reader, "control");
    }
    if (delay && !dc_same(delay, "-1"))
        return dc_same(delay, "0") ? 0 : read_time(reader, "delay", DC_MS, 1, &workload->delay_ns);
    workload->delay_ns = workload->has_control ? DC_NEVER : 0;
    if (!delay || workload->has_control)
        return 0;
    dc_fail(reader->error, DC_USAGE, "after -1, nothing would ever enable the counters");
    dc_remedy(reader->error, "Add --control, so that the workload can.");
    return blame(reader, "delay");
}

int config_from_settings(struct dc_pool *pool, const setting_list *settings,
                         const dc_strings *command, struct dc_configuration *config,
                         struct dc_error *error)
{
    const struct config_reader reader = {pool, settings, config, error};
    if (read_sets(&reader) || read_modes(&reader) || read_numbers(&reader) ||
        read_overhead(&reader) || read_scope(&reader) || read_functions(&reader))
        return -1;
    if (read_workload(&reader, command) || attach_from_settings(pool, settings, config, error))
        return -1;
    return read_window(&reader);
}

int seed_from_settings(const setting_list *settings, uint64_t *seed, struct dc_error *error)
{
    uint32_t fresh;
    *seed = getrandom(&fresh, sizeof(fresh), GRND_NONBLOCK) > 0 ? fresh : (uint32_t)dc_now();
    return option_count(settings, "seed", 0, INT64_MAX, seed, error);
}
