/* Sees to it that no workload outlives detcount, even after kill -9. */
#pragma once

/*
 * Splits the process. Only the child returns, and does all the work; the parent passes signals on
 * and exits as the child does. Whichever of the two is killed, the other ends the workloads.
 */
void guard_start(void);
