/* `list --metrics`. */
#pragma once

#include "commands/host.h"

host_command list_metrics;
