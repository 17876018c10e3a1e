"""The two kinds of guest."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    name: str  # Debian's
    triplet: str
    emulator: str
    elf_machine: bytes

    @property
    def compiler(self) -> str:
        return f"{self.triplet}-gcc"


ARM64 = Architecture("arm64", "aarch64-linux-gnu", "qemu-system-aarch64", b"\xb7\0")
X86_64 = Architecture("amd64", "x86_64-linux-gnu", "qemu-system-x86_64", b"\x3e\0")
