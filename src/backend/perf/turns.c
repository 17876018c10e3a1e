#include "backend/perf/turns.h"

#include "plan/rotation.h"

/* A debug register that breakpoints take in turn: even a disabled one keeps its own. */
struct seat {
    struct dc_fd_group unit;
    bool taken;
};

struct counts {
    struct dc_turn_log log;
    uint64_t raw, running; /* when its last turn ended */
};

struct player {
    struct dc_event_fds slot;
    struct seat *seat;
    struct counts *tallies; /* for each place */
};

struct side {
    struct dc_fd_group unit;
    bool on;
};

struct dc_rotor {
    struct dc_fd_set *set;
    const struct dc_pass *pass;
    struct dc_rotation rotation;
    struct dc_random random;
    bool may_overlap;   /* two turns' events fit at once */
    struct side *sides; /* for each team */
    struct player *players;
    DC_ARRAY(struct seat *) seats;
    dc_fds going_off, going_on;
};

static bool needs_seat(const struct dc_rotor *rotor, const struct dc_planned_event *planned)
{
    return rotor->pass->cell->shares_breakpoints && planned->event->kind == DC_EVENT_BREAKPOINT;
}

/* One past the team's last member; its places from there on stand idle. */
static size_t end_of(const struct dc_rotor *rotor, const struct dc_rotation_group *team)
{
    return DC_MIN(team->first + team->size, rotor->pass->events.len);
}

static int add_seat(struct dc_rotor *rotor, size_t planned, bool taken)
{
    struct seat *seat = dc_new(rotor->set->pool, struct seat, 1);
    const dc_planned_events alone = {&rotor->pass->events.at[planned], 1, 1};
    int status = dc_fd_group_open(rotor->set, &alone, -1, taken ? DC_GROUP_STARTS : 0, &seat->unit);
    if (status)
        return status;
    dc_append(rotor->set->pool, &rotor->seats, seat);
    seat->taken = taken;
    if (taken) {
        rotor->players[planned].seat = seat;
        rotor->players[planned].slot.fds = seat->unit.slots.at->fds;
    }
    return 0;
}

/* First for the breakpoints that start, then spare ones up to the number of counters. */
static int open_seats(struct dc_rotor *rotor)
{
    const dc_planned_events *events = &rotor->pass->events;
    int status = 0;
    for (int spare = 0; spare < 2; spare++)
        for (unsigned i = 0; i < events->len && !status; i++)
            if (needs_seat(rotor, events->at[i]) && rotor->seats.len < rotor->rotation.counters &&
                dc_rotation_group_of(&rotor->rotation, i)->on != spare)
                status = add_seat(rotor, i, !spare);
    return status;
}

static int open_team(struct dc_rotor *rotor, const struct dc_rotation_group *team,
                     struct side *side)
{
    struct dc_pool *pool = rotor->set->pool;
    const dc_planned_events *all = &rotor->pass->events;
    dc_planned_events events = {0};
    for (size_t i = team->first; i < end_of(rotor, team); i++)
        if (!needs_seat(rotor, all->at[i]))
            dc_append(pool, &events, all->at[i]);
    side->on = team->on;
    int status = dc_fd_group_open(rotor->set, &events, all->at[0]->targets.at->cpu,
                                  team->on ? DC_GROUP_STARTS : 0, &side->unit);
    const struct dc_event_fds *slot = side->unit.slots.at;
    for (size_t i = team->first; i < end_of(rotor, team) && !status; i++) {
        const struct dc_planned_event *planned = all->at[i];
        struct player *player = &rotor->players[i];
        player->tallies = dc_new(pool, struct counts, planned->places.len);
        player->slot =
            needs_seat(rotor, planned)
                ? (struct dc_event_fds){planned, NULL,
                                        dc_new(pool, struct dc_count, planned->targets.len)}
                : *slot++;
    }
    return status;
}

int dc_rotor_open(struct dc_fd_set *set, const struct dc_pass *pass, struct dc_random random,
                  struct dc_rotor **opened)
{
    const struct dc_plan_cell *cell = pass->cell;
    struct dc_pool *pool = set->pool;
    struct dc_rotor *rotor = *opened = dc_new(pool, struct dc_rotor, 1);
    dc_indexes groups = dc_group_sizes(pool, &pass->events);
    rotor->set = set;
    rotor->pass = pass;
    rotor->random = dc_random_seed(dc_random_next(&random), 0);
    rotor->rotation =
        dc_rotation_new(pool, cell->mux, &groups, cell->counters, cell->slots, random);
    rotor->may_overlap = !dc_competitors(pool, &pass->events).len;
    rotor->sides = dc_new(pool, struct side, rotor->rotation.teams.len);
    rotor->players = dc_new(pool, struct player, pass->events.len);
    rotor->rotation.first_slice_ns = cell->first_slice_ns;
    rotor->rotation.longest_slice_ns = cell->slice_ns;
    dc_rotation_turn(&rotor->rotation);
    for (size_t i = 0; i < rotor->rotation.teams.len; i++) {
        int status = open_team(rotor, &rotor->rotation.teams.at[i], &rotor->sides[i]);
        if (status)
            return status;
    }
    return open_seats(rotor);
}

static void leave_seat(struct player *player)
{
    /* Twice, for a task that forks meanwhile. */
    dc_counters_disable(&player->seat->unit.leaders);
    dc_counters_disable(&player->seat->unit.leaders);
    for (size_t target = 0; target < player->slot.planned->targets.len; target++)
        player->slot.carried[target] = dc_event_fds_read(&player->slot, target);
    player->seat->taken = false;
    player->seat = NULL;
    player->slot.fds = NULL;
}

static int take_seat(struct dc_rotor *rotor, struct player *player)
{
    const struct dc_planned_event *planned = player->slot.planned;
    struct seat **seat = rotor->seats.at;
    while ((*seat)->taken)
        seat++;
    (*seat)->taken = true;
    player->seat = *seat;
    player->slot.fds = (*seat)->unit.slots.at->fds;
    for (size_t target = 0; target < planned->targets.len; target++) {
        int fd = player->slot.fds[target];
        int status = dc_breakpoint_move(
            fd, dc_fd_set_attr(rotor->set, planned, &planned->targets.at[target]));
        if (status)
            return status;
        /* What the register has counted so far is other breakpoints'. */
        struct dc_count others = dc_counter_read(fd), *carried = &player->slot.carried[target];
        carried->raw -= others.raw;
        carried->enabled -= others.enabled;
        carried->running -= others.running;
    }
    dc_counters_enable(&(*seat)->unit.leaders);
    dc_counters_enable(&(*seat)->unit.leaders);
    return 0;
}

/* The next member from `from` on that must leave its seat or, if `arriving`, find one. */
static unsigned next_to_move(const struct dc_rotor *rotor, unsigned from, bool arriving)
{
    const dc_planned_events *events = &rotor->pass->events;
    while (from < events->len &&
           !(needs_seat(rotor, events->at[from]) && !rotor->players[from].seat == arriving &&
             dc_rotation_group_of(&rotor->rotation, from)->on == arriving))
        from++;
    return from;
}

/* One register at a time: a workload that nothing watches races ahead. */
static int change_seats(struct dc_rotor *rotor)
{
    size_t count = rotor->pass->events.len;
    int status = 0;
    for (unsigned leaver = 0, comer = 0; !status && (leaver < count || comer < count);) {
        leaver = next_to_move(rotor, leaver, false);
        comer = next_to_move(rotor, comer, true);
        if (leaver < count)
            leave_seat(&rotor->players[leaver]);
        if (comer < count)
            status = take_seat(rotor, &rotor->players[comer]);
    }
    return status;
}

/* Reading a counter that is off does not disturb the workload. */
static void log_turn(struct dc_rotor *rotor, const struct dc_rotation_group *team)
{
    if (rotor->rotation.mux != DC_MUX_SHUFFLED)
        return;
    for (size_t i = team->first; i < end_of(rotor, team); i++) {
        const struct player *player = &rotor->players[i];
        const struct dc_planned_event *planned = player->slot.planned;
        for (size_t place = 0; place < planned->places.len && planned->recorded; place++) {
            struct counts *counts = &player->tallies[place];
            uint64_t raw = 0, running = 0;
            for (size_t target = 0; target < planned->targets.len; target++) {
                if (planned->targets.at[target].place != place)
                    continue;
                struct dc_count count = dc_event_fds_read(&player->slot, target);
                raw += count.raw;
                running += count.running;
            }
            dc_turn_log_add(&counts->log, (double)(raw - counts->raw),
                            (double)(running - counts->running));
            counts->raw = raw;
            counts->running = running;
        }
    }
}

static uint64_t time_of(const struct side *side)
{
    return dc_counter_read(side->unit.leaders.at[0]).enabled;
}

int dc_rotor_turn(struct dc_rotor *rotor)
{
    struct dc_rotation_group *teams = rotor->rotation.teams.at;
    size_t count = rotor->rotation.teams.len;
    uint64_t rounds = rotor->rotation.rounds;
    dc_rotation_turn(&rotor->rotation);
    rotor->going_off.len = rotor->going_on.len = 0;
    int status = rotor->seats.len ? change_seats(rotor) : 0;
    for (size_t i = 0; i < count; i++) {
        dc_fds *changing = teams[i].on ? &rotor->going_on : &rotor->going_off;
        if (teams[i].on != rotor->sides[i].on)
            dc_each (fd, &rotor->sides[i].unit.leaders)
                dc_append(rotor->set->pool, changing, *fd);
    }
    dc_counters_switch(&rotor->going_off, &rotor->going_on,
                       rotor->may_overlap ? &rotor->random : NULL);
    bool evens_out = rotor->rotation.first_slice_ns && rotor->rotation.lanes == 1;
    for (size_t i = 0; i < count; i++) {
        if (rotor->sides[i].on && !teams[i].on) {
            log_turn(rotor, &teams[i]);
            teams[i].had_ns = evens_out ? time_of(&rotor->sides[i]) : 0;
        }
        rotor->sides[i].on = teams[i].on;
    }
    /* A team that stays on is not read, so then its time is not known. */
    if (evens_out && rotor->going_off.len && rotor->rotation.rounds != rounds)
        dc_rotation_even_out(&rotor->rotation);
    return status;
}

bool dc_rotor_ended_first_round(const struct dc_rotor *rotor)
{
    return rotor->rotation.turns == rotor->rotation.teams.len + 1;
}

uint64_t dc_rotor_slice(const struct dc_rotor *rotor)
{
    return dc_rotation_slice(&rotor->rotation);
}

uint64_t dc_rotor_finish(struct dc_rotor *rotor)
{
    uint64_t total = 0;
    for (size_t i = 0; i < rotor->rotation.teams.len; i++) {
        if (rotor->sides[i].on)
            log_turn(rotor, &rotor->rotation.teams.at[i]);
        total += time_of(&rotor->sides[i]);
    }
    return rotor->rotation.lanes && !rotor->seats.len ? total / rotor->rotation.lanes : 0;
}

const struct dc_event_fds *dc_rotor_slot(const struct dc_rotor *rotor, size_t planned)
{
    return &rotor->players[planned].slot;
}

struct dc_turn_sums dc_rotor_sums(const struct dc_rotor *rotor, size_t planned, size_t place)
{
    return rotor->players[planned].tallies[place].log.sums;
}
