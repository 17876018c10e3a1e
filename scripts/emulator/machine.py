"""Boots QEMU, and reads the archive that init.sh sends over the serial line."""
import contextlib
import io
import re
import subprocess
import tarfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from . import Failure
from .architecture import ARM64, Architecture
from .models import X86_CPUS

GRACE_SECONDS = 120


@dataclass
class Machine:
    architecture: Architecture
    model: Optional[str]
    kernel: Path
    cpus: int
    sockets: int
    shift: int
    memory: int

    def command(self, initrd: Path) -> list[str]:
        options = "quiet panic=-1 cryptomgr.notests"
        clock = ["-icount", f"shift={self.shift},sleep=off"]
        if self.architecture is ARM64:
            board = ["-M", "virt", "-cpu", "cortex-a57", *clock]
            options += " console=ttyAMA0"
            if self.model:
                options += " initcall_blacklist=armv8_pmu_driver_init"
        else:
            # Several x86 CPUs hang under -icount.
            board = ["-cpu", X86_CPUS[self.model] if self.model else "qemu64",
                     *(clock if self.cpus == 1 else [])]
            options += " console=ttyS0 mitigations=off initcall_blacklist=init_hw_perf_events"
        # A fixed seed and date leave nothing of the host in what the guest does.
        return [self.architecture.emulator, *board, "-m", str(self.memory),
                "-smp", f"{self.cpus},sockets={self.sockets},cores={self.cpus // self.sockets}",
                "-seed", "1", "-rtc", "base=2025-01-01,clock=vm", "-nic", "none",
                "-display", "none", "-monitor", "none", "-serial", "stdio", "-no-reboot",
                "-kernel", str(self.kernel), "-initrd", str(initrd), "-append", options]

    def run(self, initrd: Path, seconds: float) -> dict[str, bytes]:
        """The files that the guest sent, by path."""
        # The kernel ends QEMU with this script, however the script ends.
        with subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *self.command(initrd)],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, bufsize=0) as qemu:
            try:
                return unpack(listen(qemu, seconds))
            finally:
                qemu.kill()


def listen(qemu: "subprocess.Popen[bytes]", seconds: float) -> bytes:
    assert qemu.stdin
    keyboard, qemu.stdin = qemu.stdin, None  # or communicate() would close it
    with keyboard:
        for patience in (seconds, *[1] * GRACE_SECONDS):
            try:
                return qemu.communicate(timeout=patience)[0]
            except subprocess.TimeoutExpired as late:
                # Typing at a guest that is still booting can leave its serial line deaf.
                if b"detcount-guest-listens" not in (late.output or b""):
                    continue
                with contextlib.suppress(BrokenPipeError):
                    keyboard.write(b"stop\n")
        qemu.kill()
        return qemu.communicate()[0]


def unpack(console: bytes) -> dict[str, bytes]:
    header = re.search(rb"detcount-guest-archive (\d+)\n", console)
    if not header:
        raise Failure("the guest ended without a result. Its console:\n"
                      + console[-4000:].decode(errors="replace"))
    try:
        # gzip's checksum proves that the serial line changed nothing.
        plain = zlib.decompress(console[header.end():][:int(header[1])], wbits=31)
    except zlib.error as error:
        raise Failure(f"the guest's result is damaged or cut short: {error}") from error
    with tarfile.open(fileobj=io.BytesIO(plain)) as archive:
        return {member.name: file.read() for member in archive
                if (member.isfile() or member.islnk()) and (file := archive.extractfile(member))}
