/* Which rows each gate is about, and what it means when it finds none to judge. */
#include "analysis/gate/gate.h"

#include <math.h>
#include <string.h>

#include "analysis/gate/rules.h"
#include "analysis/naming.h"
#include "event/event.h"

const char *const dc_outcome_names[] = {"skipped", "passed", "undecided", "failed", NULL};

enum { MOST_NAMES = 4 };

/* From the widest to the narrowest. */
enum reach { EVERY_EVENT, GLOB, ONE_EVENT };

struct scope {
    const char *event; /* less its privilege */
    enum reach reach;
    bool one_privilege;
};

struct court {
    struct dc_pool *pool;
    const struct dc_gates *gates;
    const struct dc_summary *summary;
    struct scope *scopes;           /* follows the gates */
    struct dc_comparison baselines; /* the baseline, then the summary; empty without one */
    struct dc_naming naming;
    struct dc_judgement judgement;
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

static const struct scope *scope(const struct court *court, const struct dc_gate *gate)
{
    return &court->scopes[gate - court->gates->list.at];
}

static int narrowness(const struct court *court, const struct dc_gate *gate)
{
    return 2 * (int)scope(court, gate)->reach + scope(court, gate)->one_privilege;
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

static bool is_overridden(const struct court *court, const struct dc_gate *gate,
                          const struct dc_key *key)
{
    dc_each (other, &court->gates->list)
        if (other->kind == gate->kind && narrowness(court, other) > narrowness(court, gate) &&
            names(other, key))
            return true;
    return false;
}

static struct dc_ruling blank_ruling(const struct dc_gate *gate, const char *subject)
{
    return (struct dc_ruling){.gate = gate,
                              .subject = subject,
                              .outcome = DC_UNDECIDED,
                              .value = NAN,
                              .low = NAN,
                              .high = NAN};
}

static bool may_skip(const struct court *court, const struct dc_gate *gate, enum dc_excuse excuse)
{
    enum reach reach = scope(court, gate)->reach;
    return excuse == DC_EXCUSE_ZERO ? reach != ONE_EVENT
                                    : excuse == DC_EXCUSE_ABSENT && reach == EVERY_EVENT;
}

/* Gives whether the row was the gate's to hear. It may be the baseline's alone. */
static bool hear(struct court *court, const struct dc_gate *gate, const struct dc_row *row,
                 const struct dc_row *baseline)
{
    const struct dc_key *key = &(row ? row : baseline)->series->key;
    if (!is_about(gate, key) || is_overridden(court, gate, key))
        return false;
    struct dc_hearing hearing = {
        .pool = court->pool,
        .baseline = baseline,
        .min_runs = court->gates->min_runs,
        .ruling = blank_ruling(gate, dc_row_name(court->pool, &court->naming, key)),
    };
    hearing.ruling.row = row;
    hearing.ruling.key = key;
    dc_hear(&hearing);
    if (may_skip(court, gate, hearing.excuse))
        hearing.ruling.outcome = DC_SKIPPED;
    dc_append(court->pool, &court->judgement.rulings, hearing.ruling);
    return true;
}

static const char *no_such_event(const struct court *court, const struct dc_gate *gate)
{
    struct dc_nearest nearest = {.word = scope(court, gate)->event};
    dc_each (row, &court->summary->rows)
        dc_nearest_offer(&nearest, row->series->key.event);
    if (dc_same(nearest.best, nearest.word))
        return "not measured at that privilege";
    if (nearest.best)
        return dc_format(court->pool, "no such event; did you mean '%s'?", nearest.best);
    return "no such event";
}

/* For a gate that heard no row. */
static void rule_on_nothing(struct court *court, struct dc_ruling *ruling)
{
    const struct dc_gate *gate = ruling->gate;
    bool named = false, about = false;
    dc_each (row, &court->summary->rows) {
        named |= names(gate, &row->series->key);
        about |= is_about(gate, &row->series->key);
    }
    if (about) {
        ruling->outcome = DC_SKIPPED;
        ruling->reason = "narrower limits cover all its rows";
    } else if (named) {
        ruling->reason = on_multiplexed(gate)
                             ? "nothing was multiplexed; measure with --mux off,on"
                             : "there are only multiplexed counts; measure with --mux off";
    } else {
        ruling->reason = gate->events ? no_such_event(court, gate) : "there are no rows";
    }
}

/* Skipping is never silent: a note for each reason. Gives the reasons. */
static dc_strings note_skips(struct court *court, const struct dc_gate *gate, size_t first)
{
    struct dc_pool *pool = court->pool;
    const struct dc_ruling *rulings = court->judgement.rulings.at;
    size_t end = court->judgement.rulings.len;
    dc_strings reasons = {0};
    for (size_t i = first; i < end; i++)
        if (rulings[i].outcome == DC_SKIPPED)
            dc_add_once(pool, &reasons, "%s", rulings[i].reason);
    dc_each (reason, &reasons) {
        dc_strings subjects = {0};
        for (size_t i = first; i < end; i++)
            if (rulings[i].outcome == DC_SKIPPED && dc_same(rulings[i].reason, *reason))
                dc_append(pool, &subjects, rulings[i].subject);
        dc_add_once(pool, &court->judgement.notes, "%s skipped %s: %s.", gate->text,
                    dc_join_prose(pool, &subjects, MOST_NAMES), *reason);
    }
    return reasons;
}

/* Events that a gate names but never sees, since none of their rows is of the kind it judges. */
static void note_unseen(struct court *court, const struct dc_gate *gate)
{
    struct dc_dataset *seen = dc_dataset_new(); /* as a set of keys */
    dc_strings unseen = {0};
    for (int pass = 0; pass < 2; pass++) {
        dc_each (row, &court->summary->rows) {
            const struct dc_key *key = &row->series->key;
            struct dc_key event = {.event = key->event, .privilege = key->privilege};
            if (!(pass ? names(gate, key) : is_about(gate, key)) || dc_dataset_find(seen, &event))
                continue;
            dc_dataset_series(seen, &event, row->series->source);
            if (pass)
                dc_append(court->pool, &unseen, dc_key_label(court->pool, &event));
        }
    }
    dc_dataset_free(seen);
    if (unseen.len)
        dc_add_once(court->pool, &court->judgement.notes, "%s did not judge %s: %s multiplexed.",
                    gate->text, dc_join_prose(court->pool, &unseen, MOST_NAMES),
                    on_multiplexed(gate) ? "never" : "always");
}

/* An event is often zero or forbidden at one privilege, and fine at another. */
static void note_privileges(struct court *court, const struct dc_gate *gate, size_t first)
{
    if (scope(court, gate)->reach != ONE_EVENT)
        return;
    bool passed[DC_ALL + 1] = {0}, other[DC_ALL + 1] = {0};
    for (size_t i = first; i < court->judgement.rulings.len; i++) {
        const struct dc_ruling *ruling = &court->judgement.rulings.at[i];
        (ruling->outcome == DC_PASSED ? passed : other)[ruling->key->privilege] = true;
    }
    if ((passed[DC_USER] && !other[DC_USER] && other[DC_ALL]) ||
        (passed[DC_ALL] && !other[DC_ALL] && other[DC_USER]))
        dc_add_once(court->pool, &court->judgement.notes,
                    "An event's bare name means every privilege that was measured. To judge one, "
                    "add :u for user, :k for kernel or :uk for all.");
}

static void try_gate(struct court *court, const struct dc_gate *gate)
{
    size_t first = court->judgement.rulings.len, heard = 0;
    if (gate->kind == DC_GATE_CHANGE) {
        dc_each (line, &court->baselines.lines)
            heard += hear(court, gate, line->rows[1], line->rows[0]);
    } else {
        dc_each (row, &court->summary->rows)
            heard += hear(court, gate, row, NULL);
    }
    dc_strings excuses = note_skips(court, gate, first);
    if (heard) {
        note_unseen(court, gate);
        note_privileges(court, gate, first);
    }
    for (size_t i = first; i < first + heard; i++)
        if (court->judgement.rulings.at[i].outcome != DC_SKIPPED)
            return;
    struct dc_ruling whole = blank_ruling(gate, gate->events ? gate->events : "every event");
    if (heard)
        whole.reason = dc_format(court->pool, "nothing is left to judge (%s)",
                                 dc_join(court->pool, &excuses, "; "));
    else
        rule_on_nothing(court, &whole);
    dc_append(court->pool, &court->judgement.rulings, whole);
}

static void pair_with_baseline(struct court *court)
{
    struct dc_pool *pool = court->pool;
    dc_sides sides = {0};
    dc_append(pool, &sides, {"baseline", court->gates->baseline});
    dc_append(pool, &sides, {"now", court->summary});
    court->baselines = dc_compare(pool, sides);
    dc_strings changes = {0};
    dc_each (difference, &court->baselines.differences)
        dc_append(pool, &changes,
                  dc_format(pool, "%s was '%s' and is '%s'", difference->what,
                            difference->values.at[0], difference->values.at[1]));
    if (changes.len)
        dc_add_once(pool, &court->judgement.notes,
                    "The baseline was measured differently, which may itself move the counts: %s.",
                    dc_join(pool, &changes, "; "));
    dc_each (line, &court->baselines.lines)
        if (!line->rows[1] && dc_same(line->key.workload, line->rows[0]->series->key.workload))
            dc_naming_add(&court->naming, &line->rows[0]->series->key);
}

struct dc_judgement dc_judge(struct dc_pool *pool, const struct dc_gates *gates,
                             const struct dc_summary *summary)
{
    struct court court = {.pool = pool,
                          .gates = gates,
                          .summary = summary,
                          .scopes = dc_new(pool, struct scope, gates->list.len)};
    for (size_t i = 0; i < gates->list.len; i++)
        court.scopes[i] = scope_of(pool, &gates->list.at[i]);
    dc_each (row, &summary->rows)
        dc_naming_add(&court.naming, &row->series->key);
    if (gates->baseline)
        pair_with_baseline(&court);
    dc_each (gate, &gates->list)
        try_gate(&court, gate);

    struct dc_judgement *judgement = &court.judgement;
    dc_each (ruling, &judgement->rulings) {
        judgement->counts[ruling->outcome]++;
        judgement->outcome = DC_MAX(judgement->outcome, ruling->outcome);
    }
    if (judgement->outcome == DC_SKIPPED)
        judgement->outcome = DC_UNDECIDED;
    return *judgement;
}
