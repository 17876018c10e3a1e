/* A command is one file in commands/ and one row in main.c. */
#pragma once

#include <stdio.h>

#include "options/options.h"

struct invocation {
    const struct command *command;
    struct dc_pool *pool; /* lasts as long as the command */
    setting_list settings;
    dc_strings operands; /* followed by a NULL, so `at` serves as an argv */
};

struct command {
    const char *name, *summary;
    const char *usage;                        /* what follows the options; a line for each form */
    const char *examples;                     /* the end of --help */
    const struct option_group *const *groups; /* ends with NULL */
    bool takes_workload;                      /* options end at the first operand */
    bool starts_processes; /* it runs under the guard, so that none outlives detcount */
    /* Gives the exit status, or -1 with an error for main to print. */
    int (*run)(struct invocation *invocation, struct dc_error *error);
};

extern const struct command run_command, report_command, compare_command, check_command,
    explain_command, replay_command, sample_command, doctor_command, list_command, plot_command;

/* Fills the invocation's settings and operands from what follows the command's name. */
int command_parse(struct invocation *invocation, int argc, char **argv, struct dc_error *error);
void command_help(const struct command *command, FILE *file);
