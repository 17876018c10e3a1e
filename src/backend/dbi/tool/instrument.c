/*
 * A translation is cut into blocks at its exits, and each block ends by adding 1 to its counter. An
 * instruction joins a block once it is sure to retire: some exits leave before it does, to raise a
 * signal or to run it again.
 */
#include "backend/dbi/tool/instrument.h"

#include "backend/dbi/tool/blocks.h"
#include "backend/dbi/tool/calls.h"
#include "backend/dbi/tool/markers.h"
#include "backend/dbi/tool/pipe.h"
#include "backend/dbi/tool/translate.h"
#include "backend/instruction_class.h"

/* A thread keeps the number of the block that it is in as its first shadow register. */
#define SHADOW_SET 1
/* Valgrind takes a client request for one long instruction. All but its last have four bytes. */
#define REQUEST_INSTRUCTIONS 5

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

/* Valgrind runs one thread at a time, so this need not be atomic. */
static void add_to_counter(IRSB *out, const struct block *block, IRExpr *amount)
{
    IRExpr *counter = bind(out, mkIRExpr_HWord((HWord)block->count));
    IRExpr *before = bind(out, IRExpr_Load(Iend_LE, Ity_I64, counter));
    IRExpr *after = bind(out, IRExpr_Binop(Iop_Add64, before, amount));
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, counter, after));
    markers_instrument(out, block, amount);
}

static void end_block(struct translation *t)
{
    if (!t->retired.instructions)
        return;
    const struct block *block = block_for(&t->retired);
    if (translate_care() > FAULT_ENDS_RUN)
        t->out->stmts[t->opening] =
            IRStmt_Put(SHADOW_SET * t->layout->total_sizeB, mkIRExpr_HWord(block->number));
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
    const UInt pieces = length > MAX_INSTRUCTION_SIZE ? REQUEST_INSTRUCTIONS : 1;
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

/* A REP does, and so does a locked instruction, until it succeeds. `mark` is where it starts. */
static Bool may_run_again(const IRSB *in, Int mark)
{
    for (Int i = mark + 1; i < in->stmts_used && in->stmts[i]->tag != Ist_IMark; i++)
        if (in->stmts[i]->tag == Ist_CAS)
            return True;
#ifdef VGA_amd64
    const IRStmt *start = in->stmts[mark];
    struct dc_x86_code code = {pointer_to(start->Ist.IMark.addr), start->Ist.IMark.len, false};
    return dc_x86_class(code) == DC_REPEATED;
#else
    return False;
#endif
}

static void begin_instruction(struct translation *t, const IRSB *in, Int mark)
{
    Addr address = in->stmts[mark]->Ist.IMark.addr;
    /* An unrolled loop comes back to its start. */
    if (!t->may_run_again || address != t->address)
        retire(t);
    t->address = address;
    t->length = in->stmts[mark]->Ist.IMark.len;
    t->may_run_again = may_run_again(in, mark);
    Bool is_entry = calls_begin_at(address);
    if (is_entry || t->may_run_again || address != t->retired.start + t->retired.size ||
        t->retired.instructions + REQUEST_INSTRUCTIONS > MAX_BLOCK_INSTRUCTIONS)
        end_block(t);
    if (is_entry)
        calls_instrument_entry(t->out, t->layout, address);
    open_block(t);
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
    calls_instrument_end(t->out, t->layout);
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
            begin_instruction(&t, in, i);
        else if (statement->tag == Ist_Exit)
            before_exit(&t, statement);
        addStmtToIRSB(t.out, statement);
    }
    end_translation(&t);
    return t.out;
}

void count_until_fault(ThreadId thread)
{
    UWord number, none = 0;
    VG_(get_shadow_regs_area)(thread, (UChar *)&number, SHADOW_SET, 0, sizeof(number));
    VG_(set_shadow_regs_area)(thread, SHADOW_SET, 0, sizeof(none), (const UChar *)&none);
    if (number)
        block_count_until(number, VG_(get_IP)(thread));
}
