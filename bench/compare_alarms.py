#!/usr/bin/env python3
"""Compares real launches of one binary with each other, many times, and once with launches whose sends are delayed."""

import argparse
import json
import shlex
import subprocess
from pathlib import Path
from typing import Any

ANSWERS = (0, 5, 6)  # no regression, a regression, no verdict


def compare(halftrip: Path, old: str, new: str, launches: int, seed: int) -> Any:
    options = ["--launches", str(launches), "--seed", str(seed), "--time", "3600s", "--format", "json"]
    done = subprocess.run([halftrip, "compare", "--run", old, new, *options], stdout=subprocess.PIPE, check=False)
    if done.returncode not in ANSWERS:
        raise SystemExit(f"compare exited with {done.returncode}")
    return json.loads(done.stdout)


def describe(answer: Any) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in answer["counts"].items())
    return f"{answer['new']['launches']} launches a side: {counts}; exit {answer['status']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further options go to `halftrip run latency`.")
    parser.add_argument("--build", type=Path, default=Path("build"), help="one that has the tests' fault libraries")
    parser.add_argument("--comparisons", type=int, default=20, help="of the binary with itself")
    parser.add_argument("--launches", type=int, default=6, help="the most on each side")
    parser.add_argument("--delayed-size", type=int, default=1 << 22, help="in bytes")
    parser.add_argument("--delay-ms", type=int, default=1, help="of each of rank 0's sends of that size")
    arguments, options = parser.parse_known_args()
    halftrip = (arguments.build / "bin" / "halftrip").resolve()
    faults = (arguments.build / "tests" / "e2e" / "faults" / "halftrip-mpi-faults.so").resolve()
    if not faults.exists():
        raise SystemExit(f"there is no {faults}; build the tests first")
    command = shlex.join([str(halftrip), "run", "latency", *options])

    slower = either = 0
    for seed in range(1, arguments.comparisons + 1):
        answer = compare(halftrip, command, command, arguments.launches, seed)
        if any(point["indicative"] for point in answer["measurements"][0]["points"]):
            raise SystemExit(answer["summary"])
        slower += answer["counts"]["slower"] > 0
        either += answer["counts"]["slower"] + answer["counts"]["faster"] > 0
        print(f"with itself, {seed:2}: {describe(answer)}", flush=True)

    fault = "FAULT_CALL=MPI_Send FAULT_ACTION=delay FAULT_RANK=0"
    fault += f" FAULT_MS={arguments.delay_ms} FAULT_BYTES={arguments.delayed_size}"
    answer = compare(
        halftrip, command, f"LD_PRELOAD={shlex.quote(str(faults))} {fault} {command}", arguments.launches, 0
    )
    points = answer["measurements"][0]["points"]
    found = any(point["bytes"] == arguments.delayed_size and point["verdict"] == "slower" for point in points)
    print(f"with a delay:    {describe(answer)}\n  {answer['summary']}\n")
    print(f"Of {arguments.comparisons} comparisons with itself, {slower} found a regression and {either} any change.")
    print(f"The delay was {'found' if found else 'MISSED'}.")
    raise SystemExit(0 if found and 20 * slower <= max(arguments.comparisons, 20) else 1)


if __name__ == "__main__":
    main()
