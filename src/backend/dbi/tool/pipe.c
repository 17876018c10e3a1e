#include "backend/dbi/tool/pipe.h"

#define MAX_TEXT 2048

static Int pipe_fd;

Int pipe_adopt(Int inherited)
{
    /* The copy stays open through exec. */
    pipe_fd = VG_(fcntl)(inherited, VKI_F_DUPFD, VG_(fd_hard_limit));
    tl_assert2(pipe_fd >= 0, "detcount runs this tool, and gives it a pipe");
    VG_(close)(inherited);
    return pipe_fd;
}

void message_start(struct message *message, enum dc_dbi_kind kind, const HChar *text)
{
    SizeT size = text ? VG_(strlen)(text) + 1 : 0, cut = size > MAX_TEXT ? size - MAX_TEXT : 0;
    message->header = (struct dc_dbi_header){sizeof(message->header), kind};
    if (text)
        message_add(message, text + cut, size - cut);
}

void message_add(struct message *message, const void *bytes, SizeT size)
{
    tl_assert(message->header.size + size <= sizeof(*message));
    VG_(memcpy)((UChar *)message + message->header.size, bytes, size);
    message->header.size += size;
}

void message_send(const struct message *message)
{
    /* Signals are blocked here, so this fails only when detcount has gone. */
    if (VG_(write)(pipe_fd, message, message->header.size) != message->header.size)
        VG_(exit)(1);
}

void announce(enum dc_dbi_kind kind, const HChar *text)
{
    struct message message;
    message_start(&message, kind, text);
    message_send(&message);
}
