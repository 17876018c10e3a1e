#!/usr/bin/env python3
"""Accuracy with hardware events on the emulated machine. Prints Markdown tables.

Guest time is simulated, so the host's load changes none of these figures. Exits with 1 if a
target is missed. $DETCOUNT_GUEST_PHASE moves the runs against the kernel's tick.
"""
import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import mean
from typing import Any

TOP = Path(__file__).resolve().parents[2]
UNAVAILABLE = 77
Row = dict[str, Any]

KNOWN = {"known-loop": 1_000_006, "known-short": 30_009}
STARTS = ["--mux off", "--mux off -I 100us", "--mux off --stabilize all", "--mux kernel"]

# The first is in step with the rotation, which takes 64 ms.
PHASED = ["lockstep-load 32 3", "lockstep-load 20 5", "lockstep-load 7 14", "phased-load 10 10",
          "phased-load 40 2", "sh -c 'touch-pages 20000; gzip -c /bin/busybox'"]

PACKED_RATIO = 0.6

PREDICTED = {"steady": "steady-load 26", "short phases": "lockstep-load 5 24",
             "uneven phases": "phased-load 2 6", "in step": "lockstep-load 30 4",
             "one round": "phased-load 2 2", "short": "phased-load 1 1"}


def copies(count: int) -> str:
    return ",".join(["instructions:u"] * count)


def measure(runs: list[str], shift: int = 0, held: int = 0) -> list[list[Row]]:
    """The rows of `detcount run` with each of these arguments, from one boot."""
    script = " && ".join(f"hold-counters {held} detcount run --format json --seed 1 {run} && echo ,"
                         for run in runs)
    done = subprocess.run([TOP / "scripts/guest", "--shift", str(shift), "--timeout", "3600",
                           "--with", TOP / "tests/guest/hold-counters.c", script],
                          stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return [report["rows"] for report in json.loads(f"[{done.stdout.rstrip()[:-1]}]")]


def of_mode(rows: list[Row], mux: str) -> list[Row]:
    return [row for row in rows if row["mux"] == mux]


def pooled(rows: list[Row], figure: str, weight: str = "runs") -> float:
    errors = [row["error"] for row in rows if row["error"] and row["error"][weight]]
    return float(sum(error[figure] * error[weight] for error in errors)
                 / sum(error[weight] for error in errors))


def line(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def begin(title: str, *headings: str) -> None:
    print(f"\n{title}\n")
    line(*headings)
    print("|---" + "|--:" * (len(headings) - 1) + "|")


def overhead() -> bool:
    begin("Instructions that the harness adds, least and most in 100 runs (target: 0)",
          "Options", *(f"`{name}`" for name in KNOWN))
    reports = iter(measure([f"-r 100 -e instructions:u {options} -- {name}"
                            for options in STARTS for name in KNOWN]))
    is_met = True
    for options in STARTS:
        rows = [(next(reports)[0], count) for count in KNOWN.values()]
        line(f"`{options}`", *(f"{row['min'] - n} to {row['max'] - n}" for row, n in rows))
        is_met &= all(row["min"] == row["max"] == n for row, n in rows)
    return is_met


def shuffled() -> bool:
    is_met = shuffled_at("")
    shuffled_at("--overhead 10%")
    return is_met


def shuffled_at(pace: str) -> bool:
    begin(f"Mean absolute error with 4 counters for 16 events at {pace or 'the default pace'}, "
          "5 runs (target: at most 1/7 over all, and worse on none)",
          "Workload", "`kernel`", "`shuffled`", "Ratio", "Intervals that hold", "A switch",
          "A full turn")
    # Of 6 counters, one is held and the twin takes one.
    reports = measure([f"-r 5 -w 0 -e {copies(16)} --mux kernel,shuffled --counters 4 --truth twin "
                       f"{pace} -- {workload}" for workload in PHASED], held=1)
    named = [(f"`{workload}`", rows) for workload, rows in zip(PHASED, reports)]
    named += [("all", sum(reports, [])), ("all but the first", sum(reports[1:], []))]
    ratios = {}
    for name, rows in named:
        ours = of_mode(rows, "shuffled")
        linux, error = pooled(of_mode(rows, "kernel"), "mean_abs"), pooled(ours, "mean_abs")
        line(name, f"{linux:.2%}", f"{error:.2%}", f"1/{linux / error:.1f}",
             f"{pooled(ours, 'covered', 'bars'):.0%}",
             *(f"{1e6 * mean(row[time] for row in ours):.0f} us"
               for time in ("switch_cost", "slice")))
        ratios[name] = error / linux
    is_met = ratios["all"] <= 1 / 7 and max(ratios.values()) <= 1
    line("Target", "", "", "met" if is_met else "missed", "", "", "")
    return is_met


def packed() -> bool:
    begin("Mean absolute error under Linux with 4 counters for 24 events, 3 runs "
          f"(target: at most {PACKED_RATIO})", "Workload", "`kernel`", "`kernel-packed`", "Ratio")
    reports = measure([f"-r 3 -w 0 -e {copies(24)} --mux kernel,packed --truth twin -- {workload}"
                       for workload in PHASED], held=1)
    named = [(f"`{workload}`", rows) for workload, rows in zip(PHASED, reports)]
    named += [("all", sum(reports, []))]
    for name, rows in named:
        loose, error = (pooled(of_mode(rows, mux), "mean_abs")
                        for mux in ("kernel", "kernel-packed"))
        line(name, f"{loose:.2%}", f"{error:.2%}", f"{error / loose:.2f}")
    is_met = error <= PACKED_RATIO * loose
    line("Target", "", "", "met" if is_met else "missed")
    return is_met


def figures(rows: list[Row]) -> list[str]:
    uncounted = sum(row["uncounted"] for row in rows)
    return [f"{mean(row['running'] for row in rows):.1%}",
            f"{uncounted / (uncounted + sum(row['runs'] for row in rows)):.0%}",
            f"{pooled(rows, 'mean_abs'):.2%}",
            f"{max(row['error']['max_abs'] for row in rows if row['error']):.1%}"]


def prediction() -> bool:
    begin("`kernel` / `emulated` with 6 counters for 15 events, 10 runs",
          "Workload", "Time counted", "Uncounted", "Mean error", "Worst error", "Gap in bias")
    reports = measure([f"-r 10 -w 0 -e {copies(15)} --mux kernel,emulated --counters 6 "
                       f"--truth separate -- {workload}" for workload in PREDICTED.values()], 3)
    for (name, workload), rows in zip(PREDICTED.items(), reports):
        kernel, emulated = of_mode(rows, "kernel"), of_mode(rows, "emulated")
        gap = mean(abs(real["error"]["bias"] - ours["error"]["bias"])
                   for real, ours in zip(kernel, emulated) if real["error"] and ours["error"])
        line(f"{name}: `{workload}`", *map(" / ".join, zip(figures(kernel), figures(emulated))),
             f"{100 * gap:.1f} points")
    return True  # it has no target


def main() -> int:
    tables = {table.__name__: table for table in (overhead, shuffled, packed, prediction)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, help="make one table")
    only = parser.parse_args().only
    try:
        met = [tables[name]() for name in ([only] if only else tables)]
        return 0 if all(met) else 1
    except subprocess.CalledProcessError as failure:
        if failure.returncode != UNAVAILABLE:
            return 1
        print("\nSkipped: this machine can't run the guest.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
