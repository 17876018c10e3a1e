/* Appends to a result file so that a crash or a full disk loses at most one line. */
#pragma once

#include "record/run_index.h"

enum dc_save_mode {
    DC_SAVE_NEW,    /* the file must be absent or empty */
    DC_SAVE_FORCE,  /* it is replaced */
    DC_SAVE_RESUME, /* it is continued, if it is there */
};

struct dc_writer;

/*
 * Locks the file against other writers, and changes nothing in it yet. When resuming, its runs go
 * into the dataset. NULL on failure.
 */
struct dc_writer *dc_writer_open(const char *path, enum dc_save_mode mode,
                                 struct dc_dataset *dataset, struct dc_error *error);

/*
 * The result set that this experiment's runs go to: the resumed file's, if that is the same
 * experiment on the same machine, or a new one. NULL on failure.
 */
struct dc_result_set *dc_writer_start(struct dc_writer *writer, const struct dc_header *header,
                                      bool seed_given, struct dc_error *error);
int dc_writer_add(struct dc_writer *writer, const struct dc_run *run, struct dc_error *error);

/*
 * Takes NULL. A new file that got no run is removed, and one that was deleted meanwhile is put
 * back. Fails if what was written may be lost, or had to go under another name.
 */
int dc_writer_close(struct dc_writer *writer, bool keep_empty, struct dc_error *error);
/* Takes NULL, and a writer that is closed. */
bool dc_writer_was_restored(const struct dc_writer *writer);
