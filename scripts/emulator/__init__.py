"""The parts of scripts/guest."""
import contextlib
import fcntl
import subprocess
from pathlib import Path
from typing import Iterator, Mapping, Optional, Union


class Failure(Exception):
    """The guest could not be built or run."""


class Unavailable(Failure):
    """This machine lacks what a guest needs, so tests skip."""


def output_of(*command: Union[str, Path], cwd: Optional[Path] = None,
              env: Optional[Mapping[str, str]] = None) -> str:
    done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Failure(f"{command[0]} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other callers out of it meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
