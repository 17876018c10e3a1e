/* The back end that counts under our own Valgrind tool, which is in tool/. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "backend/dbi/decoder.h"
#include "backend/dbi/finder.h"
#include "backend/dbi/protocol.h"
#include "backend/dbi/tally.h"
#include "backend/reference_regions.h"
#include "base/own_files.h"
#include "base/program.h"

#define PIPE_SIZE (1 << 20)

struct dbi_run {
    struct dc_launch launch; /* of the tool */
    int pipe[2];             /* 0 where closed */
    uint8_t unread[16 * DC_DBI_MAX_MESSAGE];
    size_t unread_size;
    struct dc_dbi_tally tally;
    int64_t unfinished; /* processes that have yet to send their last counts */
    int64_t starting;   /* those of them that are between two programs */
    bool was_whole;     /* when the command exited */
    struct dc_reason fault;
    int decoder;                /* 0 without one */
    const char *decoder_option; /* or NULL */
    struct dc_dbi_finder finder;
};

static const struct dc_pair events[] = {
    {"instructions", "instructions, by instrumenting the program"},
    {"branches", "branches, by instrumenting the program"},
    {"cond-branches", "conditional branches, by instrumenting the program"},
    {"loads", "loads, by instrumenting the program"},
    {"stores", "stores, by instrumenting the program"},
    {0},
};

static const char *const options[] = {
    /* Under any other name the core would preload a library for the tool, such as Memcheck's. */
    "--tool=none",
    "--command-line-only=yes",
    "--quiet",
    "--trace-children=yes",
    "--vgdb=no",
#ifdef __aarch64__
    /* A counter between an exclusive load and its store could fail the store for ever. */
    "--sim-hints=fallback-llsc",
#endif
};

static const char *find_tool(struct dc_pool *pool)
{
    return dc_own_file(pool, "detcount-dbi", "../libexec/detcount/detcount-dbi");
}

static enum dc_status check(const struct dc_host *host, const dc_planned_events *planned,
                            struct dc_reason *why)
{
    if (find_tool(host->pool))
        return dc_reference_can_count(planned->at[0], why) ? DC_STATUS_OK : DC_STATUS_NOT_SUPPORTED;
    *why = (struct dc_reason){
        "detcount's Valgrind tool is missing. It is built only where Valgrind's libraries are.",
        "Install them (apt install valgrind, dnf install valgrind-devel), then run make and make "
        "install again."};
    return DC_STATUS_NOT_SUPPORTED;
}

/* That of the Valgrind which the tool was built with. */
static const char *version(struct dc_pool *pool)
{
    const char *tool = find_tool(pool);
    const char *const argv[] = {tool, "--command-line-only=yes", "--version", NULL};
    return tool ? dc_first_line_of(pool, argv) : NULL;
}

static const char *const *command_line(const struct dc_job *job, int pipe)
{
    struct dc_pool *pool = job->pool;
    const char *const *argv = job->launch->workload.argv;
    dc_strings words = {0};
    dc_append(pool, &words, find_tool(pool));
    for (size_t i = 0; i < DC_LENGTH(options); i++)
        dc_append(pool, &words, options[i]);
    dc_append(pool, &words, dc_format(pool, DC_DBI_PIPE_OPTION "%d", pipe));
    dc_append(pool, &words, dc_format(pool, DC_DBI_ARGV0_OPTION "%s", *argv));
    const struct dbi_run *run = job->state;
    if (run->decoder_option)
        dc_append(pool, &words, run->decoder_option);
    if (run->finder.option)
        dc_append(pool, &words, run->finder.option);
    dc_append(pool, &words, "--");
    dc_append(pool, &words, job->launch->path);
    do
        dc_append(pool, &words, *++argv);
    while (*argv);
    return words.at;
}

static int wrap(struct dc_job *job, struct dc_error *error)
{
    struct dbi_run *run = job->state;
    if (dc_launch_find(job->launch, error))
        return -1;
    if (!find_tool(job->pool)) {
        dc_fail(error, DC_FAILURE, "detcount's Valgrind tool has been removed");
        return dc_remedy(error, "Install detcount again.");
    }
    if (pipe(run->pipe)) {
        dc_fail(error, DC_FAILURE, "can't make a pipe for the counts: %s", strerror(errno));
        return dc_remedy(error, "Raise 'ulimit -n'.");
    }
    fcntl(run->pipe[0], F_SETFD, FD_CLOEXEC);
    fcntl(run->pipe[0], F_SETFL, O_NONBLOCK);
    fcntl(run->pipe[0], F_SETPIPE_SZ, PIPE_SIZE); /* it works at any size, with more waiting */
    dc_append(job->pool, &job->polled, {.fd = run->pipe[0], .events = POLLIN});

    run->unfinished = run->starting = 1;
    run->tally = (struct dc_dbi_tally){
        .pool = job->pool,
        .wants_kinds = dc_job_wants(job, ~(1U << DC_INSTRUCTIONS)),
        .objects = job->pass->cell->config->by_function ? job->objects : NULL,
    };
    if (dc_dbi_finder_open(job, &run->finder, error))
        return -1;
    if ((job->markers || run->finder.option) && run->tally.wants_kinds &&
        !(run->decoder_option = dc_dbi_decoder_open(job, &run->decoder, error)))
        return -1;
    run->launch = dc_launch_other(job->launch, command_line(job, run->pipe[1]));
    run->launch.pool = job->pool;
    job->launch = &run->launch;
    return 0;
}

/* Keeps the first. */
static void note_fault(struct dbi_run *run, const char *text, const char *remedy)
{
    if (!run->fault.text)
        run->fault = (struct dc_reason){text, remedy};
}

/* False if it is malformed. */
static bool take_message(struct dbi_run *run, enum dc_dbi_kind kind, const uint8_t *body,
                         size_t size)
{
    struct dc_pool *pool = run->tally.pool;
    const char *text = (const char *)body;
    size_t text_size = strnlen(text, size) + 1;
    if (!size) {
        run->unfinished += (kind == DC_DBI_FORKED) - (kind == DC_DBI_ENDED);
        run->starting += (kind == DC_DBI_EXECUTING) - (kind == DC_DBI_STARTED);
        return kind >= DC_DBI_STARTED && kind <= DC_DBI_ENDED;
    }
    if (text_size > size)
        return false;
    if (kind == DC_DBI_UNKNOWN_INSTRUCTION)
        note_fault(run, dc_format(pool, "Valgrind lacks the instruction at %s", text),
                   "Build it for an older CPU (Valgrind lacks AVX-512 and SVE)");
    else if (kind == DC_DBI_PRIVILEGED_EXEC)
        note_fault(run, dc_format(pool, "%s is set-uid, set-gid or has capabilities", text),
                   "Run a plain copy of that program");
    else if (kind == DC_DBI_CALLS)
        return dc_dbi_finder_add(&run->finder, body + text_size, size - text_size);
    else
        return kind == DC_DBI_BLOCKS &&
               dc_dbi_tally_add(&run->tally, text, body + text_size, size - text_size);
    return true;
}

/* Reads once. False if the pipe was empty. */
static bool receive(struct dbi_run *run)
{
    ssize_t got =
        read(run->pipe[0], run->unread + run->unread_size, sizeof(run->unread) - run->unread_size);
    if (got <= 0)
        return false;
    const uint8_t *next = run->unread, *end = next + run->unread_size + got;
    for (struct dc_dbi_header header; end - next >= (ptrdiff_t)sizeof(header);
         next += header.size) {
        memcpy(&header, next, sizeof(header));
        bool has_size = header.size >= sizeof(header) && header.size <= DC_DBI_MAX_MESSAGE;
        if (has_size && header.size > end - next)
            break;
        if (!has_size ||
            !take_message(run, header.kind, next + sizeof(header), header.size - sizeof(header))) {
            note_fault(run, "its counts arrived garbled", "Install detcount again");
            next = end;
            break;
        }
    }
    run->unread_size = (size_t)(end - next);
    memmove(run->unread, next, run->unread_size);
    return true;
}

/* One read at a time, so that busy processes can't keep the runner from its time-out. */
static int serve(struct dc_job *job, struct dc_error *error)
{
    struct dbi_run *run = job->state;
    if (run->decoder)
        dc_dbi_decoder_serve(job->pool, run->decoder);
    receive(run);
    return dc_dbi_finder_serve(&run->finder, error);
}

static int read_counts(struct dc_job *job, struct dc_error *error)
{
    struct dbi_run *run = job->state;
    /* What is in the pipe now, and no more: a child that is left may go on writing. */
    for (size_t i = 0; i <= PIPE_SIZE / (sizeof(run->unread) - DC_DBI_MAX_MESSAGE); i++)
        if (!receive(run))
            break;
    run->was_whole = !run->unfinished;
    dc_reference_store(job, &run->tally.totals);
    for (size_t i = 0; i < job->pass->events.len; i++)
        job->run.entries.at[i].functions =
            dc_dbi_tally_functions(&run->tally, dc_quantity_of(job->pass->events.at[i]));
    /* Otherwise `verify` has more to say. */
    return run->was_whole ? dc_reference_calls_store(job, &run->finder.calls, error) : 0;
}

static void note_missing_part(struct dbi_run *run, bool had_children_left)
{
    if (had_children_left)
        note_fault(run, "it left processes running, so their counts are missing",
                   "Make it wait for them");
    else if (run->starting > 0)
        note_fault(run,
                   "Valgrind did not start it or a program that it runs, as happens when one is "
                   "32-bit, set-uid or unreadable",
                   "See why with --show-output");
    else
        note_fault(run,
                   "one of its processes left no count, as when it gets SIGKILL or Valgrind fails",
                   "Let each process end by itself, see Valgrind's messages with --show-output");
}

static int verify(struct dc_job *job, struct dc_error *error)
{
    struct dbi_run *run = job->state;
    const struct dc_run_outcome *outcome = &job->run.outcome;
    bool had_children_left = outcome->left_running;
    while (receive(run))
        had_children_left = true;
    if (run->tally.undecoded)
        note_fault(run, dc_format(job->pool, "can't decode the code at %s", run->tally.undecoded),
                   "Ask for dbi::instructions alone");
    if (outcome->ending == DC_EXITED && (!run->was_whole || had_children_left))
        note_missing_part(run, had_children_left);
    if (!run->fault.text)
        return 0;
    dc_fail(error, DC_CANNOT, "can't count %.200s with dbi:: events: %.600s",
            job->launch->workload.argv[0], run->fault.text);
    return dc_remedy(error, "%s, or count step::instructions, which runs the native program.",
                     run->fault.remedy);
}

static void close_pipe(struct dc_job *job)
{
    const struct dbi_run *run = job->state;
    for (size_t i = 0; i < 2 && run->pipe[1]; i++)
        close(run->pipe[i]);
    if (run->decoder > 0)
        close(run->decoder);
    if (run->finder.fd > 0)
        close(run->finder.fd);
}

static const char *describe(const struct dc_job *job, struct dc_pool *pool)
{
    (void)job, (void)pool;
    return "instrumented";
}

const struct dc_backend dc_dbi_backend = {
    .provider = {"dbi", "Counted by instrumentation", events,
                 DC_NEEDS_NO_PERMISSION | DC_COUNTS_BY_FUNCTION | DC_COUNTS_REGIONS},
    .caveat = {"counted under Valgrind, whose simulated CPU can make libraries choose other code.",
               NULL},
    .state_size = sizeof(struct dbi_run),
    .regions = &dc_reference_region_counter,
    .check = check,
    .version = version,
    .open = wrap,
    .serve = serve,
    .read = read_counts,
    .verify = verify,
    .close = close_pipe,
    .describe = describe,
};
