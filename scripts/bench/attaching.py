#!/usr/bin/env python3
"""Attach to running servers beside `perf stat -p`, and print Markdown tables.

It starts a redis-server of its own on loopback. The tracepoints need root.
"""
import argparse
import contextlib
import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

COMPARED = ["syscalls:sys_enter_read", "syscalls:sys_enter_write", "raw_syscalls:sys_enter",
            "net:net_dev_xmit", "context-switches", "task-clock"]
SHUFFLED = COMPARED + [
    "syscalls:sys_exit_read", "syscalls:sys_exit_write", "syscalls:sys_enter_epoll_wait",
    "raw_syscalls:sys_exit", "net:netif_rx", "tcp:tcp_probe", "kmem:kmem_cache_alloc",
    "kmem:kmem_cache_free", "irq:softirq_entry"]
WRITES = "mem:0x10000000:w:u"
LINES, TRIES, WINDOWS = 8, 12, 20
Row = dict[str, Any]


@contextlib.contextmanager
def running(command: list[str], is_ready: Callable[[], bool]) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while not is_ready():
                if process.poll() is not None:
                    raise SystemExit(f"This failed: {' '.join(command)}")
                time.sleep(0.01)
            yield str(process.pid)
        finally:
            process.kill()


def count(detcount: str, *arguments: str) -> list[Row]:
    report = subprocess.run([detcount, "run", "--privilege", "all", "-w", "0", "--format", "json",
                             *arguments], stdout=subprocess.PIPE, check=True).stdout
    rows: list[Row] = json.loads(report)["rows"]
    return rows


def perf_stat(pids: str, events: list[str], command: list[str]) -> list[str]:
    return ["perf", "stat", "-x,", "-o", "perf.csv", "-p", pids, "-e", ",".join(events), "--",
            *command]


def perf_counts() -> list[float]:
    lines = [line.split(",") for line in Path("perf.csv").read_text().splitlines() if "," in line]
    return [0 if line[0].startswith("<") else float(line[0]) * (1e6 if line[1] == "msec" else 1)
            for line in lines if not line[0].startswith("#")]


def agreement(detcount: str, pid: str, load: list[str]) -> None:
    """perf runs as detcount's load generator, so both see the same requests."""
    rows = count(detcount, "-p", pid, "-e", ",".join(COMPARED), "--mux", "off", "-r", "1", "--",
                 *perf_stat(pid, COMPARED, [*load, "-n", "100000"]))
    print("| redis-server, 100,000 requests | detcount | `perf stat -p` | Ratio |")
    print("|---|--:|--:|--:|")
    for row, perf in zip(rows, perf_counts(), strict=True):
        print(f"| `{row['event']}` | {row['mean']:,.0f} | {perf:,.0f} | {row['mean'] / perf:.4f} |")


def intervals(detcount: str, pid: str, load: list[str]) -> None:
    print("\n| `shuffled`, 15 events on 4 counters | Intervals given | Median half-width "
          "| Held the twin | Median error |\n|---|--:|--:|--:|--:|")
    with running([*load, "-l"], lambda: True):
        time.sleep(0.2)
        for windows in 1, WINDOWS:
            errors = [row["error"] for row in count(
                detcount, "-p", pid, "--duration", "1s", "-r", str(windows), "--mux", "shuffled",
                "--counters", "4", "-e", ",".join(SHUFFLED))]
            given = [error for error in errors if error["covered"] is not None]
            widths = sorted(error["half_width"] for error in given)
            sizes = sorted(error["mean_abs"] for error in errors)
            print(f"| {windows} x 1 s | {len(given)} of {len(SHUFFLED)} events "
                  f"| {widths[len(widths) // 2]:.1%} "
                  f"| {sum(error['covered'] for error in given) / len(given):.0%} "
                  f"| {sizes[len(sizes) // 2]:.2%} |", flush=True)


def redis(detcount: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listens() -> bool:
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    load = ["redis-benchmark", "-h", "127.0.0.1", "-p", str(port), "-q", "-t", "set"]
    with running(["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""],
                 listens) as pid:
        agreement(detcount, pid, load)
        intervals(detcount, pid, load)


def births(detcount: str, source: Path) -> None:
    subprocess.run(["cc", "-O1", "-pthread", "-o", "relay", source], check=True)
    known, ask = 10 * LINES * (LINES + 1), ["./relay", "ask"]
    print(f"\n| {2 * LINES} threads, each replaced after | detcount: exact "
          "| `perf stat -p`: exact |\n|---|--:|--:|")
    for milliseconds in 50, 5, 1:
        Path("relay.ready").unlink(missing_ok=True)
        with running(["./relay", "serve", str(LINES), str(1000 * milliseconds)],
                     Path("relay.ready").exists) as pid:
            # perf leaves out children that exist already, unless they are named.
            both = ",".join([pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()])
            ours = perfs = 0
            for _ in range(TRIES):
                ours += count(detcount, "-p", pid, "-e", WRITES, "--mux", "off", "-r", "1", "--",
                              *ask)[0]["mean"] == known
                subprocess.run(perf_stat(both, [WRITES], ask), stderr=subprocess.DEVNULL)
                perfs += perf_counts() == [known]
        print(f"| {milliseconds} ms | {ours} of {TRIES} | {perfs} of {TRIES} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--detcount", type=Path, default=Path("build/detcount"))
    detcount = str(parser.parse_args().detcount.resolve())
    relay = Path(__file__).resolve().parents[2] / "tests/fixtures/relay.c"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        redis(detcount)
        births(detcount, relay)


if __name__ == "__main__":
    main()
