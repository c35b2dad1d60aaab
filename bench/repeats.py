"""Whether `halftrip run` lands inside its own interval when it is run again, and how far it moves beside OSU."""

import csv
import functools
import io
import math
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from distances import alike, by_distance
from launching import finish, in_turns
from setting import Setting, print_table

RUNS_PER_LAUNCH = 2  # so that the commonest distance has about 20 at the default of 15
MIN_RUNS = 5  # at one distance
CALM = 1.05  # the cores' slowdown


@dataclass(frozen=True)
class Run:
    wall_s: float
    handoff_ns: float  # NaN where the cores moved during a peer's launch
    times: dict[int, float]
    intervals: dict[int, tuple[float, float]] = field(default_factory=dict)
    slowdown: float = math.nan


def run_halftrip(setting: Setting, test: str) -> Run:
    finished = finish([setting.halftrip, "run", test, "--format", "csv"])
    rows = {int(row["bytes"]): row for row in csv.DictReader(io.StringIO(finished.stdout))}
    return Run(
        finished.wall_s,
        statistics.median(1000 * float(row["handoff_us"]) for row in rows.values()),
        {size: float(row["time_us"]) for size, row in rows.items()},
        {size: (float(row["low_us"] or "nan"), float(row["high_us"] or "nan")) for size, row in rows.items()},
        statistics.median(float(row["core_slowdown"]) for row in rows.values()),
    )


def run_peer(setting: Setting, program: object) -> Run:
    finished = finish([*setting.launcher(), "env", f"LD_PRELOAD={setting.program('libpeer_cores.so')}", program])
    first, last = map(float, re.findall(r"^handoff_ns (.*)", finished.stderr, re.MULTILINE))
    return Run(finished.wall_s, first if alike(first, last) else math.nan, setting.times_us(finished.stdout))


def groups_of(runs: list[Run]) -> list[list[Run]]:
    known = [run for run in runs if not math.isnan(run.handoff_ns)]
    return [group for group in by_distance(known, lambda run: run.handoff_ns) if len(group) >= MIN_RUNS]


def interquartile(values: list[float]) -> float:
    low, _, high = statistics.quantiles(values, n=4)
    return high - low


def describe(runs: list[Run]) -> Iterator[str]:
    """Each figure is a median across sizes, but for the share of intervals that held."""
    held, widths, spreads = [], [], []
    for size in runs[0].times:
        times = [run.times[size] for run in runs]
        middle, quartiles = statistics.median(times), interquartile(times)
        spreads.append(quartiles / middle)
        for low, high in (run.intervals[size] for run in runs if run.intervals):
            held.append(low <= middle <= high)
            widths.append((high - low) / 2 / quartiles if high > low else math.inf)
    yield from (f"{statistics.median(run.handoff_ns for run in runs):.0f}", str(len(runs)))
    yield from (f"{statistics.median(run.wall_s for run in runs):.2f}", f"{statistics.median(spreads):.1%}")
    yield from (f"{statistics.mean(held):.0%}", f"{statistics.median(widths):.2f}") if held else ("", "")


def explained(runs: list[Run]) -> str:
    """The share of the variance between runs that goes with the cores' own slowdown."""
    slowdowns = [math.log(run.slowdown) for run in runs]
    levels = [statistics.mean(map(math.log, run.times.values())) for run in runs]
    return f"{statistics.correlation(slowdowns, levels) ** 2:.0%}"


def rows(results: dict[str, list[Run]]) -> Iterator[list[str]]:
    for name, runs in results.items():
        for group in groups_of(runs):
            yield [f"`{name}`", "all", *describe(group), explained(group) if group[0].intervals else ""]
            if len(calm := [run for run in group if run.slowdown < CALM]) >= MIN_RUNS:
                yield [f"`{name}`", "undisturbed", *describe(calm), ""]


def run(setting: Setting) -> None:
    starts: dict[str, Callable[[], Run]] = {
        f"halftrip run {test}": functools.partial(run_halftrip, setting, test) for test in ("latency", "bandwidth")
    }
    if osu := setting.peer("osu_latency"):
        starts["osu_latency"] = functools.partial(run_peer, setting, osu)
    results = in_turns(starts, lambda _: RUNS_PER_LAUNCH * setting.launches)
    heads = [
        "Command",
        "Cores",
        "Floor (ns)",
        "Runs",
        "Command (s)",
        "Spread",
        "Held the median",
        "Half-width / spread",
    ]
    print_table("Runs that found the cores equally far apart", [*heads, "Spread from slow cores"], rows(results), 2)
