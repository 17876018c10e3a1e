#include "backend/step/marker_reads.h"

#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "backend/marker_read.h"

/* The buffer, if the system call that the thread is about to make is a marker's read; or else 0. */
static uint64_t marker_buffer(const struct user_regs_struct *registers)
{
#ifdef __x86_64__
    const uint64_t call[] = {registers->rax, registers->rdi, registers->rsi, registers->rdx};
#elif defined __aarch64__
    const uint64_t call[] = {registers->regs[8], registers->regs[0], registers->regs[1],
                             registers->regs[2]};
#else
    const uint64_t call[4] = {0};
#endif
    return call[0] == SYS_read && call[1] == (uint64_t)DC_MARKER_FD &&
                   call[3] == sizeof(struct dc_marker_reading)
               ? call[2]
               : 0;
}

void dc_tracee_serve_markers(struct dc_tracee *tracee, const struct dc_totals *before,
                             const struct dc_totals *after)
{
    for (int quantity = 0; quantity < DC_QUANTITIES; quantity++)
        tracee->retired.of[quantity] += after->of[quantity] - before->of[quantity];
    uint64_t buffer = tracee->state == DC_CALLING ? marker_buffer(&tracee->cursor.registers) : 0;
    if (!buffer)
        return;
    /* The thread will stop at the call's entry, so this comes before its return. */
    struct dc_marker_reading reading = {.id = DC_MARKER_ID};
    memcpy(reading.of, tracee->retired.of, sizeof(reading.of));
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const struct iovec theirs = {(void *)buffer, sizeof(reading)};
    process_vm_writev(tracee->cursor.tid, &(struct iovec){&reading, sizeof(reading)}, 1, &theirs, 1,
                      0);
}
