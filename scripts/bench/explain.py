#!/usr/bin/env python3
"""What `detcount explain` finds in real programs, and how long it takes. Prints a Markdown table.

A case whose program, event or control this machine lacks is listed as skipped.
"""
import argparse
import json
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
CANNOT_MEASURE = 4

FILES = {
    "empty.c": "int main(void) { return 0; }\n",
    "set.py": "words = {str(i) for i in range(5000)}\n",
    # About 50 ms, and one run in 25 differs whatever the controls: the longest search there is.
    "rare.pl": "select undef, undef, undef, 0.048; getppid if rand() < 0.04;\n",
}

# Options, and the command.
CASES = [
    ("-e page-faults", "gcc -c empty.c"),
    ("-e raw_syscalls:sys_enter", "gcc -c empty.c"),
    ("-e dbi::instructions", "python3 -S set.py"),
    ("-e context-switches --stabilize all,fifo", "xz -T2 -0 --block-size=100000 -c numbers"),
    ("-e page-faults", "lockstep-load 25 1"),
    ("-e syscalls:sys_enter_getppid", "perl rare.pl"),
]
# Not the user's PATH, where python3 may be a version manager's wrapper.
PATH = "/usr/bin:/bin"


def explain(detcount: Path, options: str, command: str, folder: str) -> list[str]:
    program = command.split()[0]
    if not shutil.which(program, path=f"{PATH}:{detcount.parent / 'workloads'}"):
        return [f"skipped: no {program}"]
    began = time.monotonic()
    done = subprocess.run(
        [detcount, "explain", "--format", "json", *options.split(), "--", *shlex.split(command)],
        cwd=folder, env={"PATH": PATH}, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    seconds = time.monotonic() - began
    if done.returncode == CANNOT_MEASURE:
        return ["skipped: can't be measured here"]
    done.check_returncode()
    row = json.loads(done.stdout)["rows"][0]
    return [row["finding"], ",".join(row["best_controls"]) or "none", row["witness"] or "",
            str(sum(step["runs"] for step in row["steps"])), f"{seconds:.1f}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--detcount", type=Path, default=TOP / "build/detcount")
    detcount = parser.parse_args().detcount.resolve()
    print("| Command | Options | Finding | Best controls | Covariate | Search runs | Seconds |")
    print("|---|---|---|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        numbers = random.Random(1)
        files = {**FILES, "numbers": " ".join(str(numbers.randrange(999)) for _ in range(100_000))}
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        for options, command in CASES:
            cells = [f"`{command}`", f"`{options}`", *explain(detcount, options, command, folder)]
            print(f"| {' | '.join(cells + [''] * (7 - len(cells)))} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
