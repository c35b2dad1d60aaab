#!/usr/bin/env python3
"""Runs `halftrip tune` on four namespace hosts with shaped links, and has OSU and IMB confirm its rules."""

import argparse
import csv
import io
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import namespaces
from launching import in_turns
from setting import Setting, print_table

COLLECTIVES = ["allreduce", "bcast", "allgather", "alltoall"]
BUDGET = 20  # tune's default --launches
Variables = dict[str, str]


@dataclass(frozen=True)
class Testbed:
    setting: Setting
    hosts: namespaces.Cluster
    launcher: list[str]
    variables: Variables

    def run(self, words: list[object], variables: Variables | None = None) -> subprocess.CompletedProcess[str]:
        command = [*self.hosts.enter, "env", *(f"{k}={v}" for k, v in (self.variables | (variables or {})).items())]
        return subprocess.run([*command, *map(str, words)], capture_output=True, text=True, check=False)

    def halftrip(self, command: str, *words: object, variables: Variables | None = None) -> tuple[str, float]:
        """What it printed, and how long it took."""
        started = time.monotonic()
        start = ["-n", len(self.hosts.names), "--launcher", shlex.join(self.launcher)]
        done = self.run([self.setting.halftrip, command, *start, *words], variables)
        if done.returncode not in (0, 5, 6):
            raise SystemExit(f"{done.stdout}{done.stderr}halftrip {command} exited with {done.returncode}")
        return done.stdout, time.monotonic() - started


def switches_in(output: str) -> Variables:
    lines = (shlex.split(line) for line in output.splitlines() if line.startswith("    export "))
    return dict(words[1].split("=", 1) for words in lines)


def slowest_ranks_us(bed: Testbed, words: list[object], variables: Variables) -> dict[int, float]:
    output = bed.run([*bed.launcher, *words], variables).stdout
    exported = subprocess.run(
        [bed.setting.halftrip, "export", "-", "--format", "csv"],
        input=output,
        capture_output=True,
        text=True,
        check=True,
    )
    rows = csv.DictReader(io.StringIO(exported.stdout))
    return {int(row["bytes"]): float(row["rank_max_us"] or row["time_us"]) for row in rows if row["time_us"]}


def confirm(bed: Testbed, collective: str, switches: Variables, low: int, high: int) -> Iterator[list[object]]:
    peers: dict[str, list[object]] = {}
    if osu := bed.setting.peer(f"osu_{collective}"):
        peers["OSU"] = [osu, "-f", "-m", f"{low}:{high}", "-i", 8, "-x", 2]
    if imb := bed.setting.peer("IMB-MPI1"):
        logs = f"{low.bit_length() - 1}:{high.bit_length() - 1}"
        peers["IMB"] = [imb, collective, "-npmin", len(bed.hosts.names), "-msglog", logs, "-iter", 8]
    for name, words in peers.items():
        sides = {
            False: partial(slowest_ranks_us, bed, words, {}),
            True: partial(slowest_ranks_us, bed, words, switches),
        }
        times = in_turns(sides, lambda _: bed.setting.launches)
        for size in (size for size in times[False][0] if size >= low):
            without, tuned = (statistics.median(launch[size] for launch in times[side]) for side in (False, True))
            yield [collective, name, size, f"{without:.0f}", f"{tuned:.0f}", f"{without / tuned:.2f}"]


def show_gain(bed: Testbed, arguments: argparse.Namespace) -> None:
    sizes = ["--sizes", f"{arguments.low}:{arguments.high}"]
    assumed = ["--assume", arguments.assume] if arguments.assume else []
    if arguments.guidelines:
        show_guidelines(bed, arguments, {})
    output, tune_s = bed.halftrip("tune", *arguments.collectives, *sizes, *assumed, "-o", bed.hosts.folder / "rules")
    print(f"{output}\nThat took {tune_s:.0f} s.", flush=True)
    switches = switches_in(output)
    if arguments.guidelines:
        show_guidelines(bed, arguments, switches)
    ruled = [block.split(":")[0] for block in output.split("\n\n") if "  rule\n" in block + "\n"]
    rows = (row for name in ruled for row in confirm(bed, name, switches, arguments.low, arguments.high))
    heads = ["Collective", "Peer", "Bytes", "Without (us)", "With (us)", "Gain"]
    print_table("The peers' slowest rank, by the median of launches in turns", heads, rows, 2)
    if arguments.full_budget:
        every = ["--algorithm", "all", *sizes, "--time", "3ms", "--pool", "all", "--start", "barrier", "--launches", 1]
        once_s = sum(bed.halftrip("run", name, *every)[1] for name in arguments.collectives)
        share = tune_s / (BUDGET * once_s)
        print(f"\nOne launch of every algorithm took {once_s:.0f} s; tune took {share:.2f} of {BUDGET} such launches.")


def show_guidelines(bed: Testbed, arguments: argparse.Namespace, variables: Variables) -> None:
    options = ["--collectives", ",".join(arguments.collectives), "--sizes", f"{arguments.low}:{arguments.high}"]
    output, _ = bed.halftrip("run", "guidelines", *options, variables=variables)
    print(output[output.rindex("\n\n", 0, output.find("Slow collectives")) :], flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--launcher", default=shutil.which("mpirun"), help="of the build's MPI")
    parser.add_argument("--peers", type=Path, nargs="+", default=[], help="where OSU and IMB are, built with that MPI")
    parser.add_argument("--collectives", nargs="+", default=COLLECTIVES)
    parser.add_argument("--low", type=int, default=1 << 14, help="the smallest size, in bytes")
    parser.add_argument("--high", type=int, default=1 << 19, help="the largest")
    parser.add_argument("--mbit", type=int, default=200, help="what each host can send, in Mbit/s")
    parser.add_argument("--assume", help="for tune")
    parser.add_argument("--launches", type=int, default=5, help="of each peer, with and without the rules")
    parser.add_argument("--full-budget", action="store_true", help="also time one launch of every algorithm")
    parser.add_argument("--guidelines", action="store_true", help="also run that test, without the rules and with")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="halftrip-") as folder, namespaces.cluster(4, Path(folder)) as hosts:
        for name in hosts.names:
            hosts.limit_sender(name, arguments.mbit, burst_kib=16)
        setting = Setting(arguments.build.resolve(), tuple(arguments.peers), arguments.launches, False, Path(folder))
        variables = hosts.variables() | {"OMPI_MCA_mpi_yield_when_idle": "1"}
        if os.geteuid() == 0:
            variables |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        # Four ranks share the cores, and MPICH has no setting that makes a waiting one yield.
        if (yielding := setting.build / "tests" / "e2e" / "faults" / "yield.so").exists():
            variables["LD_PRELOAD"] = str(yielding)
        show_gain(Testbed(setting, hosts, hosts.launcher(arguments.launcher, hosts.names), variables), arguments)


if __name__ == "__main__":
    main()
