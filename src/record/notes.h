/* Findings as they are printed: each once, with the rows that it is about in few words. */
#pragma once

#include "record/dataset.h"

struct dc_note {
    const struct dc_finding *finding;
    dc_strings events; /* of its rows, each once */
    const char *text;  /* whole sentences, less the remedy */
};
typedef DC_ARRAY(struct dc_note) dc_notes;

/* Workloads, each at each point of its sweep. */
size_t dc_count_configurations(const struct dc_dataset *dataset);

/*
 * The most severe first. A clause follows names such as "a, b in gzip and 3 more": an event that
 * is there for all the `configurations` stands once, alone. With 0, all do.
 */
dc_notes dc_notes_of(struct dc_pool *pool, const struct dc_findings *findings,
                     size_t configurations);
/* Its text and remedy. */
const char *dc_note_text(struct dc_pool *pool, const struct dc_note *note);
/*
 * The same in about `room` bytes if it can be: with fewer names and the first remedy only, and for
 * some codes less of the cause. An invalid finding is never shortened.
 */
const char *dc_note_brief(struct dc_pool *pool, const struct dc_note *note, size_t configurations,
                          size_t room);
