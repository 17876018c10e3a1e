"""The guest's whole file system: an initramfs, in cpio's newc format."""
import os
import re
import stat
from pathlib import Path, PurePosixPath

from . import Failure, output_of


class Image:
    def __init__(self, triplet: str) -> None:
        self.triplet = triplet
        self.entries: dict[str, tuple[int, bytes]] = {}

    def add_folder(self, name: str) -> None:
        if name != "." and name not in self.entries:
            self.add_folder(str(PurePosixPath(name).parent))
            self.entries[name] = (stat.S_IFDIR | 0o755, b"")

    def add(self, name: str, data: bytes) -> None:
        self.add_folder(str(PurePosixPath(name).parent))
        self.entries[name] = (stat.S_IFREG | 0o755, data)

    def copy(self, name: str, source: Path) -> None:
        if not source.is_dir():
            self.add(name, source.read_bytes())
            return
        self.add_folder(name)
        for child in sorted(source.iterdir()):
            self.copy(f"{name}/{child.name}", child)

    def copy_libraries(self, program: Path, root: Path) -> None:
        """Adds the shared libraries that a program needs, from the tree at `root`."""
        dynamic = output_of(f"{self.triplet}-readelf", "-dl", program)
        for loader in re.findall(r"program interpreter: /(.+)\]", dynamic):
            self.copy(loader, root / loader)
        for name in re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic):
            if f"lib/{name}" in self.entries:
                continue
            places = [root / folder / self.triplet / name for folder in ("lib", "usr/lib")]
            found = [place for place in places if place.exists()]
            if not found:
                raise Failure(f"{program} needs {name}, which the guest lacks; link it statically")
            self.copy(f"lib/{name}", found[0])
            self.copy_libraries(found[0], root)

    def write(self, path: Path) -> None:
        with open(path, "wb") as file:
            entries = [*self.entries.items(), ("TRAILER!!!", (0, b""))]
            for inode, (name, (mode, data)) in enumerate(entries, 1):
                encoded = os.fsencode(name) + b"\0"
                fields = (inode, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(encoded), 0)
                for part in (b"070701" + b"%08x" * 13 % fields + encoded, data):
                    file.write(part + bytes(-len(part) % 4))
