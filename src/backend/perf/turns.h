/* detcount's own multiplexing: real counters, enabled and disabled while the workload runs. */
#pragma once

#include "counter/fd_set.h"
#include "plan/plan.h"

struct dc_rotor;

/* Opens the pass's members with the first turn's set to start. 0, or minus the errno. */
int dc_rotor_open(struct dc_fd_set *set, const struct dc_pass *pass, struct dc_random random,
                  struct dc_rotor **opened);

/* Begins the next turn. 0, or minus the errno. */
int dc_rotor_turn(struct dc_rotor *rotor);
bool dc_rotor_ended_first_round(const struct dc_rotor *rotor);
/* The length of the turn under way. */
uint64_t dc_rotor_slice(const struct dc_rotor *rotor);

/* After the run: ends the last turn, and gives the length of all turns together, or 0. */
uint64_t dc_rotor_finish(struct dc_rotor *rotor);

/* By the member's index in the pass. */
const struct dc_event_fds *dc_rotor_slot(const struct dc_rotor *rotor, size_t planned);
struct dc_turn_sums dc_rotor_sums(const struct dc_rotor *rotor, size_t planned, size_t place);
