/*
 * A translation is cut into blocks at its exits, and each block ends by adding 1 to its counter. An
 * instruction joins a block once it is sure to retire: some exits leave before it does, to raise a
 * signal or to run it again.
 */
#include "backend/dbi/tool/instrument.h"

#include "backend/dbi/tool/blocks.h"
#include "backend/dbi/tool/pipe.h"
#include "backend/instruction_class.h"

/* A thread keeps the block that it is in at the start of its first set of shadow registers. */
#define SHADOW_SET 1

struct translation {
    IRSB *out;
    const VexGuestLayout *layout;
    struct stretch retired; /* since the last counter */
    Int opening;            /* the statement that is to note the block, or -1 */
    /* The instruction at hand. Its length is 0 once it has joined a block. */
    Addr address;
    UInt length;
    Bool may_run_again;
};

static IRExpr *bind(IRSB *out, IRExpr *value)
{
    IRTemp temporary = newIRTemp(out->tyenv, Ity_I64);
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

/* Valgrind runs one thread at a time, so this need not be atomic. */
static void add_to_counter(IRSB *out, const struct block *block, IRExpr *amount)
{
    IRExpr *counter = mkIRExpr_HWord((HWord)block->count);
    IRExpr *before = bind(out, IRExpr_Load(Iend_LE, Ity_I64, counter));
    IRExpr *after = bind(out, IRExpr_Binop(Iop_Add64, before, amount));
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, counter, after));
}

static void end_block(struct translation *t)
{
    if (!t->retired.instructions)
        return;
    const struct block *block = block_for(&t->retired);
    t->out->stmts[t->opening] =
        IRStmt_Put(SHADOW_SET * t->layout->total_sizeB, mkIRExpr_HWord((HWord)block));
    add_to_counter(t->out, block, mkIRExpr_HWord(1));
    t->retired.instructions = t->retired.size = 0;
    t->opening = -1;
}

static void open_block(struct translation *t)
{
    if (t->opening >= 0)
        return;
    t->opening = t->out->stmts_used;
    addStmtToIRSB(t->out, IRStmt_NoOp());
}

static void append(struct stretch *stretch, Addr address, UInt length)
{
    if (!stretch->instructions)
        stretch->start = address;
    /* Valgrind takes the five instructions of a client request for one. */
    const UInt pieces = length > 15 ? 5 : 1;
    for (UInt i = 1; i <= pieces; i++)
        stretch->lengths[stretch->instructions++] = i < pieces ? 4 : length - 4 * (pieces - 1);
    stretch->size += length;
}

static void retire(struct translation *t)
{
    if (t->length)
        append(&t->retired, t->address, t->length);
    t->length = 0;
}

/* Whether the instruction at hand has retired if control goes there. The target may be NULL. */
static Bool retires_by(const struct translation *t, IRJumpKind kind, const IRConst *target)
{
    switch (kind) {
    case Ijk_NoDecode:
    case Ijk_SigILL:
    case Ijk_SigSEGV:
    case Ijk_SigBUS:
    case Ijk_SigFPE:
    case Ijk_SigFPE_IntDiv:
    case Ijk_SigFPE_IntOvf:
#ifdef VGA_arm64
    case Ijk_SigTRAP:
#endif
        return False;
    default:
        return !(t->may_run_again && target && target->Ico.U64 == t->address);
    }
}

static Bool is_repeated(Addr address, UInt length)
{
#ifdef VGA_amd64
    return dc_x86_class((struct dc_x86_code){pointer_to(address), length, false}) == DC_REPEATED;
#else
    (void)address, (void)length;
    return False;
#endif
}

static void begin_instruction(struct translation *t, Addr address, UInt length)
{
    /* An unrolled loop comes back to its start. */
    if (!t->may_run_again || address != t->address)
        retire(t);
    if (address != t->retired.start + t->retired.size ||
        t->retired.instructions + 5 > MAX_BLOCK_INSTRUCTIONS)
        end_block(t);
    open_block(t);
    t->address = address;
    t->length = length;
    t->may_run_again = is_repeated(address, length);
}

static void before_exit(struct translation *t, const IRStmt *exit)
{
    Bool retires = t->length && retires_by(t, exit->Ist.Exit.jk, exit->Ist.Exit.dst);
    if (retires && !t->may_run_again)
        retire(t);
    end_block(t);
    if (retires && t->may_run_again) {
        struct stretch alone = {0};
        append(&alone, t->address, t->length);
        add_to_counter(t->out, block_for(&alone),
                       bind(t->out, IRExpr_Unop(Iop_1Uto64, exit->Ist.Exit.guard)));
    }
    open_block(t);
}

static void report_unknown(Addr address)
{
    HChar where[VKI_PATH_MAX];
    ULong offset;
    const HChar *object = object_at(address, &offset);
    VG_(snprintf)(where, sizeof(where), "%s+0x%llx", object, offset);
    announce(DC_DBI_UNKNOWN_INSTRUCTION, where);
}

static void end_translation(struct translation *t)
{
    const IRExpr *next = t->out->next;
    /* One that is meant to be undefined, such as UD2, has its length. */
    if (t->out->jumpkind == Ijk_NoDecode && !t->length) {
        IRDirty *call = unsafeIRDirty_0_N(0, "report_unknown", report_unknown,
                                          mkIRExprVec_1(mkIRExpr_HWord(t->address)));
        addStmtToIRSB(t->out, IRStmt_Dirty(call));
    }
    if (retires_by(t, t->out->jumpkind, next->tag == Iex_Const ? next->Iex.Const.con : NULL))
        retire(t);
    end_block(t);
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word)
{
    (void)closure, (void)extents, (void)host, (void)guest_word, (void)host_word;
    struct translation t = {.out = deepCopyIRSBExceptStmts(in), .layout = layout, .opening = -1};
    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_IMark)
            begin_instruction(&t, statement->Ist.IMark.addr, statement->Ist.IMark.len);
        else if (statement->tag == Ist_Exit)
            before_exit(&t, statement);
        else if (statement->tag == Ist_CAS) /* a locked instruction tries until it succeeds */
            t.may_run_again = True;
        addStmtToIRSB(t.out, statement);
    }
    end_translation(&t);
    return t.out;
}

void count_until_fault(ThreadId thread)
{
    const struct block *block, *const none = NULL;
    VG_(get_shadow_regs_area)(thread, (UChar *)&block, SHADOW_SET, 0, sizeof(block));
    VG_(set_shadow_regs_area)(thread, SHADOW_SET, 0, sizeof(none), (const UChar *)&none);
    if (block)
        block_count_until(block, VG_(get_IP)(thread));
}
