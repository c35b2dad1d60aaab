#!/usr/bin/env python3
"""How often, and how soon, `compare --run` passes one binary against itself, and finds a slowdown of 10%."""

import argparse
import contextlib
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from setting import print_table

ANSWERS = (0, 5, 6)  # no regression, a regression, no verdict
SLOWED = (16384, 32768, 65536)  # by slow_trips.c
CASES = {"itself": (0.0, 120), "slower": (0.1, 60)}  # the slowdown, and the seconds that an answer may take

# Takes a core for up to 0.3 s, and then leaves it for as long, at random.
NEIGHBOUR = """
import random, time
while True:
    until = time.monotonic() + random.uniform(0, 0.3)
    while time.monotonic() < until:
        pass
    time.sleep(random.uniform(0, 0.3))
"""


@dataclass(frozen=True)
class Trial:
    status: int
    wall_s: float
    launches: int
    slower: set[int]  # sizes


@contextlib.contextmanager
def neighbours(count: int) -> Iterator[None]:
    started = [subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) for _ in range(count)]
    try:
        yield
    finally:
        for process in started:
            process.kill()
            process.wait()


def compare(build: Path, slowdown: float, seed: int) -> Trial:
    halftrip, preload = build / "bin" / "halftrip", build / "bench" / "libslow_trips.so"
    commands = [
        shlex.join(["env", f"LD_PRELOAD={preload}", f"HALFTRIP_SLOWDOWN={share}", str(halftrip), "run", "latency"])
        for share in (0.0, slowdown)
    ]
    started = time.monotonic()
    words = [str(halftrip), "compare", "--run", *commands, "--seed", str(seed), "--format", "json"]
    done = subprocess.run(words, stdout=subprocess.PIPE, check=False)
    if done.returncode not in ANSWERS:
        raise SystemExit(f"compare exited with {done.returncode}")
    answer = json.loads(done.stdout)
    (series,) = answer["measurements"]
    slower = {point["bytes"] for point in series["points"] if point["verdict"] == "slower"}
    slower |= {span[end] for span in series["slower_together"] for end in ("bytes", "last_bytes")}
    trial = Trial(done.returncode, time.monotonic() - started, answer["new"]["launches"], slower)
    print(f"{trial.wall_s:.0f} s, {trial.launches} launches a side: {answer['summary']}", file=sys.stderr)
    return trial


def row(case: str, trials: list[Trial]) -> list[object]:
    slowdown, limit_s = CASES[case]
    right = [trial for trial in trials if (trial.slower & set(SLOWED) if slowdown else trial.status == 0)]
    return [
        f"{slowdown:.0%} slower at three sizes" if slowdown else "The same",
        len(trials),
        *(sum(trial.status == status for trial in trials) for status in ANSWERS),
        f"{sum(trial.wall_s <= limit_s for trial in right)} within {limit_s} s",
        f"{statistics.median(trial.wall_s for trial in trials):.0f}",
        f"{statistics.median(trial.launches for trial in trials):.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="one that has the tests")
    parser.add_argument("--comparisons", type=int, default=10, help="of each case (default 10)")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--busy", action="store_true", help="beside a process for each CPU that computes half the time")
    arguments = parser.parse_args()
    build, seeds = arguments.build.resolve(), range(1, arguments.comparisons + 1)
    with neighbours((os.cpu_count() or 1) if arguments.busy else 0):
        rows = [row(case, [compare(build, CASES[case][0], seed) for seed in seeds]) for case in arguments.only]
    heads = ["NEW is", "Comparisons", "Exit 0", "Exit 5", "Exit 6", "Right", "Median time (s)", "Median launches"]
    print_table(f"`compare --run` of `halftrip run latency`{', busy cores' if arguments.busy else ''}", heads, rows)


if __name__ == "__main__":
    main()
