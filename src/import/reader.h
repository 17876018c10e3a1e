/* What the reader of every form needs: where it is in the file, and a way into the dataset. */
#pragma once

#include "base/decoder.h"
#include "record/truth.h"

struct dc_reader {
    struct dc_decoder *decoder;
    const char *name;
    struct dc_line line; /* a failure is reported at `line.number` */
    uint64_t digest;     /* of the lines so far */
    struct dc_dataset *dataset;
    struct dc_pool *pool;        /* lasts while the file is read */
    struct dc_findings findings; /* of this file; the dataset gets them at its end */
    struct dc_error *error;
};

typedef DC_ARRAY(struct dc_interval) dc_intervals;

/* Reads the next line into `line`: 1, or 0 at the end. */
int dc_reader_next(struct dc_reader *reader);

/* Fails with bad input. The remedy is a sentence, and the cause is formatted. */
#define dc_refuse(reader, remedy, ...)                                                             \
    (dc_error_set((reader)->error, DC_USAGE, __VA_ARGS__), dc_remedy((reader)->error, "%s", remedy))
/* Fails if one more row would pass DC_MAX_SERIES. */
int dc_reader_check_room(struct dc_reader *reader, size_t rows);

/* The text is formatted. Unless it is given rows, it is about all that this file adds to. */
struct dc_finding *dc_reader_finding(struct dc_reader *reader, enum dc_code code,
                                     const char *remedy, const char *format, ...) DC_PRINTF(4);

void dc_note_cut_line(struct dc_reader *reader);

/* `off` if it ran for 99.9% of its time or more, otherwise `kernel`. */
enum dc_mux dc_mux_of(const struct dc_reading *reading);

/*
 * The series for the key in that run, or NULL on failure. `factor` turns a value in `unit` into one
 * in the series' own; where `factor` is NULL, the two must be the same.
 */
struct dc_series *dc_reader_series(struct dc_reader *reader, const struct dc_key *key, uint32_t run,
                                   const char *unit, long double *factor);

/* Adds a reading and its intervals, which it takes over. They must be in the dataset's pool. */
void dc_reader_add(struct dc_reader *reader, struct dc_series *series, struct dc_reading reading,
                   dc_intervals *intervals);
