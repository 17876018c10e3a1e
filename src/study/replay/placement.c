#include "study/replay/placement.h"

#include <string.h>

#include "event/perf_name.h"
#include "plan/grouping.h"
#include "plan/perf_command.h"

/* The tracks that would share one rotation, and the packs that they form. */
struct cell {
    dc_indexes tracks;
    DC_ARRAY(const struct dc_series *) series;
    dc_index_lists packs;
};

static struct dc_map find_cells(struct dc_pool *pool, const struct dc_trace *trace)
{
    struct dc_map cells = {.type = &dc_key_map};
    dc_each (track, &trace->tracks) {
        if (!track->recordings.len)
            continue;
        struct dc_key *key = dc_new(pool, struct dc_key, 1);
        *key = track->series->key;
        key->event = NULL;
        key->copy = 0;
        key->privilege = DC_ALL;
        struct dc_map_entry *entry = dc_map_add(pool, &cells, key);
        struct cell *cell = entry->value ? entry->value : dc_new(pool, struct cell, 1);
        entry->value = cell;
        dc_append(pool, &cell->tracks, (size_t)(track - trace->tracks.at));
        dc_append(pool, &cell->series, track->series);
    }
    return cells;
}

/* Marks the rows that the formula stands on, given the marks of the formulas before it. */
static bool *mark_operands(struct dc_pool *pool, const struct cell *cell,
                           const struct dc_formula *formula, enum dc_privilege privilege,
                           const struct dc_map *marks)
{
    bool *is_used = dc_new(pool, bool, cell->series.len);
    dc_each (operand, &formula->operands) {
        const bool *inner = operand->formula ? dc_map_get(marks, operand->formula->name) : NULL;
        const char *name = dc_operand_key(pool, formula, operand->event);
        for (size_t i = 0; i < cell->series.len; i++) {
            const struct dc_key *key = &cell->series.at[i]->key;
            is_used[i] |= inner ? inner[i]
                                : !key->copy &&
                                      key->privilege ==
                                          (operand->is_narrowed ? operand->privilege : privilege) &&
                                      dc_same(name, dc_operand_key(pool, formula, key->event));
        }
    }
    return is_used;
}

/* A formula has a row at each privilege. */
static dc_index_lists operands_in(struct dc_pool *pool, const struct cell *cell,
                                  const dc_formulas *formulas)
{
    struct dc_pool *scratch = dc_pool_new();
    dc_index_lists lists = {0};
    for (enum dc_privilege privilege = DC_USER; privilege <= DC_ALL; privilege++) {
        struct dc_map marks = {0};
        dc_each (formula, formulas) {
            bool *is_used = mark_operands(scratch, cell, *formula, privilege, &marks);
            dc_map_add(scratch, &marks, (*formula)->name)->value = is_used;
            dc_indexes list = {0};
            for (size_t i = 0; i < cell->series.len; i++)
                if (is_used[i])
                    dc_append(pool, &list, i);
            if (list.len > 1)
                dc_append(pool, &lists, list);
        }
    }
    dc_pool_free(scratch);
    return lists;
}

static void pack_cell(struct dc_pool *pool, struct cell *cell, const dc_formulas *formulas,
                      struct dc_placement *placement)
{
    struct dc_grouping grouping = {.pool = pool, .max_size = placement->sharing.counters};
    for (size_t i = 0; i < cell->tracks.len; i++)
        dc_grouping_add(&grouping, 1);
    dc_index_lists operands = operands_in(pool, cell, formulas);
    placement->has_packs |= dc_group_operands(&grouping, &operands);
    cell->packs = dc_fill_groups(&grouping);
    if (cell->tracks.len > placement->sharing.slots || cell->packs.len <= placement->sizes.len)
        return;
    placement->sizes.len = 0;
    dc_each (pack, &cell->packs)
        dc_append(pool, &placement->sizes, pack->len);
}

/* A replay knows no PMUs, so it can't tell what else may share a group or what must lead it. */
static bool is_plain_for_perf(const struct dc_series *series)
{
    const char *name = series->key.event;
    const dc_encoding_labels *labels = &series->method.encodings;
    return (!labels->len || dc_perf_knows(labels->at->from)) && !series->method.system_wide &&
           !series->key.place && (!strchr(name, '/') || dc_starts_with(name, "cpu/")) &&
           strncasecmp(name, "unc_", 4) != 0 && !strstr(name, "topdown-");
}

static const char *perf_command_of(struct dc_pool *pool, const struct cell *cell)
{
    dc_strings groups = {0};
    dc_each (pack, &cell->packs) {
        dc_strings names = {0};
        dc_each (index, pack) {
            const struct dc_series *series = cell->series.at[*index];
            if (!is_plain_for_perf(series))
                return NULL;
            struct dc_key key = {.event = series->key.event, .privilege = series->key.privilege};
            dc_append(pool, &names, dc_key_label(pool, &key));
        }
        dc_append(pool, &groups, dc_perf_group(pool, &names));
    }
    const char *command = cell->series.at[0]->method.command;
    return dc_format(pool, "%s -- %s", dc_perf_stat(pool, &(dc_strings){0}, &groups),
                     command ? command : "COMMAND");
}

static void place_cell(struct dc_pool *pool, const struct cell *cell,
                       const struct dc_rotation *rotation, struct dc_placement *placement)
{
    dc_indexes *members = dc_new(pool, dc_indexes, rotation->groups.len);
    for (size_t i = 0; !placement->has_packs && i < cell->tracks.len; i++)
        placement->tracks[cell->tracks.at[i]].group =
            (size_t)(dc_rotation_group_of(rotation, (unsigned)(i % placement->sharing.slots)) -
                     rotation->groups.at);
    for (size_t i = 0; placement->has_packs && i < cell->packs.len; i++)
        dc_each (index, &cell->packs.at[i])
            placement->tracks[cell->tracks.at[*index]].group = i % rotation->groups.len;
    dc_each (track, &cell->tracks)
        dc_append(pool, &members[placement->tracks[*track].group], *track);
    for (size_t i = 0; i < rotation->groups.len; i++)
        if (members[i].len)
            dc_append(pool, &placement->together, members[i]);
    dc_each (track, &cell->tracks) {
        struct dc_placed_track *placed = &placement->tracks[*track];
        placed->turn_group = members[placed->group].len > 1 ? (unsigned)placed->group + 1 : 0;
    }
    if (dc_is_packed(placement->mux))
        placement->tracks[cell->tracks.at[0]].perf_command = perf_command_of(pool, cell);
    dc_release(members);
}

struct dc_placement dc_place_tracks(struct dc_pool *pool, const struct dc_trace *trace,
                                    const dc_formulas *formulas, enum dc_mux mux,
                                    struct dc_sharing sharing)
{
    struct dc_placement placement = {
        .mux = mux,
        .sharing = sharing,
        .has_packs = dc_is_packed(mux),
        .tracks = dc_new(pool, struct dc_placed_track, trace->tracks.len),
    };
    if (!formulas->len && !placement.has_packs) {
        for (size_t i = 0; i < trace->tracks.len; i++) {
            dc_indexes alone = {0};
            if (!trace->tracks.at[i].recordings.len)
                continue;
            dc_append(pool, &alone, i);
            dc_append(pool, &placement.together, alone);
        }
        return placement;
    }
    struct dc_map cells = find_cells(pool, trace);
    if (mux != DC_MUX_EMULATED)
        dc_each (cell, &cells.entries)
            pack_cell(pool, cell->value, formulas, &placement);
    struct dc_rotation rotation = dc_placement_rotation(pool, &placement, (struct dc_random){0});
    dc_each (cell, &cells.entries)
        place_cell(pool, cell->value, &rotation, &placement);
    return placement;
}

struct dc_rotation dc_placement_rotation(struct dc_pool *pool, const struct dc_placement *placement,
                                         struct dc_random random)
{
    const struct dc_sharing *sharing = &placement->sharing;
    if (placement->has_packs)
        return dc_rotation_of_packs(pool, placement->mux, &placement->sizes, sharing->counters,
                                    sharing->slots, random);
    return dc_rotation_new(pool, placement->mux, &(dc_indexes){0}, sharing->counters,
                           sharing->slots, random);
}
