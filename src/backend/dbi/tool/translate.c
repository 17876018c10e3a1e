#include "backend/dbi/tool/translate.h"

#define MAX_STORE_SIZE 32

DECLARE_WRAPPER(VexTranslateResult, LibVEX_Translate, VexTranslateArgs *arguments);
DECLARE_WRAPPER(IRSB *, do_iropt_BB, IRSB *code, void *specialise, void *needs_precision,
                VexRegisterUpdates updates, Addr address, VexArch architecture);
DECLARE_WRAPPER(IRSB *, cprop_BB, IRSB *code);
DECLARE_WRAPPER(void, sanityCheckIRSB, const IRSB *code, const HChar *caller, Bool is_flat,
                IRType word);

static enum fault_care care;
static Bool has_code, has_shared_code;
/* Of the translation under way. */
static VexRegisterUpdates precision;
static Bool may_hide_fault;
static Addr code_end;
static Int until_patch;

enum fault_care translate_care(void)
{
    return care;
}

void translate_with_care(enum fault_care wanted)
{
    if (wanted > care && has_code)
        VG_(discard_translations)(0, ~0ULL, "care");
    care = VG_MAX(care, wanted);
}

static Bool may_change(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || (segment->kind != SkFileC && segment->kind != SkFileV) || segment->hasW)
        return True;
    /* A JIT may write its code through a second mapping. */
    const HChar *path = VG_(am_get_filename)(segment);
    return has_shared_code || !path || VG_(strstr)(path, " (deleted)");
}

/* Says whether to check the code for changes whenever it runs. Unchased, it has one extent. */
static UInt choose(void *closure, VexRegisterUpdates *updates, const VexGuestExtents *extents)
{
    (void)closure;
    *updates = precision;
    code_end = extents->base[0] + extents->len[0];
    return may_change(extents->base[0]);
}

struct hazards {
    UInt loads, divisions;
    Int until_patch; /* instructions up to the first that stores into later ones, or 0 */
};

static Bool stores_into(const IRStmt *statement, Addr start, Addr end)
{
    const IRExpr *target = statement->tag == Ist_Store ? statement->Ist.Store.addr : NULL;
    return target && target->tag == Iex_Const && target->Iex.Const.con->Ico.U64 < end &&
           target->Iex.Const.con->Ico.U64 + MAX_STORE_SIZE > start;
}

/* Of an unrolled loop, only the first round. */
static struct hazards hazards_of(const IRSB *code, Addr start)
{
    struct hazards found = {0};
    Addr next = start;
    for (Int i = 0, instructions = 0; i < code->stmts_used; i++) {
        const IRStmt *statement = code->stmts[i];
        if (statement->tag == Ist_IMark) {
            if (statement->Ist.IMark.addr != next)
                break;
            next += statement->Ist.IMark.len;
            instructions++;
        } else if (statement->tag == Ist_WrTmp) {
            const IRExpr *value = statement->Ist.WrTmp.data;
            found.loads += value->tag == Iex_Load;
            found.divisions += value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_DivU32 &&
                               value->Iex.Binop.op <= Iop_DivModU32to32;
        } else if (!found.until_patch && stores_into(statement, next, code_end)) {
            found.until_patch = instructions;
        }
    }
    return found;
}

/* The optimiser drops a load whose value is unused, and doesn't expect a division to fault. */
IRSB *WRAPPER(do_iropt_BB)(IRSB *code, void *specialise, void *needs_precision,
                           VexRegisterUpdates updates, Addr address, VexArch architecture)
{
    struct hazards before = hazards_of(code, address);
    code = WRAPPED(do_iropt_BB)(code, specialise, needs_precision, updates, address, architecture);
    struct hazards after = hazards_of(code, address);
    may_hide_fault = before.divisions || after.loads < before.loads;
    until_patch = after.until_patch;
    return code;
}

VexTranslateResult WRAPPER(LibVEX_Translate)(VexTranslateArgs *arguments)
{
    static const VexRegisterUpdates needed[] = {
        [FAULT_ENDS_RUN] = VexRegUpdSpAtMemAccess,
        [FAULT_ENDS_PROCESS] = VexRegUpdUnwindregsAtMemAccess,
        [FAULT_IS_HANDLED] = VexRegUpdAllregsAtMemAccess,
    };
    has_code = True;
    arguments->needs_self_check = choose;
    precision = needed[care];
    VexTranslateResult result = WRAPPED(LibVEX_Translate)(arguments);
    if (!may_hide_fault && !until_patch)
        return result;
    /* Code is checked only when a translation is entered, so one must end where it is patched. */
    const Int longest = vex_control.guest_max_insns;
    vex_control.guest_max_insns = until_patch ? until_patch : longest;
    precision = VexRegUpdAllregsAtEachInsn;
    result = WRAPPED(LibVEX_Translate)(arguments);
    vex_control.guest_max_insns = longest;
    return result;
}

/* Valgrind optimises again after instrumenting, which can't improve a counter. */
IRSB *WRAPPER(cprop_BB)(IRSB *code)
{
    return code;
}

/* Checking the types of its own intermediate code takes a tenth of a translation's time. */
void WRAPPER(sanityCheckIRSB)(const IRSB *code, const HChar *caller, Bool is_flat, IRType word)
{
    (void)code, (void)caller, (void)is_flat, (void)word;
}

static Bool installs_fault_handler(const UWord *arguments)
{
    UWord signal = arguments[0];
    if ((signal != VKI_SIGSEGV && signal != VKI_SIGBUS && signal != VKI_SIGFPE) ||
        !is_readable(arguments[1]))
        return False;
    const vki_sigaction_toK_t *action = pointer_to(arguments[1]);
    return (Addr)action->ksa_handler > (Addr)VKI_SIG_IGN; /* NOLINT(performance-no-int-to-ptr) */
}

void translate_note_call(UInt number, const UWord *arguments)
{
    if (number == __NR_mmap && arguments[2] & VKI_PROT_EXEC && arguments[3] & VKI_MAP_SHARED)
        has_shared_code = True;
    /* The core drops translations only of code that stops being executable. */
    if (number == __NR_mprotect && arguments[2] & VKI_PROT_EXEC && arguments[2] & VKI_PROT_WRITE &&
        !may_change(arguments[0]))
        VG_(discard_translations)(arguments[0], arguments[1], "writable");
    if (number == __NR_rt_sigaction && installs_fault_handler(arguments))
        translate_with_care(FAULT_IS_HANDLED);
}
