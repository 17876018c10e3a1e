/*
 * What the tool tells detcount. All processes of a workload write to one pipe, which they inherit,
 * so nothing depends on their folder, user or environment. A message is short enough to be written
 * in one piece, and means the same whoever sent it.
 */
#pragma once

#include <stdint.h>

/* The tool needs both: the pipe's descriptor, and the name that the program is to be given. */
#define DC_DBI_PIPE_OPTION "--pipe="
#define DC_DBI_ARGV0_OPTION "--argv0="
/* An abstract socket, which answers a block with the sum of each quantity. It is for markers. */
#define DC_DBI_DECODER_OPTION "--decoder="
/* Another, for --function, which answers a dc_dbi_search with entries in the order of offset. */
#define DC_DBI_FINDER_OPTION "--finder="

/* PIPE_BUF. */
#define DC_DBI_MAX_MESSAGE 4096

enum dc_dbi_kind {
    /* The path of an object with its NUL, and then blocks of its code. */
    DC_DBI_BLOCKS,
    /* An empty text, and then a dc_dbi_calls. */
    DC_DBI_CALLS,

    /* A process has sent all its counts when it sends EXECUTING or ENDED. */
    DC_DBI_STARTED, /* a program; or the old one goes on after a failed exec */
    DC_DBI_FORKED,
    DC_DBI_EXECUTING,
    DC_DBI_ENDED,

    /* The workload no longer does what it would do natively. A text with its NUL says where. */
    DC_DBI_UNKNOWN_INSTRUCTION,
    DC_DBI_PRIVILEGED_EXEC,
};

struct dc_dbi_header {
    uint16_t size; /* with this header */
    uint16_t kind;
};

/* Instructions that retired together. A byte with the length of each follows, and then the code. */
struct dc_dbi_block {
    uint64_t count;
    uint64_t offset; /* in the object's file */
    uint16_t instructions, code_size;
} __attribute__((packed));

#define DC_DBI_MAX_PATH 4096
#define DC_DBI_MAX_FUNCTIONS 256
#define DC_DBI_MAX_ENTRIES 4096

/* One of the objects that a program has mapped. */
struct dc_dbi_search {
    char program[DC_DBI_MAX_PATH], path[DC_DBI_MAX_PATH];
};

struct dc_dbi_entry {
    uint64_t offset, function;
};

/* What to add to a function's sums, modulo 2^64. */
struct dc_dbi_calls {
    uint64_t function, returned, abandoned;
    uint64_t of[5]; /* by enum dc_quantity */
};
