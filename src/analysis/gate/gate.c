/* Which rows each gate is about, and what it means when it finds none. */
#include "analysis/gate/gate.h"

#include <math.h>
#include <string.h>

#include "analysis/compare/findings.h"
#include "analysis/drift.h"
#include "analysis/gate/rules.h"
#include "analysis/naming.h"
#include "event/event.h"
#include "record/notes.h"

const char *const dc_outcome_names[] = {"skipped", "passed", "undecided", "failed", NULL};

/* From the widest to the narrowest. */
enum reach { EVERY_EVENT, GLOB, ONE_EVENT };

struct gate_scope {
    const char *event; /* less its privilege */
    enum reach reach;
    bool one_privilege;
    const char *part; /* after the @, or NULL */
};

struct gate_context {
    struct dc_pool *pool;
    const struct dc_gates *gates;
    const struct dc_summary *summary;
    struct gate_scope *scopes;      /* follows the gates */
    struct dc_comparison baselines; /* the baseline and the summary, or else its workloads */
    struct dc_naming naming;
    struct dc_gate_report report;
};

static struct gate_scope scope_of(struct dc_pool *pool, const struct dc_gate *gate)
{
    struct gate_scope scope = {.event = "*"};
    enum dc_privilege privilege;
    if (gate->events) {
        size_t length = strcspn(gate->events, "@");
        scope.part = gate->events[length] ? gate->events + length + 1 : NULL;
        scope.one_privilege = dc_event_split_privilege(pool, dc_strndup(pool, gate->events, length),
                                                       &scope.event, &privilege);
    }
    if (!dc_same(scope.event, "*"))
        scope.reach = strpbrk(scope.event, "*?[") ? GLOB : ONE_EVENT;
    return scope;
}

static const struct gate_scope *scope(const struct gate_context *context,
                                      const struct dc_gate *gate)
{
    return &context->scopes[gate - context->gates->list.at];
}

static int narrowness(const struct gate_context *context, const struct dc_gate *gate)
{
    const struct gate_scope *own = scope(context, gate);
    int of_part = !own->part ? 0 : strpbrk(own->part, "*?[") ? 1 : 2;
    return 6 * of_part + 2 * (int)own->reach + own->one_privilege;
}

static bool names(const struct dc_gate *gate, const struct dc_key *key)
{
    return !gate->events || dc_key_matches(key, gate->events);
}

static bool on_multiplexed(const struct dc_gate *gate)
{
    return gate->kind >= DC_GATE_ERROR;
}

static bool is_about(const struct dc_gate *gate, const struct dc_key *key)
{
    return on_multiplexed(gate) == (key->mux != DC_MUX_OFF) && names(gate, key);
}

static bool is_overridden(const struct gate_context *context, const struct dc_gate *gate,
                          const struct dc_key *key)
{
    dc_each (other, &context->gates->list)
        if (other->kind == gate->kind && narrowness(context, other) > narrowness(context, gate) &&
            names(other, key))
            return true;
    return false;
}

struct dc_gate_result dc_gate_blank_result(const struct dc_gate *gate)
{
    return (struct dc_gate_result){.gate = gate,
                                   .subject = gate->events ? gate->events : "every event",
                                   .outcome = DC_UNDECIDED,
                                   .value = NAN,
                                   .low = NAN,
                                   .high = NAN};
}

static bool may_skip(const struct gate_context *context, const struct dc_gate *gate,
                     enum dc_skip_reason reason)
{
    enum reach reach = scope(context, gate)->reach;
    return reason == DC_SKIP_ZERO ? reach != ONE_EVENT
                                  : reason == DC_SKIP_ABSENT && reach == EVERY_EVENT;
}

/* Adds a result if the gate is about the row, which may be in the baseline alone. */
static void evaluate(struct gate_context *context, const struct dc_gate *gate,
                     const struct dc_row *row, const struct dc_row *baseline)
{
    const struct dc_key *key = &(row ? row : baseline)->series->key;
    if (!is_about(gate, key) || is_overridden(context, gate, key))
        return;
    struct dc_gate_evaluation evaluation = {
        .pool = context->pool,
        .baseline = baseline,
        .min_runs = context->gates->min_runs,
        .result = dc_gate_blank_result(gate),
    };
    evaluation.result.subject = dc_row_name(context->pool, &context->naming, key);
    evaluation.result.row = row;
    evaluation.result.baseline = baseline;
    evaluation.result.key = key;
    dc_gate_evaluate(&evaluation);
    if (evaluation.drifts)
        dc_add_drift_finding(context->pool, &context->report.findings, key);
    if (may_skip(context, gate, evaluation.skip)) {
        evaluation.result.outcome = DC_SKIPPED;
        dc_finding_add_row(
            context->pool, &context->report.findings, DC_CODE_GATE_SKIPPED, key,
            dc_format(context->pool, "skipped by %s: %s.", gate->text, evaluation.result.reason),
            NULL);
    }
    dc_append(context->pool, &context->report.results, evaluation.result);
}

static const char *no_such_event(const struct gate_context *context, const struct dc_gate *gate)
{
    const char *part = scope(context, gate)->part;
    bool has_part = !part;
    dc_each (row, &context->summary->rows)
        has_part =
            has_part || dc_key_matches(&row->series->key, dc_format(context->pool, "*@%s", part));
    if (!has_part)
        return "no such region or thread";
    struct dc_nearest nearest = {.word = scope(context, gate)->event};
    dc_each (row, &context->summary->rows)
        dc_nearest_offer(&nearest, row->series->key.event);
    if (dc_same(nearest.best, nearest.word))
        return "not measured at that privilege";
    if (nearest.best)
        return dc_format(context->pool, "no such event; did you mean '%s'?", nearest.best);
    return "no such event";
}

/* For a gate that was about no row. */
static void explain_no_rows(struct gate_context *context, struct dc_gate_result *result)
{
    const struct dc_gate *gate = result->gate;
    bool named = false, about = false;
    dc_each (row, &context->summary->rows) {
        named |= names(gate, &row->series->key);
        about |= is_about(gate, &row->series->key);
    }
    if (about) {
        result->outcome = DC_SKIPPED;
        result->reason = "narrower limits cover all its rows";
    } else if (named) {
        result->reason = on_multiplexed(gate)
                             ? "nothing was multiplexed; measure with --mux off,on"
                             : "there are only multiplexed counts; measure with --mux off";
    } else {
        result->reason = gate->events ? no_such_event(context, gate) : "there are no rows";
    }
}

static const char *event_label(struct dc_pool *pool, const struct dc_key *key)
{
    return dc_key_label(pool, &(struct dc_key){.event = key->event, .privilege = key->privilege});
}

/* Events that a gate names but never sees, since none of their rows is of its kind. */
static void add_unseen(struct gate_context *context, const struct dc_gate *gate)
{
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map seen = {0};
    dc_each (row, &context->summary->rows)
        if (is_about(gate, &row->series->key))
            dc_map_add(scratch, &seen, event_label(scratch, &row->series->key));
    const char *clause = dc_format(scratch, "%s multiplexed, so %s does not apply.",
                                   on_multiplexed(gate) ? "never" : "always", gate->text);
    dc_each (row, &context->summary->rows) {
        const struct dc_key *key = &row->series->key;
        if (names(gate, key) && !dc_map_find(&seen, event_label(scratch, key)))
            dc_finding_add_row(context->pool, &context->report.findings, DC_CODE_GATE_SCOPE, key,
                               clause, NULL);
    }
    dc_pool_free(scratch);
}

/* An event is often zero or forbidden at one privilege, and fine at another. */
static void add_privilege_hint(struct gate_context *context, const struct dc_gate *gate,
                               size_t first)
{
    if (scope(context, gate)->reach != ONE_EVENT)
        return;
    bool passed[DC_ALL + 1] = {0}, other[DC_ALL + 1] = {0};
    for (size_t i = first; i < context->report.results.len; i++) {
        const struct dc_gate_result *result = &context->report.results.at[i];
        (result->outcome == DC_PASSED ? passed : other)[result->key->privilege] = true;
    }
    if ((passed[DC_USER] && !other[DC_USER] && other[DC_ALL]) ||
        (passed[DC_ALL] && !other[DC_ALL] && other[DC_USER]))
        dc_finding_add(context->pool, &context->report.findings, DC_CODE_GATE_SCOPE,
                       "An event's bare name means every privilege that was measured.",
                       "To name one, add :u for user, :k for kernel or :uk for all.");
}

static void evaluate_gate(struct gate_context *context, const struct dc_gate *gate)
{
    struct dc_gate_report *report = &context->report;
    size_t first = report->results.len;
    if (gate->kind == DC_GATE_CHANGE && gate->has_sign)
        dc_finding_add(context->pool, &report->findings, DC_CODE_GATE_SCOPE,
                       dc_format(context->pool,
                                 "%s limits a fall as well as a rise, despite its sign.",
                                 gate->text),
                       "For one of them, use --max-increase or --max-decrease.");
    if (dc_gate_is_on_change(gate->kind)) {
        dc_each (line, &context->baselines.lines)
            for (size_t side = 1; side < context->baselines.sides.len; side++)
                if (line->rows[side] || line->rows[0])
                    evaluate(context, gate, line->rows[side], line->rows[0]);
    } else {
        dc_each (row, &context->summary->rows)
            evaluate(context, gate, row, NULL);
    }
    struct dc_gate_result whole = dc_gate_blank_result(gate);
    if (report->results.len == first) {
        explain_no_rows(context, &whole);
    } else {
        add_unseen(context, gate);
        add_privilege_hint(context, gate, first);
        dc_strings skip_reasons = {0};
        for (size_t i = first; i < report->results.len; i++) {
            if (report->results.at[i].outcome != DC_SKIPPED)
                return;
            dc_add_once(context->pool, &skip_reasons, "%s", report->results.at[i].reason);
        }
        whole.reason = dc_format(context->pool, "every row was skipped (%s)",
                                 dc_join(context->pool, &skip_reasons, "; "));
    }
    dc_append(context->pool, &report->results, whole);
}

void dc_add_baseline_findings(struct dc_pool *pool, struct dc_findings *findings,
                              const struct dc_summary *baseline)
{
    struct dc_side side = {"baseline", baseline};
    dc_add_side_findings(pool, findings, &(dc_sides){.at = &side, .len = 1});
}

/* The first that is known and is not the baseline's. */
static const char *other_value(const struct dc_difference *difference)
{
    dc_each (value, &difference->values)
        if (*value && !dc_same(*value, difference->values.at[0]))
            return *value;
    return "the same";
}

static void add_differences(struct gate_context *context)
{
    static const char differently[] =
        "The baseline was measured differently, which may itself move the counts";
    static const struct {
        enum dc_code code;
        const char *opening, *remedy;
    } kinds[] = {
        {DC_CODE_EXECUTABLE_DIFFERS, "The baseline is of another build", NULL},
        {DC_CODE_MACHINE_DIFFERS, differently, NULL},
        {DC_CODE_METHOD_DIFFERS, differently, NULL},
        {DC_CODE_ENVIRONMENT_DIFFERS, differently, DC_ENVIRONMENT_REMEDY},
    };
    struct dc_pool *pool = context->pool;
    for (size_t i = 0; i < DC_LENGTH(kinds); i++) {
        dc_strings changes = {0};
        dc_each (difference, &context->baselines.differences)
            if (difference->values.at[0] && dc_difference_code(difference) == kinds[i].code)
                dc_append(pool, &changes,
                          dc_format(pool, "%s was '%s' and is '%s'", difference->what,
                                    difference->values.at[0], other_value(difference)));
        if (changes.len)
            dc_finding_add(
                pool, &context->report.findings, kinds[i].code,
                dc_format(pool, "%s: %s.", kinds[i].opening, dc_join(pool, &changes, "; ")),
                kinds[i].remedy);
    }
}

static void pair_with_baseline(struct gate_context *context)
{
    struct dc_pool *pool = context->pool;
    dc_sides sides = {0};
    dc_append(pool, &sides, {"baseline", context->gates->baseline});
    dc_append(pool, &sides, {"now", context->summary});
    context->baselines = dc_compare(pool, sides);
    add_differences(context);
    dc_add_baseline_findings(pool, &context->report.findings, context->gates->baseline);
    dc_each (line, &context->baselines.lines)
        if (!line->rows[1] && dc_same(line->key.workload, line->rows[0]->series->key.workload))
            dc_naming_add(&context->naming, &line->rows[0]->series->key);
}

/* With only one, the gates on changes find no row. */
static void pair_with_first_workload(struct gate_context *context)
{
    struct dc_pool *pool = context->pool;
    bool is_needed = false;
    dc_each (gate, &context->gates->list)
        is_needed |= dc_gate_is_on_change(gate->kind);
    if (!is_needed || dc_compare_by(pool, context->summary, DC_BY_WORKLOAD, &context->baselines,
                                    &(struct dc_error){0}))
        return;
    dc_finding_add(pool, &context->report.findings, DC_CODE_GATE_SCOPE,
                   dc_format(pool, "The baseline is the first workload, %s.",
                             context->baselines.sides.at->label),
                   NULL);
    add_differences(context);
}

struct dc_gate_report dc_gates_evaluate(struct dc_pool *pool, const struct dc_gates *gates,
                                        const struct dc_summary *summary)
{
    struct gate_context context = {.pool = pool,
                                   .gates = gates,
                                   .summary = summary,
                                   .scopes = dc_new(pool, struct gate_scope, gates->list.len)};
    for (size_t i = 0; i < gates->list.len; i++)
        context.scopes[i] = scope_of(pool, &gates->list.at[i]);
    dc_each (row, &summary->rows)
        dc_naming_add(&context.naming, &row->series->key);
    context.report.configurations = dc_count_configurations(summary->dataset);
    dc_findings_merge(pool, &context.report.findings, &summary->findings);
    if (gates->baseline)
        pair_with_baseline(&context);
    else
        pair_with_first_workload(&context);
    dc_each (gate, &gates->list)
        evaluate_gate(&context, gate);

    struct dc_gate_report *report = &context.report;
    dc_each (result, &report->results) {
        report->counts[result->outcome]++;
        report->outcome = DC_MAX(report->outcome, result->outcome);
    }
    if (report->outcome == DC_SKIPPED)
        report->outcome = DC_UNDECIDED;
    return *report;
}
