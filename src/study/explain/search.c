/*
 * Two different counts refute a set of controls for good, and usually come within a few runs. So
 * the sets are simply tried from the smallest up, which finds those that only work together and
 * assumes nothing about more controls being better.
 *
 * Equal counts prove less, since rare odd runs may stay away by luck, or stop for reasons of their
 * own. A set that lasts must therefore beat each ablation, which is itself less one control. A coin
 * gives every run to the set or the ablation. Were that control idle, each odd run would be as
 * likely to fall on the set, so k odd runs that all fall on the ablation have a chance of 2^-k.
 */
#include "study/explain/search.h"

#include <math.h>

#include "base/random.h"

const char *const dc_conclusion_names[] = {
    "uncounted", "zero", "deterministic", "explained", "unconfirmed", "unexplained", NULL};

enum {
    MIN_RUNS = 3,  /* that show anything */
    PREVIEW = 5,   /* runs of each single control, for its spread and level */
    NARROWING = 3, /* a smaller gain comes too easily from a quiet spell on the machine */
    SMALLEST_UNIT = 10,
};

/* An ablation's odd runs. */
enum {
    CONVINCING = 10,
    SUFFICIENT = 7, /* once the runs are spent */
    SUGGESTIVE = 3, /* to keep a control, in doubt, beside one that is surely needed */
};

/* In multiples of --runs. */
enum {
    FRESH = 2, /* runs that confirm a set */
    LONG =
        5, /* those that do if a control is in doubt; also an ablation's time to show an odd run */
    SEARCHING = 23,
    CLOSING = 3,
};

/* The set that one event is putting to the test. */
struct candidate_set {
    dc_control_set controls;
    size_t chosen_at; /* how many counts it had then */
    struct dc_history ablations[DC_CONTROLS];
};

struct searcher {
    struct dc_pool *pool;
    struct dc_search *search;
    struct candidate_set *candidates; /* for each event */
    struct dc_random random;
    size_t made;
    double seconds, plain_seconds; /* of all runs, and of those with no control */
};

/* No condition: nothing more is wanted. */
struct request {
    struct dc_condition *condition;
    bool tossed;
    enum dc_control dropped; /* from the condition, if the coin says so */
};

void dc_history_add(struct dc_pool *pool, struct dc_history *history, long double value)
{
    size_t others = 0;
    dc_each (earlier, &history->values)
        others += *earlier != value;
    history->odd = DC_MIN(history->odd + 1, others);
    dc_append(pool, &history->values, value);
}

struct dc_row dc_history_describe(const struct dc_history *history)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_series series = {0};
    dc_each (value, &history->values)
        dc_append(pool, &series.readings, {.value = *value, .flags = DC_READING_NO_RAW});
    struct dc_row row = dc_describe(&series);
    row.series = NULL;
    dc_pool_free(pool);
    return row;
}

static size_t unit_of(unsigned runs)
{
    return DC_MAX(runs, SMALLEST_UNIT);
}

size_t dc_search_limit(unsigned runs)
{
    return (SEARCHING + CLOSING) * unit_of(runs);
}

struct dc_condition *dc_search_condition(const struct dc_search *search, dc_control_set controls)
{
    struct dc_condition *condition = search->conditions.at;
    while (condition->controls != controls)
        condition++;
    return condition;
}

static bool is_spent(const struct searcher *searcher)
{
    const struct dc_search *search = searcher->search;
    size_t limit = SEARCHING * unit_of(search->runs);
    double usual = searcher->plain_seconds / (double)search->conditions.at->attempts;
    return searcher->made >= limit ||
           searcher->seconds > fmax(search->patience, usual * (double)limit);
}

/* Adding controls won't fix a workload that some have broken, and each hang costs a time-out. */
static bool is_broken(const struct dc_search *search, const struct dc_condition *condition)
{
    dc_each (part, &search->conditions)
        if (part->failure && !(part->controls & ~condition->controls))
            return true;
    return false;
}

static bool is_nearly_steady(const struct dc_history *history)
{
    return history->values.len >= PREVIEW && history->odd <= DC_MAX(1, history->values.len / 10);
}

static long double mean_deviation(const struct dc_history *history)
{
    long double median = dc_history_describe(history).median, sum = 0;
    dc_each (value, &history->values)
        sum += fabsl(*value - median);
    return sum / history->values.len;
}

/* For what stays unexplained: the smallest set that nearly does it, or else the largest. */
static struct request settle_for_less(const struct dc_search *search, size_t event)
{
    struct dc_answer *answer = &search->answers[event];
    struct dc_condition *plain = search->conditions.at, *best = plain;
    const struct dc_history *before = &plain->events[event];
    bool mostly_varies = before->odd * 4 > before->values.len, nearly = false;
    for (size_t i = 1; mostly_varies && !nearly && i < search->conditions.len; i++) {
        struct dc_condition *condition = &search->conditions.at[i];
        if (condition->events[event].odd && !is_broken(search, condition)) {
            best = condition;
            nearly = is_nearly_steady(&best->events[event]);
        }
    }
    const struct dc_history *after = &best->events[event];
    answer->conclusion = DC_FOUND_UNEXPLAINED;
    answer->controls = best->controls;
    if (best != plain && after->values.len < (size_t)(nearly ? FRESH : 1) * search->runs)
        return (struct request){.condition = best};
    answer->helps = after->values.len >= SMALLEST_UNIT &&
                    (nearly || NARROWING * mean_deviation(after) < mean_deviation(before));
    return (struct request){0};
}

/* How a set has fared against its ablations. */
struct score {
    size_t min_odd, max_odd;
    dc_control_set doubtful;
    bool is_inconclusive; /* an ablation has stopped varying, so the set can't be shown to do better
                           */
    enum dc_control next; /* the undecided ablation with the fewest runs */
};

static struct score score_of(const struct candidate_set *set, size_t long_run)
{
    struct score score = {.min_odd = SIZE_MAX};
    size_t min_runs = SIZE_MAX;
    for (enum dc_control control = 0; control < DC_CONTROLS; control++) {
        const struct dc_history *ablation = &set->ablations[control];
        if (!(set->controls & 1U << control))
            continue;
        score.min_odd = DC_MIN(score.min_odd, ablation->odd);
        score.max_odd = DC_MAX(score.max_odd, ablation->odd);
        score.doubtful |= ablation->odd < SUFFICIENT ? 1U << control : 0;
        score.is_inconclusive |= !ablation->odd && ablation->values.len >= long_run;
        if (ablation->odd < CONVINCING && ablation->values.len < min_runs) {
            min_runs = ablation->values.len;
            score.next = control;
        }
    }
    return score;
}

/* Gives false if the ablations are inconclusive. */
static bool confirm(struct searcher *searcher, size_t event, struct dc_condition *candidate,
                    struct request *request)
{
    const struct dc_search *search = searcher->search;
    struct candidate_set *set = &searcher->candidates[event];
    size_t counts = candidate->events[event].values.len, long_run = LONG * unit_of(search->runs);
    if (set->controls != candidate->controls)
        *set = (struct candidate_set){.controls = candidate->controls, .chosen_at = counts};
    struct score score = score_of(set, long_run);
    if (score.is_inconclusive)
        return false;

    size_t fresh = counts - set->chosen_at;
    bool lasted = fresh >= (size_t)FRESH * search->runs;
    bool outlasted =
        fresh >= long_run && score.max_odd >= CONVINCING && score.min_odd >= SUGGESTIVE;
    search->answers[event] = (struct dc_answer){
        .conclusion =
            outlasted || (lasted && !score.doubtful) ? DC_FOUND_EXPLAINED : DC_FOUND_UNCONFIRMED,
        .controls = candidate->controls,
        .doubtful = score.doubtful,
        .exhaustive = true,
        .fresh = fresh,
        .chance = pow(0.5, (double)score.min_odd),
    };
    if (score.min_odd < CONVINCING && !outlasted && !is_spent(searcher))
        *request = (struct request){candidate, true, score.next};
    else if (!lasted)
        request->condition = candidate;
    return true;
}

/* Costly runs that nearly all differ: a few then show as much as --runs of them would. */
static bool is_plainly_variable(const struct dc_search *search, size_t event)
{
    const struct dc_history *plain = &search->conditions.at->events[event];
    return search->is_costly && plain->values.len >= PREVIEW &&
           plain->odd * 4 >= plain->values.len * 3;
}

static struct request try_controls(struct searcher *searcher, size_t event)
{
    const struct dc_search *search = searcher->search;
    bool spent = is_spent(searcher);
    size_t preview = search->is_costly ? 0 : DC_MAX(MIN_RUNS, DC_MIN(search->runs / 3, PREVIEW));
    size_t trial = is_plainly_variable(search, event) ? MIN_RUNS : search->runs;
    for (size_t i = 1; i < search->conditions.len; i++) {
        struct dc_condition *condition = &search->conditions.at[i];
        const struct dc_history *history = &condition->events[event];
        struct request request = {0};
        bool is_single = __builtin_popcount(condition->controls) == 1;
        size_t wanted = !history->odd ? trial : is_single ? preview : 0;
        if ((history->odd && (spent || history->values.len >= wanted)) ||
            is_broken(search, condition))
            continue;
        if (history->values.len < wanted && !spent)
            return (struct request){.condition = condition};
        if (history->values.len >= wanted && confirm(searcher, event, condition, &request))
            return request;
        search->answers[event].exhaustive = false;
        break;
    }
    if (search->conditions.at->attempts < search->runs)
        return (struct request){.condition = search->conditions.at};
    return settle_for_less(search, event);
}

/* Judges anew each time, since a run made for another event may refute this one's answer. */
static struct request judge(struct searcher *searcher, size_t event)
{
    const struct dc_search *search = searcher->search;
    struct dc_answer *answer = &search->answers[event];
    struct dc_condition *plain = search->conditions.at;
    const struct dc_history *history = &plain->events[event];
    size_t counts = history->values.len;
    *answer = (struct dc_answer){.exhaustive = true, .chance = NAN};
    if (plain->attempts < search->runs && !is_plainly_variable(search, event))
        return (struct request){.condition = plain};
    if (counts < MIN_RUNS)
        return (struct request){0};
    if (history->odd)
        return try_controls(searcher, event);
    answer->conclusion = history->values.at[0] == 0 ? DC_FOUND_ZERO : DC_FOUND_DETERMINISTIC;
    answer->fresh = counts;
    return (struct request){.condition =
                                counts < (size_t)(1 + FRESH) * search->runs ? plain : NULL};
}

static int make_run(struct searcher *searcher, struct request request, long double *counts,
                    struct dc_error *error)
{
    const struct dc_search *search = searcher->search;
    dc_control_set asked = request.condition->controls;
    bool for_ablation = request.tossed && dc_random_below(&searcher->random, 2);
    struct dc_condition *condition =
        dc_search_condition(search, for_ablation ? asked & ~(1U << request.dropped) : asked);
    double seconds = 0;
    if (search->measure(search->context, condition->controls, counts, &seconds, &condition->failure,
                        error))
        return -1;
    condition->attempts++;
    searcher->made++;
    searcher->seconds += seconds;
    searcher->plain_seconds += condition->controls ? 0 : seconds;
    for (size_t event = 0; event < search->events && !condition->failure; event++) {
        struct candidate_set *set = &searcher->candidates[event];
        if (isnan(counts[event]))
            continue;
        dc_history_add(searcher->pool, &condition->events[event], counts[event]);
        if (for_ablation && set->controls == asked)
            dc_history_add(searcher->pool, &set->ablations[request.dropped], counts[event]);
    }
    return 0;
}

static void list_conditions(struct dc_pool *pool, struct dc_search *search)
{
    for (int size = 0; size <= DC_CONTROLS; size++)
        for (dc_control_set controls = 0; controls < DC_CONTROL_SETS; controls++)
            if (__builtin_popcount(controls) == size && !(controls & ~search->allowed))
                dc_append(pool, &search->conditions,
                          {.controls = controls,
                           .events = dc_new(pool, struct dc_history, search->events)});
}

int dc_search_run(struct dc_pool *pool, struct dc_search *search, struct dc_error *error)
{
    struct searcher searcher = {.pool = pool,
                                .search = search,
                                .candidates = dc_new(pool, struct candidate_set, search->events),
                                .random = dc_random_seed(search->seed, 0)};
    long double *counts = dc_new(pool, long double, search->events);
    search->answers = dc_new(pool, struct dc_answer, search->events);
    list_conditions(pool, search);
    /* The events take turns, until all in a row want nothing. */
    for (size_t event = 0, content = 0; content < search->events;
         event = (event + 1) % search->events) {
        struct request request = judge(&searcher, event);
        bool runs = request.condition && searcher.made < dc_search_limit(search->runs);
        content = runs ? 0 : content + 1;
        if (runs && make_run(&searcher, request, counts, error))
            return -1;
    }
    return 0;
}
