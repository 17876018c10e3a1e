/*
 * A Valgrind tool that counts how often each block of code runs. detcount does the rest.
 * It links Valgrind's core, so this program is under the GNU General Public License, version 2 or
 * later.
 */
#include "backend/dbi/tool/blocks.h"
#include "backend/dbi/tool/calls.h"
#include "backend/dbi/tool/instrument.h"
#include "backend/dbi/tool/markers.h"
#include "backend/dbi/tool/pipe.h"
#include "backend/dbi/tool/startup.h"
#include "backend/dbi/tool/translate.h"

/* The tool gives this option to itself, in every process but the command's own. */
#define CHILD_OPTION "--child"

DECLARE_WRAPPER(Int, vgPlain_check_executable, Bool *is_privileged, const HChar *path, Bool allow);

static Int inherited_pipe = -1;
static const HChar *argv0;
static Bool has_started, is_in_translation;

static const HChar *value_of(const HChar *argument, const HChar *option)
{
    SizeT length = VG_(strlen)(option);
    return VG_(strncmp)(argument, option, length) ? NULL : argument + length;
}

static Bool take_option(const HChar *argument)
{
    const HChar *pipe = value_of(argument, DC_DBI_PIPE_OPTION);
    const HChar *name = value_of(argument, DC_DBI_ARGV0_OPTION);
    inherited_pipe = pipe ? (Int)VG_(strtoll10)(pipe, NULL) : inherited_pipe;
    argv0 = name ? name : argv0;
    if (value_of(argument, CHILD_OPTION))
        translate_with_care(FAULT_ENDS_PROCESS);
    return pipe || name || markers_take_option(argument) || calls_take_option(argument) ||
           value_of(argument, CHILD_OPTION);
}

/* Sets an option for the tool that the next exec starts. */
static void pass_on(const HChar *option, const HChar *value)
{
    XArray *arguments = VG_(args_for_valgrind);
    HChar *changed = VG_(malloc)("option", VG_(strlen)(option) + VG_(strlen)(value) + 1);
    VG_(sprintf)(changed, "%s%s", option, value);
    for (Word i = VG_(sizeXA)(arguments); i--;)
        if (value_of(*(HChar **)VG_(indexXA)(arguments, i), option))
            VG_(removeIndexXA)(arguments, i);
    VG_(addToXA)(arguments, &changed);
}

static void print_usage(void)
{
    VG_(printf)("    detcount runs this tool: detcount run -e dbi::instructions -- COMMAND\n");
}

static void start(void)
{
    HChar number[16];
    VG_(sprintf)(number, "%d", pipe_adopt(inherited_pipe));
    pass_on(DC_DBI_PIPE_OPTION, number);
    blocks_set_up();
    restore_environment();
    restore_argv0(argv0);
    calls_set_up();
    announce(DC_DBI_STARTED, NULL);
    has_started = True;
}

/* In the parent, so that code is translated again once and not in each child. */
static void before_fork(ThreadId thread)
{
    (void)thread;
    translate_with_care(FAULT_ENDS_PROCESS);
}

static void forked(ThreadId thread)
{
    (void)thread;
    pass_on(CHILD_OPTION, "");
    blocks_zero();
    markers_forked();
    calls_forked();
    announce(DC_DBI_FORKED, NULL);
}

static Bool is_exec(UInt number)
{
    return number == __NR_execve || number == __NR_execveat;
}

static void before_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    (void)count;
    translate_note_call(number, arguments);
    markers_note_call(thread, number, arguments);
    if (!is_exec(number))
        return;
    Addr argv = arguments[number == __NR_execve ? 1 : 2];
    Addr name = is_readable(argv) ? *(Addr *)pointer_to(argv) : 0;
    pass_on(DC_DBI_ARGV0_OPTION, is_readable(name) ? pointer_to(name) : "");
    blocks_send();
    calls_send();
    announce(DC_DBI_EXECUTING, NULL);
}

static void after_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count,
                              SysRes result)
{
    (void)thread, (void)arguments, (void)count, (void)result;
    if (!is_exec(number))
        return;
    calls_go_on();
    announce(DC_DBI_STARTED, NULL);
}

/* The core fails such an exec, and the workload may go on as if nothing had happened. */
Int WRAPPER(vgPlain_check_executable)(Bool *is_privileged, const HChar *path, Bool allow)
{
    Bool found = False;
    Int cause = WRAPPED(vgPlain_check_executable)(&found, path, allow);
    if (found && has_started)
        announce(DC_DBI_PRIVILEGED_EXEC, path);
    if (is_privileged)
        *is_privileged = found;
    return cause;
}

static void enter_translations(ThreadId thread, ULong done)
{
    (void)done;
    markers_note_thread(thread);
    calls_note_thread(thread);
    is_in_translation = True;
}

/* Only a fault delivers a signal, or ends the thread, from within a translation. */
static void leave_translations(ThreadId thread, ULong done)
{
    (void)done;
    if (VG_(is_exiting)(thread))
        count_until_fault(thread);
    is_in_translation = False;
}

static void before_handler(ThreadId thread, Int signal, Bool on_other_stack)
{
    (void)signal, (void)on_other_stack;
    if (is_in_translation)
        count_until_fault(thread);
}

static void finish(Int status)
{
    (void)status;
    blocks_send();
    calls_send();
    announce(DC_DBI_ENDED, NULL);
}

static void set_up(void)
{
    VG_(details_name)("detcount-dbi");
    VG_(details_description)("a counter for each block of code");
    VG_(details_copyright_author)("Under the GNU General Public License, version 2 or later.");
    VG_(details_bug_reports_to)("detcount's maintainers");
    VG_(details_avg_translation_sizeB)(240);
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(track_start_client_code)(enter_translations);
    VG_(track_stop_client_code)(leave_translations);
    VG_(track_pre_deliver_signal)(before_handler);
    VG_(atfork)(before_fork, NULL, forked);
    /* Chasing runs instructions past a branch before it knows that they are reached. */
    VG_(clo_vex_control).guest_chase = False;
}

VG_DETERMINE_INTERFACE_VERSION(set_up)
