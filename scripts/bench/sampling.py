#!/usr/bin/env python3
"""Sample the page faults of the bundled workloads, and print a Markdown table of the errors."""
import argparse
import json
import subprocess

QUARTER = "--counters 1/4 --mux"
CASES = [
    ("-c 100,101", "four-functions"),
    (f"-c 1,101 {QUARTER} emulated", "steady-load 500"),
    (f"-c 101 {QUARTER} shuffled", "steady-load 500"),
    (f"-c 101 {QUARTER} emulated,shuffled", "two-phases 8 25"),
    ("-c 1 -m 1", "four-functions"),
    ("-c 1000", "fork-tree 700"),
]


def percent(share: float | None, sign: str = "") -> str:
    return "-" if share is None else f"{share:{sign}.2%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detcount", default="build/detcount")
    parser.add_argument("--runs", default="10")
    options = parser.parse_args()
    print("| Workload | Period | Turns | Lost | Naive error | Corrected error | Distance "
          "| Distorted | Overhead |\n|---|--:|---|--:|--:|--:|--:|---|--:|")
    for flags, workload in CASES:
        command = [options.detcount, "sample", "--format", "json", "-e", "page-faults",
                   "-r", options.runs, *flags.split(), "--", *workload.split()]
        ring = ", one-page ring" if "-m" in flags.split() else ""
        for row in json.loads(subprocess.check_output(command))["rows"]:
            turns = "all" if row["mux"] == "off" else f"{row['mux']}, 1 in 4"
            verdict = {True: "yes", False: "no", None: "-"}[row["distorted"]]
            print(f"| `{workload}`{ring} | {row['period']} | {turns} | {row['lost']:.0f} "
                  f"| {percent(row['naive_error'], '+')} | {percent(row['corrected_error'], '+')} "
                  f"| {percent(row['profile_distance'])} | {verdict} "
                  f"| {percent(row['overhead'], '+')} |", flush=True)


if __name__ == "__main__":
    main()
