#include <inttypes.h>
#include <string.h>

#include "experiment/configuration.h"
#include "io/message.h"
#include "io/output.h"
#include "io/progress.h"
#include "record/notes.h"
#include "report/sample_page.h"

#define DEFAULT_RUNS 3
#define DEFAULT_FREQUENCY 1000
#define DEFAULT_TOP 10
#define LONGEST_PERIOD UINT64_C(1000000000000)
#define MAX_PAGES (1 << 18)

static const struct option_group sample_options = {
    "Sampling",
    (const struct option_spec[]){
        {"period", 'c', OPTION_LIST, "LIST",
         "Take a sample every so many events (for a clock, nanoseconds); each is tried in turn"},
        {"frequency", 'F', OPTION_LIST, "LIST", "Or take so many samples a second"},
        {"data", 'd', OPTION_FLAG, NULL,
         "Also give data addresses, and with a precise memory event latencies and levels"},
        {"accuracy", 0, OPTION_VALUE, "SHARE",
         "Recommend a period that gives the total and each share this closely (1%)"},
        {"mmap-pages", 'm', OPTION_VALUE, "N",
         "Pages in each CPU's ring buffer, a power of two (2 MB, or what may be locked)"},
        {"top", 0, OPTION_VALUE, "N", "How many functions and addresses to list (10)"},
        {0},
    },
};

struct sample {
    struct dc_pool *pool;
    const setting_list *settings;
    struct dc_sample_request request;
    uint64_t top;
    struct dc_sample_study study;
    struct output *output;
    struct progress progress;
};

static int read_rates(struct sample *sample, const char *option, struct dc_error *error)
{
    bool is_frequency = dc_same(option, "frequency");
    dc_strings words = option_values(sample->pool, sample->settings, option);
    dc_each (word, &words) {
        struct dc_sample_rate rate = {.is_frequency = is_frequency};
        if (!dc_parse_count(*word, &rate.value) || **word == '0' || rate.value > LONGEST_PERIOD) {
            dc_fail(error, DC_USAGE, "can't use '%s'", *word);
            dc_remedy(error, "Give whole numbers from 1 to 10^12 in plain digits, with commas only "
                             "between them: 100,1009.");
            return option_blame(option_find(sample->settings, option), error);
        }
        bool is_new = true;
        dc_each (known, &sample->request.rates)
            is_new &= known->value != rate.value || known->is_frequency != is_frequency;
        if (is_new)
            dc_append(sample->pool, &sample->request.rates, rate);
    }
    return 0;
}

static int read_accuracy(struct sample *sample, struct dc_error *error)
{
    const struct setting *setting = option_find(sample->settings, "accuracy");
    const char *text = setting ? setting->value : "1%";
    bool is_percent = dc_ends_with(text, "%");
    long double share;
    if (dc_parse_real(dc_strndup(sample->pool, text, strlen(text) - is_percent), &share)) {
        sample->request.accuracy = (double)(is_percent ? share / 100 : share);
        if (sample->request.accuracy >= 1e-6 && sample->request.accuracy < 0.5)
            return 0;
    }
    dc_fail(error, DC_USAGE, "can't use '%s'", text);
    dc_remedy(error, "Give a share from 0.0001%% to below 50%%, as 2%% or as 0.02.");
    return option_blame(setting, error);
}

static int read_pages(struct sample *sample, struct dc_error *error)
{
    uint64_t pages = 0;
    if (option_count(sample->settings, "mmap-pages", 1, MAX_PAGES, &pages, error))
        return -1;
    sample->request.pages = pages;
    if (!(pages & (pages - 1)))
        return 0;
    uint64_t below = UINT64_C(1) << (63 - __builtin_clzll(pages));
    dc_fail(error, DC_USAGE, "%" PRIu64 " is not a power of two", pages);
    dc_remedy(error, "Give %" PRIu64 " or %" PRIu64 ".", below, 2 * below);
    return option_blame(option_find(sample->settings, "mmap-pages"), error);
}

static void fill_in_defaults(struct dc_pool *pool, struct dc_sample_request *request)
{
    struct dc_configuration *config = &request->config;
    if (!config->sets.len) {
        const char *timer = dc_machine_read(pool, "")->core_pmus ? "cycles|cpu-clock" : "cpu-clock";
        dc_append(pool, &config->sets, {"default", request->wants_data ? "page-faults" : timer});
    }
    if (!config->privileges.len)
        dc_append(pool, &config->privileges, DC_USER);
    if (!config->muxes.len)
        dc_append(pool, &config->muxes, DC_MUX_OFF);
    if (!request->rates.len)
        dc_append(pool, &request->rates, {DEFAULT_FREQUENCY, true});
}

static int read_request(struct sample *sample, const dc_strings *command, struct dc_error *error)
{
    struct dc_sample_request *request = &sample->request;
    request->config.runs = DEFAULT_RUNS;
    request->wants_data = option_find(sample->settings, "data");
    sample->top = DEFAULT_TOP;
    if (read_rates(sample, "period", error) || read_rates(sample, "frequency", error) ||
        read_accuracy(sample, error) || read_pages(sample, error) ||
        option_count(sample->settings, "top", 1, 100000, &sample->top, error) ||
        seed_from_settings(sample->settings, &request->seed, error) ||
        config_from_settings(sample->pool, sample->settings, command, &request->config, error))
        return -1;
    fill_in_defaults(sample->pool, request);
    return 0;
}

/* Before the runs, so that nobody waits for rows that will be empty. */
static void warn_of_refusals(struct sample *sample)
{
    dc_notes refusals = dc_notes_of(sample->pool, &sample->study.findings, 0);
    dc_each (refusal, &refusals)
        print_warning("%s", dc_note_text(sample->pool, refusal));
}

static int check_outcome(const struct dc_sample_study *study, struct dc_error *error)
{
    size_t runs = 0;
    dc_each (row, &study->rows)
        runs += (*row)->runs.len;
    if (runs)
        return 0;
    if (!study->subjects.len) {
        dc_fail(error, DC_CANNOT, "none of the events can be sampled here");
        return dc_remedy(error, "'detcount doctor' says what this machine can do.");
    }
    dc_fail(error, DC_FAILURE, "every run was killed or timed out");
    return dc_remedy(error,
                     "Raise --timeout, or look in its output, which --show-output passes on.");
}

static int carry_out(struct sample *sample, const dc_strings *command, struct dc_error *error)
{
    if (read_request(sample, command, error))
        return -1;
    sample->output = output_open(sample->pool, sample->settings, error);
    if (!sample->output ||
        output_check(sample->output, sample_table(sample->pool, &sample->study), error) ||
        dc_sample_open(sample->pool, &sample->request, &sample->study, error))
        return -1;
    warn_of_refusals(sample);
    print_urgent(&sample->study.session.header.findings);
    sample->study.session.runner.progress = (struct dc_progress){progress_show, &sample->progress};
    sample->progress = progress_new(!sample->request.config.workload.show_output);
    int status = dc_sample_run(&sample->study, error);
    progress_clear(&sample->progress);
    if (status && !sample->study.session.only_cleanup_failed)
        return -1;
    struct dc_page page = sample_page(sample->pool, &sample->study, sample->top);
    return output_print(sample->output, &page, error) || status
               ? -1
               : check_outcome(&sample->study, error);
}

static int run_sample(struct invocation *invocation, struct dc_error *error)
{
    struct sample sample = {.pool = invocation->pool, .settings = &invocation->settings};
    int status = carry_out(&sample, &invocation->operands, error);
    output_close(sample.output);
    dc_sample_close(&sample.study);
    return status;
}

const struct command sample_command = {
    .name = "sample",
    .summary = "Measure how wrong a sampled total and a sampled profile are",
    .usage = "-- COMMAND...",
    .examples =
        "  detcount sample -e page-faults -c 100,101 -- four-functions\n"
        "  detcount sample -e cpu-clock -F 1000,4000 --accuracy 2% -- xz -kf big\n"
        "  detcount sample -e page-faults -c 11 --mux off,emulated --counters 1/4 -- gcc -c a.c\n"
        "  detcount sample -e page-faults -c 1 --data -- python3 script.py\n"
        "  detcount sample -e cpu/mem-loads,ldlat=30/pp -c 1009 --data -- ./program\n\n"
        "The defaults are --runs 3 --privilege user --mux off -F 1000, with cycles, or without a\n"
        "PMU cpu-clock. The workload also runs bare, counted, and sampled for a reference.\n",
    .groups = (const struct option_group *const[]){&event_options, &sample_options, &mux_options,
                                                   &workload_options, &output_options, NULL},
    .takes_workload = true,
    .starts_processes = true,
    .run = run_sample,
};
