#include "workload/outcome.h"

#include <inttypes.h>
#include <string.h>

#include "base/number.h"

static bool succeeded(const struct dc_run_outcome *outcome)
{
    return outcome->ending == DC_EXITED && outcome->code == 0;
}

static int describe_failure(const char *what, const char *otherwise,
                            const struct dc_workload *workload,
                            const struct dc_run_outcome *outcome, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    const char *remedy =
        workload->show_output ? "See its output above for why" : "See why with --show-output";
    if (outcome->ending == DC_EXITED) {
        dc_fail(error, DC_FAILURE, "%s exited with status %" PRIu64, what, outcome->code);
    } else if (outcome->ending == DC_KILLED) {
        dc_fail(error, DC_FAILURE, "%s was killed by signal %" PRIu64 " (%s)", what, outcome->code,
                strsignal((int)outcome->code));
    } else if (outcome->ending == DC_TIMED_OUT) {
        dc_fail(error, DC_FAILURE, "%s timed out after %s, and its processes were killed", what,
                dc_time_text(pool, workload->timeout_ns));
        remedy = "Raise --timeout";
    } else {
        dc_fail(error, DC_FAILURE, "%s was stopped by a signal for %s, so it was killed", what,
                dc_time_text(pool, DC_MAX_STOPPED_TIME));
        remedy = "If it reads the terminal, give it --input";
    }
    if (outcome->prepare_left)
        remedy = "The processes that --prepare left running were killed before it started. If it "
                 "needs a server, start that with --setup";
    dc_pool_free(pool);
    return dc_remedy(error, "%s%s.", remedy, otherwise);
}

int dc_check_outcome(const struct dc_workload *workload, const struct dc_run_outcome *outcome,
                     struct dc_error *error)
{
    if (workload->ignore_failure || succeeded(outcome))
        return 0;
    struct dc_pool *pool = dc_pool_new();
    const char *what =
        dc_format(pool, "the workload (%.200s)", dc_quote_command(pool, workload->argv));
    describe_failure(what, ", or go on regardless with --ignore-failure", workload, outcome, error);
    dc_pool_free(pool);
    return -1;
}

int dc_check_shell(const char *what, const struct dc_workload *shell,
                   const struct dc_run_outcome *outcome, struct dc_error *error)
{
    return succeeded(outcome) ? 0 : describe_failure(what, "", shell, outcome, error);
}
