/* Which rows each gate is about, and what it means when it finds none to judge. */
#include "analysis/gate/gate.h"

#include <math.h>
#include <string.h>

#include "analysis/gate/rules.h"
#include "analysis/naming.h"
#include "event/event.h"

const char *const dc_outcome_names[] = {"skipped", "passed", "undecided", "failed", NULL};

enum { MAX_NAMES = 4 };

/* From the widest to the narrowest. */
enum reach { EVERY_EVENT, GLOB, ONE_EVENT };

struct scope {
    const char *event; /* less its privilege */
    enum reach reach;
    bool one_privilege;
};

struct context {
    struct dc_pool *pool;
    const struct dc_gates *gates;
    const struct dc_summary *summary;
    struct scope *scopes;           /* follows the gates */
    struct dc_comparison baselines; /* the baseline, then the summary; empty without one */
    struct dc_naming naming;
    struct dc_gate_report report;
};

static struct scope scope_of(struct dc_pool *pool, const struct dc_gate *gate)
{
    struct scope scope = {.event = "*"};
    enum dc_privilege privilege;
    if (gate->events)
        scope.one_privilege =
            dc_event_split_privilege(pool, gate->events, &scope.event, &privilege);
    if (!dc_same(scope.event, "*"))
        scope.reach = strpbrk(scope.event, "*?[") ? GLOB : ONE_EVENT;
    return scope;
}

static const struct scope *scope(const struct context *context, const struct dc_gate *gate)
{
    return &context->scopes[gate - context->gates->list.at];
}

static int narrowness(const struct context *context, const struct dc_gate *gate)
{
    return 2 * (int)scope(context, gate)->reach + scope(context, gate)->one_privilege;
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

static bool is_overridden(const struct context *context, const struct dc_gate *gate,
                          const struct dc_key *key)
{
    dc_each (other, &context->gates->list)
        if (other->kind == gate->kind && narrowness(context, other) > narrowness(context, gate) &&
            names(other, key))
            return true;
    return false;
}

static struct dc_gate_result blank_result(const struct dc_gate *gate, const char *subject)
{
    return (struct dc_gate_result){.gate = gate,
                                   .subject = subject,
                                   .outcome = DC_UNDECIDED,
                                   .value = NAN,
                                   .low = NAN,
                                   .high = NAN};
}

static bool may_skip(const struct context *context, const struct dc_gate *gate,
                     enum dc_skip_reason excuse)
{
    enum reach reach = scope(context, gate)->reach;
    return excuse == DC_SKIP_ZERO ? reach != ONE_EVENT
                                  : excuse == DC_SKIP_ABSENT && reach == EVERY_EVENT;
}

/* Gives whether the row was the gate's to hear. It may be the baseline's alone. */
static bool evaluate(struct context *context, const struct dc_gate *gate, const struct dc_row *row,
                     const struct dc_row *baseline)
{
    const struct dc_key *key = &(row ? row : baseline)->series->key;
    if (!is_about(gate, key) || is_overridden(context, gate, key))
        return false;
    struct dc_gate_evaluation evaluation = {
        .pool = context->pool,
        .baseline = baseline,
        .min_runs = context->gates->min_runs,
        .result = blank_result(gate, dc_row_name(context->pool, &context->naming, key)),
    };
    evaluation.result.row = row;
    evaluation.result.key = key;
    dc_gate_evaluate(&evaluation);
    if (may_skip(context, gate, evaluation.excuse))
        evaluation.result.outcome = DC_SKIPPED;
    dc_append(context->pool, &context->report.results, evaluation.result);
    return true;
}

static const char *no_such_event(const struct context *context, const struct dc_gate *gate)
{
    struct dc_nearest nearest = {.word = scope(context, gate)->event};
    dc_each (row, &context->summary->rows)
        dc_nearest_offer(&nearest, row->series->key.event);
    if (dc_same(nearest.best, nearest.word))
        return "not measured at that privilege";
    if (nearest.best)
        return dc_format(context->pool, "no such event; did you mean '%s'?", nearest.best);
    return "no such event";
}

/* For a gate that heard no row. */
static void rule_on_nothing(struct context *context, struct dc_gate_result *result)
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

/* Skipping is never silent: a note for each reason. Gives the reasons. */
static dc_strings note_skips(struct context *context, const struct dc_gate *gate, size_t first)
{
    struct dc_pool *pool = context->pool;
    const struct dc_gate_result *results = context->report.results.at;
    size_t end = context->report.results.len;
    dc_strings reasons = {0};
    for (size_t i = first; i < end; i++)
        if (results[i].outcome == DC_SKIPPED)
            dc_add_once(pool, &reasons, "%s", results[i].reason);
    dc_each (reason, &reasons) {
        dc_strings subjects = {0};
        for (size_t i = first; i < end; i++)
            if (results[i].outcome == DC_SKIPPED && dc_same(results[i].reason, *reason))
                dc_append(pool, &subjects, results[i].subject);
        dc_add_once(pool, &context->report.notes, "%s skipped %s: %s.", gate->text,
                    dc_join_prose(pool, &subjects, MAX_NAMES), *reason);
    }
    return reasons;
}

/* Events that a gate names but never sees, since none of their rows is of the kind it judges. */
static void note_unseen(struct context *context, const struct dc_gate *gate)
{
    struct dc_dataset *seen = dc_dataset_new(); /* as a set of keys */
    dc_strings unseen = {0};
    for (int pass = 0; pass < 2; pass++) {
        dc_each (row, &context->summary->rows) {
            const struct dc_key *key = &row->series->key;
            struct dc_key event = {.event = key->event, .privilege = key->privilege};
            if (!(pass ? names(gate, key) : is_about(gate, key)) || dc_dataset_find(seen, &event))
                continue;
            dc_dataset_series(seen, &event, row->series->method.source);
            if (pass)
                dc_append(context->pool, &unseen, dc_key_label(context->pool, &event));
        }
    }
    dc_dataset_free(seen);
    if (unseen.len)
        dc_add_once(context->pool, &context->report.notes, "%s did not judge %s: %s multiplexed.",
                    gate->text, dc_join_prose(context->pool, &unseen, MAX_NAMES),
                    on_multiplexed(gate) ? "never" : "always");
}

/* An event is often zero or forbidden at one privilege, and fine at another. */
static void note_privileges(struct context *context, const struct dc_gate *gate, size_t first)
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
        dc_add_once(context->pool, &context->report.notes,
                    "An event's bare name means every privilege that was measured. To judge one, "
                    "add :u for user, :k for kernel or :uk for all.");
}

static void try_gate(struct context *context, const struct dc_gate *gate)
{
    size_t first = context->report.results.len, heard = 0;
    if (gate->kind == DC_GATE_CHANGE) {
        dc_each (line, &context->baselines.lines)
            heard += evaluate(context, gate, line->rows[1], line->rows[0]);
    } else {
        dc_each (row, &context->summary->rows)
            heard += evaluate(context, gate, row, NULL);
    }
    dc_strings excuses = note_skips(context, gate, first);
    if (heard) {
        note_unseen(context, gate);
        note_privileges(context, gate, first);
    }
    for (size_t i = first; i < first + heard; i++)
        if (context->report.results.at[i].outcome != DC_SKIPPED)
            return;
    struct dc_gate_result whole = blank_result(gate, gate->events ? gate->events : "every event");
    if (heard)
        whole.reason = dc_format(context->pool, "nothing is left to judge (%s)",
                                 dc_join(context->pool, &excuses, "; "));
    else
        rule_on_nothing(context, &whole);
    dc_append(context->pool, &context->report.results, whole);
}

static void pair_with_baseline(struct context *context)
{
    struct dc_pool *pool = context->pool;
    dc_sides sides = {0};
    dc_append(pool, &sides, {"baseline", context->gates->baseline});
    dc_append(pool, &sides, {"now", context->summary});
    context->baselines = dc_compare(pool, sides);
    dc_strings changes = {0};
    dc_each (difference, &context->baselines.differences)
        dc_append(pool, &changes,
                  dc_format(pool, "%s was '%s' and is '%s'", difference->what,
                            difference->values.at[0], difference->values.at[1]));
    if (changes.len)
        dc_add_once(pool, &context->report.notes,
                    "The baseline was measured differently, which may itself move the counts: %s.",
                    dc_join(pool, &changes, "; "));
    dc_each (line, &context->baselines.lines)
        if (!line->rows[1] && dc_same(line->key.workload, line->rows[0]->series->key.workload))
            dc_naming_add(&context->naming, &line->rows[0]->series->key);
}

struct dc_gate_report dc_gates_evaluate(struct dc_pool *pool, const struct dc_gates *gates,
                                        const struct dc_summary *summary)
{
    struct context context = {.pool = pool,
                              .gates = gates,
                              .summary = summary,
                              .scopes = dc_new(pool, struct scope, gates->list.len)};
    for (size_t i = 0; i < gates->list.len; i++)
        context.scopes[i] = scope_of(pool, &gates->list.at[i]);
    dc_each (row, &summary->rows)
        dc_naming_add(&context.naming, &row->series->key);
    if (gates->baseline)
        pair_with_baseline(&context);
    dc_each (gate, &gates->list)
        try_gate(&context, gate);

    struct dc_gate_report *report = &context.report;
    dc_each (result, &report->results) {
        report->counts[result->outcome]++;
        report->outcome = DC_MAX(report->outcome, result->outcome);
    }
    if (report->outcome == DC_SKIPPED)
        report->outcome = DC_UNDECIDED;
    return *report;
}
