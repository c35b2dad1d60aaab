"""How often a point's 95% interval holds the median of a much longer run in the same launch."""

import json
import statistics
from collections.abc import Iterator
from typing import Any

from launching import finish
from setting import Setting, print_table

REPEATS = 60  # of one size in a launch; all their samples together are the long run
CASES = ["latency --sizes 8", "latency --sizes 64k", "bandwidth --sizes 4k", "bandwidth --engine rma --sizes 256k"]

Point = dict[str, Any]


def points_of(setting: Setting, options: list[str]) -> list[Point]:
    output = finish([*setting.launcher(), setting.worker("mpi"), *options, "--format", "jsonl"]).stdout
    return [record for record in map(json.loads, output.splitlines()) if record["type"] == "point"]


def rows(setting: Setting) -> Iterator[list[str]]:
    for case in CASES:
        *options, size = case.split()
        held, widths, misses = [], [], []
        for _ in range(max(setting.launches // 3, 1)):
            points = points_of(setting, [*options, ",".join([size] * REPEATS)])
            long_ns = statistics.median(sample for point in points for sample in point["samples_ns"])
            held += [point["low_ns"] <= long_ns <= point["high_ns"] for point in points]
            widths += [(point["high_ns"] - point["low_ns"]) / 2 / point["time_ns"] for point in points]
            misses += [abs(point["time_ns"] / long_ns - 1) for point in points]
        yield [
            *(f"`{case}`", str(len(held)), f"{statistics.mean(held):.0%}"),
            *(f"{statistics.median(widths):.1%}", f"{statistics.median(misses):.1%}"),
        ]


def run(setting: Setting) -> None:
    heads = ["Test", "Intervals", "Held it", "Median half-width", "Median distance from it"]
    print_table(f"Intervals, against the median of {REPEATS} such points in one launch", heads, rows(setting))
