#!/usr/bin/env python3
"""Time the reference counters, and print a Markdown table.

The time of a short run is taken from that of a long one, so that starting costs nothing.
"""
import argparse
import json
import subprocess
import time
from pathlib import Path

CASES = [
    ("step::instructions", ["known-tiny"], ["known-short"]),
    ("step::*", ["known-tiny"], ["known-short"]),
    ("dbi::*", ["touch-pages", "0"], ["phased-load", "200", "2"]),
    ("valgrind::instructions", ["touch-pages", "0"], ["phased-load", "200", "2"]),
    ("valgrind::*", ["touch-pages", "0"], ["phased-load", "200", "2"]),
]
RUNS = 5


def measure(detcount: Path, events: str, command: list[str]) -> tuple[float, float]:
    """The instructions and seconds of one run."""
    began = time.monotonic()
    report = subprocess.run([str(detcount), "run", "-e", events, "-r", str(RUNS), "-w", "0",
                             "--format", "json", "--", *command],
                            stdout=subprocess.PIPE, check=True).stdout
    seconds = (time.monotonic() - began) / RUNS
    rows = json.loads(report)["rows"]
    return next(row["mean"] for row in rows if row["event"].endswith("instructions")), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--detcount", type=Path, default=Path("build/detcount"))
    detcount = parser.parse_args().detcount.resolve()
    print("| Events | Workload | Instructions a second | Seconds for a tiny run |")
    print("|---|---|--:|--:|")
    for events, short, long in CASES:
        few, brief = measure(detcount, events, short)
        many, seconds = measure(detcount, events, long)
        print(f"| `{events}` | `{' '.join(long)}` | {(many - few) / (seconds - brief):,.0f} "
              f"| {brief:.2f} |", flush=True)


if __name__ == "__main__":
    main()
