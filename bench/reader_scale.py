#!/usr/bin/env python3
"""Reads result files and logs of growing size, and shows CPU time and memory beside those of plain readers."""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

SIZES = [2**power for power in range(23)]
JSON_PEER = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
LOG_PEER = (
    "import json, sys\n"
    "for words in map(str.split, open(sys.argv[1])):\n"
    "    if words[0].isdigit(): print(json.dumps({'bytes': int(words[0]), 'time_ns': 1000 * float(words[1])}))"
)


def result_file() -> Iterator[str]:
    for launch in itertools.count():
        records: list[dict[str, object]] = [
            {"type": "run", "schema": 1, "ranks": 2, "hosts": ["a", "b"]},
            {"type": "test", "id": 0, "test": "latency", "engine": "mpi", "op": "send"},
        ]
        for size in SIZES:
            samples = [round(1000 + size / 9 + (launch + sample) % 97 / 7, 4) for sample in range(32)]
            point = {"type": "point", "test": 0, "bytes": size, "verified": "passed", "outcome": "converged"}
            records.append({**point, "time_ns": samples[0], "samples": len(samples), "samples_ns": samples})
        records.append({"type": "end", "complete": True})
        yield "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def osu_log() -> Iterator[str]:
    for launch in itertools.count():
        rows = "".join(f"{size:<10}{1 + size / 9000 + launch % 97 / 100:18.2f}\n" for size in SIZES)
        yield f"# OSU MPI Latency Test v7.4\n# Size          Latency (us)\n{rows}"


def chatty_log() -> Iterator[str]:
    """As with a library's debugging output turned on."""
    for table in osu_log():
        yield "node7:4242:4242 [0] INFO Channel 00/02 : 0[10] -> 1[20] via NET/Socket/0\n" * 1000 + table


# Each kind of input, with halftrip's command for it and a Python program that does the least that reading it takes.
INPUTS: dict[str, tuple[Callable[[], Iterator[str]], list[str], str]] = {
    "Result file": (result_file, ["export", "--format", "csv"], JSON_PEER),
    "Log, all rows": (osu_log, ["import"], LOG_PEER),
    "Log, mostly other output": (chatty_log, ["import"], LOG_PEER),
}


def write(path: Path, pieces: Iterator[str], megabytes: float) -> None:
    with path.open("w") as out:
        written = 0
        while written < megabytes * 1e6:
            written += out.write(next(pieces))


def cost(*words: object) -> tuple[float, float]:
    """CPU seconds and peak MiB. GNU time is the parent, since a child's peak starts at its parent's."""
    with tempfile.NamedTemporaryFile("r") as report:
        command = ["time", "-f", "%U %S %M", "-o", report.name, *map(str, words)]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        user_s, system_s, peak_kib = map(float, report.read().split())
    return max(user_s + system_s, 0.01), peak_kib / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halftrip", type=Path, default=Path("build/bin/halftrip"))
    parser.add_argument("--megabytes", type=float, nargs="+", default=[10, 100])
    arguments = parser.parse_args()
    print("| Input | MB | CPU (s) | Peak (MiB) | CPU per MB, over the first size's | CPU over Python's | Over `wc`'s |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        for name, (pieces, command, peer) in INPUTS.items():
            first = 0.0
            for megabytes in arguments.megabytes:
                write(path, pieces(), megabytes)
                cpu_s, peak_mib = cost(arguments.halftrip.resolve(), *command, path)
                first = first or cpu_s / megabytes
                ratios = (
                    cpu_s / megabytes / first,
                    cpu_s / cost(sys.executable, "-c", peer, path)[0],
                    cpu_s / cost("wc", path)[0],
                )
                cells = [name, f"{megabytes:g}", f"{cpu_s:.2f}", f"{peak_mib:.1f}", *(f"{x:.2f}" for x in ratios)]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
