#include "options/habits.h"

#include <inttypes.h>

#include "base/number.h"
#include "plan/experiment.h"

const struct option_group export_options = {
    NULL,
    (const struct option_spec[]){
        {"export-csv", 0, OPTION_OUTPUT, "FILE", NULL},
        {"export-json", 0, OPTION_OUTPUT, "FILE", NULL},
        {"export-markdown", 0, OPTION_OUTPUT, "FILE", NULL},
        {0},
    },
};

static const char *listed_parameter(struct dc_pool *pool, const char *const *words)
{
    return dc_format(pool, "%s=%s", words[0], words[1]);
}

static const char *scanned_parameter(struct dc_pool *pool, const char *const *words)
{
    uint64_t least, most;
    if (!dc_parse_count(words[1], &least) || !dc_parse_count(words[2], &most) || most < least ||
        most - least >= DC_MAX_CONFIGURATIONS)
        return NULL;
    dc_strings values = {0};
    for (uint64_t i = 0; i <= most - least; i++)
        dc_append(pool, &values, dc_format(pool, "%" PRIu64, least + i));
    return dc_format(pool, "%s=%s", words[0], dc_join(pool, &values, ","));
}

#define SAME_AS(ours) .option = (ours), .words = 1
#define SETS(ours, to) .option = (ours), .value = (to)
#define ALREADY_SO .option = ""
#define INSTEAD(text) .advice = (text)

#define ATTACH "only 'detcount run' can count what is already running; give a command after --."
#define DELAY "only 'detcount run' can count a part of a run."
#define PLACES "Counts can be split by --per-socket, --per-core or -A, with -a."
#define RUNS "The number of runs is fixed: give it with -r N."
#define STEPS "list the values instead, as in -L n=10,20,30."
#define SHELL "no shell is involved; for one, measure sh -c '...'."
#define SYNC "use --prepare sync."
#define NO_COUNTERS "for a time alone, use -e task-clock --mux off."
#define INTERVALS "-I TIME keeps every interval, and --show-intervals prints them after the totals."
#define EACH_RUN "Add --save FILE; 'detcount report FILE --readings' then gives every run's counts."
#define FORMATS "The formats are text, json, csv, markdown and latex: use --format and -o FILE."
#define TOPDOWN "Use -M TopdownL1,TopdownL2 and so on; on AMD, -M PipelineL1,PipelineL2."
#define GROUPING "--mux packed keeps each metric's events in one group, and --mux on groups none."
#define MERGING "Each name in -e has a row of its own; write PMU/EVENT/ to count on one PMU."

// clang-format off
static const struct habit habits[] = {
    /* Letters that mean one thing to perf stat and another to hyperfine */
    {NULL, 'D', INSTEAD("For perf's delay, " DELAY " For hyperfine's step, " STEPS)},
    {NULL, 'n', INSTEAD("To name a command, use --name. As for perf's null run: " NO_COUNTERS)},
    {NULL, 'p', INSTEAD("For hyperfine's, write --prepare. As for perf's process id, " ATTACH)},
    {NULL, 'S', INSTEAD("For perf's sync, " SYNC " As for hyperfine's, " SHELL)},

    /* perf stat */
    {"all-kernel", 0, SETS("privilege", "kernel")},
    {"all-user", 0, SETS("privilege", "user")},
    {"append", 0, INSTEAD("Give each experiment a --save FILE of its own; 'detcount report FILE...' pools them.")},
    {"big-num", 'B', ALREADY_SO},
    {"bpf-counters", 0, INSTEAD("detcount uses no BPF; leave it out.")},
    {"bpf-prog", 'b', INSTEAD("detcount uses no BPF; count all CPUs with -a.")},
    {"cgroup", 'G', INSTEAD("Here detcount starts the program: " ATTACH)},
    {"control", 0, INSTEAD("Here a run is counted whole: " DELAY)},
    {"cputype", 0, INSTEAD("Name the core type's PMU in the event, as in -e cpu_core/cycles/.")},
    {"delay", 0, INSTEAD("Here a run is counted whole: " DELAY)},
    {"event", 0, SAME_AS("events")},
    {"field-separator", 'x', SETS("format", "csv"), .words = 1, .only = ",",
     INSTEAD("The only separator is a comma: use -x, or --format csv.")},
    {"filter", 0, INSTEAD("Tracepoints can't be filtered; choose a narrower one, as in -e syscalls:sys_enter_read.")},
    {"for-each-cgroup", 0, INSTEAD("Sweep them: -L group=A,B -G '{group}'.")},
    {"group", 'g', INSTEAD("Put a group in braces, as in -e '{cycles,instructions}'.")},
    {"hybrid-merge", 0, INSTEAD(MERGING)},
    {"interval-clear", 0, INSTEAD(INTERVALS)},
    {"interval-count", 0, INSTEAD(INTERVALS)},
    {"interval-print", 0, SAME_AS("interval")},
    {"iostat", 0, INSTEAD("Name the uncore events with -a -e; 'detcount list sysfs' shows them.")},
    {"json-output", 'j', SETS("format", "json")},
    {"log-fd", 0, INSTEAD("The report goes to standard output; use -o /dev/fd/N for another descriptor.")},
    {"metric-no-group", 0, INSTEAD(GROUPING)},
    {"metric-no-merge", 0, INSTEAD(GROUPING)},
    {"metric-only", 0, INSTEAD("Add --save FILE; 'detcount report FILE -e NAME' then shows only those metrics.")},
    {"no-big-num", 0, INSTEAD("--format csv and json give numbers without commas.")},
    {"no-csv-summary", 0, INSTEAD(INTERVALS)},
    {"no-inherit", 0, INSTEAD("Children are always counted with their parent. Here -i means --ignore-failure.")},
    {"no-merge", 0, INSTEAD(MERGING)},
    {"no-scale", 0, INSTEAD("--mux off needs no scaling, and --columns event,raw_mean shows unscaled counts.")},
    {"null", 0, INSTEAD("Something is always counted; " NO_COUNTERS)},
    {"per-cache", 0, INSTEAD(PLACES)},
    {"per-cluster", 0, INSTEAD(PLACES)},
    {"per-die", 0, INSTEAD(PLACES)},
    {"per-node", 0, INSTEAD(PLACES)},
    {"per-thread", 0, INSTEAD("Here threads are added up; 'detcount run' can split them.")},
    {"percore-show-thread", 0, INSTEAD(PLACES)},
    {"pfm-events", 0, SAME_AS("events")},
    {"pid", 0, INSTEAD("Here detcount starts the program: " ATTACH)},
    {"post", 0, INSTEAD("Nothing runs after each run; --prepare CMD runs before each, and can tidy up the last.")},
    {"pre", 0, SAME_AS("prepare")},
    {"quiet", 0, INSTEAD("Use -o /dev/null. Warnings that can't wait still go to standard error.")},
    {"repeat", 0, SAME_AS("runs")},
    {"scale", 0, ALREADY_SO},
    {"smi-cost", 0, INSTEAD("It would change a machine-wide setting. Count the interrupts with -a -e msr/smi/.")},
    {"summary", 0, ALREADY_SO},
    {"sync", 0, INSTEAD("To sync before each run, " SYNC)},
    {"table", 0, INSTEAD(EACH_RUN)},
    {"td-level", 0, INSTEAD(TOPDOWN)},
    {"tid", 't', INSTEAD("Here detcount starts the program: " ATTACH)},
    {"topdown", 0, SETS("metrics", "TopdownL1")},
    {"transaction", 'T', INSTEAD("Name the transaction events with -e; 'detcount list tx' shows them.")},

    /* hyperfine */
    {NULL, 'm', INSTEAD(RUNS)},
    {NULL, 'N', ALREADY_SO},
    {"cleanup", 'c', SAME_AS("cleanup")},
    {"command-name", 0, SAME_AS("name")},
    {"conclude", 0, INSTEAD("Nothing runs after each run; --prepare CMD runs before each, and can tidy up the last.")},
    {"export-asciidoc", 0, INSTEAD(FORMATS)},
    {"export-csv", 0, SAME_AS("export-csv")},
    {"export-json", 0, SAME_AS("export-json")},
    {"export-markdown", 0, SAME_AS("export-markdown")},
    {"export-orgmode", 0, INSTEAD(FORMATS)},
    {"max-runs", 0, INSTEAD(RUNS)},
    {"parameter-list", 0, .option = "parameter", .words = 2, .convert = listed_parameter},
    {"parameter-scan", 'P', .option = "parameter", .words = 3, .convert = scanned_parameter,
     INSTEAD("Give NAME and two whole numbers, the lower first, or " STEPS)},
    {"parameter-step-size", 0, INSTEAD("A scan goes in steps of 1: " STEPS)},
    {"reference", 0, INSTEAD("The first --command is the reference for the others.")},
    {"setup", 's', SAME_AS("setup")},
    {"shell", 0, ALREADY_SO, .words = 1, .only = "none", INSTEAD("As with hyperfine's -N, " SHELL)},
    {"style", 0, INSTEAD("Colour and the progress bar appear only on a terminal; NO_COLOR=1 turns colour off.")},
    {"time-unit", 'u', INSTEAD("Each time is printed in a unit that suits it; --format csv keeps the event's own.")},
    {"version", 'V', INSTEAD("Give it alone: detcount --version.")},
};
// clang-format on

const struct habit *habit_find(const char *name, char letter)
{
    for (size_t i = 0; i < DC_LENGTH(habits); i++)
        if (name ? dc_same(habits[i].name, name) : letter && habits[i].letter == letter)
            return &habits[i];
    return NULL;
}

void habits_offer(struct dc_nearest *nearest)
{
    for (size_t i = 0; i < DC_LENGTH(habits); i++)
        if (habits[i].name)
            dc_nearest_offer(nearest, habits[i].name);
}
