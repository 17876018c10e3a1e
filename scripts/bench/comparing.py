#!/usr/bin/env python3
"""Compare a program's task-clock with its own, under a load that comes and goes.

Prints a Markdown table of how often each way of comparing is wrong, and exits 1 past a target.
"""
import argparse
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MEASURE = ["run", "-e", "task-clock", "--privilege", "user", "--mux", "off", "-r", "30"]
PAGES = 200
GATE_FAILED, GATE_UNDECIDED = 3, 4


def come_and_go(parent: int) -> None:
    """Copy memory or sleep, by turns. All copies share a seed and a clock, so they keep in step."""
    spells = random.Random(1)
    memory = bytearray(8 << 20)
    until = time.monotonic()
    while os.getppid() == parent:
        until += spells.uniform(0.05, 1)
        while time.monotonic() < until:
            bytes(memory)
        until += spells.uniform(0.05, 1)
        time.sleep(max(0, until - time.monotonic()))


class Comparer:
    def __init__(self, detcount: Path, folder: Path) -> None:
        self.detcount = str(detcount)
        self.baseline = str(folder / "baseline.jsonl")

    def interleaved(self, old: int, new: int, runs: int = 30) -> tuple[str, float]:
        """The finding and the change between touching two numbers of pages."""
        report = subprocess.check_output(
            [self.detcount, *MEASURE, "-r", str(runs), "--format", "json",
             "--command", f"touch-pages {old}", "--command", f"touch-pages {new}"])
        row = json.loads(report)["comparison"][1]
        return row["finding"], row["change"]

    def fails_from_files(self, old: int, new: int) -> bool:
        subprocess.run([self.detcount, *MEASURE, "--save", self.baseline, "--force",
                        "--", "touch-pages", str(old)], stdout=subprocess.DEVNULL, check=True)
        gate = subprocess.run([self.detcount, *MEASURE, "--baseline", self.baseline,
                               "--max-change", "5%", "--", "touch-pages", str(new)],
                              capture_output=True, text=True)
        if gate.returncode not in (0, GATE_FAILED, GATE_UNDECIDED):
            sys.exit(gate.stderr)
        return gate.returncode == GATE_FAILED

    def pages_for(self, change: float) -> int:
        """Starting a process takes time too, so the pages must grow by more than the time."""
        _, per_doubling = self.interleaved(PAGES, 2 * PAGES, runs=300)
        return round(PAGES * (1 + change / per_doubling))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--detcount", type=Path, default=Path("build/detcount"))
    parser.add_argument("--comparisons", type=int, default=200)
    options = parser.parse_args()
    for _ in os.sched_getaffinity(0):
        multiprocessing.Process(target=come_and_go, args=(os.getpid(),), daemon=True).start()

    met = True
    with tempfile.TemporaryDirectory() as folder:
        comparer = Comparer(options.detcount.resolve(), Path(folder))
        longer, doubled = comparer.pages_for(0.25), comparer.pages_for(1)
        same, changed = options.comparisons, max(1, options.comparisons // 5)
        cases: list[tuple[str, int, Callable[[], bool], float, float]] = [
            ("itself, interleaved: called changed", same,
             lambda: comparer.interleaved(PAGES, PAGES)[0] in ("higher", "lower"), 0, 0.08),
            ("itself, from separate files: fails a 5% gate", same,
             lambda: comparer.fails_from_files(PAGES, PAGES), 0, 0.08),
            (f"25% more ({longer} pages), interleaved: found", changed,
             lambda: comparer.interleaved(PAGES, longer)[0] == "higher", 0.9, 1),
            (f"twice as much ({doubled} pages), from separate files: fails it", changed,
             lambda: comparer.fails_from_files(PAGES, doubled), 0.9, 1),
        ]
        print(f"| `touch-pages {PAGES}` against | Comparisons | Share | Target | Met |")
        print("|---|--:|--:|---|---|")
        for name, tries, happens, least, most in cases:
            share = sum(happens() for _ in range(tries)) / tries
            target = f"at least {least:.0%}" if least else f"at most {most:.0%}"
            within = least <= share <= most
            met &= within
            print(f"| {name} | {tries} | {share:.1%} | {target} | {'yes' if within else 'no'} |",
                  flush=True)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
