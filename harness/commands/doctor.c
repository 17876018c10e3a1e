#include <string.h>
#include <unistd.h>

#include "commands/host.h"
#include "io/assets.h"
#include "report/doctor_page.h"

enum { MIN_RUNS = 3, DEFAULT_RUNS = 10, MAX_RUNS = 100000 };

static const struct option_group doctor_options = {
    "Known counts",
    (const struct option_spec[]){
        {"runs", 'r', OPTION_VALUE, "N", "How often to run each workload (10)"},
        {"try", 0, OPTION_REPEATED, "EVENT=QUANTITY",
         "Also check that an event counts instructions, branches, cond-branches, loads or stores"},
        EVENT_TABLES_OPTION,
        {0},
    },
};

static int read_try(struct dc_host *host, const char *text, dc_pairs *pairs, struct dc_error *error)
{
    const char *equals = strrchr(text, '=');
    if (!equals || strchr(equals, '/')) {
        dc_fail(error, DC_USAGE, "'%s' does not say what the event should count", text);
        return dc_remedy(error, "Give EVENT=QUANTITY, as in r11c4=cond-branches.");
    }
    const char *name = dc_strndup(host->pool, text, (size_t)(equals - text));
    dc_events events = {0};
    if (dc_term_parse(dc_quantity_names, "quantity", equals + 1, error) < 0 ||
        dc_events_parse(host->catalog, name, &events, error))
        return -1;
    dc_each (event, &events) {
        if (event->is_fallback || event->kind == DC_EVENT_UNCORE ||
            event->filter == DC_FILTER_REFUSED ||
            (event->has_privilege && event->privilege != DC_USER)) {
            dc_fail(error, DC_USAGE, "the known counts can't judge '%s'", name);
            return dc_remedy(error, "They are those of one program in user mode. Name events that "
                                    "follow a process, without :k, :uk or '|'.");
        }
        /* Its name= label, if any, can't be parsed again. */
        dc_append(host->pool, pairs,
                  {events.len == 1 && !event->from_glob ? name : event->name, equals + 1});
    }
    return 0;
}

static int read_options(const struct invocation *invocation, struct dc_host *host,
                        struct dc_doctor_options *options, struct dc_error *error)
{
    const setting_list *settings = &invocation->settings;
    if (invocation->operands.len) {
        dc_fail(error, DC_USAGE, "doctor runs only its own workloads, not '%s'",
                invocation->operands.at[0]);
        return dc_remedy(error, "For the overcount of your program, use 'detcount run --expect "
                                "EVENT=N -- COMMAND'.");
    }
    uint64_t runs = DEFAULT_RUNS;
    if (option_count(settings, "runs", MIN_RUNS, MAX_RUNS, &runs, error))
        return -1;
    options->runs = (unsigned)runs;
    dc_strings tries = option_values(host->pool, settings, "try");
    dc_each (text, &tries)
        if (read_try(host, *text, &options->events, error))
            return dc_locate(error, "--try");
    options->workloads = asset_folder(host->pool, ASSET_WORKLOADS);
    if (options->workloads &&
        access(dc_format(host->pool, "%s/known-loop", options->workloads), X_OK) == 0)
        return 0;
    dc_fail(error, DC_FAILURE, "can't find the programs whose counts are known");
    return dc_remedy(error, "Run detcount from its build folder, or after 'make install'; a copy "
                            "of the program alone lacks them.");
}

static int print(struct invocation *invocation, struct dc_host *host, struct output *output,
                 struct dc_error *error)
{
    struct dc_doctor_options options = {0};
    struct dc_doctor_report report;
    if (output_check(output, doctor_table(invocation->pool, NULL), error) ||
        read_options(invocation, host, &options, error) ||
        dc_doctor_examine(host, &options, &report, error))
        return -1;
    struct dc_page page = doctor_page(invocation->pool, &report);
    return output_print(output, &page, error);
}

static int doctor(struct invocation *invocation, struct dc_error *error)
{
    return run_on_host(invocation, dc_machine_read(invocation->pool, ""), print, error);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Find out what this machine counts, and whether correctly",
    .usage = "",
    .examples = "  detcount doctor\n"
                "  detcount doctor --runs 1000 --format json\n"
                "  detcount doctor --try r11c4=cond-branches\n\n"
                "It changes nothing: where something is missing, it prints the command that would\n"
                "fix it.\n",
    .groups = (const struct option_group *const[]){&doctor_options, &output_options, NULL},
    .starts_processes = true,
    .run = doctor,
};
