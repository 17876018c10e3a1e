/* The state that this process needs while it runs workloads, and the end of their whole trees. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

/* The signal with which the loss of a parent should be announced: an interruption like others. */
#define DC_SIGNAL_ORPHANED SIGUSR2

struct dc_supervision {
    sigset_t mask;
    int was_subreaper;
};

/*
 * Adopts orphans, so that no descendant escapes, and blocks SIGCHLD, SIGCONT and the signals that
 * interrupt, so that waiting takes them in order. The process must have no other children
 * meanwhile.
 */
void dc_supervise(struct dc_supervision *supervision);
void dc_supervise_end(const struct dc_supervision *supervision);

/* SIGINT, SIGTERM, SIGQUIT, DC_SIGNAL_ORPHANED and, unless nohup has it ignored, SIGHUP. */
void dc_interrupting_signals(sigset_t *signals);
/* Fails with the fault DC_SIGNAL + signal. */
int dc_interrupted(int signal, struct dc_error *error);
/* Fails so if an interrupting signal is pending. */
int dc_check_interrupt(struct dc_error *error);
/* Whether this process has been stopped and continued since it last asked. */
bool dc_was_suspended(void);

typedef DC_ARRAY(pid_t) dc_pids;
/* The children of this process, dead or alive. */
dc_pids dc_children(struct dc_pool *pool);

/* Kills and reaps every descendant but the `spared` children (or NULL). Gives how many lived. */
uint64_t dc_end_descendants(const dc_pids *spared);
