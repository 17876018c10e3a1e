/* The fields of `sample`, as JSON and CSV have them. */
#include <inttypes.h>
#include <math.h>

#include "report/cells.h"
#include "report/sample_page.h"

#define MAX_LISTED_DATA 1000
/* With fewer, only a gross distortion could be told from noise. */
#define FEW_SAMPLES 30

static const struct dc_column columns[] = {
    {"workload", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"event", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"copy", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"privilege", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"mux", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"frequency", "Hz", DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"period", NULL, DC_STYLE_PLAIN, DC_COLUMN_KEY},
    {"counters", NULL, DC_STYLE_PLAIN, 0},
    {"places", "slots", DC_STYLE_PLAIN, 0},
    {"slice", NULL, DC_STYLE_SECONDS, 0},
    {"slowdown_asked", "slow-down asked", DC_STYLE_SHARE, 0},
    {"status", NULL, DC_STYLE_PLAIN, 0},
    {"runs", NULL, DC_STYLE_PLAIN, 0},
    {"uncounted", NULL, DC_STYLE_PLAIN, 0},
    {"failed", NULL, DC_STYLE_PLAIN, 0},
    {"tasks", NULL, DC_STYLE_PLAIN, 0},
    {"running", NULL, DC_STYLE_SHARE, 0},
    {"samples", NULL, DC_STYLE_PLAIN, 0},
    {"lost", NULL, DC_STYLE_PLAIN, 0},
    {"throttled", NULL, DC_STYLE_PLAIN, 0},
    {"truth", NULL, DC_STYLE_PLAIN, 0},
    {"truth_source", NULL, DC_STYLE_PLAIN, 0},
    {"naive", NULL, DC_STYLE_PLAIN, 0},
    {"naive_error", "naive error", DC_STYLE_SIGNED_SHARE, 0},
    {"corrected", NULL, DC_STYLE_PLAIN, 0},
    {"corrected_error", "corrected error", DC_STYLE_SIGNED_SHARE, 0},
    {"missed.multiplexing", "multiplexing", DC_STYLE_PLAIN, 0},
    {"missed.lost", "lost samples", DC_STYLE_PLAIN, 0},
    {"missed.throttling", "throttling", DC_STYLE_PLAIN, 0},
    {"missed.remainder", "tasks' remainders", DC_STYLE_PLAIN, 0},
    {"missed.other", "other", DC_STYLE_PLAIN, 0},
    {"reference_period", "reference period", DC_STYLE_PLAIN, 0},
    {"finding", "profile", DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
    {"profile_distance", "distance", DC_STYLE_SHARE, 0},
    {"profile_noise", "noise limit", DC_STYLE_SHARE, 0},
    {"distorted", NULL, DC_STYLE_PLAIN, 0},
    {"shares_moved", NULL, DC_STYLE_PLAIN, 0},
    {"in_step", NULL, DC_STYLE_PLAIN, 0},
    {"suggested_period", NULL, DC_STYLE_PLAIN, 0},
    {"recommended_period", NULL, DC_STYLE_PLAIN, 0},
    {"overhead", NULL, DC_STYLE_SIGNED_SHARE, 0},
    {"overhead_low", NULL, DC_STYLE_SIGNED_SHARE, 0},
    {"overhead_high", NULL, DC_STYLE_SIGNED_SHARE, 0},
    {"overhead_range", "95% interval", DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
    {"latency.mean", NULL, DC_STYLE_PLAIN, 0},
    {"latency.low", NULL, DC_STYLE_PLAIN, 0},
    {"latency.high", NULL, DC_STYLE_PLAIN, 0},
    {"profile", NULL, DC_STYLE_PLAIN, 0},
    {"data", NULL, DC_STYLE_PLAIN, 0},
    {"regions", NULL, DC_STYLE_PLAIN, 0},
    {"levels", NULL, DC_STYLE_PLAIN, 0},
};

static const struct dc_column share_columns[] = {
    {"share", NULL, DC_STYLE_SHARE, 0},
    {"low", NULL, DC_STYLE_SHARE, 0},
    {"high", NULL, DC_STYLE_SHARE, 0},
    {"range", "95% interval", DC_STYLE_PLAIN, DC_COLUMN_PEOPLE},
};

static const struct dc_column latency_columns[] = {
    {"latency.mean", "latency", DC_STYLE_PLAIN, 0},
    {"latency.low", "from", DC_STYLE_PLAIN, 0},
    {"latency.high", "to", DC_STYLE_PLAIN, 0},
};

static void set_positive(struct dc_table *table, const char *column, long double number)
{
    dc_table_set(table, column, positive_cell(number));
}

const char *share_range(struct dc_pool *pool, struct dc_bounded share, bool sign)
{
    return isnan(share.low) ? NULL
                            : dc_format(pool, "%s to %s", dc_share_text(pool, share.low, sign),
                                        dc_share_text(pool, share.high, sign));
}

/* A table of shares, after text columns of these names. */
static struct dc_table *new_shares(struct dc_pool *pool, const char *names)
{
    struct dc_table *table = dc_table_new(pool, NULL, 0);
    dc_strings first = dc_split(pool, names, ',');
    dc_each (name, &first)
        dc_append(pool, &table->columns,
                  {.name = *name, .flags = dc_same(*name, "symbol") ? DC_COLUMN_SYMBOL : 0});
    for (size_t i = 0; i < DC_LENGTH(share_columns); i++)
        dc_append(pool, &table->columns, share_columns[i]);
    return table;
}

static void set_share(struct dc_table *table, struct dc_bounded share)
{
    set_number(table, "share", share.value);
    set_number(table, "low", share.low);
    set_number(table, "high", share.high);
    set_text(table, "range", share_range(table->pool, share, false));
}

static void set_latency(struct dc_table *table, const struct dc_latencies *latencies)
{
    struct dc_bounded latency = dc_mean_latency(latencies);
    set_number(table, "latency.mean", latency.value);
    set_number(table, "latency.low", latency.low);
    set_number(table, "latency.high", latency.high);
}

static struct dc_table *profile_table(struct dc_pool *pool, const struct dc_sample_study *study,
                                      const struct dc_sampling *sampling)
{
    struct dc_table *table = new_shares(pool, "symbol,object");
    dc_indexes ranking = dc_histogram_ranking(pool, &sampling->profile);
    dc_each (bin, &ranking) {
        const struct dc_location *location = study->names.functions.all.at[*bin];
        dc_table_add_row(table);
        set_text(table, "symbol", dc_location_name(pool, location));
        set_text(table, "object", location->object);
        set_share(table, dc_histogram_interval(&sampling->profile, *bin, sampling->runs.len));
    }
    return table;
}

struct dc_table *sample_data_table(struct dc_pool *pool, const struct dc_sample_study *study,
                                   const struct dc_sampling *row, enum dc_data_view view,
                                   size_t most)
{
    static const char *const names[] = {[DC_DATA_PLACES] = "symbol,object,address",
                                        [DC_DATA_REGIONS] = "object",
                                        [DC_DATA_LEVELS] = "level"};
    const struct dc_histogram *profile = &row->data[view];
    struct dc_table *table = new_shares(pool, names[view]);
    for (size_t i = 0; i < DC_LENGTH(latency_columns); i++)
        dc_append(pool, &table->columns, latency_columns[i]);
    dc_indexes ranking = dc_histogram_ranking(pool, profile);
    size_t listed = ranking.len > most + 1 ? most : ranking.len;
    double rest = 1;
    for (size_t i = 0; i < listed; i++) {
        const struct dc_location *location = study->names.data[view].all.at[ranking.at[i]];
        dc_table_add_row(table)[0] = dc_text_cell(dc_location_name(pool, location));
        if (view == DC_DATA_PLACES)
            set_text(table, "object", location->object);
        if (location->address)
            set_text(table, "address", dc_format(pool, "0x%" PRIx64, location->address));
        set_share(table, dc_histogram_interval(profile, location->number, row->runs.len));
        set_latency(table, &profile->bins.at[location->number].latencies);
        rest -= dc_histogram_share(profile, location->number);
    }
    if (listed < ranking.len) {
        dc_table_add_row(table)[0] =
            dc_text_cell(dc_format(pool, "[%s more]", dc_count_text(pool, ranking.len - listed)));
        set_number(table, "share", rest);
    }
    return table;
}

static void set_identity(struct dc_table *table, const struct dc_sampling *row)
{
    const struct dc_plan_cell *cell = row->cell;
    set_text(table, "workload", cell->config->name);
    set_text(table, "event", row->planned->event->name);
    set_number(table, "copy", row->planned->copy);
    set_text(table, "privilege", dc_privilege_names[row->planned->privilege]);
    set_text(table, "mux", dc_mux_names[cell->mux]);
    set_positive(table, "frequency", row->rate.is_frequency ? row->rate.value : 0);
    set_positive(table, "period",
                 row->rate.is_frequency ? round(row->total.period) : (long double)row->rate.value);
    set_positive(table, "counters", cell->counters);
    set_positive(table, "places", cell->slots);
    set_positive(table, "slice", (double)cell->slice_ns / DC_SECOND);
    set_positive(table, "slowdown_asked", cell->slowdown);
}

static enum dc_status status_of(const struct dc_sampling *row)
{
    return !row->subject                           ? row->planned->status
           : row->total.uncounted == row->runs.len ? DC_STATUS_NOT_COUNTED
                                                   : DC_STATUS_OK;
}

static void set_total(struct dc_table *table, const struct dc_sampling *row)
{
    const struct dc_sampled_total *total = &row->total;
    set_text(table, "status", dc_status_names[status_of(row)]);
    set_number(table, "runs", row->runs.len);
    set_number(table, "uncounted", total->uncounted);
    set_number(table, "failed", row->failed);
    set_number(table, "tasks", total->tasks);
    set_number(table, "running", total->running);
    set_number(table, "samples", total->samples);
    set_number(table, "lost", total->lost);
    set_number(table, "throttled", total->throttled);
    set_number(table, "truth", total->truth);
    set_text(table, "truth_source", total->truth_source);
    set_number(table, "naive", total->naive);
    set_number(table, "naive_error", total->naive_error);
    set_number(table, "corrected", total->corrected);
    set_number(table, "corrected_error", total->corrected_error);
    set_number(table, "missed.multiplexing", total->missed.multiplexing);
    set_number(table, "missed.lost", total->missed.lost);
    set_number(table, "missed.throttling", total->missed.throttling);
    set_number(table, "missed.remainder", total->missed.remainder);
    set_number(table, "missed.other", total->missed.other);
    set_number(table, "overhead", row->overhead.value);
    set_number(table, "overhead_low", row->overhead.low);
    set_number(table, "overhead_high", row->overhead.high);
    set_text(table, "overhead_range", share_range(table->pool, row->overhead, true));
}

static const char *verdict_of(const struct dc_sampling *row)
{
    if (status_of(row) != DC_STATUS_OK)
        return dc_status_names[status_of(row)];
    if (row->total.samples == 0)
        return "no samples";
    if (isnan(row->distortion.distance))
        return "no reference";
    if (row->out_of_step)
        return "distorted: in step with a loop";
    if (row->distortion.distorted)
        return row->shares_moved ? "distorted by multiplexing" : "distorted";
    return row->total.samples < FEW_SAMPLES ? "too few samples to tell" : "within noise";
}

static void set_judgement(struct dc_table *table, const struct dc_sampling *row)
{
    const struct dc_sample_subject *subject = row->subject;
    set_text(table, "finding", verdict_of(row));
    if (!subject || !subject->reference_is_sound)
        return;
    set_number(table, "reference_period", subject->reference->rate.value);
    if (subject->recommended)
        set_number(table, "recommended_period", subject->recommended->rate.value);
    if (isnan(row->distortion.distance))
        return;
    set_number(table, "profile_distance", row->distortion.distance);
    set_number(table, "profile_noise", row->distortion.noise);
    dc_table_set(table, "distorted", dc_bool_cell(row->distortion.distorted));
    if (row->unmultiplexed)
        dc_table_set(table, "shares_moved", dc_bool_cell(row->shares_moved));
    dc_table_set(table, "in_step", dc_bool_cell(row->out_of_step));
    if (row->out_of_step)
        set_number(table, "suggested_period", round(row->out_of_step->total.period));
}

struct dc_table *sample_table(struct dc_pool *pool, const struct dc_sample_study *study)
{
    static const char *const views[] = {
        [DC_DATA_PLACES] = "data", [DC_DATA_REGIONS] = "regions", [DC_DATA_LEVELS] = "levels"};
    struct dc_table *table = dc_table_new(pool, columns, DC_LENGTH(columns));
    dc_each (each, &study->rows) {
        const struct dc_sampling *row = *each;
        dc_table_add_row(table);
        set_identity(table, row);
        set_total(table, row);
        set_judgement(table, row);
        set_table(table, "profile", profile_table(pool, study, row));
        set_latency(table, &row->data[DC_DATA_LEVELS].latencies);
        for (enum dc_data_view view = 0; view < DC_DATA_VIEWS; view++)
            if (row->data[view].samples > 0)
                set_table(table, views[view],
                          sample_data_table(pool, study, row, view, MAX_LISTED_DATA));
    }
    return table;
}

struct dc_table *sample_references(struct dc_pool *pool, const struct dc_sample_study *study)
{
    static const struct dc_column fields[] = {{.name = "event"},   {.name = "privilege"},
                                              {.name = "period"},  {.name = "runs"},
                                              {.name = "samples"}, {.name = "profile"}};
    struct dc_table *table = dc_table_new(pool, fields, DC_LENGTH(fields));
    dc_each (subject, &study->subjects) {
        const struct dc_sampling *reference = (*subject)->reference;
        if (!(*subject)->reference_is_sound)
            continue;
        dc_table_add_row(table);
        set_text(table, "event", reference->planned->event->name);
        set_text(table, "privilege", dc_privilege_names[reference->planned->privilege]);
        set_number(table, "period", reference->rate.value);
        set_number(table, "runs", reference->runs.len);
        set_number(table, "samples", reference->total.samples);
        set_table(table, "profile", profile_table(pool, study, reference));
    }
    return table;
}
