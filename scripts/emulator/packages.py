"""The guest's Debian packages, unpacked in a cache. The machine's own apt state is left alone."""
import hashlib
import os
import re
import sys
import tempfile
from pathlib import Path

from . import Failure, Unavailable, locked, output_of

BASE = ["libpfm4-dev", "libgsl-dev", "libjansson-dev", "libyaml-dev", "libelf-dev",
        "libxxhash-dev", "libiberty-dev", "valgrind"]
PERF = ["linux-perf"]

# Other dependencies are for installing a package, which never happens here.
WORTH_HAVING = re.compile(r"^ +Depends: ((?:lib|zlib|linux-(?:image|headers|libc))\S+)$",
                          re.MULTILINE)
# The programs that build a kernel module run on this machine.
FOR_THE_HOST = re.compile(r"^ +Depends: (linux-kbuild-[^\s:]+)", re.MULTILINE)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "detcount"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def download(packages: list[str], architecture: str, folder: Path) -> None:
    for name in ("lists/partial", "cache"):
        (folder / name).mkdir(parents=True)
    (folder / "status").touch()
    host = output_of("dpkg", "--print-architecture").strip()
    private = [f"-oAPT::Architecture={architecture}", f"-oAPT::Architectures={architecture},{host}",
               "-oAcquire::Retries=3",
               f"-oDir::State::Lists={folder}/lists", f"-oDir::State::status={folder}/status",
               f"-oDir::Cache={folder}/cache", "-oDir::Cache::pkgcache=pkgcache.bin"]
    # Hooks would refresh or clean the machine's own caches.
    (folder / "no-hooks").write_text("#clear APT::Update::Pre-Invoke;\n"
                                     "#clear APT::Update::Post-Invoke;\n"
                                     "#clear APT::Update::Post-Invoke-Success;\n")
    private += ["-c", f"{folder}/no-hooks"]
    try:
        output_of("apt-get", *private, "update")
    except Failure as failure:
        print(f"guest: going on without some apt sources: {failure}", file=sys.stderr)
    wanted, new = set(packages), set(packages)
    while new:
        listing = output_of("apt-cache", *private, "depends", *new,
                            env={**os.environ, "LC_ALL": "C"})
        new = set(WORTH_HAVING.findall(listing)) - wanted
        wanted |= new | {f"{name}:{host}" for name in FOR_THE_HOST.findall(listing)}
    output_of("apt-get", *private, "download", *wanted, cwd=folder)


def keep_links_inside(root: Path) -> None:
    for link in root.rglob("*"):
        if link.is_symlink() and os.readlink(link).startswith("/"):
            target = os.path.relpath(f"{root}{os.readlink(link)}", link.parent)
            link.unlink()
            link.symlink_to(target)


def unpacked(packages: list[str], architecture: str = "arm64") -> Path:
    """A tree of the packages and their libraries. It appears whole or not at all."""
    cache = cache_folder()
    release = Path("/etc/os-release").read_text()
    root = cache / f"{architecture}-{digest(release, packages)}"
    if root.exists():
        return root
    with locked(cache), tempfile.TemporaryDirectory(dir=cache) as name:
        if root.exists():
            return root
        print(f"guest: downloading for {architecture}, once, into {root}: {' '.join(packages)}",
              file=sys.stderr)
        work = Path(name)
        try:
            download(packages, architecture, work)
        except Failure as failure:
            raise Unavailable(f"this machine's apt sources don't give Debian's {architecture} "
                              f"packages. {failure}") from failure
        for archive in work.glob("*.deb"):
            output_of("dpkg-deb", "-x", archive, work / "root")
        keep_links_inside(work / "root")
        (work / "root").rename(root)
    return root
