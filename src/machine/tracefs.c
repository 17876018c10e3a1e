#include "machine/tracefs.h"

#include <errno.h>
#include <linux/mount.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine/sysfs.h"

#define USUAL_PLACE "/sys/kernel/tracing"
#define MOUNT "sudo mount -t tracefs nodev " USUAL_PLACE
#define SHARE "sudo mount -o remount,mode=750,gid=$(id -g) " USUAL_PLACE

static int mount_detached(void)
{
    int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC), mount = -1;
    if (context < 0)
        return -1;
    if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
        mount = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
    close(context);
    return mount;
}

/* 0, or an errno. A folder may be open to all while its files are not, so try a file too. */
static int try_reading(struct dc_pool *pool, const char *path)
{
    if (access(dc_format(pool, "%s/events", path), R_OK | X_OK) != 0)
        return errno;
    const char *file = dc_format(pool, "%s/events/header_page", path);
    return access(file, R_OK) != 0 && errno == EACCES ? EACCES : 0;
}

static struct dc_tracefs unreadable(struct dc_pool *pool, const struct dc_machine *machine,
                                    bool is_mounted)
{
    struct dc_tracefs tracefs = {.mount = -1, .status = DC_STATUS_NOT_PERMITTED};
    const char *known = dc_sysfs_text(pool, "%s/proc/filesystems", machine->root);
    if (is_mounted) {
        tracefs.cause = "this user may not read tracefs";
        tracefs.command = SHARE;
    } else if (known && strstr(known, "tracefs")) {
        tracefs.cause = "tracefs is not mounted, and this user may not mount it";
        tracefs.command = MOUNT " && " SHARE;
    } else {
        tracefs.status = DC_STATUS_NOT_SUPPORTED;
        tracefs.cause = "this kernel has no tracefs";
    }
    return tracefs;
}

struct dc_tracefs dc_tracefs_open(struct dc_pool *pool, const struct dc_machine *machine)
{
    const char *path = dc_format(pool, "%s" USUAL_PLACE, machine->root);
    int fault = try_reading(pool, path);
    if (!fault)
        return (struct dc_tracefs){.path = path, .mount = -1};
    int mount = *machine->root ? -1 : mount_detached();
    path = mount < 0 ? dc_format(pool, "%s/sys/kernel/debug/tracing", machine->root)
                     : dc_format(pool, "/proc/self/fd/%d", mount);
    struct dc_tracefs tracefs = {.path = path, .mount = mount};
    if (!try_reading(pool, path))
        return tracefs;
    dc_tracefs_close(&tracefs);
    return unreadable(pool, machine, fault == EACCES);
}

const char *dc_tracefs_remedy(struct dc_pool *pool, const struct dc_tracefs *tracefs)
{
    return tracefs->command ? dc_format(pool, "Run as root, or run: %s", tracefs->command) : NULL;
}

void dc_tracefs_close(struct dc_tracefs *tracefs)
{
    if (tracefs->mount >= 0)
        close(tracefs->mount);
    tracefs->mount = -1;
    tracefs->path = NULL;
}
