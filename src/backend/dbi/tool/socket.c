#include "backend/dbi/tool/socket.h"

static Int call(UWord number, UWord a, UWord b, UWord c)
{
    SysRes result = VG_(do_syscall)(number, a, b, c, 0, 0, 0, 0, 0);
    tl_assert2(!sr_isError(result), "can't reach detcount");
    return (Int)sr_Res(result);
}

Int socket_connect(const HChar *name)
{
    struct vki_sockaddr_un address = {.sun_family = VKI_AF_UNIX};
    VG_(strncpy)(address.sun_path + 1, name, sizeof(address.sun_path) - 2);
    Int fd = call(__NR_socket, VKI_AF_UNIX, 2 /* SOCK_DGRAM */, 0);
    call(__NR_bind, fd, (UWord)&address, sizeof(address.sun_family));
    call(__NR_connect, fd, (UWord)&address,
         sizeof(address.sun_family) + 1 + VG_(strlen)(address.sun_path + 1));
    Int hidden = call(__NR_fcntl, fd, VKI_F_DUPFD_CLOEXEC, VG_(fd_hard_limit));
    VG_(close)(fd);
    return hidden;
}

SizeT socket_ask(Int fd, const void *question, SizeT size, void *answer, SizeT room)
{
    call(__NR_write, fd, (UWord)question, size);
    return call(__NR_read, fd, (UWord)answer, room);
}
