#include "backend/dbi/decoder.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "backend/dbi/protocol.h"
#include "backend/dbi/tally.h"
#include "backend/markers.h"

const char *dc_dbi_decoder_open(struct dc_job *job, int *fd, struct dc_error *error)
{
    const char *name = dc_job_listen(job, fd, error);
    return name ? dc_format(job->pool, DC_DBI_DECODER_OPTION "%s", name) : NULL;
}

/* Code that can't be decoded is reported when its counts come. */
void dc_dbi_decoder_serve(struct dc_pool *pool, int fd)
{
    uint8_t block[DC_DBI_MAX_MESSAGE];
    struct sockaddr_un sender;
    socklen_t sender_size = sizeof(sender);
    ssize_t size = recvfrom(fd, block, sizeof(block), 0, (struct sockaddr *)&sender, &sender_size);
    if (size < 0)
        return;
    struct dc_dbi_tally tally = {.pool = pool, .wants_kinds = true};
    dc_dbi_tally_add(&tally, "", block, (size_t)size);
    sendto(fd, &tally.totals, sizeof(tally.totals), MSG_NOSIGNAL, (struct sockaddr *)&sender,
           sender_size);
}
