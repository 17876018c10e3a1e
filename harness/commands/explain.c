#include "experiment/configuration.h"
#include "io/message.h"
#include "io/output.h"
#include "io/progress.h"
#include "report/explain_page.h"

#define DEFAULT_RUNS 30
#define DEFAULT_REFERENCE_RUNS 10 /* each takes tens of times as long */
#define MIN_RUNS 3
#define MAX_RUNS 1000

static const struct option_group *const groups[] = {&event_options, &workload_options,
                                                    &reference_options, &output_options, NULL};

struct explain {
    struct dc_explainer explainer;
    struct output *output;
    struct progress progress;
};

static void show_progress(void *context, uint64_t done, uint64_t most, const char *detail)
{
    char text[160];
    snprintf(text, sizeof(text), "at most; %s", detail);
    progress_show(context, done, most, text);
}

static int check_counted(const dc_explain_subjects *subjects, struct dc_error *error)
{
    dc_each (subject, subjects)
        if (dc_subject_answer(subject).conclusion != DC_FOUND_UNCOUNTED)
            return 0;
    dc_fail(error, DC_CANNOT, "none of the events can be counted here");
    return dc_remedy(error, "The report's notes say why, and 'detcount doctor' what this machine "
                            "can do.");
}

static int carry_out(struct explain *explain, const struct invocation *invocation,
                     struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    const setting_list *settings = &invocation->settings;
    struct dc_configuration config = {.runs = DEFAULT_RUNS};
    uint64_t runs = DEFAULT_REFERENCE_RUNS, seed;
    if (option_count(settings, "runs", MIN_RUNS, MAX_RUNS, &runs, error) ||
        config_from_settings(pool, settings, &invocation->operands, &config, error) ||
        seed_from_settings(settings, &seed, error))
        return -1;
    explain->output = output_open(pool, settings, error);
    if (!explain->output || output_check(explain->output, explain_table(pool), error) ||
        dc_explainer_open(&explain->explainer, &config, option_find(settings, "stabilize"), seed,
                          error))
        return -1;
    explain->explainer.session.runner.progress =
        (struct dc_progress){show_progress, &explain->progress};
    print_urgent(&explain->explainer.session.header.findings);

    const struct dc_explain_options options = {config.privileges.len, (unsigned)runs};
    dc_explain_subjects subjects = {0};
    explain->progress = progress_new(!config.workload.show_output);
    int status = dc_explain(&explain->explainer, &options, &subjects, error);
    progress_clear(&explain->progress);
    if (status && !explain->explainer.session.only_cleanup_failed)
        return -1;
    struct dc_page page = explain_page(&explain->explainer, &subjects, settings);
    return output_print(explain->output, &page, error) || status ? -1
                                                                 : check_counted(&subjects, error);
}

static int run_explain(struct invocation *invocation, struct dc_error *error)
{
    struct explain explain = {.explainer.pool = invocation->pool};
    int status = carry_out(&explain, invocation, error);
    output_close(explain.output);
    dc_explainer_close(&explain.explainer);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Find what makes a count vary, and the controls that stop it",
    .usage = "-- COMMAND...",
    .examples =
        "  detcount explain -e page-faults -- gcc -c some.c\n"
        "  detcount explain -e dbi::instructions -- python3 script.py\n"
        "  detcount explain -e raw_syscalls:sys_enter --stabilize all,fifo -- xz -T2 -kf big\n\n"
        "--stabilize limits the controls that it may try; the default is all but fifo. It makes\n"
        "--runs runs with no control (30, or 10 for dbi:: and its like), and confirms a set on\n"
        "twice as many. The privilege is user, or all for an event that happens only in the "
        "kernel.\n",
    .groups = groups,
    .takes_workload = true,
    .starts_processes = true,
    .run = run_explain,
};
