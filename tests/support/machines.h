/* Made-up /sys and /proc trees of other machines, built in the scratch folder. */
#pragma once

#include "machine/machine.h"

/*
 * "xeon"        Skylake. CPUs 0-7, of which 0,1,4,5 are on socket 0. PMUs: cpu (type 4), msr (7),
 *               power (11) and uncore_imc_0, _1, _2 and _10 (20 to 23), all with cpumask 0,2;
 *               cstate_core (12) on each core, and offline_box (13) with an empty cpumask.
 *               The watchdog is on, and tracefs has a few tracepoints.
 * "alder-lake"  cpu_core (type 4) on CPUs 0-3 and cpu_atom (10) on 4-7.
 * "zen"         Zen 3 with CPUs 0-3 but for 2, which is offline: cpu (4), and amd_l3 (12) on 0,3.
 * "big-little"  armv8_cortex_a55 (8) on CPUs 0-3 and armv8_cortex_a76 (9) on 4-5.
 * "vm"          A KVM guest with two CPUs, no PMU and no tracefs mounted.
 */
const char *machine_root(const char *name);
const struct dc_machine *made_up_machine(const char *name);
