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
 * Switching a group costs about what one event does, so shuffled groups are as large as they can
 * be. A last group that is not full wastes its turn's spare counters, which is worth up to a tenth.
 */
static unsigned group_size(enum dc_mux mux, const dc_indexes *sizes, unsigned counters,
                           unsigned slots)
{
    if (mux != DC_MUX_SHUFFLED)
        return 1;
    unsigned padded = (slots + counters - 1) / counters * counters;
    unsigned size = slots * 10 > padded * 9 ? counters : common_divisor(counters, slots);
    dc_each (given, sizes)
        if (*given > size)
            return 1;
    return size;
}

/* Joins neighbours up to `most` slots, but begins a group with each of the first `apart`. */
static void form_groups(struct dc_pool *pool, struct dc_rotation *rotation, const dc_indexes *sizes,
                        unsigned slots, unsigned most, size_t apart)
{
    struct dc_rotation_group *group = NULL;
    for (unsigned slot = 0, i = 0; slot < slots; i++) {
        unsigned size = i < sizes->len ? (unsigned)sizes->at[i] : 1;
        if (!group || i < apart || group->size + size > most) {
            group = dc_push(pool, &rotation->groups);
            group->first = slot;
        }
        group->size += size;
        slot += size;
    }
    rotation->next = rotation->groups.len;
    rotation->permutation = dc_new(pool, size_t, rotation->groups.len);
    for (size_t i = 0; i < rotation->groups.len; i++)
        rotation->permutation[i] = i;
}

struct dc_rotation dc_rotation_new(struct dc_pool *pool, enum dc_mux mux, const dc_indexes *sizes,
                                   unsigned counters, unsigned slots, struct dc_random random)
{
    struct dc_rotation rotation = {.mux = mux, .counters = counters, .random = random};
    unsigned most = group_size(mux, sizes, counters, slots), fewest_on = counters, most_on = 1;
    form_groups(pool, &rotation, sizes, slots, most, 0);
    dc_each (group, &rotation.groups) {
        fewest_on = DC_MIN(fewest_on, counters / group->size);
        most_on = DC_MAX(most_on, counters / group->size);
    }
    if (most == counters && mux == DC_MUX_SHUFFLED)
        rotation.groups_on = 1;
    else if (fewest_on == most_on)
        rotation.groups_on = (unsigned)DC_MIN(most_on, rotation.groups.len);
    return rotation;
}

struct dc_rotation dc_rotation_of_packs(struct dc_pool *pool, enum dc_mux mux,
                                        const dc_indexes *sizes, unsigned counters, unsigned slots,
                                        struct dc_random random)
{
    struct dc_rotation rotation = {
        .mux = mux, .counters = counters, .groups_on = 1, .random = random};
    form_groups(pool, &rotation, sizes, slots, counters, sizes->len);
    return rotation;
}

/* Linux's rule: groups go on in order until one does not fit, and each tick moves the first last.
 */
static void slide(struct dc_rotation *rotation)
{
    size_t count = rotation->groups.len;
    unsigned room = rotation->counters;
    rotation->rounds += rotation->turns % count == 0;
    for (size_t i = 0; i < (rotation->groups_on ? rotation->groups_on : count); i++) {
        struct dc_rotation_group *group = &rotation->groups.at[(rotation->turns + i) % count];
        if (group->size > room)
            break;
        group->on = true;
        room -= group->size;
    }
}

/* A turn that spans two rounds may meet a group that it has already; that one waits. */
static struct dc_rotation_group *next_in_permutation(struct dc_rotation *rotation)
{
    size_t count = rotation->groups.len, *permutation = rotation->permutation;
    if (rotation->next == count) {
        dc_shuffle(&rotation->random, permutation, count);
        rotation->next = 0;
        rotation->rounds++;
    }
    for (size_t i = rotation->next; i < count; i++) {
        size_t index = permutation[i];
        if (rotation->groups.at[index].on)
            continue;
        permutation[i] = permutation[rotation->next];
        permutation[rotation->next] = index;
        return &rotation->groups.at[index];
    }
    return NULL;
}

static void take_shuffled(struct dc_rotation *rotation)
{
    unsigned room = rotation->counters;
    for (unsigned taken = 0; room && (!rotation->groups_on || taken < rotation->groups_on);
         taken++) {
        struct dc_rotation_group *group = next_in_permutation(rotation);
        if (!group || group->size > room)
            break;
        group->on = true;
        room -= group->size;
        rotation->next++;
    }
}

/* Full turns over first ones. */
#define LENGTHENING 20

struct dc_slices dc_paced_slices(double slowdown, double switch_ns)
{
    /* At least half of a turn is left to the workload. */
    double shortest = fmax(DC_MIN_SLICE, 2 * switch_ns);
    double full = fmax(shortest, switch_ns + switch_ns / slowdown);
    return (struct dc_slices){(uint64_t)fmax(shortest, full / LENGTHENING), (uint64_t)full};
}

void dc_rotation_pace(struct dc_rotation *rotation, double slowdown, double switch_ns)
{
    struct dc_slices slices = dc_paced_slices(slowdown, switch_ns);
    double full = (double)slices.full_ns;
    /* The short turns make as many more switches as this much time does: one second repays it. */
    double owed = (double)DC_LENGTHENING_TIME * log(full / (double)slices.first_ns);
    rotation->first_slice_ns = slices.first_ns;
    rotation->longest_slice_ns =
        (uint64_t)(rotation->elapsed_ns < DC_SECOND ? full * (1 + owed / DC_SECOND) : full);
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
    dc_each (group, &rotation->groups) {
        group->was_on = group->on;
        group->on = false;
    }
    if (rotation->mux == DC_MUX_SHUFFLED)
        take_shuffled(rotation);
    else
        slide(rotation);
    rotation->turns++;
    rotation->elapsed_ns += rotation->slice_ns;
    /* Only between rounds, so that every moment is as likely to be any group's. */
    if (rotation->rounds == rounds)
        return;
    rotation->slice_ns = lengthened_slice(rotation);
    dc_each (group, &rotation->groups)
        group->lead_ns = 0;
}

bool dc_rotation_evens_out(const struct dc_rotation *rotation)
{
    return rotation->first_slice_ns && rotation->groups_on == 1;
}

void dc_rotation_even_out(struct dc_rotation *rotation)
{
    uint64_t had = 0;
    dc_each (group, &rotation->groups)
        had += group->had_ns;
    /* The workload's time runs faster than ours while it has several CPUs. */
    double speed = fmax(1, (double)(had - rotation->evened_had_ns) /
                               (double)(rotation->elapsed_ns - rotation->evened_elapsed_ns));
    rotation->evened_had_ns = had;
    rotation->evened_elapsed_ns = rotation->elapsed_ns;
    dc_each (group, &rotation->groups)
        group->lead_ns =
            ((double)group->had_ns - (double)had / (double)rotation->groups.len) / speed;
}

uint64_t dc_rotation_slice(const struct dc_rotation *rotation)
{
    double slice = (double)rotation->slice_ns, lead = 0;
    dc_each (group, &rotation->groups)
        lead += group->on ? group->lead_ns : 0;
    return (uint64_t)(slice - fmax(-slice / 4, fmin(lead, slice / 4)));
}

uint64_t dc_turn_end(enum dc_mux mux, uint64_t slice_ns, uint64_t due, uint64_t began,
                     uint64_t ended)
{
    /* Linux keeps to its tick. Under shuffled, a late switch must not rob the next group too. */
    uint64_t end =
        mux == DC_MUX_SHUFFLED ? began + slice_ns : due + ((began - due) / slice_ns + 1) * slice_ns;
    /* Where switching outlasts a turn, a workload on the same CPU must still get to run. */
    uint64_t rest = ended - began > slice_ns ? ended - began : DC_MIN(slice_ns / 2, 25 * DC_US);
    return DC_MAX(end, ended + DC_MIN(rest, DC_MS));
}

const struct dc_rotation_group *dc_rotation_group_of(const struct dc_rotation *rotation,
                                                     unsigned slot)
{
    dc_each (group, &rotation->groups)
        if (slot < group->first + group->size)
            return group;
    return NULL;
}

const char *dc_turns_text(struct dc_pool *pool, struct dc_slices slices, double slowdown)
{
    if (slowdown > 0)
        return dc_format(pool, "paced for a slow-down of %g%%", 100 * slowdown);
    return dc_format(pool, "%s%s%s a turn",
                     slices.first_ns ? dc_time_text(pool, slices.first_ns) : "",
                     slices.first_ns ? " to " : "", dc_time_text(pool, slices.full_ns));
}

unsigned dc_default_counters(unsigned slots)
{
    return (slots + 1) / 2;
}
