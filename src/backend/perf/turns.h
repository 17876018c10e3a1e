/* The counters of a run that detcount multiplexes, and what each counted in its turns. */
#pragma once

#include "backend/backend.h"
#include "counter/fd_set.h"

struct dc_turns;

/* Opens the pass's events, and gives the job their leaders. 0, or minus the errno. */
int dc_turns_open(struct dc_job *job, struct dc_fd_set *set, struct dc_turns **opened);
/* After a switch: moves breakpoints, and logs the turns that ended. 0, or minus the errno. */
int dc_turns_follow(struct dc_turns *turns);
/* Appends the leaders that are to count in this turn. */
void dc_turns_add_leaders_on(const struct dc_turns *turns, dc_fds *leaders);
/* After the run: logs the last turn. */
void dc_turns_finish(struct dc_turns *turns);
/* The length of all turns together, or 0. */
uint64_t dc_turns_time(const struct dc_turns *turns);

/* By the event's index in the pass. */
const struct dc_event_fds *dc_turns_event(const struct dc_turns *turns, size_t index);
struct dc_turn_sums dc_turns_sums(const struct dc_turns *turns, size_t index, size_t place);
