#include "study/replay/replay.h"

#include <math.h>

#include "base/number.h"
#include "io/inputs.h"
#include "io/output.h"
#include "options/command.h"
#include "plan/experiment.h"
#include "record/header.h"
#include "report/cells.h"
#include "report/summary_page.h"

static const struct option_group replay_options = {
    "What to replay",
    (const struct option_spec[]){
        {"mux", 0, OPTION_LIST, "LIST",
         "Any of emulated (Linux's rule), packed (that rule on full groups) and shuffled "
         "(emulated,shuffled)"},
        {"counters", 0, OPTION_LIST, "K[/N],...",
         "K counters shared by N slots (half of the trace's events)"},
        {"slice", 0, OPTION_LIST, "TIME,...",
         "The length of a turn, in whole intervals of the trace (one interval)"},
        {"runs", 'r', OPTION_VALUE, "N",
         "How many replays (emulated and packed: each slot or group once; shuffled: 200)"},
        {"seed", 0, OPTION_VALUE, "N", "Seeds the order of shuffled turns (1)"},
        {0},
    },
};

static int read_modes(struct invocation *invocation, struct dc_replay *replay,
                      struct dc_error *error)
{
    static const char *const modes[] = {"emulated", "packed", "emulated-packed", "shuffled", NULL};
    static const enum dc_mux muxes[] = {DC_MUX_EMULATED, DC_MUX_EMULATED_PACKED,
                                        DC_MUX_EMULATED_PACKED, DC_MUX_SHUFFLED};
    dc_strings words = option_values(invocation->pool, &invocation->settings, "mux");
    dc_each (word, &words) {
        int found = dc_term_parse(modes, "mode", *word, error);
        if (found < 0)
            return option_blame(option_find(&invocation->settings, "mux"), error);
        dc_append(invocation->pool, &replay->muxes, muxes[found]);
    }
    return 0;
}

static int read_options(struct invocation *invocation, struct dc_replay *replay,
                        struct dc_error *error)
{
    struct dc_pool *pool = invocation->pool;
    const setting_list *settings = &invocation->settings;
    dc_strings counters = option_values(pool, settings, "counters");
    dc_strings slices = option_values(pool, settings, "slice");
    dc_each (text, &counters) {
        struct dc_sharing *sharing = dc_push(pool, &replay->sharings);
        if (dc_counters_parse(*text, &sharing->counters, &sharing->slots, error))
            return option_blame(option_find(settings, "counters"), error);
    }
    dc_each (text, &slices)
        if (dc_parse_time(*text, 0, dc_push(pool, &replay->slices), error))
            return option_blame(option_find(settings, "slice"), error);
    uint64_t runs = 0;
    if (option_count(settings, "runs", 1, DC_MAX_RUNS, &runs, error) ||
        option_count(settings, "seed", 0, UINT64_MAX, &replay->seed, error))
        return -1;
    replay->runs = runs;
    return read_modes(invocation, replay, error);
}

/* The events' errors under one sharing and turn length, added up. */
struct error_sum {
    const struct dc_key *key;
    double error[DC_MUX_ON], events[DC_MUX_ON];
    double given, held, withheld; /* per-run intervals */
};
typedef DC_ARRAY(struct error_sum) error_sums;

static struct error_sum *sum_for(struct dc_pool *pool, error_sums *sums, const struct dc_key *key)
{
    dc_each (sum, sums)
        if (sum->key->counters == key->counters && sum->key->slots == key->slots &&
            sum->key->slice_ns == key->slice_ns)
            return sum;
    struct error_sum *added = dc_push(pool, sums);
    added->key = key;
    return added;
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static double mean_error(const struct error_sum *sum, enum dc_mux mux)
{
    return ratio(sum->error[mux], sum->events[mux]);
}

static void add_sum(struct dc_table *table, const struct error_sum *sum)
{
    const double figures[] = {sum->key->counters,
                              sum->key->slots,
                              (double)sum->key->slice_ns / 1e9,
                              mean_error(sum, DC_MUX_EMULATED),
                              mean_error(sum, DC_MUX_EMULATED_PACKED),
                              mean_error(sum, DC_MUX_SHUFFLED),
                              ratio(sum->held, sum->given),
                              ratio(sum->withheld, sum->given + sum->withheld)};
    struct dc_cell *cells = dc_table_add_row(table);
    for (size_t i = 0; i < DC_LENGTH(figures); i++)
        cells[i] = dc_number_cell(figures[i]);
}

/* The answer in a few lines, after the rows of each event. */
static void add_overview(struct dc_pool *pool, const struct dc_summary *summary,
                         struct dc_page *page)
{
    static const struct dc_column columns[] = {
        {"counters", NULL, DC_STYLE_PLAIN, 0},
        {"places", "slots", DC_STYLE_PLAIN, 0},
        {"slice", NULL, DC_STYLE_SECONDS, 0},
        {"emulated", NULL, DC_STYLE_SHARE, 0},
        {"packed", NULL, DC_STYLE_SHARE, 0},
        {"shuffled", NULL, DC_STYLE_SHARE, 0},
        {"held", "intervals that held", DC_STYLE_SHARE, 0},
        {"withheld", "withheld", DC_STYLE_SHARE, 0},
    };
    error_sums sums = {0};
    dc_each (row, &summary->rows) {
        const struct dc_scaling_error *error = &row->error;
        if (!error->runs || dc_same(row->series->method.source, DC_SOURCE_DERIVED))
            continue;
        struct error_sum *sum = sum_for(pool, &sums, &row->series->key);
        sum->error[row->series->key.mux] += error->mean_abs;
        sum->events[row->series->key.mux]++;
        sum->given += (double)error->run_intervals;
        sum->held += error->run_intervals ? error->covered * (double)error->run_intervals : 0;
        sum->withheld += (double)error->withheld;
    }
    if (!sums.len)
        return;
    struct dc_table *table = dc_table_new(pool, columns, DC_LENGTH(columns));
    dc_each (sum, &sums)
        add_sum(table, sum);
    add_section(page,
                dc_table_view(table,
                              "counters,places,slice,+emulated,+packed,+shuffled,+held,+withheld",
                              NULL),
                "Mean error over all events");
}

static int read_trace(struct invocation *invocation, struct dc_dataset *recorded,
                      struct dc_error *error)
{
    if (inputs_read(&invocation->operands, recorded, error))
        return -1;
    /* A file's own --derive may name rows that have no intervals, and could not be left out. */
    recorded->derive.len = 0;
    return inputs_add_formulas(&invocation->settings, recorded, error);
}

static int print(struct invocation *invocation, const struct dc_replay *replay,
                 struct output *output, struct dc_error *error)
{
    struct dc_dataset *recorded = dc_dataset_new(), *replayed = dc_dataset_new();
    recorded->keep_intervals = true;
    struct dc_summary summary;
    int status = -1;
    if (read_trace(invocation, recorded, error) == 0 &&
        dc_replay_run(replay, recorded, replayed, error) == 0 &&
        dc_summarize(replayed, &summary, error) == 0) {
        struct dc_page page =
            summary_page(invocation->pool, &summary, summary_detail(&invocation->settings));
        add_overview(invocation->pool, &summary, &page);
        status = output_print(output, &page, error);
    }
    dc_dataset_free(replayed);
    dc_dataset_free(recorded);
    return status;
}

static int run(struct invocation *invocation, struct dc_error *error)
{
    struct dc_replay replay = {.seed = 1};
    if (read_options(invocation, &replay, error))
        return -1;
    struct output *output = output_open(invocation->pool, &invocation->settings, error);
    if (!output)
        return -1;
    int status = print(invocation, &replay, output, error);
    output_close(output);
    return status;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "Predict the error of multiplexing from an unmultiplexed trace",
    .usage = "FILE...",
    .examples = "  perf stat -I 10 -x, -o trace.csv -e cycles,instructions ./program\n"
                "  detcount replay trace.csv --counters 4/16\n"
                "  detcount replay trace.csv --counters 4/16 --mux emulated,packed\n"
                "  detcount replay trace.csv --counters 4/8,4/16,4/32 --slice 10ms,40ms\n"
                "  detcount run -e page-faults --mux off -I 1ms --save trace.jsonl -- ./program\n"
                "  detcount replay trace.jsonl --mux emulated --counters 4/16 --slice 4ms\n",
    .groups = (const struct option_group *const[]){&replay_options, &metric_options,
                                                   &output_options, NULL},
    .run = run,
};
