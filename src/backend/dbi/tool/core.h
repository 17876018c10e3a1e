/* Valgrind's headers, and the parts of its core that they leave out. */
#pragma once

#include <pub_tool_basics.h>
#include <pub_tool_vki.h>
#include <pub_tool_xarray.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_hashtable.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_replacemalloc.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vkiscnums.h>

/* The core is linked statically, so a Valgrind that lacks one of these fails the build. */
extern Int VG_(fd_hard_limit); /* the workload can't touch descriptors from here on */
extern UWord *VG_(client_auxv);
extern VexControl vex_control; /* the copy of VG_(clo_vex_control) that is in use */
Int VG_(fcntl)(Int fd, Int command, Addr argument);
SysRes VG_(do_syscall)(UWord number, RegWord a, RegWord b, RegWord c, RegWord d, RegWord e,
                       RegWord f, RegWord g, RegWord h);
Bool VG_(is_exiting)(ThreadId thread);
void VG_(discard_translations)(Addr start, ULong length, const HChar *who);

/* The core's calls of a function in another of its files go to WRAPPER(name), if mk/dbi.mk lists
 * it. */
#define WRAPPER(name) __wrap_##name
#define WRAPPED(name) __real_##name
#define DECLARE_WRAPPER(type, name, ...)                                                           \
    type WRAPPER(name)(__VA_ARGS__);                                                               \
    type WRAPPED(name)(__VA_ARGS__)

/* Valgrind's interface gives addresses as numbers. */
static inline void *pointer_to(Addr address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static inline Bool is_readable(Addr address)
{
    return VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ);
}

/* Keeps a 64-bit value in a new temporary, as flat code needs. */
static inline IRExpr *bind(IRSB *out, IRExpr *value)
{
    IRTemp temporary = newIRTemp(out->tyenv, Ity_I64);
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}
