/* The tool's end of protocol.h. */
#pragma once

#include "backend/dbi/protocol.h"
#include "backend/dbi/tool/core.h"

struct message {
    struct dc_dbi_header header;
    UChar body[DC_DBI_MAX_MESSAGE - sizeof(struct dc_dbi_header)];
};

/* Moves the descriptor out of the workload's reach, and gives its new number. */
Int pipe_adopt(Int inherited);

/* The text may be NULL. Of a long one, only the end is kept. */
void message_start(struct message *message, enum dc_dbi_kind kind, const HChar *text);
void message_add(struct message *message, const void *bytes, SizeT size);
void message_send(const struct message *message);
/* Sends a message that holds only the text. */
void announce(enum dc_dbi_kind kind, const HChar *text);
