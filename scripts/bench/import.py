#!/usr/bin/env python3
"""Time `detcount report` on large files, and print a Markdown table.

Each file is generated in a temporary folder, read once, checked against the sum that was written,
and deleted.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

EVENTS = ["cycles", "instructions", "branches", "branch-misses", "cache-references", "cache-misses",
          "L1-dcache-loads", "L1-dcache-load-misses"]
COUNT = 123456789
INTERVAL_LINES = {
    "-x,": "TIME,{count},,{event},5004417,50.02,1.31,insn per cycle\n",
    "text": "TIME {count:>18,}      {event:<32} #    1.31  insn per cycle     (50.02%)\n",
    "-j": '{{"interval" : TIME, "counter-value" : "{count}.000000", "unit" : "", '
          '"event" : "{event}", "event-runtime" : 5004417, "pcnt-running" : 50.02}}\n',
}


@dataclass
class Case:
    title: str
    chunks: Callable[[], Iterator[str]]
    mean: int
    seconds: float
    megabytes: float | None = None


def intervals(form: str, size: int) -> Case:
    block = "".join(INTERVAL_LINES[form].format(count=COUNT, event=event) for event in EVENTS)
    count = size // len(block.replace("TIME", " " * 16))

    def chunks() -> Iterator[str]:
        for i in range(1, count + 1):
            yield block.replace("TIME", f"{i // 100:6}.{i % 100:02}0000000")

    return Case(f"perf stat -I, {form}", chunks, COUNT * count, 20 * size / 1e9)


def table(runs: int) -> Case:
    block = "".join(f"RUN,{event}:{privilege},{COUNT},10008834,10008834\n"
                    for event in EVENTS for privilege in "uk")

    def chunks() -> Iterator[str]:
        yield "run,event,raw,enabled,running\n"
        for run in range(runs):
            yield block.replace("RUN", str(run))

    return Case(f"readings table, {runs:,} runs of 16 events", chunks, COUNT, 3, 100)


def measure(detcount: str, case: Case, path: Path) -> bool:
    """Print the case's row, and tell whether it met its targets."""
    with path.open("w") as file:
        file.writelines(case.chunks())
    start = time.monotonic()
    with subprocess.Popen([detcount, "report", "--format", "json", path],
                          stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, megabytes = time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6
    if status or {row["mean"] for row in json.loads(output)["rows"]} != {case.mean}:
        sys.exit(f"{case.title}: detcount did not report the counts that were written")
    met = seconds < case.seconds and (not case.megabytes or megabytes < case.megabytes)
    target = f"{case.seconds:g} s" + (f", {case.megabytes:g} MB" if case.megabytes else "")
    print(f"| {case.title} | {path.stat().st_size / 1e6:,.0f} MB | {seconds:.1f} s "
          f"| {usage.ru_utime + usage.ru_stime:.1f} s | {megabytes:.0f} MB "
          f"| {target}: {'met' if met else 'missed'} |", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detcount", help="the program to measure")
    parser.add_argument("--megabytes", type=int, default=1000, help="size of each interval file")
    arguments = parser.parse_args()
    cases = [intervals(form, arguments.megabytes * 10**6) for form in INTERVAL_LINES]
    cases += [table(50_000), table(100_000)]
    print("| Input | Size | Time | CPU time | Peak memory | Target |\n|---|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory(prefix="detcount-bench-") as folder:
        met = [measure(arguments.detcount, case, Path(folder) / "input") for case in cases]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
