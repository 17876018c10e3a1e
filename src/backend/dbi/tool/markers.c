#include "backend/dbi/tool/markers.h"

#include <pub_tool_threadstate.h>

#include "backend/dbi/protocol.h"
#include "backend/dbi/tool/socket.h"

#define QUANTITIES (sizeof(pending.of) / sizeof(*pending.of))

static struct dc_marker_reading pending;  /* since `running` last changed */
static struct dc_marker_reading *threads; /* NULL until the first read */
static ThreadId running;

static const HChar *decoder_name; /* NULL if only instructions are wanted */
static Int decoder = -1;

Bool markers_take_option(const HChar *argument)
{
    SizeT length = VG_(strlen)(DC_DBI_DECODER_OPTION);
    if (VG_(strncmp)(argument, DC_DBI_DECODER_OPTION, length))
        return False;
    decoder_name = argument + length;
    return True;
}

void markers_forked(void)
{
    if (decoder < 0)
        return;
    VG_(close)(decoder);
    decoder = socket_connect(decoder_name);
}

static struct dc_marker_reading weights_of(const struct block *block)
{
    struct dc_marker_reading weights = {.of = {block->instructions}};
    if (decoder < 0)
        return weights;
    struct {
        struct dc_dbi_block head;
        UChar bytes[MAX_BLOCK_INSTRUCTIONS * (1 + MAX_INSTRUCTION_SIZE)];
    } question = {.head = {1, block->offset, block->instructions, block->size}};
    SizeT size = block->instructions + block->size;
    VG_(memcpy)(question.bytes, block->bytes, size);
    socket_ask(decoder, &question, sizeof(question.head) + size, weights.of, sizeof(weights.of));
    return weights;
}

void markers_instrument(IRSB *out, const struct block *block, IRExpr *times)
{
    if (!threads)
        return;
    struct dc_marker_reading weights = weights_of(block);
    for (SizeT i = 0; i < QUANTITIES; i++) {
        if (!weights.of[i])
            continue;
        IRExpr *amount = mkIRExpr_HWord(weights.of[i]);
        if (times->tag != Iex_Const)
            amount = bind(out, IRExpr_Binop(Iop_Mul64, times, amount));
        IRExpr *total = bind(out, mkIRExpr_HWord((HWord)&pending.of[i]));
        IRExpr *before = bind(out, IRExpr_Load(Iend_LE, Ity_I64, total));
        addStmtToIRSB(
            out, IRStmt_Store(Iend_LE, total, bind(out, IRExpr_Binop(Iop_Add64, before, amount))));
    }
}

void markers_count(const struct block *block)
{
    struct dc_marker_reading weights = threads ? weights_of(block) : (struct dc_marker_reading){0};
    for (SizeT i = 0; i < QUANTITIES; i++)
        pending.of[i] += weights.of[i];
}

void markers_note_thread(ThreadId thread)
{
    for (SizeT i = 0; threads && i < QUANTITIES; i++) {
        threads[running].of[i] += pending.of[i];
        pending.of[i] = 0;
    }
    running = thread;
}

void markers_start_totals(void)
{
    threads = VG_(calloc)("threads", VG_N_THREADS, sizeof(*threads));
    if (decoder_name)
        decoder = socket_connect(decoder_name);
}

struct dc_marker_reading markers_totals(ThreadId thread)
{
    markers_note_thread(thread);
    return threads[thread];
}

void markers_note_call(ThreadId thread, UInt number, const UWord *arguments)
{
    if (number != __NR_read || arguments[0] != (UWord)DC_MARKER_FD ||
        arguments[2] != sizeof(pending) ||
        !VG_(am_is_valid_for_client)(arguments[1], sizeof(pending), VKI_PROT_WRITE))
        return;
    if (!threads) {
        markers_start_totals();
        VG_(discard_translations)(0, ~0ULL, "markers");
    }
    markers_note_thread(thread);
    threads[thread].id = DC_MARKER_ID;
    VG_(memcpy)(pointer_to(arguments[1]), &threads[thread], sizeof(*threads));
}
