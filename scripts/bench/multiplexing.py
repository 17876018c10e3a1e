#!/usr/bin/env python3
"""The error and the cost of each way to multiplex, on real programs. Prints Markdown tables.

Sixteen copies of page-faults:u share four counters, and each run's twin is its truth. The slow-down
is the median, over rounds, of a run's wall time over that of a run that counts four copies all the
time. Exits with 1 if a target is missed.
"""
import argparse
import ctypes
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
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
LONG_PROGRAMS = {
    "gzip": ["gzip", "-c", "large.txt", "large.txt", "large.txt"],
    "perl": ["perl", "-e", "for (1..4) { my %h; $h{$_} = $_ for 1..300000 }"],
}
STALL, STALLED_SHARE = 0.003, 0.1
PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT = 17, 0x4206, 0x4207
Json = dict[str, Any]


@dataclass
class Result:
    """Of one mode, on one program or several."""
    seconds: float
    errors: list[Json]
    slow_downs: list[list[float]]  # for each program, in each round

    def mean(self, field: str, weight: str = "runs") -> float:
        errors = [error for error in self.errors if error[weight]]
        total = sum(error[weight] for error in errors)
        weighted = sum(error[field] * error[weight] for error in errors)
        return float(weighted / total) if total else math.nan

    @property
    def error(self) -> float:
        return self.mean("mean_abs")

    @property
    def slow_down(self) -> float:
        return statistics.mean(statistics.median(each) for each in self.slow_downs)

    def slow_down_text(self) -> str:
        """With a 95% bootstrap interval."""
        chance = random.Random(1)
        draws = sorted(statistics.mean(statistics.median(chance.choices(each, k=len(each)))
                                       for each in self.slow_downs) for _ in range(400))
        return f"{self.slow_down:+.1%} ({draws[10]:+.1%} to {draws[-11]:+.1%})"


def pooled(results: list[Result]) -> Result:
    return Result(statistics.mean(result.seconds for result in results),
                  [error for result in results for error in result.errors],
                  [each for result in results for each in result.slow_downs])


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


def stall(detcount: "subprocess.Popen[bytes]") -> float:
    """Stops detcount's worker at random until it ends, and gives the share of the time that took.

    It uses ptrace, because detcount would see a SIGCONT and make the run again.
    """
    ptrace = ctypes.CDLL(None, use_errno=True).ptrace
    ptrace.argtypes = [ctypes.c_long] * 4
    children = Path(f"/proc/{detcount.pid}/task/{detcount.pid}/children")
    began, stalled = time.monotonic(), 0.0
    while detcount.poll() is None:
        time.sleep(random.expovariate(STALLED_SHARE / (1 - STALLED_SHARE) / STALL))
        for worker in map(int, children.read_text().split()[:1]):
            if ptrace(PTRACE_SEIZE, worker, 0, 0):
                continue  # it is ending
            ptrace(PTRACE_INTERRUPT, worker, 0, 0)
            if os.WIFSTOPPED(os.waitpid(worker, 0)[1]):
                stopped = time.monotonic()
                time.sleep(STALL)
                ptrace(PTRACE_DETACH, worker, 0, 0)
                stalled += time.monotonic() - stopped
    if not stalled:
        sys.exit("Can't stall detcount: this part needs the right to use ptrace.")
    return stalled / (time.monotonic() - began)


def line(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def begin(title: str, *headings: str) -> None:
    print(f"\n{title}\n")
    line(*headings)
    print("|---" + "|--:" * (len(headings) - 1) + "|")


class Bench:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options = folder, options
        self.stalled_shares: list[float] = []
        self.missed = False

    def measure(self, command: list[str], modes: list[str], stalls: bool) -> dict[str, Result]:
        """A mode is a value of --mux, and after a space, one of --overhead."""
        def workload(mode: str) -> Json:
            mux, _, overhead = mode.partition(" ")
            pace = {"overhead": overhead} if overhead else {}
            if mode == "shuffled" and self.options.slice:
                pace = {"slice": self.options.slice}
            return {"name": mode, "command": command, "mux": mux,
                    "events": ["page-faults:u"] * (4 if mux == "off" else 16), **pace}

        if not shutil.which(command[0]):
            sys.exit(f"{command[0]} is missing: run 'scripts/deps bench'.")
        experiment, saved, report = (self.folder / name
                                     for name in ("experiment.yaml", "runs.jsonl", "report.json"))
        experiment.write_text(json.dumps({"counters": 4, "runs": self.options.runs, "warmup": 0,
                                          "workloads": [workload(mode) for mode in modes]}))
        subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
        with report.open("w") as output, subprocess.Popen(
                [self.options.detcount, "run", "-f", experiment, "--save", saved, "--force",
                 "--format", "json"], stdout=output) as detcount:
            if stalls:
                self.stalled_shares.append(stall(detcount))
        if detcount.returncode:
            sys.exit(detcount.returncode)
        rows = json.loads(report.read_text())["rows"]
        header, *runs = (json.loads(text) for text in saved.read_text().splitlines())
        names = [header["rows"][each["rows"][0]]["workload"] for each in header["passes"]]
        times = {mode: [run["wall_ns"] / 1e9 for run in runs if names[run["pass"]] == mode]
                 for mode in modes}
        return {mode: Result(statistics.median(times[mode]),
                             [row["error"] for row in rows
                              if row["workload"] == mode and row["error"]],
                             [[a / b - 1 for a, b in zip(times[mode], times.get("off", []))]])
                for mode in modes}

    def by_program(self, title: str, modes: list[str], stalls: bool = False) -> dict[str, Result]:
        def show(name: str, results: dict[str, Result]) -> None:
            linux, ours = results["emulated"].error, results["shuffled"]
            withheld = sum(error["withheld"] for error in ours.errors)
            line(name, f"{ours.seconds:.2f} s", f"{linux:.1%}", f"{ours.error:.1%}",
                 f"1/{linux / ours.error:.1f}", f"{ours.mean('bias'):+.2%}",
                 f"{ours.mean('covered', 'bars'):.1%}",
                 f"{ours.mean('half_width', 'bars') / ours.error:.1f} x",
                 f"{withheld / sum(error['runs'] for error in ours.errors):.1%}",
                 *([] if stalls else [f"{ours.slow_down:+.1%}"]))

        begin(title, "Program", "Time", "`emulated` error", "`shuffled` error", "Ratio", "Bias",
              "Intervals that held", "Half-width over error", "Withheld",
              *([] if stalls else ["Slow-down"]))
        programs = []
        for name, command in PROGRAMS.items():
            programs.append(self.measure(command, modes, stalls))
            show(name, programs[-1])
        results = {mode: pooled([each[mode] for each in programs]) for mode in modes}
        show("**all**", results)
        return results

    def judge(self, target: str, is_met: bool) -> None:
        print(f"- {target}: {'met' if is_met else 'missed'}")
        self.missed |= not is_met

    def quiet(self) -> None:
        paced = [f"shuffled {overhead}" for overhead in self.options.overhead]
        results = self.by_program("At the default pace",
                                  ["off", "emulated", "packed", "shuffled", *paced])
        linux, default = results["emulated"].error, results["shuffled"]
        begin("Each mode, over all programs",
              "Mode", "Runs for 16 events", "Error", "Over Linux's", "Slow-down")
        line("`off`", "4", "0", "", "")
        for mode, result in list(results.items())[1:]:
            line(f"`{mode.replace(' ', ' --overhead ')}`", "1", f"{result.error:.1%}",
                 f"1/{linux / result.error:.1f}", result.slow_down_text())
        print()
        shuffled = [results[mode] for mode in ["shuffled", *paced]]
        self.judge("1/7 at a slow-down of 4%",
                   any(each.error <= linux / 7 and each.slow_down <= 0.04 for each in shuffled))
        self.judge("1/10 at any cost", any(each.error <= linux / 10 for each in shuffled))
        self.judge("a bias within 1%, and 90% of intervals held at 3.5 x the error",
                   abs(default.mean("bias")) <= 0.01 and default.mean("covered", "bars") >= 0.9
                   and default.mean("half_width", "bars") <= 3.5 * default.error)
        reached = any(each.error <= linux / 10 and each.slow_down <= 0.02 for each in shuffled)
        print(f"- the aim, 1/10 at 2%: {'reached' if reached else 'not reached'}")

    def stalled(self) -> None:
        results = self.by_program("With detcount stalled at random, 3 ms at a time",
                                  ["emulated", "shuffled"], stalls=True)
        print(f"\nIt was stalled for {statistics.mean(self.stalled_shares):.1%} of the time.\n")
        self.judge("1/5", results["shuffled"].error <= results["emulated"].error / 5)
        self.judge("90% of intervals held", results["shuffled"].mean("covered", "bars") >= 0.9)

    def overhead(self) -> None:
        asked = {"shuffled 2%": 0.02, "shuffled 8%": 0.08}
        begin("The slow-down of longer programs", "Program", "Time", "`--overhead 2%`", "`8%`")
        gaps = []
        for name, command in LONG_PROGRAMS.items():
            results = self.measure(command, ["off", *asked], stalls=False)
            line(name, f"{results['off'].seconds:.2f} s",
                 *(results[mode].slow_down_text() for mode in asked))
            gaps += [abs(results[mode].slow_down - share) for mode, share in asked.items()]
        print()
        self.judge("within 1.5 points of what was asked", max(gaps) <= 0.015)


def stolen_and_busy_ticks() -> tuple[int, int]:
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[7], sum(ticks) - ticks[3] - ticks[4]


def main() -> int:
    parts = {part.__name__: part for part in (Bench.quiet, Bench.stalled, Bench.overhead)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detcount", default="build/detcount")
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--slice", help="a fixed turn for shuffled, instead of the default pace")
    parser.add_argument("--overhead", nargs="*", default=["1.5%", "20%"],
                        help="other paces for the quiet part")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        bench = Bench(Path(folder), options)
        for name in [options.only] if options.only else parts:
            before = stolen_and_busy_ticks()
            parts[name](bench)
            stolen, busy = (now - then for now, then in zip(stolen_and_busy_ticks(), before))
            print(f"\nA hypervisor took {stolen / busy:.1%} of the busy time.")
    return bench.missed


if __name__ == "__main__":
    sys.exit(main())
