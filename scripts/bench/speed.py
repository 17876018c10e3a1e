#!/usr/bin/env python3
"""Time detcount beside its peers, and print a Markdown table.

The commands of one comparison take turns, in a shuffled order, and each figure is the median of the
rounds' ratios.
"""
import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOFTWARE = "page-faults,minor-faults,task-clock,context-switches"
TRACEPOINTS = ("raw_syscalls:sys_enter,sched:sched_switch,syscalls:sys_enter_read,"
               "syscalls:sys_enter_mmap")
Command = list[str]


def run(command: Command) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def race(commands: dict[str, Command], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name in random.sample(list(commands), len(commands)):
            times[name].append(run(commands[name])[0])
    return times


def compare(work: str, times: dict[str, list[float]], targets: dict[str, float]) -> None:
    for peer, target in targets.items():
        ratio = statistics.median(a / b for a, b in zip(times["detcount"], times[peer]))
        print(f"| {work} | {statistics.median(times['detcount']):.2f} s, {ratio:.3g} x {peer} "
              f"| {target} x |", flush=True)


def start_runs(detcount: str, folder: Path, rounds: int) -> None:
    loop = str(folder / "bare-loop")
    subprocess.run(["cc", "-O2", "-o", loop, Path(__file__).with_name("bare-loop.c")], check=True)
    times = race({
        "detcount": [detcount, "run", "-r", "1000", "-e", SOFTWARE, "--privilege", "user",
                     "--mux", "off", "--", "/bin/true"],
        "a bare loop": [loop, "1000", "/bin/true"],
        "`perf stat -r`": ["perf", "stat", "-r", "1000", "-e", SOFTWARE, "--all-user", "/bin/true"],
        "`hyperfine -N`": ["hyperfine", "-N", "-r", "1000", "/bin/true"],
    }, rounds)
    compare("1,000 runs of /bin/true, 4 software events", times,
            {"a bare loop": 1.05, "`perf stat -r`": 0.5, "`hyperfine -N`": 0.9})


def tracepoints(detcount: str) -> None:
    if os.geteuid():
        print("| 30 runs, 4 tracepoints | needs root | 0.05 x |")
        return
    times = race({
        "detcount": [detcount, "run", "-r", "30", "-e", TRACEPOINTS, "--privilege", "all",
                     "--mux", "off", "--", "/bin/true"],
        # perf would mount tracefs for everyone.
        "`perf stat -r`": ["unshare", "-m", "perf", "stat", "-r", "30", "-e", TRACEPOINTS,
                           "/bin/true"],
    }, 3)
    compare("30 runs, 4 tracepoints", times, {"`perf stat -r`": 0.05})


def added_faults(detcount: str) -> None:
    workload = [str(Path(detcount).resolve().with_name("workloads") / "touch-pages"), "100"]
    ours = json.loads(subprocess.check_output(
        [detcount, "run", "-e", "page-faults:u", "--mux", "off", "--format", "json", *workload]))
    perfs = subprocess.run(["perf", "stat", "-x,", "-e", "page-faults:u", *workload],
                           capture_output=True, text=True, check=True).stderr
    added = ours["rows"][0]["max"] - int(perfs.split(",")[0])
    print(f"| page faults beyond perf's figure | {added} | 0 |", flush=True)


def reports(detcount: str, folder: Path, rounds: int) -> None:
    commands = {}
    for runs in "10000", "100000":
        saved = str(folder / f"{runs}.jsonl")
        run([detcount, "run", "-r", runs, "-e", ",".join([SOFTWARE] * 4), "--privilege", "user",
             "--mux", "off", "--save", saved, "--", "/bin/true"])
        commands[runs] = [detcount, "report", saved]
    times = race(commands, rounds)
    growth = statistics.median(a / b for a, b in zip(times["100000"], times["10000"]))
    print(f"| `report` on 100,000 runs of 16 events | {statistics.median(times['100000']):.2f} s, "
          f"{run(commands['100000'])[1]:.0f} MB | 3 s, 100 MB |\n"
          f"| the same against 10,000 runs | {growth:.1f} x | 12 x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detcount", default="build/detcount")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    print("| Work | Measured | Target, at most |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        start_runs(options.detcount, Path(folder), options.rounds)
        tracepoints(options.detcount)
        added_faults(options.detcount)
        reports(options.detcount, Path(folder), options.rounds)


if __name__ == "__main__":
    main()
