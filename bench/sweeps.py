"""How long each tool's default sweep takes, and how far its figures move between launches."""

import contextlib
import functools
import statistics
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from launching import finish, in_turns
from setting import Setting, bare_times_us, print_table

SIZES = [2**power for power in range(23)]
BARE_S = 0.03
WINDOW, WINDOW_BYTES = 64, 16 * 2**20
LEAST_FOR_SPREAD = 5

Times = dict[int, float]


@dataclass(frozen=True)
class Sweep:
    name: str
    options: str
    bare: str
    osu: str
    imb: tuple[str, str]


LATENCY = Sweep("latency", "latency", "pingpong", "osu_latency", ("IMB-MPI1", "PingPong"))
SWEEPS = [
    LATENCY,
    Sweep("bandwidth", "bandwidth", "isend", "osu_bw", ("IMB-MPI1", "Uniband")),
    Sweep("put bandwidth", "bandwidth --engine rma", "put", "osu_put_bw", ("IMB-RMA", "Unidir_put")),
]


@dataclass(frozen=True)
class Contender:
    words: list[object]
    read: Callable[[str], Times]
    slow: bool = False  # launched once


@dataclass(frozen=True)
class Launch:
    wall_s: float
    times: Times


def default_window(size: int) -> int:
    return min(WINDOW, WINDOW_BYTES // size)


def bare_points(windowed: bool) -> list[str]:
    windows = [default_window(size) if windowed else 1 for size in SIZES]
    return [f"{size}:{window}:{window}" for size, window in zip(SIZES, windows, strict=True)]


def netpipe_times(setting: Setting, path: Path, _: str) -> Times:
    return setting.times_us(path.read_text())


def contenders(setting: Setting, sweep: Sweep) -> dict[str, Contender]:
    ours = [setting.worker("mpi"), *sweep.options.split(), "--format", "jsonl"]
    bare = [setting.program("bare-sweep"), sweep.bare, BARE_S, *bare_points(sweep is not LATENCY)]
    found = {"halftrip": Contender(list(ours), setting.times_us), "bare loop": Contender(bare, bare_times_us)}
    if osu := setting.peer(sweep.osu):
        found["OSU"] = Contender([osu], setting.times_us)
        if setting.slow_peers and sweep.bare != "put":  # its one-sided programs check nothing
            found["OSU, checked"] = Contender([osu, "-c"], setting.times_us, slow=True)
    if (imb := setting.peer(sweep.imb[0])) and (sweep is LATENCY or setting.slow_peers):
        found["IMB"] = Contender([imb, sweep.imb[1]], setting.times_us, slow=sweep is not LATENCY)
    if (netpipe := setting.peer("NPmpi", "NPopenmpi")) and sweep is LATENCY and setting.slow_peers:
        table = setting.scratch / "np.out"
        read = functools.partial(netpipe_times, setting, table)
        found["NetPIPE"] = Contender([netpipe, "-u", SIZES[-1], "-o", table], read, slow=True)
    return found


def launch(setting: Setting, contender: Contender) -> Launch:
    finished = finish([*setting.launcher(), *contender.words])
    return Launch(finished.wall_s, contender.read(finished.stdout))


def race(setting: Setting, field: dict[str, Contender]) -> dict[str, list[Launch]]:
    starts = {name: functools.partial(launch, setting, contender) for name, contender in field.items()}
    return in_turns(starts, lambda name: 1 if field[name].slow else setting.launches)


def at_each_size(launches: list[Launch]) -> dict[int, list[float]]:
    sizes = [size for size in SIZES if all(size in launch.times for launch in launches)]
    return {size: [launch.times[size] for launch in launches] for size in sizes}


def spread(launches: list[Launch]) -> float | None:
    """The median absolute deviation between launches over their median; then the median of that across sizes."""
    if len(launches) < LEAST_FOR_SPREAD:
        return None
    shares = []
    for times in at_each_size(launches).values():
        middle = statistics.median(times)
        shares.append(statistics.median(abs(time - middle) for time in times) / middle)
    return statistics.median(shares)


def level(launches: list[Launch], bare: list[Launch]) -> float:
    """A tool's times over the bare loop's: the median across sizes, of the medians over launches."""
    own, other = at_each_size(launches), at_each_size(bare)
    return statistics.median(statistics.median(own[size]) / statistics.median(other[size]) for size in own)


def rows(sweep: Sweep, results: dict[str, list[Launch]]) -> Iterator[list[object]]:
    wall_s = {name: statistics.median(launch.wall_s for launch in launches) for name, launches in results.items()}
    ours = spread(results["halftrip"])
    for name, launches in results.items():
        own = spread(launches)
        yield [
            *(sweep.name, name, len(launches)),
            *(f"{wall_s[name]:.2f}", f"{wall_s[name] / wall_s['halftrip']:.1f}"),
            *((f"{own:.1%}", f"{own / ours:.1f}") if own and ours else ("", "")),
            f"{level(launches, results['bare loop']):.2f}",
        ]


HEADS = ["Sweep", "Tool", "Launches", "Command (s)", "x halftrip's", "Spread", "x halftrip's", "Times, x bare loop's"]


def quiet(setting: Setting) -> None:
    results = (row for sweep in SWEEPS for row in rows(sweep, race(setting, contenders(setting, sweep))))
    print_table("Default sweeps", HEADS, results, text_columns=2)


@contextlib.contextmanager
def busy_neighbour() -> Iterator[None]:
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as process:
        try:
            yield
        finally:
            process.kill()


def busy(setting: Setting) -> None:
    def results() -> Iterator[list[object]]:
        for sweep in SWEEPS[:2]:
            field = {name: one for name, one in contenders(setting, sweep).items() if not one.slow}
            yield from rows(sweep, race(setting, field))

    with busy_neighbour():
        print_table("Beside one process that never sleeps", HEADS, results(), text_columns=2)
