#include "plan/rotation.h"

#include <math.h>

static unsigned common_divisor(unsigned a, unsigned b)
{
    while (b) {
        unsigned rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/*
 * Switching a team costs about what one event does, so shuffled teams are as large as they can be.
 * A last team that is not full wastes its turn's spare counters, which is worth up to a tenth.
 */
static unsigned team_size(enum dc_mux mux, const dc_indexes *groups, unsigned counters,
                          unsigned places)
{
    if (mux != DC_MUX_SHUFFLED)
        return 1;
    unsigned padded = (places + counters - 1) / counters * counters;
    unsigned size = places * 10 > padded * 9 ? counters : common_divisor(counters, places);
    dc_each (group, groups)
        if (*group > size)
            return 1;
    return size;
}

struct dc_rotation dc_rotation_new(struct dc_pool *pool, enum dc_mux mux, const dc_indexes *groups,
                                   unsigned counters, unsigned places, struct dc_random random)
{
    struct dc_rotation rotation = {.mux = mux, .counters = counters, .random = random};
    unsigned most = team_size(mux, groups, counters, places);
    struct dc_rotation_group *team = NULL;
    for (unsigned place = 0, i = 0; place < places; i++) {
        unsigned size = i < groups->len ? (unsigned)groups->at[i] : 1;
        if (!team || team->size + size > most) {
            team = dc_push(pool, &rotation.teams);
            team->first = place;
        }
        team->size += size;
        place += size;
    }
    size_t count = rotation.teams.len;
    rotation.deck = dc_new(pool, size_t, count);
    rotation.dealt = count;
    unsigned smallest = counters, largest = 1;
    for (size_t i = 0; i < count; i++) {
        rotation.deck[i] = i;
        smallest = DC_MIN(smallest, rotation.teams.at[i].size);
        largest = DC_MAX(largest, rotation.teams.at[i].size);
    }
    if (most == counters && mux == DC_MUX_SHUFFLED)
        rotation.lanes = 1;
    else if (counters / smallest == counters / largest)
        rotation.lanes = (unsigned)DC_MIN(counters / largest, count);
    return rotation;
}

/* Linux's rule: groups go on in order until one does not fit, and each tick moves the first last.
 */
static void slide(struct dc_rotation *rotation)
{
    size_t count = rotation->teams.len;
    unsigned room = rotation->counters;
    rotation->rounds += rotation->turns % count == 0;
    for (size_t i = 0; i < count; i++) {
        struct dc_rotation_group *team = &rotation->teams.at[(rotation->turns + i) % count];
        if (team->size > room)
            break;
        team->on = true;
        room -= team->size;
    }
}

/* A turn that spans two rounds may meet a team that it has already; that one waits. */
static struct dc_rotation_group *next_in_deck(struct dc_rotation *rotation)
{
    size_t count = rotation->teams.len, *deck = rotation->deck;
    if (rotation->dealt == count) {
        dc_shuffle(&rotation->random, deck, count);
        rotation->dealt = 0;
        rotation->rounds++;
    }
    for (size_t i = rotation->dealt; i < count; i++) {
        size_t card = deck[i];
        if (rotation->teams.at[card].on)
            continue;
        deck[i] = deck[rotation->dealt];
        deck[rotation->dealt] = card;
        return &rotation->teams.at[card];
    }
    return NULL;
}

static void deal(struct dc_rotation *rotation)
{
    unsigned room = rotation->counters;
    for (unsigned taken = 0; room && (!rotation->lanes || taken < rotation->lanes); taken++) {
        struct dc_rotation_group *team = next_in_deck(rotation);
        if (!team || team->size > room)
            break;
        team->on = true;
        room -= team->size;
        rotation->dealt++;
    }
}

/* Programs change most as they start, so short turns are worth most there. */
static uint64_t lengthened_slice(const struct dc_rotation *rotation)
{
    if (!rotation->first_slice_ns)
        return rotation->longest_slice_ns;
    double progress = fmin((double)rotation->elapsed_ns / (double)DC_LENGTHENING_TIME, 1);
    return DC_MAX(rotation->first_slice_ns,
                  (uint64_t)((double)rotation->longest_slice_ns * progress));
}

void dc_rotation_turn(struct dc_rotation *rotation)
{
    uint64_t rounds = rotation->rounds;
    dc_each (team, &rotation->teams)
        team->on = false;
    if (rotation->mux == DC_MUX_SHUFFLED)
        deal(rotation);
    else
        slide(rotation);
    rotation->turns++;
    rotation->elapsed_ns += rotation->slice_ns;
    /* Only between rounds, so that every moment is as likely to be any team's. */
    if (rotation->rounds == rounds)
        return;
    rotation->slice_ns = lengthened_slice(rotation);
    dc_each (team, &rotation->teams)
        team->lead_ns = 0;
}

void dc_rotation_even_out(struct dc_rotation *rotation)
{
    uint64_t had = 0;
    dc_each (team, &rotation->teams)
        had += team->had_ns;
    /* The workload's time runs faster than ours while it has several CPUs. */
    double pace = fmax(1, (double)(had - rotation->evened_had_ns) /
                              (double)(rotation->elapsed_ns - rotation->evened_elapsed_ns));
    rotation->evened_had_ns = had;
    rotation->evened_elapsed_ns = rotation->elapsed_ns;
    dc_each (team, &rotation->teams)
        team->lead_ns = ((double)team->had_ns - (double)had / (double)rotation->teams.len) / pace;
}

uint64_t dc_rotation_slice(const struct dc_rotation *rotation)
{
    double slice = (double)rotation->slice_ns, lead = 0;
    dc_each (team, &rotation->teams)
        lead += team->on ? team->lead_ns : 0;
    return (uint64_t)(slice - fmax(-slice / 4, fmin(lead, slice / 4)));
}

uint64_t dc_turn_end(enum dc_mux mux, uint64_t slice_ns, uint64_t due, uint64_t began,
                     uint64_t ended)
{
    /* Linux keeps to its tick. Under shuffled, a late switch must not rob the next team too. */
    uint64_t end =
        mux == DC_MUX_SHUFFLED ? began + slice_ns : due + ((began - due) / slice_ns + 1) * slice_ns;
    /* Where switching outlasts a turn, a workload on the same CPU must still get to run. */
    uint64_t rest = ended - began > slice_ns ? ended - began : DC_MIN(slice_ns / 2, 25 * DC_US);
    return DC_MAX(end, ended + DC_MIN(rest, DC_MS));
}

const struct dc_rotation_group *dc_rotation_group_of(const struct dc_rotation *rotation,
                                                     unsigned place)
{
    dc_each (team, &rotation->teams)
        if (place < team->first + team->size)
            return team;
    return NULL;
}

const char *dc_slice_text(struct dc_pool *pool, uint64_t first_ns, uint64_t slice_ns)
{
    const char *slice = dc_time_text(pool, slice_ns);
    return first_ns ? dc_format(pool, "%s to %s", dc_time_text(pool, first_ns), slice) : slice;
}

unsigned dc_default_counters(unsigned places)
{
    return (places + 1) / 2;
}
