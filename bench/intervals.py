"""How often a point's 95% interval holds the median of a much longer run in the same launch."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from distances import by_distance
from launching import finish
from setting import Setting, print_table

CASES = ["latency", "bandwidth", "bandwidth --engine rma"]
MIN_REPEATS = 6  # at one distance between the cores

Point = dict[str, Any]


def repeats_of_each_size(setting: Setting, options: str) -> list[list[Point]]:
    """From one launch, which runs its sweep a dozen times: those that found the cores equally far apart."""
    words = [*setting.launcher(), setting.program("repeated-worker"), *options.split(), "--format", "jsonl"]
    by_size: dict[int, list[Point]] = defaultdict(list)
    for record in map(json.loads, finish(words).stdout.splitlines()):
        if record["type"] == "point" and "handoff_ns" in record:
            by_size[record["bytes"]].append(record)
    groups = (by_distance(points, lambda point: float(point["handoff_ns"]))[0] for points in by_size.values())
    return [group for group in groups if len(group) >= MIN_REPEATS]


def median_of_the_others(points: list[Point], point: Point) -> float:
    return float(statistics.median(sample for other in points if other is not point for sample in other["samples_ns"]))


def rows(setting: Setting) -> Iterator[list[str]]:
    for case in CASES:
        held, widths, distances = [], [], []
        for _ in range(max(setting.launches // 2, 1)):
            for points in repeats_of_each_size(setting, case):
                for point in (point for point in points if "low_ns" in point):
                    long_ns = median_of_the_others(points, point)
                    held.append(point["low_ns"] <= long_ns <= point["high_ns"])
                    widths.append((point["high_ns"] - point["low_ns"]) / 2 / point["time_ns"])
                    distances.append(abs(point["time_ns"] / long_ns - 1))
        shares = [f"{statistics.median(values):.1%}" for values in (widths, distances)]
        yield [f"`{case}`", str(len(held)), f"{statistics.mean(held):.0%}", *shares]


def run(setting: Setting) -> None:
    heads = ["Sweep", "Intervals", "Held it", "Median half-width", "Median distance from it"]
    print_table("Intervals, against the median of 11 more sweeps in the same launch", heads, rows(setting))
