"""How often a point's 95% interval holds the median of a much longer run in the same launch."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from launching import finish
from setting import Setting, print_table

CASES = ["latency", "bandwidth", "bandwidth --engine rma", "latency --shuffle"]
PER_POINT = 20  # quantiles, so that every point has the same weight in the long run

Point = dict[str, Any]


def repeats_of_each_size(setting: Setting, options: str) -> list[list[Point]]:
    """From one launch, which runs its sweep a dozen times."""
    words = [*setting.launcher(), setting.program("repeated-worker"), *options.split(), "--format", "jsonl"]
    by_size: dict[int, list[Point]] = defaultdict(list)
    for record in map(json.loads, finish(words).stdout.splitlines()):
        if record["type"] == "point":
            by_size[record["bytes"]].append(record)
    return list(by_size.values())


def median_of_the_others(points: list[Point], point: Point) -> float:
    others = (other["samples_ns"] for other in points if other is not point)
    return float(statistics.median(q for samples in others for q in statistics.quantiles(samples, n=PER_POINT)))


def rows(setting: Setting) -> Iterator[list[str]]:
    for case in CASES:
        held, widths, distances = [], [], []
        for _ in range(max(setting.launches // 7, 1)):
            for points in repeats_of_each_size(setting, case):
                for point in points:
                    long_ns = median_of_the_others(points, point)
                    held.append(point["low_ns"] <= long_ns <= point["high_ns"])
                    widths.append((point["high_ns"] - point["low_ns"]) / 2 / point["time_ns"])
                    distances.append(abs(point["time_ns"] / long_ns - 1))
        shares = [f"{statistics.median(values):.1%}" for values in (widths, distances)]
        yield [f"`{case}`", str(len(held)), f"{statistics.mean(held):.0%}", *shares]


def run(setting: Setting) -> None:
    heads = ["Sweep", "Intervals", "Held it", "Median half-width", "Median distance from it"]
    print_table("Intervals, against the median of 11 more sweeps in the same launch", heads, rows(setting))
