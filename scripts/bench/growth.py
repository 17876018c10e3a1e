#!/usr/bin/env python3
"""Check that cost grows with the work, and print a Markdown table.

Each case runs at a size and at a tenth of it. Times are CPU times, the least of some rounds.
"""
import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

MAX_SECONDS, MAX_MEGABYTES, MAX_GROWTH = 2, 200, 12
Command = list[str]
Json = dict[str, Any]


def listed(pattern: str, size: int) -> str:
    return ",".join(pattern.format(i) for i in range(size))


class Inputs:
    """Makes each case's arguments for a size, from one real result file and from text."""

    def __init__(self, detcount: str) -> None:
        subprocess.run([detcount, "run", "-e", "page-faults:u", "--mux", "off,shuffled",
                        "--counters", "1/2", "-r", "3", "--save", "model.jsonl", "--", "true"],
                       check=True, stdout=subprocess.DEVNULL)
        self.header, *self.runs = map(json.loads, Path("model.jsonl").read_text().splitlines())

    @staticmethod
    def write(name: str, records: Any) -> str:
        if not os.path.exists(name):
            with open(name, "w", encoding="utf-8") as file:
                file.writelines(json.dumps(record) + "\n" for record in records)
        return name

    def workloads(self, size: int) -> str:
        """Each has an `off` row and a multiplexed one."""
        rows, passes = self.header["rows"], self.header["passes"]
        name = f"workloads-{size}.jsonl"
        if os.path.exists(name):
            return name
        header = self.header | {
            "experiment": self.header["experiment"] * size,
            "rows": [row | {"workload": f"w{i}", "command": f"true {i}"}
                     for i in range(size) for row in rows],
            "passes": [each | {"rows": [row + i * len(rows) for row in each["rows"]]}
                       for i in range(size) for each in passes]}
        return self.write(name, [header, *(run | {"pass": run["pass"] + i * len(passes)}
                                           for i in range(size) for run in self.runs)])

    def files(self, size: int) -> Command:
        return [self.write(f"f{i}", [self.header | {"id": f"{i:016x}"}, *self.runs])
                for i in range(size)]

    def shards(self, size: int) -> Command:
        header = self.header | {
            "shards": size, "passes": [each | {"rounds": size} for each in self.header["passes"]]}
        return [self.write(f"s{size}-{i}", [
            header | {"id": f"{i:016x}", "shard": i + 1},
            *(run | {"round": i} for run in self.runs if run["round"] == 0)]) for i in range(size)]

    @staticmethod
    def events(size: int) -> str:
        """perf's output, in which each event has a finding of its own."""
        with open(f"events-{size}.csv", "w", encoding="utf-8") as file:
            for run in range(3):
                file.write(f"# started on Mon Jan  1 00:00:0{run} 2024\n\n")
                file.writelines(f"{i % 7 * (run + 1)},,e{i},1000,{100 - i % 2 * 50}.00,,\n"
                                for i in range(size))
        return file.name

    @staticmethod
    def trace(size: int) -> str:
        with open(f"trace-{size}.csv", "w", encoding="utf-8") as file:
            file.writelines(f"{tick / 100:.9f},{(tick * i) % 97 + 1},,e{i},10000000,100.00,,\n"
                            for tick in range(1, 51) for i in range(size))
        return file.name

    def formulas(self, size: int) -> Command:
        return [self.events(size), *(f"--derive=d{i} = e{i} - e{i + 1}" for i in range(size - 1))]


def cases(inputs: Inputs) -> list[tuple[str, int, int, Callable[[int], Command]]]:
    """A name, the larger size, the exit status, and the arguments for a size."""
    plan = ["run", "--dry-run", "-e", "page-faults:u", "--mux", "off"]

    def on_workloads(command: str, *options: str) -> Callable[[int], Command]:
        return lambda n: [command, inputs.workloads(n), *options]

    return [
        ("plan points", 10000, 0, lambda n: [*plan, "-L", "n=" + listed("{}", n), "true", "{n}"]),
        ("refuse too many rows, points", 10000, 2, lambda n: [
            "run", "--dry-run", "-e", listed("page-faults", 140), "-L", "n=" + listed("{}", n),
            "true", "{n}"]),
        ("refuse too many runs, points", 10000, 2, lambda n: [
            *plan, "-r", "20000", "-L", "n=" + listed("{}", n), "true", "{n}"]),
        *((f"`report --format {form}`, workloads", 10000, 0,
           on_workloads("report", "--format", form))
          for form in ("text", "json", "csv", "markdown", "latex", "github-benchmark")),
        ("`report --sort`, workloads", 10000, 0, on_workloads("report", "--sort", "mean")),
        ("`report --pivot`, workloads", 10000, 0, on_workloads("report", "--pivot", "mux")),
        ("`check`, workloads", 10000, 0, on_workloads("check", "--max-cv", "100%")),
        ("`compare`, workloads", 10000, 0, lambda n: ["compare", *[inputs.workloads(n)] * 2]),
        ("`plot` without its drawing, workloads", 10000, 0, on_workloads("plot", "-o", "x.svg")),
        ("`report`, files", 2000, 0, lambda n: ["report", *inputs.files(n)]),
        ("`report`, shards", 2000, 0, lambda n: ["report", *inputs.shards(n)]),
        ("`report`, events", 10000, 0, lambda n: ["report", inputs.events(n)]),
        ("`report`, formulas", 2000, 0, lambda n: ["report", *inputs.formulas(n)]),
        ("`replay`, events", 2000, 0, lambda n: ["replay", inputs.trace(n)]),
    ]


def cost(command: Command, status: int) -> tuple[float, float]:
    """CPU seconds, and the peak of resident memory in MB."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    # A child's peak is at least its parent's size, so a small parent starts it.
    done = subprocess.run(["time", "-qf%M", "-o", "peak", *command], check=False,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != status:
        sys.exit(f"{' '.join(command)[:200]} gave {done.returncode}: {done.stderr[:500]}")
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
            int(Path("peak").read_text()) * 1024 / 1e6)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detcount", default="build/detcount")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--only", default="", help="the cases whose names hold this")
    options = parser.parse_args()
    print(f"| Work | Size | CPU time, at most {MAX_SECONDS} s | Memory, at most {MAX_MEGABYTES} MB "
          f"| Against a tenth, at most {MAX_GROWTH} x | |\n|---|--:|--:|--:|--:|---|")
    detcount, missed = os.path.abspath(options.detcount), False
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["DETCOUNT_PYTHON"] = "true"  # so that `plot` only writes its input
        for name, size, status, arguments in cases(Inputs(detcount)):
            if options.only not in name:
                continue
            small, large = ([detcount, *arguments(n)] for n in (size // 10, size))
            pairs = [(cost(small, status), cost(large, status)) for _ in range(options.rounds)]
            seconds, megabytes = min(pair[1] for pair in pairs)
            growth = min(pair[1][0] / pair[0][0] for pair in pairs)
            met = seconds <= MAX_SECONDS and megabytes <= MAX_MEGABYTES and growth <= MAX_GROWTH
            missed |= not met
            print(f"| {name} | {size:,} | {seconds:.2f} s | {megabytes:.0f} MB | {growth:.1f} x "
                  f"| {'met' if met else 'missed'} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
