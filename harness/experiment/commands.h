/* The workloads that are typed: one after --, or one for each --command. */
#pragma once

#include "experiment/file.h"
#include "options/command.h"

/*
 * They replace the file's workloads, and run where they were typed. Each --name goes to the next
 * --command, and `shared` gets the flags that are for all of them.
 */
int take_commands(const struct invocation *invocation, struct experiment_file *file,
                  setting_list *shared, struct dc_error *error);
