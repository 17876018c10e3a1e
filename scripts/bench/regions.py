#!/usr/bin/env python3
"""Time a pair of markers against two bare reads and PAPI's pair, and print a Markdown table.

All count page-faults:u in one process, in turns. Each ratio is the median over the rounds.
"""
import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

TOP = Path(__file__).resolve().parents[2]
WAYS = ["two bare `read` calls", "markers", "markers inside another region",
        "PAPI's high-level API"]
MOST_OVER_READS = 1.3


def measure(detcount: Path, folder: str) -> list[list[float]]:
    """For each round, the nanoseconds of a pair in each way."""
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-DWITH_PAPI", f"-I{TOP}/src",
                    TOP / "scripts/bench/markers.c", "-o", "markers", "-lpapi", "-ldl"],
                   cwd=folder, check=True)
    subprocess.run([detcount, "run", "--regions", "-e", "page-faults:u", "--mux", "off", "-r", "1",
                    "-w", "0", "--", "./markers", "times"],
                   cwd=folder, env={**os.environ, "PAPI_EVENTS": "perf::PAGE-FAULTS"},
                   stdout=subprocess.DEVNULL, check=True)
    return [[float(word) for word in line.split()]
            for line in Path(folder, "times").read_text().splitlines()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--detcount", type=Path, default=Path("build/detcount"))
    with tempfile.TemporaryDirectory() as folder:
        rounds = measure(parser.parse_args().detcount.resolve(), folder)
    over_reads = [median(times[way] / times[0] for times in rounds) for way in range(len(WAYS))]
    is_met = over_reads[1] <= MOST_OVER_READS and over_reads[1] < over_reads[3]
    target = f"at most {MOST_OVER_READS} x, and less than PAPI: {'met' if is_met else 'missed'}"
    print("| A pair of | Time | Over two reads | Target |")
    print("|---|--:|--:|---|")
    for way, name in enumerate(WAYS):
        print(f"| {name} | {median(times[way] for times in rounds) / 1000:.2f} us "
              f"| {over_reads[way]:.2f} x | {target if way == 1 else ''} |")
    return not is_met


if __name__ == "__main__":
    sys.exit(main())
