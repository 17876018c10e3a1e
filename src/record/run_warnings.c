#include "record/run_warnings.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"

static const struct {
    enum dc_code code;
    struct dc_reason words;
} warnings[DC_RUN_WARNINGS] = {
    [DC_RUN_FAILED] = {DC_CODE_WORKLOAD_FAILED,
                       {"the workload exited with a status other than 0. They count like any "
                        "other, as --ignore-failure asks.",
                        NULL}},
    [DC_RUN_KILLED] = {DC_CODE_WORKLOAD_FAILED,
                       {"the workload was killed by a signal. They are left out.",
                        "Its output, which --show-output passes on, may say why."}},
    [DC_RUN_TIMED_OUT] = {DC_CODE_WORKLOAD_FAILED,
                          {"the workload timed out. They are left out, so the rest lean to the "
                           "quick side.",
                           "Raise --timeout to keep them."}},
    [DC_RUN_STOPPED] = {DC_CODE_WORKLOAD_FAILED,
                        {"the workload was stopped by a signal and not continued. They are left "
                         "out.",
                         NULL}},
    [DC_RUN_LEFT_CHILDREN] = {DC_CODE_CHILDREN_KILLED,
                              {"the command ended with children still running. What they would "
                               "have done is not counted, and they were killed.",
                               "Make the command wait for them."}},
    [DC_RUN_PREPARE_LEFT_CHILDREN] = {DC_CODE_PREPARE_CHILDREN_KILLED,
                                      {"the --prepare command left processes running, which were "
                                       "killed before the workload started.",
                                       "Start a server with --setup, or make --prepare wait."}},
    [DC_RUN_LOST_COUNTERS] = {DC_CODE_COUNTERS_LOST,
                              {"the counters missed part of the workload, so the counts are too "
                               "low. The kernel drops them at a program that is set-uid, such as "
                               "sudo, or that you may run but not read.",
                               "Run detcount as the program's owner, or use a plain copy of it."}},
    [DC_RUN_UNWATCHED] = {DC_CODE_EXECS_UNWATCHED,
                          {"detcount could not follow every program that the workload started. A "
                           "short one that is set-uid or unreadable would be missing unnoticed.",
                           "Raise 'ulimit -l' and 'ulimit -n', or use an idle machine."}},
    [DC_RUN_NEVER_ENABLED] =
        {DC_CODE_NEVER_ENABLED,
         {"the workload ended before counting was enabled. They have no count.",
          "Shorten --delay. Under --control, write 'enable' to $PERF_CTL_FD and wait for the "
          "answer; -D 0 counts from the start."}},
    [DC_RUN_SKEWED] = {DC_CODE_WINDOW_SKEWED,
                       {"the workload went on while its counters were being switched, so the times "
                        "that they cover differ by over 1%.",
                        "Put the events in a {group}, count for longer, or use an idle machine."}},
    [DC_RUN_IGNORED_COMMANDS] =
        {DC_CODE_CONTROL_IGNORED,
         {"the workload sent a control command that detcount did not carry out, so another part "
          "was counted than it meant.",
          "Send only 'enable', 'disable' and 'ping', with no event's name."}},
    [DC_RUN_UNATTACHED] =
        {DC_CODE_THREADS_MISSED,
         {"the target kept starting threads or processes while detcount "
          "attached, and some may be missing from the counts.",
          "Count its cgroup with -G, which misses none, or raise 'ulimit -Hn' and 'ulimit -l'."}},
};

uint64_t dc_run_counted_time(const struct dc_run *run)
{
    uint64_t counted = run->clock_ns;
    dc_each (entry, &run->entries)
        counted = DC_MAX(counted, entry->counts.len ? entry->counts.at[0].enabled : 0);
    return counted;
}

unsigned dc_run_tally_add(struct dc_run_tally *tally, const struct dc_run *run, uint64_t counted_ns)
{
    const struct dc_run_outcome *outcome = &run->outcome;
    bool exited = outcome->ending == DC_EXITED;
    bool counts_tasks = exited && counted_ns != DC_NEVER;
    /* For runs whose execs were not watched. The kernel charges time by ticks, hence the margin. */
    bool lost_time = counts_tasks && outcome->user_ns > counted_ns + counted_ns / 2 + 20 * DC_MS;
    const bool has[DC_RUN_WARNINGS] = {
        [DC_RUN_FAILED] = exited && outcome->code,
        [DC_RUN_KILLED] = outcome->ending == DC_KILLED,
        [DC_RUN_TIMED_OUT] = outcome->ending == DC_TIMED_OUT,
        [DC_RUN_STOPPED] = outcome->ending == DC_STOPPED,
        [DC_RUN_LEFT_CHILDREN] = exited && outcome->left_running,
        [DC_RUN_PREPARE_LEFT_CHILDREN] = outcome->prepare_left,
        [DC_RUN_LOST_COUNTERS] = lost_time || (counts_tasks && outcome->lost_at_exec),
        [DC_RUN_UNWATCHED] = counts_tasks && outcome->unwatched,
        [DC_RUN_NEVER_ENABLED] = exited && outcome->never_enabled,
        [DC_RUN_IGNORED_COMMANDS] = exited && outcome->ignored_commands,
        [DC_RUN_SKEWED] = exited && outcome->skewed,
        [DC_RUN_UNATTACHED] = exited && outcome->unattached,
    };
    unsigned bits = 0;
    tally->runs++;
    for (int warning = 0; warning < DC_RUN_WARNINGS; warning++) {
        tally->with[warning] += has[warning];
        bits |= (unsigned)has[warning] << warning;
    }
    return bits;
}

struct dc_finding *dc_run_tally_finding(struct dc_pool *pool, const struct dc_run_tally *tally,
                                        enum dc_run_warning warning, struct dc_findings *findings)
{
    if (!tally->with[warning])
        return NULL;
    const char *text =
        dc_format(pool, "In %" PRIu64 " of %" PRIu64 " run%s %s", tally->with[warning], tally->runs,
                  dc_plural(tally->runs), warnings[warning].words.text);
    return dc_finding_add(pool, findings, warnings[warning].code, text,
                          warnings[warning].words.remedy);
}

void dc_run_tally_findings(struct dc_pool *pool, const struct dc_run_tally *tally,
                           struct dc_findings *findings)
{
    for (enum dc_run_warning warning = 0; warning < DC_RUN_WARNINGS; warning++)
        dc_run_tally_finding(pool, tally, warning, findings);
}
