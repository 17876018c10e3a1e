#include "measure/layout.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "measure/by_function.h"
#include "plan/by_function.h"
#include "plan/perf_command.h"

static struct dc_header_row describe(struct dc_pool *pool, const struct dc_machine *machine,
                                     const struct dc_plan_cell *cell,
                                     const struct dc_planned_event *planned)
{
    const struct dc_configuration *config = cell->config;
    const struct dc_event *event = planned->event;
    const struct dc_key key = {
        .workload = config->name,
        .set = cell->set,
        .parameters = config->parameters,
        .event = event->name,
        .copy = planned->copy,
        .privilege = planned->privilege,
        .mux = cell->mux,
        .counters = cell->counters,
        .slots = cell->slots,
        .slice_ns = cell->slice_ns,
    };
    const struct dc_method method = {
        .source = dc_planned_source(planned),
        .unit = event->unit,
        .scale = event->scale,
        .group = event->group,
        .filter = event->filter,
        .encodings = dc_event_labels(pool, machine, event),
        .command = *config->workload.argv ? dc_quote_command(pool, config->workload.argv) : NULL,
        .controls = dc_controls_text(pool, &config->workload.controls),
        .reference = planned->reference,
        .from_glob = event->from_glob,
        .system_wide = config->scope.system_wide && !dc_is_time(planned),
        .by_thread = config->per_thread && !dc_is_time(planned),
        .attached = config->workload.attach.kind,
        .has_intervals = config->interval_ns && !event->provider && !dc_is_time(planned),
        .by_function = dc_is_split(cell, planned),
        .by_region = planned->has_regions || (config->functions.len && !dc_is_time(planned)),
        .passes = cell->off_passes,
        .order = planned->order,
        .round_turns = planned->round_turns,
        .turn_group = planned->turn_group,
        .first_slice_ns = cell->first_slice_ns,
        .slowdown_asked = cell->slowdown,
    };
    struct dc_header_row row = {
        .series = {.key = key, .method = method, .status = planned->status, .why = planned->why},
        .combine = config->scope.system_wide ? DC_COMBINE_SCALED : DC_COMBINE_RAW,
    };
    if (config->workload.attach.kind)
        row.combine = DC_COMBINE_WINDOW;
    if (dc_is_time(planned))
        row.combine = DC_COMBINE_UNSCALED;
    if (planned->status == DC_STATUS_OK && planned->is_of_some_cores) {
        row.combine = dc_needs_type_clock(planned) ? DC_COMBINE_ON_TYPE : DC_COMBINE_UNSCALED;
        row.series.why.text = "counts only while the workload is on its core type. The rest of the "
                              "time is not multiplexing, so the count is not scaled up for it.";
        row.series.why.remedy = "Keep the workload there with --stabilize pin=CPU.";
    }
    return row;
}

static void add_rows(struct dc_pool *pool, const struct dc_machine *machine,
                     const struct dc_plan_cell *cell, const dc_pairs *settings,
                     struct dc_header *header)
{
    const char *perf_command = dc_perf_command(pool, machine, cell);
    dc_each (each, &cell->events) {
        struct dc_planned_event *planned = *each;
        if (!planned->recorded)
            continue;
        planned->row = header->rows.len;
        struct dc_header_row row = describe(pool, machine, cell, planned);
        dc_method_take_settings(pool, &row.series.method, settings);
        dc_each (place, &planned->places) {
            row.series.key.place = *place;
            row.series.method.perf_command = perf_command;
            perf_command = NULL;
            dc_append(pool, &header->rows, row);
        }
    }
}

static void stamp(struct dc_pool *pool, struct dc_header *header)
{
    struct timespec now;
    struct tm utc;
    char date[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof(date), "%FT%TZ", gmtime_r(&now.tv_sec, &utc));
    struct dc_random random = dc_random_seed(dc_now() ^ (uint64_t)now.tv_nsec, (uint64_t)getpid());
    header->date = dc_strdup(pool, date);
    header->id = dc_format(pool, "%016" PRIx64, dc_random_next(&random));
}

static void add_remarks(struct dc_pool *pool, const struct dc_plan_cell *cell,
                        struct dc_header *header)
{
    dc_each (planned, &cell->events) {
        const struct dc_event *event = (*planned)->event;
        for (size_t i = 0; event->remark.text && (*planned)->recorded && i < (*planned)->places.len;
             i++)
            dc_finding_add_row(pool, &header->findings, event->remark_code,
                               &header->rows.at[(*planned)->row + i].series.key, event->remark.text,
                               event->remark.remedy);
    }
}

static void invalidate_dead_rows(struct dc_pool *pool, const struct dc_plan_cell *cell,
                                 struct dc_header *header)
{
    dc_each (planned, &cell->events)
        if ((*planned)->meets_dead_counter && (*planned)->recorded)
            for (size_t i = 0; i < (*planned)->places.len; i++)
                dc_add_dead_rotation(pool, &header->findings,
                                     &header->rows.at[(*planned)->row + i].series.key);
}

int dc_lay_out(struct dc_pool *pool, const struct dc_experiment *experiment,
               const struct dc_machine *machine, const struct dc_plan *plan,
               struct dc_header *header, struct dc_error *error)
{
    *header = (struct dc_header){
        .seed = experiment->seed,
        .shard = DC_MAX(experiment->shard, 1),
        .shards = DC_MAX(experiment->shards, 1),
        .machine = dc_machine_fingerprint(pool, machine),
        .derive = experiment->derive,
        .expect = experiment->expect,
        .metrics = plan->metrics,
        .constants = plan->constants,
        .findings = plan->findings,
    };
    stamp(pool, header);
    dc_each (config, &experiment->configs)
        dc_append(pool, &header->configs, dc_configuration_settings(pool, config));
    dc_each (cell, &plan->cells)
        add_rows(pool, machine, *cell,
                 &header->configs.at[(*cell)->config - experiment->configs.at], header);
    /* Findings point at rows, which have now stopped moving. */
    dc_each (cell, &plan->cells)
        add_remarks(pool, *cell, header);
    dc_each (cell, &plan->cells)
        invalidate_dead_rows(pool, *cell, header);
    dc_each (pass, &plan->passes) {
        struct dc_header_pass laid = {.rounds = pass->rounds, .first_shard = pass->first_shard};
        dc_each (planned, &pass->events)
            for (size_t place = 0; (*planned)->recorded && place < (*planned)->places.len; place++)
                dc_append(pool, &laid.rows, (*planned)->row + place);
        dc_append(pool, &header->passes, laid);
    }
    return dc_check_by_function(pool, plan, header, error);
}
