/*
 * The GDB remote protocol, spoken to the server in each process under Valgrind. Each makes a pair
 * of FIFOs in one folder, and waits there.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

/* Valgrind's --vgdb-prefix must be this name within the folder. */
#define DC_VGDB_PREFIX "vgdb"

struct dc_vgdb {
    pid_t pid;
    int in, out;
    char packet[640]; /* as much of its start as fits */
    size_t length;
    bool within, repeats;
};

/* A private temporary folder, by its full path, or NULL. */
const char *dc_vgdb_make_folder(struct dc_pool *pool, struct dc_error *error);
/* With all its files. */
void dc_vgdb_remove_folder(const char *folder);

/* 1 if a process was waiting, 0 if none was, -1 on an error. It says "OK" when it is ready. */
int dc_vgdb_accept(const char *folder, struct dc_vgdb *link, struct dc_error *error);
void dc_vgdb_close(struct dc_vgdb *link);

/* For packets that set the process going, and so have no answer until it stops again. */
void dc_vgdb_send(const struct dc_vgdb *link, const char *packet);
/*
 * Once poll(2) finds `in` ready. 1 if `packet` holds a new one, 0 if more must come first, -1 if
 * the process has hung up.
 */
int dc_vgdb_receive(struct dc_vgdb *link);

/* Both wait for the answer, which is left in `packet`. False if none came. */
bool dc_vgdb_ask(struct dc_vgdb *link, const char *format, ...) DC_PRINTF(2);
bool dc_vgdb_monitor(struct dc_vgdb *link, const char *command);

/* vgdb_exec.c: from now on the process stops at each exec. False if that can't be had. */
bool dc_vgdb_catch_execs(struct dc_vgdb *link);
bool dc_vgdb_is_at_exec(const struct dc_vgdb *link);
/* At such a stop. 1: it will exec when it goes on; 0: the call failed; -1: contact is lost. */
int dc_vgdb_admit_exec(struct dc_vgdb *link);
