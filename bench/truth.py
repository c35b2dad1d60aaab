"""Shows that short runs and a shrinking window cost no truth: halftrip's defaults beside long runs of bare loops."""

import functools
import statistics
import subprocess
from collections.abc import Iterator, Sequence

import namespaces
import simulated
from launching import finish, in_turns
from setting import Setting, bare_times_us, print_table
from sweeps import WINDOW, default_window

SIZES = [8, 4096, 2**16, 2**20, 2**22]
LONG_S = 0.3  # for each size: ten times the default budget
STREAMS = {"send": "--op send", "isend": "--op isend", "put": "--engine rma --op put"}

# Each host would bind its only rank to its first core, and the hosts share their cores.
ON_OWN_CORE = ["sh", "-c", 'exec taskset -c "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" "$@"', "sh"]


def ours(setting: Setting, start: Sequence[object], options: str, sizes: list[int]) -> dict[int, float]:
    words = [*start, *options.split(), "--sizes", ",".join(map(str, sizes)), "--format", "jsonl"]
    return setting.times_us(finish(words).stdout)


def bare(start: Sequence[object], loop: str, seconds: float, sizes: list[int]) -> dict[int, float]:
    """A whole window of 64, which takes turns in as many slots as halftrip's default window has."""
    points = [f"{size}:1:1" if loop == "pingpong" else f"{size}:{WINDOW}:{default_window(size)}" for size in sizes]
    return bare_times_us(finish([*start, loop, seconds, *points]).stdout)


def share_with_noise(own_us: list[float], bare_us: list[float]) -> str:
    """The ratio of the median bandwidths, and the wider of the two sides' middle halves."""
    share = statistics.median(bare_us) / statistics.median(own_us)
    if len(own_us) < 2:
        return f"{share:.2f}"
    quartiles = [statistics.quantiles(times, method="inclusive") for times in (own_us, bare_us)]
    noise = max((high - low) / middle for low, middle, high in quartiles)
    return f"{share:.2f} ({noise:.0%}){'' if share >= 1 - max(0.05, noise) else ' **short**'}"


def real_rows(setting: Setting, path: str, launcher: Sequence[object]) -> Iterator[list[str]]:
    for loop, options in STREAMS.items():
        starts = {
            "ours": functools.partial(ours, setting, [*launcher, setting.worker("mpi"), "bandwidth"], options, SIZES),
            "bare": functools.partial(bare, [*launcher, setting.program("bare-sweep")], loop, LONG_S, SIZES),
        }
        results = in_turns(starts, lambda _: setting.launches)
        cells = [share_with_noise(*([times[size] for times in results[side]] for side in starts)) for size in SIZES]
        yield [path, loop, *cells]


def tcp_rows(setting: Setting) -> Iterator[list[str]]:
    own = setting.launcher()
    program = next(word for word in own[1:] if "=" not in word)
    try:
        with namespaces.cluster(2, setting.scratch) as hosts:
            variables = [f"{name}={value}" for name, value in hosts.variables().items()]
            start = [*hosts.enter, *own[: own.index(program)], *variables, *hosts.launcher(program, hosts.names)]
            yield from real_rows(setting, "TCP between namespaces", [*start, "-n", 2, *ON_OWN_CORE])
    except (namespaces.UnavailableError, subprocess.SubprocessError) as cause:
        yield ["TCP between namespaces", f"skipped: {cause}", *[""] * len(SIZES)]


def simulated_shares(setting: Setting, loop: str, sizes: list[int]) -> list[float]:
    """halftrip's speed over the bare loop's, at each size. The simulation is the same every time."""
    launcher = simulated.Cluster(2).launcher(setting.scratch)
    options = "latency" if loop == "pingpong" else f"bandwidth {STREAMS[loop]}"
    own = ours(setting, [*launcher, setting.worker("smpi")], options, sizes)
    own_globals = "--cfg=smpi/privatization:dlopen"
    other = bare([*launcher, own_globals, setting.program("bare-sweep-simulated")], loop, 0.001, sizes)
    return [other[size] / own[size] for size in sizes]


def simulated_rows(setting: Setting) -> Iterator[list[str]]:
    path = f"Simulated, {simulated.GBIT_PER_S} Gbit/s"
    if not setting.worker("smpi") or not setting.program("bare-sweep-simulated").exists():
        yield [path, "skipped: SimGrid was not found", *[""] * len(SIZES)]
        return
    for loop in ["pingpong", *STREAMS]:
        yield [path, loop, *(f"{share:.3f}" for share in simulated_shares(setting, loop, SIZES))]


def run(setting: Setting) -> None:
    def rows() -> Iterator[list[str]]:
        yield from simulated_rows(setting)
        yield from real_rows(setting, "Shared memory", setting.launcher())
        yield from tcp_rows(setting)

    heads = ["Path", "Loop", "8 B", "4 KiB", "64 KiB", "1 MiB", "4 MiB"]
    print_table("Default speed over a bare loop's long run with a window of 64 (noise)", heads, rows(), text_columns=2)
