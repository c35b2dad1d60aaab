"""Shows what a start on the clock is worth: collectives on SimGrid, with a skewed barrier and clocks that disagree."""

from collections.abc import Iterator

from launching import finish
from setting import Setting, bare_times_us, print_table
from simulated import Cluster

# The variables of tests/e2e/simgrid/skew.c. Real crystals differ by some tens of parts in a million.
SKEW = {"SKEW_RELEASE_NS": "20000", "SKEW_OFFSET_NS": "3000000000", "SKEW_DRIFT_PPM": "200"}

COLLECTIVES = ["barrier", "bcast", "reduce", "allreduce", "gather", "scatter", "allgather", "alltoall", "halo"]
RANKS = [2, 3, 7, 16, 33]
SIZES = [8, 4096, 2**16]


def sizes_of(collective: str) -> list[int]:
    return [0] if collective == "barrier" else SIZES


def launcher(setting: Setting, ranks: int) -> list[str]:
    # SimGrid's usual choice for a large all-to-all aborts unless the ranks are a power of two.
    return [*Cluster(ranks).launcher(setting.scratch), "--cfg=smpi/alltoall:ring"]


def true_times_us(setting: Setting, collective: str, ranks: int) -> dict[int, float]:
    """Of a bare program, on the simulator's own clock, whose readings here take no time."""
    start = [*launcher(setting, ranks), "--cfg=smpi/wtime:0"]
    program = setting.program("bare-collective-simulated")
    return bare_times_us(finish([*start, program, collective, *sizes_of(collective)]).stdout)


def command(setting: Setting, collective: str, ranks: int) -> list[object]:
    """halftrip's, on the skewed cluster."""
    skew = [f"{name}={value}" for name, value in SKEW.items()]
    sizes = [] if collective == "barrier" else ["--sizes", ",".join(map(str, SIZES))]
    way = ["--op", "isend"] if collective == "halo" else []
    return ["env", *skew, *launcher(setting, ranks), setting.worker("smpi"), collective, *way, *sizes]


def errors(setting: Setting, collective: str, ranks: int, *options: object) -> list[float]:
    """At each size, how far halftrip's time is above the true one, as a share of it."""
    own = setting.times_us(finish([*command(setting, collective, ranks), *options, "--format", "jsonl"]).stdout)
    return [own[size] / true_us - 1 for size, true_us in true_times_us(setting, collective, ranks).items()]


def rows(setting: Setting) -> Iterator[list[str]]:
    if not setting.worker("smpi"):
        yield ["skipped: SimGrid was not found", *[""] * len(RANKS)]
        return
    for collective in COLLECTIVES:
        worst = [
            [max(errors(setting, collective, ranks, "--start", start), key=abs) for start in ("clock", "barrier")]
            for ranks in RANKS
        ]
        yield [collective, *(f"{clock:+.1%} ({barrier:+.0%})" for clock, barrier in worst)]


def run(setting: Setting) -> None:
    title = "A collective's error on SimGrid, at its worst of 8 B, 4 KiB and 64 KiB (and with --start barrier)"
    print_table(title, ["Collective", *(f"{ranks} ranks" for ranks in RANKS)], rows(setting))
