#!/usr/bin/env python3
"""Measure --mux shuffled against --mux emulated on real programs, and print Markdown tables.

Sixteen copies of page-faults:u share four counters, and each run's twin is its truth. The slow-down
is the median, over rounds, of a shuffled run's wall time over that of a run that counts four copies
all the time.
"""
import argparse
import json
import math
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAMS = {
    "gcc": ["gcc", "-O2", "-c", "source.c", "-o", "/dev/null"],
    "python": [sys.executable, "-c",
               "import json; json.loads(json.dumps({str(i): [i] * 3 for i in range(80000)}))"],
    "perl": ["perl", "-e", "$h{$_} = $_ for 1..300000"],
    "awk": ["awk", "{ for (i = 1; i <= NF; i++) seen[$i]++ }", "large.txt"],
    "gzip": ["gzip", "-c", "medium.txt"],
    "xz": ["xz", "-T1", "-c", "small.txt"],
    "xz -T2": ["xz", "-T2", "-1", "--block-size=500000", "-c", "medium.txt"],
    "sort": ["sort", "--parallel=1", "large.txt"],
}
Json = dict[str, Any]


@dataclass
class Result:
    name: str
    seconds: float
    slow_down: float
    emulated: list[Json]
    shuffled: list[Json]


def write_inputs(folder: Path) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 9)))
             for _ in range(20000)]
    text = "".join(" ".join(chance.choices(words, k=6)) + "\n" for _ in range(200000))
    for name, size in ("small", 600000), ("medium", 3000000), ("large", len(text)):
        (folder / f"{name}.txt").write_text(text[:size])
    (folder / "source.c").write_text("#include <stdio.h>\n" + "".join(
        f'int f{i}(int n) {{ int s = 0; while (n--) s += printf("%d", n * {i}); return s; }}\n'
        for i in range(100)))


def wall_times(path: Path, mux: str) -> list[float]:
    """In the order of the rounds, as the file has them."""
    header, *runs = (json.loads(line) for line in path.read_text().splitlines())
    modes = [header["rows"][each["rows"][0]]["mux"] for each in header["passes"]]
    return [run["wall_ns"] / 1e9 for run in runs if modes[run["pass"]] == mux]


def measure(name: str, folder: Path, options: argparse.Namespace) -> Result:
    def workload(mux: str, copies: int) -> Json:
        return {"name": mux, "command": PROGRAMS[name], "mux": mux,
                "events": ["page-faults:u"] * copies}

    workloads = [workload("off", 4), workload("emulated", 16), workload("shuffled", 16)]
    if options.slice:
        workloads[-1]["slice"] = options.slice
    experiment, saved = folder / "experiment.yaml", folder / "runs.jsonl"
    experiment.write_text(json.dumps({"counters": 4, "runs": options.runs, "workloads": workloads}))
    rows = json.loads(subprocess.check_output(
        [options.detcount, "run", "-f", experiment, "--save", saved, "--force", "--format", "json"],
    ))["rows"]
    off, shuffled = wall_times(saved, "off"), wall_times(saved, "shuffled")
    errors = {mux: [row["error"] for row in rows if row["mux"] == mux]
              for mux in ("emulated", "shuffled")}
    return Result(name, statistics.median(off),
                  statistics.median(a / b for a, b in zip(shuffled, off)) - 1,
                  errors["emulated"], errors["shuffled"])


def mean(errors: list[Json], field: str, weight: str = "runs") -> float:
    total = sum(error[weight] for error in errors)
    weighted = sum(error[field] * error[weight] for error in errors if error[weight])
    return float(weighted / total) if total else math.nan


def row(result: Result) -> str:
    emulated, shuffled = mean(result.emulated, "mean_abs"), mean(result.shuffled, "mean_abs")
    withheld = sum(error["withheld"] for error in result.shuffled)
    runs = sum(error["runs"] for error in result.shuffled)
    return (f"| {result.name} | {result.seconds:.2f} s | {emulated:.1%} | {shuffled:.1%} "
            f"| 1/{emulated / shuffled:.1f} | {mean(result.shuffled, 'bias'):+.2%} "
            f"| {mean(result.shuffled, 'covered', 'bars'):.1%} "
            f"| {mean(result.shuffled, 'half_width', 'bars') / shuffled:.1f} x "
            f"| {withheld / runs:.1%} | {result.slow_down:+.1%} |")


def stolen_and_busy_ticks() -> tuple[int, int]:
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[7], sum(ticks) - ticks[3] - ticks[4]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detcount", default="build/detcount")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--slice", help="a fixed turn for shuffled, instead of the default")
    options = parser.parse_args()
    print("| Program | Time | `emulated` error | `shuffled` error | Ratio | Bias "
          "| Intervals that held | Half-width over error | Withheld | Slow-down |\n|---"
          + "|--:" * 9 + "|")
    results = []
    before = stolen_and_busy_ticks()
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for name, command in PROGRAMS.items():
            if not shutil.which(command[0]):
                sys.exit(f"{command[0]} is missing: run 'scripts/deps bench'.")
            results.append(measure(name, Path(folder), options))
            print(row(results[-1]), flush=True)
    print(row(Result("**all**", statistics.mean(result.seconds for result in results),
                     statistics.mean(result.slow_down for result in results),
                     [error for result in results for error in result.emulated],
                     [error for result in results for error in result.shuffled])))
    print("| target | | | | 1/7 | within 1% | 90% | 3.5 x | 20% | 4% |")
    stolen, busy = (now - then for now, then in zip(stolen_and_busy_ticks(), before))
    print(f"\nA hypervisor took {stolen / busy:.1%} of the busy time.")


if __name__ == "__main__":
    main()
