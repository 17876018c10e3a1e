#!/usr/bin/env python3
"""Replay unmultiplexed interval traces, and print a Markdown table of error and per-run intervals.

Replays involve no timing, so the figures are the same on any machine. Each event of a trace has
the same weight, and so has each trace in the last row, which is held to the targets.
Each trace's own intervals have a lower target too.
"""
import argparse
import json
import math
import subprocess
import sys
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

LARGEST_RATIO = 0.7
LEAST_COVERAGE = 0.94
LEAST_COVERAGE_OF_EACH = 0.85
WIDEST = 3.5
MAX_WITHHELD = 0.2


@dataclass
class Figures:
    """Means over events. The last three are shares of the shuffled runs."""
    emulated: float
    packed: float
    shuffled: float
    half_width: float  # of the intervals that were given, over the truth
    barred: float  # the mean error of the events that have intervals
    bars: float
    held: float
    withheld: float

    def packed_ratio(self) -> float:
        return divide(self.packed, self.emulated)

    def ratio(self) -> float:
        return divide(self.shuffled, self.emulated)

    def coverage(self) -> float:
        return divide(self.held, self.bars)

    def width(self) -> float:
        return divide(self.half_width, self.barred)

    def meets_targets(self) -> list[bool]:
        return [self.packed_ratio() <= LARGEST_RATIO, self.ratio() <= LARGEST_RATIO,
                self.coverage() >= LEAST_COVERAGE, self.width() <= WIDEST,
                self.withheld <= MAX_WITHHELD]


def divide(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def replay(detcount: str, trace: Path, mux: str, options: list[str]) -> list[dict[str, Any]]:
    """The `error` of each event that has one."""
    done = subprocess.run([detcount, "replay", "--format", "json", "--mux", mux, *options, trace],
                          stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(f"{trace}: detcount replay failed")
    errors = [row["error"] for row in json.loads(done.stdout)["rows"] if row["error"]]
    if not errors:
        sys.exit(f"{trace}: no event has an error")
    return errors


def measure(detcount: str, trace: Path, options: list[str], runs: int) -> Figures:
    emulated = replay(detcount, trace, "emulated", options)
    packed = replay(detcount, trace, "packed", options)
    shuffled = replay(detcount, trace, "shuffled", [*options, "--runs", str(runs)])
    return Figures(
        emulated=fmean(error["mean_abs"] for error in emulated),
        packed=fmean(error["mean_abs"] for error in packed),
        shuffled=fmean(error["mean_abs"] for error in shuffled),
        half_width=fmean(error["half_width"] or 0 for error in shuffled),
        barred=fmean(error["mean_abs"] if error["bars"] else 0 for error in shuffled),
        bars=fmean(error["bars"] / error["runs"] for error in shuffled),
        held=fmean((error["covered"] or 0) * error["bars"] / error["runs"] for error in shuffled),
        withheld=fmean(error["withheld"] / error["runs"] for error in shuffled))


def print_row(name: str, figures: Figures) -> None:
    cells = (f"{figures.emulated:.2%} | {figures.packed:.2%} | {figures.shuffled:.2%} "
             f"| {figures.packed_ratio():.2f} | {figures.ratio():.2f} "
             f"| {figures.coverage():.1%} | {figures.width():.2f} | {figures.withheld:.1%}")
    print(f"| {name} | {cells.replace('nan%', '-').replace('nan', '-')} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", metavar="TRACE", nargs="+", type=Path)
    parser.add_argument("--detcount", default=str(Path(__file__).parents[2] / "build/detcount"))
    parser.add_argument("--counters", default="4/16")
    parser.add_argument("--slice", help="the length of a turn (one interval)")
    parser.add_argument("--runs", type=int, default=2000, help="shuffled replays of each trace")
    arguments = parser.parse_args()
    options = ["--counters", arguments.counters]
    options += ["--slice", arguments.slice] if arguments.slice else []
    print("| Trace | Error, emulated | Error, packed | Error, shuffled | Ratio, packed "
          "| Ratio, shuffled | Intervals that held | Half-width / error | Withheld |\n"
          "|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    each = []
    for trace in arguments.traces:
        each.append(measure(arguments.detcount, trace, options, arguments.runs))
        print_row(trace.stem, each[-1])
    pooled = Figures(*map(fmean, zip(*map(astuple, each))))
    print_row("**All**", pooled)
    targets = [f"at most {LARGEST_RATIO}", f"at most {LARGEST_RATIO}",
               f"at least {LEAST_COVERAGE:.0%}", f"at most {WIDEST}", f"at most {MAX_WITHHELD:.0%}"]
    verdicts = (f"{target}: {'met' if met else 'missed'}"
                for target, met in zip(targets, pooled.meets_targets()))
    print(f"| Target | | | | {' | '.join(verdicts)} |")
    each_holds = not any(figures.coverage() < LEAST_COVERAGE_OF_EACH for figures in each)
    print(f"| Target for each trace | | | | | | at least {LEAST_COVERAGE_OF_EACH:.0%}: "
          f"{'met' if each_holds else 'missed'} | | |")
    return 0 if all(pooled.meets_targets()) and each_holds else 1


if __name__ == "__main__":
    sys.exit(main())
