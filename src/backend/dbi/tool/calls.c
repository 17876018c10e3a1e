/*
 * A call ends at the return that has its address and its stack pointer. If a longjmp or an
 * exception leaves it, that never comes, unless the same call is made again first.
 */
#include "backend/dbi/tool/calls.h"

#include <pub_tool_threadstate.h>

#include "backend/dbi/tool/blocks.h"
#include "backend/dbi/tool/markers.h"
#include "backend/dbi/tool/pipe.h"
#include "backend/dbi/tool/socket.h"

#ifdef VGA_amd64
#define POPPED_BY_RETURN sizeof(Addr)
#else
#include <libvex_guest_arm64.h>
#define POPPED_BY_RETURN 0
#endif

struct call {
    struct call *outer;
    UWord function;
    Addr sp, return_address;
    struct dc_marker_reading at_entry;
};

struct searched_object {
    struct searched_object *next;
    const HChar *path;
    SizeT count;
    struct dc_dbi_entry entries[];
};

static const HChar *finder_name;
static Int finder;
static HChar program[DC_DBI_MAX_PATH];
static struct searched_object *objects;

static struct dc_dbi_calls sums[DC_DBI_MAX_FUNCTIONS];
static struct call **innermost; /* for each thread */
static ThreadId running;
/* Below this stack pointer, no call or return concerns the running thread's open calls. */
static Addr lowest_sp = ~(Addr)0;

Bool calls_take_option(const HChar *argument)
{
    SizeT length = VG_(strlen)(DC_DBI_FINDER_OPTION);
    if (VG_(strncmp)(argument, DC_DBI_FINDER_OPTION, length))
        return False;
    finder_name = argument + length;
    return True;
}

void calls_note_thread(ThreadId thread)
{
    running = thread;
    lowest_sp = ~(Addr)0;
    for (const struct call *call = innermost ? innermost[thread] : NULL; call; call = call->outer)
        lowest_sp = VG_MIN(lowest_sp, call->sp);
}

static void close_call(struct call **link)
{
    struct call *call = *link;
    *link = call->outer;
    VG_(free)(call);
    calls_note_thread(running);
}

static void abandon_calls(ThreadId thread)
{
    for (; innermost[thread]; close_call(&innermost[thread]))
        sums[innermost[thread]->function].abandoned++;
}

void calls_set_up(void)
{
    enum { PROGRAM_ENTRY = 9 }; /* AT_ENTRY */
    if (!finder_name)
        return;
    const UWord *fact = VG_(client_auxv);
    while (*fact && *fact != PROGRAM_ENTRY)
        fact += 2;
    VG_(strncpy)(program, object_at(fact[1], &(ULong){0}), sizeof(program) - 1);
    innermost = VG_(calloc)("calls", VG_N_THREADS, sizeof(struct call *));
    finder = socket_connect(finder_name);
    VG_(track_pre_thread_ll_exit)(abandon_calls);
    markers_start_totals();
}

/* The calls that are open are the parent's. */
void calls_forked(void)
{
    if (!finder_name)
        return;
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
        abandon_calls(thread);
    VG_(memset)(sums, 0, sizeof(sums));
    VG_(close)(finder);
    finder = socket_connect(finder_name);
}

static const struct searched_object *search(const HChar *path)
{
    static struct dc_dbi_entry answer[DC_DBI_MAX_ENTRIES];
    static struct dc_dbi_search question;
    for (const struct searched_object *object = objects; object; object = object->next)
        if (!VG_(strcmp)(object->path, path))
            return object;
    VG_(strcpy)(question.program, program);
    VG_(strncpy)(question.path, path, sizeof(question.path) - 1);
    SizeT size = socket_ask(finder, &question, sizeof(question), answer, sizeof(answer));
    struct searched_object *object = VG_(malloc)("calls", sizeof(*object) + size);
    *object = (struct searched_object){objects, VG_(strdup)("calls", path), size / sizeof(*answer)};
    VG_(memcpy)(object->entries, answer, size);
    return objects = object;
}

/* Those that begin there stand together. Gives the first, or NULL. */
static const struct dc_dbi_entry *entries_at(Addr address, SizeT *count)
{
    ULong offset;
    const struct searched_object *object = search(object_at(address, &offset));
    const struct dc_dbi_entry *first = object->entries, *end = first + object->count;
    while (first < end && first->offset != offset)
        first++;
    for (*count = 0; first + *count < end && first[*count].offset == offset;)
        ++*count;
    return first;
}

Bool calls_begin_at(Addr address)
{
    SizeT count = 0;
    if (finder_name)
        entries_at(address, &count);
    return count > 0;
}

static void enter(UWord function, Addr sp, Addr return_address)
{
    for (const struct call *call = innermost[running]; call; call = call->outer)
        if (call->function == function)
            return;
    struct call *call = VG_(malloc)("calls", sizeof(*call));
    *call =
        (struct call){innermost[running], function, sp, return_address, markers_totals(running)};
    innermost[running] = call;
    calls_note_thread(running);
}

/* At a call too, `sp` is as a function finds it. */
static void call_or_return(UWord is_return, Addr sp, Addr return_address)
{
    for (struct call **link = &innermost[running]; *link;) {
        struct call *call = *link;
        if (call->sp != sp - (is_return ? POPPED_BY_RETURN : 0) ||
            call->return_address != return_address) {
            link = &call->outer;
            continue;
        }
        struct dc_dbi_calls *sum = &sums[call->function];
        const struct dc_marker_reading now = markers_totals(running);
        for (SizeT i = 0; is_return && i < sizeof(now.of) / sizeof(*now.of); i++)
            sum->of[i] += now.of[i] - call->at_entry.of[i];
        ++*(is_return ? &sum->returned : &sum->abandoned);
        close_call(link);
    }
}

/* Between a call and the function's first instruction. */
static IRExpr *return_address_of(IRSB *out, IRExpr *sp)
{
#ifdef VGA_amd64
    return bind(out, IRExpr_Load(Iend_LE, Ity_I64, sp));
#else
    (void)sp;
    return bind(out, IRExpr_Get(offsetof(VexGuestARM64State, guest_X30), Ity_I64));
#endif
}

void calls_instrument_entry(IRSB *out, const VexGuestLayout *layout, Addr address)
{
    SizeT count;
    const struct dc_dbi_entry *entries = entries_at(address, &count);
    IRExpr *sp = bind(out, IRExpr_Get(layout->offset_SP, Ity_I64));
    for (SizeT i = 0; i < count; i++) {
        IRExpr **arguments =
            mkIRExprVec_3(mkIRExpr_HWord(entries[i].function), sp, return_address_of(out, sp));
        addStmtToIRSB(out, IRStmt_Dirty(unsafeIRDirty_0_N(0, "enter", enter, arguments)));
    }
}

void calls_instrument_end(IRSB *out, const VexGuestLayout *layout)
{
    Bool is_return = out->jumpkind == Ijk_Ret;
    if (!finder_name || (!is_return && out->jumpkind != Ijk_Call))
        return;
    IRExpr *sp = bind(out, IRExpr_Get(layout->offset_SP, Ity_I64));
    IRExpr *lowest = bind(out, IRExpr_Load(Iend_LE, Ity_I64, mkIRExpr_HWord((HWord)&lowest_sp)));
    IRTemp matters = newIRTemp(out->tyenv, Ity_I1);
    addStmtToIRSB(out, IRStmt_WrTmp(matters, IRExpr_Binop(Iop_CmpLE64U, lowest, sp)));
    IRExpr *return_address = is_return ? out->next : return_address_of(out, sp);
    IRDirty *check =
        unsafeIRDirty_0_N(0, "call_or_return", call_or_return,
                          mkIRExprVec_3(mkIRExpr_HWord(is_return), sp, return_address));
    check->guard = IRExpr_RdTmp(matters);
    addStmtToIRSB(out, IRStmt_Dirty(check));
}

static void send_sums(Long for_each_open_call)
{
    for (ThreadId thread = 0; innermost && thread < VG_N_THREADS; thread++)
        for (const struct call *call = innermost[thread]; call; call = call->outer)
            sums[call->function].abandoned += for_each_open_call;
    for (UInt function = 0; function < DC_DBI_MAX_FUNCTIONS; function++) {
        struct message message;
        if (!sums[function].returned && !sums[function].abandoned)
            continue;
        sums[function].function = function;
        message_start(&message, DC_DBI_CALLS, "");
        message_add(&message, &sums[function], sizeof(*sums));
        message_send(&message);
        VG_(memset)(&sums[function], 0, sizeof(*sums));
    }
}

void calls_send(void)
{
    send_sums(1);
}

void calls_go_on(void)
{
    send_sums(-1);
}
