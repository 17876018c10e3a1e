#include "backend/dbi/finder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "backend/dbi/protocol.h"
#include "backend/markers.h"

_Static_assert(DC_DBI_MAX_FUNCTIONS >= DC_MAX_FUNCTIONS, "the tool has room for each function");

int dc_dbi_finder_open(struct dc_job *job, struct dc_dbi_finder *finder, struct dc_error *error)
{
    if (!job->pass->cell->config->functions.len)
        return 0;
    const char *name = dc_job_listen(job, &finder->fd, error);
    finder->option = name ? dc_format(job->pool, DC_DBI_FINDER_OPTION "%s", name) : NULL;
    finder->calls = dc_reference_calls_new(job);
    return name ? 0 : -1;
}

static int by_offset(const void *first, const void *second)
{
    const struct dc_dbi_entry *a = first, *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

int dc_dbi_finder_serve(struct dc_dbi_finder *finder, struct dc_error *error)
{
    static struct dc_dbi_entry answer[DC_DBI_MAX_ENTRIES];
    struct dc_dbi_search question;
    struct sockaddr_un sender;
    socklen_t sender_size = sizeof(sender);
    if (!finder->option || recvfrom(finder->fd, &question, sizeof(question), 0,
                                    (struct sockaddr *)&sender, &sender_size) != sizeof(question))
        return 0;
    question.program[DC_DBI_MAX_PATH - 1] = question.path[DC_DBI_MAX_PATH - 1] = '\0';
    dc_function_entries entries = {0};
    if (dc_function_search_in(&finder->calls.search, question.program, question.path, &entries,
                              error))
        return -1;
    if (entries.len > DC_DBI_MAX_ENTRIES) {
        dc_fail(error, DC_USAGE, "--function: the names match over %d functions in %.600s",
                DC_DBI_MAX_ENTRIES, question.path);
        return dc_remedy(error, "Give a template its arguments.");
    }
    for (size_t i = 0; i < entries.len; i++)
        answer[i] = (struct dc_dbi_entry){entries.at[i].start, entries.at[i].function};
    qsort(answer, entries.len, sizeof(*answer), by_offset);
    sendto(finder->fd, answer, entries.len * sizeof(*answer), MSG_NOSIGNAL,
           (struct sockaddr *)&sender, sender_size);
    dc_release(entries.at);
    return 0;
}

bool dc_dbi_finder_add(struct dc_dbi_finder *finder, const uint8_t *body, size_t size)
{
    struct dc_dbi_calls calls;
    if (!finder->option || size != sizeof(calls))
        return false;
    memcpy(&calls, body, size);
    if (calls.function >= finder->calls.search.names->len)
        return false;
    struct dc_call_totals *sum = &finder->calls.sums[calls.function];
    sum->returned += calls.returned;
    sum->abandoned += calls.abandoned;
    for (size_t i = 0; i < DC_QUANTITIES; i++)
        sum->retired.of[i] += calls.of[i];
    return true;
}
