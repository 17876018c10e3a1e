#include "backend/perf/turns.h"

#include "plan/rotation.h"

/* A debug register that breakpoints take in turn: even a disabled one keeps its own. */
struct seat {
    struct dc_unit unit;
    bool taken;
};

struct tally {
    struct dc_turn_log log;
    uint64_t raw, running; /* when its last turn ended */
};

struct player {
    struct dc_slot slot;
    struct seat *seat;
    struct tally *tallies; /* for each place */
};

struct side {
    struct dc_unit unit;
    bool on;
};

struct dc_rotor {
    struct dc_bank *bank;
    const struct dc_pass *pass;
    struct dc_rotation rotation;
    struct dc_random random;
    bool may_overlap;   /* two turns' events fit at once */
    struct side *sides; /* for each team */
    struct player *players;
    DC_ARRAY(struct seat *) seats;
    dc_fds going_off, going_on;
};

static bool needs_seat(const struct dc_rotor *rotor, const struct dc_member *member)
{
    return rotor->pass->cell->shares_breakpoints && member->event->kind == DC_EVENT_BREAKPOINT;
}

/* One past the team's last member; its places from there on stand idle. */
static size_t end_of(const struct dc_rotor *rotor, const struct dc_team *team)
{
    return DC_MIN(team->first + team->size, rotor->pass->members.len);
}

static int add_seat(struct dc_rotor *rotor, size_t member, bool taken)
{
    struct seat *seat = dc_new(rotor->bank->pool, struct seat, 1);
    const dc_members alone = {&rotor->pass->members.at[member], 1, 1};
    int status = dc_bank_open(rotor->bank, &alone, -1, taken ? DC_UNIT_STARTS : 0, &seat->unit);
    if (status)
        return status;
    dc_append(rotor->bank->pool, &rotor->seats, seat);
    seat->taken = taken;
    if (taken) {
        rotor->players[member].seat = seat;
        rotor->players[member].slot.fds = seat->unit.slots.at->fds;
    }
    return 0;
}

/* First for the breakpoints that start, then spare ones up to the number of counters. */
static int open_seats(struct dc_rotor *rotor)
{
    const dc_members *members = &rotor->pass->members;
    int status = 0;
    for (int spare = 0; spare < 2; spare++)
        for (unsigned i = 0; i < members->len && !status; i++)
            if (needs_seat(rotor, members->at[i]) && rotor->seats.len < rotor->rotation.counters &&
                dc_rotation_team(&rotor->rotation, i)->on != spare)
                status = add_seat(rotor, i, !spare);
    return status;
}

static int open_team(struct dc_rotor *rotor, const struct dc_team *team, struct side *side)
{
    struct dc_pool *pool = rotor->bank->pool;
    const dc_members *all = &rotor->pass->members;
    dc_members members = {0};
    for (size_t i = team->first; i < end_of(rotor, team); i++)
        if (!needs_seat(rotor, all->at[i]))
            dc_append(pool, &members, all->at[i]);
    side->on = team->on;
    int status = dc_bank_open(rotor->bank, &members, all->at[0]->sites.at->cpu,
                              team->on ? DC_UNIT_STARTS : 0, &side->unit);
    const struct dc_slot *slot = side->unit.slots.at;
    for (size_t i = team->first; i < end_of(rotor, team) && !status; i++) {
        const struct dc_member *member = all->at[i];
        struct player *player = &rotor->players[i];
        player->tallies = dc_new(pool, struct tally, member->places.len);
        player->slot =
            needs_seat(rotor, member)
                ? (struct dc_slot){member, NULL, dc_new(pool, struct dc_count, member->sites.len)}
                : *slot++;
    }
    return status;
}

int dc_rotor_open(struct dc_bank *bank, const struct dc_pass *pass, struct dc_random random,
                  struct dc_rotor **opened)
{
    const struct dc_plan_cell *cell = pass->cell;
    struct dc_pool *pool = bank->pool;
    struct dc_rotor *rotor = *opened = dc_new(pool, struct dc_rotor, 1);
    dc_indexes groups = dc_group_sizes(pool, &pass->members);
    rotor->bank = bank;
    rotor->pass = pass;
    rotor->random = dc_random_seed(dc_random_next(&random), 0);
    rotor->rotation =
        dc_rotation_new(pool, cell->mux, &groups, cell->counters, cell->places, random);
    rotor->may_overlap = !dc_competitors(pool, &pass->members).len;
    rotor->sides = dc_new(pool, struct side, rotor->rotation.teams.len);
    rotor->players = dc_new(pool, struct player, pass->members.len);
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
    for (size_t site = 0; site < player->slot.member->sites.len; site++)
        player->slot.carried[site] = dc_slot_read(&player->slot, site);
    player->seat->taken = false;
    player->seat = NULL;
    player->slot.fds = NULL;
}

static int take_seat(struct dc_rotor *rotor, struct player *player)
{
    const struct dc_member *member = player->slot.member;
    struct seat **seat = rotor->seats.at;
    while ((*seat)->taken)
        seat++;
    (*seat)->taken = true;
    player->seat = *seat;
    player->slot.fds = (*seat)->unit.slots.at->fds;
    for (size_t site = 0; site < member->sites.len; site++) {
        int fd = player->slot.fds[site];
        int status =
            dc_breakpoint_move(fd, dc_bank_attr(rotor->bank, member, &member->sites.at[site]));
        if (status)
            return status;
        /* What the register has counted so far is other breakpoints'. */
        struct dc_count others = dc_counter_read(fd), *carried = &player->slot.carried[site];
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
    const dc_members *members = &rotor->pass->members;
    while (from < members->len &&
           !(needs_seat(rotor, members->at[from]) && !rotor->players[from].seat == arriving &&
             dc_rotation_team(&rotor->rotation, from)->on == arriving))
        from++;
    return from;
}

/* One register at a time: a workload that nothing watches races ahead. */
static int change_seats(struct dc_rotor *rotor)
{
    size_t count = rotor->pass->members.len;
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
static void log_turn(struct dc_rotor *rotor, const struct dc_team *team)
{
    if (rotor->rotation.mux != DC_MUX_SHUFFLED)
        return;
    for (size_t i = team->first; i < end_of(rotor, team); i++) {
        const struct player *player = &rotor->players[i];
        const struct dc_member *member = player->slot.member;
        for (size_t place = 0; place < member->places.len && member->recorded; place++) {
            struct tally *tally = &player->tallies[place];
            uint64_t raw = 0, running = 0;
            for (size_t site = 0; site < member->sites.len; site++) {
                if (member->sites.at[site].place != place)
                    continue;
                struct dc_count count = dc_slot_read(&player->slot, site);
                raw += count.raw;
                running += count.running;
            }
            dc_turn_log_add(&tally->log, (double)(raw - tally->raw),
                            (double)(running - tally->running));
            tally->raw = raw;
            tally->running = running;
        }
    }
}

static uint64_t time_of(const struct side *side)
{
    return dc_counter_read(side->unit.leaders.at[0]).enabled;
}

int dc_rotor_turn(struct dc_rotor *rotor)
{
    struct dc_team *teams = rotor->rotation.teams.at;
    size_t count = rotor->rotation.teams.len;
    uint64_t rounds = rotor->rotation.rounds;
    dc_rotation_turn(&rotor->rotation);
    rotor->going_off.len = rotor->going_on.len = 0;
    int status = rotor->seats.len ? change_seats(rotor) : 0;
    for (size_t i = 0; i < count; i++) {
        dc_fds *changing = teams[i].on ? &rotor->going_on : &rotor->going_off;
        if (teams[i].on != rotor->sides[i].on)
            dc_each (fd, &rotor->sides[i].unit.leaders)
                dc_append(rotor->bank->pool, changing, *fd);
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

const struct dc_slot *dc_rotor_slot(const struct dc_rotor *rotor, size_t member)
{
    return &rotor->players[member].slot;
}

struct dc_turn_sums dc_rotor_sums(const struct dc_rotor *rotor, size_t member, size_t place)
{
    return rotor->players[member].tallies[place].log.sums;
}
