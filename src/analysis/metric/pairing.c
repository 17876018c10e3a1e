#include "analysis/metric/pairing.h"

#include <stdlib.h>

#include "record/run_index.h"

/* A reading that may stand for an operand. Those with the same first two may go together. */
struct operand_reading {
    uint64_t batch; /* its run or round */
    size_t scope;
    size_t operand, order;
    struct dc_pick pick;
};
typedef DC_ARRAY(struct operand_reading) candidates;
typedef DC_ARRAY(const struct operand_reading *) shortlist;

struct pairer {
    struct dc_pool *pool;
    const struct dc_dataset *dataset;
    const struct dc_formula *formula;
    const dc_series_list *operands;
    bool has_all; /* the operands with no privilege of their own were counted in all modes */
    struct dc_map scopes, paired_settings;
    shortlist *shortlists; /* for each operand */
    struct dc_pick *picks, *trial;
    enum dc_pairing_kind kind;
    dc_pairing_taker *take;
    void *context;
};

static const struct dc_reading *reading_of(const struct dc_pick *pick)
{
    static const struct dc_reading none;
    return pick->reading == DC_NO_READING ? &none : &pick->series->readings.at[pick->reading];
}

/* What the rows of one set of runs have in common. */
static struct dc_key setting_of(const struct dc_series *series)
{
    struct dc_key key = dc_key_without(&series->key, DC_ROLE_ROTATION);
    key.event = NULL;
    key.copy = key.privilege = 0;
    return key;
}

static size_t number_of(struct dc_pool *pool, struct dc_map *map, struct dc_key key)
{
    struct dc_map_entry *entry = dc_map_add(pool, map, &key);
    if (entry->key == &key) {
        struct dc_key *copy = dc_new(pool, struct dc_key, 1);
        *copy = key;
        entry->key = copy;
    }
    return (size_t)(entry - map->entries.at);
}

/* Sharing a run is what makes rows go together, whatever else their keys say. */
static size_t scope_of(struct pairer *pairer, const struct dc_series *series)
{
    struct dc_key key = setting_of(series);
    if (pairer->kind == DC_PAIRED_IN_RUN) {
        key = dc_key_without(&key, DC_ROLE_CONFIGURATION);
        key.set = NULL;
        key.mux = DC_MUX_OFF;
    }
    return number_of(pairer->pool, &pairer->scopes, key);
}

static void add_candidates(struct pairer *pairer, size_t operand, size_t rank, candidates *all)
{
    struct dc_series *series = pairer->operands[operand].at[rank];
    const struct dc_run_index *index = pairer->dataset->run_index;
    const struct dc_key setting = setting_of(series);
    struct operand_reading candidate = {.scope = scope_of(pairer, series),
                                        .operand = operand,
                                        .pick = {series, DC_NO_READING, rank}};
    if (pairer->kind == DC_PAIRED_EMPTY) {
        candidate.order = all->len;
        dc_append(pairer->pool, all, candidate);
        return;
    }
    bool by_round = pairer->kind == DC_PAIRED_IN_ROUND;
    if (by_round && (!index || series->key.mux != DC_MUX_OFF ||
                     dc_map_find(&pairer->paired_settings, &setting)))
        return;
    for (size_t i = 0; i < series->readings.len; i++) {
        uint32_t run = series->readings.at[i].run;
        candidate.batch = by_round ? dc_round_of(index, run) : run;
        candidate.order = all->len;
        candidate.pick.reading = i;
        if (candidate.batch || !by_round)
            dc_append(pairer->pool, all, candidate);
    }
}

static int in_order(const void *first, const void *second)
{
    const struct operand_reading *a = first, *b = second;
    if (a->batch != b->batch)
        return a->batch < b->batch ? -1 : 1;
    if (a->scope != b->scope)
        return a->scope < b->scope ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Times and uncore events are the same in every mode, so they go with any. */
static bool is_neutral(const struct dc_operand *operand, const struct dc_series *series)
{
    return dc_is_time_name(operand->event) || series->method.filter == DC_FILTER_REFUSED;
}

/* Whether operands with no privilege of their own may be taken at this one. */
static bool suits(const struct pairer *pairer, enum dc_privilege privilege)
{
    const struct dc_formula *formula = pairer->formula;
    dc_each (narrowed, &formula->operands) {
        if (!narrowed->is_narrowed || narrowed->privilege == DC_ALL)
            continue;
        if (pairer->has_all && privilege != DC_ALL &&
            (privilege != narrowed->privilege || formula->metric))
            return false;
    }
    /* `cycles:u / cycles` does not ask for user over user. */
    dc_each (narrowed, &formula->operands)
        for (size_t i = 0; narrowed->is_narrowed && i < formula->operands.len; i++)
            if (narrowed->privilege == privilege && !formula->operands.at[i].is_narrowed &&
                dc_event_same(pairer->pool, narrowed->event, formula->operands.at[i].event))
                return false;
    return true;
}

/* The least is best: at the privilege, and by the name as typed. -1 if it can't serve. */
static int rank_of(const struct pairer *pairer, const struct operand_reading *candidate,
                   enum dc_privilege privilege)
{
    const struct dc_operand *operand = &pairer->formula->operands.at[candidate->operand];
    const struct dc_series *series = candidate->pick.series;
    bool is_level = operand->is_narrowed || series->key.privilege == privilege;
    if (!is_level && !is_neutral(operand, series))
        return -1;
    return 2 * !is_level +
           (!pairer->formula->metric && !dc_same(series->key.event, operand->event));
}

/* A run's elapsed time is that of the whole run, and not of a region or a window. */
static bool may_lack(const struct pairer *pairer, size_t operand,
                     const struct operand_reading *other)
{
    const struct dc_series *series = other->pick.series;
    return dc_same(pairer->formula->operands.at[operand].event, "duration_time") &&
           !series->key.region && !series->method.window &&
           (pairer->kind == DC_PAIRED_EMPTY ||
            dc_wall_time_of(pairer->dataset->run_index, reading_of(&other->pick)->run));
}

/* False unless every operand has a candidate. Sets the result's privilege. */
static bool make_shortlists(struct pairer *pairer, const candidates *batch,
                            enum dc_privilege *privilege)
{
    const struct dc_formula *formula = pairer->formula;
    for (size_t i = 0; i < formula->operands.len; i++)
        pairer->shortlists[i].len = 0;
    dc_each (candidate, batch) {
        shortlist *list = &pairer->shortlists[candidate->operand];
        int rank = rank_of(pairer, candidate, *privilege);
        int best = list->len ? rank_of(pairer, list->at[0], *privilege) : rank;
        list->len = rank >= 0 && rank < best ? 0 : list->len;
        if (rank >= 0 && rank <= best)
            dc_append(pairer->pool, list, candidate);
    }
    bool has_bare = false, has_level = false, are_alike = true;
    for (size_t i = 0; i < formula->operands.len; i++) {
        const struct dc_operand *operand = &formula->operands.at[i];
        const shortlist *list = &pairer->shortlists[i];
        if (!list->len && !may_lack(pairer, i, batch->at))
            return false;
        has_bare |= list->len && !operand->is_narrowed;
        has_level |= list->len && !operand->is_narrowed &&
                     list->at[0]->pick.series->key.privilege == *privilege;
        are_alike &=
            !operand->is_narrowed || operand->privilege == batch->at->pick.series->key.privilege;
    }
    if (has_bare)
        return has_level;
    bool is_first = *privilege == DC_USER;
    *privilege = are_alike ? batch->at->pick.series->key.privilege : DC_ALL;
    return is_first;
}

/*
 * perf prints an event once for each group, and a metric beside the first of its group's events.
 * Without that, events of one group are known by having run for the same time, and by being near.
 */
static uint64_t distance(const struct dc_reading *first, const struct dc_reading *other,
                         bool is_printed)
{
    bool is_before = other->position < first->position;
    return (uint64_t)(other->run != first->run) << 48 |
           (uint64_t)(!is_printed && other->running != first->running) << 32 |
           (uint64_t)is_before << 24 | (uint64_t)abs(other->position - first->position);
}

/* Fills `trial` with what goes best with `start`, and gives how far apart they are. */
static uint64_t gather(struct pairer *pairer, const struct operand_reading *start)
{
    const struct dc_reading *first = reading_of(&start->pick);
    bool is_printed = dc_dataset_was_printed(pairer->dataset, pairer->formula->name, first);
    uint64_t total = (uint64_t)!is_printed << 63;
    for (size_t i = 0; i < pairer->formula->operands.len; i++) {
        uint64_t least = UINT64_MAX;
        pairer->trial[i] = (struct dc_pick){.reading = DC_NO_READING};
        dc_each (candidate, &pairer->shortlists[i]) {
            uint64_t away = distance(first, reading_of(&(*candidate)->pick), is_printed);
            pairer->trial[i] = away < least ? (*candidate)->pick : pairer->trial[i];
            least = DC_MIN(least, away);
        }
        total += pairer->trial[i].series ? least : 0;
    }
    return total;
}

static void choose(struct pairer *pairer)
{
    size_t count = pairer->formula->operands.len;
    bool has_choice = false;
    for (size_t i = 0; i < count; i++) {
        const shortlist *list = &pairer->shortlists[i];
        pairer->picks[i] =
            list->len ? list->at[0]->pick : (struct dc_pick){.reading = DC_NO_READING};
        has_choice |= list->len > 1;
    }
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; has_choice && pairer->kind != DC_PAIRED_EMPTY && i < count; i++) {
        dc_each (start, &pairer->shortlists[i]) {
            uint64_t away = gather(pairer, *start);
            for (size_t j = 0; away < least && j < count; j++)
                pairer->picks[j] = pairer->trial[j];
            least = DC_MIN(least, away);
        }
    }
}

static void pair_batch(struct pairer *pairer, const candidates *batch, const bool *suited)
{
    for (enum dc_privilege asked = DC_USER; asked <= DC_ALL; asked++) {
        struct dc_pairing pairing = {pairer->kind, asked, pairer->picks};
        if (!suited[asked] || !make_shortlists(pairer, batch, &pairing.privilege))
            continue;
        choose(pairer);
        bool is_wanted = pairer->kind != DC_PAIRED_EMPTY;
        for (size_t i = 0; i < pairer->formula->operands.len; i++)
            is_wanted |= pairer->picks[i].series && !pairer->picks[i].series->readings.len;
        if (!is_wanted)
            continue;
        if (pairer->kind == DC_PAIRED_IN_RUN)
            number_of(pairer->pool, &pairer->paired_settings, setting_of(batch->at->pick.series));
        pairer->take(pairer->context, &pairing);
    }
}

static void pair_all(struct pairer *pairer, const bool *suited)
{
    candidates all = {0};
    for (size_t i = 0; i < pairer->formula->operands.len; i++)
        for (size_t rank = 0; rank < pairer->operands[i].len; rank++)
            add_candidates(pairer, i, rank, &all);
    if (all.len)
        qsort(all.at, all.len, sizeof(*all.at), in_order);
    for (size_t start = 0, end = 0; start < all.len; start = end) {
        while (end < all.len && all.at[end].batch == all.at[start].batch &&
               all.at[end].scope == all.at[start].scope)
            end++;
        pair_batch(pairer, &(candidates){all.at + start, end - start, 0}, suited);
    }
    dc_release(all.at);
}

void dc_pair_operands(const struct dc_dataset *dataset, const struct dc_formula *formula,
                      const dc_series_list *operands, dc_pairing_taker *take, void *context)
{
    struct dc_pool *pool = dc_pool_new();
    size_t count = formula->operands.len;
    struct pairer pairer = {
        pool,
        dataset,
        formula,
        operands,
        .scopes.type = &dc_key_map,
        .paired_settings.type = &dc_key_map,
        .shortlists = dc_new(pool, shortlist, count),
        .picks = dc_new(pool, struct dc_pick, count),
        .trial = dc_new(pool, struct dc_pick, count),
        .take = take,
        .context = context,
    };
    bool has_bare = false, suited[DC_ALL + 1];
    for (size_t i = 0; i < count; i++) {
        const struct dc_operand *operand = &formula->operands.at[i];
        has_bare |= !operand->is_narrowed;
        dc_each (series, &operands[i])
            pairer.has_all |= !operand->is_narrowed && (*series)->key.privilege == DC_ALL &&
                              !is_neutral(operand, *series);
    }
    for (enum dc_privilege privilege = DC_USER; privilege <= DC_ALL; privilege++)
        suited[privilege] = !has_bare || suits(&pairer, privilege);
    for (pairer.kind = DC_PAIRED_IN_RUN; pairer.kind <= DC_PAIRED_EMPTY; pairer.kind++)
        pair_all(&pairer, suited);
    dc_pool_free(pool);
}
