#include "backend/dbi/tool/markers.h"

#include <pub_tool_threadstate.h>

#include "backend/dbi/protocol.h"
#include "backend/marker_read.h"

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

static Int call(UWord number, UWord a, UWord b, UWord c)
{
    SysRes result = VG_(do_syscall)(number, a, b, c, 0, 0, 0, 0, 0);
    tl_assert2(!sr_isError(result), "can't reach detcount's decoder");
    return (Int)sr_Res(result);
}

static void connect_to_decoder(void)
{
    struct vki_sockaddr_un address = {.sun_family = VKI_AF_UNIX};
    VG_(strncpy)(address.sun_path + 1, decoder_name, sizeof(address.sun_path) - 2);
    Int fd = call(__NR_socket, VKI_AF_UNIX, 2 /* SOCK_DGRAM */, 0);
    call(__NR_bind, fd, (UWord)&address, sizeof(address.sun_family));
    call(__NR_connect, fd, (UWord)&address,
         sizeof(address.sun_family) + 1 + VG_(strlen)(address.sun_path + 1));
    decoder = call(__NR_fcntl, fd, VKI_F_DUPFD_CLOEXEC, VG_(fd_hard_limit));
    VG_(close)(fd);
}

/* Or it could get its parent's answers. */
void markers_forked(void)
{
    if (decoder < 0)
        return;
    VG_(close)(decoder);
    connect_to_decoder();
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
    call(__NR_write, decoder, (UWord)&question, sizeof(question.head) + size);
    call(__NR_read, decoder, (UWord)weights.of, sizeof(weights.of));
    return weights;
}

static IRExpr *temporary(IRSB *out, IRExpr *value)
{
    IRTemp name = newIRTemp(out->tyenv, Ity_I64);
    addStmtToIRSB(out, IRStmt_WrTmp(name, value));
    return IRExpr_RdTmp(name);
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
            amount = temporary(out, IRExpr_Binop(Iop_Mul64, times, amount));
        IRExpr *total = temporary(out, mkIRExpr_HWord((HWord)&pending.of[i]));
        IRExpr *before = temporary(out, IRExpr_Load(Iend_LE, Ity_I64, total));
        addStmtToIRSB(out, IRStmt_Store(Iend_LE, total,
                                        temporary(out, IRExpr_Binop(Iop_Add64, before, amount))));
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

void markers_note_call(ThreadId thread, UInt number, const UWord *arguments)
{
    if (number != __NR_read || arguments[0] != (UWord)DC_MARKER_FD ||
        arguments[2] != sizeof(pending) ||
        !VG_(am_is_valid_for_client)(arguments[1], sizeof(pending), VKI_PROT_WRITE))
        return;
    if (!threads) {
        threads = VG_(calloc)("threads", VG_N_THREADS, sizeof(*threads));
        if (decoder_name)
            connect_to_decoder();
        VG_(discard_translations)(0, ~0ULL, "markers");
    }
    markers_note_thread(thread);
    threads[thread].id = DC_MARKER_ID;
    VG_(memcpy)(pointer_to(arguments[1]), &threads[thread], sizeof(*threads));
}
