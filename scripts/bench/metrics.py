#!/usr/bin/env python3
"""Print Markdown tables of how often metrics' intervals hold, and of how many formulas parse.

Intervals are judged live against twins, and over each TRACE by replay. The formulas are those of
the perf on PATH, for every x86 processor that it knows.
"""
import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

LEAST_COVERAGE = 0.9
Row = dict[str, Any]
PROGRAMS = {
    "python3": ["python3", "-c", "import asyncio, json; x = [str(i) for i in range(10**6)]"],
    "perl": ["perl", "-e", "my %h; $h{$_} = $_ x 5 for 1 .. 300000"],
    "phased-load": ["phased-load", "5", "20"],
}
LIVE_FORMULAS = ["rate = 1e6 * page-faults / task-clock", "share = minor-faults / page-faults",
                 "rest = 2 * page-faults - minor-faults"]


def rows_of(command: list[str], environment: dict[str, str] | None = None) -> list[Row]:
    done = subprocess.run([*command[:2], "--format", "json", *command[2:]], check=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          env={**os.environ, **(environment or {})})
    rows: list[Row] = json.loads(done.stdout)["rows"]
    return rows


def errors_of(command: list[str]) -> list[Row]:
    return [row["error"] for row in rows_of(command) if row["source"] == "derived" and row["error"]]


def live(detcount: str, program: list[str], counters: str) -> list[Row]:
    return errors_of([detcount, "run", "-e", "page-faults,minor-faults,task-clock", "-r", "30",
                      "--privilege", "user", "--mux", "shuffled", "--counters", counters,
                      *(f"--derive={formula}" for formula in LIVE_FORMULAS), "--", *program])


def replayed(detcount: str, trace: Path, counters: str) -> Iterator[Row]:
    """Each other event over the instructions; alone, so that the two can always share a group."""
    events = {row["event"] for row in rows_of([detcount, "report", str(trace)])}
    for event in sorted(events - {"instructions"}) if "instructions" in events else []:
        yield from errors_of([detcount, "replay", str(trace), "--mux", "shuffled", "--runs", "500",
                              "--counters", counters, f"--derive=x = {event} / instructions"])


def print_errors(name: str, errors: list[Row]) -> float:
    given = [error for error in errors if error["bars"]]
    held = fmean(error["covered"] for error in given) if given else float("nan")
    width = sum(error["half_width"] for error in given) / max(
        sum(error["mean_abs"] for error in given), 1e-12)
    print(f"| {name} | {fmean(error['mean_abs'] for error in errors):.2%} | {held:.1%} "
          f"| {width:.1f} | {fmean(error['withheld'] / error['runs'] for error in errors):.1%} |",
          flush=True)
    return held


def intervals(detcount: str, traces: list[Path]) -> bool:
    print("| Formulas on | Mean error | Intervals that held | Half-width / error | Withheld |\n"
          "|---|--:|--:|--:|--:|")
    met = True
    for kind, counters in ("together", "4/16"), ("apart", "1/4"):
        sources = {"programs": {name: live(detcount, program, counters)
                                for name, program in PROGRAMS.items()},
                   "traces": {trace.stem: list(replayed(detcount, trace, counters))
                              for trace in traces}}
        for source, each in sources.items():
            for name, errors in each.items():
                if errors:
                    print_errors(f"{name}, {kind}", errors)
            if pooled := [error for errors in each.values() for error in errors]:
                met &= print_errors(f"**All {source}, {kind}**", pooled) >= LEAST_COVERAGE
    print(f"| Target | | at least {LEAST_COVERAGE:.0%}: {'met' if met else 'missed'} | | |")
    return met


def formulas(detcount: str) -> bool:
    processors = [f"GenuineIntel-6-{model:X}-{stepping}" for model in range(0x1a, 0xe0)
                  for stepping in ((4, 7) if model == 0x55 else (0,))]
    processors += [f"AuthenticAMD-{family}-{model:X}-0" for family in (23, 25, 26)
                   for model in (0x01, 0x11, 0x21, 0x31, 0x61, 0x71)]
    tables = set()
    for processor in processors:
        rows = rows_of([detcount, "list", "--metrics"], {"PERF_CPUID": processor})
        tables.add(tuple((row["metric"], row["formula"], row["parses"])
                         for row in rows if row["from"] == "perf"))
    every = [entry for table in tables for entry in table]
    refused = sorted({name for name, _, parses in every if not parses})
    print(f"\n| Tables of metrics | Formulas | Refused |\n|--:|--:|---|\n"
          f"| {len(tables - {()})} | {len(every)} | {', '.join(refused) or 'none'} |")
    return not refused


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("traces", metavar="TRACE", nargs="*", type=Path)
    parser.add_argument("--detcount", default="build/detcount")
    arguments = parser.parse_args()
    met = [intervals(arguments.detcount, arguments.traces), formulas(arguments.detcount)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
