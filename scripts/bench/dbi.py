#!/usr/bin/env python3
"""Time the dbi:: events beside Cachegrind and Callgrind, and print a Markdown table.

Times are CPU seconds of every process, detcount included. The tools take turns on each program, and
each figure is the median of the rounds' ratios. Callgrind is slow, so it is only in the last round.
"""
import argparse
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

# A wrapper on the user's PATH, such as ccache or pyenv, would be measured too.
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0"}
SHORT = ["ls", "/usr"]
PROGRAMS = [
    ["gzip", "-c", "words"],
    ["xz", "-1", "-T1", "-c", "words"],
    ["perl", "-ne", r"$seen{$_}++ for /\w+/g; END { print sort keys %seen }", "words"],
    ["python3", "-S", "-c", "print(sorted({w: len(w) for w in open('words').read().split()}))"],
    ["sqlite3", ":memory:", "create table t(line); ", ".import words t",
     "create index i on t(line); select count(distinct substr(line, 2)) from t"],
    ["gcc", "-O2", "-c", "sum.c"],
]
Command = list[str]


def write_inputs(folder: Path, count: int) -> None:
    draw = random.Random(1)
    words = ["".join(draw.choices("etaoinshrdlu", k=draw.randint(2, 9))) for _ in range(20000)]
    lines = (" ".join(draw.choices(words, k=8)) + "\n" for _ in range(count))
    (folder / "words").write_text("".join(lines))
    (folder / "sum.c").write_text("int sum(int *a) { return *a ? *a + sum(a + 1) : 0; }\n")


def cpu_seconds(command: Command, folder: Path) -> float:
    process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return float(usage.ru_utime + usage.ru_stime)


def race(detcount: Path, program: Command, folder: Path, rounds: int) -> dict[str, float]:
    """Prints the program's row, and gives each tool's time over that of the dbi:: events."""
    ours = [str(detcount), "run", "-e", "dbi::*", "-r", "1", "-w", "0"]
    valgrind = ["valgrind", "--trace-children=yes"]
    tools = {"ours": [*ours, "--"], "functions": [*ours, "--by-function", "--"],
             "cachegrind": [*valgrind, "--tool=cachegrind", "--cache-sim=no"]}
    times = [{name: cpu_seconds(tools[name] + program, folder)
              for name in random.sample(list(tools), len(tools))} for _ in range(rounds)]
    over = {name: statistics.median(one[name] / one["ours"] for one in times) for name in tools}
    callgrind = cpu_seconds([*valgrind, "--tool=callgrind", *program], folder)
    over["callgrind"] = callgrind / times[-1]["ours"]
    print(f"| `{program[0]}` | {statistics.median(one['ours'] for one in times):.2f} s "
          f"| {over['cachegrind']:.2f} x | {over['callgrind']:.1f} x "
          f"| {over['functions'] - 1:+.0%} |", flush=True)
    return over


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--detcount", type=Path, default=Path("build/detcount"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--lines", type=int, default=20000, help="of the text that is the input")
    arguments = parser.parse_args()
    detcount = arguments.detcount.resolve()
    print("| Program | `dbi::*` | Cachegrind over that | Callgrind over that | `--by-function` |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, arguments.lines)
        ratios = [race(detcount, program, folder, arguments.rounds) for program in PROGRAMS]
        print("| Target for each | | 1.6 x | 4 x | +20% |")
        mean = statistics.geometric_mean(over["cachegrind"] for over in ratios)
        print(f"| Geometric mean, with a target of 1.9 x | | {mean:.2f} x | | |")
        race(detcount, SHORT, folder, 3 * arguments.rounds)
        print("| Target for a short program | | 2.5 x | | +20% |")


if __name__ == "__main__":
    main()
