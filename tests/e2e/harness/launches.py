"""Launches that were never run, as records or as a log. Each has its own seeded noise."""

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.results import Record

SIZES = [8, 64, 512, 4096]
RUN = {"schema": 1, "version": "0.1.0", "library": "Open MPI", "ranks": 2, "hosts": ["n1", "n2"], "binding": "core"}
TEST = {"id": 0, "test": "latency", "engine": "mpi", "op": "send", "pairs": "halves", "pair_count": 1}
OPTIONS = {"buffers": "reuse", "verify": "pass", "transport": "not-tcp"}

_random = random.Random(1)


def _time_ns(size: int, factor: float, noise: float) -> float:
    return (1000 + size) * factor * _random.uniform(1 - noise, 1 + noise)


def launch(
    sizes: Sequence[int] = SIZES,
    factors: Mapping[int, float] | None = None,
    noise: float = 0.004,
    run: Record | None = None,
    test: Record | None = None,
    points: Mapping[int, Record] | None = None,
) -> list[Record]:
    """`factors` scale the times of some sizes, and `points` stand for those that have no time."""
    records = [{"type": "run", **RUN, **(run or {})}, {"type": "test", **TEST, **OPTIONS, **(test or {})}]
    for size in sizes:
        timed = {"time_ns": _time_ns(size, (factors or {}).get(size, 1), noise), "verified": "passed"}
        records.append({"type": "point", "test": 0, "bytes": size, **(points or {}).get(size, timed)})
    return [*records, {"type": "end", "complete": True}]


def osu_log(factor: float) -> str:
    rows = "".join(f"{size:<10}{_time_ns(size, 100 * factor, 0.004) / 1000:18.2f}\n" for size in SIZES)
    return "# OSU MPI Latency Test v5.8\n# Size          Latency (us)\n" + rows


def save(path: Path, contents: str | Sequence[list[Record]]) -> Path:
    if not isinstance(contents, str):
        contents = "".join(json.dumps(record) + "\n" for records in contents for record in records)
    path.write_text(contents)
    return path
